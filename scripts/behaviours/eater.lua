--- Swallows balls and grows, and spits them out again when it is full or has had them for a while.
local check = require "check"
local locate = require "locate"

local SAFE_SECONDS = 2 -- no eater takes a ball for this long after it was spat out

local function turned(x, y, degrees)
  local cos, sin = math.cos(math.rad(degrees)), math.sin(math.rad(degrees))
  return x * cos - y * sin, x * sin + y * cos
end

--- Moves a part's surface outwards. Reading a field that it lacks is an error, and so is skipped.
local function grow(part, by)
  local function add(field, length)
    part[field] = part[field] + length
  end
  if not (pcall(add, "thickness", 2 * by) or pcall(add, "radius", by)) then
    pcall(add, "width", 2 * by)
    pcall(add, "height", 2 * by)
  end
end

--- Returns the place that is `ahead` of a parked ball, if no ball is there and no part in the way.
local function room(ball, ahead)
  local r, heading = ball.radius, math.atan(ball.vy, ball.vx)
  local dx, dy = math.cos(heading), math.sin(heading)
  local x, y = ball.x + ahead * dx, ball.y + ahead * dy
  for _, other in ipairs(kugi.balls_near(x, y, r + 10 * kugi.board().ball_radius)) do
    if other.enabled and (other.x - x) ^ 2 + (other.y - y) ^ 2 < (other.radius + r) ^ 2 then
      return
    end
  end
  -- A speck flies through the ball in a tenth of a second, and so finds any part that it is in.
  local probe = { radius = 0.1 * r, gravity_scale = 0, drag = 0, seconds = 0.1, bounces = 0 }
  probe.x, probe.y = ball.x - 0.8 * r * dx, ball.y - 0.8 * r * dy
  probe.vx, probe.vy = 10 * (ahead + 1.6 * r) * dx, 10 * (ahead + 1.6 * r) * dy
  local path = kugi.predict(probe)
  if (path[#path].x - x) * dx + (path[#path].y - y) * dy > 0.7 * r then
    return x, y
  end
end

local function on_board(x, y)
  return x > 0 and x < kugi.board().width and y > 0
end

--- In a task: frees a ball once it has room, which it seeks further out as it waits. With none
--- after 3 s, the ball goes back to where it was eaten.
local function spit(ball, wait)
  local x, y = table.unpack(ball.data.eaten or { ball.x, ball.y })
  for tries = 0, ball.alive and 360 or -1 do
    local free_x, free_y = room(ball, 0.03 * ball.radius * math.max(tries - 60, 0))
    if free_x and (on_board(free_x, free_y) or not on_board(x, y)) then
      x, y = free_x, free_y
      break
    end
    wait()
  end
  ball.x, ball.y = x, y
  ball.enabled, ball.data.eaten, ball.data.spat = true, nil, kugi.time()
end

--- The balls that are in an eater. One that is only marked so is a copy, or outlived a reload.
local held = {}

local function free_if_stray(ball)
  if ball.data.eaten and not held[ball] then
    kugi.task(function()
      spit(ball, kugi.wait)
    end)
  end
end

kugi.task(function()
  for _, ball in ipairs(kugi.balls()) do
    free_if_stray(ball)
  end
  kugi.on("spawn", free_if_stray)
end)

---@class behaviours.Eater
---@field capacity? integer How many balls fill it. Default 5.
---@field seconds? number The longest that it waits to be full, from its first ball. Default 4.
---@field growth? number How far its surface moves out for each ball. Default 0.08.
---@field speed? number Of a ball that it spits out. Default 6.

---@param options? behaviours.Eater
---@return kugi.Behaviour
return function(options)
  local o = check("eater", options, {
    capacity = { "whole", default = 5, min = 1 },
    seconds = { "positive", default = 4 },
    growth = { "number", default = 0.08, min = 0, scaled = true },
    speed = { "positive", default = 6, scaled = true },
  })
  local meals = {}

  -- Last in is first out, so each ball leaves by the spot and at the size at which it came.
  local function digest(self, meal)
    -- Each ball is kept ready to fly, since a reload may free it at any time.
    local function carry()
      kugi.wait()
      local x, y, angle = locate(self)
      for _, bite in ipairs(self.alive and meal or {}) do
        local ball, dx, dy = bite.ball, turned(bite.x, bite.y, angle)
        ball.x, ball.y, ball.vx, ball.vy = x + dx, y + dy, turned(o.speed, 0, angle + bite.heading)
      end
    end
    local due = kugi.time() + o.seconds
    repeat
      carry()
    until #meal >= o.capacity or kugi.time() >= due or not (self.alive and self.enabled)
    meal.over = true
    for index = #meal, 1, -1 do
      for _ = 1, 12 do
        carry()
      end
      local ball = meal[index].ball
      grow(self, -o.growth)
      spit(ball, carry)
      meal[index], held[ball] = nil, nil
    end
    meals[self] = nil
  end

  local function swallow(self, ball, hit)
    local meal = meals[self] or {}
    local is_food = ball.kind == "ball" and ball.alive and ball.enabled and ball ~= self.parent
    if not is_food or not self.alive or meal.over or #meal >= o.capacity then
      return
    elseif kugi.time() < (ball.data.spat or -math.huge) + SAFE_SECONDS then
      return
    end
    -- It leaves a solid part straight outwards, and a sensor the way that it was going.
    local heading = math.deg(math.atan(hit and hit.ny or ball.vy, hit and hit.nx or ball.vx))
    local x, y, angle = locate(self)
    local gap_x, gap_y = turned(0.1 * ball.radius, 0, heading)
    x, y = turned(ball.x + gap_x - x, ball.y + gap_y - y, -angle)
    table.insert(meal, { ball = ball, x = x, y = y, heading = heading - angle })
    ball.enabled, ball.data.eaten, held[ball] = false, { ball.x, ball.y }, true
    grow(self, o.growth)
    if not meals[self] then
      meals[self] = meal
      kugi.task(function()
        digest(self, meal)
      end)
    end
  end

  return { on_hit = swallow, on_enter = swallow }
end

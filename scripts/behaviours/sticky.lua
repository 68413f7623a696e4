--- Holds each ball that hits the part for a while, and then lets its bounce go on.
local check = require "check"
local locate = require "locate"

local TICK = 1 / 120

--- The balls that are held, or have only just been let go. Nothing is stored on a ball itself,
--- so a reload frees them all.
local busy = {}

local function turned(x, y, degrees)
  local cos, sin = math.cos(math.rad(degrees)), math.sin(math.rad(degrees))
  return x * cos - y * sin, x * sin + y * cos
end

local function gravity()
  local pull = kugi.board().gravity
  if type(pull) == "number" then
    return 0, -pull
  end
  return pull.x, pull.y
end

--- Notes a spot on a part, and returns a function for a task. That pins the ball to the spot, tick
--- after tick, and returns how far the part turned meanwhile.
local function hold(part, ball, x, y, seconds)
  local part_x, part_y, start = locate(part)
  local dx, dy = turned(x - part_x, y - part_y, -start)
  local angle, finish = start, kugi.time() + seconds
  return function()
    while kugi.time() < finish and part.alive and part.enabled and ball.alive do
      part_x, part_y, angle = locate(part)
      local spot_x, spot_y = turned(dx, dy, angle)
      spot_x, spot_y = part_x + spot_x, part_y + spot_y
      -- It keeps pace with the part, and is tossed just enough to end the tick where it began.
      local gx, gy = gravity()
      ball.vx, ball.vy = (spot_x - x) / TICK - gx * TICK / 2, (spot_y - y) / TICK - gy * TICK / 2
      x, y = spot_x, spot_y
      ball.x, ball.y, ball.spin = x, y, 0
      kugi.wait(TICK)
    end
    return angle - start
  end
end

---@class behaviours.Sticky
---@field seconds? number How long it holds a ball, and how long that ball is then free. Default 1.

---@param options? behaviours.Sticky
---@return kugi.Behaviour
return function(options)
  local o = check("sticky", options, { seconds = { "positive", default = 1 } })

  return {
    on_hit = function(self, ball, hit)
      if ball.kind ~= "ball" or not ball.alive or busy[ball] then
        return
      end
      busy[ball] = true
      -- It hangs a hair clear of the part, so that holding it makes no new hits.
      local gap, vx, vy = 0.1 * ball.radius, ball.vx, ball.vy
      local pin = hold(self, ball, ball.x + hit.nx * gap, ball.y + hit.ny * gap, o.seconds)
      ball.vx, ball.vy = 0, 0
      kugi.task(function()
        ball.vx, ball.vy = turned(vx, vy, pin())
        kugi.wait(o.seconds)
        busy[ball] = nil
      end)
    end,
  }
end

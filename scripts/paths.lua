--- Ready-made motions for a part's `path`. Each is an offset from where the part was declared.
---
--- The engine knows these functions by their upvalue `native_motion`. It follows that exactly, with no
--- call to the function, so the two must agree.
local check = require "check"

---@alias paths.Path fun(t: number): number, number, number?

local paths = {}

local PHASE = { "number", default = 0 }

--- The angle, in radians, of a cycle at time `t`.
local function cycle(options, t)
  return 2 * math.pi * (t / options.period + options.phase / 360)
end

local function of_kind(kind, options)
  options.kind = kind
  return options
end

---@class paths.Sway
---@field dx? number How far it goes to either side. 1 if `dy` is left out too, else 0.
---@field dy? number How far it goes up and down. Default 0.
---@field period? number Seconds there and back. Default 4.
---@field phase? number Degrees into the cycle at time 0.

--- To and fro along a line, as a sine.
---@param options? paths.Sway
---@return paths.Path
function paths.sway(options)
  local o = check("sway", options, {
    dx = { "number", default = 1, scaled = true },
    dy = { "number" },
    period = { "positive", default = 4 },
    phase = PHASE,
  })
  o.dy = o.dy or 0
  if options and options.dy and not options.dx then
    o.dx = 0
  end
  local native_motion = of_kind("sway", o)
  return function(t)
    local share = math.sin(cycle(native_motion, t))
    return o.dx * share, o.dy * share
  end
end

---@class paths.Circle
---@field radius? number Default 1.
---@field period? number Seconds a lap, anticlockwise; clockwise if negative. Default 4.
---@field phase? number Where it is at time 0, in degrees from +x.

--- Round a circle whose centre is where the part was declared. The part does not turn.
---@param options? paths.Circle
---@return paths.Path
function paths.circle(options)
  local o = check("circle", options, {
    radius = { "positive", default = 1, scaled = true },
    period = { "number", default = 4 },
    phase = PHASE,
  })
  if o.period == 0 then
    error("circle: 'period' must not be 0", 2)
  end
  local native_motion = of_kind("circle", o)
  return function(t)
    local angle = cycle(native_motion, t)
    return o.radius * math.cos(angle), o.radius * math.sin(angle)
  end
end

---@class paths.Route
---@field points (kugi.Point|number[])[] Offsets from where the part was declared.
---@field speed? number Default 2.
---@field phase? number Degrees into a lap at time 0: 180 is half way round.

--- From point to point at a steady speed, then back to the first, and round again.
---@param options paths.Route
---@return paths.Path
function paths.route(options)
  local o = check("route", options, {
    points = { "point", list = true, required = true },
    speed = { "positive", default = 2, scaled = true },
    phase = PHASE,
  })
  local legs, lap = {}, 0
  for index, from in ipairs(o.points) do
    local to = o.points[index % #o.points + 1]
    local dx, dy = to.x - from.x, to.y - from.y
    local length = math.sqrt(dx * dx + dy * dy)
    if length > 0 then
      legs[#legs + 1] = { from = from, start = lap, dx = dx / length, dy = dy / length }
      lap = lap + length
    end
  end
  if lap == 0 then
    error("route: 'points' must hold two different points at least", 2)
  end
  local native_motion = of_kind("route", o)
  return function(t)
    local along = (native_motion.speed * t + lap * o.phase / 360) % lap
    local first, last = 1, #legs
    while first < last do
      local middle = math.ceil((first + last) / 2)
      if legs[middle].start <= along then
        first = middle
      else
        last = middle - 1
      end
    end
    local leg = legs[first]
    along = along - leg.start
    return leg.from.x + leg.dx * along, leg.from.y + leg.dy * along
  end
end

---@class paths.Turn
---@field speed? number Degrees a second, anticlockwise. Default 90.
---@field phase? number Degrees turned at time 0.

--- Turns the part about its own `x, y`.
---@param options? paths.Turn
---@return paths.Path
function paths.turn(options)
  local o = check("turn", options, { speed = { "number", default = 90 }, phase = PHASE })
  local native_motion = of_kind("turn", o)
  return function(t)
    return 0, 0, native_motion.phase + native_motion.speed * t
  end
end

return paths

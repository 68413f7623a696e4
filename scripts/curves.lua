--- Curves: each function returns a list of points, ready for a wall or a polygon.
---
--- The points may stand in place of `points`: `curves.spline { { 0, 0 }, { 2, 1 }, { 4, 0 } }`.
local check = require "check"

--- It also reads as `[1]` and `[2]`. You may add fields to one, and pass it to a constructor.
---@alias curves.Point { x: number, y: number, [integer]: number, [string]: any }
---@alias curves.Points (kugi.Point|number[])[]

local curves = {}

local MOST_POINTS = 2000000
local POINTS = { "point", list = true, required = true }
local COUNT = { "whole", min = 2, max = MOST_POINTS }
local CLOSED = { "boolean", default = false }
local PLACE = { "number", default = 0 }

--- The most that a curve turns at one point, and at one of those that `count` is measured along.
local SMOOTH, FINE = math.rad(3), math.rad(0.5)
--- A cusp never gets smooth, so halving stops here.
local MOST_HALVINGS = 16

-- Constructors take only named fields, so `[1]` and `[2]` are not stored.
local AXES = { "x", "y" }
local EITHER_WAY = {
  __index = function(self, key)
    return rawget(self, AXES[key] or key)
  end,
  __newindex = function(self, key, value)
    rawset(self, AXES[key] or key, value)
  end,
}

local function point(x, y, angle)
  return setmetatable({ x = x, y = y, angle = angle }, EITHER_WAY)
end

local function distance(a, b)
  local dx, dy = b.x - a.x + 0.0, b.y - a.y + 0.0
  return math.sqrt(dx * dx + dy * dy)
end

--- The options, with any points that were listed among them moved to `points`.
local function named(options)
  if type(options) ~= "table" or options[1] == nil or options.points ~= nil then
    return options
  end
  local copy = { points = {} }
  for key, value in pairs(options) do
    local into = math.type(key) == "integer" and copy.points or copy
    into[key] = value
  end
  return copy
end

--- The left, bottom, width and height of the box round some points.
local function bounds(points)
  local left, bottom, right, top = math.huge, math.huge, -math.huge, -math.huge
  for _, p in ipairs(points) do
    left, right = math.min(left, p.x), math.max(right, p.x)
    bottom, top = math.min(bottom, p.y), math.max(top, p.y)
  end
  return left, bottom, right - left, top - bottom
end

--- The points without those that repeat the one before, or all but do. An error if one is left.
local function distinct(owner, points, closed)
  local _, _, width, height = bounds(points)
  local kept, near = { points[1] }, 1e-12 * math.max(width, height)
  for _, p in ipairs(points) do
    if distance(kept[#kept], p) > near then
      kept[#kept + 1] = p
    end
  end
  while closed and #kept > 1 and distance(kept[#kept], kept[1]) <= near do
    kept[#kept] = nil
  end
  if #kept < 2 then
    error(owner .. ": 'points' must hold two different points at least", 3)
  end
  return kept
end

local function length_of(line)
  local length = 0
  for index = 2, #line do
    length = length + distance(line[index - 1], line[index])
  end
  return length
end

--- `count` points along a line, `step` apart.
local function walk(line, count, step, with_angles)
  local points, leg, start, length = {}, 1, 0, distance(line[1], line[2])
  for index = 1, count do
    local along = (index - 1) * step
    -- The allowance gives a point on a corner to the leg that starts there, despite rounding.
    while leg < #line - 1 and along >= (start + length) * (1 - 1e-12) do
      leg, start = leg + 1, start + length
      length = distance(line[leg], line[leg + 1])
    end
    local from, to = line[leg], line[leg + 1]
    local dx, dy = to.x - from.x, to.y - from.y
    local share = length > 0 and math.max(0, math.min((along - start) / length, 1)) or 0
    local angle = with_angles and math.deg(math.atan(dy, dx)) or nil
    points[index] = point(from.x + dx * share, from.y + dy * share, angle)
  end
  return points
end

--- `count` points over a whole line. A closed one ends where it starts, and gets one point there.
local function spread(line, count, closed, with_angles)
  local steps = closed and count or count - 1
  local points = walk(line, count, length_of(line) / math.max(steps, 1), with_angles)
  if count > 1 and not closed then
    points[count].x, points[count].y = line[#line].x, line[#line].y
  end
  return points
end

--- Whether each leg of a Bézier's controls, and so all of it, heads within `limit` of its chord.
local function is_straight(controls, limit)
  local first, last = controls[1], controls[#controls]
  local chord, heading = distance(first, last), math.atan(last.y - first.y, last.x - first.x)
  for index = 2, #controls do
    local from, to = controls[index - 1], controls[index]
    if distance(from, to) > 1e-9 * chord then
      local turn = math.atan(to.y - from.y, to.x - from.x) - heading
      if math.abs((turn + math.pi) % (2 * math.pi) - math.pi) > limit then
        return false
      end
    end
  end
  return true
end

--- The controls of the two halves of a Bézier, by de Casteljau's method.
local function halve(controls)
  local first, second = { controls[1] }, table.move(controls, 1, #controls, 1, {})
  for last = #controls - 1, 1, -1 do
    for index = 1, last do
      local a, b = second[index], second[index + 1]
      second[index] = { x = (a.x + b.x) / 2, y = (a.y + b.y) / 2 }
    end
    first[#first + 1] = second[1]
  end
  return first, second
end

--- The points of some Béziers that are joined end to end.
local function trace(pieces, count, closed)
  local line, limit = { point(pieces[1][1].x, pieces[1][1].y) }, (count and FINE or SMOOTH) / 2
  local function add(controls, halvings)
    local last = controls[#controls]
    if halvings < MOST_HALVINGS and not is_straight(controls, limit) then
      local first, second = halve(controls)
      add(first, halvings + 1)
      add(second, halvings + 1)
    elseif #line == 1 or distance(line[#line], last) > 0 then
      line[#line + 1] = point(last.x, last.y)
    end
  end
  for _, controls in ipairs(pieces) do
    add(controls, 0)
  end
  if count then
    return spread(line, count, closed)
  elseif closed then
    line[#line] = nil
  end
  return line
end

---@class curves.Bezier
---@field points? curves.Points The two ends, and between them any number that pull on the curve.
---@field count? integer How many points, evenly spaced. Default: enough for a smooth roll.

--- A Bézier curve of any degree.
---@param options curves.Bezier|curves.Points
---@return curves.Point[]
function curves.bezier(options)
  local o = check("bezier", named(options), { points = POINTS, count = COUNT })
  distinct("bezier", o.points) -- only to check: a repeated control point pulls harder
  return trace({ o.points }, o.count)
end

--- The control point that leads from `at` towards `to`, on a centripetal Catmull-Rom spline.
local function control(before, at, to)
  local dx, dy = to.x - at.x, to.y - at.y
  if before then
    local back, on = math.sqrt(distance(before, at)), math.sqrt(distance(at, to))
    local old, new = on * on / (back * (back + on)), back / (back + on)
    dx, dy = old * (at.x - before.x) + new * dx, old * (at.y - before.y) + new * dy
  end
  return { x = at.x + dx / 3, y = at.y + dy / 3 }
end

---@class curves.Spline
---@field points? curves.Points Those that it goes through.
---@field closed? boolean Makes a loop. The first point is not repeated, so close the wall too.
---@field count? integer How many points, evenly spaced. Default: enough for a smooth roll.

--- A smooth curve through some points.
---@param options curves.Spline|curves.Points
---@return curves.Point[]
function curves.spline(options)
  local o = check("spline", named(options), { points = POINTS, closed = CLOSED, count = COUNT })
  local knots, pieces = distinct("spline", o.points, o.closed), {}
  local function knot(index)
    return knots[o.closed and (index - 1) % #knots + 1 or index]
  end
  for index = 1, o.closed and #knots or #knots - 1 do
    local from, to = knot(index), knot(index + 1)
    local leaving, arriving = control(knot(index - 1), from, to), control(knot(index + 2), to, from)
    pieces[index] = { from, leaving, arriving, to }
  end
  return trace(pieces, o.count, o.closed)
end

---@class curves.Along
---@field points? curves.Points The line to follow.
---@field closed? boolean Goes on from the last point to the first.
---@field count? integer How many points, with one at each end of an open line.
---@field spacing? number Instead of `count`: a point this often, as far as fits. Default 1.

--- Evenly spaced points on a line, each with the `angle` in degrees at which the line goes on.
---@param options curves.Along|curves.Points
---@return curves.Point[]
function curves.along(options)
  local o = check("along", named(options), {
    points = POINTS,
    closed = CLOSED,
    count = { "whole", min = 0, max = MOST_POINTS },
    spacing = { "positive", default = 1, scaled = true },
  })
  if options.count and options.spacing then
    error("along: give 'count' or 'spacing', not both", 2)
  end
  local line = distinct("along", o.points, o.closed)
  if o.closed then
    line[#line + 1] = line[1]
  end
  if o.count then
    return spread(line, o.count, o.closed, true)
  end
  -- Despite rounding, a point that falls on the end is kept, unless that is also the start.
  local steps = math.max(length_of(line) / o.spacing + (o.closed and -1e-9 or 1e-9), 0)
  if steps >= MOST_POINTS then
    error("along: 'spacing' is so small that it makes over " .. MOST_POINTS .. " points", 2)
  end
  return walk(line, math.floor(steps) + 1, o.spacing, true)
end

---@class curves.Fit
---@field points? curves.Points The shape, at any size and place.
---@field x? number Of the box's bottom left corner. Default 0.
---@field y? number Of the box's bottom left corner. Default 0.
---@field width? number Of the box. Default: what keeps the shape.
---@field height? number Of the box. Default: what keeps the shape.

--- Scales and moves points to fill a box. With neither `width` nor `height`, it only moves them.
--- Points with no width or no height go in the middle of that side.
---@param options curves.Fit|curves.Points
---@return curves.Point[]
function curves.fit(options)
  local o = check("fit", named(options), {
    points = POINTS,
    x = PLACE,
    y = PLACE,
    width = { "positive" },
    height = { "positive" },
  })
  local left, bottom, width, height = bounds(o.points)
  local least = 1e-12 * math.max(width, height) -- a side under this is only rounding
  local across = o.width and width > least and o.width / width
  local up = o.height and height > least and o.height / height
  local x = o.x + (o.width and not across and o.width / 2 or 0)
  local y = o.y + (o.height and not up and o.height / 2 or 0)
  local scale_x, scale_y = across or up or 1, up or across or 1
  local points = {}
  for index, p in ipairs(o.points) do
    points[index] = point(x + (p.x - left) * scale_x, y + (p.y - bottom) * scale_y)
  end
  return points
end

return curves

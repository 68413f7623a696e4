--- Mirrors the fields of a part, for `kugi.mirror`.
local locate = require "locate"

--- These point along their own x, so their mirror image is turned by half a circle too.
local POINTS_ALONG_X = { spinner = true, car = true, emitter = true, slider = true }
local USUAL_ANGLE = { emitter = -90 }
local HAS_NO_POSE = { shield = true, hinge = true, slider = true, link = true }
local OPPOSITES = {
  x = { east = "west", west = "east", left = "right", right = "left" },
  y = { north = "south", south = "north" },
}
local KEYS =
  { left = "right", right = "left", lshift = "rshift", rshift = "lshift", z = "x", x = "z" }

local function turned(x, y, degrees)
  if degrees == 0 then
    return x, y
  end
  local cos, sin = math.cos(math.rad(degrees)), math.sin(math.rad(degrees))
  return x * cos - y * sin, x * sin + y * cos
end

local function pose_of(host)
  if type(host) ~= "userdata" then
    return 0, 0, 0
  end
  return locate(host)
end

local function xy(point)
  return point[1] or point.x, point[2] or point.y
end

local function negate(fields, ...)
  for _, name in ipairs { ... } do
    fields[name] = type(fields[name]) == "number" and 0 - fields[name] or fields[name]
  end
end

--- The engine follows this by itself, if it can follow `mirrored.path`.
local function mirror_path(path, x, y)
  local mirrored = { path = path, x = x, y = y }
  return function(t)
    local dx, dy, dangle = mirrored.path(t)
    return x * (dx or 0), y * (dy or 0), -(dangle or 0)
  end
end

---@param native string The native kind that the part is of, or is built on.
---@param f table The fields that mean what the engine does by them. They are changed in place.
---@param axis "x"|"y" The coordinate that is mirrored.
---@param at number Its value on the line.
---@param twin_of fun(thing: userdata): userdata A part's twin, or else the part.
return function(native, f, axis, at, twin_of)
  local sx, sy = axis == "x" and -1 or 1, axis == "y" and -1 or 1
  local half = axis == "x" and 180 or 0
  at = f.screen and 0.5 or at

  --- From a point in the frame of `host`, to its image in the frame of the twin of that.
  local function image(x, y, host)
    local host_x, host_y, turn = pose_of(host)
    x, y = turned(x, y, turn)
    x, y = (1 - sx) * at + sx * (host_x + x), (1 - sy) * at + sy * (host_y + y)
    host_x, host_y, turn = pose_of(type(host) == "userdata" and twin_of(host))
    return turned(x - host_x, y - host_y, -turn)
  end

  local turn = 0
  if f.parent then
    turn = select(3, locate(f.parent)) + select(3, locate(twin_of(f.parent)))
  end
  -- A shape that only its points place stays so.
  local is_loose = f.points and not (f.x or f.y or f.angle or f.parent or f.path or f.mass)
  if f.points then
    local points = {}
    for index, point in ipairs(f.points) do
      local x, y = xy(point)
      local place = f.one_way and #f.points + 1 - index or index
      points[place] = is_loose and { image(x, y) } or { sx * x, sy * y }
    end
    f.points = points
  end
  if not (is_loose or HAS_NO_POSE[native]) then
    f.x, f.y = image(f.x or 0, f.y or 0, f.parent)
  elseif native == "hinge" and f[axis] then
    f[axis] = 2 * at - f[axis]
  end

  local about = (POINTS_ALONG_X[native] and half or 0) - turn
  if native == "car" and not f.angle then
    f.heading = f.heading or "east"
  elseif native == "slider" or not (is_loose or HAS_NO_POSE[native]) then
    f.angle = about - (f.angle or USUAL_ANGLE[native] or 0)
    if not (f.min or f.max) and math.abs(f.angle) > 180 then
      f.angle = (f.angle + 180) % 360 - 180
    end
  end
  if native == "hinge" or native == "spinner" then
    f.min, f.max = f.max and about - f.max, f.min and about - f.min
    negate(f, "motor")
  elseif native == "arc" and (f.from or f.to) then
    f.from, f.to = half - (f.to or 360), half - (f.from or 0)
  elseif native == "shield" then
    f.phase, f.speed = half - (f.phase or 0), -(f.speed or 90)
  end

  negate(f, "v" .. axis, "spin", "surface_speed")
  for _, name in ipairs { "heading", "align" } do
    f[name] = OPPOSITES[axis][f[name]] or f[name]
  end
  f.key = axis == "x" and KEYS[f.key] or f.key
  if f.ball then
    local ball = {}
    for name, value in pairs(f.ball) do
      ball[name] = value
    end
    negate(ball, "v" .. axis, "a" .. axis, "spin", "rotation")
    f.ball = ball
  end
  if f.path then
    local way = math.abs(turn % 360 - 180) < 90 and -1 or 1
    f.path = mirror_path(f.path, way * sx, way * sy)
  end

  for _, name in ipairs(native == "link" and { "from", "to" } or {}) do
    local offset = type(f[name]) == "table" and name or name .. "_at"
    if f[offset] then
      local x, y = xy(f[offset])
      f[offset] = { image(x, y, f[name]) }
    end
  end
  for _, name in ipairs { "parent", "around", "part", "from", "to" } do
    f[name] = type(f[name]) == "userdata" and twin_of(f[name]) or f[name]
  end
end

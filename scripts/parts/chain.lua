--- Solid links on hinges, between two ends.

-- A level may replace these in `kugi`.
local board, wall, hinge = kugi.board, kugi.wall, kugi.hinge

local MOST_LINKS = 1000
--- Lengths that differ by less than this share are the same but for rounding.
local ROUNDING = 1e-9

local RULES = {
  from = { "place", required = true },
  to = { "place", required = true },
  from_at = { "point" },
  to_at = { "point" },
  links = { "whole", min = 1, max = MOST_LINKS },
  mass = { "positive", default = 1 },
  thickness = { "positive" },
  length = { "positive" },
  loose = { "boolean", default = false },
  drag = { "number", min = 0 },
  friction = { "number", min = 0 },
  group = { "string" },
  ignores = { "table" },
  -- Here for the hint at a misspelling. A colour has several types, so the links check it.
  color = { "string" },
}

---@param self kugi.Chain
local function remove(self)
  for _, link in ipairs(self.links) do
    link:remove()
  end
end

--- Where an end is pinned, to what, and how far the links keep from the pin.
local function end_of(options, name)
  local place, offset = options[name], options[name .. "_at"]
  local is_handle = type(place) == "userdata"
  if is_handle and not place.alive then
    error(("chain: '%s' has been removed"):format(name), 3)
  elseif offset and not (is_handle and place.kind ~= "ball") then
    error(("chain: '%s_at' needs '%s' to be a part"):format(name, name), 3)
  elseif not is_handle then
    return { x = place.x, y = place.y, rim = 0 }
  end
  local x, y, angle, radius = require "locate"(place)
  if offset then
    local cos, sin = math.cos(math.rad(angle)), math.sin(math.rad(angle))
    x, y = x + offset.x * cos - offset.y * sin, y + offset.x * sin + offset.y * cos
  end
  -- Only the nearest link is joined to a disc, so any other inside it would be pushed out.
  local is_disc = not offset and (place.kind == "ball" or place.kind == "peg")
  return { x = x, y = y, thing = place, rim = is_disc and radius or 0 }
end

--- The corners of a line from (0, 0) that goes each of `steps`, and turns by `bend` between them.
local function curve(steps, bend)
  local corners, x, y = { { x = 0, y = 0 } }, 0, 0
  for index, step in ipairs(steps) do
    x, y = x + step * math.cos(index * bend), y + step * math.sin(index * bend)
    corners[index + 1] = { x = x, y = y }
  end
  return corners, math.sqrt(x * x + y * y)
end

--- The bend that brings the ends of such a line nearest to being `distance` apart.
local function bend_for(steps, distance)
  local least, most = 0, 2 * math.pi / #steps
  for _ = 1, 50 do
    local middle = (least + most) / 2
    local _, reach = curve(steps, middle)
    if reach > distance then
      least = middle
    else
      most = middle
    end
  end
  return most
end

--- The places of the pins, or nil if the links cannot bend enough. Slack hangs with gravity.
local function pins_between(from, to, steps, length)
  local dx, dy = to.x - from.x, to.y - from.y
  local distance, gravity = math.sqrt(dx * dx + dy * dy), board().gravity
  local bend = length - distance > ROUNDING * length and bend_for(steps, distance) or 0
  if type(gravity) == "number" then
    gravity = { x = 0, y = -gravity }
  end
  local is_up = dx * gravity.y - dy * gravity.x > 0
  local pins, reach = curve(steps, is_up and -bend or bend)
  if math.abs(reach - distance) > 2 * ROUNDING * length then
    return nil
  end
  local turn = math.atan(dy, dx) - math.atan(pins[#pins].y, pins[#pins].x)
  local cos, sin = math.cos(turn), math.sin(turn)
  for _, pin in ipairs(pins) do
    pin.x, pin.y = from.x + pin.x * cos - pin.y * sin, from.y + pin.x * sin + pin.y * cos
  end
  pins[#pins] = to
  return pins
end

--- Solid links on hinges, between two ends. Each end is a board point, a part or a ball.
---@param options kugi.ChainFields
---@return kugi.Chain
local function chain(options)
  ---@type any, any
  local given, color = options, nil
  if type(options) == "table" then
    given = {}
    for name, value in pairs(options) do
      given[name] = value
    end
    color, given.color, given.colour = given.color or given.colour, nil, nil
  end
  local o = require "check"("chain", given, RULES)
  local from, to = end_of(o, "from"), end_of(o, "to")
  local distance = math.sqrt((to.x - from.x) ^ 2 + (to.y - from.y) ^ 2)
  local length, radius = o.length or distance, board().ball_radius
  local span = length - from.rim - to.rim
  if length < distance * (1 - ROUNDING) then
    error(("chain: 'length' must be at least %g, to reach from end to end"):format(distance), 2)
  elseif span <= ROUNDING * length then
    error("chain: 'from' and 'to' leave no room for links; part them, or give a 'length'", 2)
  end

  local fitting = math.floor(math.min(span / radius / 2 + 0.5, MOST_LINKS))
  local count = o.links or math.max(fitting, length > distance and 3 or 1)
  local size, steps = span / count, {}
  for index = 1, count do
    steps[index] = size + (index == 1 and from.rim or 0) + (index == count and to.rim or 0)
  end
  local pins = pins_between(from, to, steps, length)
  if not pins then
    error("chain: it needs more 'links' to bend to that 'length'", 2)
  end

  local links, hinges = {}, {}
  for index = 1, count do
    local a, b = pins[index], pins[index + 1]
    local share = ((index == 1 and from.rim or 0) + size / 2) / steps[index]
    links[index] = wall {
      x = a.x + (b.x - a.x) * share,
      y = a.y + (b.y - a.y) * share,
      angle = math.deg(math.atan(b.y - a.y, b.x - a.x)),
      points = { { -size / 2, 0 }, { size / 2, 0 } },
      thickness = o.thickness or math.min(0.6 * radius, size / 2),
      mass = o.mass / count,
      drag = o.drag,
      friction = o.friction,
      color = color,
      group = o.group,
      ignores = o.ignores,
    }
    local before = links[index - 1] or from.thing
    hinges[index] = hinge { part = links[index], to = before, x = a.x, y = a.y }
  end
  if not o.loose then
    hinges[count + 1] = hinge { part = links[count], to = to.thing, x = to.x, y = to.y }
  end
  return { links = links, hinges = hinges, remove = remove }
end

return chain

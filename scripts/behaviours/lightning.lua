--- A hit jumps on to the nearest bumper, and from that to the next, and counts for each.
local check = require "check"
local locate = require "locate"

--- For each kind that is jumped to, its parts.
local targets = {}
--- Set while a chain runs, so that the hits that it makes start no new one.
local striking = false

--- Draws a jagged line that thins out and goes. It leaves the run's random numbers alone.
local function bolt(x, y, to_x, to_y, color)
  local size, dx, dy = kugi.board().ball_radius, to_x - x, to_y - y
  local points = {}
  for index = 0, 9 do
    local noise = 1000 * math.sin(37 * index + 91 * kugi.time() + dx / size) % 1
    local along = (index + 0.6 * (noise - 0.5) * math.min(index % 9, 1)) / 9
    local aside = (-1) ^ index * (0.02 + 0.1 * noise) * math.sin(math.pi * along)
    points[index + 1] = { x + along * dx - aside * dy, y + along * dy + aside * dx }
  end
  for layer, tint in ipairs { color, "white" } do
    local thickness = 0.4 * size / layer ^ 2
    local wall = kugi.wall { points = points, thickness = thickness, color = tint, solid = false }
    wall.glow, wall.locked, wall.layer = true, true, layer
    kugi.after(0.12, function()
      wall.thickness = 0.4 * thickness
    end)
    kugi.after(0.25, function()
      wall:remove()
    end)
  end
end

--- Scenery is not, and nor are the bolts themselves.
local function in_play(part)
  return part.enabled and part.visible and (part.solid or part.kind == "sensor")
end

--- The nearest of the parts that is within reach, in play and not yet struck.
local function nearest(parts, x, y, reach, struck)
  local best
  for index = #parts, 1, -1 do
    local part = parts[index]
    if not part.alive then
      table.remove(parts, index)
    elseif in_play(part) and not struck[part] then
      local part_x, part_y = locate(part)
      local distance = math.sqrt((part_x - x) ^ 2 + (part_y - y) ^ 2)
      if distance <= reach then
        best, reach = part, distance
      end
    end
  end
  return best
end

---@class behaviours.Lightning
---@field reach? number The longest jump, from centre to centre. Default 3.
---@field jumps? integer The most that one hit makes. Default 3.
---@field kind? string The kind of part that it jumps to. Default "bumper".
---@field color? string Of the bolt. Default "#8fd8ff".

---@param options? behaviours.Lightning
---@return kugi.Behaviour
return function(options)
  local o = check("lightning", options, {
    reach = { "positive", default = 3, scaled = true },
    jumps = { "whole", default = 3, min = 1 },
    kind = { "string", default = "bumper" },
    color = { "string", default = "#8fd8ff" },
  })
  if not targets[o.kind] then
    targets[o.kind] = {}
    kugi.each(o.kind, function(part)
      table.insert(targets[o.kind], part)
    end)
  end

  local function strike(self, ball, hit)
    if striking or ball.kind == "board" then
      return
    end
    local x, y, _, radius = locate(self)
    -- A wall's own place may be far from where it was hit.
    if radius == 0 or self.kind == "arc" then
      x, y = (hit or ball).x, (hit or ball).y
    end
    local struck = { [self] = true }
    striking = true
    for _ = 1, o.jumps do
      local part = nearest(targets[o.kind], x, y, o.reach, struck)
      if not part then
        break
      end
      local to_x, to_y = locate(part)
      bolt(x, y, to_x, to_y, o.color)
      x, y, struck[part] = to_x, to_y, true
      part:trigger(ball)
    end
    striking = false
  end

  return { on_hit = strike, on_enter = strike }
end

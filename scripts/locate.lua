--- Tells where a part or ball is on the board, whatever it rides on.

--- For each kind: which of these fields it has. Reading one that it lacks would be an error.
local fields = {}

local function fields_of(thing)
  if not fields[thing.kind] then
    fields[thing.kind] = {}
    for _, name in ipairs { "angle", "around", "parent", "radius" } do
      fields[thing.kind][name] = pcall(function()
        return thing[name]
      end)
    end
  end
  return fields[thing.kind]
end

--- A part's own `x`, `y` and `angle` are relative to its `parent`. These are not.
---@param thing any A part or a ball.
---@return number x
---@return number y
---@return number angle In degrees.
---@return number radius 0 for a thing that has none.
local function locate(thing)
  local has = fields_of(thing)
  local x, y = thing.x, thing.y
  local angle, radius = has.angle and thing.angle or 0, has.radius and thing.radius or 0
  -- A shield reads as its place on the board already.
  if has.around or not (has.parent and thing.parent) then
    return x, y, angle, radius
  end
  local host_x, host_y, turn = locate(thing.parent)
  local cos, sin = math.cos(math.rad(turn)), math.sin(math.rad(turn))
  return host_x + x * cos - y * sin, host_y + x * sin + y * cos, turn + angle, radius
end

return locate

-- Bumper cars. The arrow keys take over the yellow one.
local patterns = require "patterns"

local THRUST, TOP_SPEED = 12, 8
local HEADINGS = { right = "east", up = "north", left = "west", down = "south" }

kugi.board {
  title = "Bumper cars",
  width = 26,
  height = 18,
  gravity = 0,
  edges = "none",
  restitution = 0.8,
  background = "#2b1240",
}

-- A chequered floor, a padded rail, and fairground lamps.
kugi.box { x = 13, y = 8.2, width = 24, height = 14, color = "#1b1830", solid = false }
for _, p in ipairs(patterns.grid { x = 2, y = 2.2, columns = 12, rows = 7, spacing = 2 }) do
  if math.floor((p.x + p.y) / 2) % 2 == 0 then
    kugi.box { x = p.x, y = p.y, width = 2, height = 2, color = "#ffffff0c", solid = false }
  end
end
local rail = { { 1, 1.2 }, { 25, 1.2 }, { 25, 15.2 }, { 1, 15.2 } }
kugi.wall { points = rail, closed = true, thickness = 0.35, kick = 1, color = "#e0407b" }
for _, y in ipairs { 0.5, 15.9 } do
  for index, p in ipairs(patterns.line { from = { 1, y }, to = { 25, y }, count = 25 }) do
    local color = index % 2 == 0 and "#ffd166" or "#ff7ab0"
    kugi.peg { x = p.x, y = p.y, radius = 0.13, color = color, glow = true, solid = false }
  end
end
kugi.bumper { x = 13, y = 8.2, radius = 1, kick = 4, score = 0, color = "#b06cff" }

for _, p in ipairs(patterns.ring { x = 13, y = 8.2, radius = 2.6, count = 6 }) do
  kugi.ball { x = p.x, y = p.y, radius = 0.38, mass = 0.3, drag = 0.5, trail = 0.3 }
end

-- Ramming another car's side or back is worth a point.
kugi.state.points = kugi.state.points or {}
local points = kugi.state.points

local function crash(_, other, hit)
  if other.kind == "car" and hit.side ~= "front" and hit.speed > 2 then
    points[other.name] = points[other.name] + 1
    kugi.burst { x = hit.x, y = hit.y, color = other.color }
  end
end

local cars = {}
for index, color in ipairs { "#ffd23f", "#ff5a5f", "#3ec7ff", "#5fe08a", "#ff9440", "#f5f0ff" } do
  local name, side = "car " .. index, index % 2 == 0 and 1 or -1
  points[name] = points[name] or 0
  cars[index] = kugi.car {
    name = name,
    x = 13 + 9 * side,
    y = 0.2 + 4 * math.ceil(index / 2),
    heading = side < 0 and "east" or "west",
    length = 2,
    width = 1.3,
    rolling = 0.6,
    kick = 2,
    color = color,
    on_hit = crash,
  }
  kugi.label {
    x = 11.6 + 2.2 * index,
    y = 17,
    size = 0.9,
    color = color,
    on_tick = function(self)
      self.text = points[name]
    end,
  }
end
kugi.label { x = 1, y = 17, text = "BUMPER CARS", size = 1.1, align = "left", color = "#ffd166" }

-- A car turns on the spot, so near the rail it needs a nudge to have room for its length.
local function steer(car, heading)
  if car.heading ~= heading then
    car.heading = heading
    if heading == "east" or heading == "west" then
      car.x = math.max(2.2, math.min(car.x, 23.8))
    else
      car.y = math.max(2.4, math.min(car.y, 14))
    end
  end
end

-- Now and then each driver heads roughly for some other car.
kugi.every(0.2, function()
  local index = math.random(#cars)
  local car, prey = cars[index], cars[(index + math.random(#cars - 1) - 1) % #cars + 1]
  if index > 1 or not kugi.state.driven then
    local dx, dy = prey.x - car.x + math.random(-4, 4), prey.y - car.y + math.random(-4, 4)
    if math.abs(dx) * math.random() > math.abs(dy) * math.random() then
      steer(car, dx > 0 and "east" or "west")
    else
      steer(car, dy > 0 and "north" or "south")
    end
  end
end)

kugi.on("key", function(key, down)
  if down and HEADINGS[key] then
    kugi.state.driven = true
    steer(cars[1], HEADINGS[key])
  end
end)

kugi.on("tick", function()
  local pedal = not kugi.state.driven
  for key in pairs(HEADINGS) do
    pedal = pedal or kugi.key_down(key)
  end
  for index, car in ipairs(cars) do
    local is_slow = car.vx * car.vx + car.vy * car.vy < TOP_SPEED * TOP_SPEED
    car.thrust = is_slow and (pedal or index > 1) and THRUST or 0
  end
end)

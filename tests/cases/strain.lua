--- A few great heaps of things, drawn by the seed, and one change to them all. `tests/strain` runs it.
local random = math.random
local story = {}

local function pick(choices)
  local choice = choices[random(#choices)]
  story[#story + 1] = tostring(choice)
  return choice
end

local function ring(count, radius)
  local points = {}
  for i = 1, count do
    local angle = 2 * math.pi * i / count
    local reach = radius * (i % 2 == 0 and 1 or 0.5)
    points[i] = { reach * math.cos(angle), reach * math.sin(angle) }
  end
  return points
end

--- The fields that give a kind its size, and how many shapes that makes.
local function sized(kind, size)
  if kind == "wall" or kind == "polygon" then
    local count = pick { 4, 100, 20000 }
    return { points = ring(count, size) }, count
  elseif kind == "box" then
    return { width = size, height = size / 10 }, 1
  elseif kind == "spinner" then
    local arms = pick { 2, 1000 }
    return { arms = arms, length = size }, arms
  elseif kind == "car" then
    return { length = 2 * size, width = size, thrust = 5, vx = pick { 0, 1000 } }, 1
  elseif kind == "emitter" then
    return { rate = 120, spread = size }, 1
  elseif kind == "label" then
    return { text = ("W"):rep(pick { 1, 200 }), size = size }, 1
  elseif kind == "arc" then
    return { radius = size, from = 0, to = 300 }, 1
  elseif kind == "ball" then
    return { radius = size, vx = pick { 0, 50, 1e5 }, restitution = pick { 0, 1 }, trail = true }, 1
  end
  return { radius = size }, 1
end

local function rushing(time)
  return time < 0.02 and -5000 or 500 + 100 * time, 500
end

--- Sets a part in motion.
local function drive(fields, kind)
  local motion = pick { "still", "still", "path", "on a ball", "on a hinge", "on a chain" }
  if motion == "path" then
    fields.path = rushing
  elseif motion == "on a ball" then
    fields.parent = kugi.ball { vx = 100 }
  elseif motion == "on a hinge" then
    fields.parent = kugi.spinner { spin = 20 }
  elseif motion == "on a chain" then
    for _ = 1, 60 do
      fields.parent = kugi.spinner { parent = fields.parent, motor = 10 }
    end
  elseif kind == "spinner" then
    fields.motor = pick { 1, 1e6 }
  end
end

local things = {}

local function heap(kind)
  local size = pick(kind == "ball" and { 0.2, 0.2, 0.2, 3, 300 } or { 0.01, 0.2, 3, 300 })
  local fields, shapes = sized(kind, size)
  local count = math.min(pick { 1, 900, 30000, 200000 }, math.ceil(4e5 / shapes))
  local gap = pick(kind == "ball" and { 0.2 * size, 2 * size, 3 * size } or { 0, 1e-4, 0.4, 3 })
  if kind ~= "ball" and kind ~= "car" then
    drive(fields, kind)
  end
  local side = math.ceil(math.sqrt(count))
  for i = 0, count - 1 do
    fields.x = 500 + (i % side - side / 2) * gap
    fields.y = 500 + (math.floor(i / side) - side / 2) * gap
    local made, thing = pcall(kugi[kind], fields)
    if not made then
      return
    end
    things[#things + 1] = thing
  end
end

local KINDS = {
  "ball",
  "peg",
  "bumper",
  "wall",
  "polygon",
  "box",
  "arc",
  "spinner",
  "car",
  "sensor",
  "pocket",
  "emitter",
  "label",
}

local gravity = pick { 0, 10, 9e4 }
local board = kugi.board { width = 1000, height = 1000, gravity = gravity, edges = "box" }
local balls_at, change = random(3), pick { "nothing", "remove", "shift", "gravity", "predict" }
for turn = 1, 3 do
  story[#story + 1] = "|"
  heap(pick(turn == balls_at and { "ball" } or KINDS))
  print(table.concat(story, " "))
end

kugi.after(0.02, function()
  for _, thing in ipairs(things) do
    if change == "remove" then
      thing:remove()
    elseif change == "shift" and thing.alive then
      thing.x = thing.x + 1
    elseif change == "gravity" then
      board.gravity = random()
    elseif change == "predict" then
      pcall(kugi.predict, { x = 500, y = 500, seconds = 1 })
    end
  end
end)

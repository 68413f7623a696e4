-- Aim along a predicted path and pop all the orange pegs.

local paths = require "paths"
local patterns = require "patterns"

local SHOTS = math.floor(kugi.param { name = "shots", default = 10, min = 1, max = 30 }) -- for each board
local ORANGES = kugi.param { name = "oranges", default = 15, min = 1, max = 50 }
local IDLE_SECONDS = 30 -- with no key, click or mouse for this long, it plays itself again

local WIDTH, HEIGHT = 16, 22
local GUN_X, GUN_Y, BARREL, SHOT_SPEED = 8, 19.6, 1.3, 10
local WIDEST = 80 -- degrees either side of straight down
local COLORS = { blue = "#2a6fe0", orange = "#ff7a1a" }
local LIT_COLORS = { blue = "#b8f0ff", orange = "#ffe066" }
local POINTS = { blue = 10, orange = 100 }
local CREAM, LIME = "#fdf3d8", "#9be564"

kugi.board {
  title = "Popper",
  width = WIDTH,
  height = HEIGHT,
  ball_radius = 0.22,
  restitution = 0.72,
  background = "#082a30",
  locked = true,
}

local state = kugi.state
state.aim, state.boards, state.cleared = state.aim or 0, state.boards or 0, state.cleared or 0

-- A moon over wooded hills ------------------------------------------------------------------------

for i, color in ipairs { "#0b3338", "#0e3d41", "#12484a", "#185554" } do
  kugi.peg { x = 8, y = 11, radius = 8.9 - 1.5 * i, color = color, solid = false }
end
for i, color in ipairs { "#0a3a34", "#072b28", "#041c1c" } do
  local points = { { 16, 0 }, { 0, 0 } }
  for x = 0, 16, 0.25 do
    local tree = x % 0.5 == 0 and 0 or 0.35 + 0.5 * math.random()
    points[#points + 1] = { x, 5.4 - 1.3 * i + 0.7 * math.sin(0.45 * x + 2 * i) + tree }
  end
  kugi.polygon { points = points, color = color, solid = false }
end

-- Pegs: three boards, of which one is in play -----------------------------------------------------

local rings, waves, diamond = {}, {}, {}
for ring = 1, 4 do
  local options = { x = 8, y = 10.4, radius = 1.5 * ring, count = 7 * ring, from = 90 }
  for _, p in ipairs(patterns.ring(options)) do
    table.insert(rings, p)
  end
end
local lines = { x = 1.4, y = 5.4, columns = 12, rows = 6, spacing = 1.2, row_spacing = 2 }
for _, p in ipairs(patterns.staggered(lines)) do
  table.insert(waves, { x = p.x, y = p.y + 0.8 * math.cos(0.9 * (p.x - 8)) })
end
local mesh = { x = 1.25, y = 4.6, columns = 10, rows = 11, spacing = 1.5, row_spacing = 1.15 }
for _, p in ipairs(patterns.staggered(mesh)) do
  if math.abs(math.abs(p.x - 8) + math.abs(p.y - 10.35) - 6) < 3.1 then
    table.insert(diamond, p)
  end
end

local boards = {}

--- Makes each peg look as `state` says. A peg that has popped is not in `state.pegs`.
local function show_pegs()
  for i, board in ipairs(boards) do
    for _, peg in ipairs(board) do
      local kind = i == state.layout and state.pegs[peg.name]
      peg.enabled = kind and true or false
      peg.color = (state.lit[peg.name] and LIT_COLORS or COLORS)[kind or "blue"]
    end
  end
end

local function light(peg)
  local kind = state.pegs[peg.name]
  if not state.lit[peg.name] then
    state.lit[peg.name], state.streak = true, state.streak + 1
    state.oranges = state.oranges - (kind == "orange" and 1 or 0)
    peg.color = LIT_COLORS[kind]
    kugi.score(POINTS[kind] * state.streak)
    kugi.sound { voice = "bell", pitch = 392 * 2 ^ (math.min(state.streak, 24) / 12), volume = 0.4 }
  end
end

for i, layout in ipairs { rings, waves, diamond } do
  boards[i] = {}
  for k, point in ipairs(layout) do
    local peg = kugi.peg { x = point.x, y = point.y, radius = 0.3, glow = true, sound = "click" }
    peg.name, peg.on_hit = ("peg %d.%d"):format(i, k), light
    boards[i][k] = peg
  end
end

local function deal()
  state.layout, state.boards = state.boards % #boards + 1, state.boards + 1
  state.pegs, state.lit, state.shots, state.oranges, state.streak = {}, {}, SHOTS, 0, 0
  local board = boards[state.layout]
  for k, peg in ipairs(board) do
    local is_orange = math.random(#board - k + 1) <= ORANGES - state.oranges
    state.pegs[peg.name] = is_orange and "orange" or "blue"
    state.oranges = state.oranges + (is_orange and 1 or 0)
  end
end

if state.boards == 0 then
  deal()
end
show_pegs()

-- The bucket gives a shot back --------------------------------------------------------------------

kugi.pocket { name = "miss", x = 8, y = 0.1, width = 16, height = 0.2, visible = false }
local bucket = kugi.wall {
  x = 8,
  y = 0.5,
  points = { { -1.3, 1 }, { -1, 0 }, { 1, 0 }, { 1.3, 1 } },
  thickness = 0.2,
  color = LIME,
  glow = true,
  path = paths.sway { dx = 5.8, period = 7 },
}
local catch =
  kugi.pocket { name = "bucket", parent = bucket, y = 0.4, width = 1.8, height = 0.6, score = 500 }
catch.color = LIME
catch.on_enter = function()
  state.shots = state.shots + 1
end
kugi.label { parent = bucket, y = 0.4, text = "+1", size = 0.45, color = LIME }

-- The gun -----------------------------------------------------------------------------------------

local dots = {}
for i = 1, 30 do
  dots[i] = kugi.peg { radius = 0.075, color = { 1, 0.95, 0.8, 1 - i / 40 }, solid = false }
end
local barrel =
  kugi.wall { x = GUN_X, y = GUN_Y, points = { { 0, 0 }, { 0, 0.4 - BARREL } }, thickness = 0.6 }
barrel.color, barrel.solid = "#d9b45a", false
kugi.box {
  parent = barrel,
  y = 0.2 - BARREL,
  width = 0.8,
  height = 0.25,
  color = CREAM,
  solid = false,
}
kugi.peg { x = GUN_X, y = GUN_Y, radius = 0.6, color = LIME, glow = true, solid = false }

--- The fields of a ball that is shot at an angle.
local function shot(aim)
  local dx, dy = math.sin(math.rad(aim)), -math.cos(math.rad(aim))
  return {
    x = GUN_X + BARREL * dx,
    y = GUN_Y + BARREL * dy,
    vx = SHOT_SPEED * dx,
    vy = SHOT_SPEED * dy,
  }
end

local function predict(aim, bounces)
  local fields = shot(aim)
  fields.seconds, fields.bounces = 1.5, bounces
  return kugi.predict(fields)
end

local function fire()
  if state.phase == "aiming" then
    local ball = kugi.ball(shot(state.aim))
    ball.color, ball.trail = CREAM, 0.3
    state.phase, state.shots, state.streak = "flying", state.shots - 1, 0
    kugi.sound { voice = "pop", pitch = 200 }
  end
end

--- The machine's own player tries some angles, and takes one that first meets an orange peg.
local function choose_aim()
  local aim
  for _ = 1, 12 do
    aim = WIDEST * (2 * math.random() - 1)
    local path = predict(aim, 0)
    local stop = path[#path]
    for _, peg in ipairs(boards[state.layout]) do
      if state.pegs[peg.name] == "orange" and (peg.x - stop.x) ^ 2 + (peg.y - stop.y) ^ 2 < 0.3 then
        return aim
      end
    end
  end
  return aim
end

local function plays_itself()
  return not state.last_input or kugi.time() > state.last_input + IDLE_SECONDS
end

local pointer_x, pointer_y -- nil while there is no mouse

--- A mouse that moves takes the gun. One that only turns up, or leaves, has not moved.
local function follow_mouse()
  local x, y = kugi.pointer()
  if x == WIDTH / 2 and y == HEIGHT / 2 then
    pointer_x, pointer_y = nil, nil
    return
  end
  if pointer_x and (x ~= pointer_x or y ~= pointer_y) then
    local aim = math.deg(math.atan(x - GUN_X, GUN_Y - y))
    state.aim, state.last_input = math.max(-WIDEST, math.min(WIDEST, aim)), kugi.time()
  end
  pointer_x, pointer_y = x, y
end

local function take_aim(dt)
  if plays_itself() then
    state.goal = state.goal or choose_aim()
    state.aim = state.aim + (state.goal - state.aim) * 5 * dt
    if math.abs(state.goal - state.aim) < 0.02 then
      state.goal = nil
      fire()
    end
    return
  end
  local turn = (kugi.key_down("right") and 1 or 0) - (kugi.key_down("left") and 1 or 0)
  state.aim = math.max(-WIDEST, math.min(WIDEST, state.aim + 35 * turn * dt))
end

kugi.on("key", function(key, down)
  state.last_input = kugi.time()
  if key == "enter" and down then
    fire()
  end
end)
kugi.on("click", function()
  if not plays_itself() then -- the first click only takes the gun over
    fire()
  end
  state.last_input = kugi.time()
end)

-- The game: aiming, flying, popping, and a rest between boards ------------------------------------

local function pop_one()
  local name = next(state.lit)
  if name then
    local peg = kugi.find(name)
    state.lit[name], state.pegs[name] = nil, nil
    if peg then -- an edit may have taken it away
      peg.enabled = false
      kugi.burst { x = peg.x, y = peg.y, color = peg.color }
      kugi.sound { voice = "pop", pitch = 600, volume = 0.3 }
    end
  elseif state.oranges == 0 or state.shots == 0 then
    state.cleared = state.cleared + (state.oranges == 0 and 1 or 0)
    state.phase, state.rest_until = "resting", kugi.time() + 2.5
  else
    state.phase = "aiming"
  end
end

local shots = kugi.label { x = 0.5, y = 21.1, size = 0.55, align = "left", color = CREAM }
local oranges =
  kugi.label { x = 15.5, y = 21.1, size = 0.55, align = "right", color = COLORS.orange }
local score = kugi.label { x = 8, y = 21.1, size = 0.9, color = CREAM }
local banner = kugi.label { x = 8, y = 17.6, size = 1.1, color = LIT_COLORS.orange }
kugi.label {
  x = 0.5,
  y = 20,
  text = "←  →  or the mouse: aim\nEnter or a click: shoot",
  size = 0.36,
  align = "left",
  color = "#79b5ad",
}
local player = kugi.label { x = 15.5, y = 20.22, size = 0.42, align = "right" }
local hint = kugi.label { x = 15.5, y = 19.72, size = 0.36, align = "right", color = "#79b5ad" }

local function show_player()
  if plays_itself() then
    player.text, player.color = "THE MACHINE PLAYS", CREAM
    hint.text = "Move the mouse to take over"
  else
    local left = math.ceil(state.last_input + IDLE_SECONDS - kugi.time())
    player.text, player.color = "YOU PLAY", LIME
    hint.text = left <= 10 and ("The machine takes over in %d"):format(left) or ""
  end
end

local function show()
  show_player()
  local path = state.phase == "aiming" and predict(state.aim, 1) or {}
  for i, dot in ipairs(dots) do
    local point = path[4 * i]
    dot.visible = point ~= nil
    if point then
      dot.x, dot.y = point.x, point.y
    end
  end
  barrel.angle, score.text = state.aim, kugi.score()
  shots.text, oranges.text = "SHOTS  " .. state.shots, state.oranges .. "  TO GO"
  banner.text = state.phase ~= "resting" and ""
    or state.oranges == 0 and "ALL CLEAR!"
    or "OUT OF SHOTS"
end

state.phase = state.phase or "aiming"
kugi.every(1 / 30, function()
  follow_mouse()
  if state.phase == "aiming" then
    take_aim(1 / 30)
  elseif state.phase == "flying" and #kugi.balls() == 0 then
    state.phase = "popping"
  elseif state.phase == "popping" then
    pop_one()
  elseif state.phase == "resting" and kugi.time() > state.rest_until then
    state.phase = "aiming"
    deal()
    show_pegs()
  end
  if kugi.mode == "play" then
    show()
  end
end)
show()

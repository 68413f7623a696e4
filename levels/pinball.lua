-- Pinball: flippers, a plunger, slingshots, drop targets, multiball.

local BALLS = math.floor(kugi.param { name = "balls", default = 3, min = 1, max = 9 }) -- in a game
local IDLE_SECONDS = 30 -- with no key for this long, it plays itself again

local CYAN, MAGENTA, YELLOW, ORANGE = "#2de2e6", "#ff3fa4", "#ffe14d", "#ff8a3d"
local NIGHT, PURPLE, UNLIT, CHROME = "#0c0620", "#40207a", "#3a2a63", "#c5cbe0"
local MIDDLE, LANE = 6, 11.95 -- the x of the playfield's middle, and of the plunger's lane

kugi.board {
  title = "Pinball",
  width = 12.9,
  height = 26,
  gravity = 12,
  ball_radius = 0.27,
  restitution = 0.35,
  friction = 0.05,
  max_speed = 32,
  background = NIGHT,
  edges = "none",
  locked = true,
}

local state = kugi.state
state.games, state.best, state.multiballs = state.games or 0, state.best or 0, state.multiballs or 0

local function new_game()
  state.games, state.ball, state.points, state.multiplier = state.games + 1, 0, 0, 1
  state.lanes, state.dropped, state.extra_balls = {}, {}, 0
end
if state.games == 0 then
  new_game()
end

local function award(points)
  state.points = state.points + points * state.multiplier
  state.best = math.max(state.best, state.points)
  kugi.score(points * state.multiplier)
end

local function plays_itself()
  return not state.last_key or kugi.time() > state.last_key + IDLE_SECONDS
end

--- Points of the left half, or their mirror image for `side` 1.
local function on_side(side, points)
  for _, point in ipairs(points) do
    point[1] = MIDDLE + side * (MIDDLE - point[1])
  end
  return points
end

-- The table ---------------------------------------------------------------------------------------

local function paint(constructor, fields)
  fields.solid = false
  return constructor(fields)
end

local FELT = "#1b0f42"
paint(kugi.peg, { x = 6.45, y = 17, radius = 5.95, color = FELT })
paint(kugi.box, { x = 6.45, y = 8.5, width = 11.9, height = 17, color = FELT })
for i, color in ipairs { "#37175f", "#6d1f74", "#b52c78", "#e8556b" } do -- a sunset over a grid
  paint(kugi.peg, { x = MIDDLE, y = 9.6, radius = 3.7 - 0.45 * i, color = color })
end
for i = 0, 3 do
  paint(
    kugi.box,
    { x = MIDDLE, y = 9.75 + 0.4 * i, width = 7, height = 0.16 - 0.04 * i, color = FELT }
  )
end
paint(kugi.box, { x = MIDDLE, y = 7.7, width = 7, height = 3.6, color = FELT })
for i = -5, 5 do
  paint(
    kugi.wall,
    { points = { { MIDDLE + 0.4 * i, 9.5 }, { MIDDLE + 1.1 * i, 0 } }, color = "#2c1c66" }
  )
end
for i = 0, 6 do
  local y = 9.5 - 0.22 * i ^ 2
  paint(kugi.wall, { points = { { 0.5, y }, { 11.5, y } }, color = "#2c1c66" })
end

for _ = 1, 60 do
  local x, y = 1.5 + 9.5 * math.random(), 11.5 + 8.5 * math.random()
  paint(kugi.peg, { x = x, y = y, radius = 0.02 + 0.03 * math.random(), color = "#b9a8ff90" })
end

local function rail(points)
  return kugi.wall { points = points, thickness = 0.14, color = CHROME }
end
kugi.arc { x = 6.45, y = 17, radius = 5.95, to = 180, thickness = 0.14, color = CHROME }
paint(
  kugi.arc,
  { x = 6.45, y = 17, radius = 6.25, to = 180, thickness = 0.1, color = CYAN, glow = true }
)
for _, x in ipairs { 0.2, 12.7 } do
  paint(kugi.wall, { points = { { x, 17 }, { x, 0 } }, thickness = 0.1, color = CYAN, glow = true })
end
rail { { 0.5, 17 }, { 0.5, 0 } }
local divider = rail { { 11.5, 17 }, { 11.5, 0 } }
rail { { 12.4, 17 }, { 12.4, 0 } }
kugi.pocket {
  name = "drain",
  x = MIDDLE,
  y = 0.35,
  width = 10.8,
  height = 0.7,
  color = PURPLE,
  locked = true,
}

for _, place in ipairs { { 4.4, 16.9, CYAN }, { 7.6, 16.9, CYAN }, { 6, 14.6, MAGENTA } } do
  local bumper = kugi.bumper { x = place[1], y = place[2], radius = 0.85, kick = 7, score = 0 }
  bumper.color = place[3]
  bumper.on_hit = function(_, _, hit)
    award(100)
    kugi.burst { x = hit.x, y = hit.y, color = bumper.color }
  end
end

-- Lanes: light all four to raise the multiplier ---------------------------------------------------

local letters = {}
for i = 0, 4 do
  local x = MIDDLE + 1.2 * (i - 2)
  kugi.wall { points = { { x, 19.4 }, { x, 20.4 } }, thickness = 0.24, color = ORANGE, glow = true }
end
for i, letter in ipairs { "K", "U", "G", "I" } do
  local x = MIDDLE + 1.2 * (i - 2.5)
  letters[i] = kugi.label { x = x, y = 19.9, text = letter, size = 0.7 }
  local lane = kugi.sensor { x = x, y = 19.9, width = 0.9, height = 0.4, visible = false }
  lane.on_enter = function()
    state.lanes[letter] = true
    award(250)
    kugi.sound { voice = "beep", pitch = 440 + 110 * i, volume = 0.25 }
    if state.lanes.K and state.lanes.U and state.lanes.G and state.lanes.I then
      state.lanes, state.multiplier = {}, math.min(state.multiplier + 1, 5)
    end
  end
end

-- Each side: a bank of drop targets, a slingshot and a flipper ------------------------------------

local targets, flippers = {}, {}

local function drop(target, _, hit)
  state.dropped[target.name], target.enabled = true, false
  award(500)
  kugi.burst { x = hit.x, y = hit.y, color = YELLOW }
  for _, other in ipairs(targets) do
    if not state.dropped[other.name] then
      return
    end
  end
  state.dropped, state.extra_balls = {}, state.extra_balls + 2
  state.multiballs = state.multiballs + 1
  award(10000)
  kugi.sound { voice = "bell", pitch = 1320 }
end

for side = -1, 1, 2 do
  local bank =
    { { 0.5, 15.4 }, { 2.2, 13.9 }, { 0.9, 10.7 }, { 0.9, 10 }, { 1.3, 8.9 }, { 0.5, 8.5 } }
  kugi.polygon { points = on_side(side, bank), color = PURPLE }
  paint(kugi.wall, { points = bank, thickness = 0.07, color = "#a56bff", glow = true })
  kugi.spinner {
    x = MIDDLE + side * 3.5,
    y = 18.4,
    arms = 3,
    length = 0.55,
    inertia = 0.3,
    color = YELLOW,
  }
  for i = 0, 2 do
    local x, y = 2.17 - 0.39 * i, 13.5 - 0.96 * i
    local points = on_side(side, { { x, y }, { x - 0.24, y - 0.59 } })
    local target = kugi.wall { name = "target " .. #targets + 1, points = points, on_hit = drop }
    target.thickness, target.color, target.glow = 0.26, YELLOW, true
    target.enabled = not state.dropped[target.name]
    local arrow =
      on_side(side, { { x + 0.4, y - 0.52 }, { x + 1.05, y - 0.52 }, { x + 0.86, y - 0.98 } })
    target.data.arrow = paint(kugi.polygon, { points = arrow, glow = true })
    targets[#targets + 1] = target
  end

  rail(on_side(side, { { 1.45, 7.4 }, { 1.45, 5.2 }, { 1.8, 4.5 }, { 3.88, 3.13 } }))
  kugi.polygon {
    points = on_side(side, { { 2.4, 7.5 }, { 2.4, 5.4 }, { 3.7, 4.5 } }),
    color = PURPLE,
  }
  local band = on_side(side, { { 2.55, 7.2 }, { 3.65, 4.7 } })
  local slingshot =
    kugi.wall { points = band, thickness = 0.2, kick = 7, color = MAGENTA, glow = true }
  slingshot.on_hit = function()
    award(10)
  end

  local flipper = kugi.flipper {
    x = MIDDLE + side * 2.15,
    y = 3,
    angle = 90 + side * 120,
    swing = -side * 56,
    speed = 620,
    length = 1.8,
    thickness = 0.38,
    key = side < 0 and "left" or "right",
    color = CYAN,
    glow = true,
  }
  flippers[side] = flipper

  -- The machine's own player flips a moment after a ball comes within reach.
  local reach = kugi.sensor { x = MIDDLE + side * 1.05, y = 2.75, radius = 0.95, visible = false }
  reach.on_enter = function(_, ball)
    if plays_itself() and not flipper.pressed then
      kugi.task(function()
        kugi.wait(math.random() * 0.7 / math.max(ball.speed, 3))
        flipper.pressed = true
        kugi.wait(0.2)
        flipper.pressed = false
      end)
    end
  end
end

kugi.on("key", function(key, down)
  state.last_key = kugi.time()
  local flipper = flippers[({ z = -1, lshift = -1, x = 1, rshift = 1 })[key]]
  if flipper then
    flipper.pressed = down
  end
end)

-- The plunger: the further it is pulled, the faster it springs back -------------------------------

local PULL, PULL_SPEED = 1.2, 2.4 -- how far and how fast the slider's motor draws it back
local LEAST_PULL = 1.01 -- just enough to clear the lane, so that even a tap shoots

local plunger =
  kugi.box { name = "plunger", x = LANE, y = 2.2, width = 0.7, height = 0.4, mass = 4 }
plunger.restitution, plunger.color = 0, ORANGE
local spring = kugi.slider { name = "spring", part = plunger, angle = 90, min = -PULL, max = 0 }
spring.spring, spring.force, spring.color = 3.7, 4000, CHROME

local own_pull -- how far the machine means to pull it, while it does
plunger.on_tick = function()
  if kugi.key_down("down") then
    own_pull = own_pull or LEAST_PULL
  end
  if own_pull and -spring.offset >= own_pull then
    own_pull = nil
  end
  spring.motor = (own_pull or kugi.key_down("down")) and -PULL_SPEED or nil
end

-- A ball from the lane knocks the gate open. One from the field only presses it shut.
local flap = { { 0, 0 }, { 0.7, 0.72 } }
local gate = kugi.wall { name = "gate", x = 11.5, y = 17, points = flap, mass = 0.03 }
gate.thickness, gate.color, gate.glow = 0.1, YELLOW, true
kugi.hinge { part = gate, to = divider, min = 0, max = 70, spring = 1.5, damping = 0.3 }

-- The game ----------------------------------------------------------------------------------------

local trough = kugi.emitter { x = LANE, y = 2.9, angle = 90, rate = 0, visible = false }
trough.ball = { trail = 0.15 }

local function is_lane_empty()
  for _, ball in ipairs(kugi.balls()) do
    if ball.x > gate.x and ball.y < gate.y then
      return false
    end
  end
  return true
end

local function serve()
  local is_extra = false
  if #kugi.balls() == 0 and state.extra_balls == 0 then
    if state.ball < BALLS then
      state.ball, state.over_at = state.ball + 1, nil
      trough:emit()
    elseif not state.over_at then
      state.over_at = kugi.time()
    elseif kugi.time() > state.over_at + 3 then
      new_game()
    end
  elseif state.extra_balls > 0 and is_lane_empty() and trough:emit { color = YELLOW } then
    state.extra_balls, is_extra = state.extra_balls - 1, true
  end
  -- The machine shoots the extra balls of a multiball, as the player's hands are full.
  local is_loaded = #kugi.balls_near(LANE, 2.7, 0.3) > 0
  if is_loaded and not spring.motor and (plays_itself() or is_extra) then
    own_pull = LEAST_PULL + 0.17 * math.random()
  end
end

local points = kugi.label { x = 6.45, y = 25, size = 1.4, color = YELLOW }
local status = kugi.label { x = 6.45, y = 23.85, size = 0.45, color = CYAN }
local multipliers = {}
for i = 1, 4 do
  multipliers[i] =
    paint(kugi.box, { x = MIDDLE, y = 4 + i, width = 1.5, height = 0.7, glow = true })
  kugi.label { x = MIDDLE, y = 4 + i, text = "× " .. i + 1, size = 0.42, color = "#ffffffb0" }
end
local KEYS = "←  →  flippers          ↓  plunger"
kugi.label { x = MIDDLE, y = 1.2, text = KEYS, size = 0.42, color = "#a79be0" }

local function show()
  points.text = state.points
  local news = state.over_at and "GAME OVER"
    or #kugi.balls() > 1 and "MULTIBALL"
    or ("BALL %d OF %d"):format(math.max(state.ball, 1), BALLS)
  status.text = ("%s      BEST %d"):format(news, state.best)
  for _, letter in ipairs(letters) do
    letter.color = state.lanes[letter.text] and YELLOW or "#6a58a8"
  end
  for i, lamp in ipairs(multipliers) do
    lamp.color = i < state.multiplier and ORANGE or UNLIT
  end
  for _, target in ipairs(targets) do
    target.data.arrow.color = target.enabled and kugi.time() % 0.8 < 0.5 and YELLOW or UNLIT
    if not (target.enabled or state.dropped[target.name]) then -- it does not rise under a ball
      local place = target.points[1]
      target.enabled = #kugi.balls_near(place.x, place.y, 1.2) == 0
    end
  end
end

kugi.every(0.6, serve)
kugi.every(0.1, show)
show()

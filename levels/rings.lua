-- A ball escapes from neon rings, and each bounce plays a note.

local midi = require "midi"
local paths = require "paths"
local tween = require "tween"

local RINGS = math.floor(kugi.param { name = "rings", default = 14, min = 2, max = 14 })
local GAP = kugi.param { name = "gap", default = 36, min = 25, max = 120 } -- in degrees
local TUNE = midi.notes("rings/elise.mid") -- Beethoven's Für Elise (1810), long out of copyright
local X, Y, INNER, OUTER = 4.5, 8.2, 1.35, 4.2
local RADIUS, GRAVITY = 0.19, 12
local PACE, CHEER_SECONDS = 2.1, 5 -- the seconds that a ring should take, and those between rounds
local WHITE, GOLD, DIM = "#f4f2ff", "#ffd24a", "#9a94c8"

kugi.board {
  title = "Escape the rings",
  width = 9,
  height = 16,
  bleed = true,
  edges = "box",
  background = "#07061a",
  ball_radius = RADIUS,
  gravity = GRAVITY,
  restitution = 1,
  friction = 0,
  locked = true,
}

local state = kugi.state
state.rounds, state.escapes, state.notes = state.rounds or 0, state.escapes or 0, state.notes or 0

--- A colour of the rainbow, which runs from the first ring to the last.
local function tint(index, paleness, alpha)
  local hue, color = 3 + 5 * (index - 1) / RINGS, { 0, 0, 0, alpha or 1 }
  for i = 1, 3 do
    local strength = math.abs((hue + 2 - 2 * i) % 6 - 3) - 1
    color[i] = 1 - (1 - (paleness or 0.15)) * (1 - math.max(0, math.min(1, strength)))
  end
  return color
end

local function radius_of(index)
  return INNER + (OUTER - INNER) * (index - 1) / (RINGS - 1)
end

-- The scenery -------------------------------------------------------------------------------------

local halo = kugi.picture { image = "rings/halo.svg", x = X, y = Y, width = 15, layer = -3 }
local rays = kugi.picture { image = "rings/rays.svg", x = X, y = Y, width = 14, layer = -2 }
rays.color, rays.path = GOLD .. "50", paths.turn { speed = 25 }
kugi.label { x = X, y = 14.4, text = "Can it escape", size = 0.85, color = WHITE }
kugi.label { x = X, y = 13.4, text = ("all %d rings?"):format(RINGS), size = 0.85, color = GOLD }
local count = kugi.label { x = X, y = Y, size = 1.2, color = "#ffffff50", layer = -1 }
local cheer =
  kugi.label { x = X, y = Y + 0.4, text = "ESCAPED!", size = 1.4, color = GOLD, layer = 2 }
local summary = kugi.label { x = X, y = Y - 0.9, size = 0.45, color = WHITE, layer = 2 }
cheer.outline, summary.outline = "#07061a", "#07061a"
local clock = kugi.label { x = 8, y = 3.25, size = 0.36, color = DIM, align = "right" }
kugi.label { x = 1, y = 3.25, text = "♪ Für Elise", size = 0.36, color = DIM, align = "left" }

-- Two octaves of a piano, from middle C.
local SHARPS = { [1] = true, [3] = true, [6] = true, [8] = true, [10] = true }
local keys, edge = {}, 1
for note = 60, 83 do
  local key = kugi.box { solid = false, x = edge, y = 2.4, width = 0.3, height = 0.8, layer = -1 }
  if SHARPS[note % 12] then
    key.color = "#0b0a20"
  else
    key.x, key.y, key.width, key.height, key.layer = edge + 0.25, 2.15, 0.45, 1.3, -2
    key.color, edge = "#494672", edge + 0.5
  end
  keys[note], key.data.color = key, key.color
end

local function play(note, volume, color)
  kugi.sound { voice = "piano", note = note, volume = volume, seconds = 0.7 }
  local key = keys[note]
  if key then
    key.color = color
    tween(key, { color = key.data.color }, { seconds = 0.5, ease = "in" })
  end
end

-- The rings ---------------------------------------------------------------------------------------

local rings = {}
local ball ---@type kugi.Ball
local played_at = -1

--- Plays the next note, and sends the ball off at a speed that suits the room that it has.
local function bounce(ring, _, hit)
  local color = tint(ring.data.index, 0.35)
  if hit.time > played_at + 0.1 then -- a rattle in a gap is one note
    local note = TUNE[state.notes % #TUNE + 1]
    state.notes, played_at = state.notes + 1, hit.time
    play(note.note, note.volume, color)
  end
  state.bounces, ball.color = state.bounces + 1, tint(ring.data.index, 0.75)
  kugi.burst { x = hit.x, y = hit.y, color = color, count = 8, seconds = 0.4, speed = 4 }

  -- A little chance, and no glancing bounces, keep it from skimming round a ring.
  local out, along = ball.vx * hit.nx + ball.vy * hit.ny, ball.vy * hit.nx - ball.vx * hit.ny
  local slant = math.atan(along, out) + 0.4 * (math.random() - 0.5)
  local heading = math.atan(hit.ny, hit.nx) + math.max(-0.9, math.min(0.9, slant))
  local speed = math.sqrt(2 * GRAVITY * (Y + 2 * ring.radius - ball.y))
  ball.vx, ball.vy = speed * math.cos(heading), speed * math.sin(heading)
end

--- Makes the rings that are left. They turn at different rates, so their gaps wind into a spiral.
local function build()
  for index = state.passed + 1, RINGS do
    local speed = state.turn * (50 + 3 * index)
    rings[index] = kugi.arc {
      x = X,
      y = Y,
      radius = radius_of(index),
      from = GAP / 2,
      to = -GAP / 2,
      thickness = 0.06,
      material = "neon",
      color = tint(index),
      sound = false,
      path = paths.turn {
        speed = speed,
        phase = 90 + 30 * state.turn * index - speed * state.began_at,
      },
      data = { index = index },
      on_hit = bounce,
    }
  end
end

local function show()
  local free = state.passed >= RINGS
  count.text, count.visible = RINGS - state.passed, not free
  cheer.visible, summary.visible, rays.visible = free, free, free
  halo.color = tint(math.min(state.passed + 1, RINGS), 0, 0.2)
  if free then
    summary.text = ("%.1f seconds, %d bounces"):format(state.seconds, state.bounces)
  end
end

local function begin()
  state.rounds, state.passed, state.bounces, state.notes = state.rounds + 1, 0, 0, 0
  state.began_at, state.seconds, state.turn = kugi.time(), 0, state.rounds % 2 * 2 - 1
  ball = kugi.ball { tag = "ball", x = X, y = Y, color = WHITE, material = "flat", trail = 0.35 }
  ball.vx, ball.vy = 6 * (math.random() - 0.5), 2 * math.random()
  build()
  show()
end

--- Fireworks, to a rising chord of A major.
local function celebrate()
  cheer.size = 0.3
  tween(cheer, { size = 1.4 }, { seconds = 0.5, ease = "back" })
  for i, note in ipairs { 57, 61, 64, 69, 73, 76, 81, 76, 81, 85, 88, 93 } do
    local color, angle = tint(1 + i * RINGS / 12, 0.3), 2.4 * i
    local x, y = X + 2.8 * math.cos(angle), Y + 3.4 * math.sin(angle)
    play(note, 0.7, color)
    kugi.burst { x = x, y = y, color = color, count = 60, seconds = 1.8, speed = 4 }
    kugi.wait(0.13)
  end
end

local function pass(ring)
  ring:shatter()
  state.passed = state.passed + 1
  kugi.sound { voice = "pop", volume = 0.3 }
  count.size = 1.7
  tween(count, { size = 1.2 }, { seconds = 0.3, ease = "out" })
  if state.passed == RINGS then
    state.escapes = state.escapes + 1
    kugi.task(celebrate)
  end
  show()
end

kugi.on("tick", function(dt)
  local ring, age = rings[state.passed + 1], kugi.time() - state.began_at
  if state.passed < RINGS and ball and ball.alive then
    state.seconds = age
    -- When the ball is behind time, the gap slowly opens.
    if age > PACE * (state.passed + 1) and ring.from < 70 then
      ring.from, ring.to = ring.from + 8 * dt, ring.to - 8 * dt
    end
    if math.sqrt((ball.x - X) ^ 2 + (ball.y - Y) ^ 2) > ring.radius - 0.03 then
      pass(ring)
    end
  elseif age > state.seconds + CHEER_SECONDS then
    for _, left in pairs(rings) do -- there are none, unless the ball was taken away by hand
      left:remove()
    end
    begin()
  elseif age > state.seconds + 0.4 and ball and ball.alive then
    kugi.burst { x = ball.x, y = ball.y, color = WHITE, count = 80, seconds = 1.2 }
    ball:remove()
  end
  clock.text = ("%.1f s"):format(state.seconds)
end)

kugi.on("start", function()
  if state.rounds == 0 then
    begin()
  else
    ball = kugi.balls("ball")[1] -- a reload keeps the ball, but drops the rings
    build()
    show()
  end
end)

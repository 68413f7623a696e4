-- A neon pyramid of pegs, whose edges pay 25 times the stake.
local patterns = require "patterns"
local tween = require "tween"

-- The default is from `kugi tune plinko --vary bounce --target score=0.96 --balls 100000`.
-- Livelier pegs throw more balls to the edges. Much past this range, that no longer holds.
local BOUNCE = kugi.param { name = "bounce", default = 0.4558, min = 0.32, max = 0.58 }

local PAYS = { 0.2, 0.3, 0.5, 1, 2, 5, 10, 25 } -- from the middle outwards
local COLORS =
  { "#6f8cff", "#45b4ff", "#2fdcd8", "#6ee87a", "#ffe14d", "#ffab3d", "#ff7447", "#ff4577" }
local GOLD, INK = "#f2c14e", "#140a2e"
local ROWS, GAP, RISE = 2 * (#PAYS - 1), 1.1, 1.05
local MIDDLE, BOTTOM, BIN_Y = 9.5, 4.4, 3.45
local TOP, HALF = BOTTOM + (ROWS - 1) * RISE, (ROWS + 1) * GAP / 2
local BIG, RECENT = 5, 12 -- the least win that rings, and the length of the history

kugi.board {
  title = "Plinko",
  width = 2 * MIDDLE,
  height = 22,
  edges = "box",
  ball_radius = 0.18,
  gravity = 16,
  background = INK,
  locked = true,
}

for row = 0, ROWS - 1 do
  for column = 0, row + 2 do
    local x, y = MIDDLE + (column - row / 2 - 1) * GAP, TOP - row * RISE
    kugi.peg { x = x, y = y, radius = 0.1, restitution = BOUNCE, color = "#b9c6ff", glow = true }
  end
end
for side = -1, 1, 2 do
  local foot, neck = side * HALF, side * GAP
  local points = { { foot, 2.8 }, { foot, BOTTOM }, { neck, TOP }, { neck, TOP + 1.4 } }
  kugi.wall { x = MIDDLE, points = points, thickness = 0.1, color = "#4fe0ff", material = "neon" }
end

local pockets = {}
for place = 1 - #PAYS, #PAYS - 1 do
  local rank = math.abs(place) + 1
  local bin = { name = PAYS[rank] .. "x", score = PAYS[rank], data = { rank = rank } }
  bin.x, bin.y, bin.width, bin.height = MIDDLE + place * GAP, BIN_Y, GAP, 0.6
  bin.visible, bin.sound = false, false
  table.insert(pockets, kugi.pocket(bin))
end

local hopper = kugi.emitter { x = MIDDLE, y = TOP + 1.4, rate = 5, spread = 0.5, vy = -2 }
hopper.color, hopper.ball = GOLD, { color = "#ffc933", trail = 0.25 }
-- Drag makes the shares a bell. It varies, or at some bounces many balls would skip to the edge.
hopper.on_emit = function(_, ball)
  ball.drag = 2.1 + 0.8 * math.random()
end

if kugi.mode ~= "play" then -- nobody watches while the odds are worked out
  return
end

local state = kugi.state
state.balls, state.paid, state.best = state.balls or 0, state.paid or 0, state.best or 0
state.recent = state.recent or {}

kugi.picture { image = "plinko/pyramid.svg", x = MIDDLE, y = 11, width = 2 * MIDDLE, layer = -1 }
local HINT = "Click or press Enter to drop a pink ball of your own. Every ball costs 1."
kugi.label { x = MIDDLE, y = 0.52, text = HINT, size = 0.34, color = "#b3a3e6" }
kugi.label { x = 1.25, y = 1.65, text = "LAST WINS", size = 0.34, align = "left", color = GOLD }

local function counter(x, y, title)
  kugi.label { x = x, y = y + 0.5, text = title, size = 0.32, color = GOLD }
  return kugi.label { x = x, y = y - 0.22, size = 0.82 }
end
local balls, paid = counter(2.8, 18.25, "BALLS"), counter(16.2, 18.25, "PAID OUT")
local best, average = counter(2.8, 15.95, "BEST WIN"), counter(16.2, 15.95, "PER BALL")

local function tile(x, y)
  local face = kugi.picture { image = "plinko/tile.svg", x = x, y = y, width = 1.02, layer = 1 }
  return face, kugi.label { parent = face, y = 0.05, size = 0.38, color = INK, layer = 1 }
end

local history = {}
for i = 1, RECENT do
  history[i] = { tile(2.95 + i * 1.2, 1.65) }
end

local function show()
  balls.text, paid.text, best.text = state.balls, ("%.1f"):format(state.paid), state.best .. "x"
  average.text = ("%.2f"):format(state.paid / math.max(state.balls, 1))
  for i, slot in ipairs(history) do
    local rank = state.recent[i]
    slot[1].color, slot[2].text = COLORS[rank] or "#1d1445", PAYS[rank] and PAYS[rank] .. "x" or ""
  end
end

for _, pocket in ipairs(pockets) do
  local x, rank, pay = pocket.x, pocket.data.rank, pocket.score
  local color, rest = COLORS[rank], COLORS[rank] .. "50"
  local beam = kugi.picture { image = "plinko/beam.svg", x = x, y = 5, width = 1, color = rest }
  local face, label = tile(x, BIN_Y)
  face.color, label.text = color, pocket.name
  pocket.on_enter = function()
    state.balls, state.paid = state.balls + 1, state.paid + pay
    state.best = math.max(state.best, pay)
    face.y, face.color, beam.color = BIN_Y - 0.25, "#ffffff", color
    tween(face, { y = BIN_Y, color = color }, { seconds = 0.4, ease = "back" })
    tween(beam, { color = rest }, { seconds = pay < BIG and 0.5 or 2 })
    kugi.sound { voice = "pop", note = 58 + 2 * rank, volume = 0.3 }
    if pay > 1 then
      table.insert(state.recent, 1, rank)
      state.recent[RECENT + 1] = nil
    end
    if pay >= BIG then
      kugi.burst { x = x, y = BOTTOM, color = color, count = 8 * pay, speed = 6, seconds = 1 }
      for step = 1, rank - 3 do -- a bigger win climbs further up the chord
        kugi.after(0.08 * step, function()
          kugi.sound { voice = "bell", note = ({ 72, 76, 79, 84, 88 })[step] }
        end)
      end
    end
    show()
  end
end
show()

-- Bulbs chase each other down the frame.
for side = -1, 1, 2 do
  local from, to = { MIDDLE + side * (GAP + 0.29), TOP }, { MIDDLE + side * (HALF + 0.29), BOTTOM }
  for i, p in ipairs(patterns.line { from = from, to = to, count = 2 * ROWS - 1 }) do
    local bulb = kugi.peg { x = p.x, y = p.y, radius = 0.09, solid = false, glow = true }
    bulb.on_tick = function()
      bulb.color = (kugi.time() * 6 - i) % 3 < 1 and "#ffd970" or "#a8482a"
    end
  end
end

-- The player's ball is pink, to be easy to follow. It waits if the mouth is blocked.
local function drop()
  while not hopper:emit { color = "#ff5fb0", material = "neon", trail = 0.8 } do
    kugi.wait()
  end
end
kugi.on("click", function()
  kugi.task(drop)
end)
kugi.on("key", function(key, down)
  if down and key == "enter" then
    kugi.task(drop)
  end
end)

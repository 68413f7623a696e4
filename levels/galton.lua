-- A Galton board: chance bounces add up to a bell curve.

local patterns = require "patterns"

local RATE = kugi.param { name = "rate", default = 12, min = 1, max = 30 } -- balls a second
local ROWS = math.floor(kugi.param { name = "rows", default = 14, min = 2, max = 16 })

local BINS, BIN_WIDTH = 21, 0.8
local WIDTH, FLOOR, BIN_HEIGHT = BINS * BIN_WIDTH, 1.6, 7.4
local MOST_TILT = 12 -- degrees
local PAPER, INK, RED, WOOD = "#efe4cb", "#33302b", "#c8372d", "#9a6a3c"

local board = kugi.board {
  title = "Galton board",
  width = WIDTH,
  height = 24,
  ball_radius = 0.12,
  restitution = 0.65,
  drag = 2.3,
  background = PAPER,
  locked = true,
}

local state = kugi.state
state.tilt = state.tilt or 0

local function clear()
  state.bins = {}
  for bin = 1, BINS do
    state.bins[bin] = 0
  end
end
if not state.bins or #state.bins ~= BINS then
  clear()
end

-- The board ---------------------------------------------------------------------------------------

local TOP_ROW = 20.6
local pegs = patterns.staggered {
  x = BIN_WIDTH,
  y = TOP_ROW - 0.7 * (ROWS - 1),
  columns = BINS - 1,
  rows = ROWS,
  spacing = BIN_WIDTH,
  row_spacing = 0.7,
}
for _, p in ipairs(pegs) do
  if math.abs(p.x - WIDTH / 2) < 1.3 + 0.85 * (TOP_ROW - p.y) then
    kugi.peg { x = p.x, y = p.y, radius = 0.13, color = "#b98a3e" }
  end
end

local hopper =
  kugi.emitter { x = WIDTH / 2, y = 22.4, rate = RATE, spread = 0.3, vy = -3, color = WOOD }
hopper.ball = { color = "#4a6fa8" }

local bars, tallies = {}, {}
for bin = 1, BINS do
  local x = (bin - 0.5) * BIN_WIDTH
  local far = math.abs(x / WIDTH - 0.5) * 2
  local color = { 0.2 + 0.9 * far * (1 - far / 4), 0.56, 0.6 - 0.4 * far }
  bars[bin] = kugi.box { x = x, width = BIN_WIDTH, color = color, solid = false }
  tallies[bin] = kugi.label { x = x, y = FLOOR - 0.4, size = 0.27, color = INK }
  local pocket = kugi.pocket {
    name = ("bin %02d"):format(bin),
    x = x,
    y = FLOOR,
    width = BIN_WIDTH,
    height = 0.6,
    visible = false,
  }
  pocket.on_enter = function()
    state.bins[bin] = state.bins[bin] + 1
  end
end
for bin = 1, BINS - 1 do
  kugi.wall {
    x = bin * BIN_WIDTH,
    y = FLOOR,
    points = { { 0, 0 }, { 0, BIN_HEIGHT + 0.6 } },
    thickness = 0.06,
    color = WOOD,
  }
end
kugi.wall { points = { { 0, FLOOR }, { WIDTH, FLOOR } }, thickness = 0.14, color = WOOD }

-- The histogram, and the normal curve with the same mean and spread -------------------------------

local curve = kugi.wall {
  points = { { 0, FLOOR }, { WIDTH, FLOOR } },
  thickness = 0.09,
  color = RED,
  solid = false,
}
local figures = kugi.label { x = WIDTH - 0.6, y = 22.3, size = 0.5, align = "right", color = INK }
kugi.label { x = 0.6, y = 22.9, text = "Galton board", size = 0.9, align = "left", color = INK }
kugi.label {
  x = 0.6,
  y = 21.9,
  text = "— the normal curve",
  size = 0.45,
  align = "left",
  color = RED,
}
kugi.label {
  x = WIDTH / 2,
  y = 0.5,
  text = "←  →  tilt the board        Enter  empties the bins",
  size = 0.38,
  color = WOOD,
}

--- The count, mean and standard deviation, in bins from the middle.
local function statistics()
  local count, sum, squares = 0, 0, 0
  for bin, balls in ipairs(state.bins) do
    local place = bin - (BINS + 1) / 2
    count, sum, squares = count + balls, sum + balls * place, squares + balls * place ^ 2
  end
  local mean = sum / math.max(count, 1)
  return count, mean, math.sqrt(math.max(squares / math.max(count, 1) - mean ^ 2, 0))
end

local function short(count)
  return count < 10000 and count or ("%.0fk"):format(count / 1000)
end

local function show()
  local count, mean, spread = statistics()
  local peak = count / (math.max(spread, 0.5) * math.sqrt(2 * math.pi))
  local scale = BIN_HEIGHT / math.max(30, peak, table.unpack(state.bins))
  for bin, balls in ipairs(state.bins) do
    local height = math.max(balls * scale, 0.01)
    local bar, tally = bars[bin], tallies[bin]
    bar.y, bar.height, tally.text = FLOOR + height / 2, height, short(balls)
  end
  local points = {}
  for i = 0, 4 * BINS do
    local z = (i / 4 - BINS / 2 - mean) / math.max(spread, 0.5)
    points[i + 1] = { i / 4 * BIN_WIDTH, FLOOR + scale * peak * math.exp(-z ^ 2 / 2) }
  end
  curve.points = points
  figures.text = ("%d balls\nmean %+.2f\nσ %.2f\ntilt %d°"):format(
    count,
    mean,
    spread,
    state.tilt
  )
end

local function tilt(degrees)
  state.tilt = math.max(-MOST_TILT, math.min(MOST_TILT, degrees))
  board.gravity =
    { x = 10 * math.sin(math.rad(state.tilt)), y = -10 * math.cos(math.rad(state.tilt)) }
end

kugi.on("key", function(key, down)
  if down and key == "enter" then
    clear()
  elseif down and (key == "left" or key == "right") then
    tilt(state.tilt + (key == "left" and -2 or 2))
  end
end)

tilt(state.tilt)
kugi.every(0.2, show)
show()

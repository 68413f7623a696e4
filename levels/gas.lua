-- An ideal gas: equal speeds spread into Maxwell's curve.
local patterns = require "patterns"

local SPEED, BINS, BIN = 4, 30, 0.4
local count = math.floor(kugi.param { name = "atoms", default = 800, min = 10, max = 1200 })

kugi.board {
  title = "Gas",
  width = 24,
  height = 18,
  gravity = 0,
  edges = "none",
  ball_radius = 0.12,
  restitution = 1,
  friction = 0,
  background = "#0d1117",
  locked = true,
}

kugi.box { x = 12, y = 11.2, width = 22.4, height = 12, color = "#06080c", solid = false }
local corners = { { 0.8, 5.2 }, { 23.2, 5.2 }, { 23.2, 17.2 }, { 0.8, 17.2 } }
kugi.wall { points = corners, closed = true, thickness = 0.2, color = "#66738c" }

-- The atoms start on the left, all at one speed.
local atoms = {}
local columns = math.ceil(count / 30)
local places = patterns.grid { x = 1.3, y = 5.7, columns = columns, rows = 30, spacing = 0.38 }
for index = 1, count do
  local p, heading = places[index], 2 * math.pi * math.random()
  local vx, vy = SPEED * math.cos(heading), SPEED * math.sin(heading)
  atoms[index] = kugi.ball { x = p.x, y = p.y, vx = vx, vy = vy }
end

-- A grain of pollen, which the atoms jostle: Brownian motion.
kugi.ball { name = "pollen", x = 18, y = 11.2, radius = 0.7, mass = 8, color = "#fff3c4", trail = 8 }

-- One bar, and one colour, for each band of speeds: from cold blue to hot yellow.
local function heat(share)
  local function ramp(from, to)
    return math.max(0, math.min(1, (share - from) / (to - from)))
  end
  return {
    0.2 + 0.8 * ramp(0.1, 0.4),
    0.55 - 0.3 * ramp(0.1, 0.35) + 0.7 * ramp(0.4, 0.8),
    1 - 0.8 * ramp(0.25, 0.5),
  }
end

local LEFT, BASE, WIDTH, TALL = 1, 1.2, 22 / BINS, 34
local bars, colors, shares = {}, {}, {}
for bin = 1, BINS do
  colors[bin], shares[bin] = heat(bin / BINS), 0
  bars[bin] = kugi.box { x = LEFT + (bin - 0.5) * WIDTH, y = BASE, solid = false }
  bars[bin].width, bars[bin].height, bars[bin].color = 0.85 * WIDTH, 0.03, colors[bin]
end

-- In two dimensions, the density of speeds is 2v/s² exp(-v²/s²), where s² is the mean of v².
local curve = {}
for step = 0, 4 * BINS do
  local ratio = step / 4 * BIN / SPEED
  local share = 2 * ratio * math.exp(-ratio * ratio) * BIN / SPEED
  table.insert(curve, { LEFT + step / 4 * WIDTH, BASE + TALL * share })
end
kugi.wall { points = curve, thickness = 0.07, color = "white", solid = false }
kugi.label { x = 1, y = 0.6, text = "slow", size = 0.55, align = "left", color = colors[1] }
kugi.label { x = 23, y = 0.6, text = "fast", size = 0.55, align = "right", color = colors[BINS] }
kugi.label { x = 23, y = 3.8, text = "Speeds, and Maxwell's curve", size = 0.7, align = "right" }

kugi.every(1 / 30, function()
  for bin = 1, BINS do
    shares[bin] = 0.9 * shares[bin]
  end
  for _, atom in ipairs(atoms) do
    local bin = math.min(math.floor(atom.speed / BIN) + 1, BINS)
    atom.color, shares[bin] = colors[bin], shares[bin] + 0.1 / count
  end
  for bin, bar in ipairs(bars) do
    bar.height = math.min(0.03 + TALL * shares[bin], 3.7)
    bar.y = BASE + bar.height / 2
  end
end)

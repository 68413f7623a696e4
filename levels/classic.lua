-- Pegs, bumpers and pockets, in a new layout for each seed.
local paths = require "paths"
local patterns = require "patterns"

local GOLD, CORAL, TEAL, WOOD = "#f2c14e", "#ff5277", "#3fd0c4", "#b8683f"

kugi.board { title = "Classic", width = 16, height = 24, background = "#121a3a", locked = true }
kugi.picture { image = "classic/dusk.svg", x = 8, y = 12, width = 16, layer = -1 }

-- The features. Each claims some room, which the random pegs then keep out of.
local claimed = {}
local function claim(x, y, room)
  table.insert(claimed, { x = x, y = y, room = room })
end

local sun = kugi.bumper { x = 8, y = 13, radius = 1.1, kick = 4, score = 25, color = GOLD }
kugi.picture { parent = sun, image = "classic/rays.svg", width = 15, layer = -1 }
claim(8, 13, 2.1)

for _, side in ipairs { -1, 1 } do
  kugi.bumper { x = 8 + side * 3, y = 16.6, color = CORAL }
  kugi.spinner { x = 8 + side * 3.9, y = 10.8, length = 0.9, thickness = 0.16, inertia = 0.4 }
  kugi.booster { x = 8 + side * 6.2, y = 7.2, radius = 0.35, vx = -side * 5, vy = 9 }
  for y = 12.6, 19, 6 do
    local points = { { 0, 1.5 }, { -side * 1.6, 0 }, { 0, -1.5 } }
    kugi.polygon { x = 8 + side * 8, y = y, points = points, color = WOOD, material = "wood" }
  end
  local ramp = { { 0, 1.1 }, { -side * 2.6, 0 }, { -side * 2.6, -0.3 }, { 0, 0.2 } }
  kugi.polygon { x = 8 + side * 8, y = 4.4, points = ramp, color = WOOD, material = "wood" }
end
claim(5, 16.6, 1.5)
claim(4.1, 10.8, 1.7)
claim(1.8, 7.2, 1.3)
claim(0, 12.6, 2.4)
claim(0, 18.6, 2.4)

for _, p in ipairs(patterns.line { from = { 4.6, 4.9 }, to = { 11.4, 4.9 }, count = 6 }) do
  local sway = paths.sway { dx = 0.9, period = 3 }
  kugi.peg { x = p.x, y = p.y, radius = 0.22, color = TEAL, glow = true, path = sway }
end

-- Random pegs on the left, mirrored on the right. Press N for another layout.
local function is_free(p)
  for _, spot in ipairs(claimed) do
    if (p.x - spot.x) ^ 2 + (p.y - spot.y) ^ 2 < spot.room ^ 2 then
      return false
    end
  end
  return true
end

for _, p in ipairs(patterns.scatter { x = 0.9, y = 6.1, width = 6.6, height = 13.9, gap = 0.95 }) do
  if is_free(p) then
    kugi.peg { x = p.x, y = p.y }
    kugi.peg { x = 16 - p.x, y = p.y }
  end
end

-- The pockets, with a post between each pair.
local left = 0
for _, slot in ipairs {
  { name = "far left", width = 2.2, score = 250, color = CORAL },
  { name = "left", width = 2.7, score = 20, color = "#9db0ff" },
  { name = "near left", width = 2.4, score = 50, color = TEAL },
  { name = "jackpot", width = 1.4, score = 500, color = GOLD },
  { name = "near right", width = 2.4, score = 50, color = TEAL },
  { name = "right", width = 2.7, score = 20, color = "#9db0ff" },
  { name = "far right", width = 2.2, score = 250, color = CORAL },
} do
  slot.x, slot.y, slot.height = left + slot.width / 2, 0.6, 1.2
  local pocket = kugi.pocket(slot)
  kugi.picture {
    parent = pocket,
    image = "classic/beam.svg",
    y = 1.4,
    width = slot.width,
    height = 1.6,
    color = slot.color,
  }
  kugi.label { parent = pocket, text = slot.score, size = 0.5, color = slot.color, layer = 1 }
  if left > 0 then
    kugi.wall { x = left, points = { { 0, 0.1 }, { 0, 2.7 } }, thickness = 0.16, color = GOLD }
  end
  left = left + slot.width
end

kugi.emitter { x = 8, y = 21.6, rate = 5, spread = 13, color = "#a8802f", ball = { trail = 0.15 } }

kugi.label { x = 0.9, y = 22.95, text = "CLASSIC", size = 1.1, align = "left", color = GOLD }
kugi.label { x = 15.1, y = 23.38, text = "SCORE", size = 0.3, align = "right", color = GOLD }
local score = kugi.label { x = 15.1, y = 22.78, size = 0.9, align = "right" }
kugi.on("tick", function()
  score.text = kugi.score()
end)

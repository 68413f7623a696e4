-- A first machine. Run it with `kugi run`, change any number, and save: the balls keep flying.
--
-- The origin is the bottom left, y points up, and angles are degrees. In the window, H lists the
-- keys, and Ctrl+S writes the parts that you have dragged back into this file.

local breakable = require "behaviours.breakable"
local paths = require "paths"
local patterns = require "patterns"

local PINK, TEAL, GOLD, STEEL = "#ff5c8a", "#3fd8c2", "#ffc857", "#8f9bb3"

kugi.board { title = "My machine", width = 16, height = 24, background = "#141a33" }

-- A parameter is a slider in the inspector (Tab), and `--set rate=8` on the command line.
local rate = kugi.param { name = "rate", default = 3, min = 0, max = 20 }
kugi.emitter { x = 8, y = 22.8, rate = rate, spread = 3, ball = { trail = true } }

-- A pattern is a list of points. Leave more than a ball's width, 0.4, between two pegs.
for _, p in ipairs(patterns.staggered { x = 1, y = 15, columns = 11, rows = 5, spacing = 1.4 }) do
  kugi.peg { x = p.x, y = p.y }
end

-- Walls run through points. These two gather the balls.
kugi.wall { points = { { 0, 13.5 }, { 3, 12 } }, thickness = 0.2, color = STEEL }
kugi.wall { points = { { 16, 13.5 }, { 13, 12 } }, thickness = 0.2, color = STEEL }

-- A callback runs at the instant of impact, and may change anything.
local function paint(self, ball)
  ball.color = self.color
end
kugi.bumper { x = 5, y = 10.5, radius = 0.8, color = PINK, on_hit = paint }
kugi.bumper { x = 11, y = 10.5, radius = 0.8, color = TEAL, on_hit = paint }

-- Balls turn a spinner. A path moves any part.
kugi.spinner { x = 8, y = 12, arms = 5, length = 1.2, thickness = 0.16, color = GOLD }
kugi.peg { x = 8, y = 7.5, radius = 0.5, color = "white", path = paths.sway { dx = 5, period = 6 } }

-- A behaviour is a ready-made set of callbacks. These pegs break, and guard the jackpot.
for i = -1, 1 do
  kugi.peg {
    x = 8 + 1.3 * i,
    y = 5 - 0.6 * math.abs(i),
    radius = 0.35,
    color = GOLD,
    glow = true,
    behaviours = { breakable { hits = 3, score = 25, respawn = 5 } },
  }
end

-- A pocket takes each ball, and counts it under its name. `kugi odds` tells how often.
local function pocket(name, x, width, score, color)
  kugi.pocket { name = name, x = x, y = 0.9, width = width, score = score, color = color }
  kugi.label { x = x, y = 2.1, text = score, size = 0.7, color = color }
end
pocket("left", 2.8, 3, 20, PINK)
pocket("jackpot", 8, 1.6, 100, GOLD)
pocket("right", 13.2, 3, 20, TEAL)

-- A constructor returns a handle, whose fields you can read and write at any time.
local score = kugi.label { x = 0.7, y = 22.8, align = "left", size = 0.9 }
kugi.on("tick", function()
  score.text = kugi.score()
end)

-- Change any number, and watch: the balls keep flying.
-- (0, 0) is the bottom left, and y points up.

local patterns = require "patterns"

kugi.board {
  title = "My machine",
  width = 16,
  height = 24,
  background = "#1b1640",
}

-- This bumper paints each ball that hits it. Try "lime".
kugi.bumper {
  x = 8,
  y = 11,
  radius = 1.4,
  color = "hotpink",
  on_hit = function(self, ball)
    ball.color = self.color
  end,
}

-- A parameter gets a slider.
local rate = kugi.param {
  name = "rate",
  default = 6,
  min = 0,
  max = 30,
}
kugi.emitter {
  x = 8,
  y = 23,
  rate = rate,
  spread = 3,
  ball = { trail = true },
}

-- A pattern is a list of points.
local points = patterns.staggered {
  x = 1,
  y = 16,
  columns = 11,
  rows = 4,
  spacing = 1.4,
}
for _, p in ipairs(points) do
  kugi.peg { x = p.x, y = p.y }
end

-- What is declared here is made on both sides.
kugi.mirror({ x = 8 }, function()
  kugi.spinner { x = 3.5, y = 13, arms = 3, color = "gold" }
  kugi.wall {
    points = { { 0, 5 }, { 3, 3.2 }, { 6, 2.5 } },
    thickness = 0.2,
    color = "#a78bfa",
    material = "neon",
  }
end)

kugi.pocket { x = 8, y = 1, width = 2, score = 10 }

local score = kugi.label { x = 2.5, y = 22.6, size = 1 }
kugi.on("tick", function()
  score.text = kugi.score()
end)

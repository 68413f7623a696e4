-- Roaming bodies with rings of shields, under fire from six turrets.
local breakable = require "behaviours.breakable"
local patterns = require "patterns"

local MIDDLE, ARENA, CRUISE, SHOT_SPEED = 12, 10, 2.5, 11

kugi.board {
  title = "Shields",
  width = 24,
  height = 24,
  gravity = 0,
  edges = "none",
  restitution = 1,
  friction = 0,
  ball_radius = 0.13,
  background = "#070a18",
  locked = true,
}

-- Stars, and a radar screen.
for _, p in ipairs(patterns.scatter { width = 24, height = 24, gap = 1, count = 170 }) do
  local radius, color = 0.02 + 0.03 * math.random(), { 0.8, 0.9, 1, 0.2 + 0.5 * math.random() }
  kugi.peg { x = p.x, y = p.y, radius = radius, color = color, solid = false }
end
kugi.peg { x = MIDDLE, y = MIDDLE, radius = ARENA, color = "#2a4bd718", solid = false }
for radius = 2.5, 7.5, 2.5 do
  kugi.arc { x = MIDDLE, y = MIDDLE, radius = radius, color = "#5b7cff28", solid = false }
end
kugi.arc { x = MIDDLE, y = MIDDLE, radius = ARENA, thickness = 0.14, color = "#4a63e0", glow = true }

-- A shield that is hit twice is gone for a while.
local fragile = breakable { hits = 2, respawn = 2 }
local bodies = {}

local function ring(body, distance, count, speed)
  kugi.arc { parent = body, radius = distance, color = body.color .. "30", solid = false }
  for index = 1, count do
    kugi.shield {
      around = body,
      distance = distance,
      speed = speed,
      phase = 360 * index / count,
      radius = 0.17,
      restitution = 0.5,
      color = body.color,
      behaviours = { fragile },
    }
  end
end

local colors = { "#3fe0ff", "#ff5cc8", "#9dff57", "#b48cff" }
for index, p in ipairs(patterns.ring { x = MIDDLE, y = MIDDLE, radius = 5, count = #colors }) do
  local heading = 2 * math.pi * math.random()
  local body = kugi.ball {
    name = "body " .. index,
    x = p.x,
    y = p.y,
    vx = CRUISE * math.cos(heading),
    vy = CRUISE * math.sin(heading),
    radius = 0.65,
    mass = 40,
    color = colors[index],
  }
  ring(body, 1.15, 7, 110)
  ring(body, 1.7, 12, -60)
  bodies[index] = body
end

-- Each turret tracks one body, and fires in bursts.
local rim = patterns.ring { x = MIDDLE, y = MIDDLE, radius = ARENA - 0.3, count = 6, from = 30 }
for index, p in ipairs(rim) do
  local base = kugi.peg { x = p.x, y = p.y, radius = 0.6, color = "#141a3c", solid = false }
  kugi.arc { parent = base, radius = 0.6, color = "#ff9f43", glow = true, solid = false }
  kugi.emitter {
    x = p.x,
    y = p.y,
    color = "#ff9f43",
    ball = { tag = "shot", color = "#ffc46b", trail = 0.12 },
    on_tick = function(self)
      local round, moment = math.modf(kugi.time() / 3 + index / #rim)
      local target = bodies[(round + index) % #bodies + 1]
      local aim = math.atan(target.y - self.y, target.x - self.x)
      self.angle, self.rate = math.deg(aim), moment < 0.3 and 8 or 0
      self.vx, self.vy = SHOT_SPEED * math.cos(aim), SHOT_SPEED * math.sin(aim)
    end,
    on_emit = function(_, shot)
      shot.data.spent_at = kugi.time() + 2
    end,
  }
end

kugi.on("collide", function(a, b, hit)
  if (a.tag == "shot") ~= (b.tag == "shot") then
    local shot = a.tag == "shot" and a or b
    shot:remove()
    kugi.score(1)
    kugi.burst { x = hit.x, y = hit.y, color = "#ff9f43" }
  end
end)

kugi.label { x = 0.8, y = 22.8, text = "SHIELDS", size = 1.1, align = "left", color = "#8fa5ff" }
local tally = kugi.label { x = 23.2, y = 22.8, size = 0.8, align = "right", color = "#ff9f43" }

kugi.every(0.1, function()
  tally.text = kugi.score() .. " got through"
  for _, shot in ipairs(kugi.balls "shot") do
    if kugi.time() > (shot.data.spent_at or 0) then
      shot:remove()
    end
  end
  -- Shields strike with infinite mass, which would speed the bodies up without end.
  for _, body in ipairs(bodies) do
    local share = 0.7 + 0.3 * CRUISE / math.max(body.speed, 0.1)
    body.vx, body.vy = body.vx * share, body.vy * share
  end
end)

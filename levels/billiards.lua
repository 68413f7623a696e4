-- A break at pool, and a player who then clears the table.
local patterns = require "patterns"

local R, LEFT, RIGHT, BOTTOM, TOP = 0.36, 2, 26, 2, 14
local ROLLING = 1.6 -- the cloth's deceleration
local COLORS = { "#ffc928", "#2f6bff", "#f0372e", "#9a4be0", "#ff8420", "#19b56b", "#a8323e" }

kugi.board {
  title = "Billiards",
  width = 28,
  height = 16,
  gravity = 0,
  edges = "none",
  ball_radius = R,
  restitution = 0.96,
  friction = 0,
  drag = 0.25,
  background = "#4a2a18",
  locked = true,
}

-- The cloth, six cushions as { x, y, angle }, and the pockets between them.
kugi.box { x = 14, y = 8, width = 25.2, height = 13.2, color = "#14704f", solid = false }
kugi.wall { points = { { 8, BOTTOM }, { 8, TOP } }, color = "#ffffff20", solid = false }
for _, c in ipairs {
  { 8, BOTTOM, 0 },
  { 20, BOTTOM, 0 },
  { RIGHT, 8, 90 },
  { 20, TOP, 180 },
  { 8, TOP, 180 },
  { LEFT, 8, 270 },
} do
  local points = { { -5, 0 }, { 5, 0 }, { 5.3, -0.6 }, { -5.3, -0.6 } }
  local cushion = kugi.polygon { x = c[1], y = c[2], angle = c[3], points = points }
  cushion.color, cushion.restitution = "#0e5a3f", 0.8
  for x = -3, 3, 3 do
    kugi.peg { parent = cushion, x = x, y = -1.25, radius = 0.1, color = "#f3e7cf", solid = false }
  end
end
local pockets = {}
for index, p in ipairs(patterns.grid { x = LEFT, y = BOTTOM, columns = 3, rows = 2, spacing = 12 }) do
  local x, y = p.x + (p.x - 14) / 60, p.y + (p.y - 8) / (p.x == 14 and 11 or 30)
  kugi.peg { x = x, y = y, radius = 0.92, color = "#c9a25a", solid = false }
  kugi.peg { x = x, y = y, radius = 0.82, color = "#0a0a0c", solid = false }
  pockets[index] =
    kugi.pocket { name = "pocket " .. index, x = x, y = y, radius = 0.8, visible = false }
end

local cue = kugi.wall { points = { { -0.5, 0 }, { -9, 0 } }, thickness = 0.16, solid = false }
cue.color, cue.visible = "#e8c58a", false

local function rack()
  local numbers = { 1, 9, 2, 10, 8, 3, 11, 7, 14, 4, 5, 13, 15, 6, 12 }
  for index, p in ipairs(patterns.triangle { rows = 5, spacing = 2.0002 * R }) do
    local number = numbers[index]
    local color = number == 8 and "#202026" or COLORS[number % 8]
    kugi.ball { x = 20 - p.y, y = 8 + p.x, tag = "object", color = color, data = { number = number } }
  end
end

local function number(ball)
  if ball.data.number then
    kugi.label { parent = ball, text = ball.data.number, size = 0.36 }
  end
end

-- Balls outlive a reload, but labels that were made while running do not.
kugi.on("spawn", number)
kugi.on("start", function()
  for _, ball in ipairs(kugi.balls "object") do
    number(ball)
  end
end)

local function direction(from, to)
  local dx, dy = to.x - from.x, to.y - from.y
  local length = math.max(math.sqrt(dx * dx + dy * dy), 1e-9)
  return dx / length, dy / length, length
end

-- To pot a ball, the white must touch it on the side away from the pocket. Straight and short is best.
local function best_aim(white)
  local best, aim = -math.huge, 0
  for _, ball in ipairs(kugi.balls "object") do
    for _, pocket in ipairs(pockets) do
      local px, py, run = direction(ball, pocket)
      local dx, dy, reach = direction(white, { x = ball.x - 2 * R * px, y = ball.y - 2 * R * py })
      local ease = dx * px + dy * py - (run + reach) / 60 + 0.1 * math.random()
      if ease > best then
        best, aim = ease, math.atan(dy, dx)
      end
    end
  end
  return aim
end

local function shoot(white, aim, speed)
  local dx, dy = math.cos(aim), math.sin(aim)
  cue.angle, cue.visible = math.deg(aim), true
  for step = 0, 90 do
    local back = 1.5 * math.min(step / 70, (90 - step) / 6, 1)
    cue.x, cue.y = white.x - back * dx, white.y - back * dy
    kugi.wait(0)
  end
  white.vx, white.vy = speed * dx, speed * dy
  kugi.wait(0.4)
  cue.visible = false
end

local is_still = false
kugi.on("tick", function(dt)
  is_still = true
  for _, ball in ipairs(kugi.balls()) do
    if ball.speed > 0 then
      local share = math.max(0, 1 - ROLLING * dt / ball.speed)
      ball.vx, ball.vy, is_still = ball.vx * share, ball.vy * share, false
    end
  end
end)

kugi.task(function()
  while true do
    local is_break = #kugi.balls "object" == 0
    if is_break then
      for _, ball in ipairs(kugi.balls()) do
        ball:remove()
      end
      rack()
    end
    local white = kugi.find "white"
      or kugi.ball { name = "white", x = 8, y = 7 + 2 * math.random(), color = "white", trail = 0.3 }
    if is_break then
      shoot(white, math.atan(8 - white.y, 20 - white.x), 90)
    elseif is_still then
      shoot(white, best_aim(white), 17)
    end
    repeat
      kugi.wait(0.2)
    until is_still
  end
end)

-- Newton's cradle: as many balls swing out as swung in.
local RADIUS, LENGTH, TOP, GRAVITY = 1, 8, 13.4, 30
local SWING, ROUND, LIFT = math.rad(42), 12, 2

-- Each round lifts some balls to the left (-1) or the right (1), and lets go.
local ROUNDS = {
  { caption = "One in, one out", -1, 0, 0, 0, 0 },
  { caption = "Two in, two out", -1, -1, 0, 0, 0 },
  { caption = "Three in, three out", -1, -1, -1, 0, 0 },
  { caption = "Two against one", -1, -1, 0, 0, 1 },
}

kugi.board {
  title = "Newton's cradle",
  width = 24,
  height = 16,
  gravity = GRAVITY,
  edges = "none",
  restitution = 1,
  friction = 0,
  background = "#20343a",
  locked = true,
}

kugi.peg { x = 12, y = 8.4, radius = 7, color = "#ffffff08", solid = false }
kugi.box { x = 12, y = 1.1, width = 24, height = 2.2, color = "#0f1b1f", solid = false }
local frame =
  { { 5, 2.6 }, { 5, TOP - 0.7 }, { 5.7, TOP }, { 18.3, TOP }, { 19, TOP - 0.7 }, { 19, 2.6 } }
kugi.wall { points = frame, thickness = 0.3, color = "#5d747b", solid = false }
kugi.box { x = 12, y = 2.6, width = 16, height = 0.8, color = "#9a5f36", locked = true }
local caption = kugi.label { x = 12, y = 1.1, size = 0.9, color = "#e9dcc3" }
kugi.label { x = 12, y = 14.8, text = "NEWTON'S CRADLE", size = 0.9, color = "#d9a441" }

local function this_round()
  return ROUNDS[math.floor(kugi.time() / ROUND) % #ROUNDS + 1], kugi.time() % ROUND
end

for index = 1, 5 do
  local hook = 12 + (index - 3) * 2.001 * RADIUS
  local ball = kugi.ball { name = "ball " .. index, x = hook, y = TOP - LENGTH, radius = RADIUS }
  kugi.link { from = { hook, TOP }, to = ball, thickness = 0.06, color = "#e9dcc3" }

  -- A hand bears the ball's weight and eases it along its arc, until it is time to let go.
  local function lift()
    local round, elapsed = this_round()
    local is_held = elapsed < LIFT
    ball.gravity_scale = is_held and 0 or 1
    if is_held then
      local angle = math.atan(ball.x - hook, TOP - ball.y)
      local speed = (round[index] * SWING - angle) * 4 * elapsed * LENGTH
      ball.vx, ball.vy = speed * math.cos(angle), speed * math.sin(angle)
    end
  end
  kugi.peg { x = hook, y = TOP, radius = 0.24, solid = false, on_tick = lift }
end

kugi.on("tick", function()
  caption.text = this_round().caption
end)

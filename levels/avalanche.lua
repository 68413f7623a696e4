-- Tens of thousands of balls thunder down a mountain, ledge by ledge.
--
-- Balls that sleep cost almost nothing, so one ledge slides at a time, into the empty one below.

local BALLS = math.floor(kugi.param { name = "balls", default = 20000, min = 1000, max = 200000 })

-- More balls are smaller, so that they fill the same ledges. Gravity shrinks with them: up to
-- 115 radii/s², a tick needs just one step.
local RADIUS = 0.085 * math.sqrt(20000 / math.max(BALLS, 4000))
local GRAVITY = 100 * RADIUS
local TURN = 26 / math.sqrt(GRAVITY) -- seconds that a ledge takes to slide

local WIDTH, HEIGHT, LEDGES, PITCH = 56, 84, 6, 11.8
local MIDDLE, SLOPE = WIDTH / 2, math.tan(math.rad(30))
local ROCK, PINE, FENCE, ICE = "#34406b", "#1c6b62", "#ff7847", "#7fd0ff"
local SNOW = { "#ffffff", "#b8ecff", "#5fc2ff", "#8493ff", "#cf96ff", "#ffb0d8" }

kugi.board {
  title = "Avalanche",
  width = WIDTH,
  height = HEIGHT,
  gravity = GRAVITY,
  ball_radius = RADIUS,
  restitution = 0,
  friction = 0.2,
  drag = 0.3,
  background = "#0a1230",
  locked = true,
}

local state = kugi.state
state.avalanches, state.down = state.avalanches or 0, state.down or {}

-- The mountains -----------------------------------------------------------------------------------

kugi.peg { x = 47, y = 73, radius = 5, color = "#fff3d012", solid = false }
kugi.peg { x = 47, y = 73, radius = 3.2, color = "#fff3d0", solid = false }
for range, color in ipairs { "#172658", "#121d47", "#0d1536" } do
  local points = { { WIDTH, 0 }, { 0, 0 } }
  for i = 0, 8 do
    points[#points + 1] =
      { WIDTH * i / 8, 80 - 20 * range + (i + range) % 2 * 7 + 5 * math.random() }
  end
  kugi.polygon { points = points, color = color, solid = false }
end
for x = 2, WIDTH - 2, 2.6 do
  local size = 3 + 3 * math.random()
  for tier = 0, 2 do
    local half, base = size * (0.3 - 0.07 * tier), size * 0.25 * tier
    local points = { { -half, base }, { half, base }, { 0, base + size / 2 } }
    kugi.polygon { x = x, y = 0.8, points = points, color = PINE, solid = false }
  end
end

local valley = kugi.pocket {
  name = "valley",
  x = MIDDLE,
  y = 0.4,
  width = WIDTH,
  height = 0.8,
  color = ICE,
  locked = true,
}

-- The ledges slope in from alternate sides, and each ends at a fence. The first is the highest.
local ledges = {}
for i = 1, LEDGES do
  local side, y = i % 2 == 1 and -1 or 1, 8 + PITCH * (LEDGES - i)
  local points = { { 0, 0 }, { side * MIDDLE, MIDDLE * SLOPE } }
  for k = 7, 1, -1 do
    local out = MIDDLE * k / 7
    points[#points + 1] = { side * out, out * (SLOPE - 0.16) - 0.5 - k % 2 * 1.5 * math.random() }
  end
  kugi.polygon { x = MIDDLE, y = y, points = points, color = ROCK }
  local fence = kugi.wall { x = MIDDLE, y = y, points = { { 0, 0 }, { 0, PITCH } }, color = FENCE }
  fence.glow, fence.thickness = true, 0.3
  kugi.label { x = MIDDLE + side * (MIDDLE - 2), y = y + 12.3, text = i, size = 2, color = FENCE }
  ledges[i] = { side = side, y = y, fence = fence }
end

-- The snow ----------------------------------------------------------------------------------------

local cloud = kugi.emitter { x = 14, y = HEIGHT, spread = 24, vy = -4, rate = 0, visible = false }

--- Fills the hollow behind a fence. On a slope of 30° the balls pack with no gap, and lie still.
local function lay_snow(ledge, count)
  for row = 0, count do
    for column = row % 2, row, 2 do
      if count == 0 then
        return
      end
      local out = 0.15 + RADIUS * (1 + column * math.sqrt(3))
      local up = 0.15 * SLOPE + RADIUS * (math.sqrt(3) + row)
      local stripe = math.floor(up / 1.1 + 0.6 * math.sin(0.5 * out))
      kugi.ball { x = MIDDLE + ledge.side * out, y = ledge.y + up, color = SNOW[stripe % #SNOW + 1] }
      count = count - 1
    end
  end
end

local counter = kugi.label { x = WIDTH - 1.5, y = HEIGHT - 2.2, size = 2.2, align = "right" }
local KEYS = "hold 1 to 6 to drop a fence"
kugi.label {
  x = WIDTH - 1.5,
  y = HEIGHT - 4.6,
  text = KEYS,
  size = 1.3,
  align = "right",
  color = ICE,
}

local function update()
  local turn = (kugi.time() - 1) / TURN
  local plays_itself = not state.last_key or kugi.time() > state.last_key + 30
  for i, ledge in ipairs(ledges) do
    local its_turn = turn >= 0 and (LEDGES - 1 - i) % LEDGES == math.floor(turn) % LEDGES
    local down = kugi.key_down(tostring(i)) or plays_itself and its_turn or kugi.mode == "odds"
    if down and not state.down[i] then
      state.avalanches = state.avalanches + 1
      kugi.sound { voice = "thud", pitch = 60, volume = 1 }
    end
    state.down[i], ledge.fence.enabled = down, not down
  end

  -- The cloud gives back what the valley takes.
  state.balls = state.base + cloud.hits - valley.hits
  cloud.rate = (state.balls < BALLS or kugi.mode == "odds") and BALLS / LEDGES / TURN or 0
  cloud.ball = { color = SNOW[math.floor(kugi.time()) % #SNOW + 1] }
  counter.text = state.balls .. " balls"
end

kugi.on("key", function()
  state.last_key = kugi.time()
end)

kugi.on("start", function()
  if state.laid_for ~= BALLS then -- a reload keeps the snow, unless the parameter has changed
    for _, ball in ipairs(kugi.balls()) do
      ball:remove()
    end
    local each = kugi.mode == "play" and math.floor(BALLS / (LEDGES - 1)) or 0
    for i = 1, LEDGES - 1 do
      lay_snow(ledges[i], each)
    end
    state.laid_for, state.base = BALLS, each * (LEDGES - 1) - cloud.hits + valley.hits
  end
  update()
end)
kugi.every(0.1, update)

-- A marble machine: lift, rocker, tipping bucket, wheel and seesaw.
-- One motor drives it, and gravity does the rest. The script only builds it, and counts.

local MIDDLE, RADIUS = 13.6, 0.35
local RING, POCKETS = 11, 40 -- the inside of the lift
local GUARD = RING - 0.17 -- the fixed rail that keeps marbles in their pockets
local TOOTH, TEETH, PINION_TEETH = 0.157, 80, 12 -- a gear's radius is TOOTH for each of its teeth
local BRASS, BRONZE, WOOD, CREAM = "#e6b450", "#a8752c", "#c9925a", "#f3e7cd"
local RED, BLUE, GREEN, VIOLET = "#f2604f", "#4fb4f0", "#62d08c", "#b890ff"
local DARK, PANEL, STAND = "#0d1d25", "#183642", "#2c5361"
local RAINBOW = { "#ff4d5e", "#ff9a2e", "#ffe24d", "#5fe07a", "#4fd2ff", "#7f8cff", "#ff7ad9" }

local rate = kugi.param { name = "rate", default = 50, min = 10, max = 60 } -- marbles a minute

kugi.board {
  title = "Marble machine",
  width = 2 * MIDDLE,
  height = 2 * MIDDLE,
  ball_radius = RADIUS,
  gravity = 25,
  edges = "none",
  restitution = 0.2,
  friction = 0.25,
  background = DARK,
}

local state = kugi.state
for _, count in ipairs { "lifted", "left", "right", "tips", "rocks", "turns" } do
  state[count] = state[count] or 0
end

--- Every place below is measured from the middle of the board.
local function at(x, y, fields)
  fields.x, fields.y = MIDDLE + x, MIDDLE + y
  return fields
end

local function polar(radius, degrees)
  return { radius * math.cos(math.rad(degrees)), radius * math.sin(math.rad(degrees)) }
end

local function rail(points)
  kugi.wall(at(0, 0, { points = points, thickness = 0.2, color = WOOD }))
end

local function disc(x, y, radius, color)
  kugi.peg(at(x, y, { radius = radius, color = color, solid = false }))
end

local function stand(x, y, width, height)
  local points = { { -0.2, 0 }, { -width / 2, -height }, { width / 2, -height }, { 0.2, 0 } }
  kugi.polygon(at(x, y, { points = points, color = STAND, solid = false }))
end

--- Paints lines that turn with a part.
local function spokes(part, count, from, to, thickness, color)
  for i = 1, count do
    local points = { polar(from, 360 * i / count), polar(to, 360 * i / count) }
    kugi.wall { parent = part, points = points, thickness = thickness, color = color, solid = false }
  end
end

local readouts = {}

--- Shows a text in which each `$name` stands for that count.
local function readout(x, y, size, text)
  table.insert(readouts, { kugi.label(at(x, y, { size = size, color = CREAM })), text })
end

local function caption(x, y, name, color, text)
  kugi.label(at(x, y, { text = name, size = 0.6, color = color }))
  readout(x, y - 0.7, 0.46, text)
end

--- Counts the marbles that pass a place.
local function counter(x, y, name)
  local sensor = kugi.sensor(at(x, y, { name = name, width = 0.6, height = 1.2 }))
  sensor.visible, sensor.sound = false, false
  sensor.on_enter = function()
    state[name] = state[name] + 1
  end
end

kugi.label(at(-13, 12.4, { text = "MARBLE", size = 1.15, color = BRASS, align = "left" }))
kugi.label(at(-13, 11.4, { text = "MACHINE", size = 0.7, color = CREAM, align = "left" }))

-- The lift ----------------------------------------------------------------------------------------

stand(0, 0, 17, MIDDLE - 0.6)
kugi.box(
  at(0, 0.3 - MIDDLE, { width = 2 * MIDDLE, height = 0.6, color = "#5a3a22", solid = false })
)
disc(0, 0, TOOTH * TEETH + 0.45, "#081419")
disc(0, 0, GUARD, PANEL)

local function teeth(gear, count, first, color)
  local r = TOOTH * count
  -- stylua: ignore
  local points = {
    { r - 0.38, -0.27 }, { r, -0.21 }, { r + 0.26, -0.08 },
    { r + 0.26, 0.08 }, { r, 0.21 }, { r - 0.38, 0.27 },
  }
  for i = 1, count do
    kugi.polygon { parent = gear, angle = first + 360 * i / count, points = points, color = color }
  end
end

-- The ring turns freely. It is the pinion's teeth that push it round.
local ring = kugi.arc(at(0, 0, {
  name = "lift",
  radius = RING + 0.97,
  thickness = 0.5,
  mass = 30,
  color = BRONZE,
  sound = false,
}))
teeth(ring, TEETH, 0, BRONZE)
spokes(ring, 8, 2, GUARD, 0.45, "#ffffff07")

disc(0, 0, 2.25, BRONZE)
disc(0, 0, 2.1, DARK)
disc(0, 0, 0.42, BRONZE)
kugi.hinge { part = ring }
kugi.label(at(0, 1, { text = "LIFTED", size = 0.6, color = BRASS }))
readout(0, -1.05, 0.9, "$lifted")

-- A pocket holds one marble, flush with the ring, so a second has nothing to ride on.
local half = 180 / POCKETS
local land = {
  polar(RING, half - 2.2),
  polar(RING, 3.2 - half),
  polar(RING + 0.3, 2.15 - half),
  polar(RING + 0.78, 2.05 - half),
  polar(RING + 0.78, half - 2.05),
}
for i = 1, POCKETS do
  kugi.polygon { parent = ring, angle = (2 * i + 1) * half, points = land, color = BRASS }
end

local axle = polar(TOOTH * (TEETH + PINION_TEETH), -45)
stand(axle[1], axle[2], 3.4, MIDDLE + axle[2] - 0.6)
local pinion = kugi.peg(at(axle[1], axle[2], {
  name = "pinion",
  radius = TOOTH * PINION_TEETH - 0.34,
  mass = 10,
  friction = 0,
  restitution = 0,
  color = RED,
  sound = false,
}))
teeth(pinion, PINION_TEETH, 135 + 180 / PINION_TEETH, RED)
spokes(pinion, 4, 0.65, 1.1, 0.4, DARK)
kugi.hinge { part = pinion, motor = -6 * rate / POCKETS * TEETH / PINION_TEETH, torque = 3000 }

-- The guard begins where the ring is too steep to carry a loose marble up against its end.
for _, span in ipairs { { -13, 64 }, { 100, 232 } } do
  local from, to = span[1], span[2]
  kugi.arc(at(0, 0, { radius = GUARD, from = from, to = to, thickness = 0.2, color = WOOD }))
end

-- The rocker --------------------------------------------------------------------------------------

rail { polar(GUARD, 64), { 4.3, 9.2 }, { 3.8, 9.05 }, { 0.52, 8.7 }, { 0.52, 7.9 } }
rail { polar(GUARD, 100), { -0.52, 9.6 }, { -0.52, 7.9 } }
counter(2.5, 9.4, "lifted")

-- It is top-heavy, so it stays as the last marble left it, and turns the next one the other way.
stand(0, 6.3, 1.2, 1.3)
local lean = math.random() < 0.5 and 26 or -26
local rocker = kugi.polygon(at(0, 6.3, {
  name = "rocker",
  angle = lean,
  mass = 0.5,
  color = RED,
  -- stylua: ignore
  points = {
    { -1.25, -0.08 }, { 1.25, -0.08 }, { 1.25, 0.06 }, { 0.4, 0.1 }, { 0.16, 0.3 },
    { 0, 1.3 }, { -0.16, 0.3 }, { -0.4, 0.1 }, { -1.25, 0.06 },
  },
}))
kugi.hinge { part = rocker, min = -26 - lean, max = 26 - lean }

for side = -1, 1, 2 do
  rail { { 0.9 * side, 5.2 }, { 5.9 * side, 4.65 } }
  rail { { 7.5 * side, 6 }, { 7.5 * side, 4.6 } }
  rail { { 10.75 * side, -1.2 }, { 9.5 * side, -1.75 }, { 4.1 * side, -2.1 } }
  counter(4 * side, 5.4, side < 0 and "left" or "right")
end
caption(-3.9, 8.1, "ROCKER", RED, "left: $left   right: $right")

-- The bucket --------------------------------------------------------------------------------------

-- The weight loses its leverage as the bucket tips, so once it starts it goes all the way.
stand(-6.1, 1.8, 1.6, 3.75)
local bowl = { { 0.5, 1.55 }, { 0.45, 0.1 }, { -1.1, 0.1 }, { -2.1, 1.3 } }
local bucket = kugi.wall(
  at(-6.1, 1.8, { name = "bucket", points = bowl, thickness = 0.2, mass = 1, color = BLUE })
)
kugi.polygon { parent = bucket, points = bowl, color = BLUE .. "40", solid = false }
-- Its back is filled in, since a marble would lodge between the bucket and a weight on an arm.
-- stylua: ignore
local back = {
  { 0.5, 1.55 }, { 0.45, 0.05 }, { 0, 0.05 }, { 0.7, -0.8 }, { 1.5, -0.8 }, { 1.7, -0.1 },
}
kugi.polygon { parent = bucket, points = back, color = BLUE }
kugi.peg { parent = bucket, x = 1.1, y = -0.28, radius = 0.42, mass = 2.6, color = BRASS }
local tipping = kugi.hinge { part = bucket, min = 0, max = 66 }
caption(-2.6, 3.6, "BUCKET", BLUE, "tips: $tips")

-- The wheel ---------------------------------------------------------------------------------------

stand(5.8, 1.4, 1.6, 3.35)
local wheel =
  kugi.peg(at(5.8, 1.4, { name = "wheel", radius = 1.15, mass = 6, drag = 1.5, color = GREEN }))
for i = 1, 8 do
  local points = { { 1.1, 0 }, { 1.75, 0 }, { 2.1, 0.4 } }
  kugi.wall { parent = wheel, angle = 45 * i, points = points, thickness = 0.16, color = GREEN }
end
kugi.arc(at(5.8, 1.4, { radius = 1.65, thickness = 1.1, color = GREEN .. "30", solid = false }))
spokes(wheel, 4, 0.55, 0.8, 0.3, PANEL)
local turning = kugi.hinge { part = wheel }
caption(2.4, 3.6, "WHEEL", GREEN, "turns: $turns")

-- The seesaw --------------------------------------------------------------------------------------

stand(0, -3.7, 1.8, 1.4)
local seesaw =
  kugi.box(at(0, -3.7, { name = "seesaw", width = 8.4, height = 0.28, mass = 2, color = VIOLET }))
local rocking = kugi.hinge { part = seesaw, min = -11, max = 11, spring = 0.4, damping = 0.4 }
caption(-7.2, -3.4, "SEESAW", VIOLET, "rocks: $rocks")

-- The way back, down a xylophone to the queue -----------------------------------------------------

rail { { 7.3, -4.2 }, { 7.2, -5.1 }, { 6.85, -5.7 }, { 6.3, -5.95 } }
for i, note in ipairs { 14, 12, 9, 7, 4, 2, 0 } do
  local x, y = 7.3 - 1.12 * i, -5.95 - 0.145 * i
  kugi.wall(at(x, y, {
    points = { { -0.1, 0 }, { -0.95, -0.06 } },
    thickness = 0.3,
    color = RAINBOW[i],
    glow = true,
    sound = { voice = "bell", pitch = 392 * 2 ^ (note / 12), volume = 0.4 },
  }))
end
-- The gap under the last bar is three marbles high, as they can arch across a gap of two.
rail { polar(GUARD, 232), { -5.3, -9.05 }, { 3.95, -10.05 } }

-- The marbles, which start in the lift, in the queue and on the xylophone -------------------------

local made = 0
local function marble(x, y)
  made = made + 1
  local color = RAINBOW[made % #RAINBOW + 1]
  kugi.ball(at(x, y, { name = "marble " .. made, color = color, trail = 0.15 }))
end
for i = -6, 7 do
  marble(table.unpack(polar(RING + 0.33, 2 * half * i)))
end
for i = 0, 11 do
  local x = 3.4 - 0.78 * i + 0.06 * math.random()
  marble(x, -9.1 - 0.108 * x)
end
for i = 0, 6 do
  marble(5.8 - 1.12 * i - 0.4 * math.random(), -5.55 - 0.145 * i)
end

-- Counting ----------------------------------------------------------------------------------------

local function count()
  if tipping.angle > 50 and not state.tipped then
    state.tips, state.tipped = state.tips + 1, true
  elseif tipping.angle < 10 then
    state.tipped = false
  end
  local low = rocking.angle > 6 and "left" or rocking.angle < -6 and "right"
  if low and low ~= state.low then
    state.rocks, state.low = state.rocks + 1, low
  end
  state.turns = math.floor(math.abs(turning.angle) / 360)
  for _, shown in ipairs(readouts) do
    shown[1].text = shown[2]:gsub("%$(%a+)", state)
  end
end
kugi.on("start", count)
kugi.every(0.1, count)

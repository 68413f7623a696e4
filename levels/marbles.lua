-- A wooden marble machine, with a lift, bucket, wheel and seesaw.
-- One motor drives it, and gravity does the rest. The script only builds it, and counts.

local MIDDLE, RADIUS = 13.6, 0.35
local RING, POCKETS = 11, 40 -- the inside of the lift
local GUARD = RING - 0.17 -- the fixed rail that keeps marbles in their pockets
local TOOTH, TEETH, PINION_TEETH = 0.157, 80, 12 -- a gear's radius is TOOTH for each of its teeth
local MAPLE, OAK, CHERRY, PADAUK = "#f0d6a4", "#cf9c5a", "#b06a38", "#c4502c"
local TEAK, WALNUT, EBONY = "#7d5230", "#4a2f1f", "#1d130e"
local BRASS, CREAM, FELT = "#e6b450", "#f3e7cd", "#1c3530"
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
  background = FELT,
  material = "wood",
  locked = true,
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

--- Makes a part scenery, which is of wood unless it says otherwise.
local function scenery(fields)
  fields.solid, fields.material = false, fields.material or "wood"
  return fields
end

local function disc(x, y, radius, color, material)
  kugi.peg(at(x, y, scenery { radius = radius, color = color, material = material }))
end

--- A strip of maple, with a brass pin at each end.
local function rail(points)
  kugi.wall(at(0, 0, { points = points, thickness = 0.2, color = MAPLE }))
  for _, point in ipairs { points[1], points[#points] } do
    disc(point[1], point[2], 0.12, BRASS, "metal")
  end
end

local function stand(x, y, width, height)
  local points = { { -0.2, 0 }, { -width / 2, -height }, { width / 2, -height }, { 0.2, 0 } }
  kugi.polygon(at(x, y, scenery { points = points, color = TEAK }))
end

--- Sets a circle of dots into a part.
local function inlay(part, count, distance, radius, color, material)
  for i = 1, count do
    local x, y = table.unpack(polar(distance, 360 * i / count))
    kugi.peg(
      scenery { parent = part, x = x, y = y, radius = radius, color = color, material = material }
    )
  end
end

--- A plate of ebony in a brass rim.
local function plate(x, y, width, height)
  local fields = scenery { width = width, height = height, color = EBONY, outline = BRASS }
  kugi.box(at(x, y, fields))
end

--- The sound of a wood block. All are tuned to the xylophone's scale.
local function knock(note)
  return { voice = "thud", note = note, volume = 0.5 }
end

local readouts = {}

--- Shows a text in which each `$name` stands for that count.
local function readout(x, y, size, text)
  table.insert(readouts, { kugi.label(at(x, y, { size = size, color = CREAM })), text })
end

local function caption(x, y, width, name, text)
  plate(x, y, width, 1.5)
  kugi.label(at(x, y + 0.3, { text = name, size = 0.5, color = BRASS }))
  readout(x, y - 0.32, 0.44, text)
end

--- Counts the marbles that pass a place.
local function counter(x, y, name)
  local sensor = kugi.sensor(at(x, y, { name = name, width = 0.6, height = 1.2 }))
  sensor.visible, sensor.sound = false, false
  sensor.on_enter = function()
    state[name] = state[name] + 1
  end
end

-- The frame ---------------------------------------------------------------------------------------

plate(-10.6, 12.05, 5, 2.1)
kugi.label(at(-10.6, 12.4, { text = "MARBLE", size = 0.95, color = BRASS }))
kugi.label(at(-10.6, 11.55, { text = "M A C H I N E", size = 0.55, color = CREAM }))

stand(0, 0, 17, MIDDLE - 0.6)
kugi.box(at(0, 0.3 - MIDDLE, scenery { width = 2 * MIDDLE, height = 0.6, color = CHERRY }))
disc(0, 0, RING + 1, EBONY, "flat")

-- The backboard is walnut veneer in twelve leaves, each with its grain running outwards.
for i = 1, 12 do
  local points = { { 0, 0 } }
  for degrees = -15, 15, 3 do
    points[#points + 1] = polar(GUARD, degrees)
  end
  local color = i % 2 == 0 and WALNUT or "#3c2518"
  kugi.polygon(at(0, 0, scenery { points = points, angle = 30 * i, color = color }))
end

-- The lift ----------------------------------------------------------------------------------------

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
  color = OAK,
  sound = false,
}))
teeth(ring, TEETH, 0, OAK)

disc(0, 0, 2.1, EBONY)
kugi.arc(at(0, 0, scenery { radius = 2.1, thickness = 0.2, color = BRASS, material = "metal" }))
disc(0, 0, 0.42, BRASS, "metal")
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
  kugi.polygon { parent = ring, angle = (2 * i + 1) * half, points = land, color = CHERRY }
end
kugi.arc(scenery { parent = ring, radius = RING + 1.03, thickness = 0.62, color = OAK })
inlay(ring, 8, RING + 1.03, 0.13, BRASS, "metal")

local axle = polar(TOOTH * (TEETH + PINION_TEETH), -45)
stand(axle[1], axle[2], 3.4, MIDDLE + axle[2] - 0.6)
local pinion = kugi.peg(at(axle[1], axle[2], {
  name = "pinion",
  radius = TOOTH * PINION_TEETH - 0.34,
  mass = 10,
  friction = 0,
  restitution = 0,
  color = PADAUK,
  sound = false,
}))
teeth(pinion, PINION_TEETH, 135 + 180 / PINION_TEETH, PADAUK)
inlay(pinion, 5, 0.95, 0.3, EBONY, "flat")
disc(axle[1], axle[2], 0.42, BRASS, "metal")
kugi.hinge { part = pinion, motor = -6 * rate / POCKETS * TEETH / PINION_TEETH, torque = 3000 }

-- The guard begins where the ring is too steep to carry a loose marble up against its end.
for _, span in ipairs { { -13, 64 }, { 100, 232 } } do
  local from, to = span[1], span[2]
  kugi.arc(at(0, 0, { radius = GUARD, from = from, to = to, thickness = 0.2, color = MAPLE }))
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
  color = PADAUK,
  sound = knock(79),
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
caption(-3.9, 7.6, 4.8, "ROCKER", "left: $left   right: $right")

-- The bucket --------------------------------------------------------------------------------------

-- The weight loses its leverage as the bucket tips, so once it starts it goes all the way.
stand(-6.1, 1.8, 1.6, 3.75)
local bowl = { { 0.5, 1.55 }, { 0.45, 0.1 }, { -1.1, 0.1 }, { -2.1, 1.3 } }
local bucket = kugi.wall(
  at(-6.1, 1.8, { name = "bucket", points = bowl, thickness = 0.2, mass = 1, color = MAPLE })
)
kugi.polygon(scenery { parent = bucket, points = bowl, color = "#bfe6f060", material = "glass" })
-- Its back is filled in, since a marble would lodge between the bucket and a weight on an arm.
-- stylua: ignore
local back = {
  { 0.5, 1.55 }, { 0.45, 0.05 }, { 0, 0.05 }, { 0.7, -0.8 }, { 1.5, -0.8 }, { 1.7, -0.1 },
}
kugi.polygon { parent = bucket, points = back, color = PADAUK }
local weight = kugi.peg { parent = bucket, x = 1.1, y = -0.28, radius = 0.42, mass = 2.6 }
weight.color, weight.material = BRASS, "metal"
bucket.sound = knock(62)
local tipping = kugi.hinge { part = bucket, min = 0, max = 66 }
caption(-2, 3.45, 3, "BUCKET", "tips: $tips")

-- The wheel ---------------------------------------------------------------------------------------

stand(5.8, 1.4, 1.6, 3.35)
disc(5.8, 1.4, 2.2, "#bfe6f040", "glass")
local wheel =
  kugi.peg(at(5.8, 1.4, { name = "wheel", radius = 1.15, mass = 6, drag = 1.5, color = PADAUK }))
for i = 1, 8 do
  local points = { { 1.1, 0 }, { 1.75, 0 }, { 2.1, 0.4 } }
  local paddle = kugi.wall { parent = wheel, angle = 45 * i, points = points, thickness = 0.16 }
  paddle.color, paddle.sound = MAPLE, knock(i % 2 == 0 and 71 or 74)
end
inlay(wheel, 4, 0.65, 0.14, BRASS, "metal")
local turning = kugi.hinge { part = wheel }
caption(2, 3.45, 3, "WHEEL", "turns: $turns")

-- The seesaw --------------------------------------------------------------------------------------

stand(0, -3.7, 1.8, 1.4)
local seesaw =
  kugi.box(at(0, -3.7, { name = "seesaw", width = 8.4, height = 0.28, mass = 2, color = PADAUK }))
seesaw.sound = knock(67)
local rocking = kugi.hinge { part = seesaw, min = -11, max = 11, spring = 0.4, damping = 0.4 }
caption(-7.4, -3.7, 3, "SEESAW", "rocks: $rocks")

-- The way back, down a xylophone to the queue -----------------------------------------------------

rail { { 7.3, -4.2 }, { 7.2, -5.1 }, { 6.85, -5.7 }, { 6.3, -5.95 } }
for i, note in ipairs { 14, 12, 9, 7, 4, 2, 0 } do
  local x, y = 7.3 - 1.12 * i, -5.95 - 0.145 * i
  local tube = 0.7 + 0.9 * 2 ^ (-note / 12) -- a lower note has a longer resonator
  local fields = scenery { width = 0.42, height = tube, color = BRASS, material = "metal" }
  kugi.box(at(x - 0.52, y - tube / 2, fields))
  kugi.wall(at(x, y, {
    points = { { -0.1, 0 }, { -0.95, -0.06 } },
    thickness = 0.3,
    color = RAINBOW[i],
    glow = true,
    material = "wood",
    sound = { voice = "bell", note = 67 + note, volume = 0.4 },
  }))
end
-- The gap under the last bar is three marbles high, as they can arch across a gap of two.
rail { polar(GUARD, 232), { -5.3, -9.05 }, { 3.95, -10.05 } }

-- The marbles, which start in the lift, in the queue and on the xylophone -------------------------

local made = 0
local function marble(x, y)
  made = made + 1
  local color = RAINBOW[made % #RAINBOW + 1]
  kugi.ball(at(x, y, { name = "marble " .. made, color = color, material = "glass", trail = 0.15 }))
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

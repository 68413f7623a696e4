-- A chain reaction: one marble sets off twelve stages in turn.
-- The script only watches and lights the lamps. The seed shifts the pieces a little.
local PAPER, CHALK, DIM, GOLD = "#12305a", "#e6f0ff", "#6f8fbd", "#ffc940"
local WOOD, STEEL, RED, TEAL = "#d29a5b", "#aebbd0", "#f2564b", "#3fd0c0"
local RAINBOW = { RED, "#ff9440", GOLD, "#7ddc5c", TEAL, "#58a8ff", "#b583ff" }
local NAVY, STRUT = "#0b1f3d", "#2f5488"
local FLOOR = 1

kugi.board {
  title = "Chain reaction",
  width = 32,
  height = 18,
  edges = "box",
  restitution = 0.1,
  friction = 0.4,
  background = PAPER,
  locked = true,
}

local function about(value, spread)
  return value + spread * (2 * math.random() - 1)
end

local function paint(constructor, fields)
  fields.solid = false
  return constructor(fields)
end

local function rail(points, color)
  return kugi.wall { points = points, thickness = 0.16, color = color or WOOD }
end

--- A painted trestle under a pivot.
local function stand(x, y, foot)
  local spread = 0.2 + (y - foot) / 6
  local points = { { x - spread, foot }, { x, y }, { x + spread, foot } }
  paint(kugi.polygon, { points = points, color = STRUT })
end

--- A painted bracket under a shelf.
local function bracket(x, y)
  paint(kugi.polygon, { points = { { x, y }, { x + 0.7, y }, { x, y - 0.7 } }, color = STRUT })
end

local stages = {}

--- Puts up a stage's name. Once `has_begun` returns true, its lamp lights and its story is told.
local function stage(name, story, x, y, has_begun)
  local lamp = paint(kugi.peg, { x = x, y = y, radius = 0.27, color = STRUT })
  stages[#stages + 1] = {
    name = name,
    story = story,
    has_begun = has_begun,
    lamp = lamp,
    number = kugi.label { x = x, y = y, text = #stages + 1, size = 0.3, color = DIM },
    label = kugi.label { x = x + 0.42, y = y, text = name:upper(), size = 0.34, align = "left" },
  }
end

--- A lever whose nose holds something down, until its top is pushed towards `side` (-1 or 1).
local function latch(name, x, y, side, mass)
  local points = { { 0, 0.9 }, { 0, -0.7 }, { side * 0.45, -0.7 } }
  local lever =
    kugi.wall { name = name, x = x, y = y, points = points, thickness = 0.16, mass = mass }
  lever.color, lever.friction = RED, 0.1
  kugi.hinge { part = lever, min = math.min(0, -side * 28), max = math.max(0, -side * 28) }
end

for x = 1, 31 do
  paint(kugi.wall, { points = { { x, 0 }, { x, 18 } }, color = "#ffffff0b" })
end
for y = 1, 17 do
  paint(kugi.wall, { points = { { 0, y }, { 32, y } }, color = "#ffffff0b" })
end
kugi.box { x = 16, y = FLOOR / 2, width = 32, height = FLOOR, color = NAVY, locked = true }
kugi.label { x = 16, y = 16.7, text = "CHAIN REACTION", size = 0.95, color = CHALK }
local caption = kugi.label { x = 16, y = FLOOR / 2, size = 0.5, color = GOLD }

-- The top shelf, from left to right ---------------------------------------------------------------

rail { { 1, 16.95 }, { 5.2, 16.3 } }
kugi.arc { x = 5.7, y = 16.2, radius = 0.85, from = -85, to = 55, thickness = 0.16, color = WOOD }
rail { { 5.77, 15.35 }, { 2.45, 14.99 } }
kugi.arc { x = 1.9, y = 14.9, radius = 0.85, from = 125, to = 265, thickness = 0.16, color = WOOD }
rail { { 1.83, 14.05 }, { 7.1, 13.45 } }
local marble = kugi.ball { name = "marble", x = about(1.6, 0.3), y = 17.3, radius = 0.28 }
marble.color, marble.trail, marble.mass = RED, 0.3, 0.6
stage("ramp", "One marble rolls down a ramp,", 2.4, 13.1, function()
  return marble.speed > 1
end)

local SHELF, DOMINOES = 13, 21
for x = 10, 24, 7 do
  bracket(x, SHELF - 0.1)
end
rail { { 7.1, 13.45 }, { 7.1, SHELF - 0.08 }, { 26.3, SHELF - 0.08 } }
local dominoes, edge = {}, 25.4
for i = DOMINOES, 1, -1 do
  local height = 1.1 * 1.04 ^ (i - 1)
  dominoes[i] = kugi.box {
    name = "domino " .. i,
    x = about(edge, 0.03),
    y = SHELF + height / 2,
    width = height / 6,
    height = height,
    mass = 0.5 * height ^ 2,
    color = RAINBOW[math.ceil(i * #RAINBOW / DOMINOES)],
  }
  edge = edge - 0.515 * height
end
local last = dominoes[DOMINOES] -- hinged, so that it cannot slide off the end of the shelf
kugi.hinge { part = last, x = last.x + last.width / 2, y = SHELF, min = -70 }
stage("dominoes", "and topples the dominoes,", 12.4, 12.3, function()
  return dominoes[1].angle < -10
end)

paint(kugi.arc, { x = 27, y = 12.7, radius = 3.4, from = -90, to = 90, color = "#ffffff30" })
paint(kugi.peg, { x = 27, y = 12.7, radius = 0.4, color = STRUT })
-- The pendulum stands upright against its stop, so a nudge sends it the long way round.
local hammer = kugi.wall {
  name = "pendulum",
  x = 27,
  y = 12.7,
  angle = 2,
  points = { { 0, 0 }, { 0, 3.4 } },
  thickness = 0.16,
  mass = 0.5,
  drag = 0.15,
  color = STEEL,
}
kugi.peg { parent = hammer, y = 3.4, radius = 0.55, mass = 4, color = GOLD }
local pivot = kugi.hinge { part = hammer, min = -300, max = 0 }
stage("pendulum", "which tip the pendulum,", 27.9, 12.7, function()
  return pivot.angle < -10
end)

-- The middle shelf, from right to left ------------------------------------------------------------

local TRACK = 8.3
bracket(20.2, TRACK - 0.1)
bracket(25.4, TRACK - 0.1)
rail { { 19.13, TRACK - 0.08 }, { 27, TRACK - 0.08 } }
local cart = kugi.polygon {
  name = "cart",
  x = about(25.7, 0.05),
  y = TRACK + 0.75,
  points = {
    { -1, -0.35 },
    { 0.9, -0.35 },
    { 0.9, 0.55 },
    { -0.1, 0.55 },
    { -0.4, 0.15 },
    { -1, 0.1 },
  },
  mass = 5,
  color = TEAL,
}
for _, x in ipairs { -0.55, 0.55 } do
  local wheel =
    kugi.peg { x = cart.x + x, y = TRACK + 0.3, radius = 0.3, mass = 0.5, color = STEEL }
  kugi.hinge { part = wheel, to = cart, motor = 0, torque = 0.3 } -- a little friction
end
stage("cart", "which strikes the cart,", 22, 7.6, function()
  return cart.x < 25
end)

-- A stretched spring pulls on the catapult's tail, and the latch holds its tip.
latch("catapult latch", 18.9, 8.2, -1, 1)
stand(15.6, 7.34, 5.6)
rail { { 14.2, 5.55 }, { 16.6, 5.55 } }
local arm = kugi.wall {
  name = "catapult",
  x = 15.6,
  y = 7.34,
  points = { { -1, 0 }, { 2.95, 0 } },
  thickness = 0.16,
  mass = 1,
  color = WOOD,
}
kugi.wall { parent = arm, points = { { 1.5, 0.3 }, { 1.62, 0 } }, thickness = 0.1, color = WOOD }
kugi.wall { parent = arm, points = { { 2.4, 0.45 }, { 2.36, 0 } }, thickness = 0.1, color = WOOD }
local throw = kugi.hinge { part = arm, min = -5, max = 40 }
kugi.link {
  from = { 14.6, 5.6 },
  to = arm,
  to_at = { -1, 0 },
  length = 0.6,
  spring = 2.37,
  color = CHALK,
}
local shot = kugi.ball { name = "shot", x = 17.6, y = 7.74, radius = 0.32, mass = about(2, 0.04) }
shot.color, shot.trail = GOLD, 0.5
stage("spring", "which frees the spring,", 16.8, 6.4, function()
  return throw.angle > 10
end)

stand(7.4, 9.3, 7.6)
rail { { 6.6, 7.55 }, { 8.2, 7.55 } }
local beam = kugi.wall {
  name = "seesaw",
  x = 7.4,
  y = 9.3,
  points = { { -2.6, 0 }, { 2.6, 0 } },
  thickness = 0.16,
  mass = 2,
  color = WOOD,
}
local basket = { { 1.1, 3 }, { 1.6, 0 }, { 2.9, 0 }, { 3.4, 1.1 } }
kugi.wall { parent = beam, points = basket, thickness = 0.12, restitution = 0, color = TEAL }
local tilt = kugi.hinge { part = beam, min = -26, max = 0 }
stage("seesaw", "which throws a ball on the seesaw,", 5.6, 11.3, function()
  return tilt.angle < -3
end)

local gate = kugi.box { name = "sluice", x = 4.8, y = 6.5, width = 0.2, height = 1.1, mass = 0.4 }
gate.color, gate.friction = RED, 0.05
local lift = kugi.slider { part = gate, angle = 90, min = 0, max = 1.5 }
local chain = kugi.chain {
  from = beam,
  from_at = { -2.6, 0 },
  to = gate,
  to_at = { 0, 0.55 },
  links = 8,
  mass = 0.4,
  thickness = 0.14,
  color = STEEL,
}
for _, link in ipairs(chain.links) do
  link.drag = 2
end
stage("chain", "which pulls the chain,", 2.6, 8.9, function()
  return lift.offset > 0.3
end)

-- The ground floor, from left to right ------------------------------------------------------------

rail { { 0, 6.82 }, { 5.4, 5.68 } }
local marbles = {}
for i = 0, 20 do
  local x = 4.45 - 0.42 * (i % 9) - 0.2 * math.floor(i / 9)
  marbles[i + 1] = kugi.ball {
    x = about(x, 0.01),
    y = 6.2 + 0.21 * (4.45 - x) + 0.38 * math.floor(i / 9),
    radius = 0.18,
    mass = 0.15,
    friction = 0.1,
    rolling = 0.01,
    color = RAINBOW[i % #RAINBOW + 1],
  }
end
for i = 0, 6 do
  local x, y = 5.5 + 0.75 * i, 5.55 - 0.16 * i
  local bar = rail({ { x, y }, { x + 0.6, y - 0.06 } }, RAINBOW[i + 1])
  bar.sound = { voice = "bell", pitch = 1760 / (1 + i / 6), volume = 0.15 }
end
stage("marbles", "which lets out the marbles,", 5.4, 4.4, function()
  return marbles[1].x > 5.5
end)

stand(10.9, 3, FLOOR)
local wheel = kugi.peg { name = "wheel", x = 10.9, y = 3, radius = 0.55, mass = 1, drag = 0.6 }
wheel.color = WOOD
for angle = 0, 315, 45 do
  local points = { { 0.5, 0 }, { 1.05, 0 }, { 1.35, 0.3 } }
  kugi.wall { parent = wheel, angle = angle, points = points, thickness = 0.09, color = TEAL }
end
local axle = kugi.hinge { part = wheel }
paint(kugi.arc, { parent = wheel, radius = 1.05, thickness = 0.08, color = TEAL })
rail { { 7, FLOOR + 0.5 }, { 7, FLOOR }, { 15.2, FLOOR }, { 15.2, 3.3 }, { 16.92, 3.3 } }
stage("wheel", "which turn the wheel,", 7, 2.6, function()
  return axle.angle < -20
end)

local ram = kugi.box { name = "piston", x = 14.6, y = 3.75, width = 1.6, height = 0.36, mass = 0.2 }
ram.color = STEEL
local stroke = kugi.slider { part = ram }
kugi.link { from = wheel, from_at = { -0.43, -0.1 }, to = ram, to_at = { -0.7, 0 }, color = CHALK }
stage("crank", "which works the crank,", 13.6, 4.7, function()
  return stroke.offset > 0.3
end)

local roller =
  kugi.ball { name = "roller", x = 16.2, y = 3.8, radius = 0.42, mass = 0.8, color = RED }
kugi.chain {
  from = { 17.15, 3.3 },
  to = { 23, 2.3 },
  links = 16,
  length = 5.97,
  mass = 3,
  thickness = 0.14,
  color = WOOD,
}
rail { { 23.23, FLOOR }, { 23.23, 2.24 }, { 25, 2.15 } }
stage("bridge", "which sends a ball over the bridge,", 19.2, 4.4, function()
  return roller.x > 17.3
end)

for _, x in ipairs { 27, 30.4 } do
  paint(kugi.wall, { points = { { x, FLOOR }, { x, 5 } }, thickness = 0.14, color = STRUT })
end
latch("sign latch", 25.4, 2.1, 1, 0.15)
local sign = kugi.box { name = "sign", x = 28.7, y = 1.85, width = 4.4, height = 1.4, mass = 0.5 }
sign.color = RED
kugi.wall { parent = sign, points = { { -2.95, -0.61 }, { -2.2, -0.61 } }, thickness = 0.16 }
local words = kugi.label { parent = sign, size = 0.8, color = CHALK }
local rise = kugi.slider { part = sign, angle = 90, min = -0.1, max = 2.6, visible = false }
for i = -2, 2 do
  local balloon = kugi.ball { x = 28.7 + i, y = 4.6 - 0.12 * i * i, radius = 0.42, mass = 0.1 }
  balloon.gravity_scale, balloon.drag, balloon.color = -1.4, 1.5, RAINBOW[i + 4]
  kugi.link { from = sign, from_at = { i, 0.7 }, to = balloon, rope = true, color = CHALK }
end
stage("balloons", "which lets the balloons go.", 23.2, 4.4, function()
  return rise.offset > 0.5
end)

-- The lamps ---------------------------------------------------------------------------------------

local state = kugi.state
state.began = state.began or {}

local function celebrate()
  for i, color in ipairs(RAINBOW) do
    kugi.burst { x = sign.x + (i - 4) * 0.7, y = sign.y, color = color }
    kugi.sound { voice = "bell", pitch = 220 * (i + 1), volume = 0.3 }
    kugi.wait(0.12)
  end
end

kugi.on("tick", function()
  if not state.ended and rise.offset > 2.5 then
    state.ended = kugi.time()
    kugi.task(celebrate)
  end
  words.text = state.ended and "THE END" or "?"
  for i, each in ipairs(stages) do
    if not state.began[each.name] and each.has_begun() then
      state.began[each.name] = kugi.time()
      kugi.sound { voice = "bell", pitch = 330 * 2 ^ (i / 6), volume = 0.3 }
    end
    local is_lit = state.began[each.name] ~= nil
    if is_lit then
      caption.text = each.story
    end
    each.lamp.color = is_lit and GOLD or STRUT
    each.number.color, each.label.color = is_lit and PAPER or DIM, is_lit and CHALK or DIM
  end
end)

-- Two balls and a wall count out the digits of pi.
-- With one ball 100^n times heavier, the collisions number pi times 10^n (Galperin, 2003).
local digits = math.floor(kugi.param { name = "digits", default = 3, min = 1, max = 6 })

local MASS, SPEED, AXIS = 100 ^ (digits - 1), 2.5, 3
local INK, AMBER, BLUE = "#e8e6df", "#ffb347", "#58b6f0"

kugi.board {
  title = "Pi",
  width = 24,
  height = 16,
  gravity = 0,
  edges = "box",
  restitution = 1,
  friction = 0,
  background = "#14161c",
  locked = true,
}

-- The balls slide like beads on a wire.
kugi.wall { points = { { 1.5, AXIS }, { 23.5, AXIS } }, color = "#ffffff24", solid = false }
local wall = kugi.box { x = 1, y = AXIS, width = 1, height = 4, color = "#8f9bb3" }
local light = kugi.ball { name = "light", x = 3.5, y = AXIS, radius = 0.5, color = AMBER }
local heavy =
  kugi.ball { name = "heavy", x = 12, y = AXIS, radius = 1.5, color = BLUE, mass = MASS }
kugi.label { parent = light, y = 1, text = "1 kg", size = 0.5, color = AMBER }
kugi.label { parent = heavy, y = 2, text = ("%.0f kg"):format(MASS), size = 0.5, color = BLUE }

kugi.label { x = 1, y = 14.3, text = "COLLISIONS", size = 0.8, align = "left", color = "#8f9bb3" }
local counter = kugi.label { x = 0.9, y = 11.9, size = 3.6, align = "left", color = INK }
kugi.label { x = 1, y = 9.3, text = "π = 3.14159…", size = 1.1, align = "left", color = AMBER }

-- Plotted as (√mass × velocity) of each ball, the state stays on a circle, as energy is kept.
-- Each collision is a chord that cuts off the same angle, and that is where pi comes in.
local dial =
  kugi.arc { x = 18.5, y = 11, radius = 4, thickness = 0.08, color = BLUE, solid = false }
local trace = kugi.wall { parent = dial, points = { { -4, 0 }, { 4, 0 } }, solid = false }
trace.color = AMBER .. "b0"
local dot = kugi.peg { parent = dial, radius = 0.18, color = AMBER, glow = true, solid = false }

local state = kugi.state
local every = math.floor(10 ^ (digits - 2.5)) * 2 + 1 -- no more chords than can be told apart

local function count(a, b)
  if a ~= light and b ~= light then
    return
  end
  state.collisions = state.collisions + 1
  if state.collisions % every == 0 then
    local chord = { 4 * heavy.vx / SPEED, 4 * light.vx / SPEED / math.sqrt(MASS) }
    table.insert(light.data.chords, chord)
  end
end

local function begin()
  light.x, light.y, light.vx, light.vy = 3.5, AXIS, 0, 0
  heavy.x, heavy.y, heavy.vx, heavy.vy = 12, AXIS, -SPEED, 0
  state.collisions, state.began, state.digits = 0, kugi.time(), digits
  light.data.chords = { { -4, 0 } }
end

wall.on_hit = count
kugi.on("collide", count)
kugi.on("start", function()
  if state.digits ~= digits then -- a reload keeps the count, unless the parameter has changed
    begin()
  end
end)
kugi.on("tick", function()
  if heavy.x > 22 or kugi.time() > state.began + 20 then
    state.result = state.collisions
    begin()
  end
  local chords = light.data.chords
  counter.text = state.collisions
  dot.x, dot.y = table.unpack(chords[#chords])
  trace.visible = #chords > 1
  if #chords > 1 then
    trace.points = chords
  end
end)

--- Constructors and handles: defaults, reading and writing, removal, and what is refused.
local case = require "case"
local passes, same, refused = case.passes, case.same, case.refused

local LINE, TRIANGLE = { { 0, 0 }, { 1, 0 } }, { { 0, 0 }, { 1, 0 }, { 0, 1 } }

local function write(thing, name, value)
  thing[name] = value
end

local function with(base, more)
  local all = {}
  for _, fields in ipairs { base, more } do
    for name, value in pairs(fields) do
      all[name] = value
    end
  end
  return all
end

-- stylua: ignore start
local HANDLE = { name = "n", tag = "t", data = { 1 } }
local PART = with(HANDLE, {
  color = "#123", visible = false, glow = true, solid = false, enabled = false, restitution = 0.3,
  friction = 0.7, kick = 0.1, surface_speed = -0.1, score = 2.5, sound = { pitch = 100 },
  on_hit = type, on_tick = type, behaviours = { {} },
})
local PLACED = with(PART, { x = 0.1, y = 0.7, angle = 400.1 })
local REGION = with(PLACED, { width = 0.3, height = 0.7, on_enter = type, on_leave = type })
--- For each kind, a value for each field that is not its default.
local SAMPLES = {
  ball = with(HANDLE, { x = 0.1, y = 0.7, vx = 0.3, vy = -0.3, spin = 0.1, radius = 0.3, mass = 3,
    restitution = 0.3, friction = 0.3, drag = 0.3, color = { 0.1, 0.2, 0.3 }, trail = 0.7 }),
  peg = with(PLACED, { radius = 0.3, path = math.abs }),
  wall = with(PLACED, { points = TRIANGLE, closed = true, thickness = 0.3, one_way = true }),
  polygon = with(PLACED, { points = { { 0, 0 }, { 0, 2 }, { 2, 2 }, { 2, 0 } } }),
  box = with(PLACED, { width = 0.3, height = 0.7 }),
  arc = with(PLACED, { radius = 0.3, from = -10, to = 700, thickness = 0.1 }),
  bumper = with(PLACED, { radius = 0.3 }),
  booster = with(PLACED, { radius = 0.3, vx = 1, vy = 2, add = true }),
  spinner = with(PLACED, { arms = 3, length = 0.3, thickness = 0.3, inertia = 3, damping = 3, spin = 7, motor = 7 }),
  shield = with(PART, { radius = 0.3, distance = 0.3, phase = 0.3 }),
  car = with(PLACED, { angle = 180, heading = "west", length = 3, width = 0.3, mass = 3, vx = 0.1,
    vy = 0.3, thrust = 0.3, rolling = 0.3, skid = 0.7 }),
  flipper = with(PLACED, { length = 3, thickness = 0.1, swing = -30, speed = 70, key = "z", pressed = true }),
  sensor = REGION,
  pocket = REGION,
  emitter = with(PLACED, { rate = 0.3, count = 3, spread = 0.3, vx = 1, vy = 2, ball = { mass = 2 }, on_emit = type }),
  label = with(PLACED, { text = "a\nb", size = 0.3, align = "left", screen = true }),
}
-- stylua: ignore end

local function make(kind, fields)
  local needed = {
    wall = { points = LINE },
    polygon = { points = TRIANGLE },
    shield = kind == "shield" and { around = kugi.peg { x = 3 } },
  }
  return kugi[kind](with(needed[kind] or {}, fields or {}))
end

local function check_reads(thing, fields)
  for name, value in pairs(fields) do
    same({ thing.kind, name, thing[name] }, { thing.kind, name, value })
  end
end

passes("every field of every kind reads what it was made with or given, at any instant", function()
  local function round()
    for kind, fields in pairs(SAMPLES) do
      local made, written = make(kind, fields), make(kind)
      for name, value in pairs(fields) do
        written[name] = value
        check_reads(written, { [name] = value })
      end
      for _, thing in ipairs { made, written } do
        check_reads(thing, with(fields, { alive = true, kind = kind }))
        thing:remove()
        check_reads(thing, with(fields, { alive = false, kind = kind }))
      end
    end
  end
  round()
  local peg = kugi.peg { x = 8, y = 8, on_hit = round }
  kugi.ball { x = 8.1, y = 8.5 }
  return function()
    kugi.wait(0.3)
    assert(peg.hits > 0)
  end
end)

passes("a removed handle keeps its defaults, ignores writes, and is not its successor", function()
  kugi.board { ball_radius = 0.4 }
  local hub = kugi.peg { x = 1 }
  local peg, ball = kugi.peg { parent = hub }, kugi.ball { x = 5, y = 9 }
  hub:remove()
  ball:remove()
  return function()
    kugi.wait(0.1)
    local next_peg, next_ball = kugi.peg { x = 2 }, kugi.ball { x = 7, y = 9 }
    for _, gone in ipairs { hub, peg, ball } do
      gone.x, gone.name, gone.data = 9, "gone", { 1 }
      gone:remove()
      same({ gone.alive, gone.data, gone.name }, { false, {} })
    end
    ball:push(1, 1)
    same(
      { hub.x, peg.x, peg.radius, peg.visible, peg.hits, peg.parent },
      { 1, 0, 0.3, true, 0, hub }
    )
    same({ next_peg.x, next_ball.x, next_ball.vx, ball.x, ball.vx }, { 2, 7, 0, 5, 0 })
    assert(hub.id < peg.id and peg.id < ball.id and ball.id < next_peg.id)
    refused("has been removed", kugi.peg, { parent = hub })
  end
end)

for _, scale in ipairs { 1, 0.0275, 250 } do
  passes("default lengths and speeds at scale " .. scale, function()
    local board = kugi.board { ball_radius = 0.2 * scale }
    local lengths = {
      [board] = { width = 16, height = 24, max_speed = 1000 },
      [make "ball"] = { radius = 0.2 },
      [make "peg"] = { radius = 0.15 },
      [make "bumper"] = { radius = 0.6, kick = 5 },
      [make "spinner"] = { length = 1, thickness = 0.1 },
      [make "car"] = { length = 2, width = 1 },
    }
    for thing, fields in pairs(lengths) do
      for name, length in pairs(fields) do
        same(thing[name] / scale, length, 1e-9)
      end
    end
  end)
end

passes("the other defaults", function()
  local of_balls = { restitution = 0.5, friction = 0.1, drag = 0 }
  check_reads(kugi.board(), with(of_balls, { gravity = 10, edges = "sides" }))
  check_reads(make "ball", with(of_balls, { mass = 1, speed = 0 }))
  check_reads(make "wall", { x = 0, y = 0, thickness = 0 })
  check_reads(make "arc", { from = 0, to = 360, thickness = 0 })
  check_reads(make "bumper", { score = 10 })
  check_reads(make "booster", { add = false })
  check_reads(make "spinner", { arms = 4, inertia = 1, damping = 0.2 })
  check_reads(make("car", { rolling = 0.5 }), { heading = "east", mass = 1, thrust = 0, skid = 10 })
  check_reads(make "emitter", { rate = 1, spread = 0, angle = -90 })
end)

passes("the board's fields can be written, and balls take their defaults from it", function()
  local board = kugi.board {}
  local fields = { title = "t", width = 3, height = 4, gravity = { x = 1, y = 2 }, edges = "box" }
  local of_balls = { restitution = 0.3, friction = 0.4, drag = 0.5 }
  fields = with(with(fields, of_balls), { background = "red", max_speed = 9, ball_radius = 0.3 })
  for name, value in pairs(fields) do
    board[name] = value
  end
  check_reads(kugi.board(), fields)
  check_reads(kugi.ball {}, with(of_balls, { radius = 0.3 }))
  refused("only once", kugi.board, {})
  refused("cannot be removed", board.remove, board)
end)

passes("colours and other spellings", function()
  for _, color in ipairs { "#fa0", "#ffaa00", "#ffaa0080", "gold", { 1, 0, 0 }, { 1, 0, 0, 0.5 } } do
    same(kugi.peg { colour = color }.color, color)
  end
  for _, color in ipairs { "#ff", "fa0", "", 7, { 1, 0 }, { 255, 0, 0 }, { 1, 0, 0, 1, 1 } } do
    refused("'color' must be a colour", kugi.peg, { color = color })
  end
  same(kugi.peg { behaviors = { {} } }.behaviours, { {} })
  refused("twice", kugi.peg, { color = "red", colour = "red" })
end)

passes("push, clone and speed", function()
  local ball =
    kugi.ball { x = 1, mass = 2, name = "one", tag = "t", color = "red", data = { n = 1 } }
  ball:push(6, 8)
  local twin = ball:clone { x = 3 }
  twin.data.n = 2
  check_reads(ball, { vx = 3, vy = 4, speed = 5, data = { n = 1 } })
  check_reads(twin, { x = 3, speed = 5, mass = 2, tag = "t", color = "red" })
  same(twin.name, nil)
end)

passes("a write wakes the balls that it affects", function()
  local floors, balls = {}, {}
  for i = 1, 4 do
    floors[i], balls[i] = kugi.box { x = 3 * i, y = 9.5 }, kugi.ball { x = 3 * i, y = 10.2 }
  end
  return function()
    kugi.wait(2)
    for i, change in ipairs {
      { "y", 2 },
      { "solid", false },
      { "enabled", false },
      { "height", 0.1 },
    } do
      write(floors[i], table.unpack(change))
    end
    kugi.wait(0.25)
    for _, ball in ipairs(balls) do
      assert(ball.y < 10)
    end
  end
end)

passes("a disc becomes a rectangle again", function()
  local sensor = kugi.sensor { radius = 2 }
  sensor.width = sensor.width
  same(sensor.radius, nil)
end)

passes("wrong fields are named, and change nothing", function()
  local peg, ball = kugi.peg { radius = 2 }, kugi.ball {}
  local wrong = {
    ["did you mean 'radius'?"] = { "raduis", 1 },
    ["'radius' must be more than 0, not 0"] = { "radius", 0 },
    ["'x' must be a finite number, not NaN"] = { "x", 0 / 0 },
    ["'y' must be a finite number"] = { "y", math.huge },
    ["'y' must be a number, not \"1\""] = { "y", "1" },
    ["'restitution' must be 0 or more"] = { "restitution", -0.5 },
    ["'solid' must be true or false"] = { "solid", 0 },
    ["'hits' is read-only"] = { "hits", 0 },
    ["'on_hit' must be a function"] = { "on_hit", {} },
    ["'parent' must be a part or ball"] = { "parent", "hub" },
    ["'name' must be at most 200 bytes"] = { "name", ("x"):rep(201) },
    ["did you mean 'gold'?"] = { "color", "glod" },
    ["did you mean 'on_hit'?"] = { "behaviours", { { on_hti = type } } },
    ["is a function; call it"] = { "behaviours", { type } },
  }
  for message, field in pairs(wrong) do
    refused(message, kugi.peg, { [field[1]] = field[2] })
    refused(message, write, peg, field[1], field[2])
  end
  refused("own 'parent'", write, peg, "parent", peg)
  refused("'speed' is read-only", write, ball, "speed", 1)
  refused("with a colon", ball.push, 1, 2)
  refused("takes named fields", kugi.peg, { 1, 2 })
  refused("takes one table", kugi.peg, 1, 2)
  refused("needs the field 'points'", kugi.wall, {})
  refused("point 2", kugi.wall, { points = { { 0, 0 }, { 1 } } })
  refused("one line", kugi.polygon, { points = { { 0, 0 }, { 1, 1 }, { 2, 2 } } })
  refused("did you mean 'north'?", kugi.car, { heading = "nort" })
  refused("did you mean 'mass'?", kugi.emitter, { ball = { mas = 1 } })
  refused("'length' must be more than 0", kugi.flipper, { length = 0 })
  refused("before any part", kugi.board, {})
  refused("did you mean 'seconds'?", kugi.predict, { secnds = 1 })
  refused("limit of 600", kugi.predict, { seconds = 601 })
  refused("did you mean 'collide'?", kugi.on, "colide", type)
  refused("0 or more", kugi.after, -1, type)
  refused("only inside a kugi.task", kugi.wait, 1)
  refused("a small letter or a digit", kugi.key_down, "tab")
  same({ kugi.parts(), peg.radius, peg.x }, { { peg }, 2, 0 })
  refused("follow from its orbit", write, kugi.shield { around = peg }, "x", 5)
end)

passes("a table may remove a thing while the engine reads it", function()
  local victim
  local sly = setmetatable({}, {
    __index = function()
      victim:remove()
      return 1
    end,
  })
  victim = kugi.wall { points = LINE }
  victim.points = { { 0, 0 }, sly }
  same({ victim.alive, victim.points }, { false, LINE })
  victim = kugi.peg {}
  refused("has been removed", kugi.wall, { parent = victim, points = { { 0, 0 }, sly } })
end)

passes("a table that has served as a metatable is read like any other", function()
  local function meta(fields)
    setmetatable({}, fields)
    return fields
  end
  local ball = kugi.ball(meta { x = 3, data = meta { mine = 1 } })
  same(ball:clone().data, { mine = 1 })
  kugi.peg { behaviours = meta { meta {} } }
  kugi.board().gravity = meta { x = 2 }
  local timer = kugi.after(1, type)
  getmetatable(timer).__call = function()
    return 7
  end
  same(timer(), 7)
end)

passes("a defined kind is checked like a native one", function()
  kugi.board { ball_radius = 0.4 }
  local gate = kugi.define {
    kind = "gate",
    base = "bumper",
    fields = { reach = 2, word = "a", list = {}, wired = false, score = 3 },
    scaled = { "reach" },
  }
  local a, b = gate { wired = 5, behaviours = { {} } }, gate {}
  a.list[1], a.on_hit, b.on_hit = 1, type, type
  check_reads(a, { kind = "gate", reach = 4, radius = 1.2, score = 3, wired = 5, list = { 1 } })
  check_reads(b, { word = "a", wired = false, list = {} })
  refused("gate has no field 'raech'; did you mean 'reach'?", gate, { raech = 1 })
  refused("gate: 'reach' must be a number", write, a, "reach", "far")
  refused("did you mean 'spinner'?", kugi.define, { kind = "k", base = "spiner" })
  refused("a short new name", kugi.define, { kind = "peg", base = "peg" })
  local clashes = { remove = "is a method", id = "read-only", on_enter = "is a callback" }
  for name, message in pairs(clashes) do
    refused(message, kugi.define, { kind = "k", base = gate, fields = { [name] = 1 } })
  end
end)

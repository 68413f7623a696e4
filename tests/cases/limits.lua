--- Past each limit a level gets an error that names it, however it gets there.
local case = require "case"
local ends, lasting = case.ends, case.lasting

local function forever(action)
  while true do
    action()
  end
end

local function nothing() end

local function open_board(size)
  return kugi.board { width = size, height = size, gravity = 0, edges = "none" }
end

local function zigzag(count)
  local points = {}
  for i = 1, count do
    points[i] = { i, i % 2 }
  end
  return points
end

--- A table with no entries that takes long to go through.
local function emptied()
  local hollow = {}
  for i = 1, 2e6 do
    hollow[i] = true
  end
  for i = 1, 2e6 do
    hollow[i] = nil
  end
  return hollow
end

ends("instructions while loading", "an endless loop", function()
  forever(nothing)
end)

--- Each body runs in a tick, and is given what `prepare` returned while loading.
local function spins(name, body, prepare)
  ends("instructions in one tick", name, function()
    local prepared = prepare and prepare()
    return function()
      forever(function()
        body(prepared)
      end)
    end
  end)
end

spins("a loop in pcall", function()
  pcall(forever, nothing)
end)

spins("a loop in a coroutine", function()
  coroutine.resume(coroutine.create(forever), nothing)
end)

spins("a loop in a metamethod that the engine calls", function()
  local point = setmetatable({}, {
    __index = function()
      forever(nothing)
    end,
  })
  pcall(kugi.wall, { points = { point, point } })
end)

spins("a table that is its own __call", function()
  local circular = {}
  table.unpack(circular, 1, 9e5)
  setmetatable(circular, { __call = circular })()
end)

spins("a pattern that backtracks", function()
  string.find(("a"):rep(200), ("a*"):rep(40) .. "b")
end)

spins("caught errors with hints", function()
  pcall(kugi.peg, { color = "mediumspringgren" })
  pcall(kugi.peg, { surface_speeed = 1 })
end)

spins("a table of fields that was once large", function(hollow)
  kugi.sound(hollow)
end, emptied)

spins("cloning data that was once large", function(ball)
  ball:clone():remove()
end, function()
  return kugi.ball { data = emptied() }
end)

local function many_pegs()
  open_board(200)
  for i = 1, 2e4 do
    kugi.peg { x = i % 200, y = math.floor(i / 200) }
  end
end

spins("predicting among many parts", function()
  kugi.predict { x = 0.5, y = 0.5, seconds = 0 }
end, many_pegs)

spins("predicting far ahead", function()
  kugi.predict { x = 8, y = 8, vx = 1e4, vy = 7e3, seconds = 600 }
end, function()
  kugi.board { edges = "box", restitution = 1, friction = 0 }
end)

spins("listing many parts", function()
  kugi.parts "none"
end, many_pegs)

spins("adjusting among many parts", function()
  kugi.adjust { from = { -1, -1 }, to = { 0, 0 } }
end, many_pegs)

spins("searching beside many tiny balls", function()
  kugi.balls_near(8, 20, 1)
end, function()
  open_board(24)
  for i = 1, 5e4 do
    kugi.ball { x = i % 250 / 200, y = math.floor(i / 250) / 200, radius = 1e-3 }
  end
end)

spins("changing a long wall", function(wall)
  wall.kick = 1 - wall.kick
end, function()
  return kugi.wall { points = zigzag(1e5), solid = false }
end)

spins("moving a long wall", function(wall)
  wall.x = 1 - wall.x
end, function()
  return kugi.wall { points = zigzag(1e4) }
end)

spins("tying a large family in a loop", function(hub)
  pcall(function()
    hub.parent = hub
  end)
end, function()
  local hub = kugi.peg {}
  for i = 1, 5e4 do
    kugi.peg { x = i, parent = hub }
  end
  return hub
end)

ends("instructions while loading", "adjustments that wait for many parts", function()
  for _ = 1, 1e5 do
    kugi.adjust { from = { -1, -1 }, to = { 0, 0 } }
  end
  many_pegs()
end)

ends("instructions in one tick", "listeners that do nothing, doubling", function()
  local count = 1
  kugi.every(0, function()
    for _ = 1, count do
      kugi.on("tick", math.abs)
    end
    count = 2 * count
  end)
  return lasting(1)
end)

ends("instructions in one tick", "an emitter that is never blocked", function()
  kugi.emitter { x = 8, y = 20, rate = 1e15 }.on_emit = function(_, ball)
    ball:remove()
  end
  return lasting(1)
end)

ends("stack overflow", "endless recursion", function()
  local function dive()
    return 1 + dive()
  end
  dive()
end)

ends("stack overflow", "a behaviour that makes its own like", function()
  local breed = {}
  function breed.on_create()
    kugi.peg { behaviours = { breed } }
  end
  breed.on_create()
end)

ends("stack overflow", "an emitter that emits from on_emit", function()
  local emitter = kugi.emitter { x = 8, y = 20 }
  function emitter.on_emit(self, ball)
    ball:remove()
    self:emit()
  end
  return lasting(1)
end)

ends("1 GB of Lua memory", "a memory bomb", function()
  local hoard, block = {}, ("x"):rep(2 ^ 24)
  forever(function()
    hoard[#hoard + 1] = block .. #hoard
  end)
end)

ends("1 GB of Lua memory", "a hoard of removed labels", function()
  local hoard, text = {}, ("x"):rep(1e4)
  kugi.every(0, function()
    for _ = 1, 5000 do
      hoard[#hoard + 1] = kugi.label { text = text }
      hoard[#hoard]:remove()
    end
  end)
  return lasting(1)
end)

ends("text limit", "labels that share one long string", function()
  local text = ("x"):rep(1e4)
  forever(function()
    kugi.label { text = text }
  end)
end)

ends("point limit", "walls that share one long list", function()
  local points = zigzag(1e5)
  forever(function()
    kugi.wall { points = points, solid = false }
  end)
end)

ends("nesting limit", "a long chain of parents", function()
  local last
  forever(function()
    last = kugi.peg { parent = last }
  end)
end)

ends("timer limit", "timers without end", function()
  forever(function()
    kugi.after(1, nothing)
  end)
end)

ends("pocket limit", "a pocket that is renamed for each ball", function()
  open_board(1000)
  local count = 0
  local function on_enter(self)
    count = count + 1
    self.name = "name " .. count
  end
  for x = 1, 999 do
    kugi.pocket { x = x, y = 5, radius = 0.1, on_enter = on_enter }
  end
  kugi.every(0, function()
    for x = 1, 999 do
      kugi.ball { x = x, y = 5.2, vy = -24 }
    end
  end)
  return lasting(10)
end)

ends("32 MB", "a long text for load", function()
  load((" "):rep(2 ^ 25 + 1))
end)

ends("limit of 20000 files", "requiring without end", function()
  for i = 1, math.huge do
    local _, why = pcall(require, "missing" .. i)
    assert(why:find "not found", why)
  end
end)

ends("100,000 points", "a wall that is too long", function()
  kugi.wall { points = zigzag(1e5 + 1) }
end)

ends("1000", "a spinner with too many arms", function()
  kugi.spinner { arms = 1001 }
end)

ends("no larger than 1e15", "a huge number", function()
  kugi.peg { x = 2e15 }
end)

ends("at least 1e-15", "a tiny number", function()
  kugi.peg { radius = 1e-16 }
end)

ends("10,000 bytes", "a long label", function()
  kugi.label { text = ("x"):rep(1e4 + 1) }
end)

ends("over the limit of 1,000", "too many behaviours", function()
  local behaviours = {}
  for i = 1, 1001 do
    behaviours[i] = {}
  end
  kugi.peg { behaviours = behaviours }
end)

ends("200 fields", "a kind with too many fields", function()
  local fields = {}
  for i = 1, 201 do
    fields["field" .. i] = 0
  end
  kugi.define { kind = "wide", base = "peg", fields = fields }
end)

ends("1,000 kinds", "kinds without end", function()
  forever(function()
    kugi.define { kind = "again", base = "peg" }
  end)
end)

ends("1,000 parameters", "parameters without end", function()
  for i = 1, math.huge do
    kugi.param { name = "p" .. i, default = 0 }
  end
end)

ends("overlap limit", "a spawn callback that adds a ball", function()
  kugi.on("spawn", function(ball)
    ball:clone()
  end)
  kugi.ball { x = 8, y = 8 }
end)

ends("overlap limit", "a giant ball over 10,000", function()
  open_board(100)
  for i = 0, 9999 do
    kugi.ball { x = i % 100, y = math.floor(i / 100) }
  end
  kugi.ball { x = 50, y = 50, radius = 40 }
end)

ends("speed limit", "a ball made too fast", function()
  kugi.ball { vx = 0.2 * 1.01e7 }
end)

ends("speed limit", "a ball struck too hard", function()
  case.space()
  kugi.ball { x = 1, y = 8, vx = 5e6, radius = 1, mass = 1e6 }
  kugi.ball { x = 8, y = 8 }
  return lasting(1)
end)

ends("turning limit", "a motor", function()
  kugi.spinner { motor = 1e15 }
end)

ends("turning limit", "a shield", function()
  kugi.shield { around = kugi.peg {} }.speed = -1e15
end)

ends("turning limit", "a path", function()
  kugi.box { path = require("paths").turn { speed = 1e15 } }
  return lasting(1)
end)

ends("step limit", "a tiny ball", function()
  kugi.ball { radius = 1e-6 }
end)

ends("step limit", "strong gravity", function()
  kugi.ball {}
  kugi.board().gravity = 1e6
end)

ends("event limit", "fast balls in a tight box", function()
  kugi.board { width = 0.4001, gravity = 0, restitution = 1, friction = 0 }
  for y = 1, 20 do
    kugi.ball { x = 0.20005, y = y, vx = 1e6 }
  end
  return lasting(1)
end)

ends("64 tables deep", "deep state", function()
  for _ = 1, 1e5 do
    kugi.state = { kugi.state }
  end
end)

ends("4,000,000 keys and values", "state that doubles by sharing", function()
  for _ = 1, 60 do
    kugi.state = { kugi.state, kugi.state }
  end
end)

ends("4,000,000 keys and values", "state that shares a table that was once large", function()
  local hollow = emptied()
  for i = 1, 1e6 do
    kugi.state[i] = hollow
  end
end)

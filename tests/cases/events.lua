--- Callbacks, timers, emitters, regions and look-ups: what happens, when, and in which order.
local case = require "case"
local passes, same, space = case.passes, case.same, case.space

local TICK = 1 / 120
local log = {}

--- A callback that logs a word.
local function says(word)
  return function()
    log[#log + 1] = word
  end
end

local function log_time()
  log[#log + 1] = kugi.time()
end

--- For a body to return: the log must read so after a time.
local function logs(seconds, expected)
  return function()
    kugi.wait(seconds)
    same(log, expected, 1e-9)
  end
end

passes("on_hit comes at the instant, after the bounce, kick, score and count", function()
  space()
  local other = kugi.ball { x = 0, y = 20, vx = 1 }
  kugi.ball { x = 1, y = 5, vx = 7 }
  kugi.peg { x = 3, y = 5, radius = 0.8, kick = 2, score = 4 }.on_hit = function(self, ball, hit)
    log = { hit, kugi.time(), other.x, ball.x, ball.vx, self.hits, kugi.score() }
  end
  local hit = { time = 1 / 7, x = 2.2, y = 5, nx = -1, ny = 0, speed = 7 }
  return logs(1, { hit, 1 / 7, 1 / 7, 2, -9, 1, 4 })
end)

passes("a kind's callbacks run first, then the behaviours in order, then the part's", function()
  space()
  local function behaviour(name)
    return { on_create = says("new " .. name), on_hit = says(name) }
  end
  local base =
    kugi.define { kind = "base", base = "peg", on_create = says "new", on_hit = says "base" }
  local kind = kugi.define { kind = "kind", base = base, on_hit = says "kind" }
  kind { x = 3, on_hit = says "own", behaviours = { behaviour "a", behaviour "b" } }
  kugi.ball { vx = 5 }
  return logs(1, { "new", "new a", "new b", "base", "kind", "a", "b", "own" })
end)

passes("a tick runs timers, listeners, on_tick and then paths, unless disabled", function()
  kugi.peg { on_tick = says "on_tick", path = says "path" }
  kugi.peg { on_tick = says "off", path = says "off", enabled = false }
  kugi.on("tick", function(dt)
    log[#log + 1] = dt
  end)
  kugi.on("start", function(reloaded)
    log = { reloaded }
  end)
  kugi.after(0, says "timer")
  return logs(0, { false, "timer", TICK, "on_tick", "path" })
end)

passes("two balls hit one peg at one instant, and its callback removes it and adds more", function()
  space()
  local left, right = kugi.ball { x = 6, y = 5, vx = 4 }, kugi.ball { x = 10, y = 5, vx = -4 }
  kugi.peg { x = 8, y = 5 }.on_hit = function(self)
    log[#log + 1] = "hit"
    self:remove()
    kugi.peg { x = 3, y = 9, name = "new", on_hit = says "new" }
    kugi.ball { x = 2, y = 9, vx = 5 }
  end
  return function()
    logs(1, { "hit", "new" })()
    same({ left.vx, right.vx, #kugi.balls(), kugi.parts() }, { -4, -4, 3, { kugi.find "new" } })
  end
end)

passes("a change to the ball in hand takes effect at once", function()
  space()
  local ball = kugi.ball { x = 1, y = 5, vx = 7 }
  kugi.peg { x = 3, y = 5, radius = 0.8 }.on_hit = function()
    ball.vx, ball.vy = 0, 7
  end
  return function()
    kugi.wait(1)
    same({ ball.x, ball.y }, { 2, 11 }, 1e-9)
  end
end)

passes("spawn, collide and lost", function()
  space()
  for _, event in ipairs { "spawn", "lost" } do
    kugi.on(event, function(ball)
      log[#log + 1] = { event, ball.name, ball.alive }
    end)
  end
  kugi.on("collide", function(a, b, hit)
    log[#log + 1] = { hit.time, hit.speed, hit.nx * (b.x - a.x) }
  end)
  kugi.ball { name = "a", x = 1, vx = 70 }
  kugi.ball { name = "b", x = 2.4 }
  local collision = { 1 / 70, 70, 0.4 }
  return logs(
    1,
    { { "spawn", "a", true }, { "spawn", "b", true }, collision, { "lost", "b", false } }
  )
end)

passes("which balls are lost", function()
  local board = kugi.board { edges = "none", gravity = 1e-6 }
  local kept = { { y = -0.19 }, { y = 1e6 }, { x = -23.9, y = 5 }, { x = 39.9, y = 5 } }
  for i, fields in ipairs(kept) do
    kept[i] = kugi.ball(fields)
  end
  for _, fields in ipairs { { x = 3, y = -0.21 }, { x = -24.5, y = 5 }, { x = 40.5, y = 5 } } do
    kugi.ball(fields)
  end
  return function()
    kugi.wait(0.1)
    same(kugi.balls(), kept)
    board.gravity = { x = -1e-6 }
    kugi.wait(0.1)
    same(kugi.balls(), { kept[1], kept[4] })
  end
end)

passes("the sides rise without end", function()
  space().edges = "sides"
  kugi.board().gravity = 1e-6
  local ball = kugi.ball { x = 15, y = 1e6, vx = 5 }
  return function()
    kugi.wait(1)
    same(ball.vx, -5, 1e-9)
  end
end)

passes("a sensor sees centres cross, but not a ball that is placed", function()
  space()
  local sensor = kugi.sensor { x = 3, y = 5, width = 2, height = 4 }
  sensor.on_enter, sensor.on_leave = log_time, log_time
  kugi.ball { x = 1, y = 5, vx = 7 }
  kugi.ball { x = 3, y = 4 }
  local placed = kugi.ball { x = 9, y = 6 }
  kugi.after(0.1, function()
    placed.x = 3
  end)
  return logs(1, { 1 / 7, 3 / 7 })
end)

passes("a pocket calls on_enter, scores, and takes the ball at that instant", function()
  space()
  local ball = kugi.ball { x = 1, y = 5, vx = 7 }
  kugi.pocket { x = 3, y = 5, radius = 1, score = 5, on_leave = says "left" }.on_enter = function(
    self
  )
    log = { ball.alive, self.hits, kugi.score() }
  end
  return function()
    logs(1, { true, 1, 5 })()
    same({ ball.alive, ball.x, kugi.score(-2) }, { false, 2, 3 }, 1e-9)
  end
end)

passes("an emitter keeps its rate from time 0, up to its count", function()
  kugi.emitter { x = 8, y = 20, rate = 4, count = 3, vy = -9, on_emit = log_time }
  return logs(2, { 0, 0.25, 0.5 })
end)

passes("a blocked emitter waits, with no backlog", function()
  space()
  local plug = kugi.peg { x = 8, y = 20 }
  kugi.emitter { x = 8, y = 20, rate = 2, vy = -9, on_emit = log_time }
  kugi.after(3.1, function()
    plug:remove()
  end)
  return logs(4, { 3.1, 3.6 })
end)

passes("emit, spread and the fields for each ball", function()
  space()
  local fields = { mass = 2, data = { n = 1 } }
  local emitter =
    kugi.emitter { x = 8, y = 9, rate = 0, spread = 2, angle = 0, vx = 1, ball = fields }
  local low, high = 9, 9
  for _ = 1, 200 do
    local ball = emitter:emit { vy = 3 }
    same({ ball.x, ball.vx, ball.vy, ball.mass, ball.data.n }, { 8, 1, 3, 2, 1 })
    low, high, ball.data.n = math.min(low, ball.y), math.max(high, ball.y), 2
    ball:remove()
  end
  assert(low >= 8 and low < 8.1 and high <= 10 and high > 9.9)
  emitter.spread = 0
  local first = emitter:emit()
  same(emitter:emit(), nil)
  return function()
    kugi.wait(2)
    same(kugi.balls(), { first })
  end
end)

passes("timers fire at the first tick at or after their time, and once a tick at most", function()
  kugi.after(0.1, log_time)
  kugi.after(0.101, log_time)
  kugi.after(0.15, log_time):cancel()
  kugi.after(0.2, function()
    kugi.after(0, log_time)
  end)
  kugi.after(0.5, function()
    local timer = kugi.every(0.001, log_time)
    kugi.after(2.5 * TICK, function()
      timer:cancel()
    end)
  end)
  return logs(1, { 0.1, 13 * TICK, 25 * TICK, 61 * TICK, 62 * TICK, 63 * TICK })
end)

passes("a repeating timer does not drift, and a task can be cancelled", function()
  local calls = 0
  kugi.every(0.013, function()
    calls = calls + 1
  end)
  local task = kugi.task(function()
    while true do
      log_time()
      kugi.wait(0.25)
    end
  end)
  kugi.after(0.6, function()
    task:cancel()
  end)
  return function()
    logs(13.005, { 0, 0.25, 0.5 })()
    same(calls, 1000)
  end
end)

passes("look-ups go by id, whatever was removed before", function()
  space()
  local old = { kugi.ball {}, kugi.ball { x = 1 }, kugi.peg { name = "p" }, kugi.peg {} }
  local ball, peg = kugi.ball { x = 5, y = 5, tag = "t" }, kugi.peg { name = "p", tag = "t" }
  same(kugi.find "p", old[3])
  for _, thing in ipairs(old) do
    thing:remove()
  end
  return function()
    kugi.wait(0.1)
    local near, far = kugi.ball { x = 6, y = 5, tag = "t" }, kugi.ball { x = 5, y = 6.1 }
    local box = kugi.box { x = 12 }
    same({ kugi.balls(), kugi.balls "t" }, { { ball, near, far }, { ball, near } })
    same({ kugi.parts(), kugi.parts "t", kugi.find "p" }, { { peg, box }, { peg }, peg })
    same(kugi.balls_near(5, 5, 1), { ball, near })
    peg.name = "q"
    assert(kugi.find "q" == peg and kugi.find "p" == nil)
  end
end)

passes("predict gives the real path, and touches nothing", function()
  local bumper = kugi.bumper { x = 8, y = 10, on_hit = says "hit" }
  local wall = kugi.wall { points = { { 0, 4 }, { 16, 6 } } }
  local points = kugi.predict { x = 8.2, y = 12, vx = 0.3, seconds = 3 }
  local first = kugi.predict { x = 8.2, y = 12, vx = 0.3, bounces = 0 }
  local ball = kugi.ball { x = 8.2, y = 12, vx = 0.3 }
  same({ log, bumper.hits, kugi.score(), ball.id }, { {}, 0, 0, wall.id + 1 })
  same(math.sqrt((first[#first].x - 8) ^ 2 + (first[#first].y - 10) ^ 2), 0.8, 1e-9)
  return function()
    kugi.wait(3)
    assert(bumper.hits > 0 and wall.hits > 0)
    same(points[#points], { ball.x, ball.y }, 1e-9)
  end
end)

passes("with no window there is no input", function()
  kugi.board { width = 6, height = 8 }
  same(
    { kugi.mode, kugi.key_down "left", kugi.key_down "7", kugi.pointer() },
    { "play", false, false, 3, 4 }
  )
end)

passes("adjust moves the part that was declared there, before or after it", function()
  kugi.adjust { from = { 1, 1 }, to = { 5, 6 } }
  local a, b = kugi.peg { x = 1, y = 1 }, kugi.peg { x = 2, y = 2 }
  kugi.adjust { from = { 2, 2 }, to = { 7, 8 } }
  return function()
    same({ a.x, a.y, b.x, b.y }, { 5, 6, 7, 8 })
  end
end)

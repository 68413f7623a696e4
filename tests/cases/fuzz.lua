--- Makes random calls, sound and unsound, from every callback. The seed decides which.
--- Calls may fail, but nothing may panic, hang or stop being a number.

--- With 1, numbers run to the ends of their range.
local wild = kugi.param { name = "wild", default = 0 } == 1
local random = math.random

local function words(text)
  local list = {}
  for word in text:gmatch "%S+" do
    list[#list + 1] = word
  end
  return list
end

local function pick(list)
  return list[random(#list)]
end

local KINDS = words [[ball ball ball ball peg wall polygon box arc bumper booster spinner shield car
  flipper sensor pocket emitter label hinge hinge slider link link chain]]
local NUMBERS =
  words [[x y x y x y vx vy angle spin radius mass drag friction kick surface_speed score
  width height length thickness from to inertia damping motor distance speed phase thrust rolling skid
  rate spread size swing max_speed min max torque force spring gravity_scale ax ay rotation]]
local OTHERS =
  words [[name tag data parent around color visible solid enabled restitution sound path
  behaviours on_hit on_tick on_enter on_leave on_emit points closed one_way arms heading count ball
  text trail edges gravity id alive hits remove part group ignores rope from_at]]
local EXTREMES = { 0, 1e-15, 1e-7, 1e-3, 1e3, 1e7, 1e15, -1e15 }

local things, allowance = { kugi.board { width = 8, height = 8, edges = "box" } }, 0
local act

local function number()
  return wild and random() < 0.1 and pick(EXTREMES)
    or random() < 0.3 and random(0, 8)
    or 8 * random()
end

--- Mostly one of the latest, which is likely to be alive.
local function thing()
  return things[random(random() < 0.8 and math.max(1, #things - 12) or 1, #things)]
end

local function point()
  local meddler = {
    __index = function()
      act()
    end,
  }
  return setmetatable({ number() - 4, number() - 4 }, random() < 0.1 and meddler or nil)
end

local function callback(...)
  for _, given in ipairs { ... } do
    if type(given) == "userdata" and random() < 0.3 then
      things[#things + 1] = given
    end
  end
  act()
end

local function path(t)
  act()
  return math.sin(3 * t), t % 1, 90 * t
end

local function anything()
  local junk =
    { 0 / 0, math.huge, -1, math.mininteger, "", "\255", "a\0b", {}, { {} }, kugi, callback }
  local plain = { true, false, 0.5, 1, "red", "north", "box", "none", "z", "bell", thing() }
  return pick(random() < 0.3 and junk or plain)
end

local function field()
  local name = pick(random() < 0.5 and NUMBERS or OTHERS)
  if random() < 0.1 then
    return name, anything()
  elseif name == "parent" or name == "around" or name == "part" then
    return name, thing()
  elseif name == "ignores" then
    return name, { pick { "red", "north" } }
  elseif name == "points" then
    return name, { point(), point(), point(), point() }
  elseif name == "behaviours" then
    return name, { { on_create = callback, on_hit = callback } }
  elseif name == "path" or name:find "^on_" then
    return name, name == "path" and path or callback
  end
  for _, known in ipairs(NUMBERS) do
    if known == name then
      return name, number()
    end
  end
  return name, anything()
end

local function joint(kind)
  local function place()
    return random() < 0.7 and thing() or { number(), number() }
  end
  if kind == "link" or kind == "chain" then
    return { from = place(), to = place(), links = kind == "chain" and random(4) or nil }
  end
  local body = random() < 0.5 and thing() or kugi.box { x = number(), y = number(), mass = 1 }
  return { part = body, to = random() < 0.5 and thing() or nil }
end

local function fields(kind)
  local given = { x = number(), y = number() }
  if kind and ("hinge slider link chain"):find(kind, 1, true) then
    return joint(kind)
  elseif kind and ("peg wall polygon box arc"):find(kind, 1, true) and random() < 0.5 then
    given.mass = number()
  end
  if kind == "wall" or kind == "polygon" then
    given.points = { point(), point(), point() }
  elseif kind == "ball" or kind == "car" then
    given.vx, given.vy = 3 * number() - 12, 3 * number() - 12
  end
  given.around = kind == "shield" and thing() or nil
  given.on_hit = kind ~= "ball" and callback or nil
  given.on_enter = (kind == "sensor" or kind == "pocket") and callback or nil
  while random() < 0.3 do
    local name, value = field()
    given[name] = value
  end
  return given
end

local function make()
  local kind = pick(KINDS)
  local made = kugi[kind](fields(kind))
  things[#things + 1] = made
end

local function write()
  local name, value = field()
  thing()[name] = value
end

local function call()
  local it = thing()
  local method = pick { "remove", "remove", "remove", "clone", "emit", "push", "balls" }
  it[method](it, method == "push" and number() or fields "ball", number())
end

local function other()
  local calls = {
    { "balls_near", number(), number(), number() },
    { "predict", { x = number(), y = number(), vx = number(), seconds = 0.2 } },
    { "camera", { follow = thing() } },
    { "adjust", { from = { random(0, 8), random(0, 8) }, to = point() } },
    { "define", { kind = "k", base = pick(KINDS), fields = fields() } },
    { pick { "after", "task", "find", "parts", "score", "sound", "burst" }, anything(), callback },
  }
  local chosen = pick(calls)
  kugi[chosen[1]](table.unpack(chosen, 2))
end

function act()
  if allowance > 0 then
    allowance = allowance - 1
    local ok, why = pcall(pick { make, write, write, write, write, write, call, call, other })
    assert(ok or why:find "^[^\n]+%.lua:%d+: ", why)
    kugi.state.done = (kugi.state.done or 0) + (ok and 1 or 0)
  end
end

local function check_numbers()
  for _, list in ipairs { kugi.balls(), kugi.parts() } do
    for _, it in ipairs(list) do
      local sum = it.x + it.y + (it.kind == "ball" and it.speed + it.spin or it.angle)
      assert(it.alive and sum - sum == 0, it.kind .. " is not a number")
    end
  end
end

for _, event in ipairs { "spawn", "collide", "lost" } do
  kugi.on(event, callback)
end
kugi.on("tick", function()
  check_numbers()
  allowance = 8
  act()
  act()
end)
allowance = 100
while allowance > 0 do
  act()
end

--- Moves fields smoothly to new values: `tween(gate, { y = 9 }, { seconds = 2, ease = "out" })`.
local check = require "check"

---@alias tween.Ease "linear"|"in"|"out"|"in_out"|"back"|"bounce"|"elastic"

--- From the share of the time that has gone, to the share of the way.
local EASES = {
  linear = function(t)
    return t
  end,
  ["in"] = function(t)
    return t * t
  end,
  out = function(t)
    return t * (2 - t)
  end,
  in_out = function(t)
    return t * t * (3 - 2 * t)
  end,
  -- Goes a tenth too far, and comes back.
  back = function(t)
    return 1 + (t - 1) * (t - 1) * (2.7 * t - 1)
  end,
  -- A fall and three hops, each half as long as the last.
  bounce = function(t)
    local time, top, half = 2.75 * t, 0, 1
    while time > top + half and half > 1 / 8 do
      top, half = top + 1.5 * half, half / 2
    end
    return 1 - half * half + (time - top) * (time - top)
  end,
  elastic = function(t)
    return 1 - 2 ^ (-10 * t) * math.cos(6.5 * math.pi * t)
  end,
}
local EASE_NAMES = { "linear", "in", "out", "in_out", "back", "bounce", "elastic" }

--- For each thing with a tween, the tween that moves each field. Tables are never weak here.
local owners = {}

local function is_number(value)
  return type(value) == "number" and math.abs(value) < math.huge
end

--- A colour as `{ r, g, b, a }`, or nil. Only the engine knows the CSS names.
local function as_color(value)
  local digits = type(value) == "string" and value:match "^#(%x+)$"
  if digits and (#digits == 3 or #digits == 6 or #digits == 8) then
    value = {}
    for pair in (#digits == 3 and digits:gsub(".", "%0%0") or digits):gmatch ".." do
      value[#value + 1] = tonumber(pair, 16) / 255
    end
  end
  if type(value) == "table" and (#value == 3 or #value == 4) then
    local color = { value[1], value[2], value[3], value[4] or 1 }
    for index = 1, 4 do
      if not is_number(color[index]) or color[index] < 0 or color[index] > 1 then
        return nil
      end
    end
    return color
  end
end

--- A function from a share of the way to the value there, or nil if there is no way between them.
local function blend(from, to)
  if is_number(from) and is_number(to) then
    return function(share)
      return from + (to - from) * share
    end
  end
  from, to = as_color(from), as_color(to)
  if from and to then
    return function(share)
      local color = {}
      for index = 1, 4 do
        color[index] = math.max(0, math.min(from[index] + (to[index] - from[index]) * share, 1))
      end
      return color
    end
  end
end

local function write(thing, field, value)
  thing[field] = value
end

--- Fails unless the field can go to the target. Returns the name that the field goes by.
local function try(thing, field, target)
  local present, name = thing[field], tostring(field)
  if present == nil then
    error(("'%s' has no value to start from"):format(name), 0)
  elseif not blend(present, target) then
    local kinds = "two finite numbers, or two colours such as '#ff8800' or { 1, 0.5, 0 }"
    error(("'%s' must go between %s; neither may be a CSS name or function"):format(name, kinds), 0)
  elseif type(thing) ~= "userdata" then
    return field
  end
  -- The engine refuses a field that is read only, or a target that is out of range.
  thing[field] = target
  thing[field] = present
  return field == "colour" and "color" or field
end

--- Takes a field from the tween that has it, and stops that tween if it has no other.
local function release(run, field)
  run.targets[field], owners[run.thing][field] = nil, nil
  if next(owners[run.thing]) == nil then
    owners[run.thing] = nil
  end
  if next(run.targets) == nil and not run.is_ending then
    run.task:cancel()
  end
end

local function release_all(run)
  for field in pairs(run.targets) do
    release(run, field)
  end
end

local function play(run, start, ease, o)
  local thing, blends =
    run.thing, --[[@as any]]
    {}
  if o.delay > 0 and start > kugi.time() then
    kugi.wait(start - kugi.time())
  end
  for field, target in pairs(run.targets) do
    blends[field] = blend(thing[field], target)
  end
  local function is_alive()
    return type(run.thing) ~= "userdata" or thing.alive
  end
  -- The allowance keeps rounding from adding a tick.
  while is_alive() and kugi.time() < start + o.seconds - 1e-9 do
    local share = ease(o.seconds > 0 and math.max(kugi.time() - start, 0) / o.seconds or 0)
    if not is_number(share) then
      error("tween: 'ease' must return a finite number, not " .. tostring(share), 0)
    end
    for field in pairs(run.targets) do
      if blends[field] then
        -- A field holds still at a value that it refuses, such as a radius that overshoots 0.
        pcall(write, thing, field, blends[field](share))
      end
    end
    kugi.wait()
  end
  local has_arrived = is_alive() and next(run.targets) ~= nil
  for field, target in pairs(run.targets) do
    thing[field] = target
  end
  run.is_ending = true
  release_all(run)
  if has_arrived and o.on_done then
    o.on_done(thing)
  end
end

---@class tween.Options
---@field seconds? number How long it takes. Default 1.
---@field ease? tween.Ease|fun(t: number): number A function goes from 0 to 1. Default "in_out".
---@field delay? number Seconds before it starts, from the values that the fields have then.
---@field on_done? fun(thing: any) Called at the end, unless it was cancelled, replaced or removed.

--- Starts a tween. It takes its fields from any older tween at once, even if it has a `delay`.
---@param thing kugi.Handle|table A handle or a plain table.
---@param targets table<any, number|kugi.Color> The value that each field ends on. No CSS names.
---@param options? tween.Options
---@return kugi.Timer timer Its `cancel` leaves the fields where they are.
return function(thing, targets, options)
  if type(thing) ~= "userdata" and type(thing) ~= "table" then
    error("tween: it takes a handle or a table first, not " .. type(thing), 2)
  elseif type(targets) ~= "table" or next(targets) == nil then
    error("tween: it takes a table of fields second, such as { y = 9 }", 2)
  end
  local is_custom = type(options) == "table" and type(options.ease) == "function"
  local o = check("tween", options, {
    seconds = { "number", default = 1, min = 0 },
    ease = is_custom and { "function" } or { "string", default = "in_out", choices = EASE_NAMES },
    delay = { "number", default = 0, min = 0 },
    on_done = { "function" },
  })
  local run = { thing = thing, targets = {} }
  for field, target in pairs(targets) do
    local is_good, result = pcall(try, thing, field, target)
    if not is_good then
      error("tween: " .. tostring(result):gsub("^.-%.lua:%d+: ", ""), 2)
    end
    run.targets[result] = target
  end

  local start = kugi.time() + o.delay
  run.task = kugi.task(function()
    play(run, start, EASES[o.ease] or o.ease, o)
  end)
  for field in pairs(run.targets) do
    if owners[thing] and owners[thing][field] then
      release(owners[thing][field], field)
    end
    owners[thing] = owners[thing] or {}
    owners[thing][field] = run
  end
  return {
    cancel = function()
      release_all(run)
    end,
  }
end

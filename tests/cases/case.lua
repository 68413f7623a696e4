--- Lets one file hold many small levels. `kugi sim FILE` lists them, and `--set case=N` runs one.

local wanted = kugi.param { name = "case", default = 0 }
local count = 0
local case = {}

--- A level that must end with an error that holds `message`, or must pass if that is empty.
--- `body` runs while loading, and may return a function to go on with as a task.
function case.ends(message, name, body)
  count = count + 1
  if wanted == 0 then
    print(count, message, name)
  elseif wanted == count then
    local rest = body()
    kugi.task(function()
      if rest then
        rest()
      end
      print "passed"
      kugi.stop()
    end)
  end
end

function case.passes(name, body)
  case.ends("", name, body)
end

--- For a body to return: it lets the level run.
function case.lasting(seconds)
  return function()
    kugi.wait(seconds)
  end
end

--- A board with no gravity, friction or edges, and elastic balls.
function case.space()
  return kugi.board { gravity = 0, friction = 0, restitution = 1, edges = "none" }
end

local function alike(a, b, tolerance)
  if type(a) == "number" and type(b) == "number" then
    return math.abs(a - b) <= tolerance
  elseif type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for key, value in pairs(b) do
    if not alike(a[key], value, tolerance) then
      return false
    end
  end
  return #a == #b
end

local function shown(value)
  if type(value) ~= "table" then
    return tostring(value)
  end
  local items = {}
  for key, item in pairs(value) do
    items[#items + 1] = (math.type(key) and "" or key .. " = ") .. shown(item)
  end
  return "{ " .. table.concat(items, ", ") .. " }"
end

--- Tables are compared by their contents, and numbers exactly unless there is a tolerance.
function case.same(actual, expected, tolerance)
  if not alike(actual, expected, tolerance or 0) then
    error(shown(actual) .. " is not " .. shown(expected), 2)
  end
end

--- Calls a function that must fail with `message`, at a file and line.
function case.refused(message, action, ...)
  local ok, why = pcall(action, ...)
  if ok or not (why:find "^[^\n]+%.lua:%d+: " and why:find(message, 1, true)) then
    error(("wanted an error with %q, not: %s"):format(message, ok and "none" or why), 2)
  end
end

return case

--- Checks a table of options, so that a mistake is an error at the line that made it.

---@alias check.Type
---| "number" # Any finite number.
---| "positive" # A number over 0.
---| "whole" # A whole number.
---| "boolean"
---| "string"
---| "function"
---| "table"
---| "handle" # A part or a ball.
---| "point" # `{ 1, 2 }` or `{ x = 1, y = 2 }`. It comes back as the latter.
---| "place" # A point or a handle.

---@class check.Rule
---@field [1] check.Type
---@field list? boolean Whether it is a list of one or more such values.
---@field default? any Its value if it is left out.
---@field required? boolean Whether it must be given.
---@field scaled? boolean Whether the default is a length or speed, which scales with `ball_radius`.
---@field min? number The least that a number may be.
---@field max? number The most that a number may be.
---@field choices? any[] The only values that it may have.

local function is_number(value)
  return type(value) == "number" and math.abs(value) < math.huge
end

local function as_point(value)
  if type(value) == "table" then
    local x, y = value.x or value[1], value.y or value[2]
    return is_number(x) and is_number(y) and { x = x, y = y } or nil
  end
end

local function of_type(name)
  return function(value)
    if type(value) == name then
      return value
    end
  end
end

--- For each type: how to say it, and a function that returns a good value, or else nil.
local types = {
  number = {
    "a finite number",
    function(value)
      return is_number(value) and value or nil
    end,
  },
  positive = {
    "a number over 0",
    function(value)
      return is_number(value) and value > 0 and value or nil
    end,
  },
  whole = {
    "a whole number",
    function(value)
      return is_number(value) and math.tointeger(value) or nil
    end,
  },
  boolean = { "true or false", of_type "boolean" },
  string = { "a string", of_type "string" },
  ["function"] = { "a function", of_type "function" },
  table = { "a table", of_type "table" },
  handle = { "a part or a ball", of_type "userdata" },
  point = { "a point, such as { 1, 2 }", as_point },
  place = {
    "a point, a part or a ball",
    function(value)
      return type(value) == "userdata" and value or as_point(value)
    end,
  },
}

local function shown(value)
  if type(value) == "string" then
    return "'" .. value:sub(1, 40) .. "'"
  elseif value ~= value then
    return "NaN"
  elseif type(value) == "table" or type(value) == "function" then
    return "a " .. type(value)
  end
  return tostring(value)
end

--- How many letters must be added, dropped, changed or swapped to turn `a` into `b`.
local function distance(a, b)
  local rows = {}
  for i = 0, #a do
    local row = { [0] = i }
    rows[i] = row
    for j = 1, #b do
      row[j] = j
      if i > 0 then
        local change = a:byte(i) == b:byte(j) and 0 or 1
        row[j] = math.min(rows[i - 1][j] + 1, row[j - 1] + 1, rows[i - 1][j - 1] + change)
      end
      if i > 1 and j > 1 and a:sub(i - 1, i) == b:sub(j - 1, j):reverse() then
        row[j] = math.min(row[j], rows[i - 2][j - 2] + 1)
      end
    end
  end
  return rows[#a][#b]
end

--- The tail of a message about an unknown name: the nearest valid one, or else all of them.
local function hint(given, names)
  local nearest, least = nil, math.huge
  for _, name in ipairs(type(given) == "string" and #given <= 64 and names or {}) do
    local steps = distance(given:lower(), name)
    if steps < least and 3 * steps <= math.max(#given, #name) then
      nearest, least = name, steps
    end
  end
  return nearest and "did you mean '" .. nearest .. "'?"
    or "the options are " .. table.concat(names, ", ")
end

--- Returns the value as the rule takes it, or nil and what it must be.
local function apply(rule, given)
  local words, convert = table.unpack(types[rule[1]])
  local value = convert(given)
  if value == nil then
    return nil, words
  elseif rule.min and value < rule.min then
    return nil, "at least " .. rule.min
  elseif rule.max and value > rule.max then
    return nil, "at most " .. rule.max
  elseif not rule.choices then
    return value
  end
  local choices = {}
  for index, choice in ipairs(rule.choices) do
    if choice == value then
      return value
    end
    choices[index] = shown(choice)
  end
  return nil, "one of " .. table.concat(choices, ", ")
end

local function apply_to_list(rule, given)
  local items, list = type(given) == "table" and given or {}, {}
  for index = 1, math.max(#items, 1) do
    local value, must = apply(rule, items[index])
    if value == nil then
      return nil, "a list in which each item is " .. must
    end
    list[index] = value
  end
  return list
end

--- Returns a copy of `given` with the defaults filled in. An error blames the caller's caller.
---@param owner string The name that starts each message.
---@param given table? The options as the author wrote them.
---@param rules table<string, check.Rule> A rule for each option.
---@return any options
return function(owner, given, rules)
  local function fail(format, ...)
    error(owner .. ": " .. format:format(...), 4)
  end
  if given ~= nil and type(given) ~= "table" then
    fail("it takes a table of options, not %s", shown(given))
  end
  given = given or {}

  local names = {}
  for name, rule in pairs(rules) do
    if type(rule) ~= "table" or not types[rule[1]] then
      error(("check: the rule for '%s' must start with a type, such as 'number'"):format(name), 2)
    end
    names[#names + 1] = name
  end
  for name in pairs(given) do
    if not rules[name] then
      fail("no option %s; %s", shown(name), hint(name, names))
    end
  end

  local options = {}
  for name, rule in pairs(rules) do
    if given[name] ~= nil then
      local value, must = (rule.list and apply_to_list or apply)(rule, given[name])
      if value == nil then
        local is_list = rule.list and type(given[name]) == "table"
        fail("'%s' must be %s%s", name, must, is_list and "" or ", not " .. shown(given[name]))
      end
      options[name] = value
    elseif rule.required then
      fail("'%s' is missing", name)
    elseif rule.scaled and rule.default then
      options[name] = rule.default * (kugi.board().ball_radius / 0.2)
    else
      options[name] = rule.default
    end
  end
  return options
end

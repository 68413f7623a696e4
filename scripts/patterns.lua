--- Layouts: each function returns a list of `{ x =, y = }`, ready for `kugi.peg` or a wall.
local check = require "check"

--- You may add fields to one, and pass it to a constructor.
---@alias patterns.Point { x: number, y: number, [string]: any }

local patterns = {}

local PLACE = { "number", default = 0 }
local COUNT = { "whole", required = true, min = 0, max = 2000000 }
local SPACING = { "positive", default = 1, scaled = true }
local OPTIONAL_LENGTH = { "positive" }
local GRID = {
  x = PLACE,
  y = PLACE,
  columns = COUNT,
  rows = COUNT,
  spacing = SPACING,
  row_spacing = OPTIONAL_LENGTH,
}

--- Rows this far apart, for each unit of spacing, make equilateral triangles.
local EQUILATERAL = math.sqrt(3) / 2

local function add_row(points, x, y, count, spacing)
  for column = 0, count - 1 do
    points[#points + 1] = { x = x + column * spacing, y = y }
  end
end

---@class patterns.Grid
---@field x? number Of the bottom left point. Default 0.
---@field y? number Of the bottom left point. Default 0.
---@field columns integer Points in the bottom row.
---@field rows integer How many rows, going up.
---@field spacing? number From a point to its neighbours. Default 1.
---@field row_spacing? number From one row to the next, to stretch or squash the pattern.

--- Rows and columns, from the bottom left.
---@param options patterns.Grid
---@return patterns.Point[]
function patterns.grid(options)
  local o = check("grid", options, GRID)
  local points = {}
  for row = 0, o.rows - 1 do
    add_row(points, o.x, o.y + row * (o.row_spacing or o.spacing), o.columns, o.spacing)
  end
  return points
end

--- Like `grid`, but every second row is one point shorter and sits over the gaps below it.
---@param options patterns.Grid
---@return patterns.Point[]
function patterns.staggered(options)
  local o = check("staggered", options, GRID)
  local points, rise = {}, o.row_spacing or o.spacing * EQUILATERAL
  for row = 0, o.rows - 1 do
    local shift = row % 2
    add_row(points, o.x + shift * o.spacing / 2, o.y + row * rise, o.columns - shift, o.spacing)
  end
  return points
end

---@class patterns.Triangle
---@field x? number Of the tip. Default 0.
---@field y? number Of the tip. Default 0.
---@field rows integer How many rows, going down.
---@field spacing? number From a point to its neighbours. Default 1.
---@field row_spacing? number From one row to the next, to stretch or squash the pattern.

--- One point at the tip, and one more in each row below it.
---@param options patterns.Triangle
---@return patterns.Point[]
function patterns.triangle(options)
  local o = check("triangle", options, {
    x = PLACE,
    y = PLACE,
    rows = COUNT,
    spacing = SPACING,
    row_spacing = OPTIONAL_LENGTH,
  })
  local points, drop = {}, o.row_spacing or o.spacing * EQUILATERAL
  for row = 0, o.rows - 1 do
    add_row(points, o.x - row * o.spacing / 2, o.y - row * drop, row + 1, o.spacing)
  end
  return points
end

---@class patterns.Ring
---@field x? number Of the centre. Default 0.
---@field y? number Of the centre. Default 0.
---@field radius? number Default 1.
---@field count integer How many points.
---@field from? number The angle of the first point, in degrees. Default 0.
---@field to? number The angle of the last, going anticlockwise. Default: a whole ring.

--- Points spread evenly round a circle, or along an arc of it.
---@param options patterns.Ring
---@return patterns.Point[]
function patterns.ring(options)
  local o = check("ring", options, {
    x = PLACE,
    y = PLACE,
    radius = SPACING,
    count = COUNT,
    from = PLACE,
    to = { "number" },
  })
  local sweep = o.to and (o.to - o.from) % 360 or 0
  local step = sweep == 0 and 360 / o.count or sweep / math.max(o.count - 1, 1)
  local points = {}
  for index = 1, o.count do
    local angle = math.rad(o.from + (index - 1) * step)
    points[index] = { x = o.x + o.radius * math.cos(angle), y = o.y + o.radius * math.sin(angle) }
  end
  return points
end

---@class patterns.Line
---@field from kugi.Point|number[] The first point.
---@field to kugi.Point|number[] The end of the line.
---@field count? integer How many points, with one at each end.
---@field spacing? number Instead of `count`: a point this often, as far as fits. Default 1.

--- Points along a straight line.
---@param options patterns.Line
---@return patterns.Point[]
function patterns.line(options)
  local o = check("line", options, {
    from = { "point", required = true },
    to = { "point", required = true },
    count = { "whole", min = 0, max = COUNT.max },
    spacing = SPACING,
  })
  if options.count and options.spacing then
    error("line: give 'count' or 'spacing', not both", 2)
  end
  local dx, dy = o.to.x - o.from.x, o.to.y - o.from.y
  local steps = o.count and o.count - 1 or math.sqrt(dx * dx + dy * dy) / o.spacing
  local points = {}
  -- The allowance keeps the last point when rounding puts it just past the end.
  for index = 0, steps + 1e-9 do
    local share = index > 0 and index / steps or 0
    points[index + 1] = { x = o.from.x + dx * share, y = o.from.y + dy * share }
  end
  return points
end

--- After this many tries in a row that land too near a point, the area counts as full.
local MOST_MISSES = 300

local function is_crowded(cells, column, row, x, y, gap)
  for near_column = column - 1, column + 1 do
    for near_row = row - 1, row + 1 do
      local cell = cells[near_column] and cells[near_column][near_row]
      for index = 1, cell and #cell or 0 do
        local dx, dy = cell[index].x - x, cell[index].y - y
        if dx * dx + dy * dy < gap * gap then
          return true
        end
      end
    end
  end
  return false
end

---@class patterns.Scatter
---@field x? number Of the area's bottom left corner. Default 0.
---@field y? number Of the area's bottom left corner. Default 0.
---@field width number Of the area.
---@field height number Of the area.
---@field gap? number The least distance from one point to another. Default 1.
---@field count? integer How many points, if that many fit. Default: until the area is full.

--- Random points that keep apart. They follow the seed, and hold still across a reload.
---@param options patterns.Scatter
---@return patterns.Point[]
function patterns.scatter(options)
  local o = check("scatter", options, {
    x = PLACE,
    y = PLACE,
    width = { "positive", required = true },
    height = { "positive", required = true },
    gap = SPACING,
    count = { "whole", min = 0, max = COUNT.max },
  })
  local points, cells, misses = {}, {}, 0
  while #points < (o.count or COUNT.max) and misses < MOST_MISSES do
    local x, y = o.x + math.random() * o.width, o.y + math.random() * o.height
    local column, row = math.floor((x - o.x) / o.gap), math.floor((y - o.y) / o.gap)
    if is_crowded(cells, column, row, x, y, o.gap) then
      misses = misses + 1
    else
      points[#points + 1], misses = { x = x, y = y }, 0
      cells[column] = cells[column] or {}
      cells[column][row] = cells[column][row] or {}
      table.insert(cells[column][row], points[#points])
    end
  end
  return points
end

---@class patterns.Map
---@field text string The picture. Spaces and dots are empty. Indentation that all lines share is dropped.
---@field x? number Of the first column. Default 0.
---@field y? number Of the last line. Default 0.
---@field spacing? number From one column to the next. Default 1.
---@field row_spacing? number From one line to the next. Default: `spacing`.

---@alias patterns.Mark { x: number, y: number, tag: string, [string]: any }

--- A point for each character of a picture, in reading order, with the character as its `tag`.
---@param options patterns.Map
---@return patterns.Mark[]
function patterns.map(options)
  local o = check("map", options, {
    text = { "string", required = true },
    x = PLACE,
    y = PLACE,
    spacing = SPACING,
    row_spacing = OPTIONAL_LENGTH,
  })
  local lines, bottom, indent = {}, 0, math.huge
  for line in o.text:gmatch "[^\n]*" do
    lines[#lines + 1] = line
    local start = line:find "%S"
    if start then
      bottom, indent = #lines, math.min(indent, start - 1)
    end
  end
  local points = {}
  for row = 1, bottom do
    local column, y = 0, o.y + (bottom - row) * (o.row_spacing or o.spacing)
    for character in lines[row]:gmatch(utf8.charpattern, indent + 1) do
      if not character:find "^[%s.]" then
        points[#points + 1] = { x = o.x + column * o.spacing, y = y, tag = character }
      end
      column = column + 1
    end
  end
  return points
end

return patterns

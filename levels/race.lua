-- Twenty marbles race down a long course, with a leaderboard.

local paths = require "paths"
local patterns = require "patterns"

-- stylua: ignore
local MARBLES = {
  { "Ruby", "#ff3b4e" }, { "Coral", "#ff8a70" }, { "Amber", "#ffa51f" }, { "Lemon", "#fff04d" },
  { "Lime", "#a6f03c" }, { "Jade", "#22c870" }, { "Mint", "#9dffd0" }, { "Teal", "#17b8b0" },
  { "Sky", "#6fd3ff" }, { "Cobalt", "#4178ff" }, { "Iris", "#8f7bff" }, { "Plum", "#c055e8" },
  { "Orchid", "#ff5fd7" }, { "Rose", "#ffb3cf" }, { "Pearl", "#ffffff" }, { "Slate", "#8fa0b8" },
  { "Cocoa", "#b9794a" }, { "Sand", "#e8d09a" }, { "Olive", "#a3a83a" }, { "Lilac", "#d5c2ff" },
}
local COUNTDOWN, PODIUM_SECONDS = 3, 6
local WIDTH, HEIGHT, START, FINISH = 13, 156, 146, 9
local VIEW = 30 -- how much of the course is seen at once
local WHITE, GOLD = "#f2f4f8", "#ffd24a"

kugi.board {
  title = "Marble race",
  width = WIDTH,
  height = HEIGHT,
  ball_radius = 0.3,
  restitution = 0.45,
  drag = 0.25,
  background = "#181b22",
}

local state = kugi.state
state.races, state.wins = state.races or 0, state.wins or {}

-- The course, from the top down -------------------------------------------------------------------

--- Paints the ground of a stretch, and names it.
local function stretch(name, top, bottom, color)
  local y, height = (top + bottom) / 2, top - bottom
  kugi.box {
    x = WIDTH / 2,
    y = y,
    width = WIDTH,
    height = height,
    color = color .. "1c",
    solid = false,
  }
  kugi.label { x = WIDTH / 2, y = top - 1, text = name, size = 0.9, color = color .. "70" }
  return color
end

local function ramp(x1, y1, x2, y2, color)
  kugi.wall { points = { { x1, y1 }, { x2, y2 } }, thickness = 0.3, color = color }
end

--- Turns marbles off both walls, so that none slips by a stretch.
local function kerbs(y, color)
  kugi.polygon { points = { { 0, y + 1 }, { 1, y }, { 0, y - 1 } }, color = color }
  kugi.polygon { points = { { WIDTH, y + 1 }, { WIDTH - 1, y }, { WIDTH, y - 1 } }, color = color }
end

local function chequers(y)
  for row = 0, 2 do
    for x = 0.25 + row % 2 / 2, WIDTH, 1 do
      kugi.box { x = x, y = y + row / 2, width = 0.5, height = 0.5, color = "#c8ccd4", solid = false }
    end
  end
end

--- Staggered points from a bottom left corner.
local function lattice(x, y, columns, rows, spacing, row_spacing)
  local options = { x = x, y = y, columns = columns, rows = rows }
  options.spacing, options.row_spacing = spacing, row_spacing
  return patterns.staggered(options)
end

chequers(START - 1.5)
local gate = kugi.wall {
  points = { { 0, START }, { WIDTH, START } },
  thickness = 0.3,
  color = "#ff3b4e",
  glow = true,
}

local color = stretch("THE ORCHARD", 143, 124, "#4fd67a")
-- Pegs that stand any closer let two marbles wedge each other in a gap.
for _, p in ipairs(lattice(2, 125.5, 6, 10, 1.8, 1.6)) do
  kugi.peg { x = p.x, y = p.y, radius = 0.24, color = color }
end
for y = 127.1, 140, 3.2 do
  kerbs(y, color)
end

color = stretch("SWITCHBACKS", 124, 102, "#ffa51f")
for y = 121, 108, -9 do
  ramp(0, y, WIDTH - 2.8, y - 3, color)
  ramp(WIDTH, y - 4.5, 2.8, y - 7.5, color)
end

color = stretch("THE MILLS", 102, 82, "#6fd3ff")
for i, p in ipairs(lattice(2.7, 86, 3, 4, 3.8, 3.9)) do
  kugi.spinner {
    x = p.x,
    y = p.y,
    length = 1.5,
    thickness = 0.25,
    motor = i % 2 == 0 and 110 or -110,
    color = color,
  }
end
kerbs(97.7, color)
kerbs(89.9, color)

color = stretch("BUMPER ALLEY", 82, 62, "#ff5fa8")
for _, p in ipairs(lattice(2, 65, 4, 5, 3, 3.2)) do
  kugi.bumper { x = p.x, y = p.y, radius = 0.7, kick = 5, score = 0, color = color }
end
kerbs(74.6, color)
kerbs(68.2, color)

color = stretch("THE SHUFFLE", 62, 44, "#a98bff")
for row = 0, 5 do
  local sway = paths.sway { dx = 0.7, period = 2.4, phase = 180 * row }
  for x = 2.5, 11, 2 do
    kugi.peg { x = x, y = 46.5 + 2.3 * row, radius = 0.42, path = sway, color = color }
  end
end
for y = 47.65, 58, 4.6 do
  kerbs(y, color)
end

color = stretch("THE BELTS", 44, 28, "#3fd8c8")
for i, points in ipairs { { { 0, 41 }, { 9.5, 37.5 } }, { { WIDTH, 35 }, { 3.5, 31.5 } } } do
  kugi.wall {
    points = points,
    thickness = 0.4,
    friction = 0.6,
    surface_speed = i == 1 and -4 or 4,
    color = color,
  }
end

color = stretch("THE LAST TURN", 28, FINISH + 2, GOLD)
ramp(0, 24, 4.9, 19.5, color)
ramp(WIDTH, 24, 8.1, 19.5, color)
kugi.spinner {
  x = WIDTH / 2,
  y = 16,
  arms = 3,
  length = 2.6,
  thickness = 0.3,
  motor = 80,
  color = color,
}
chequers(FINISH + 0.8)

local finish =
  kugi.pocket { name = "finish", x = WIDTH / 2, y = FINISH, width = WIDTH, color = GOLD }
finish.on_enter = function(_, ball)
  if ball.tag == "marble" then
    table.insert(state.results, { name = ball.name, seconds = kugi.time() - state.starts_at })
    if #state.results == 1 then
      state.wins[ball.name] = (state.wins[ball.name] or 0) + 1
    end
    kugi.burst { x = ball.x, y = ball.y, color = ball.color }
    kugi.sound { voice = "bell", pitch = 1400 - 45 * #state.results }
  end
end

-- The race ----------------------------------------------------------------------------------------

local names = {} -- each marble's label, which goes with it

local function name_marbles()
  for i, marble in ipairs(kugi.balls("marble")) do
    names[i] = kugi.label { parent = marble, text = marble.name, size = 0.4, color = marble.color }
  end
end

local function line_up()
  state.races, state.results = state.races + 1, {}
  state.starts_at, state.ended_at = kugi.time() + COUNTDOWN, nil
  gate.enabled = true
  local places = patterns.line {
    from = { 0.42, START + 0.5 },
    to = { WIDTH - 0.42, START + 0.5 },
    count = #MARBLES,
  }
  for _, marble in ipairs(MARBLES) do
    local place = table.remove(places, math.random(#places))
    local x = place.x + 0.02 * (math.random() - 0.5)
    local ball = kugi.ball { x = x, y = place.y, tag = "marble", trail = 0.25 }
    ball.name, ball.color = marble[1], marble[2]
  end
  name_marbles()
end

local function margin(y, size, tint, text)
  local fields = { x = 0.025, y = y, size = size, color = tint, text = text }
  fields.screen, fields.align = true, "left"
  return kugi.label(fields)
end

local colors, rows, heading = {}, {}, margin(0.96, 0.8, WHITE)
for i, marble in ipairs(MARBLES) do
  colors[marble[1]], rows[i] = marble[2], margin(0.945 - 0.032 * i, 0.56)
end
margin(0.1, 0.45, "#8fa0b8", "↑  ↓  follow\nanother place")
local countdown = kugi.label { x = WIDTH / 2, y = START + 5, size = 4, color = GOLD }
local podium = kugi.label { x = WIDTH / 2, y = 6, size = 1.1, color = GOLD }

local function show(racing)
  local now, results = kugi.time(), state.results
  local followed = math.min(state.followed or 1, #racing)
  for i, row in ipairs(rows) do
    local result, marble = results[i], racing[i - #results]
    local name = result and result.name or marble and marble.name or ""
    local note = result and ("%.1f"):format(result.seconds)
      or i - #results == followed and "←"
      or ""
    row.text, row.color = ("%02d  %s  %s"):format(i, name, note), colors[name] or WHITE
  end
  heading.text = ("RACE %d"):format(state.races)
  countdown.text = now < state.starts_at and math.ceil(state.starts_at - now) or "GO!"
  local winner = results[1] and results[1].name
  podium.visible = winner ~= nil
  if winner then
    podium.text = ("★ %s wins ★\nwins so far: %d"):format(winner, state.wins[winner])
    podium.color = colors[winner] or GOLD
  end
  local crowded = now < state.starts_at + 1
  for _, label in ipairs(names) do -- on the starting line the names stand upright, to fit
    label.y, label.angle, label.align = 0.55, crowded and 90 or 0, crowded and "left" or "center"
  end

  -- The view stops at the ends of the course, and leaves room for the leaderboard on its left.
  local marble = racing[followed]
  local y = marble and marble.y or 0
  local held = math.max(VIEW / 2, math.min(HEIGHT - VIEW / 2, y))
  kugi.camera { follow = marble, x = 3.7, y = held ~= y and held or nil, height = VIEW }
end

local function update()
  local racing, heights = kugi.balls("marble"), {}
  for _, marble in ipairs(racing) do
    heights[marble] = marble.y
  end
  table.sort(racing, function(a, b)
    return heights[a] < heights[b]
  end)
  gate.enabled = kugi.time() < state.starts_at
  show(racing)
  if #racing == 0 then
    state.ended_at = state.ended_at or kugi.time()
    if kugi.time() > state.ended_at + PODIUM_SECONDS then
      line_up()
    end
  end
end

kugi.on("key", function(key, down)
  local step = down and ({ up = -1, down = 1 })[key] or 0
  state.followed = math.max(1, math.min(#MARBLES, (state.followed or 1) + step))
end)

kugi.on("start", function()
  if state.races == 0 then
    line_up()
  else
    name_marbles() -- a reload keeps the marbles, but drops parts that were made while running
  end
  update()
end)
kugi.every(0.1, update)

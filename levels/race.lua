-- Twenty flags race down a long course, with a leaderboard.

local curves = require "curves"
local paths = require "paths"
local patterns = require "patterns"
local tween = require "tween"

-- Each has a flag of the same name, and a colour for its trail.
-- stylua: ignore
local MARBLES = {
  { "Argentina", "#8cc8ff" }, { "Brazil", "#2fd060" }, { "Canada", "#ff5058" },
  { "France", "#5080ff" }, { "Germany", "#ffce00" }, { "Ghana", "#fcd116" },
  { "Greece", "#58a0ff" }, { "India", "#ff9226" }, { "Italy", "#30c878" },
  { "Jamaica", "#fed100" }, { "Japan", "#ffffff" }, { "Nigeria", "#28c080" },
  { "Norway", "#ff4860" }, { "Poland", "#ff8098" }, { "Sweden", "#fecc02" },
  { "Turkey", "#ff4048" }, { "UK", "#7890ff" }, { "Ukraine", "#ffd700" },
  { "USA", "#ff6878" }, { "Vietnam", "#ff5840" },
}
local COUNTDOWN, CHEER_SECONDS, PODIUM_SECONDS = 3, 4, 6
local WIDTH, HEIGHT, START, FINISH = 13, 196, 182, 12
local MIDDLE, RADIUS = WIDTH / 2, 0.44
local PANEL, VIEW = 4.7, 21 -- the leaderboard's width, and the least of the course that is seen
local WHITE, GOLD, INK, WOOD = "#f2f4f8", "#ffd24a", "#0d1020", "#e0a565"
local MEDALS = { GOLD, "#cfd8e6", "#e09458" }

kugi.board {
  title = "Marble race",
  width = WIDTH,
  height = HEIGHT,
  ball_radius = RADIUS,
  restitution = 0.45,
  drag = 0.25,
  background = INK,
  bleed = true,
  locked = true,
}

local state = kugi.state
state.races, state.wins = state.races or 0, state.wins or {}

local function flag(name)
  return ("race/%s.svg"):format(name:lower())
end

--- A constructor with some of its fields filled in.
local function preset(make, defaults)
  return function(fields)
    for key, value in pairs(defaults) do
      if fields[key] == nil then
        fields[key] = value
      end
    end
    return make(fields)
  end
end

local panel = preset(kugi.box, { solid = false })
local badge = preset(kugi.peg, { solid = false, color = WHITE })
local caption = preset(kugi.label, { x = MIDDLE, color = WHITE, outline = INK })
local rail = preset(kugi.wall, { thickness = 0.4, material = "wood", color = WOOD })
local side = preset(kugi.wall, { thickness = 0.16, material = "neon", solid = false })
local lamp = preset(kugi.peg, { material = "neon" })
local mill = preset(kugi.spinner, { thickness = 0.3 })
local glass = preset(kugi.box, { tag = "glass", material = "glass", color = "#9fe4ff" })

-- The course, from the top down -------------------------------------------------------------------

--- Paints the ground of a stretch, well past the sides for a wide picture, and names it.
local function stretch(name, top, bottom, color, earth)
  local ground = kugi.picture { image = "race/ground.svg", x = MIDDLE, width = 64, layer = -4 }
  ground.y, ground.height, ground.color = (top + bottom) / 2, top - bottom, (earth or color) .. "80"
  kugi.label { x = MIDDLE, y = top - 1.2, text = name, size = 0.9, color = color, layer = -1 }
  for _, x in ipairs { -0.08, WIDTH + 0.08 } do
    side { points = { { x, top }, { x, bottom } }, color = color }
  end
  return color
end

--- The same points, as seen in a mirror down the middle of the course.
local function mirrored(points)
  local copy = {}
  for i, p in ipairs(points) do
    copy[i] = { WIDTH - p[1], p[2] }
  end
  return copy
end

--- A smooth rail from each side.
local function rails(points)
  rail { points = curves.spline(points) }
  rail { points = curves.spline(mirrored(points)) }
end

--- Turns marbles off both walls, so that none slips by a stretch.
local function kerbs(y, color)
  local bump = curves.bezier { { 0, 1.2 }, { 0.2, 0.4 }, { 1.9, 0 }, { 0.2, -0.4 }, { 0, -1.2 } }
  kugi.polygon { y = y, points = bump, color = color }
  kugi.polygon { y = y, points = mirrored(bump), color = color }
end

--- Staggered points from a bottom left corner.
local function lattice(x, y, columns, rows, spacing, row_spacing)
  local options = { x = x, y = y, columns = columns, rows = rows }
  options.spacing, options.row_spacing = spacing, row_spacing
  return patterns.staggered(options)
end

local function chequers(y)
  kugi.picture { image = "race/chequers.svg", x = MIDDLE, y = y, width = WIDTH, layer = -1 }
end

panel { x = MIDDLE, y = HEIGHT / 2, width = WIDTH, height = 240, color = INK .. "c0", layer = -3 }
stretch("", HEIGHT + 14, START - 3.5, "#5f8cff")
caption { y = START + 11.2, text = "MARBLE RACE", size = 1.5, color = GOLD }
chequers(START - 2.75)

local color = stretch("THE ORCHARD", 178.5, 161, "#4fd67a")
-- Pegs that stand any closer let two marbles wedge each other in a gap.
for _, p in ipairs(lattice(2.45, 162.5, 4, 7, 2.7, 2.1)) do
  kugi.peg { x = p.x, y = p.y, radius = 0.33, color = color }
end
for y = 164.6, 174, 4.2 do
  kerbs(y, color)
end

color = stretch("THE SLALOM", 161, 139, "#ffa51f", "#6a48e0")
local slope = curves.bezier { { 0, 0 }, { 1.5, -4.2 }, { 6.5, -2.4 }, { 9.8, -4.6 } }
rail { y = 159, points = slope }
rail { y = 153.5, points = mirrored(slope) }
rail { y = 148, points = curves.bezier { { 0, 0 }, { 0.6, -4 }, { 3, -5.6 }, { 6.4, -5.8 } } }
mill { x = 9.6, y = 142.6, arms = 3, length = 1.5, inertia = 2, color = color }
badge { x = 9.6, y = 142.6, radius = 0.3, material = "metal" }

color = stretch("THE MILLS", 139, 121, "#6fd3ff")
for i, p in ipairs(lattice(2.6, 124, 3, 4, 3.9, 3.7)) do
  mill { x = p.x, y = p.y, length = 1.35, motor = i % 2 == 0 and 120 or -120, color = color }
  badge { x = p.x, y = p.y, radius = 0.3, material = "metal" }
end
kerbs(135.1, color)
kerbs(127.7, color)

-- The quick ones leap the hole and swing back, while the slow ones drop through.
stretch("THE HALF PIPE", 121, 106, "#ff7a59", "#d03868")
rails { { 0, 117 }, { 0.7, 113 }, { 2.6, 110 }, { 5.1, 108.9 } }
rail { points = curves.bezier { { 2.6, 115.4 }, { MIDDLE, 120 }, { 10.4, 115.4 } } }

color = stretch("BUMPER ALLEY", 106, 88, "#ff5fa8")
for _, p in ipairs(lattice(2.6, 90.5, 3, 5, 3.9, 3)) do
  lamp { x = p.x, y = p.y, radius = 0.75, kick = 5, sound = "bell", color = color }
end
kerbs(99.5, color)
kerbs(93.5, color)

-- A pane holds for a moment after it is struck, so the leader opens the way for the rest.
stretch("THIN ICE", 88, 73, "#9fe4ff")
local function smash(pane)
  pane:shatter()
  kugi.sound { voice = "bell", note = math.random(96, 103), volume = 0.3 }
end

local function crack(pane)
  if pane.hits == 1 then
    tween(pane, { color = "#ffffff" }, { seconds = 0.4 + 1.1 * math.random(), on_done = smash })
  end
end

local function freeze()
  for y = 75, 84, 3 do
    for x = WIDTH / 12, WIDTH, WIDTH / 6 do
      glass { x = x, y = y, width = WIDTH / 6 - 0.06, height = 0.6, on_hit = crack }
    end
  end
end

color = stretch("THE SHUFFLE", 73, 58, "#a98bff")
for row = 0, 3 do
  local sway = paths.sway { dx = 0.8, period = 2.2, phase = 180 * row }
  for x = 2.6, 11, 2.6 do
    lamp { x = x, y = 60.5 + 2.8 * row, radius = 0.38, path = sway, color = color }
  end
end
kerbs(61.9, color)
kerbs(67.5, color)

-- Each cup carries off what it catches, and tips it out half a turn later.
color = stretch("THE BIG WHEEL", 58, 38, "#3fd8c8")
rails { { 0, 56.5 }, { 1.6, 54.6 }, { 4.6, 53.4 } }
local wheel = mill { x = MIDDLE, y = 45.5, arms = 6, length = 2.4, motor = -50, color = color }
for angle = 0, 300, 60 do
  local x, y = 3.5 * math.cos(math.rad(angle)), 3.5 * math.sin(math.rad(angle))
  local cup = kugi.arc { parent = wheel, x = x, y = y, angle = angle, radius = 1.1, from = 180 }
  cup.thickness, cup.color = 0.3, color
end
badge { x = MIDDLE, y = 45.5, radius = 0.9, solid = true, color = GOLD }

color = stretch("THE LAST TURN", 38, FINISH, GOLD, "#a040d8")
rail { y = 37, points = slope }
rails { { 0, 29.5 }, { 1, 26.4 }, { 3, 24.4 }, { 4.9, 23.4 } }
mill { x = MIDDLE, y = 19.4, arms = 3, length = 2.7, motor = 80, color = color }
badge { x = MIDDLE, y = 19.4, radius = 0.4, material = "metal" }
chequers(FINISH + 0.75)
stretch("", FINISH, -14, "#5f8cff")

-- The podium --------------------------------------------------------------------------------------

local rays = kugi.picture { image = "race/rays.svg", x = MIDDLE, y = 6, width = 13, layer = -2 }
rays.color, rays.path = GOLD .. "90", paths.turn { speed = 20 }
local banner = caption { y = 10, size = 1.2, color = GOLD, layer = 2 }
local tally = caption { y = 8.7, size = 0.55, layer = 2 }
local steps = {}
for place, step in ipairs { { 0, 3.2, 1.8 }, { -3.9, 2.5, 1.2 }, { 3.9, 2.1, 1.2 } } do
  local x, height, radius = MIDDLE + step[1], step[2], step[3]
  panel {
    x = x,
    y = 1 + height / 2,
    width = 3.7,
    height = height,
    color = MEDALS[place],
    material = "metal",
  }
  kugi.label { x = x, y = 0.3 + height, text = place, size = 0.8, color = INK }
  steps[place] = {
    radius = radius,
    name = kugi.label { x = x, y = height - 0.5, size = 0.6, color = INK },
    ball = badge {
      x = x,
      y = 1 + height + radius,
      radius = radius,
      material = "glass",
      outline = MEDALS[place],
    },
  }
end

local function show_podium()
  for place, step in ipairs(steps) do
    local name = state.results[place] and state.results[place].name
    step.ball.visible, step.ball.image, step.name.text =
      name ~= nil, name and flag(name), name or ""
  end
  local winner = state.results[1] and state.results[1].name
  rays.visible = winner ~= nil
  banner.text = winner and winner:upper() .. " WINS!" or ""
  tally.text = winner and ("★ Wins so far: %d ★"):format(state.wins[winner]) or ""
end

-- Each step is its beats, and then its notes.
-- stylua: ignore
local FANFARE = {
  { 1, 67 }, { 1, 72 }, { 1, 76 }, { 2, 79, 64, 48 }, { 1, 76 }, { 3, 79, 64, 55 },
  { 1, 81, 65, 53 }, { 1, 81 }, { 1, 83, 67, 55 }, { 9, 84, 79, 76, 60, 48 },
}

local function celebrate()
  for i, step in ipairs(FANFARE) do
    local seconds, spark = 0.14 * step[1], ("hsl(%d 100%% 65%%)"):format(77 * i % 360)
    for j = 2, #step do
      kugi.sound { voice = "piano", note = step[j], seconds = seconds, volume = 0.9 }
    end
    local x = MIDDLE + (i % 2 == 0 and 4 or -4)
    kugi.burst { x = x, y = 6 + 3 * i % 7, color = spark, count = 50, seconds = 1.8, speed = 7 }
    kugi.wait(seconds)
  end
end

local finish = kugi.pocket { name = "finish", x = MIDDLE, y = FINISH, width = WIDTH, height = 0.4 }
finish.visible = false
finish.on_enter = function(_, ball)
  if ball.tag ~= "marble" then
    return
  end
  table.insert(state.results, { name = ball.name, seconds = kugi.time() - state.starts_at })
  local place = #state.results
  if place == 1 then
    state.wins[ball.name] = (state.wins[ball.name] or 0) + 1
    kugi.task(celebrate)
  end
  local step = steps[place]
  if step then
    step.ball.radius = RADIUS
    tween(step.ball, { radius = step.radius }, { seconds = 0.6, ease = "back" })
    show_podium()
  end
  kugi.burst { x = ball.x, y = ball.y, color = ball.color }
  kugi.sound { voice = "pop", volume = 0.4 }
end

-- The leaderboard ---------------------------------------------------------------------------------

local fixed = preset(panel, { screen = true, x = 0, width = 2 * PANEL, layer = 11 })
local text = preset(kugi.label, { size = 0.45, color = WHITE, layer = 12 })

local function row_y(place)
  return 0.945 - 0.0435 * place
end

fixed { y = 0.5, height = 100, color = "#080a14e8", layer = 10 }
local header = fixed { y = 0.962, height = 1.15, color = GOLD }
local heading = text { parent = header, x = 0.25, size = 0.62, align = "left", color = INK }
local clock = text { parent = header, x = PANEL - 0.2, align = "right", color = INK }
local cursor = fixed { y = row_y(1), height = 0.86, color = "#ffffff30" }
local footer = fixed { y = 0.028, height = 1, color = "transparent" }
text {
  parent = footer,
  x = PANEL / 2,
  text = "↑ ↓  follow a place",
  size = 0.38,
  color = "#8fa0b8",
}

local rows, times = {}, {}
for place, marble in ipairs(MARBLES) do
  local slot = fixed {
    y = row_y(place),
    height = 0.86,
    color = place % 2 == 1 and "#ffffff0a" or "transparent",
  }
  text { parent = slot, x = 0.4, text = place, size = 0.42, color = MEDALS[place] or "#8fa0b8" }
  times[place] = text { parent = slot, x = PANEL - 0.1, size = 0.32, align = "right", color = GOLD }
  local row = fixed { y = row_y(place), height = 0.86, color = "transparent" }
  badge { parent = row, x = 1.12, radius = 0.35, image = flag(marble[1]), layer = 12 }
  text { parent = row, x = 1.57, text = marble[1], align = "left" }
  rows[marble[1]] = row
end

local function show_places(racing, followed)
  local results = state.results
  for place, time in ipairs(times) do
    local entry = results[place] or racing[place - #results]
    local row = entry and rows[entry.name]
    if row and row.data.place ~= place then
      row.data.place = place
      tween(row, { y = row_y(place) }, { seconds = 0.18, ease = "out" })
    end
    time.text = results[place] and ("%.1f"):format(entry.seconds) or ""
  end
  cursor.visible, cursor.y = followed > 0, row_y(#results + followed)
  heading.text = ("RACE %d"):format(state.races)
end

-- The race ----------------------------------------------------------------------------------------

local names = {} -- each marble's label, which goes with it
local cups = {}
local countdown = caption { y = START + 0.2, color = GOLD, layer = 3 }

--- Makes what a race uses up. A reload keeps the marbles, but drops all this.
local function set_out()
  for _, part in ipairs(kugi.parts("glass")) do
    part:remove()
  end
  freeze()
  names, cups = {}, {}
  for i, marble in ipairs(kugi.balls("marble")) do
    names[marble] = caption { parent = marble, x = 0, y = 0.8, text = marble.name, size = 0.45 }
    if kugi.time() < state.starts_at then
      cups[i] = glass { x = marble.x, y = marble.y - RADIUS - 0.12, width = 1.1, height = 0.24 }
    end
  end
  show_podium()
end

local function line_up()
  state.races, state.results = state.races + 1, {}
  state.starts_at, state.ended_at = kugi.time() + COUNTDOWN, nil
  local places = {}
  for i = 0, #MARBLES - 1 do
    places[i + 1] = { x = 1.7 + 2.4 * (i % 5), y = START + 2.8 + 2 * math.floor(i / 5) }
  end
  for _, marble in ipairs(MARBLES) do
    local place = table.remove(places, math.random(#places))
    local x = place.x + 0.2 * (math.random() - 0.5)
    local ball = kugi.ball { x = x, y = place.y, tag = "marble", trail = 0.2, material = "glass" }
    ball.name, ball.color, ball.image = marble[1], marble[2], flag(marble[1])
  end
  set_out()
end

local function count_down()
  local left = math.ceil(state.starts_at - kugi.time() - 1e-6)
  countdown.visible = left >= 0
  if left >= 0 and left ~= countdown.data.left then
    countdown.data.left, countdown.text, countdown.size = left, left > 0 and left or "GO!", 2
    tween(countdown, { size = 3.6 }, { seconds = 0.3, ease = "back" })
    kugi.sound { voice = "beep", note = left > 0 and 69 or 81, seconds = left > 0 and 0.15 or 0.5 }
  end
  while left <= 0 and #cups > 0 do
    table.remove(cups):shatter()
  end
end

--- In a crowd, a name gives way to that of any marble ahead.
local function show_names(racing)
  local shown = {}
  for place, marble in ipairs(racing) do
    local label, half, y = names[marble], 0.14 * #marble.name + 0.1, marble.y
    local x = math.max(half, math.min(WIDTH - half, marble.x))
    local clear = true
    for _, other in ipairs(shown) do
      clear = clear and (math.abs(x - other.x) > half + other.half or math.abs(y - other.y) > 0.55)
    end
    if clear then
      table.insert(shown, { x = x, y = y, half = half })
    end
    local leads = place == 1 and #state.results == 0 and #cups == 0
    label.x, label.visible, label.color = x - marble.x, clear or #cups > 0, leads and GOLD or WHITE
  end
end

local function aim_camera(marble)
  local winner, y = state.results[1], marble and marble.y or 0
  if winner and kugi.time() < state.starts_at + winner.seconds + CHEER_SECONDS then
    y = 0
  end
  -- The view stops at the ends of the course, and leaves room for the leaderboard on its left.
  local held = #cups > 0 and START + 3.5 or y < FINISH + 4 and VIEW / 2 or nil
  kugi.camera {
    follow = not held and marble or nil,
    x = (WIDTH - PANEL) / 2,
    y = held,
    width = WIDTH + PANEL + 0.5,
    height = VIEW,
    ease = kugi.time() < state.starts_at - COUNTDOWN + 0.2 and 0 or 0.3,
  }
end

local updates = 0

local function update()
  if state.ended_at and kugi.time() > state.ended_at + PODIUM_SECONDS then
    line_up()
  end
  local racing, heights = kugi.balls("marble"), {}
  for _, marble in ipairs(racing) do
    heights[marble] = math.floor(marble.y * 20) -- so that marbles on a level do not swap places
    if #cups == 0 and marble.speed < 0.02 then -- a nudge, in case it is balanced or wedged
      marble:push(4 * math.random() - 2, 2)
    end
  end
  table.sort(racing, function(a, b)
    return heights[a] < heights[b]
  end)
  if #racing == 0 then
    state.ended_at = state.ended_at or kugi.time()
  end
  local followed = math.min(state.followed or 1, #racing)
  count_down()
  show_names(racing)
  if updates % 4 == 0 then -- any more often, and the rows would never hold still to be read
    show_places(racing, followed)
  end
  updates = updates + 1
  clock.text = ("%.1f"):format(math.max(0, (state.ended_at or kugi.time()) - state.starts_at))
  aim_camera(racing[followed])
end

kugi.on("key", function(key, down)
  local step = down and ({ up = -1, down = 1 })[key] or 0
  state.followed = math.max(1, math.min(#MARBLES, (state.followed or 1) + step))
end)

kugi.on("start", function()
  if state.races == 0 then
    line_up()
  else
    set_out()
  end
  update()
end)
kugi.every(0.1, update)

-- Car football, three a side. The arrow keys take over a yellow car.
local tween = require "tween"

local GOALS = math.floor(kugi.param { name = "goals", default = 3, min = 1, max = 9 }) -- to win
local IDLE_SECONDS = 30 -- with no key for this long, it plays itself again

local THRUST, TOP_SPEED, SHOT = 26, 7, 17
local HEADINGS = { right = "east", up = "north", left = "west", down = "south" }
local AHEAD = { east = { 1, 0 }, north = { 0, 1 }, west = { -1, 0 }, south = { 0, -1 } }

-- The centre spot, and from there to a goal line and a side. MOUTH is half a goal's width.
local X, Y, LONG, WIDE, MOUTH = 13, 8, 10.5, 6.5, 3
local NIGHT = "#070a18"

-- `way` is the direction along x in which a team attacks.
local teams = {
  { name = "yellow", way = 1, color = "#ffd23f", cars = {} },
  { name = "blue", way = -1, color = "#3ec7ff", cars = {} },
}

kugi.board {
  title = "Car football",
  width = 26,
  height = 18,
  gravity = 0,
  edges = "none",
  restitution = 0.8,
  background = "#090c1c",
  bleed = true,
  locked = true,
}

-- The phase is "kickoff", "play", "goal" or "won", and began at the time `since`.
local state = kugi.state
state.phase, state.since = state.phase or "kickoff", state.since or 0
state.goals = state.goals or { yellow = 0, blue = 0 }
state.wins = state.wins or { yellow = 0, blue = 0 }
state.points = state.points or {} -- by car: how often it has rammed another's side or back

local function clamp(value, most)
  return math.max(-most, math.min(value, most))
end

local function tune(notes, gap)
  for index, note in ipairs(notes) do
    kugi.after(gap * (index - 1), function()
      kugi.sound { voice = "piano", note = note, seconds = 0.5 }
      kugi.sound { voice = "beep", note = note - 12, seconds = gap, volume = 0.25 }
    end)
  end
end

-- The arena ---------------------------------------------------------------------------------------

kugi.picture { image = "cars/stands.svg", x = X, y = 9, width = 35, layer = -1 }
kugi.picture { image = "cars/pitch.svg", x = X, y = Y, width = 26, layer = -1 }
kugi.picture { image = "cars/scores.svg", x = X, y = 16.6, width = 14 }

for _, team in ipairs(teams) do
  local back = -team.way
  for _, side in ipairs { -1, 1 } do
    local rail = {
      { 0, side * WIDE },
      { back * (LONG - 1.75), side * WIDE },
      { back * LONG, side * (WIDE - 1.75) },
      { back * LONG, side * MOUTH },
    }
    kugi.wall {
      x = X,
      y = Y,
      points = rail,
      thickness = 0.2,
      kick = 1,
      color = team.color,
      material = "neon",
    }
  end
  local net = { { 0, MOUTH }, { back * 1.65, MOUTH }, { back * 1.65, -MOUTH }, { 0, -MOUTH } }
  kugi.wall {
    x = X + back * LONG,
    y = Y,
    points = net,
    thickness = 0.2,
    restitution = 0.1,
    color = "white",
  }

  kugi.label { x = X + back * 4.35, y = 16.8, text = team.name:upper(), size = 0.7, color = NIGHT }
  team.digit = kugi.label { x = X + back * 1.15, y = 16.6, size = 1.5 }
  team.stars = kugi.label { x = X + back * 4.3, y = 15.95, size = 0.36, color = team.color }
end

kugi.box {
  x = X,
  y = 0.45,
  width = 11,
  height = 0.62,
  color = NIGHT,
  outline = "#323c6b",
  solid = false,
}
local hint = kugi.label { x = X, y = 0.45, size = 0.38, color = "#c5cdf0" }
local banner = kugi.label { x = X, y = Y + 3.6, size = 2.4, outline = NIGHT, layer = 1 }

-- The ball and the cars ---------------------------------------------------------------------------

local ball = kugi.ball {
  name = "ball",
  x = X,
  y = Y,
  radius = 0.55,
  mass = 0.15,
  restitution = 0.5,
  drag = 0.9,
  trail = 0.3,
  image = "cars/ball.svg",
  color = "white",
}

-- A hit with the nose is a shot. Unless the car faces home, it goes for the goal's open corner.
local function crash(car, other, hit)
  if other.kind == "car" and hit.side ~= "front" and hit.speed > 2 then
    state.points[other.name] = state.points[other.name] + 1
  end
  if other == ball and hit.side == "front" and hit.speed > 0.5 and state.phase == "play" then
    local way = car.data.way
    if AHEAD[car.heading][1] ~= -way then
      local keeper = teams[way > 0 and 2 or 1].cars[3]
      local corner = Y + (keeper.y > Y and 1 - MOUTH or MOUTH - 1)
      local dx, dy = X + way * LONG - ball.x, corner - ball.y
      local power = SHOT / math.max(math.sqrt(dx * dx + dy * dy), 1)
      ball.vx, ball.vy = 0.25 * ball.vx + power * dx, 0.25 * ball.vy + power * dy
    end
    kugi.sound { voice = "pop", note = 48, volume = math.min(0.4 + hit.speed / 20, 1) }
  elseif other.kind == "car" and hit.speed > 5 then
    kugi.burst { x = hit.x, y = hit.y, color = car.color, count = 8 }
  end
end

local cars = {}
for _, spot in ipairs { { 4, 0 }, { 6, 3.5 }, { 9, 0 } } do
  for _, team in ipairs(teams) do
    local x, y = X - team.way * spot[1], Y + team.way * spot[2]
    local heading = team.way > 0 and "east" or "west"
    local car = kugi.car {
      name = "car " .. #cars + 1,
      x = x,
      y = y,
      heading = heading,
      length = 1.7,
      width = 1.1,
      rolling = 6,
      skid = 36,
      kick = 1,
      color = team.color,
      on_hit = crash,
      data = { way = team.way, x = x, y = y, heading = heading, pedal = false, next_look = 0 },
    }
    state.points[car.name] = state.points[car.name] or 0
    table.insert(cars, car)
    table.insert(team.cars, car)
  end
end

local player = cars[1]
local ring = kugi.arc {
  parent = player,
  radius = 1.3,
  thickness = 0.08,
  color = "#ffffffb0",
  solid = false,
  layer = -1,
}

-- The computer's drivers --------------------------------------------------------------------------

-- Cars go only along x or y, so it keeps to one until the other has much further to go.
local function drive_to(car, x, y)
  local dx = X + clamp(x - X, LONG - 0.9) - car.x - 0.12 * car.vx
  local dy = Y + clamp(y - Y, WIDE - 0.9) - car.y - 0.12 * car.vy
  local habit = AHEAD[car.heading][1] ~= 0 and 2 or 0.5
  car.data.pedal = math.abs(dx) + math.abs(dy) > 0.7
  if not car.data.pedal then
    return
  elseif math.abs(dx) * habit > math.abs(dy) then
    car.heading = dx > 0 and "east" or "west"
  else
    car.heading = dy > 0 and "north" or "south"
  end
end

local function attack(car, way)
  local x, y = ball.x + 0.25 * ball.vx, ball.y + 0.25 * ball.vy
  local lead, off = (x - car.x) * way, y - car.y
  -- The line to run along, so that the ball leaves the nose towards the goal.
  local lane = y + clamp(0.2 * (y - Y), 0.6)
  if lead > 0.8 and math.abs(lane - car.y) < 0.8 then
    car.heading, car.data.pedal = way > 0 and "east" or "west", true
  elseif math.abs(lead) < 0.9 and (off * (Y - y) > 0 or (x - X) * way < 0) then
    -- From alongside, it crosses to the middle, or clears its own half.
    car.heading, car.data.pedal = off > 0 and "north" or "south", true
  elseif lead > 0.8 then
    drive_to(car, x - way * math.min(lead, 2), lane)
  else
    -- It goes round the ball, so as not to knock it homewards.
    drive_to(car, x - way * 2.5, y + (off > 0 and -1.8 or 1.8))
  end
end

-- The best placed car attacks. Of the other two, one keeps goal and one waits on the far wing.
local function think(car, team)
  local function cost(it)
    local is_past = (it.x - ball.x) * team.way > 0
    return math.abs(it.x - ball.x) + math.abs(it.y - ball.y) + (is_past and 4 or 0)
  end
  local best = car
  for _, mate in ipairs(team.cars) do
    best = cost(mate) < cost(best) and mate or best
  end
  local keeper = best == team.cars[3] and team.cars[2] or team.cars[3]
  if car.data.pedal and car.vx * car.vx + car.vy * car.vy < 0.3 and math.random() < 0.5 then
    drive_to(car, car.x + math.random(-4, 4), car.y + math.random(-4, 4)) -- out of a jam
  elseif car == best then
    attack(car, team.way)
  elseif car == keeper then
    drive_to(car, X - team.way * (LONG - 1.5), Y + clamp(0.5 * (ball.y - Y), MOUTH))
  else
    drive_to(car, X + clamp(ball.x - X + team.way * 2, LONG - 5), Y + (ball.y > Y and -3 or 3))
  end
  car.data.next_look = kugi.time() + 0.1 + 0.12 * math.random()
end

-- The referee -------------------------------------------------------------------------------------

local function show()
  banner.text = state.phase == "kickoff" and "READY" or ""
  banner.color = "white"
  for _, team in ipairs(teams) do
    local wins = state.wins[team.name]
    team.digit.text = state.goals[team.name]
    team.stars.text = wins > 5 and "★ × " .. wins or ("★"):rep(wins, " ")
    if team.name == state.scorer and state.phase == "goal" then
      banner.text, banner.color = "GOAL!", team.color
    elseif team.name == state.scorer and state.phase == "won" then
      banner.text, banner.color = team.name:upper() .. " WINS", team.color
    end
  end
  local keys = state.driven and "You drive the car in the ring" or "Press an arrow key to drive"
  hint.text = ("First to %d wins   ·   %s"):format(GOALS, keys)
  ring.visible = state.driven == true
end

local function begin(phase)
  state.phase, state.since = phase, kugi.time()
  show()
  banner.size = 1
  tween(banner, { size = 2.4 }, { seconds = 0.35, ease = "back" })
end

local function line_up()
  for _, car in ipairs(cars) do
    car.x, car.y, car.heading, car.vx, car.vy = car.data.x, car.data.y, car.data.heading, 0, 0
  end
  ball.x, ball.y, ball.vx, ball.vy, ball.spin = X, Y, 0, 0, 0
  begin("kickoff")
end

local function goal(team)
  state.goals[team.name], state.scorer = state.goals[team.name] + 1, team.name
  kugi.score(1)
  kugi.burst { x = ball.x, y = ball.y, color = team.color, count = 120, speed = 14, seconds = 1.4 }
  ball.vx, ball.vy = team.way * 3, 0.2 * ball.vy
  tune({ 67, 72, 76, 79 }, 0.1)
  begin("goal")
end

-- Each phase's check, given the seconds that it has lasted.
local referee = {}

function referee.kickoff(seconds)
  if seconds > 1 then
    ball.vy = (math.random(2) == 1 and -1 or 1) * (2 + 3 * math.random())
    kugi.sound { voice = "beep", note = 96, seconds = 0.35, volume = 0.4 }
    begin("play")
  end
end

local last_seen = { x = X, y = Y, time = kugi.time() }

function referee.play()
  if math.abs(ball.x - X) > LONG + ball.radius then
    goal(teams[ball.x > X and 1 or 2])
  elseif math.abs(ball.x - last_seen.x) + math.abs(ball.y - last_seen.y) > 1.5 then
    last_seen = { x = ball.x, y = ball.y, time = kugi.time() }
  elseif kugi.time() - math.max(last_seen.time, state.since) > 4 then
    line_up() -- the ball is pinned
  end
end

function referee.goal(seconds)
  if seconds < 2 then
    return
  elseif state.goals[state.scorer] >= GOALS then
    state.wins[state.scorer] = state.wins[state.scorer] + 1
    tune({ 72, 72, 72, 76, 79, 76, 79, 84 }, 0.16)
    begin("won")
  else
    line_up()
  end
end

function referee.won(seconds)
  if seconds > 4 then
    state.goals = { yellow = 0, blue = 0 }
    line_up()
  elseif math.random() < 0.05 then
    local x, y = X + math.random(-9, 9), Y + math.random(-5, 5)
    kugi.burst { x = x, y = y, color = banner.color, count = 60, speed = 8, seconds = 1 }
  end
end

-- Playing -----------------------------------------------------------------------------------------

kugi.on("key", function(key, down)
  if down and HEADINGS[key] then
    state.driven, state.last_key = true, kugi.time()
    player.heading = HEADINGS[key]
    show()
  end
end)

local function read_keys()
  local held
  for _, key in ipairs { "left", "right", "up", "down" } do
    if kugi.key_down(key) and held ~= player.heading then
      held = HEADINGS[key]
    end
  end
  player.data.pedal = held ~= nil
  if held then
    player.heading, state.last_key = held, kugi.time()
  elseif kugi.time() - state.last_key > IDLE_SECONDS then
    state.driven = false
    show()
  end
end

kugi.on("tick", function()
  referee[state.phase](kugi.time() - state.since)
  for _, team in ipairs(teams) do
    for _, car in ipairs(team.cars) do
      if car == player and state.driven then
        read_keys()
      elseif state.phase == "play" and kugi.time() >= car.data.next_look then
        think(car, team)
      end
      local ahead = AHEAD[car.heading]
      local is_slow = car.vx * ahead[1] + car.vy * ahead[2] < TOP_SPEED
      car.thrust = state.phase == "play" and car.data.pedal and is_slow and THRUST or 0
    end
  end
end)

show()

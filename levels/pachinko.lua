-- A pachinko machine at real scale, with reels and a jackpot.
--
-- Lengths are metres. The layout is written in millimetres from the middle of the field, and
-- `at` converts. All that a reload must keep is in `kugi.state`; the display only shows it.

local HANDLE = kugi.param { name = "handle", default = 50, min = 0, max = 100 }
local ODDS = kugi.param { name = "odds", default = 16, min = 1, max = 400 } -- a jackpot is 1 in this

local SHOTS_PER_MINUTE = 100
local WEAKEST, STRONGEST = 2.5, 3.15 -- launch speeds, m/s
local PAYS = { start = 3, tulip = 2, attacker = 5 }
local QUEUE = 4 -- spins that can wait
local ROUNDS, ROUND_BALLS, ROUND_SECONDS = 4, 10, 30
local LOAN = 125 -- what the house lends to an empty bank

local RED, GOLD, PINK, MINT, CREAM = "#d8283f", "#f2bd4b", "#ff8fb8", "#4be3c0", "#fff4dc"
local INK, LACQUER, STEEL, DIM = "#0d0a1c", "#3d0c1a", "#c9d1de", "#5c2433"

kugi.board {
  title = "Pachinko",
  width = 0.53,
  height = 0.63,
  gravity = 9.81,
  ball_radius = 0.0055,
  restitution = 0.5,
  friction = 0.08,
  background = LACQUER,
  edges = "box",
  locked = true,
}

local state = kugi.state
local FRESH = { bank = 250, loans = 0, shots = 0, starts = 0, spins = 0, jackpots = 0, queue = 0 }
for key, value in pairs(FRESH) do
  state[key] = state[key] or value
end
state.reels = state.reels or { 7, 3, 5 }
state.tulips = state.tulips or {}
if state.handle_param ~= HANDLE then -- the parameter turns the handle only when it changes
  state.handle_param, state.handle = HANDLE, HANDLE
end

-- Helpers -----------------------------------------------------------------------------------------

local MM, MIDDLE_X, MIDDLE_Y = 0.001, 0.265, 0.365
local FIELD, OUTER = 210, 226 -- the radii of the two rails

--- Places `fields` at x, y, and turns its lengths from millimetres into metres.
local function at(x, y, fields)
  fields.x, fields.y = MIDDLE_X + x * MM, MIDDLE_Y + y * MM
  for _, key in ipairs { "radius", "width", "height", "length", "thickness", "size" } do
    fields[key] = fields[key] and fields[key] * MM
  end
  for i, point in ipairs(fields.points or {}) do
    fields.points[i] = { point[1] * MM, point[2] * MM }
  end
  return fields
end

local function paint(x, y, fields)
  fields.solid = false
  return at(x, y, fields)
end

local function polar(radius, degrees)
  return radius * math.cos(math.rad(degrees)), radius * math.sin(math.rad(degrees))
end

--- The points of a shape that is the same on both sides, from those of its right half.
local function mirrored(points)
  for i = #points, 1, -1 do
    if points[i][1] ~= 0 then
      points[#points + 1] = { -points[i][1], points[i][2] }
    end
  end
  return points
end

-- The paintwork, in a ring of lamps ---------------------------------------------------------------

kugi.picture(at(0, -50, { image = "pachinko/board.svg", width = 530 }))
kugi.arc(at(0, 0, { radius = 256, thickness = 4, color = GOLD }))

local lamps = {}
for i = 1, 48 do
  local x, y = polar(241, 90 - 7.5 * i)
  lamps[i] = kugi.peg(paint(x, y, { radius = 4.5, glow = true, color = GOLD }))
end

-- Rails: a shot rides up the lane between them, and the gate keeps it from coming back -----------

local function across_lane(degrees, fields)
  fields.points = { { polar(OUTER, degrees) }, { polar(FIELD, degrees) } }
  kugi.wall(at(0, 0, fields))
end

kugi.arc(at(0, 0, { radius = OUTER, thickness = 3, friction = 0, color = STEEL, sound = false }))
kugi.arc(at(0, 0, { radius = FIELD, from = 142, to = 45, thickness = 2, color = STEEL }))
across_lane(142, { name = "gate", one_way = true, color = GOLD })
across_lane(45, { name = "rubber", thickness = 5, restitution = 0.2, color = RED })

-- The shrine in the middle, which holds the reels -------------------------------------------------

kugi.box(at(0, 36, { width = 140, height = 112, color = RED, locked = true }))
local roof = mirrored { { 0, 130 }, { 18, 116 }, { 46, 104 }, { 84, 96 }, { 76, 86 } }
kugi.polygon(at(0, 0, { points = roof, color = GOLD, locked = true }))
kugi.picture(at(0, 55, { image = "pachinko/shrine.svg", width = 170 }))
kugi.label(at(0, 97.5, { text = "K U G I", size = 13, color = GOLD }))

local message = kugi.label(at(0, 70, { size = 13, color = GOLD }))
local reels, queue_lamps = {}, {}
for i = 1, 3 do
  local x = 39 * (i - 2)
  reels[i] = { kugi.label(at(x, 33, {})), kugi.label(at(x, 33, {})) }
end
for i = 1, QUEUE do
  queue_lamps[i] = kugi.peg(paint(16 * (i - 2.5), -1.5, { radius = 4, glow = true }))
end

-- Nails -------------------------------------------------------------------------------------------

local taken = {} -- discs that loose nails must keep out of
local CLEAR = 14.8 -- between centres. A ball would lodge on two nails under 13 mm apart.

--- A nail on each side of the field.
local function nails(x, y)
  taken[#taken + 1] = { x = x, y = y, radius = CLEAR }
  for _, side in ipairs(x == 0 and { 1 } or { -1, 1 }) do
    kugi.peg(at(side * x, y, { radius = 1, color = "#ffe9a8" }))
  end
end

--- Nails so close that a ball rolls along them, provided that they slope by over 20 degrees.
local function run(x1, y1, x2, y2)
  local gaps = math.ceil(math.sqrt((x2 - x1) ^ 2 + (y2 - y1) ^ 2) / 3.6)
  for i = 0, gaps do
    nails(x1 + (x2 - x1) * i / gaps, y1 + (y2 - y1) * i / gaps)
  end
end

run(201, 48, 172, 26) -- the shoulder turns balls off the rail,
run(75, 42, 104, 18) -- and this one off the shrine
run(128, -48, 92, -63) -- the road to the start pocket, with a gap to fall through
run(76, -70, 33, -87.6)
run(172, -118.5, 112, -145) -- the road to the attacker
run(96, -152, 48, -172)
nails(7.2, -103) -- the two "life nails": a tenth of a millimetre here changes the odds

for _, windmill in ipairs { { 138, -20 }, { 128, 96 } } do
  local x, y = table.unpack(windmill)
  taken[#taken + 1] = { x = x, y = y, radius = 27 }
  for side = -1, 1, 2 do
    local arms =
      { arms = 5, length = 11, thickness = 2.4, inertia = 2e-7, damping = 0.8, color = PINK }
    kugi.spinner(at(side * x, y, arms))
  end
end

local TULIP_X, TULIP_Y = 128, -104
taken[#taken + 1] = { x = TULIP_X, y = TULIP_Y + 6, radius = 35 }
taken[#taken + 1] = { x = 0, y = -116, radius = 30 } -- the start pocket

local function is_free(x, y)
  for _, disc in ipairs(taken) do
    if (x - disc.x) ^ 2 + (y - disc.y) ^ 2 < disc.radius ^ 2 then
      return false
    end
  end
  local by_shrine = x < 99 and y > -36 and y < 146 - 0.4 * x
  local by_fuji = x < 60 and y < 0 and y > -100
  return not by_shrine and not by_fuji and y > -150
end

-- Loose nails stand in rings, wherever there is room.
for ring = 0, 8 do
  local radius = 194 - 16 * ring
  local count = math.floor(math.pi * radius / 18.5)
  for i = ring % 2 / 2, count do
    local y, x = polar(radius, 180 * i / count)
    if is_free(x, y) then
      nails(x, y)
    end
  end
end

-- Pockets -----------------------------------------------------------------------------------------

local function pay(balls)
  state.bank = state.bank + balls
  kugi.score(balls)
end

local function chime(...)
  for i, pitch in ipairs { ... } do
    kugi.after(0.09 * (i - 1), function()
      kugi.sound { voice = "bell", pitch = pitch, volume = 0.4 }
    end)
  end
end

--- A pocket that is open only at the top.
local function cup(x, y, name, color, on_enter)
  kugi.pocket(at(x, y, { name = name, radius = 6.5, color = color, on_enter = on_enter }))
  kugi.arc(at(x, y, { radius = 8, from = 180, to = 360, thickness = 3, color = color }))
end

cup(0, -110, "start", MINT, function(self)
  state.starts = state.starts + 1
  state.queue = math.min(state.queue + 1, QUEUE)
  pay(PAYS.start)
  kugi.burst { x = self.x, y = self.y, color = self.color }
  chime(1047, 1568)
end)
kugi.label(at(0, -128, { text = "START", size = 8, color = MINT }))

-- One ball opens a tulip, and the next closes it.
local function tulip(name, x, y)
  for side = -1, 1, 2 do
    local petal = { points = { { 0, 0 }, { 0, 15 } }, thickness = 3.6, color = PINK, glow = true }
    local spread = state.tulips[name] and 50 or 0 -- degrees
    petal.path = function()
      spread = state.tulips[name] and math.min(spread + 3, 50) or math.max(spread - 3, 0)
      return 0, 0, -side * spread
    end
    kugi.wall(at(x + 8.2 * side, y, petal))
  end
  cup(x, y, name, PINK, function(self)
    state.tulips[name] = not state.tulips[name]
    pay(PAYS.tulip)
    kugi.burst { x = self.x, y = self.y, color = PINK }
    chime(1319)
  end)
end
tulip("left tulip", -TULIP_X, TULIP_Y)
tulip("right tulip", TULIP_X, TULIP_Y)

-- The attacker is a door in the board. While it is shut, balls fall past it.
local door = kugi.box(paint(0, -180, { width = 76, height = 16, glow = true, color = RED }))
local door_text = kugi.label(at(0, -180, { text = "★ ★ ★", size = 9, color = GOLD }))
local attacker =
  kugi.pocket(at(0, -180, { name = "attacker", width = 76, height = 16, color = GOLD }))

kugi.pocket(at(0, -202, { name = "out", radius = 8, color = "#6b7390" }))

local foul_x, foul_y = polar(218, 245) -- a shot too weak for the gate is given back
local foul = kugi.pocket(at(foul_x, foul_y, { name = "foul", radius = 7, color = "#6b7390" }))
foul.on_enter = function()
  state.bank = state.bank + 1
end

-- The handle --------------------------------------------------------------------------------------

local muzzle_x, muzzle_y = polar(218.9, 225)
local launcher = kugi.emitter(at(muzzle_x, muzzle_y, { angle = 135, color = GOLD }))
launcher.ball = { mass = 0.0055, trail = 0.07 }
launcher.on_emit = function(_, ball)
  local speed = WEAKEST + (STRONGEST - WEAKEST) * state.handle / 100
  ball.vx, ball.vy = polar(speed * (0.99 + 0.02 * math.random()), 135) -- no spring is perfect
  if state.bank == 0 then
    state.bank, state.loans = LOAN, state.loans + 1
  end
  state.bank, state.shots = state.bank - 1, state.shots + 1
  kugi.sound { voice = "thud", pitch = 180, volume = 0.25 }
end

kugi.every(1 / 30, function()
  local turn = (kugi.key_down("right") and 1 or 0) - (kugi.key_down("left") and 1 or 0)
  state.handle = math.max(0, math.min(100, state.handle + turn))
end)

local function set_firing(firing)
  state.firing, launcher.rate = firing, firing and SHOTS_PER_MINUTE / 60 or 0
end
set_firing(state.firing ~= false)

kugi.on("key", function(key, down)
  if key == "enter" and down then
    set_firing(not state.firing)
  end
end)

-- The game: a start spins the reels, and three alike open the attacker ---------------------------

local SYMBOLS = { "♠", "♥", "3", "♦", "5", "★", "7", "♣" }
local SYMBOL_COLORS = { INK, RED, "#1d6fd8", "#f07818", "#12965a", "#d99a00", RED, "#7a3fd0" }
local REEL_ORDER = { 1, 3, 2 } -- the middle one stops last

local function start_spin(now)
  local left, right = math.random(#SYMBOLS), math.random(#SYMBOLS)
  local middle = (left + math.random(#SYMBOLS - 1) - 1) % #SYMBOLS + 1 -- any but the left one
  if math.random() < 1 / ODDS then
    middle, right = left, left
  end
  state.queue, state.spins, state.reels = state.queue - 1, state.spins + 1, { left, middle, right }
  state.spin = { stopped = 0, stops = { now + 2, now + (left == right and 7.5 or 3.6), now + 2.8 } }
end

local function open_round(round, time)
  state.fever = { round = round, balls = 0, opens = time }
end

local function end_round()
  if state.fever.round < ROUNDS then
    open_round(state.fever.round + 1, kugi.time() + 1.5)
  else
    state.fever = nil
  end
  attacker.enabled = false
end

attacker.on_enter = function(_, ball)
  pay(PAYS.attacker)
  kugi.burst { x = ball.x, y = ball.y, color = GOLD }
  state.fever.balls = state.fever.balls + 1
  chime(523 * 2 ^ (state.fever.balls / 6))
  if state.fever.balls == ROUND_BALLS then
    end_round()
  end
end

local function stop_reel(now)
  state.spin.stopped = state.spin.stopped + 1
  kugi.sound { voice = "pop", pitch = 330 + 110 * state.spin.stopped, volume = 0.5 }
  if state.spin.stopped == 3 then
    state.spin, state.rest_until = nil, now + 1
    if state.reels[1] == state.reels[2] then
      state.jackpots = state.jackpots + 1
      open_round(1, now + 2)
      chime(523, 659, 784, 1047, 784, 1047, 1319, 1568, 2093)
    end
  end
end

local function play()
  local now = kugi.time()
  if state.fever then
    if now >= state.fever.opens + ROUND_SECONDS then
      end_round()
    end
  elseif state.spin then
    if now >= state.spin.stops[REEL_ORDER[state.spin.stopped + 1]] then
      stop_reel(now)
    end
  elseif state.queue > 0 and now >= (state.rest_until or 0) then
    start_spin(now)
  end
  attacker.enabled = state.fever ~= nil and now >= state.fever.opens
end

-- The display -------------------------------------------------------------------------------------

kugi.box(at(-118, -312, { width = 256, height = 58, color = GOLD, locked = true }))
kugi.box(paint(-118, -312, { width = 248, height = 50, color = INK }))
local tray = {} -- each ball in it stands for five in the bank
for row = 0, 4 do
  for column = 0, 21 - row % 2 do
    local x, y = -233.5 + 11 * (column + row % 2 / 2), -331 + 9.5 * row
    tray[#tray + 1] = kugi.peg(at(x, y, { radius = 5.5, color = STEEL, visible = false }))
  end
end
kugi.label(at(92, -296, { text = "BANK", size = 10, color = GOLD }))
local bank = kugi.label(at(92, -320, { size = 26, color = CREAM }))

local function counter(x, title)
  kugi.label(at(x, 247, { text = title, size = 9, color = GOLD }))
  return kugi.label(at(x, 228, { size = 22, color = CREAM }))
end
local spins, jackpots = counter(-220, "SPINS"), counter(220, "JACKPOTS")

kugi.peg(at(208, -304, { radius = 34, color = GOLD }))
kugi.peg(paint(208, -304, { radius = 27, color = INK }))
local dial = kugi.arc(paint(208, -304, { radius = 21, to = 225, thickness = 4, glow = true }))
local power = kugi.label(at(208, -304, { size = 15, color = CREAM }))
local KEYS = "←  →  turn the handle        Enter  starts and stops the balls"
kugi.label(at(0, -353, { text = KEYS, size = 9.5, color = "#d9a9a0" }))

--- A reel is two labels that slide down, and shrink towards its edges as if on a drum.
local function show_reel(i, seconds_left)
  local place = state.reels[i] - 14 * seconds_left ^ 2 / (seconds_left + 2) -- it slows to a halt
  for k, label in ipairs(reels[i]) do
    local row = math.floor(place) + k - 1
    local symbol, angle = (row - 1) % #SYMBOLS + 1, (row - place) * math.pi / 2
    label.text, label.color = SYMBOLS[symbol], SYMBOL_COLORS[symbol]
    label.y = MIDDLE_Y + (33 + 23 * math.sin(angle)) * MM
    label.size = (0.01 + 34 * math.cos(angle)) * MM
  end
end

local shown = { 1, 1, 1 } -- the seconds that each reel had left when it was last drawn
local function show_reels()
  for i = 1, 3 do
    local seconds_left = state.spin and math.max(0, state.spin.stops[i] - kugi.time()) or 0
    if seconds_left ~= shown[i] then
      show_reel(i, seconds_left)
      shown[i] = seconds_left
    end
  end
end

local CALM = { CREAM, GOLD, "#f08a2a", "#c8502a", "#a8402a", "#a8402a" }
local TENSE, WILD = { CREAM, RED }, { GOLD, PINK, MINT, "#5ea8ff" }
local beat, in_tray = 0, 0

local function show()
  local fever, spin = state.fever, state.spin
  local reach = spin and spin.stopped == 2 and state.reels[1] == state.reels[3]
  if fever and fever.round == 1 and not attacker.enabled then
    message.text = "★ JACKPOT ★"
  elseif fever then
    message.text = ("ROUND %d  ·  %d/%d"):format(fever.round, fever.balls, ROUND_BALLS)
  else
    message.text = reach and "REACH!" or spin and "GOOD LUCK" or "MATCH THREE"
  end
  local colors = fever and WILD or reach and TENSE or CALM
  beat = beat + 1
  for i, lamp in ipairs(lamps) do
    lamp.color = colors[(beat - i) % #colors + 1]
  end
  if fever then
    local lamp = lamps[beat * 19 % #lamps + 1]
    kugi.burst { x = lamp.x, y = lamp.y, color = lamp.color }
  end
  for i, lamp in ipairs(queue_lamps) do
    lamp.color = i <= state.queue and MINT or DIM
  end
  local wanted = math.min(math.ceil(state.bank / 5), #tray)
  for i = math.min(in_tray, wanted) + 1, math.max(in_tray, wanted) do
    tray[i].visible = i <= wanted
  end
  in_tray = wanted
  door.visible, door_text.visible = not attacker.enabled, not attacker.enabled
  bank.text, spins.text, jackpots.text = state.bank, state.spins, state.jackpots
  dial.from, dial.color = 224 - 2.7 * state.handle, state.firing and PINK or DIM
  power.text = ("%.0f"):format(state.handle)
end

attacker.enabled = false
kugi.every(1 / 30, play)
if kugi.mode == "play" then -- nobody watches while the odds are worked out
  kugi.every(1 / 8, show)
  kugi.every(1 / 60, show_reels)
end
show()
show_reels()

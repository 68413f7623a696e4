--- Large levels within the limits. Work that grew with the square of their size would never end.
local case = require "case"
local passes, lasting, same = case.passes, case.lasting, case.same

local function open_board(size)
  return kugi.board { width = size, height = size, gravity = 0, edges = "none" }
end

passes("1,000,000 parts, and no more", function()
  open_board(1000)
  for i = 0, 1e6 - 1 do
    kugi.peg { x = i % 1000, y = math.floor(i / 1000) }
  end
  case.refused("part limit", kugi.peg, {})
  return lasting(0.1)
end)

passes("2,000,000 balls, and no more", function()
  open_board(2000)
  for y = 0, 999 do
    for x = 0, 1999 do
      kugi.ball { x = x, y = y }
    end
  end
  case.refused("ball limit", kugi.ball, { y = 1500 })
  return lasting(0.01)
end)

passes("many parts at one spot, hit and then removed", function()
  for _ = 1, 1e5 do
    kugi.peg { x = 8, y = 8 }
  end
  local ball = kugi.ball { x = 8.1, y = 8.5, vy = -5 }
  return function()
    kugi.wait(0.1)
    assert(ball.vx > 0)
    for _, peg in ipairs(kugi.parts()) do
      peg:remove()
    end
  end
end)

passes("1,000 balls at one spot", function()
  open_board(24)
  for _ = 1, 1000 do
    kugi.ball { x = 8, y = 8 }
  end
  return lasting(0.05)
end)

passes("a giant ball rolls into 10,000", function()
  open_board(300)
  for i = 0, 9999 do
    kugi.ball { x = 100 + i % 100, y = 100 + math.floor(i / 100) }
  end
  local giant = kugi.ball { x = 59, y = 150, radius = 40, mass = 1e4, vx = 5 }
  return function()
    kugi.wait(1)
    assert(giant.vx < 5 and giant.x > 63)
  end
end)

passes("a huge board of tiny balls", function()
  kugi.board { width = 1e9, height = 1e9, gravity = 0, ball_radius = 1e-3, edges = "box" }
  for _ = 1, 1e4 do
    kugi.ball { x = 1e9 * math.random(), y = 1e9 * math.random(), vx = 0.1 }
  end
  return function()
    kugi.wait(1)
    same(#kugi.balls(), 1e4)
  end
end)

passes("a polygon of 100,000 points", function()
  open_board(3000)
  local points = {}
  for i = 1, 1e5 do
    points[i] = { 1000 * math.cos(i * math.pi / 5e4), 1000 * math.sin(i * math.pi / 5e4) }
  end
  local polygon = kugi.polygon { x = 1500, y = 1500, points = points }
  kugi.ball { x = 499, y = 1500, vx = 10 }
  return function()
    kugi.wait(0.2)
    same(polygon.hits, 1)
  end
end)

local FAMILY = 3e5

local function removes(name, make)
  passes("removing many " .. name .. ", oldest first", function()
    open_board(1000)
    local hub, made = kugi.peg {}, {}
    for i = 1, FAMILY do
      made[i] = make(i % 1000, math.floor(i / 1000), hub)
    end
    for _, thing in ipairs(made) do
      thing:remove()
    end
    same(kugi.parts(), { hub })
  end)
end

removes("movers", function(x, y)
  return kugi.spinner { x = x, y = y, arms = 1, length = 0.3 }
end)

removes("children", function(x, y, hub)
  return kugi.peg { x = x, y = y, parent = hub }
end)

passes("timers of no time that set themselves again", function()
  local calls = 0
  local function again()
    calls = calls + 1
    kugi.after(0, again)
  end
  for _ = 1, 1000 do
    kugi.after(0, again)
  end
  return function()
    kugi.wait(1)
    same(calls, 120 * 1000)
  end
end)

passes("an emitter with a huge rate fills its mouth and waits", function()
  kugi.emitter { x = 8, y = 20, rate = 1e15, spread = 10 }
  return function()
    kugi.wait(1)
    assert(#kugi.balls() > 20 and #kugi.balls() < 200)
  end
end)

passes("removed things that nothing holds are forgotten", function()
  local text = ("x"):rep(1e4)
  kugi.every(0, function()
    for _ = 1, 2500 do
      kugi.label { text = text }:remove()
    end
  end)
  return lasting(1)
end)

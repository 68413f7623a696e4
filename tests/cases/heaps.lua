--- Very many things at one place end with a limit, not with hours of work or gigabytes.
local case = require "case"
local ends, lasting = case.ends, case.lasting

local function open_board()
  kugi.board { width = 1e5, height = 1e5, gravity = 0, edges = "none" }
end

local function carpet(count, x, y)
  for i = 0, count - 1 do
    kugi.ball { x = x + i % 300, y = y + math.floor(i / 300) }
  end
end

ends("crowding limit", "balls inside many giant pegs", function()
  open_board()
  for _ = 1, 2000 do
    kugi.peg { radius = 1000 }
  end
  carpet(600, 1, 1)
  return lasting(1)
end)

ends("crowding limit", "a heap of giant balls beside many small ones", function()
  open_board()
  for _ = 1, 900 do
    kugi.ball { x = 5000, y = 5000, radius = 1000 }
  end
  carpet(6e4, 5750, 5750)
end)

ends("work limit", "many sensors on one spot", function()
  for _ = 1, 1e5 do
    kugi.sensor { x = 8, y = 8, radius = 1 }
  end
  kugi.ball { x = 8, y = 9.1, vy = -30 }
  return lasting(1)
end)

ends("work limit", "many balls inside a long polygon", function()
  open_board()
  local points = {}
  for i = 1, 1e5 do
    local angle = 2 * math.pi * i / 1e5
    points[i] = { 5000 * math.cos(angle), 5000 * math.sin(angle) }
  end
  kugi.polygon { points = points }
  carpet(1e4, 1, 1)
  return lasting(1)
end)

ends("work limit", "many cars on one spot", function()
  for _ = 1, 5e4 do
    kugi.car { x = 8, y = 8 }
  end
  return lasting(1)
end)

ends("instructions while loading", "one long wall across many balls", function()
  open_board()
  carpet(1e5, 1, 1)
  local points = {}
  for i = 1, 1e5 do
    points[i] = { i % 2 * 300, i / 300 }
  end
  kugi.wall { points = points }
end)

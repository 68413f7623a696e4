--- Turns each ball that hits or enters the part into several, which fan out.
local check = require "check"

---@class behaviours.Splitter
---@field count? integer How many balls one becomes. Default 2.
---@field spread? number Degrees from one side of the fan to the other. Default 40.
---@field generations? integer How often a ball and its copies may split, in all splitters. Default 1.

---@param options? behaviours.Splitter
---@return kugi.Behaviour
return function(options)
  local o = check("splitter", options, {
    count = { "whole", default = 2, min = 2, max = 100 },
    spread = { "number", default = 40, min = 0, max = 360 },
    generations = { "whole", default = 1, min = 1 },
  })

  local function split(_, ball)
    -- Copies inherit the tally in `data`. Without it they would multiply for ever.
    if ball.kind ~= "ball" or not ball.alive or (ball.data.splits or 0) >= o.generations then
      return
    end
    ball.data.splits = (ball.data.splits or 0) + 1

    -- In a whole circle, the last would fly with the first.
    local step = math.rad(math.min(o.spread / (o.count - 1), 360 / o.count))
    local speed, first = ball.speed, math.atan(ball.vy, ball.vx) - step * (o.count - 1) / 2
    -- Each starts a hair along its own way, so that they are already parting.
    local x, y, lead = ball.x, ball.y, 0.01 * ball.radius
    for index = o.count - 1, 0, -1 do
      local dx, dy = math.cos(first + index * step), math.sin(first + index * step)
      local piece = index > 0 and ball:clone() or ball
      piece.x, piece.y, piece.vx, piece.vy = x + dx * lead, y + dy * lead, dx * speed, dy * speed
    end
  end

  return { on_hit = split, on_enter = split }
end

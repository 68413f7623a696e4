--- Sends each ball that enters or hits the part to another place, at the same speed.
local check = require "check"
local locate = require "locate"

---@class behaviours.Portal
---@field to kugi.Point|number[]|kugi.Part|kugi.Ball Where balls come out. It may move.
---@field turn? number Degrees by which their velocity turns, anticlockwise. Default 0.

---@param options behaviours.Portal
---@return kugi.Behaviour
return function(options)
  local o = check("portal", options, {
    to = { "place", required = true },
    turn = { "number", default = 0 },
  })
  local exit, cos, sin = o.to, math.cos(math.rad(o.turn)), math.sin(math.rad(o.turn))

  -- A ball that is placed inside a sensor has not entered it, so two portals can face each other.
  local function send(self, ball)
    if ball.kind ~= "ball" or not ball.alive or exit.alive == false or exit == ball then
      return
    end
    local vx, vy = ball.vx * cos - ball.vy * sin, ball.vx * sin + ball.vy * cos
    local x, y = exit.x, exit.y
    if exit.alive then
      local _, radius
      x, y, _, radius = locate(exit)
      if exit.kind == "ball" or exit.solid then
        -- Out of the far side of it, not inside it.
        local heading, clear = math.atan(vy, vx), radius + 1.1 * ball.radius
        x, y = x + clear * math.cos(heading), y + clear * math.sin(heading)
      end
    end
    kugi.burst { x = x, y = y, color = self.color }
    ball.x, ball.y, ball.vx, ball.vy = x, y, vx, vy
  end

  return { on_enter = send, on_hit = send }
end

--- Pulls nearby balls towards the part, or pushes them away.
local check = require "check"
local locate = require "locate"

---@class behaviours.Magnet
---@field strength? number The acceleration at its centre, as `gravity` is given. Negative repels. Default 8.
---@field radius? number The pull fades to nothing at this distance. Default 3.

---@param options? behaviours.Magnet
---@return kugi.Behaviour
return function(options)
  local o = check("magnet", options, {
    strength = { "number", default = 8 },
    radius = { "positive", default = 3, scaled = true },
  })

  return {
    on_tick = function(self, dt)
      local x, y = locate(self)
      for _, ball in ipairs(kugi.balls_near(x, y, o.radius)) do
        local dx, dy = x - ball.x, y - ball.y
        local distance = math.sqrt(dx * dx + dy * dy)
        if distance > 0 and distance < o.radius and ball ~= self.parent then
          local impulse = ball.mass * o.strength * (1 - distance / o.radius) * dt
          ball:push(impulse * dx / distance, impulse * dy / distance)
        end
      end
    end,
  }
end

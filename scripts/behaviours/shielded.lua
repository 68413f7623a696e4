--- Shields circle the part. Once they are all broken, the next hit breaks the part itself.
local check = require "check"
local locate = require "locate"

---@class behaviours.Shielded
---@field shields? integer How many. Default 3.
---@field hits? integer The hit that breaks a shield. Default 1.
---@field distance? number From the part's centre to each shield's. Default: just clear of the part.
---@field radius? number Of each shield. Default 0.2.
---@field speed? number Degrees a second, anticlockwise. Default 120.
---@field score? number Added to the score when the part breaks. Default 100.
---@field respawn? number Seconds until it is back, with all its shields. Default: never.

---@param options? behaviours.Shielded
---@return kugi.Behaviour
return function(options)
  local o = check("shielded", options, {
    shields = { "whole", default = 3, min = 1, max = 1000 },
    hits = { "whole", default = 1, min = 1 },
    distance = { "positive" },
    radius = { "positive", default = 0.2, scaled = true },
    speed = { "number", default = 120 },
    score = { "number", default = 100 },
    respawn = { "positive" },
  })

  -- What will come back is only switched off. What is removed stays so across a reload.
  local function shatter(part, hit)
    kugi.burst { x = hit.x, y = hit.y, color = part.color }
    if o.respawn then
      part.enabled = false
    else
      part:remove()
    end
  end

  local function wear(shield, _, hit)
    if shield.hits >= o.hits and (not o.respawn or shield.hits % o.hits == 0) then
      shatter(shield, hit)
    end
  end

  return {
    on_create = function(self)
      local _, _, _, radius = locate(self)
      self.data.shields = self.data.shields or {}
      for index = 1, self.alive and o.shields or 0 do
        local shield = kugi.shield {
          around = self,
          distance = o.distance or (radius > 0 and radius + 2.5 * o.radius or nil),
          radius = o.radius,
          speed = o.speed,
          phase = 360 * (index - 1) / o.shields,
          on_hit = wear,
        }
        table.insert(self.data.shields, shield)
      end
    end,

    on_hit = function(self, _, hit)
      for _, shield in ipairs(self.data.shields) do
        if shield.alive and shield.enabled then
          return
        end
      end
      if not (self.alive and self.enabled) then
        return
      end
      kugi.score(o.score)
      shatter(self, hit)
      if o.respawn then
        kugi.after(o.respawn, function()
          self.enabled = true
          for _, shield in ipairs(self.data.shields) do
            shield.enabled = true
          end
        end)
      end
    end,
  }
end

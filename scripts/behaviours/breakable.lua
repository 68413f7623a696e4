--- The part breaks after some hits, for good or for a while.
local check = require "check"

---@class behaviours.Breakable
---@field hits? integer The hit that breaks it. Default 3.
---@field score? number Added to the score when it breaks. Default 0.
---@field respawn? number Seconds until it is back. Default: never.

---@param options? behaviours.Breakable
---@return kugi.Behaviour
return function(options)
  local o = check("breakable", options, {
    hits = { "whole", default = 3, min = 1 },
    score = { "number", default = 0 },
    respawn = { "positive" },
  })

  -- The part's own `hits` is the only state, so the damage survives a reload.
  local function strike(self, x, y)
    local spent = self.hits >= o.hits and (not o.respawn or self.hits % o.hits == 0)
    if not (spent and self.alive and self.enabled) then
      return
    end
    kugi.score(o.score)
    kugi.burst { x = x, y = y, color = self.color }
    if o.respawn then
      self.enabled = false
      kugi.after(o.respawn, function()
        self.enabled = true
      end)
    else
      self:remove()
    end
  end

  return {
    on_hit = function(self, _, hit)
      strike(self, hit.x, hit.y)
    end,
    on_enter = function(self, ball)
      strike(self, ball.x, ball.y)
    end,
  }
end

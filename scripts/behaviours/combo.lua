--- Pays more and more while one ball keeps hitting combo parts in quick succession.
local check = require "check"

---@class behaviours.Combo
---@field score? number The first hit adds this, the second twice this, and so on. Default 10.
---@field seconds? number The longest pause that keeps a run going. Default 1.
---@field max? integer The highest multiplier. Default 10.

--- Shows the multiplier for a moment.
local function announce(text, x, y, color)
  local rise, born = 8 * kugi.board().ball_radius, kugi.time()
  local label = kugi.label { x = x, y = y, text = text, color = color }
  label.path = function(t)
    return 0, rise * (0.3 + t - born)
  end
  kugi.after(0.5, function()
    label:remove()
  end)
end

---@param options? behaviours.Combo
---@return kugi.Behaviour
return function(options)
  local o = check("combo", options, {
    score = { "number", default = 10 },
    seconds = { "positive", default = 1 },
    max = { "whole", default = 10, min = 1 },
  })

  -- The run belongs to the ball, so it goes on from part to part and across a reload.
  local function count(self, ball, x, y)
    local data, now = ball.data, kugi.time()
    local before = now <= (data.combo_ends or -1) and data.combo or 0
    data.combo, data.combo_ends = math.min(before + 1, o.max), now + o.seconds
    kugi.score(o.score * data.combo)
    if data.combo > math.max(before, 1) then
      announce("×" .. data.combo, x, y, self.color)
    end
  end

  return {
    on_hit = function(self, ball, hit)
      count(self, ball, hit.x, hit.y)
    end,
    on_enter = function(self, ball)
      count(self, ball, ball.x, ball.y)
    end,
  }
end

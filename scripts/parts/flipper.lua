--- A hinged arm that swings while its key is held or `pressed` is set.

--- Checks the fields that a default's type alone does not, and fits the arm to `length`.
---@param self kugi.Flipper
---@param fitted number? the length that the arm has now
---@return number length
local function shape(self, fitted)
  if self.length <= 0 then
    error("flipper: 'length' must be more than 0, not " .. self.length)
  elseif self.speed <= 0 then
    error("flipper: 'speed' must be more than 0, not " .. self.speed)
  elseif type(self.pressed) ~= "boolean" then
    error("flipper: 'pressed' must be true or false")
  end
  if self.length ~= fitted then
    self.points = { { 0, 0 }, { self.length, 0 } }
  end
  return self.length
end

---@param self kugi.Flipper
---@return boolean
local function is_held(self)
  return self.key and kugi.key_down(self.key) or self.pressed
end

return kugi.define {
  kind = "flipper",
  base = "wall",
  fields = {
    length = 2,
    thickness = 0.3,
    swing = 50,
    speed = 900,
    key = false,
    pressed = false,
    points = { { 0, 0 }, { 1, 0 } },
    color = "#f2f4f8",
  },
  scaled = { "length", "thickness" },

  -- Its arm lies along its own x, whatever its points.
  mirror = function(fields, axis)
    fields.swing = -fields.swing
    if axis == "x" then
      fields.angle = (fields.angle or 0) + 180
      fields.angle = fields.angle > 270 and fields.angle - 360 or fields.angle
    end
  end,

  ---@param self kugi.Flipper
  on_create = function(self)
    local length = shape(self)
    local is_known, problem = pcall(is_held, self)
    if not is_known then
      error("flipper: 'key' " .. (tostring(problem):match "must be.*" or problem))
    end

    -- The swing is a path, laid over any that the author gave.
    local own_path, last_time = self.path, nil
    local kept_across_reloads = { turn = 0 } -- the engine knows it by this name
    self.path = function(t)
      length = shape(self, length)
      local reach = last_time and self.speed * math.min(t - last_time, 1 / 120) or 0
      local goal = is_held(self) and self.swing or 0
      local turn = kept_across_reloads.turn
      turn = math.max(turn - reach, math.min(turn + reach, goal))
      kept_across_reloads.turn, last_time = turn, t
      if not own_path then
        return 0, 0, turn
      end
      local dx, dy, dangle = own_path(t)
      return dx, dy, (dangle or 0) + turn
    end
  end,
}

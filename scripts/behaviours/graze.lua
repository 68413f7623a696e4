--- Pays for a near miss: a ball that comes close to the part, and leaves without touching it.
local check = require "check"

--- A field, or nil if the part's kind lacks it.
---@return any
local function field(part, name)
  local has, value = pcall(function()
    return part[name]
  end)
  return has and value or nil
end

--- A part's shape in its own frame: a line through some points, and how far it reaches from that.
local function outline(part)
  local points, radius, arms = field(part, "points"), field(part, "radius"), field(part, "arms")
  local half = (field(part, "thickness") or 0) / 2
  local function add(distance, degrees)
    local angle = math.rad(degrees)
    table.insert(points, { distance * math.cos(angle), distance * math.sin(angle) })
  end
  if points then
    points = table.move(points, 1, #points, 1, {})
    points[#points + 1] = (half == 0 or field(part, "closed")) and points[1] or nil
  elseif arms then
    points = {}
    for step = 1, 2 * arms do
      add(step % 2 * part.length, 180 * (step - 1) / arms)
    end
  elseif field(part, "from") then
    points = {}
    local span = 360 - (part.from - part.to) % 360
    for step = 0, 32 do
      add(radius, part.from + span * step / 32)
    end
  elseif radius or not field(part, "width") then
    return { { 0, 0 } }, radius or 0
  else
    local x, y =
      (field(part, "length") or part.width) / 2, (field(part, "height") or part.width) / 2
    points = { { -x, -y }, { x, -y }, { x, y }, { -x, y }, { -x, -y } }
  end
  return points, half
end

--- Wraps a part in unseen sensors, since those see a ball at any speed.
local function wrap(part, margin, on_enter)
  local points, half = outline(part)
  local reach, zones = half + margin + kugi.board().ball_radius, {}
  local function add(fields)
    fields.parent, fields.visible, fields.sound, fields.on_enter = part, false, false, on_enter
    table.insert(zones, kugi.sensor(fields))
  end
  for index, point in ipairs(part.alive and points or {}) do
    local x, y, after = point[1], point[2], points[index + 1] or point
    local dx, dy = after[1] - x, after[2] - y
    add { x = x, y = y, radius = reach }
    if dx ~= 0 or dy ~= 0 then
      local length, angle = math.sqrt(dx * dx + dy * dy), math.deg(math.atan(dy, dx))
      add { x = x + dx / 2, y = y + dy / 2, width = length, height = 2 * reach, angle = angle }
    end
  end
  return zones
end

local function balls_in(zones)
  local inside = {}
  for _, zone in ipairs(zones) do
    for _, ball in ipairs(zone:balls()) do
      inside[ball.id] = ball
    end
  end
  return inside
end

---@class behaviours.Graze
---@field margin? number The widest gap that pays, for a ball of `ball_radius`. Default 0.4.
---@field score? number Added to the score for each. Default 25.

---@param options? behaviours.Graze
---@return kugi.Behaviour
return function(options)
  local o = check("graze", options, {
    margin = { "positive", default = 0.4, scaled = true },
    score = { "number", default = 25 },
  })
  local key = {} -- its own place in a part's `data`

  -- A pass is the ball itself while it may still pay, and false once it cannot.
  local function touch(self, ball)
    if ball.kind == "ball" then
      self.data[key].passes[ball.id] = false
    end
  end

  local function begin(self)
    local passes = {}
    local zones = wrap(self, o.margin, function(_, ball)
      if self.enabled and passes[ball.id] == nil then
        passes[ball.id] = ball
      end
    end)
    self.data[key] = { zones = zones, passes = passes, is_new = true }
  end

  local function settle(self)
    local near = self.data[key]
    -- A ball that is near from the start may have touched it before a reload.
    for id in pairs(near.is_new and balls_in(near.zones) or {}) do
      near.passes[id] = false
    end
    near.is_new = false
    local inside = next(near.passes) and balls_in(near.zones) or {}
    for id, ball in pairs(near.passes) do
      if not inside[id] then
        near.passes[id] = nil
        if ball and ball.alive and ball.enabled then
          kugi.score(o.score)
          kugi.burst { x = ball.x, y = ball.y, color = self.color, count = 8 }
        end
      end
    end
  end

  return { on_create = begin, on_tick = settle, on_hit = touch, on_enter = touch, on_leave = touch }
end

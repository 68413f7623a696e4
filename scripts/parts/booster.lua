--- A peg that gives velocity.

--- The velocity without any part of it that points into the booster.
---@param vx number
---@param vy number
---@param hit kugi.Hit
---@return number vx, number vy
local function outwards(vx, vy, hit)
  local inwards = math.min(0, vx * hit.nx + vy * hit.ny)
  return vx - inwards * hit.nx, vy - inwards * hit.ny
end

--- The ball, car or body that has hit it. A booster that is a body also meets what cannot move.
---@param other any
---@return any
local function free_thing(other)
  if other.kind == "ball" or other.kind == "board" then
    return other.kind == "ball" and other
  end
  while other.parent and other.parent.kind ~= "ball" do
    other = other.parent
  end
  local has_field, mass = pcall(function()
    return other.mass
  end)
  return has_field and mass and other
end

return kugi.define {
  kind = "booster",
  base = "peg",
  fields = { vx = 0, vy = 0, add = false, color = "#4be38a", glow = true },

  mirror = function(fields, axis)
    fields["v" .. axis] = 0 - fields["v" .. axis]
  end,

  ---@param self kugi.Booster
  on_create = function(self)
    if type(self.add) ~= "boolean" then
      error("booster: 'add' must be true or false")
    end
  end,

  ---@param self kugi.Booster
  ---@param other kugi.Ball|kugi.Part|kugi.Board
  ---@param hit kugi.Hit
  on_hit = function(self, other, hit)
    local ball = free_thing(other)
    if not ball then
      return
    end
    local vx, vy = self.vx, self.vy
    if self.add then
      vx, vy = vx + ball.vx, vy + ball.vy
    end
    vx, vy = outwards(vx, vy, hit)

    -- A ball that is already over the limit keeps its speed, but gains none.
    local before = math.sqrt(ball.vx * ball.vx + ball.vy * ball.vy)
    local limit = math.max(kugi.board().max_speed * (1 - 1e-12), before)
    local speed = math.sqrt(vx * vx + vy * vy)
    local share = speed > limit and limit / speed or 1
    ball.vx, ball.vy = vx * share, vy * share
  end,
}

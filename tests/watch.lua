-- Appended to a bundled machine by the tests: fails when a ball escapes or its state is not finite.
-- Every bundled machine takes its balls in pockets, or keeps them, so none may be lost either.
do
  local board = kugi.board()

  local function escaped(ball)
    local message = "ball %d escaped to %g, %g after %.2f s"
    error(message:format(ball.id, ball.x, ball.y, kugi.time()))
  end

  kugi.on("lost", escaped)
  kugi.every(2, function()
    local started = board.title == "Marble race" and kugi.state.starts_at
    assert(not started or kugi.time() < started + 150, "a marble is stuck")

    -- Under gravity a ball may fly above the board, and come back.
    local gravity = board.gravity
    local falls = (type(gravity) == "number" and gravity or gravity.y) ~= 0
    local width, height = board.width, falls and math.huge or board.height
    for _, ball in ipairs(kugi.balls()) do
      local x, y = ball.x, ball.y
      if not (x >= 0 and x <= width and y >= -ball.radius and y <= height) then
        escaped(ball)
      end
      assert(ball.speed + math.abs(ball.spin) < math.huge, "a ball's motion is not finite")
    end
  end)
end

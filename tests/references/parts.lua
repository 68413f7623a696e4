-- Every shape and finish, standing still.
kugi.board { width = 12, height = 8, gravity = 0, edges = "box" }
local host = kugi.peg { x = 1.2, y = 6.6, radius = 0.3 }
kugi.shield { around = host, distance = 0.7, speed = 0 }
kugi.bumper { x = 3.2, y = 6.6 }
kugi.spinner { x = 5.5, y = 6.6, angle = 20 }
kugi.arc { x = 8, y = 6.3, radius = 1, from = -20, to = 200, thickness = 0.15 }
kugi.emitter { x = 10.6, y = 7, rate = 0, spread = 0.8 }
kugi.polygon { points = { { 0.6, 3 }, { 3, 3 }, { 3, 5 }, { 1.8, 3.8 }, { 0.6, 5 } } }
kugi.box { x = 4.6, y = 4, width = 1.6, height = 1, angle = 15, color = "teal" }
kugi.wall { points = { { 6, 3.2 }, { 7, 4.6 }, { 8, 3.2 } }, thickness = 0.2 }
kugi.car { x = 10, y = 4, color = "tomato" }
kugi.sensor { x = 1.6, y = 1.4, width = 2, height = 1.2 }
kugi.pocket { x = 4.2, y = 1.4, width = 2, height = 1.2 }
kugi.box { x = 6.6, y = 1.4, width = 1.4, height = 1.2, solid = false, color = "#4060c0a0" }
kugi.wall { points = { { 8, 1 }, { 11, 1.8 } }, one_way = true }

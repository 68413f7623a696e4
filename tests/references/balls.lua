-- Balls in free flight, which touch nothing, with text and a camera.
kugi.board { width = 12, height = 8, edges = "none", background = "#20302a" }
kugi.camera { x = 6, y = 4, height = 6 }
kugi.ball { x = 3, y = 4.5, radius = 0.9, spin = 90 }
kugi.ball { x = 5, y = 4.5, radius = 0.5, color = "gold" }
kugi.ball { x = 6.5, y = 2, vx = 5, vy = 5, color = "deepskyblue", trail = 0.5 }
kugi.ball { x = 7, y = 6.5, radius = 0.05 }
kugi.label { x = 4.5, y = 5.8, text = "Kugi 123\nÅngström", size = 0.6 }
kugi.label { x = 0.97, y = 0.08, text = "on screen", size = 0.4, screen = true, align = "right" }

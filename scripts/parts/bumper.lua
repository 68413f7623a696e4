--- A peg that kicks and flashes.
return kugi.define {
  kind = "bumper",
  base = "peg",
  fields = { radius = 0.6, kick = 5, score = 10, color = "#ff5277", glow = true },
  scaled = { "radius", "kick" },
}

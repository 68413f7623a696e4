-- Each bundled behaviour, in a booth of its own.
local breakable = require "behaviours.breakable"
local chime = require "behaviours.chime"
local combo = require "behaviours.combo"
local eater = require "behaviours.eater"
local graze = require "behaviours.graze"
local lightning = require "behaviours.lightning"
local magnet = require "behaviours.magnet"
local paths = require "paths"
local patterns = require "patterns"
local portal = require "behaviours.portal"
local shielded = require "behaviours.shielded"
local splitter = require "behaviours.splitter"
local sticky = require "behaviours.sticky"

local PALE = "#cfc8e8"

kugi.board {
  title = "Mods",
  width = 39,
  height = 21,
  edges = "none",
  ball_radius = 0.16,
  background = "#15131f",
  locked = true,
}

kugi.picture { image = "mods/fair.svg", x = 19.5, y = 10.5, width = 39, layer = -1 }
kugi.label { x = 0.5, y = 19.2, text = "MODS", size = 1.4, align = "left", color = "#fff3d6" }
kugi.label {
  x = 5.2,
  y = 19.2,
  text = "Eleven behaviours,\none to a booth",
  size = 0.48,
  align = "left",
  color = PALE,
}
kugi.label { x = 38.5, y = 19.75, text = "SCORE", size = 0.36, align = "right", color = PALE }
local score =
  kugi.label { x = 38.5, y = 19, text = kugi.score(), size = 1, align = "right", color = "#ffd23f" }
kugi.every(0.1, function()
  score.text = kugi.score()
end)

local booths = 0

-- Makes the next booth. What goes in it is placed relative to its middle, with `parent`.
local function booth(name, caption, color, emitter)
  local x, y = 3.5 + 6.4 * (booths % 6), booths < 6 and 14.1 or 5.3
  booths = booths + 1
  -- The wallpaper comes after the stall, so that it is drawn over it.
  local stall = kugi.picture { image = "mods/booth.svg", width = 6.2, color = color }
  local paper = "mods/" .. name .. ".svg"
  local at = kugi.picture { image = paper, x = x, y = y, width = 5.8, color = color .. "30" }
  stall.parent = at
  stall.x, stall.y = 0, -0.375
  local corners = { { -2.9, -3.4 }, { 2.9, -3.4 }, { 2.9, 3.4 }, { -2.9, 3.4 } }
  kugi.wall { parent = at, points = corners, closed = true, thickness = 0.08, color = color }
  kugi.pocket { parent = at, name = name, y = -3.2, width = 5.8, height = 0.4, visible = false }
  kugi.label { parent = at, y = -3.78, text = name, size = 0.58, color = color }
  kugi.label { parent = at, y = -4.33, text = caption, size = 0.36, color = PALE }
  emitter.parent, emitter.y, emitter.color = at, 2.9, color
  emitter.ball = { trail = 0.25 }
  kugi.emitter(emitter)
  return at, color
end

local at, color =
  booth("breakable", "four hits, then back in 2 s", "#ff7a59", { rate = 2, spread = 4 })
local brittle = breakable { hits = 4, respawn = 2, score = 10 }
for _, p in ipairs(patterns.staggered { x = -1.95, y = -2, columns = 4, rows = 4, spacing = 1.3 }) do
  kugi.peg {
    parent = at,
    x = p.x,
    y = p.y,
    radius = 0.3,
    color = "#ffb08f",
    material = "glass",
    outline = color,
    behaviours = { brittle },
  }
end

at, color = booth("portal", "in here, out there", "#5ec8ff", { x = -1.7, rate = 2.5, spread = 0.3 })
local exit = kugi.sensor { parent = at, x = 1.9, y = -1.9, radius = 0.6, color = "#ffa53d" }
kugi.arc {
  parent = exit,
  radius = 0.6,
  thickness = 0.08,
  color = "#ffa53d",
  glow = true,
  solid = false,
}
local door = portal { to = exit, turn = 192 }
local entry =
  kugi.sensor { parent = at, x = -1.7, y = -1, radius = 0.6, color = color, behaviours = { door } }
kugi.arc { parent = entry, radius = 0.6, thickness = 0.08, color = color, glow = true, solid = false }
for _, gate in ipairs { entry, exit } do
  local whirl = paths.turn { speed = gate == entry and 180 or -180 }
  kugi.picture {
    parent = gate,
    image = "mods/swirl.svg",
    width = 1.2,
    color = gate.color,
    path = whirl,
  }
end

at, color = booth("magnet", "bends what passes by", "#ff5c8a", { x = -1.7, rate = 4, spread = 0.8 })
local pull = magnet { strength = 45, radius = 2.7 }
kugi.bumper { parent = at, radius = 0.4, kick = 4, color = color, behaviours = { pull } }

at, color = booth("splitter", "one ball in, four out", "#6ee77f", { rate = 2, spread = 0.2 })
local split = splitter { count = 4, spread = 60 }
kugi.sensor { parent = at, y = 1.3, radius = 0.5, color = color, behaviours = { split } }

at, color = booth("sticky", "holds on for a while", "#ffd23f", { rate = 2, spread = 1.6 })
local glue, turn = sticky { seconds = 2.5 }, paths.turn { speed = 60 }
kugi.peg { parent = at, y = -0.3, radius = 1.2, color = color, path = turn, behaviours = { glue } }

at, color = booth("combo", "quick hits pay more", "#c58bff", { rate = 0.7, spread = 1 })
local run = combo { seconds = 0.8 }
for _, p in ipairs(patterns.ring { y = -0.6, radius = 1.5, count = 5, from = 54 }) do
  kugi.bumper {
    parent = at,
    x = p.x,
    y = p.y,
    radius = 0.45,
    kick = 3,
    color = color,
    behaviours = { run },
  }
end

at, color = booth("chime", "a note for each step", "#4be3d0", { x = -2.1, rate = 0.8 })
for step, note in ipairs { 12, 9, 7, 4, 0 } do
  kugi.box {
    parent = at,
    x = 0.95 * step - 2.95,
    y = 2.1 - 0.85 * step,
    width = 0.95,
    height = 0.22,
    angle = -9,
    color = color,
    glow = true,
    behaviours = { chime { notes = { note } } },
  }
end

at, color = booth("shielded", "break the shields first", "#8fa5ff", { rate = 2, spread = 2.4 })
local guard = shielded { shields = 6, hits = 3, distance = 1.4, radius = 0.22, respawn = 0.7 }
kugi.bumper { parent = at, y = -0.4, radius = 0.6, kick = 2, color = color, behaviours = { guard } }

at, color = booth("lightning", "one hit jumps to three more", "#7fe3ff", { rate = 0.8, spread = 4 })
local spark = lightning { reach = 2.6 }
for _, p in ipairs(patterns.staggered { x = -2, y = -2.1, columns = 3, rows = 3, spacing = 2 }) do
  kugi.bumper {
    parent = at,
    x = p.x,
    y = p.y,
    radius = 0.26,
    kick = 1,
    score = 1,
    color = color,
    behaviours = { spark },
  }
end

at, color = booth("eater", "six go in, six come out", "#b6e84a", { rate = 2, spread = 1.2 })
local hunger = eater { capacity = 6, seconds = 6, growth = 0.11 }
kugi.peg {
  parent = at,
  y = -0.8,
  radius = 0.7,
  color = color,
  material = "flat",
  image = "mods/face.svg",
  behaviours = { hunger },
}

at, color = booth("graze", "a near miss pays", "#ffa53d", { rate = 2, spread = 3 })
local close = graze { margin = 0.6 }
for _, p in ipairs { { -1.2, 0.8 }, { 1.2, -1.2 } } do
  local peg = kugi.peg {
    parent = at,
    x = p[1],
    y = p[2],
    radius = 0.3,
    color = color,
    behaviours = { close },
  }
  kugi.peg {
    parent = peg,
    radius = 0.9,
    color = color .. "20",
    outline = color .. "80",
    solid = false,
  }
end

at, color = booth("together", "lightning, chime, breakable", "#ff8fe0", { rate = 0.7, spread = 3 })
local storm = lightning { reach = 1.8, jumps = 4, color = color }
local fragile = breakable { hits = 5, respawn = 1.5 }
for index, p in ipairs(patterns.ring { y = -0.5, radius = 1.9, count = 7, from = 270 }) do
  local note = chime { notes = { ({ 0, 2, 4, 7, 9, 12, 14 })[index] }, volume = 0.3 }
  kugi.bumper {
    parent = at,
    x = p.x,
    y = p.y,
    radius = 0.3,
    kick = 1,
    score = 1,
    color = color,
    behaviours = { storm, note, fragile },
  }
end

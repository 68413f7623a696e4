--- The part rings, and goes one note further through a tune at each hit.
local check = require "check"

local VOICES = { "bell", "beep", "pop", "click", "thud", "piano" }

---@class behaviours.Chime
---@field pitch? number Of note 0, in hertz. Default 523.25, a C.
---@field notes? number[] The tune, in semitones above `pitch`. Default: a pentatonic scale.
---@field voice? "bell"|"beep"|"pop"|"click"|"thud"|"piano" Default "bell".
---@field volume? number Of a hard hit, from 0 to 1. Default 0.6.

---@param options? behaviours.Chime
---@return kugi.Behaviour
return function(options)
  local o = check("chime", options, {
    pitch = { "positive", default = 523.25 },
    notes = { "number", list = true, default = { 0, 2, 4, 7, 9, 12 }, min = -120, max = 120 },
    voice = { "string", default = "bell", choices = VOICES },
    volume = { "number", default = 0.6, min = 0, max = 1 },
  })

  -- The engine plays a part's `sound` at each hit, so this only has to set the next note.
  local function tune(self)
    local note = o.notes[self.hits % #o.notes + 1]
    self.sound = { pitch = o.pitch * 2 ^ (note / 12), voice = o.voice, volume = o.volume }
  end

  return { on_create = tune, on_hit = tune, on_enter = tune }
end

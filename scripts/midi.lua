--- Reads the notes of a Standard MIDI File, of type 0 or 1.
local check = require "check"

---@class midi.Note
---@field time number When it starts, in seconds.
---@field note integer From 0 to 127, where 60 is middle C.
---@field seconds number How long its key is held, and 0.001 at least.
---@field volume number From 0 to 1.

local midi = {}

local PERCUSSION = 10
local SHORTEST = 0.001
local NOTE_OFF, NOTE_ON, PROGRAM, PRESSURE = 0x8, 0x9, 0xC, 0xD
local SYSEX, ESCAPE, META = 0xF0, 0xF7, 0xFF
local END_OF_TRACK, TEMPO = 0x2F, 0x51
--- How many data bytes follow the other system messages, if any do.
local SYSTEM_SIZES = { [0xF1] = 1, [0xF2] = 2, [0xF3] = 1 }
local CUT_SHORT = "is cut short"

--- `midi.notes` puts the file's name before the message.
local function fail(format, ...)
  error(format:format(...), 0)
end

--- The name and content of the chunk at `at`, and where it ends. `order` is "<" or ">".
local function chunk(bytes, at, order)
  if at + 7 > #bytes then
    fail(CUT_SHORT)
  end
  local name, size, first = string.unpack(order .. "c4I4", bytes, at)
  if first + size - 1 > #bytes then
    fail(CUT_SHORT)
  end
  return name, bytes:sub(first, first + size - 1), first + size
end

--- The MIDI file inside a RIFF wrapper, if there is one.
local function unwrap(bytes)
  if bytes:sub(1, 4) ~= "RIFF" or bytes:sub(9, 12) ~= "RMID" then
    return bytes
  end
  local at = 13
  while true do
    local name, content, after = chunk(bytes, at, "<")
    if name == "data" then
      return content
    end
    at = after + #content % 2
  end
end

--- Adds a track's changes of tempo to `tempos`, and the notes of wanted channels to `notes`.
local function read_track(bytes, track, is_wanted, notes, tempos)
  local at, tick, running, held = 1, 0, nil, {}
  local function damaged(how)
    fail("is damaged: track %d %s", track, how)
  end
  local function skip(size)
    at = at + size
    if at > #bytes + 1 then
      damaged "ends in the middle of an event"
    end
  end
  local function byte()
    skip(1)
    return bytes:byte(at - 1)
  end
  local function data()
    local value = byte()
    return value < 0x80 and value or damaged "has a value over 127"
  end
  local function quantity()
    local value = 0
    for _ = 1, 4 do
      local part = byte()
      value = value * 128 + part % 128
      if part < 0x80 then
        return value
      end
    end
    damaged "has a number of over four bytes"
  end

  -- Of overlapping notes of one pitch, the first to start is the first to stop.
  local function press(key, note)
    local queue = held[key] or { first = 1 }
    held[key], queue[#queue + 1], notes[#notes + 1] = queue, note, note
  end
  local function lift(key)
    local queue = held[key]
    if queue and queue[queue.first] then
      queue[queue.first].stop, queue.first = tick, queue.first + 1
    end
  end

  local first_note = #notes + 1
  while at <= #bytes do
    tick = tick + quantity()
    local status = byte()
    if status < 0x80 then
      at, status = at - 1, running or damaged "has an event of no kind"
    end
    if status < SYSEX then
      running = status
      local kind, channel, pitch = math.floor(status / 16), status % 16 + 1, data()
      local velocity = kind ~= PROGRAM and kind ~= PRESSURE and data()
      if kind == NOTE_ON and velocity > 0 then
        if is_wanted(track, channel) then
          press(channel * 128 + pitch, { start = tick, pitch = pitch, velocity = velocity })
        end
      elseif kind == NOTE_ON or kind == NOTE_OFF then
        lift(channel * 128 + pitch)
      end
    elseif status == META then
      local kind = byte()
      if kind == END_OF_TRACK then
        break
      end
      local size = quantity()
      skip(size)
      if kind == TEMPO and size == 3 then
        tempos[#tempos + 1] = { tick = tick, beat = string.unpack(">I3", bytes, at - 3) / 1e6 }
      end
    elseif status == SYSEX or status == ESCAPE then
      skip(quantity())
    else
      skip(SYSTEM_SIZES[status] or 0)
    end
  end
  for index = first_note, #notes do
    notes[index].stop = notes[index].stop or tick
  end
end

--- A function from ticks to seconds.
local function clock(division, tempos)
  if division == 0 or division >= 0x8000 and division % 256 == 0 then
    fail "is damaged: its ticks have no length"
  elseif division >= 0x8000 then
    -- SMPTE time counts frames, whatever the tempo.
    local frames = 256 - math.floor(division / 256)
    local rate = (frames == 29 and 30000 / 1001 or frames) * (division % 256)
    return function(tick)
      return tick / rate
    end
  end
  table.sort(tempos, function(a, b)
    return a.tick < b.tick
  end)
  local function time_at(tempo, tick)
    return tempo.time + (tick - tempo.tick) * tempo.beat / division
  end
  tempos[0] = { tick = 0, time = 0, beat = 0.5 }
  for index, tempo in ipairs(tempos) do
    tempo.time = time_at(tempos[index - 1], tempo.tick)
  end
  return function(tick)
    local first, last = 0, #tempos
    while first < last do
      local middle = math.ceil((first + last) / 2)
      if tempos[middle].tick <= tick then
        first = middle
      else
        last = middle - 1
      end
    end
    return time_at(tempos[first], tick)
  end
end

local function read_notes(bytes, o)
  bytes = unwrap(bytes)
  if bytes:sub(1, 4) ~= "MThd" then
    fail "is not a MIDI file"
  end
  local _, header, at = chunk(bytes, 1, ">")
  if #header < 6 then
    fail "is damaged: its header is too short"
  end
  local format, tracks, division = string.unpack(">I2I2I2", header)
  if format > 1 then
    fail("is of type %d; save it as type 0 or 1", format)
  elseif o.track and o.track > tracks then
    fail("has no track %d; it has %d", o.track, tracks)
  end

  local function is_wanted(track, channel)
    return track == (o.track or track)
      and (channel == o.channel or not o.channel and channel ~= PERCUSSION)
  end
  local notes, tempos, track = {}, {}, 0
  while track < tracks do
    local name, content
    name, content, at = chunk(bytes, at, ">")
    if name == "MTrk" then
      track = track + 1
      read_track(content, track, is_wanted, notes, tempos)
    end
  end

  local time_of = clock(division, tempos)
  for index, note in ipairs(notes) do
    local time = time_of(note.start)
    local seconds = math.max(time_of(note.stop) - time, SHORTEST)
    local volume = note.velocity / 127
    notes[index] = { time = time, note = note.pitch, seconds = seconds, volume = volume }
  end
  -- In a level, ties keep their order.
  table.sort(notes, function(a, b)
    return a.time < b.time or a.time == b.time and a.note > b.note
  end)
  return notes
end

---@class midi.Part
---@field track? integer Only this track. The first is 1, and often holds only the tempo.
---@field channel? integer Only this channel, from 1 to 16. Default: all but 10, the percussion.

--- The notes of a file by time, and then from the highest. One left on stops with its track.
---@param file string As `kugi.read` takes it.
---@param options? midi.Part
---@return midi.Note[]
function midi.notes(file, options)
  if type(file) ~= "string" then
    error("notes: it takes the name of a file first, such as 'tune.mid'", 2)
  end
  local o = check("notes", options, {
    track = { "whole", min = 1 },
    channel = { "whole", min = 1, max = 16 },
  })
  local is_good, result = pcall(read_notes, kugi.read(file), o)
  if not is_good then
    error(("notes: '%s' %s"):format(file, result), 2)
  end
  return result
end

return midi

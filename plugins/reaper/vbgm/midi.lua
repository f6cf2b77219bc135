-- Reading and writing MIDI items. vbgm.hosts.daw.jobs describes their notes and events.

local items = require("vbgm.items")

local midi = {}

-- How REAPER packs an event: the ticks since the one before, its flags, and its bytes.
local PACKED = "i4Bs4"
local SELECTED = 1
-- This ends every source, and so sets its length.
local ALL_NOTES_OFF = "\xB0\x7B\x00"
local NOTE_OFF, NOTE_ON = 0x8, 0x9

local function to_hex(bytes)
  return (bytes:gsub(".", function(byte)
    return ("%02x"):format(byte:byte())
  end))
end

local function from_hex(text)
  return (text:gsub("..", function(digits)
    return string.char(tonumber(digits, 16))
  end))
end

-- All events but the notes, and the source's length in ticks.
local function source_events(take)
  local _, packed = reaper.MIDI_GetAllEvts(take)
  local events, tick, at = {}, 0, 1
  while at <= #packed do
    local gap, flags, message
    gap, flags, message, at = string.unpack(PACKED, packed, at)
    tick = tick + gap
    local kind = (message:byte() or 0) >> 4
    local is_end = at > #packed and message == ALL_NOTES_OFF
    if #message > 0 and kind ~= NOTE_ON and kind ~= NOTE_OFF and not is_end then
      events[#events + 1] = { tick = tick, message = to_hex(message), flags = flags & ~SELECTED }
    end
  end
  return events, tick
end

-- What the item plays, in the project's seconds: after its trim, rate, loops and transposition.
function midi.read(item)
  local take, start, finish = reaper.GetActiveTake(item), items.span(item)
  local first = reaper.MIDI_GetPPQPosFromProjTime(take, start)
  local last = reaper.MIDI_GetPPQPosFromProjTime(take, finish)
  local semitones = math.floor(reaper.GetMediaItemTakeInfo_Value(take, "D_PITCH") + 0.5)
  local source, length = source_events(take)
  local looped = reaper.GetMediaItemInfo_Value(item, "B_LOOPSRC") ~= 0 and length > 0
  local function seconds(tick)
    return reaper.MIDI_GetProjTimeFromPPQPos(take, math.max(first, math.min(tick, last)))
  end
  local notes, events = {}, {}
  for pass = looped and first // length or 0, looped and (last - 1) // length or 0 do
    local shift = pass * length
    for index = 0, select(2, reaper.MIDI_CountEvts(take)) - 1 do
      local _, _, muted, on, off, channel, pitch, velocity = reaper.MIDI_GetNote(take, index)
      on, off, pitch = on + shift, off + shift, pitch + semitones
      if off > first + 0.5 and on < last and pitch & 127 == pitch then
        notes[#notes + 1] = { seconds(on), seconds(off), pitch, velocity, channel, muted }
      end
    end
    for _, event in ipairs(source) do
      local tick = event.tick + shift
      if first - 0.5 <= tick and tick < last - 0.5 then
        events[#events + 1] = { seconds(tick), event.message, event.flags }
      end
    end
  end
  return {
    start_seconds = start,
    end_seconds = finish,
    step_seconds = (finish - start) / (last - first),
    notes = notes,
    events = events,
  }
end

-- The tempo and metre of an item that ignores the project's, or nil.
function midi.own_tempo(item)
  local bpm, numerator, denominator = items.chunk(item):match("\n%s*IGNTEMPO 1 (%S+) (%d+) (%d+)")
  return bpm and tonumber(bpm), bpm and tonumber(numerator), bpm and tonumber(denominator)
end

-- An empty item over the video, with a steady tempo of its own so that it ignores the project's.
function midi.add_item(project, track, video)
  local first, last = video.start_seconds, video.start_seconds + video.seconds
  local item = reaper.CreateNewMIDIItemInProj(track, first, last, false)
  -- At the project's mean tempo, the beats that the new source holds just fill the item.
  local beats = reaper.TimeMap2_timeToQN(project, last) - reaper.TimeMap2_timeToQN(project, first)
  local own_tempo = ("IGNTEMPO 1 %.8f 4 4"):format(60 * beats / video.seconds)
  local chunk = items.chunk(item)
  local changed, count = chunk:gsub("IGNTEMPO [^\n]*", own_tempo)
  if count == 0 then
    changed = chunk:gsub("<SOURCE MIDI[^\n]*\n", "%0" .. own_tempo .. "\n")
  end
  reaper.SetItemStateChunk(item, changed, false)
  return item
end

-- Fill an empty item with a part, whose times are seconds from the item's start.
function midi.write(item, part)
  local take, start, finish = reaper.GetActiveTake(item), items.span(item)
  local function tick_at(seconds)
    return math.floor(reaper.MIDI_GetPPQPosFromProjTime(take, start + seconds) + 0.5)
  end
  -- Packed, because MIDI_InsertCC cannot say that a pedal steps and does not glide.
  local packed, reached, length = {}, 0, tick_at(finish - start)
  for index, event in ipairs(part.events) do
    local tick = math.min(tick_at(event[1]), length)
    packed[index], reached = PACKED:pack(tick - reached, event[3], from_hex(event[2])), tick
  end
  packed[#packed + 1] = PACKED:pack(length - reached, 0, ALL_NOTES_OFF)
  reaper.MIDI_SetAllEvts(take, table.concat(packed))
  for _, note in ipairs(part.notes) do
    local on, pitch, velocity, channel, muted = tick_at(note[1]), table.unpack(note, 3)
    local off = math.max(math.min(tick_at(note[2]), length), on + 1)
    reaper.MIDI_InsertNote(take, false, muted, on, off, channel, pitch, velocity, true)
  end
  reaper.MIDI_Sort(take)
end

return midi

-- The user's own music among the selected items: a MIDI item as the tune, audio as the temp track.

local items = require("vbgm.items")
local midi = require("vbgm.midi")
local takes = require("vbgm.takes")
local user = require("vbgm.user")

local material = {}

-- A note that is played a little early still starts the bar after it. In quarter notes.
local EARLY_BEATS = 0.1
-- Sound that starts and ends within a frame of the video is probably its own.
local ALIGNED_SECONDS = 1 / 24

-- A function from seconds to quarter notes since a bar line, and the metre there.
local function bars_of(project, item, first_seconds)
  local bpm, numerator, denominator = midi.own_tempo(item)
  if bpm then
    local take = reaper.GetActiveTake(item)
    local rate = reaper.GetMediaItemTakeInfo_Value(take, "D_PLAYRATE")
    local zero = reaper.MIDI_GetProjTimeFromPPQPos(take, 0)
    return function(seconds)
      return (seconds - zero) * rate * bpm / 60
    end, { numerator, denominator }
  end
  local beats = reaper.TimeMap2_timeToQN(project, first_seconds)
  local _, bar_line = reaper.TimeMap_QNToMeasures(project, beats + EARLY_BEATS)
  numerator, denominator = reaper.TimeMap_GetTimeSigAtTime(project, first_seconds + EARLY_BEATS / 2)
  return function(seconds)
    return reaper.TimeMap2_timeToQN(project, seconds) - bar_line
  end, { numerator, denominator }
end

local function read_tune(project, item)
  local notes = midi.read(item).notes
  if #notes == 0 then
    user.stop("The selected MIDI item has no notes to take a tune from.")
  end
  local beats_at, metre = bars_of(project, item, notes[1][1])
  for _, note in ipairs(notes) do
    note[1], note[2] = beats_at(note[1]), beats_at(note[2])
  end
  return { metre = metre, notes = notes }
end

-- Of a looped item, the first pass.
local function read_temp_track(_, item)
  local take = reaper.GetActiveTake(item)
  local _, section_start, length, reversed = items.section_of(take)
  if reversed or reaper.GetTakeNumStretchMarkers(take) > 0 then
    user.stop("The temp track is reversed or has stretch markers. Glue it, and try again.")
  elseif length <= 0 then
    user.stop("%s has no length. Bring it online, and try again.", items.path(item))
  end
  local offset = reaper.GetMediaItemTakeInfo_Value(take, "D_STARTOFFS")
  local looped = reaper.GetMediaItemInfo_Value(item, "B_LOOPSRC") ~= 0
  offset = looped and offset % length or math.max(offset, 0)
  local rate = reaper.GetMediaItemTakeInfo_Value(take, "D_PLAYRATE")
  local pitch_kept = reaper.GetMediaItemTakeInfo_Value(take, "B_PPITCH") ~= 0
  return {
    path = items.path(item),
    source_start_seconds = section_start + offset,
    seconds = math.min(reaper.GetMediaItemInfo_Value(item, "D_LENGTH"), (length - offset) / rate),
    rate = rate,
    semitones = reaper.GetMediaItemTakeInfo_Value(take, "D_PITCH")
      + (pitch_kept and 0 or 12 * math.log(rate, 2)),
  }
end

-- Selecting a video often selects its dialogue too, which is no temp track. Nor is a lost file.
local function is_doubtful(video, item)
  local group = reaper.GetMediaItemInfo_Value(item, "I_GROUPID")
  local first, last = items.span(item)
  return items.path(item) == video.path
    or not reaper.file_exists(items.path(item))
    or group ~= 0 and group == reaper.GetMediaItemInfo_Value(video.pieces[1], "I_GROUPID")
    or math.abs(first - video.start_seconds) < ALIGNED_SECONDS
      and math.abs(last - video.start_seconds - video.seconds) < ALIGNED_SECONDS
end

local KINDS = {
  { name = "tune_item", title = "Tune", noun = "MIDI", is = items.is_midi, read = read_tune },
  {
    name = "like_item",
    title = "Temp track",
    noun = "audio",
    is = items.is_audio,
    read = read_temp_track,
    doubt = is_doubtful,
  },
}

-- For each kind that is selected: its `name` in the job, its `title` in a dialog, whether it is
-- `likely` to be meant, and a function to `read` it. Music that vbgm made is not offered.
function material.offers(project, video)
  local offers = {}
  for _, kind in ipairs(KINDS) do
    local likely = {}
    local selected = items.selected(project, function(item)
      return kind.is(item) and not takes.is_ours(item)
    end)
    for _, item in ipairs(selected) do
      likely[#likely + 1] = not (kind.doubt and kind.doubt(video, item)) and item or nil
    end
    local meant = #likely > 0 and likely or selected
    local function read()
      if #meant > 1 then
        local message = "%d %s items are selected. Select one as the %s, and try again."
        user.stop(message, #meant, kind.noun, kind.title:lower())
      end
      return kind.read(project, meant[1])
    end
    local caption = ("%s from %s item"):format(kind.title, kind.noun)
    local offer = { name = kind.name, title = caption, likely = #likely == 1, read = read }
    offers[#offers + 1] = #meant > 0 and offer or nil
  end
  return offers
end

return material

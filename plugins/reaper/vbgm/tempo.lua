-- Writing the music's tempo map without moving anything of the user's.
--
-- In the beats timebase, which most projects use, items, envelopes and markers keep their beat
-- when the tempo changes, and so move against the picture.

local items = require("vbgm.items")

local tempo = {}

tempo.TIME_TIMEBASE = 0

local NEW_MARKER, UNUSED = -1, -1
local STARTS_BAR, AFTER_PARTIAL_BAR, SETS_PATTERN = 1, 4, 8
-- Times closer than this are one place.
local SAME_SECONDS = 1e-6

-- The metronome's clicks in a bar, as the pattern editor shows them.
local function pattern_at(project, seconds)
  local _, pattern = reaper.TimeMap_GetMetronomePattern(project, seconds + SAME_SECONDS, "EXTENDED")
  return pattern
end

local function tempo_markers(project)
  local markers = {}
  for index = 0, reaper.CountTempoTimeSigMarkers(project) - 1 do
    local _, seconds, _, _, bpm, numerator, denominator, ramps =
      reaper.GetTempoTimeSigMarker(project, index)
    markers[index + 1] = {
      seconds = seconds,
      bpm = bpm,
      numerator = math.max(numerator, 0),
      denominator = math.max(denominator, 0),
      ramps = ramps,
      flags = reaper.GetSetTempoTimeSigMarkerFlag(project, index, 0, false),
      pattern = pattern_at(project, seconds),
    }
  end
  return markers
end

local function follows_tempo(item)
  for index = 0, reaper.CountTakes(item) - 1 do
    local take = reaper.GetTake(item, index)
    if take and reaper.TakeIsMIDI(take) then
      local chunk = items.chunk(item)
      return chunk:find("\n%s*IGNTEMPO 0") or not chunk:find("\n%s*IGNTEMPO 1")
    end
  end
  return false
end

-- Why a tempo map from `start_seconds` on would harm the project, or nil if it would not.
function tempo.obstacle(project, start_seconds)
  if not reaper.APIExists("GetSetTempoTimeSigMarkerFlag") then
    return "this REAPER cannot start a bar at any time from a script. Update REAPER."
  end
  for _, marker in ipairs(tempo_markers(project)) do
    if marker.ramps then
      return "it could bend the project's gradual tempo changes. Make them immediate first."
    end
  end
  for index = 0, reaper.CountMediaItems(project) - 1 do
    local item = reaper.GetMediaItem(project, index)
    local _, end_seconds = items.span(item)
    if end_seconds > start_seconds + SAME_SECONDS and follows_tempo(item) then
      return "it would retime your MIDI items."
        .. ' Turn on "Ignore project tempo" in their source properties first.'
    end
  end
  return nil
end

-- Hold items and tracks, and so their envelopes, in time. Returns a function that lets them go.
local function hold_in_time(project)
  local held = {}
  local function hold(object, get, set)
    held[#held + 1] = { object = object, set = set, timebase = get(object, "C_BEATATTACHMODE") }
    set(object, "C_BEATATTACHMODE", tempo.TIME_TIMEBASE)
  end
  local get_track, set_track = reaper.GetMediaTrackInfo_Value, reaper.SetMediaTrackInfo_Value
  hold(reaper.GetMasterTrack(project), get_track, set_track)
  for index = 0, reaper.CountTracks(project) - 1 do
    hold(reaper.GetTrack(project, index), get_track, set_track)
  end
  for index = 0, reaper.CountMediaItems(project) - 1 do
    local item = reaper.GetMediaItem(project, index)
    hold(item, reaper.GetMediaItemInfo_Value, reaper.SetMediaItemInfo_Value)
  end
  return function()
    for _, each in ipairs(held) do
      each.set(each.object, "C_BEATATTACHMODE", each.timebase)
    end
  end
end

-- Markers and regions have no timebase of their own. Returns a function that puts them back.
local function remember_markers(project)
  local markers = {}
  for index = 0, math.maxinteger do
    local found, is_region, start, finish, _, number = reaper.EnumProjectMarkers2(project, index)
    if found == 0 then
      break
    end
    markers[index] = { is_region = is_region, start = start, finish = finish, number = number }
  end
  return function()
    -- By index, because numbers can repeat; and unsorted until the end, so that indexes hold.
    local unsorted, same_name, same_colour = 2, "", 0
    for index, each in pairs(markers) do
      reaper.SetProjectMarkerByIndex2(
        project, index, each.is_region, each.start, each.finish, each.number,
        same_name, same_colour, unsorted
      )
    end
    reaper.SetProjectMarkerByIndex2(project, -1, false, 0, 0, 0, same_name, same_colour, unsorted)
  end
end

-- Add a tempo marker after all the others. It may cut the bar before it short.
local function append(project, marker)
  local function set(index)
    reaper.SetTempoTimeSigMarker(
      project, index, marker.seconds, UNUSED, UNUSED,
      marker.bpm, marker.numerator, marker.denominator, false
    )
  end
  set(NEW_MARKER)
  local index = reaper.CountTempoTimeSigMarkers(project) - 1
  local flags = (marker.flags or 0) | (marker.numerator > 0 and STARTS_BAR | AFTER_PARTIAL_BAR or 0)
  reaper.GetSetTempoTimeSigMarkerFlag(project, index, flags, true)
  if marker.numerator > 0 then
    -- Until it could follow a partial bar, the time signature may have been pulled to a bar line.
    set(index)
  end
  -- A marker that is made again has lost its pattern.
  local pattern = marker.numerator > 0 and marker.pattern
  if pattern and pattern ~= pattern_at(project, marker.seconds) then
    reaper.GetSetTempoTimeSigMarkerFlag(project, index, flags | SETS_PATTERN, true)
    reaper.TimeMap_GetMetronomePattern(project, marker.seconds + SAME_SECONDS, "SET:" .. pattern)
  end
end

-- One marker for each bar that changes the tempo or the metre.
local function changes(bars, start_seconds)
  local markers = {}
  for index, bar in ipairs(bars) do
    local before = bars[index - 1] or {}
    local new_metre = bar.numerator ~= before.numerator or bar.denominator ~= before.denominator
    if new_metre or bar.bpm ~= before.bpm then
      markers[#markers + 1] = {
        seconds = start_seconds + bar.seconds,
        bpm = bar.bpm,
        numerator = new_metre and bar.numerator or 0,
        denominator = new_metre and bar.denominator or 0,
      }
    end
  end
  return markers
end

-- A marker at `seconds` that brings in whatever holds at `from_seconds`.
local function resuming(project, seconds, from_seconds)
  local numerator, denominator, bpm =
    reaper.TimeMap_GetTimeSigAtTime(project, from_seconds + SAME_SECONDS)
  return {
    seconds = seconds,
    bpm = bpm,
    numerator = numerator,
    denominator = denominator,
    pattern = pattern_at(project, from_seconds),
  }
end

-- Replace the markers from the first of `new` to `end_seconds`, which is included.
local function replace(project, new, end_seconds)
  local old = tempo_markers(project)
  for _, marker in ipairs(old) do
    new[#new + 1] = marker.seconds > end_seconds + SAME_SECONDS and marker or nil
  end
  -- Later tempo markers would move too, so they come out and go back in, in order of time.
  for index = #old, 1, -1 do
    if old[index].seconds > new[1].seconds - SAME_SECONDS then
      reaper.DeleteTempoTimeSigMarker(project, index - 1)
    end
  end
  for _, marker in ipairs(new) do
    append(project, marker)
  end
end

-- Replace the tempo map over the video with `bars`. Before and after it, the tempo stays as it was.
-- `earlier`, if given, is the span of a map of ours that this one takes the place of.
function tempo.write(project, video, bars, earlier)
  local let_go, put_markers_back = hold_in_time(project), remember_markers(project)
  if earlier then
    local ended = earlier.start_seconds + earlier.seconds
    replace(project, { resuming(project, earlier.start_seconds, ended) }, ended)
  end
  local new, end_seconds = changes(bars, video.start_seconds), video.start_seconds + video.seconds
  new[#new + 1] = resuming(project, end_seconds, end_seconds)
  replace(project, new, end_seconds)
  reaper.UpdateTimeline()
  put_markers_back()
  let_go()
end

return tempo

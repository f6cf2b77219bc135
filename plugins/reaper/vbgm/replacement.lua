-- Putting a revision in its take's place. The tracks, and all that the user put on them, stay.

local insertion = require("vbgm.insertion")
local items = require("vbgm.items")
local takes = require("vbgm.takes")
local tempo = require("vbgm.tempo")

local replacement = {}

local CARRIED_VALUES = {
  "B_MUTE_ACTUAL",
  "B_UISEL",
  "C_LOCK",
  "C_MUTE_SOLO",
  "D_VOL",
  "I_CUSTOMCOLOR",
  "I_FIXEDLANE",
  "I_GROUPID",
}

-- An item with other takes, effects or envelopes holds work that a new one cannot take over.
local function remove(item, set_aside)
  local take = reaper.GetActiveTake(item)
  local extras = reaper.TakeFX_GetCount(take) + reaper.CountTakeEnvelopes(take)
  if reaper.CountTakes(item) > 1 or extras > 0 then
    takes.set_aside(item)
    set_aside[#set_aside + 1] = item
  else
    reaper.DeleteTrackMediaItem(reaper.GetMediaItem_Track(item), item)
  end
end

-- Before the take's last track, which may be the one that closes the folder.
local function track_for_new_part(project, take, part)
  local last = take.track_of[takes.AUDIO] or take.tracks[#take.tracks].track
  local number = math.tointeger(reaper.GetMediaTrackInfo_Value(last, "IP_TRACKNUMBER"))
  local index = last == take.track_of[takes.FOLDER] and number or number - 1
  local track = insertion.add_track(project, index, part.title, 0)
  table.insert(take.tracks, 1, { track = track, role = part.name })
  take.track_of[part.name] = track
  return track
end

-- Returns the part's items as they now are.
local function replace_part(project, take, video, part, set_aside)
  local old = {}
  for index, number in ipairs(part.replaces) do
    old[index] = take.parts[part.name][number]
  end
  if part.same then
    return old
  end
  local new
  if #part.notes > 0 or #part.events > 0 and (part.is_new or old[1]) then
    local track = old[1] and reaper.GetMediaItem_Track(old[1])
      or take.track_of[part.name]
      or track_for_new_part(project, take, part)
    new = insertion.add_part(project, track, video, part)
    for _, name in ipairs(old[1] and CARRIED_VALUES or {}) do
      reaper.SetMediaItemInfo_Value(new, name, reaper.GetMediaItemInfo_Value(old[1], name))
    end
  end
  for _, item in ipairs(old) do
    remove(item, set_aside)
  end
  return { new }
end

-- The items play the new file, and so keep their levels, fades and effects. On a changed picture,
-- the first of them covers it all.
local function replace_audio(take, video, answer, recut, set_aside)
  local kept = recut and { take.audio[1] } or take.audio
  for index = #kept + 1, #take.audio do
    remove(take.audio[index], set_aside)
  end
  for _, item in ipairs(kept) do
    local playing = reaper.GetActiveTake(item)
    local old_source = reaper.GetMediaItemTake_Source(playing)
    reaper.SetMediaItemTake_Source(playing, insertion.open_audio(answer))
    -- REAPER leaves the old source, and its open file, to the script.
    reaper.PCM_Source_Destroy(old_source)
    if recut then
      insertion.pin_to_picture(item, video)
      reaper.SetMediaItemTakeInfo_Value(playing, "D_STARTOFFS", 0)
      reaper.SetMediaItemTakeInfo_Value(playing, "D_PLAYRATE", 1)
    else
      reaper.SetMediaItemInfo_Value(item, "D_POSITION", items.span(item) + answer.moved_seconds)
    end
  end
  return kept
end

-- `answer` is the helper's take, and `record` its record. Returns the items that were set aside.
function replacement.replace(project, take, video, answer, record)
  local set_aside = {}
  local function mark(found, role)
    for _, item in ipairs(found) do
      takes.mark_item(item, record, role)
    end
  end
  if record.tempo_map then
    tempo.write(project, video, answer.bars, take.record.tempo_map and take.record.video)
  end
  for _, part in ipairs(answer.tracks) do
    mark(replace_part(project, take, video, part, set_aside), part.name)
  end
  local recut = video.digest ~= take.record.video.digest
  mark(replace_audio(take, video, answer, recut, set_aside), takes.AUDIO)
  for _, each in ipairs(take.tracks) do
    -- A duplicate of one of our tracks was not revised, and is the user's own.
    takes.mark_track(each.track, take.track_of[each.role] == each.track and record, each.role)
  end
  return set_aside
end

return replacement

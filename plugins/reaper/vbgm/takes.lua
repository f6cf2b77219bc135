-- The takes that are in a project. Each of a take's tracks keeps its record, which is saved and
-- undone with the project:
--
--   role        "folder", "audio", or the name of a part
--   cue, wav    the cue file's path, and the audio file's name
--   video       what picture.remembered gives
--   markers     a digest of the markers that it was made for
--   tempo_map   whether its bars were written as the project's tempo map

local digest = require("vbgm.digest")
local items = require("vbgm.items")
local json = require("vbgm.json")
local picture = require("vbgm.picture")
local user = require("vbgm.user")

local takes = {}

takes.FOLDER, takes.AUDIO = "folder", "audio"

local KEY = "P_EXT:vbgm"
local SET_ASIDE = "set-aside"
local FIXED_LANES = 2

-- A project file has no escape for quotation marks, so the text is stored as one plain word.
local function escaped(text)
  return (text:gsub("[^%w._-]", function(byte)
    return ("%%%02X"):format(byte:byte())
  end))
end

local function unescaped(word)
  return (word:gsub("%%(%x%x)", function(digits)
    return string.char(tonumber(digits, 16))
  end))
end

local function record_of(track)
  local _, word = reaper.GetSetMediaTrackInfo_String(track, KEY, "", false)
  return word ~= "" and json.decode(unescaped(word)) or nil
end

local function label_of(item)
  return (select(2, reaper.GetSetMediaItemInfo_String(item, KEY, "", false)))
end

local function label_for(record, role)
  return role .. "." .. digest(record.cue)
end

-- `answer` is the helper's take.
function takes.new_record(answer, video, markers, tempo_map)
  return {
    cue = answer.files[".cue.json"],
    wav = items.file_name(answer.files[".wav"]),
    video = picture.remembered(video),
    markers = digest(markers),
    tempo_map = tempo_map,
  }
end

-- With no record, the track is the user's from now on.
function takes.mark_track(track, record, role)
  local word = record and escaped(json.encode({ role = role, take = record })) or ""
  reaper.GetSetMediaTrackInfo_String(track, KEY, word, true)
end

-- So that the item is found on whatever track the user moves it to.
function takes.mark_item(item, record, role)
  reaper.GetSetMediaItemInfo_String(item, KEY, label_for(record, role), true)
end

-- Mute an item, and leave it out of every later revision.
function takes.set_aside(item)
  reaper.SetMediaItemInfo_Value(item, "B_MUTE", 1)
  reaper.GetSetMediaItemInfo_String(item, KEY, SET_ASIDE, true)
end

function takes.is_ours(item)
  return label_of(item) ~= "" or record_of(reaper.GetMediaItem_Track(item)) ~= nil
end

local function folder_of(track, cue)
  while track do
    local stored = record_of(track)
    if stored and stored.role == takes.FOLDER and stored.take.cue == cue then
      return track
    end
    track = reaper.GetParentTrack(track)
  end
end

-- Each take has its `record`, its `tracks` in order as {track, role}, and `track_of` each role.
-- A duplicated folder is another take. A track that has left its folder stays with the first one.
local function in_project(project)
  local found, by_folder, by_cue = {}, {}, {}
  for _, in_folder in ipairs({ true, false }) do
    for index = 0, reaper.CountTracks(project) - 1 do
      local track = reaper.GetTrack(project, index)
      local stored = record_of(track)
      local folder = stored and folder_of(track, stored.take.cue)
      if stored and in_folder == (folder ~= nil) then
        local take = folder and by_folder[folder] or not folder and by_cue[stored.take.cue]
        if not take then
          local _, guid = reaper.GetSetMediaTrackInfo_String(track, "GUID", "", false)
          take = { guid = guid, record = stored.take, tracks = {}, track_of = {} }
          found[#found + 1], by_folder[track] = take, take
          by_cue[stored.take.cue] = by_cue[stored.take.cue] or take
        end
        table.insert(take.tracks, { track = track, role = stored.role })
        take.track_of[stored.role] = take.track_of[stored.role] or track
      end
    end
  end
  return found
end

-- An item's own mute. B_MUTE also follows another item's solo, which is only for listening.
local function heard_if_any(found)
  local heard = {}
  for _, item in ipairs(found) do
    heard[#heard + 1] = reaper.GetMediaItemInfo_Value(item, "B_MUTE_ACTUAL") == 0 and item or nil
  end
  return #heard > 0 and heard or found
end

-- Lanes that do not play hold the user's other performances.
local function on_idle_lane(item)
  local plays = reaper.GetMediaItemInfo_Value(item, "C_LANEPLAYS")
  local mode = reaper.GetMediaTrackInfo_Value(reaper.GetMediaItem_Track(item), "I_FREEMODE")
  return plays < 0 or plays == 0 and mode == FIXED_LANES
end

-- A role's items: those on its track, or if that has none, ours that were moved to the user's.
local function items_of(project, take, role, is_of_kind)
  local track, label = take.track_of[role], label_for(take.record, role)
  local found = items.on_track(track, function(item)
    return is_of_kind(item) and label_of(item) ~= SET_ASIDE and not on_idle_lane(item)
  end)
  return #found > 0 and found or items.in_project(project, function(item)
    return label_of(item) == label
      and is_of_kind(item)
      and not record_of(reaper.GetMediaItem_Track(item))
  end)
end

-- Add `audio`, the items that play its file, and `parts`, each part's MIDI items. A muted piece of
-- a part is left out, as a deleted one would be; a part that is all muted is only not heard.
local function with_items(project, take)
  take.parts, take.audio = {}, {}
  for role in pairs(take.track_of) do
    if role == takes.AUDIO then
      take.audio = items_of(project, take, role, function(item)
        return items.file_name(items.path(item)) == take.record.wav
      end)
    elseif role ~= takes.FOLDER then
      take.parts[role] = heard_if_any(items_of(project, take, role, items.is_midi))
    end
  end
  return take
end

-- The roles whose tracks are selected, in order.
function takes.selected_roles(take)
  local roles, seen = {}, {}
  for _, each in ipairs(take.tracks) do
    local item = (take.parts[each.role] or {})[1]
    local moved_to = item and reaper.GetMediaItem_Track(item) or each.track
    if not seen[each.role] then
      seen[each.role] = reaper.IsTrackSelected(each.track) or reaper.IsTrackSelected(moved_to)
      roles[#roles + 1] = seen[each.role] and each.role or nil
    end
  end
  return roles
end

-- The take that the user points at: by a track, by an item, or by its video; or the only one.
function takes.chosen(project)
  local found, pointed = in_project(project), {}
  if #found == 0 then
    user.stop('There is no music to revise here. Run "Score selected video" first.')
  end
  items.selected(project, function(item)
    pointed[reaper.GetMediaItem_Track(item)], pointed[items.guid(item)] = true, true
  end)
  local by_track, by_item, by_video = {}, {}, {}
  for _, take in ipairs(found) do
    local has_item = false
    for _, each in ipairs(with_items(project, take).tracks) do
      has_item = has_item or pointed[each.track]
    end
    by_track[#by_track + 1] = #takes.selected_roles(take) > 0 and take or nil
    by_item[#by_item + 1] = has_item and take or nil
    by_video[#by_video + 1] = pointed[take.record.video.guid] and take or nil
  end
  for _, meant in ipairs({ by_track, by_item, by_video, found }) do
    if #meant > 1 then
      user.stop("%d takes could be meant. Select tracks of just one, and try again.", #meant)
    elseif #meant == 1 then
      return meant[1]
    end
  end
end

-- The same take as it is now, or nil if it has gone or was revised.
function takes.find_again(project, take)
  for _, now in ipairs(in_project(project)) do
    if now.guid == take.guid and now.record.cue == take.record.cue then
      return with_items(project, now)
    end
  end
end

return takes

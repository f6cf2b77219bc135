-- Items of any kind: listing them, their places, and their files.

local items = {}

-- REAPER opens these through its video decoder, and so calls them video.
local SOUND_SUFFIXES = { aac = true, ac3 = true, m4a = true, m4b = true, mka = true, wma = true }

local function listed(count, get, owner, wanted)
  local found = {}
  for index = 0, count(owner) - 1 do
    local item = get(owner, index)
    found[#found + 1] = wanted(item) and item or nil
  end
  return found
end

-- Each of these three lists the items for which `wanted` is true.

function items.in_project(project, wanted)
  return listed(reaper.CountMediaItems, reaper.GetMediaItem, project, wanted)
end

function items.selected(project, wanted)
  return listed(reaper.CountSelectedMediaItems, reaper.GetSelectedMediaItem, project, wanted)
end

function items.on_track(track, wanted)
  return listed(reaper.CountTrackMediaItems, reaper.GetTrackMediaItem, track, wanted)
end

-- The start and the end, in seconds.
function items.span(item)
  local start = reaper.GetMediaItemInfo_Value(item, "D_POSITION")
  return start, start + reaper.GetMediaItemInfo_Value(item, "D_LENGTH")
end

function items.guid(item)
  return (select(2, reaper.GetSetMediaItemInfo_String(item, "GUID", "", false)))
end

function items.chunk(item)
  return (select(2, reaper.GetItemStateChunk(item, "", false)))
end

-- The file's source, and the section of it that the take plays: start, length, and if reversed.
function items.section_of(take)
  local source = reaper.GetMediaItemTake_Source(take)
  local start, length, reversed = 0, reaper.GetMediaSourceLength(source), false
  while reaper.GetMediaSourceParent(source) do
    local is_section, offset, _, backwards = reaper.PCM_Source_GetSectionInfo(source)
    if is_section then
      start, reversed = start + offset, reversed ~= backwards
    end
    source = reaper.GetMediaSourceParent(source)
  end
  return source, start, length, reversed
end

function items.is_midi(item)
  local take = reaper.GetActiveTake(item)
  return take ~= nil and reaper.TakeIsMIDI(take)
end

-- Of a video or audio item. Any other, a video processor included, gives "".
function items.path(item)
  local take = reaper.GetActiveTake(item)
  if not take or reaper.TakeIsMIDI(take) then
    return ""
  end
  return reaper.GetMediaSourceFileName((items.section_of(take)))
end

function items.file_name(path)
  return path:match("[^/\\]*$")
end

function items.is_video(item)
  local path = items.path(item)
  return path ~= ""
    and reaper.GetMediaSourceType((items.section_of(reaper.GetActiveTake(item)))) == "VIDEO"
    and not SOUND_SUFFIXES[path:lower():match("[^.]*$")]
    -- Sound that was split from a video keeps the video's type.
    and not items.chunk(item):find("\n%s*VIDEO_DISABLED")
end

function items.is_audio(item)
  return items.path(item) ~= "" and not items.is_video(item)
end

return items

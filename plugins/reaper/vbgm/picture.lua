-- A video item as it plays: its file, its place, and the stretches of the file that it shows.

local user = require("vbgm.user")

local picture = {}

-- Ordinary items have the loop flag on, and may overrun their source by a rounding error. An
-- overrun shorter than one frame at 60 a second is not a second pass.
local OVERRUN_SECONDS = 1 / 60
-- A marker that was snapped to an item's edge may still differ from it by rounding.
local EDGE_SECONDS = 1e-6

-- The file's source, and the section of it that the take plays: start, length, and if reversed.
local function section_of(take)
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

local function is_video(item)
  local take = reaper.GetActiveTake(item)
  if not take then
    return false
  end
  local source = section_of(take)
  -- A video processor has no file.
  return reaper.GetMediaSourceType(source) == "VIDEO"
    and reaper.GetMediaSourceFileName(source) ~= ""
end

local function segments_of(item, take)
  local source, section_start, length = section_of(take)
  local left = reaper.GetMediaItemInfo_Value(item, "D_LENGTH")
  local looped = reaper.GetMediaItemInfo_Value(item, "B_LOOPSRC") ~= 0
  local offset = reaper.GetMediaItemTakeInfo_Value(take, "D_STARTOFFS")
  local rate = reaper.GetMediaItemTakeInfo_Value(take, "D_PLAYRATE")
  -- The helper takes any time past the file's end for no picture.
  local blank = reaper.GetMediaSourceLength(source) + 1
  local segments = {}
  offset = looped and offset % length or offset
  while left > 0 do
    local start, seconds = blank, left
    if offset < 0 then
      seconds, offset = -offset / rate, 0
    elseif offset < length then
      start, seconds = section_start + offset, (length - offset) / rate
      offset = looped and 0 or length
    end
    seconds = left - seconds < OVERRUN_SECONDS and left or seconds
    segments[#segments + 1] = { source_start_seconds = start, seconds = seconds, rate = rate }
    left = left - seconds
  end
  return segments
end

local function read(item)
  local take = reaper.GetActiveTake(item)
  local source, _, length, reversed = section_of(take)
  local path = reaper.GetMediaSourceFileName(source)
  if not reaper.file_exists(path) then
    user.stop("%s is missing. Relink it in the item's properties, and try again.", path)
  elseif length <= 0 then
    user.stop("%s has no length. Bring it online, or select a video that REAPER can play.", path)
  elseif reversed or reaper.GetTakeNumStretchMarkers(take) > 0 then
    user.stop("The item is reversed or has stretch markers. Render it to a video and score that.")
  end
  return {
    item = item,
    path = path,
    name = path:match("[^/\\]*$"):gsub("(.)%.[^.]*$", "%1"),
    start_seconds = reaper.GetMediaItemInfo_Value(item, "D_POSITION"),
    seconds = reaper.GetMediaItemInfo_Value(item, "D_LENGTH"),
    segments = segments_of(item, take),
  }
end

-- The one selected video. Other selected items, such as its grouped sound, do not matter.
function picture.selected(project)
  local videos = {}
  for index = 0, reaper.CountSelectedMediaItems(project) - 1 do
    local item = reaper.GetSelectedMediaItem(project, index)
    videos[#videos + 1] = is_video(item) and item or nil
  end
  if #videos == 0 then
    user.stop("Select a video item, then run the action again.")
  elseif #videos > 1 then
    user.stop("%d video items are selected. Select one, then run the action again.", #videos)
  end
  return read(videos[1])
end

local function same_segments(first, second)
  for index, segment in ipairs(first) do
    for key, value in pairs(segment) do
      if not second[index] or math.abs(value - second[index][key]) > EDGE_SECONDS then
        return false
      end
    end
  end
  return #first == #second
end

-- The video where it is now, or nil if it has gone or shows something else.
function picture.find_again(project, video)
  if not (reaper.ValidatePtr2(project, video.item, "MediaItem*") and is_video(video.item)) then
    return nil
  end
  local readable, now = pcall(read, video.item)
  local same = readable and now.path == video.path and same_segments(now.segments, video.segments)
  return same and now or nil
end

-- The project's markers over the video, in seconds from its start. Regions are not hit points.
function picture.markers(project, video)
  local markers = {}
  for index = 0, math.maxinteger do
    local found, is_region, position, _, name = reaper.EnumProjectMarkers2(project, index)
    if found == 0 then
      return markers
    end
    local seconds = position - video.start_seconds
    local inside = math.max(0, math.min(seconds, video.seconds))
    if not is_region and math.abs(seconds - inside) < EDGE_SECONDS then
      markers[#markers + 1] = { seconds = inside, name = name }
    end
  end
end

return picture

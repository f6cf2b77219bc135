-- A video as it plays: its file, its place, and the stretches of the file that it shows.

local digest = require("vbgm.digest")
local items = require("vbgm.items")
local user = require("vbgm.user")

local picture = {}

-- Ordinary items have the loop flag on, and may overrun their source by a rounding error. An
-- overrun shorter than one frame at 60 a second is not a second pass.
local OVERRUN_SECONDS = 1 / 60
-- Edges that were snapped together may still differ by rounding.
local EDGE_SECONDS = 1e-6
-- How much of a file's middle tells it from another that was exported under its name.
local SAMPLE_BYTES = 16384

-- The helper takes any time past the file's end for no picture.
local function blank_of(take)
  return reaper.GetMediaSourceLength((items.section_of(take))) + 1
end

local function add_segment(segments, start, seconds, rate)
  local last = segments[#segments]
  local reached = last and last.rate == rate and last.source_start_seconds + last.seconds * rate
  -- A split alone changes nothing.
  if reached and math.abs(reached - start) < EDGE_SECONDS then
    last.seconds = last.seconds + seconds
  else
    segments[#segments + 1] = { source_start_seconds = start, seconds = seconds, rate = rate }
  end
end

-- Add what the item shows in its first `left` seconds.
local function add_segments(segments, item, left)
  local take = reaper.GetActiveTake(item)
  local _, section_start, length = items.section_of(take)
  local looped = reaper.GetMediaItemInfo_Value(item, "B_LOOPSRC") ~= 0
  local offset = reaper.GetMediaItemTakeInfo_Value(take, "D_STARTOFFS")
  local rate = reaper.GetMediaItemTakeInfo_Value(take, "D_PLAYRATE")
  offset = looped and offset % length or offset
  while left > 0 do
    local start, seconds = blank_of(take), left
    if offset < 0 then
      seconds, offset = -offset / rate, 0
    elseif offset < length then
      start, seconds = section_start + offset, (length - offset) / rate
      offset = looped and 0 or length
    end
    seconds = left - seconds < OVERRUN_SECONDS and left or seconds
    add_segment(segments, start, seconds, rate)
    left = left - seconds
  end
end

local function check(item)
  local take, path = reaper.GetActiveTake(item), items.path(item)
  local _, _, length, reversed = items.section_of(take)
  if not reaper.file_exists(path) then
    user.stop("%s is missing. Relink it in the item's properties, and try again.", path)
  elseif length <= 0 then
    user.stop("%s has no length. Bring it online, or select a video that REAPER can play.", path)
  elseif reversed or reaper.GetTakeNumStretchMarkers(take) > 0 then
    user.stop("The item is reversed or has stretch markers. Render it to a video and score that.")
  end
end

-- Of what is shown, wherever the file and the items are.
local function digest_of(path, segments)
  local file <close> = io.open(path, "rb")
  if not file then
    user.stop("Cannot read %s. Check its permissions, and try again.", path)
  end
  local size = file:seek("end")
  file:seek("set", size // 2)
  local texts = { size, file:read(SAMPLE_BYTES) or "" }
  for _, each in ipairs(segments) do
    local start = each.source_start_seconds
    texts[#texts + 1] = ("%.4f %.4f %.6f"):format(start, each.seconds, each.rate)
  end
  return digest(table.concat(texts, " "))
end

-- `pieces` are items of one file, in order. Where two overlap, the later one is seen.
local function read(pieces)
  local segments, start, seconds = {}, items.span(pieces[1]), 0
  for index, item in ipairs(pieces) do
    check(item)
    local at, length = items.span(item), reaper.GetMediaItemInfo_Value(item, "D_LENGTH")
    local room = pieces[index + 1] and items.span(pieces[index + 1]) - at or length
    add_segments(segments, item, room - length < OVERRUN_SECONDS and room or length)
    if room - length >= OVERRUN_SECONDS then
      add_segment(segments, blank_of(reaper.GetActiveTake(item)), room - length, 1.0)
    end
    seconds = seconds + room
  end
  local path = items.path(pieces[1])
  return {
    pieces = pieces,
    path = path,
    name = items.file_name(path):gsub("(.)%.[^.]*$", "%1"),
    start_seconds = start,
    seconds = seconds,
    segments = segments,
    digest = digest_of(path, segments),
  }
end

-- The one selected video. Other selected items, such as its grouped sound, do not matter.
function picture.selected(project)
  local videos = items.selected(project, items.is_video)
  if #videos == 0 then
    user.stop("Select a video item, then run the action again.")
  elseif #videos > 1 then
    user.stop("%d video items are selected. Select one, then run the action again.", #videos)
  end
  return read(videos)
end

-- The video where it is now, or nil if it has gone or shows something else.
function picture.find_again(project, video)
  for _, item in ipairs(video.pieces) do
    if not (reaper.ValidatePtr2(project, item, "MediaItem*") and items.is_video(item)) then
      return nil
    end
  end
  local readable, now = pcall(read, video.pieces)
  return readable and now.digest == video.digest and now or nil
end

-- The videos on an item's track that play its file, in order.
local function of_same_file(item)
  local path = items.path(item)
  local found = items.on_track(reaper.GetMediaItem_Track(item), function(other)
    return items.path(other) == path and items.is_video(other)
  end)
  table.sort(found, function(first, second)
    return items.span(first) < items.span(second)
  end)
  return found
end

-- What a project keeps, to find the video again after any edit. `others` are the items of the same
-- file that are not part of it.
function picture.remembered(video)
  local others = {}
  for _, item in ipairs(of_same_file(video.pieces[1])) do
    others[items.guid(item)] = true
  end
  for _, item in ipairs(video.pieces) do
    others[items.guid(item)] = nil
  end
  return {
    guid = items.guid(video.pieces[1]),
    file_name = items.file_name(video.path),
    others = others,
    digest = video.digest,
    start_seconds = video.start_seconds,
    seconds = video.seconds,
  }
end

local function in_old_place(item, remembered)
  local first, last = items.span(item)
  return first < remembered.start_seconds + remembered.seconds and last > remembered.start_seconds
end

-- An item, with the pieces that were split from it: those that touch it, or are where it was.
local function pieces_around(anchor, remembered)
  local runs, reached = {}, -math.huge
  for _, item in ipairs(of_same_file(anchor)) do
    if item == anchor or not remembered.others[items.guid(item)] then
      local first, last = items.span(item)
      runs[#runs + 1] = first > reached + OVERRUN_SECONDS and {} or nil
      local run = runs[#runs]
      run[#run + 1], reached = item, math.max(reached, last)
      run.belongs = run.belongs or item == anchor or in_old_place(item, remembered)
    end
  end
  local pieces = {}
  for _, run in ipairs(runs) do
    table.move(run, 1, run.belongs and #run or 0, #pieces + 1, pieces)
  end
  return pieces
end

-- The picture of a take: the selected video, or else what has become of the one that it was for.
function picture.followed(project, remembered)
  local anchor = items.selected(project, items.is_video)[1]
    or items.in_project(project, function(item)
      return items.guid(item) == remembered.guid and items.is_video(item)
    end)[1]
    or items.in_project(project, function(item)
      return items.file_name(items.path(item)) == remembered.file_name
        and not remembered.others[items.guid(item)]
        and in_old_place(item, remembered)
        and items.is_video(item)
    end)[1]
  if not anchor then
    user.stop("This music's video is gone. Select the video to fit it to, and try again.")
  end
  local pieces, is_piece = pieces_around(anchor, remembered), {}
  for _, item in ipairs(pieces) do
    is_piece[item] = true
  end
  for _, item in ipairs(items.selected(project, items.is_video)) do
    if not is_piece[item] then
      user.stop("Several videos are selected. Select the one to fit the music to, and try again.")
    end
  end
  return read(pieces)
end

return picture

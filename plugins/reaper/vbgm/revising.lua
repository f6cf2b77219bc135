-- From a take in the project, as the user has edited it, to its revision.

local digest = require("vbgm.digest")
local items = require("vbgm.items")
local json = require("vbgm.json")
local midi = require("vbgm.midi")
local picture = require("vbgm.picture")
local replacement = require("vbgm.replacement")
local scoring = require("vbgm.scoring")
local takes = require("vbgm.takes")
local user = require("vbgm.user")

local revising = {}

revising.UNDO_NAME = "Revise score"

-- Where it was written, or in the media folder of a project that has been moved.
local function cue_path(project, record)
  local beside = scoring.folder(project) .. "/" .. items.file_name(record.cue)
  for _, path in ipairs({ record.cue, beside }) do
    if reaper.file_exists(path) then
      return path
    end
  end
  user.stop("This music's cue file is missing. Put it at %s, or score the video again.", beside)
end

-- {parts?, range_seconds?}, or nil if neither time nor a part is selected. The folder is all parts.
local function selection_of(project, take)
  local first, last = reaper.GetSet_LoopTimeRange2(project, false, false, 0, 0, false)
  local parts, whole = {}, false
  for _, role in ipairs(takes.selected_roles(take)) do
    parts[#parts + 1] = take.parts[role] and role or nil
    whole = whole or role == takes.FOLDER
  end
  if last > first or whole or #parts > 0 then
    return {
      range_seconds = last > first and { first, last } or nil,
      parts = #parts > 0 and not whole and parts or nil,
    }
  end
end

local function contents_of(take)
  local parts = {}
  for name, found in pairs(take.parts) do
    parts[name] = {}
    for index, item in ipairs(found) do
      parts[name][index] = midi.read(item)
    end
  end
  return parts
end

-- What there is to do: the `take`, its `cue` file and `video`, whether that is `recut`, and the
-- `selection`.
function revising.plan(project)
  local take = takes.chosen(project)
  local video = picture.followed(project, take.record.video)
  return {
    take = take,
    cue = cue_path(project, take.record),
    video = video,
    recut = video.digest ~= take.record.video.digest,
    selection = selection_of(project, take),
  }
end

local function job_for(project, plan, choices)
  local job, video = scoring.job(project, plan.video, choices), plan.video
  job.cue, job.parts, job.start_seconds = plan.cue, contents_of(plan.take), video.start_seconds
  job.markers_changed = digest(job.markers) ~= plan.take.record.markers
  if plan.recut then
    job.video, job.segments = video.path, video.segments
  end
  if plan.selection and choices.action ~= "ignore" then
    job.selection = plan.selection
    job.selection.action = choices.action
  end
  return job
end

-- `choices` is what options.ask_to_revise gives. `on_replaced`, if given, gets the helper's take.
function revising.start(project, plan, choices, on_replaced)
  local job = job_for(project, plan, choices)
  scoring.run(project, job, "Revising", function(answer, is_open)
    local video = is_open and picture.find_again(project, plan.video)
    if not video or video.start_seconds ~= job.start_seconds then
      scoring.stop_as_changed("the video", answer)
    end
    -- Replacing the items now would lose what was edited in them since.
    local take = takes.find_again(project, plan.take)
    if not take or json.encode(contents_of(take)) ~= json.encode(job.parts) then
      scoring.stop_as_changed("the take", answer)
    end
    local function replace(record)
      return replacement.replace(project, take, video, answer, record)
    end
    local earlier = take.record.tempo_map and take.record.video or video
    local map_from = choices.tempo_map and math.min(earlier.start_seconds, video.start_seconds)
    local set_aside =
      scoring.land(project, video, job, answer, map_from, revising.UNDO_NAME, replace)
    if #set_aside > 0 then
      user.alert(
        ("%d of the old items had other takes, take effects or envelopes."):format(#set_aside)
          .. " They are muted and kept, beside the new ones."
      )
    end
    if on_replaced then
      on_replaced(answer)
    end
  end)
end

return revising

-- From a video item to music in the project, while the user goes on working.

local helper = require("vbgm.helper")
local insertion = require("vbgm.insertion")
local markers = require("vbgm.markers")
local picture = require("vbgm.picture")
local takes = require("vbgm.takes")
local tempo = require("vbgm.tempo")
local undo = require("vbgm.undo")
local user = require("vbgm.user")

local scoring = {}

scoring.UNDO_NAME = "Score selected video"

function scoring.folder(project)
  return reaper.GetProjectPathEx(project) .. "/vbgm"
end

-- What every job has. `choices` is what the dialogs give.
function scoring.job(project, video, choices)
  return {
    daw = true,
    folder = scoring.folder(project),
    name = video.name,
    markers = markers.over(project, video),
    options = choices.options,
    tune_item = choices.tune_item,
    like_item = choices.like_item,
    formats = { "mid", "wav" },
  }
end

-- Do a job. `land` gets the helper's take once the project is in front, or closed.
function scoring.run(project, job, doing, land)
  local function wait_for_project(answer)
    local is_open = reaper.ValidatePtr2(0, project, "ReaProject*")
    -- Some calls act only on the project in front.
    if is_open and reaper.EnumProjects(-1) ~= project then
      user.status("vbgm: the music is ready; go back to the video's project tab")
      return user.defer(function()
        wait_for_project(answer)
      end)
    end
    land(answer, is_open)
  end
  helper.run(job, function(stage, fraction)
    user.status(("vbgm: %s %.0f%%"):format(stage, 100 * fraction))
  end, function(status)
    wait_for_project(status.takes[1])
  end)
  user.log(doing .. " " .. job.name .. ". To cancel, run the action again and end the running one.")
end

-- Put a take in the project in one undo step, and report it. `change` gets the take's record.
-- `map_from` is where the tempo map would change, or false if none is wanted.
function scoring.land(project, video, job, answer, map_from, undo_name, change)
  local obstacle = map_from and tempo.obstacle(project, map_from)
  local record = takes.new_record(answer, video, job.markers, map_from and not obstacle)
  local result = undo.step(project, undo_name, function()
    return change(record)
  end)
  local wrote = ("Wrote %s, with its MIDI and cue files"):format(answer.files[".wav"])
  user.log(answer.summary .. "\n" .. wrote .. "\n")
  if obstacle then
    user.alert("The music is on picture, but the tempo map was not written: " .. obstacle)
  end
  return result
end

function scoring.stop_as_changed(what, answer)
  user.stop(
    "Nothing was changed: %s was changed or removed meanwhile. Run the action again."
      .. "\n\nThe music for it as it was is in %s",
    what,
    answer.files[".wav"]
  )
end

-- `on_inserted`, if given, gets the helper's take.
function scoring.start(project, video, choices, on_inserted)
  local job = scoring.job(project, video, choices)
  job.video, job.segments = video.path, video.segments
  scoring.run(project, job, "Scoring", function(answer, is_open)
    local now = is_open and picture.find_again(project, video)
    if not now then
      scoring.stop_as_changed("the video item", answer)
    end
    local map_from = choices.tempo_map and now.start_seconds
    scoring.land(project, now, job, answer, map_from, scoring.UNDO_NAME, function(record)
      insertion.insert(project, now, answer, record)
    end)
    if on_inserted then
      on_inserted(answer)
    end
  end)
end

return scoring

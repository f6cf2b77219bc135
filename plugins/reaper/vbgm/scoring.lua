-- From a video item to music in the project, while the user goes on working.

local helper = require("vbgm.helper")
local insertion = require("vbgm.insertion")
local picture = require("vbgm.picture")
local tempo = require("vbgm.tempo")
local user = require("vbgm.user")

local scoring = {}

local function land(project, video, choices, take, on_inserted)
  local project_open = reaper.ValidatePtr2(0, project, "ReaProject*")
  -- Some calls act only on the project in front.
  if project_open and reaper.EnumProjects(-1) ~= project then
    user.status("vbgm: the music is ready; go back to the video's project tab")
    return user.defer(function()
      land(project, video, choices, take, on_inserted)
    end)
  end
  local now = project_open and picture.find_again(project, video)
  if not now then
    user.stop(
      "No music was added: the video item was changed or removed meanwhile. Run the action again."
        .. "\n\nThe music for the item as it was is in %s",
      take.files[".wav"]
    )
  end
  local obstacle = choices.tempo_map and tempo.obstacle(project, now.start_seconds)
  insertion.insert(project, now, take, choices.tempo_map and not obstacle)
  user.log(("%s\nWrote %s, with its MIDI and cue files\n"):format(take.summary, take.files[".wav"]))
  if obstacle then
    user.alert("The music is on picture, but the tempo map was not written: " .. obstacle)
  end
  if on_inserted then
    on_inserted(take)
  end
end

-- `choices` is what options.ask gives. `on_inserted`, if given, gets the helper's last status.
function scoring.start(project, video, choices, on_inserted)
  local job = {
    folder = reaper.GetProjectPathEx(project) .. "/vbgm",
    name = video.name,
    video = video.path,
    segments = video.segments,
    markers = picture.markers(project, video),
    brief = choices.brief,
    formats = { "mid", "wav" },
  }
  helper.run(job, function(stage, fraction)
    user.status(("vbgm: %s %.0f%%"):format(stage, 100 * fraction))
  end, function(take)
    land(project, video, choices, take, on_inserted)
  end)
  user.log("Scoring " .. job.name .. ". To cancel, run the action again and end the running one.")
end

return scoring

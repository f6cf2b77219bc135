-- Putting a take in the project: a folder of MIDI parts and the rendered audio.

local midi = require("vbgm.midi")
local takes = require("vbgm.takes")
local tempo = require("vbgm.tempo")
local user = require("vbgm.user")

local insertion = {}

function insertion.add_track(project, index, name, folder_depth)
  -- Without the user's defaults, whose effects or record arming would not suit these tracks.
  reaper.InsertTrackAtIndex(index, false)
  local track = reaper.GetTrack(project, index)
  reaper.GetSetMediaTrackInfo_String(track, "P_NAME", name, true)
  reaper.SetMediaTrackInfo_Value(track, "I_FOLDERDEPTH", folder_depth)
  return track
end

function insertion.pin_to_picture(item, video)
  reaper.SetMediaItemInfo_Value(item, "C_BEATATTACHMODE", tempo.TIME_TIMEBASE)
  reaper.SetMediaItemInfo_Value(item, "B_LOOPSRC", 0)
  reaper.SetMediaItemInfo_Value(item, "D_POSITION", video.start_seconds)
  reaper.SetMediaItemInfo_Value(item, "D_LENGTH", video.seconds)
end

local function name_take(item, name)
  reaper.GetSetMediaItemTakeInfo_String(reaper.GetActiveTake(item), "P_NAME", name, true)
end

function insertion.add_part(project, track, video, part)
  local item = midi.add_item(project, track, video)
  insertion.pin_to_picture(item, video)
  name_take(item, part.title)
  midi.write(item, part)
  return item
end

function insertion.open_audio(answer)
  local path = answer.files[".wav"]
  return reaper.PCM_Source_CreateFromFile(path)
    or user.stop("Nothing was changed: REAPER cannot open %s. Try again.", path)
end

local function add_audio(track, video, answer)
  local item = reaper.AddMediaItemToTrack(track)
  reaper.SetMediaItemTake_Source(reaper.AddTakeToMediaItem(item), insertion.open_audio(answer))
  insertion.pin_to_picture(item, video)
  name_take(item, video.name .. " music")
  -- The default fade would blunt a first note on the first frame.
  reaper.SetMediaItemInfo_Value(item, "D_FADEINLEN", 0)
  return item
end

-- `answer` is the helper's take.
function insertion.insert(project, video, answer, record)
  local function add_track(name, folder_depth, role)
    local track = insertion.add_track(project, reaper.CountTracks(project), name, folder_depth)
    takes.mark_track(track, record, role)
    return track
  end
  add_track(("vbgm: %s (seed %d)"):format(video.name, answer.seed), 1, takes.FOLDER)
  if record.tempo_map then
    tempo.write(project, video, answer.bars)
  end
  for _, part in ipairs(answer.tracks) do
    local item = insertion.add_part(project, add_track(part.title, 0, part.name), video, part)
    takes.mark_item(item, record, part.name)
  end
  local audio = add_audio(add_track("Rendered audio", -1, takes.AUDIO), video, answer)
  takes.mark_item(audio, record, takes.AUDIO)
end

return insertion

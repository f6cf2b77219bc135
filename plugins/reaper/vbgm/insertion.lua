-- Putting a take in the project: a folder of MIDI parts and the rendered audio, in one undo step.

local tempo = require("vbgm.tempo")
local user = require("vbgm.user")

local insertion = {}

insertion.UNDO_NAME = "Score selected video"

local FAILED_UNDO_NAME = "Score selected video (failed)"
local UNDO_EVERYTHING = -1
local BUILD_MISSING_PEAKS = 40047
local PROGRAM_CHANGE = 0xC0
local DRUM_CHANNEL = 9

local function add_track(project, name, folder_depth)
  local index = reaper.CountTracks(project)
  -- Without the user's defaults, whose effects or record arming would not suit these tracks.
  reaper.InsertTrackAtIndex(index, false)
  local track = reaper.GetTrack(project, index)
  reaper.GetSetMediaTrackInfo_String(track, "P_NAME", name, true)
  reaper.SetMediaTrackInfo_Value(track, "I_FOLDERDEPTH", folder_depth)
  return track
end

local function pin_to_picture(item, video, name)
  reaper.SetMediaItemInfo_Value(item, "C_BEATATTACHMODE", tempo.TIME_TIMEBASE)
  reaper.SetMediaItemInfo_Value(item, "B_LOOPSRC", 0)
  reaper.SetMediaItemInfo_Value(item, "D_POSITION", video.start_seconds)
  reaper.SetMediaItemInfo_Value(item, "D_LENGTH", video.seconds)
  reaper.GetSetMediaItemTakeInfo_String(reaper.GetActiveTake(item), "P_NAME", name, true)
end

-- A MIDI item with a steady tempo of its own, so that its notes ignore the project's.
local function add_midi_item(project, track, video)
  local first, last = video.start_seconds, video.start_seconds + video.seconds
  local item = reaper.CreateNewMIDIItemInProj(track, first, last, false)
  -- At the project's mean tempo, the beats that the new source holds just fill the item.
  local beats = reaper.TimeMap2_timeToQN(project, last) - reaper.TimeMap2_timeToQN(project, first)
  local own_tempo = ("IGNTEMPO 1 %.8f 4 4"):format(60 * beats / video.seconds)
  local _, chunk = reaper.GetItemStateChunk(item, "", false)
  local changed, count = chunk:gsub("IGNTEMPO [^\n]*", own_tempo)
  if count == 0 then
    changed = chunk:gsub("<SOURCE MIDI[^\n]*\n", "%0" .. own_tempo .. "\n")
  end
  reaper.SetItemStateChunk(item, changed, false)
  return item
end

local function add_part(project, video, part, channel)
  local name = part.title
  local item = add_midi_item(project, add_track(project, name, 0), video)
  pin_to_picture(item, video, name)
  local take = reaper.GetActiveTake(item)
  local function pulses(seconds)
    return math.floor(reaper.MIDI_GetPPQPosFromProjTime(take, video.start_seconds + seconds) + 0.5)
  end
  reaper.MIDI_InsertCC(take, false, false, pulses(0), PROGRAM_CHANGE, channel, part.program, 0)
  for _, note in ipairs(part.notes) do
    local onset, pitch, velocity = pulses(note[1]), note[3], note[4]
    local release = math.max(pulses(note[2]), onset + 1)
    reaper.MIDI_InsertNote(take, false, false, onset, release, channel, pitch, velocity, true)
  end
  reaper.MIDI_Sort(take)
end

local function add_audio(project, video, source)
  local item = reaper.AddMediaItemToTrack(add_track(project, "Rendered audio", -1))
  reaper.SetMediaItemTake_Source(reaper.AddTakeToMediaItem(item), source)
  pin_to_picture(item, video, video.name .. " music")
  -- The default fade would blunt a first note on the first frame.
  reaper.SetMediaItemInfo_Value(item, "D_FADEINLEN", 0)
end

local function add_everything(project, video, take, source, with_tempo_map)
  add_track(project, ("vbgm: %s (seed %d)"):format(video.name, take.seed), 1)
  if with_tempo_map then
    tempo.write(project, video, take.bars)
  end
  -- Channels as in the MIDI file.
  local melodic = 0
  for _, part in ipairs(take.tracks) do
    local channel = melodic < DRUM_CHANNEL and melodic or melodic + 1
    add_part(project, video, part, part.percussive and DRUM_CHANNEL or channel)
    melodic = melodic + (part.percussive and 0 or 1)
  end
  add_audio(project, video, source)
end

-- `take` is the helper's last status. If any step fails, the project goes back to what it was.
function insertion.insert(project, video, take, with_tempo_map)
  local source = reaper.PCM_Source_CreateFromFile(take.files[".wav"])
  if not source then
    user.stop("No music was added: REAPER cannot open %s. Try again.", take.files[".wav"])
  end
  reaper.Undo_BeginBlock2(project)
  reaper.PreventUIRefresh(1)
  local ok, problem = pcall(add_everything, project, video, take, source, with_tempo_map)
  reaper.PreventUIRefresh(-1)
  reaper.Undo_EndBlock2(project, ok and insertion.UNDO_NAME or FAILED_UNDO_NAME, UNDO_EVERYTHING)
  if not ok then
    -- A block that changed nothing leaves no undo point, and the one before it is the user's.
    if reaper.Undo_CanUndo2(project) == FAILED_UNDO_NAME then
      reaper.Undo_DoUndo2(project)
    end
    error(problem, 0)
  end
  reaper.TrackList_AdjustWindows(false)
  reaper.UpdateArrange()
  reaper.Main_OnCommand(BUILD_MISSING_PEAKS, 0)
end

return insertion

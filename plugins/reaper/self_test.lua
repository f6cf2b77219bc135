-- @description vbgm self-test
-- @author vbgm
-- @version 0.2.0
-- @about
--   Select a short video and run this. It scores the file in a new project tab, and prints whether
--   REAPER did what "Score selected video" relies on. Your own project is only read.

local insertion = require("vbgm.insertion")
local picture = require("vbgm.picture")
local scoring = require("vbgm.scoring")
local user = require("vbgm.user")

local NEW_EMPTY_PROJECT_TAB = 41929
-- Off the project's grid, trimmed and sped up, with a marker between two beats.
local START_SECONDS, SECONDS, OFFSET_SECONDS, RATE, MARKER_SECONDS = 3.3, 6, 0.5, 1.25, 5.87
local PARTS = { "drums", "bass", "piano" }
-- Two MIDI pulses at 120 BPM.
local TOLERANCE_SECONDS = 0.001

local function near(first, second)
  return math.abs(first - second) <= TOLERANCE_SECONDS
end

local function build_project(path)
  reaper.Main_OnCommand(NEW_EMPTY_PROJECT_TAB, 0)
  local project = reaper.EnumProjects(-1)
  reaper.Undo_BeginBlock2(project)
  reaper.InsertTrackAtIndex(0, false)
  local item = reaper.AddMediaItemToTrack(reaper.GetTrack(project, 0))
  local take = reaper.AddTakeToMediaItem(item)
  reaper.SetMediaItemTake_Source(take, reaper.PCM_Source_CreateFromFile(path))
  reaper.SetMediaItemTakeInfo_Value(take, "D_STARTOFFS", OFFSET_SECONDS)
  reaper.SetMediaItemTakeInfo_Value(take, "D_PLAYRATE", RATE)
  reaper.SetMediaItemInfo_Value(item, "D_POSITION", START_SECONDS)
  reaper.SetMediaItemInfo_Value(item, "D_LENGTH", SECONDS)
  reaper.SetMediaItemInfo_Value(item, "B_LOOPSRC", 1)
  reaper.SetMediaItemInfo_Value(item, "B_UISEL", 1)
  -- The timebase in which a tempo change does most harm.
  reaper.SetMediaItemInfo_Value(item, "C_BEATATTACHMODE", 1)
  reaper.AddProjectMarker2(project, false, MARKER_SECONDS, 0, 'Café "100%"', -1, 0)
  reaper.Undo_EndBlock2(project, "Build the self-test's project", -1)
  return project
end

local function first_item(project, track_index)
  return reaper.GetTrackMediaItem(reaper.GetTrack(project, track_index), 0)
end

local function on_picture(item)
  return near(reaper.GetMediaItemInfo_Value(item, "D_POSITION"), START_SECONDS)
    and near(reaper.GetMediaItemInfo_Value(item, "D_LENGTH"), SECONDS)
end

local function video_unmoved(project)
  local item = first_item(project, 0)
  return on_picture(item)
    and near(reaper.GetMediaItemTakeInfo_Value(reaper.GetActiveTake(item), "D_PLAYRATE"), RATE)
    and reaper.GetMediaItemInfo_Value(item, "C_BEATATTACHMODE") == 1
end

local function marker_unmoved(project)
  local _, _, seconds, _, name = reaper.EnumProjectMarkers2(project, 0)
  return near(seconds, MARKER_SECONDS) and name == 'Café "100%"'
end

local function notes_on_picture(project, take)
  for number, part in ipairs(take.tracks) do
    local item = first_item(project, number + 1)
    local midi = reaper.GetActiveTake(item)
    local _, count = reaper.MIDI_CountEvts(midi)
    if count ~= #part.notes or not on_picture(item) then
      return false
    end
    local onsets = {}
    for index, note in ipairs(part.notes) do
      onsets[index] = START_SECONDS + note[1]
    end
    table.sort(onsets)
    for index, seconds in ipairs(onsets) do
      local _, _, _, pulses = reaper.MIDI_GetNote(midi, index - 1)
      if not near(reaper.MIDI_GetProjTimeFromPPQPos(midi, pulses), seconds) then
        return false
      end
    end
  end
  return true
end

local function audio_on_picture(project)
  local item = first_item(project, #PARTS + 2)
  local source = reaper.GetMediaItemTake_Source(reaper.GetActiveTake(item))
  return on_picture(item) and near(reaper.GetMediaSourceLength(source), SECONDS)
end

local function bar_lines_match(project, take)
  local previous
  for _, bar in ipairs(take.bars) do
    local just_after = START_SECONDS + bar.seconds + TOLERANCE_SECONDS
    local beats, number = reaper.TimeMap2_timeToBeats(project, just_after)
    if beats > 0.05 or (previous and number ~= previous + 1) then
      return false
    end
    previous = number
  end
  return true
end

local function check_all(project, take)
  local failures = 0
  local function check(claim, holds)
    failures = failures + (holds and 0 or 1)
    user.log((holds and "PASS  " or "FAIL  ") .. claim)
  end
  check("there is a track for each part", reaper.CountTracks(project) == #PARTS + 3)
  check("every note is on picture", notes_on_picture(project, take))
  check("the audio is on picture", audio_on_picture(project))
  check("REAPER's bar lines are the music's", bar_lines_match(project, take))
  check("the video has not moved", video_unmoved(project))
  check("the marker has not moved", marker_unmoved(project))
  check("there is an undo step", reaper.Undo_CanUndo2(project) == insertion.UNDO_NAME)

  reaper.Undo_BeginBlock2(project)
  reaper.SetTempoTimeSigMarker(project, -1, 1, -1, -1, 77, 0, 0, false)
  reaper.UpdateTimeline()
  reaper.Undo_EndBlock2(project, "Change the tempo", -1)
  check(
    "the music stays put when the tempo changes",
    notes_on_picture(project, take) and audio_on_picture(project)
  )
  reaper.Undo_DoUndo2(project)

  reaper.Undo_DoUndo2(project)
  check(
    "one undo takes the music and its tempo map away",
    reaper.CountTracks(project) == 1
      and reaper.CountTempoTimeSigMarkers(project) == 0
      and video_unmoved(project)
  )
  user.alert(
    (failures == 0 and "The self-test passed." or "The self-test failed; the console says where.")
      .. " Close its project tab without saving."
  )
end

user.defer(function()
  local project = build_project(picture.selected(reaper.EnumProjects(-1)).path)
  local choices = { brief = { instruments = PARTS, seed = 1 }, tempo_map = true }
  scoring.start(project, picture.selected(project), choices, function(take)
    check_all(project, take)
  end)
end)

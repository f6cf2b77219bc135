-- @description vbgm self-test
-- @author vbgm
-- @version 0.3.0
-- @about
--   Select a short video and run this. It scores and revises the file in a new project tab, and
--   prints whether REAPER did what vbgm's actions rely on. Your own project is only read.

local items = require("vbgm.items")
local material = require("vbgm.material")
local midi = require("vbgm.midi")
local picture = require("vbgm.picture")
local revising = require("vbgm.revising")
local scoring = require("vbgm.scoring")
local user = require("vbgm.user")

local NEW_EMPTY_PROJECT_TAB = 41929
-- Off the project's grid, trimmed and sped up, with a marker between two beats.
local START_SECONDS, SECONDS, OFFSET_SECONDS, RATE, MARKER_SECONDS = 3.3, 6, 0.5, 1.25, 5.87
local RECUT_SECONDS = 5.5
-- A metre in eighth notes shows whether REAPER counts its tempo as vbgm does.
local OPTIONS = { instruments = "drums bass piano", metre = "6/8", seed = 1 }
-- The tracks, from 0. The video and the tune come first, then the folder.
local USERS_TRACKS, BASS, PIANO, AUDIO = 2, 4, 5, 6
local LATER_SECONDS, LATER_PATTERN = 20, "ABAB"
local EDIT_SECONDS, EDIT_PITCH = START_SECONDS + 0.77, 101
-- Two MIDI pulses at 120 BPM.
local TOLERANCE_SECONDS = 0.001

local failures = 0

local function check(claim, holds)
  failures = failures + (holds and 0 or 1)
  user.log((holds and "PASS  " or "FAIL  ") .. claim)
end

local function near(first, second)
  return math.abs(first - second) <= TOLERANCE_SECONDS
end

local function as_the_user(project, name, change)
  reaper.Undo_BeginBlock2(project)
  change()
  reaper.UpdateTimeline()
  reaper.Undo_EndBlock2(project, name, -1)
end

local function first_item(project, track_index)
  return reaper.GetTrackMediaItem(reaper.GetTrack(project, track_index), 0)
end

local function add_note(item, seconds, pitch)
  local take = reaper.GetActiveTake(item)
  local on = reaper.MIDI_GetPPQPosFromProjTime(take, seconds) // 1
  local off = reaper.MIDI_GetPPQPosFromProjTime(take, seconds + 0.25) // 1
  reaper.MIDI_InsertNote(take, false, false, on, off, 0, pitch, 99, true)
  reaper.MIDI_Sort(take)
end

local function add_video(project, path)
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
end

local function build_project(path)
  reaper.Main_OnCommand(NEW_EMPTY_PROJECT_TAB, 0)
  local project = reaper.EnumProjects(-1)
  as_the_user(project, "Build the self-test's project", function()
    reaper.SetTempoTimeSigMarker(project, -1, 0, -1, -1, 120, 4, 4, false)
    reaper.SetTempoTimeSigMarker(project, -1, LATER_SECONDS, -1, -1, 90, 4, 4, false)
    reaper.TimeMap_GetMetronomePattern(project, LATER_SECONDS + 0.1, "SET:" .. LATER_PATTERN)
    add_video(project, path)
    reaper.InsertTrackAtIndex(1, false)
    -- One note, on the second beat of the second bar.
    local tune = reaper.CreateNewMIDIItemInProj(reaper.GetTrack(project, 1), 1, 3, false)
    add_note(tune, 2.5, 60)
    reaper.SetMediaItemInfo_Value(tune, "B_UISEL", 1)
    reaper.AddProjectMarker2(project, false, MARKER_SECONDS, 0, 'Café "100%"', -1, 0)
    reaper.AddProjectMarker2(project, true, MARKER_SECONDS + 1, 10, "scene: gain:-3", -1, 0)
  end)
  return project
end

local function on_picture(item, seconds)
  local first, last = items.span(item)
  return near(first, START_SECONDS) and near(last, START_SECONDS + seconds)
end

local function video_unmoved(project)
  local item = first_item(project, 0)
  return on_picture(item, SECONDS)
    and near(reaper.GetMediaItemTakeInfo_Value(reaper.GetActiveTake(item), "D_PLAYRATE"), RATE)
    and reaper.GetMediaItemInfo_Value(item, "C_BEATATTACHMODE") == 1
end

local function marker_unmoved(project)
  local _, _, seconds, _, name = reaper.EnumProjectMarkers2(project, 0)
  return near(seconds, MARKER_SECONDS) and name == 'Café "100%"'
end

-- Whether the items hold the take's "notes" or "events": each one's time, and its third value.
local function parts_hold(project, take, kind)
  for number, part in ipairs(take.tracks) do
    local item = first_item(project, USERS_TRACKS + number)
    local found = midi.read(item)[kind]
    if #found ~= #part[kind] or not on_picture(item, take.duration_seconds) then
      return false
    end
    for _, wanted in ipairs(part[kind]) do
      local there = false
      for _, each in ipairs(found) do
        there = there
          or near(each[1], START_SECONDS + wanted[1])
            and each[3] == wanted[3]
            and (kind == "notes" or each[2] == wanted[2])
      end
      if not there then
        return false
      end
    end
  end
  return true
end

local function audio_on_picture(project, take)
  local item = first_item(project, AUDIO)
  local source = reaper.GetMediaItemTake_Source(reaper.GetActiveTake(item))
  return on_picture(item, take.duration_seconds)
    and near(reaper.GetMediaSourceLength(source), take.duration_seconds)
    and items.file_name(items.path(item)) == items.file_name(take.files[".wav"])
end

local function bar_lines_match(project, take)
  local previous
  for _, bar in ipairs(take.bars) do
    local just_after = START_SECONDS + bar.seconds + TOLERANCE_SECONDS
    local beats, number, numerator = reaper.TimeMap2_timeToBeats(project, just_after)
    if beats > 0.05 or numerator ~= bar.numerator or (previous and number ~= previous + 1) then
      return false
    end
    previous = number
  end
  return true
end

local function has_edit(project)
  for _, note in ipairs(midi.read(first_item(project, PIANO)).notes) do
    if note[3] == EDIT_PITCH and math.abs(note[1] - EDIT_SECONDS) < 2 * TOLERANCE_SECONDS then
      return true
    end
  end
  return false
end

local function check_scoring(project, take)
  check("there is a track for each part", reaper.CountTracks(project) == AUDIO + 1)
  check("every note is on picture", parts_hold(project, take, "notes"))
  check("every program and controller is on picture", parts_hold(project, take, "events"))
  check("the audio is on picture", audio_on_picture(project, take))
  check("the region is a scene", #take.scenes > 0)
  check("REAPER's bar lines are the music's", bar_lines_match(project, take))
  check("the video has not moved", video_unmoved(project))
  check("the marker has not moved", marker_unmoved(project))
  local _, pattern = reaper.TimeMap_GetMetronomePattern(project, LATER_SECONDS + 0.1, "EXTENDED")
  check("a later metronome pattern is kept", pattern == LATER_PATTERN)
  check("there is an undo step", reaper.Undo_CanUndo2(project) == scoring.UNDO_NAME)

  as_the_user(project, "Change the tempo", function()
    reaper.SetTempoTimeSigMarker(project, -1, 1, -1, -1, 77, 0, 0, false)
  end)
  check(
    "the music stays put when the tempo changes",
    parts_hold(project, take, "notes") and audio_on_picture(project, take)
  )
  reaper.Undo_DoUndo2(project)
end

local function edit(project)
  local bass = reaper.GetTrack(project, BASS)
  add_note(first_item(project, PIANO), EDIT_SECONDS, EDIT_PITCH)
  reaper.SplitMediaItem(first_item(project, BASS), START_SECONDS + 2.2)
  reaper.TrackFX_AddByName(bass, "ReaSynth", false, -1)
  reaper.SetMediaItemInfo_Value(first_item(project, 0), "D_LENGTH", RECUT_SECONDS)
  reaper.SetOnlyTrackSelected(bass)
  reaper.GetSet_LoopTimeRange2(project, true, false, START_SECONDS, START_SECONDS + 3, false)
end

local function check_revision(project, take)
  local bass, piano_locked, bass_locked = reaper.GetTrack(project, BASS), false, false
  for _, lock in ipairs(take.locks) do
    local parts = table.concat(lock.parts, " ")
    piano_locked = piano_locked or parts:find("piano")
    bass_locked = bass_locked or parts:find("bass")
  end
  check("an added note is kept and locked", piano_locked and has_edit(project))
  check("a split is not taken for an edit", not bass_locked)
  check(
    "the revision fits the shorter video",
    near(take.duration_seconds, RECUT_SECONDS)
      and parts_hold(project, take, "notes")
      and reaper.CountTrackMediaItems(bass) == 1
      and audio_on_picture(project, take)
      and bar_lines_match(project, take)
  )
  check("the instrument is still on its track", reaper.TrackFX_GetCount(bass) == 1)
  check("the revision is remembered", not revising.plan(project).recut)
  reaper.Undo_DoUndo2(project)
  check(
    "one undo takes the revision away",
    revising.plan(project).recut
      and reaper.CountTrackMediaItems(reaper.GetTrack(project, BASS)) == 2
  )
end

local function finish(project)
  -- The edits, then the music.
  reaper.Undo_DoUndo2(project)
  reaper.Undo_DoUndo2(project)
  check(
    "one undo takes the music and its tempo map away",
    reaper.CountTracks(project) == USERS_TRACKS
      and reaper.CountTempoTimeSigMarkers(project) == 2
      and video_unmoved(project)
  )
  user.alert(
    (failures == 0 and "The self-test passed." or "The self-test failed; the console says where.")
      .. " Close its project tab without saving."
  )
end

user.defer(function()
  local project = build_project(picture.selected(reaper.EnumProjects(-1)).path)
  local video = picture.selected(project)
  local note = material.offers(project, video)[1].read().notes[1]
  check("a tune is read from its bar line", math.abs(note[1] - 1) < 0.01)
  scoring.start(project, video, { options = OPTIONS, tempo_map = true }, function(take)
    check_scoring(project, take)
    as_the_user(project, "Edit the music and the video", function()
      edit(project)
    end)
    local choices = { options = {}, tempo_map = true, action = "redo" }
    revising.start(project, revising.plan(project), choices, function(revised)
      check_revision(project, revised)
      finish(project)
    end)
  end)
end)

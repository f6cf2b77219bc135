"""The ReaScript calls that the scripts may make, as Lua sees them."""

_TEXT = """
APIExists: string -> bool
AddMediaItemToTrack: MediaTrack -> MediaItem
AddProjectMarker2: ReaProject bool double double string int int -> int
AddTakeToMediaItem: MediaItem -> MediaItem_Take
CountMediaItems: ReaProject -> int
CountSelectedMediaItems: ReaProject -> int
CountTakeEnvelopes: MediaItem_Take -> int
CountTakes: MediaItem -> int
CountTempoTimeSigMarkers: ReaProject -> int
CountTrackMediaItems: MediaTrack -> int
CountTracks: ReaProject -> int
CreateNewMIDIItemInProj: MediaTrack double double bool -> MediaItem
DeleteTempoTimeSigMarker: ReaProject int -> bool
DeleteTrackMediaItem: MediaTrack MediaItem -> bool
EnumProjectMarkers2: ReaProject int -> int bool double double string int
EnumProjects: int -> ReaProject string
ExecProcess: string int -> string
GetActiveTake: MediaItem -> MediaItem_Take
GetExtState: string string -> string
GetItemStateChunk: MediaItem string bool -> bool string
GetMasterTrack: ReaProject -> MediaTrack
GetMediaItem: ReaProject int -> MediaItem
GetMediaItemInfo_Value: MediaItem string -> double
GetMediaItemTakeInfo_Value: MediaItem_Take string -> double
GetMediaItemTake_Source: MediaItem_Take -> PCM_source
GetMediaItem_Track: MediaItem -> MediaTrack
GetMediaSourceFileName: PCM_source -> string
GetMediaSourceLength: PCM_source -> double bool
GetMediaSourceParent: PCM_source -> PCM_source
GetMediaSourceType: PCM_source -> string
GetMediaTrackInfo_Value: MediaTrack string -> double
GetParentTrack: MediaTrack -> MediaTrack
GetProjectPathEx: ReaProject -> string
GetResourcePath: -> string
GetSelectedMediaItem: ReaProject int -> MediaItem
GetSetMediaItemInfo_String: MediaItem string string bool -> bool string
GetSetMediaItemTakeInfo_String: MediaItem_Take string string bool -> bool string
GetSetMediaTrackInfo_String: MediaTrack string string bool -> bool string
GetSetTempoTimeSigMarkerFlag: ReaProject int int bool -> int
GetSet_LoopTimeRange2: ReaProject bool bool double double bool -> double double
GetTake: MediaItem int -> MediaItem_Take
GetTakeNumStretchMarkers: MediaItem_Take -> int
GetTempoTimeSigMarker: ReaProject int -> bool double int double double int int bool
GetTrack: ReaProject int -> MediaTrack
GetTrackMediaItem: MediaTrack int -> MediaItem
GetUserInputs: string int string string -> bool string
Help_Set: string bool ->
InsertTrackAtIndex: int bool ->
IsTrackSelected: MediaTrack -> bool
MIDI_CountEvts: MediaItem_Take -> int int int int
MIDI_GetAllEvts: MediaItem_Take -> bool string
MIDI_GetNote: MediaItem_Take int -> bool bool bool double double int int int
MIDI_GetPPQPosFromProjTime: MediaItem_Take double -> double
MIDI_GetProjTimeFromPPQPos: MediaItem_Take double -> double
MIDI_InsertNote: MediaItem_Take bool bool double double int int int bool -> bool
MIDI_SetAllEvts: MediaItem_Take string -> bool
MIDI_Sort: MediaItem_Take ->
Main_OnCommand: int int ->
PCM_Source_CreateFromFile: string -> PCM_source
PCM_Source_Destroy: PCM_source ->
PCM_Source_GetSectionInfo: PCM_source -> bool double double bool
PreventUIRefresh: int ->
RecursiveCreateDirectory: string int -> int
SetExtState: string string string bool ->
SetItemStateChunk: MediaItem string bool -> bool
SetMediaItemInfo_Value: MediaItem string double -> bool
SetMediaItemTakeInfo_Value: MediaItem_Take string double -> bool
SetMediaItemTake_Source: MediaItem_Take PCM_source -> bool
SetMediaTrackInfo_Value: MediaTrack string double -> bool
SetOnlyTrackSelected: MediaTrack ->
SetProjectMarkerByIndex2: ReaProject int bool double double int string int int -> bool
SetTempoTimeSigMarker: ReaProject int double int double double int int bool -> bool
ShowConsoleMsg: string ->
ShowMessageBox: string string int -> int
SplitMediaItem: MediaItem double -> MediaItem
TakeFX_GetCount: MediaItem_Take -> int
TakeIsMIDI: MediaItem_Take -> bool
TimeMap2_timeToBeats: ReaProject double -> double int int double int
TimeMap2_timeToQN: ReaProject double -> double
TimeMap_GetMetronomePattern: ReaProject double string -> int string
TimeMap_GetTimeSigAtTime: ReaProject double -> int int double
TimeMap_QNToMeasures: ReaProject double -> int double double
TrackFX_AddByName: MediaTrack string bool int -> int
TrackFX_GetCount: MediaTrack -> int
TrackList_AdjustWindows: bool ->
Undo_BeginBlock2: ReaProject ->
Undo_CanUndo2: ReaProject -> string
Undo_DoUndo2: ReaProject -> int
Undo_EndBlock2: ReaProject string int ->
UpdateArrange: ->
UpdateTimeline: ->
ValidatePtr2: ReaProject void string -> bool
file_exists: string -> bool
time_precise: -> double
"""


def _parse(line):
    name, _, types = line.partition(":")
    takes, _, gives = types.partition("->")
    return name, (takes.split(), gives.split())


C_API = dict(map(_parse, _TEXT.strip().splitlines()))
# ReaScript adds these to Lua; the C API does not list them.
SIGNATURES = C_API | {"atexit": (["function"], []), "defer": (["function"], [])}

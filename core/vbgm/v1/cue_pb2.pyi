from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Cue(_message.Message):
    __slots__ = ("format_version", "model_hash", "rhythm", "brief", "sheet", "score")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    MODEL_HASH_FIELD_NUMBER: _ClassVar[int]
    RHYTHM_FIELD_NUMBER: _ClassVar[int]
    BRIEF_FIELD_NUMBER: _ClassVar[int]
    SHEET_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    model_hash: str
    rhythm: Rhythm
    brief: Brief
    sheet: CueSheet
    score: Score
    def __init__(self, format_version: _Optional[int] = ..., model_hash: _Optional[str] = ..., rhythm: _Optional[_Union[Rhythm, _Mapping]] = ..., brief: _Optional[_Union[Brief, _Mapping]] = ..., sheet: _Optional[_Union[CueSheet, _Mapping]] = ..., score: _Optional[_Union[Score, _Mapping]] = ...) -> None: ...

class Rhythm(_message.Message):
    __slots__ = ("duration_seconds", "frame_rate", "motion", "visual_beats", "cuts", "brightness", "colourfulness", "warmth", "speech", "timecode", "looks", "fingerprint", "detail", "sightings", "shots")
    DURATION_SECONDS_FIELD_NUMBER: _ClassVar[int]
    FRAME_RATE_FIELD_NUMBER: _ClassVar[int]
    MOTION_FIELD_NUMBER: _ClassVar[int]
    VISUAL_BEATS_FIELD_NUMBER: _ClassVar[int]
    CUTS_FIELD_NUMBER: _ClassVar[int]
    BRIGHTNESS_FIELD_NUMBER: _ClassVar[int]
    COLOURFULNESS_FIELD_NUMBER: _ClassVar[int]
    WARMTH_FIELD_NUMBER: _ClassVar[int]
    SPEECH_FIELD_NUMBER: _ClassVar[int]
    TIMECODE_FIELD_NUMBER: _ClassVar[int]
    LOOKS_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    duration_seconds: float
    frame_rate: float
    motion: _containers.RepeatedScalarFieldContainer[float]
    visual_beats: _containers.RepeatedCompositeFieldContainer[VisualBeat]
    cuts: _containers.RepeatedCompositeFieldContainer[Cut]
    brightness: float
    colourfulness: float
    warmth: float
    speech: _containers.RepeatedCompositeFieldContainer[Speech]
    timecode: str
    looks: _containers.RepeatedCompositeFieldContainer[Look]
    fingerprint: bytes
    detail: bytes
    sightings: _containers.RepeatedCompositeFieldContainer[Sighting]
    shots: _containers.RepeatedCompositeFieldContainer[Shot]
    def __init__(self, duration_seconds: _Optional[float] = ..., frame_rate: _Optional[float] = ..., motion: _Optional[_Iterable[float]] = ..., visual_beats: _Optional[_Iterable[_Union[VisualBeat, _Mapping]]] = ..., cuts: _Optional[_Iterable[_Union[Cut, _Mapping]]] = ..., brightness: _Optional[float] = ..., colourfulness: _Optional[float] = ..., warmth: _Optional[float] = ..., speech: _Optional[_Iterable[_Union[Speech, _Mapping]]] = ..., timecode: _Optional[str] = ..., looks: _Optional[_Iterable[_Union[Look, _Mapping]]] = ..., fingerprint: _Optional[bytes] = ..., detail: _Optional[bytes] = ..., sightings: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ..., shots: _Optional[_Iterable[_Union[Shot, _Mapping]]] = ...) -> None: ...

class Shot(_message.Message):
    __slots__ = ("start_seconds", "end_seconds", "source", "folder", "source_seconds", "speed")
    START_SECONDS_FIELD_NUMBER: _ClassVar[int]
    END_SECONDS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    SOURCE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    start_seconds: float
    end_seconds: float
    source: str
    folder: str
    source_seconds: float
    speed: float
    def __init__(self, start_seconds: _Optional[float] = ..., end_seconds: _Optional[float] = ..., source: _Optional[str] = ..., folder: _Optional[str] = ..., source_seconds: _Optional[float] = ..., speed: _Optional[float] = ...) -> None: ...

class Sighting(_message.Message):
    __slots__ = ("seconds", "subjects", "shares")
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    SUBJECTS_FIELD_NUMBER: _ClassVar[int]
    SHARES_FIELD_NUMBER: _ClassVar[int]
    seconds: float
    subjects: _containers.RepeatedScalarFieldContainer[str]
    shares: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, seconds: _Optional[float] = ..., subjects: _Optional[_Iterable[str]] = ..., shares: _Optional[_Iterable[float]] = ...) -> None: ...

class Look(_message.Message):
    __slots__ = ("seconds", "brightness", "colourfulness", "warmth")
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    BRIGHTNESS_FIELD_NUMBER: _ClassVar[int]
    COLOURFULNESS_FIELD_NUMBER: _ClassVar[int]
    WARMTH_FIELD_NUMBER: _ClassVar[int]
    seconds: float
    brightness: float
    colourfulness: float
    warmth: float
    def __init__(self, seconds: _Optional[float] = ..., brightness: _Optional[float] = ..., colourfulness: _Optional[float] = ..., warmth: _Optional[float] = ...) -> None: ...

class VisualBeat(_message.Message):
    __slots__ = ("seconds", "saliency")
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    SALIENCY_FIELD_NUMBER: _ClassVar[int]
    seconds: float
    saliency: float
    def __init__(self, seconds: _Optional[float] = ..., saliency: _Optional[float] = ...) -> None: ...

class Cut(_message.Message):
    __slots__ = ("seconds", "contrast", "gradual")
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    CONTRAST_FIELD_NUMBER: _ClassVar[int]
    GRADUAL_FIELD_NUMBER: _ClassVar[int]
    seconds: float
    contrast: float
    gradual: bool
    def __init__(self, seconds: _Optional[float] = ..., contrast: _Optional[float] = ..., gradual: _Optional[bool] = ...) -> None: ...

class Speech(_message.Message):
    __slots__ = ("start_seconds", "end_seconds", "level_db")
    START_SECONDS_FIELD_NUMBER: _ClassVar[int]
    END_SECONDS_FIELD_NUMBER: _ClassVar[int]
    LEVEL_DB_FIELD_NUMBER: _ClassVar[int]
    start_seconds: float
    end_seconds: float
    level_db: float
    def __init__(self, start_seconds: _Optional[float] = ..., end_seconds: _Optional[float] = ..., level_db: _Optional[float] = ...) -> None: ...

class Brief(_message.Message):
    __slots__ = ("genre", "instruments", "mood", "key", "tempo_bpm", "control", "intensity", "hits", "start_seconds", "end_seconds", "seed", "loop", "duck", "replace_audio", "gain_db", "model", "start_timecode", "scenes", "locks", "metre", "swing", "tempo_range_bpm", "sounds", "under_speech_db", "audio_tracks", "tune", "chords", "like", "bar_count", "open_fields", "ending", "prompt", "approach", "sight", "theme", "markers", "levels")
    GENRE_FIELD_NUMBER: _ClassVar[int]
    INSTRUMENTS_FIELD_NUMBER: _ClassVar[int]
    MOOD_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    TEMPO_BPM_FIELD_NUMBER: _ClassVar[int]
    CONTROL_FIELD_NUMBER: _ClassVar[int]
    INTENSITY_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    START_SECONDS_FIELD_NUMBER: _ClassVar[int]
    END_SECONDS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    LOOP_FIELD_NUMBER: _ClassVar[int]
    DUCK_FIELD_NUMBER: _ClassVar[int]
    REPLACE_AUDIO_FIELD_NUMBER: _ClassVar[int]
    GAIN_DB_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    START_TIMECODE_FIELD_NUMBER: _ClassVar[int]
    SCENES_FIELD_NUMBER: _ClassVar[int]
    LOCKS_FIELD_NUMBER: _ClassVar[int]
    METRE_FIELD_NUMBER: _ClassVar[int]
    SWING_FIELD_NUMBER: _ClassVar[int]
    TEMPO_RANGE_BPM_FIELD_NUMBER: _ClassVar[int]
    SOUNDS_FIELD_NUMBER: _ClassVar[int]
    UNDER_SPEECH_DB_FIELD_NUMBER: _ClassVar[int]
    AUDIO_TRACKS_FIELD_NUMBER: _ClassVar[int]
    TUNE_FIELD_NUMBER: _ClassVar[int]
    CHORDS_FIELD_NUMBER: _ClassVar[int]
    LIKE_FIELD_NUMBER: _ClassVar[int]
    BAR_COUNT_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELDS_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    APPROACH_FIELD_NUMBER: _ClassVar[int]
    SIGHT_FIELD_NUMBER: _ClassVar[int]
    THEME_FIELD_NUMBER: _ClassVar[int]
    MARKERS_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    genre: str
    instruments: _containers.RepeatedScalarFieldContainer[str]
    mood: str
    key: str
    tempo_bpm: float
    control: float
    intensity: float
    hits: _containers.RepeatedCompositeFieldContainer[Hit]
    start_seconds: float
    end_seconds: float
    seed: int
    loop: bool
    duck: bool
    replace_audio: bool
    gain_db: float
    model: str
    start_timecode: str
    scenes: _containers.RepeatedCompositeFieldContainer[Scene]
    locks: _containers.RepeatedCompositeFieldContainer[Lock]
    metre: str
    swing: float
    tempo_range_bpm: _containers.RepeatedScalarFieldContainer[float]
    sounds: _containers.RepeatedScalarFieldContainer[str]
    under_speech_db: float
    audio_tracks: _containers.RepeatedScalarFieldContainer[int]
    tune: Tune
    chords: str
    like: TempTrack
    bar_count: int
    open_fields: _containers.RepeatedScalarFieldContainer[str]
    ending: str
    prompt: str
    approach: int
    sight: bool
    theme: TakenTheme
    markers: str
    levels: _containers.RepeatedCompositeFieldContainer[PartLevel]
    def __init__(self, genre: _Optional[str] = ..., instruments: _Optional[_Iterable[str]] = ..., mood: _Optional[str] = ..., key: _Optional[str] = ..., tempo_bpm: _Optional[float] = ..., control: _Optional[float] = ..., intensity: _Optional[float] = ..., hits: _Optional[_Iterable[_Union[Hit, _Mapping]]] = ..., start_seconds: _Optional[float] = ..., end_seconds: _Optional[float] = ..., seed: _Optional[int] = ..., loop: _Optional[bool] = ..., duck: _Optional[bool] = ..., replace_audio: _Optional[bool] = ..., gain_db: _Optional[float] = ..., model: _Optional[str] = ..., start_timecode: _Optional[str] = ..., scenes: _Optional[_Iterable[_Union[Scene, _Mapping]]] = ..., locks: _Optional[_Iterable[_Union[Lock, _Mapping]]] = ..., metre: _Optional[str] = ..., swing: _Optional[float] = ..., tempo_range_bpm: _Optional[_Iterable[float]] = ..., sounds: _Optional[_Iterable[str]] = ..., under_speech_db: _Optional[float] = ..., audio_tracks: _Optional[_Iterable[int]] = ..., tune: _Optional[_Union[Tune, _Mapping]] = ..., chords: _Optional[str] = ..., like: _Optional[_Union[TempTrack, _Mapping]] = ..., bar_count: _Optional[int] = ..., open_fields: _Optional[_Iterable[str]] = ..., ending: _Optional[str] = ..., prompt: _Optional[str] = ..., approach: _Optional[int] = ..., sight: _Optional[bool] = ..., theme: _Optional[_Union[TakenTheme, _Mapping]] = ..., markers: _Optional[str] = ..., levels: _Optional[_Iterable[_Union[PartLevel, _Mapping]]] = ...) -> None: ...

class PartLevel(_message.Message):
    __slots__ = ("part", "gain_db", "mute", "solo")
    PART_FIELD_NUMBER: _ClassVar[int]
    GAIN_DB_FIELD_NUMBER: _ClassVar[int]
    MUTE_FIELD_NUMBER: _ClassVar[int]
    SOLO_FIELD_NUMBER: _ClassVar[int]
    part: str
    gain_db: float
    mute: bool
    solo: bool
    def __init__(self, part: _Optional[str] = ..., gain_db: _Optional[float] = ..., mute: _Optional[bool] = ..., solo: _Optional[bool] = ...) -> None: ...

class TakenTheme(_message.Message):
    __slots__ = ("genre", "mood", "key", "tempo_bpm", "metre", "swing", "swing_ticks", "instruments", "sounds", "bars", "asked", "barred_sounds", "tuneless", "tune", "edited", "users_own")
    GENRE_FIELD_NUMBER: _ClassVar[int]
    MOOD_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    TEMPO_BPM_FIELD_NUMBER: _ClassVar[int]
    METRE_FIELD_NUMBER: _ClassVar[int]
    SWING_FIELD_NUMBER: _ClassVar[int]
    SWING_TICKS_FIELD_NUMBER: _ClassVar[int]
    INSTRUMENTS_FIELD_NUMBER: _ClassVar[int]
    SOUNDS_FIELD_NUMBER: _ClassVar[int]
    BARS_FIELD_NUMBER: _ClassVar[int]
    ASKED_FIELD_NUMBER: _ClassVar[int]
    BARRED_SOUNDS_FIELD_NUMBER: _ClassVar[int]
    TUNELESS_FIELD_NUMBER: _ClassVar[int]
    TUNE_FIELD_NUMBER: _ClassVar[int]
    EDITED_FIELD_NUMBER: _ClassVar[int]
    USERS_OWN_FIELD_NUMBER: _ClassVar[int]
    genre: str
    mood: str
    key: Key
    tempo_bpm: float
    metre: str
    swing: float
    swing_ticks: int
    instruments: _containers.RepeatedScalarFieldContainer[str]
    sounds: _containers.RepeatedScalarFieldContainer[str]
    bars: _containers.RepeatedCompositeFieldContainer[TakenBar]
    asked: _containers.RepeatedScalarFieldContainer[str]
    barred_sounds: _containers.RepeatedScalarFieldContainer[str]
    tuneless: bool
    tune: Tune
    edited: bool
    users_own: bool
    def __init__(self, genre: _Optional[str] = ..., mood: _Optional[str] = ..., key: _Optional[_Union[Key, _Mapping]] = ..., tempo_bpm: _Optional[float] = ..., metre: _Optional[str] = ..., swing: _Optional[float] = ..., swing_ticks: _Optional[int] = ..., instruments: _Optional[_Iterable[str]] = ..., sounds: _Optional[_Iterable[str]] = ..., bars: _Optional[_Iterable[_Union[TakenBar, _Mapping]]] = ..., asked: _Optional[_Iterable[str]] = ..., barred_sounds: _Optional[_Iterable[str]] = ..., tuneless: _Optional[bool] = ..., tune: _Optional[_Union[Tune, _Mapping]] = ..., edited: _Optional[bool] = ..., users_own: _Optional[bool] = ...) -> None: ...

class TakenBar(_message.Message):
    __slots__ = ("theme", "place", "harmony", "notes", "has_tune")
    THEME_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    HARMONY_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    HAS_TUNE_FIELD_NUMBER: _ClassVar[int]
    theme: int
    place: int
    harmony: _containers.RepeatedCompositeFieldContainer[Chord]
    notes: _containers.RepeatedCompositeFieldContainer[Note]
    has_tune: bool
    def __init__(self, theme: _Optional[int] = ..., place: _Optional[int] = ..., harmony: _Optional[_Iterable[_Union[Chord, _Mapping]]] = ..., notes: _Optional[_Iterable[_Union[Note, _Mapping]]] = ..., has_tune: _Optional[bool] = ...) -> None: ...

class Scene(_message.Message):
    __slots__ = ("start_seconds", "end_seconds", "mood", "genre", "instruments", "intensity", "gain_db", "key", "tempo_bpm", "silent", "build", "from_marker", "prompt", "from_timeline")
    START_SECONDS_FIELD_NUMBER: _ClassVar[int]
    END_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MOOD_FIELD_NUMBER: _ClassVar[int]
    GENRE_FIELD_NUMBER: _ClassVar[int]
    INSTRUMENTS_FIELD_NUMBER: _ClassVar[int]
    INTENSITY_FIELD_NUMBER: _ClassVar[int]
    GAIN_DB_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    TEMPO_BPM_FIELD_NUMBER: _ClassVar[int]
    SILENT_FIELD_NUMBER: _ClassVar[int]
    BUILD_FIELD_NUMBER: _ClassVar[int]
    FROM_MARKER_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    FROM_TIMELINE_FIELD_NUMBER: _ClassVar[int]
    start_seconds: float
    end_seconds: float
    mood: str
    genre: str
    instruments: _containers.RepeatedScalarFieldContainer[str]
    intensity: float
    gain_db: float
    key: str
    tempo_bpm: float
    silent: bool
    build: bool
    from_marker: bool
    prompt: str
    from_timeline: bool
    def __init__(self, start_seconds: _Optional[float] = ..., end_seconds: _Optional[float] = ..., mood: _Optional[str] = ..., genre: _Optional[str] = ..., instruments: _Optional[_Iterable[str]] = ..., intensity: _Optional[float] = ..., gain_db: _Optional[float] = ..., key: _Optional[str] = ..., tempo_bpm: _Optional[float] = ..., silent: _Optional[bool] = ..., build: _Optional[bool] = ..., from_marker: _Optional[bool] = ..., prompt: _Optional[str] = ..., from_timeline: _Optional[bool] = ...) -> None: ...

class Lock(_message.Message):
    __slots__ = ("start_seconds", "end_seconds", "parts")
    START_SECONDS_FIELD_NUMBER: _ClassVar[int]
    END_SECONDS_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    start_seconds: float
    end_seconds: float
    parts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, start_seconds: _Optional[float] = ..., end_seconds: _Optional[float] = ..., parts: _Optional[_Iterable[str]] = ...) -> None: ...

class Tune(_message.Message):
    __slots__ = ("notes", "key", "metre", "pickup", "chords", "first_chord_bar", "mode_in_doubt")
    NOTES_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    METRE_FIELD_NUMBER: _ClassVar[int]
    PICKUP_FIELD_NUMBER: _ClassVar[int]
    CHORDS_FIELD_NUMBER: _ClassVar[int]
    FIRST_CHORD_BAR_FIELD_NUMBER: _ClassVar[int]
    MODE_IN_DOUBT_FIELD_NUMBER: _ClassVar[int]
    notes: _containers.RepeatedCompositeFieldContainer[Note]
    key: str
    metre: str
    pickup: bool
    chords: str
    first_chord_bar: int
    mode_in_doubt: bool
    def __init__(self, notes: _Optional[_Iterable[_Union[Note, _Mapping]]] = ..., key: _Optional[str] = ..., metre: _Optional[str] = ..., pickup: _Optional[bool] = ..., chords: _Optional[str] = ..., first_chord_bar: _Optional[int] = ..., mode_in_doubt: _Optional[bool] = ...) -> None: ...

class TempTrack(_message.Message):
    __slots__ = ("duration_seconds", "tempo_bpm", "key", "metre", "swing", "swing_ticks", "energy")
    DURATION_SECONDS_FIELD_NUMBER: _ClassVar[int]
    TEMPO_BPM_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    METRE_FIELD_NUMBER: _ClassVar[int]
    SWING_FIELD_NUMBER: _ClassVar[int]
    SWING_TICKS_FIELD_NUMBER: _ClassVar[int]
    ENERGY_FIELD_NUMBER: _ClassVar[int]
    duration_seconds: float
    tempo_bpm: float
    key: str
    metre: str
    swing: float
    swing_ticks: int
    energy: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, duration_seconds: _Optional[float] = ..., tempo_bpm: _Optional[float] = ..., key: _Optional[str] = ..., metre: _Optional[str] = ..., swing: _Optional[float] = ..., swing_ticks: _Optional[int] = ..., energy: _Optional[_Iterable[float]] = ...) -> None: ...

class Hit(_message.Message):
    __slots__ = ("seconds", "kind", "name", "from_timeline")
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    FROM_TIMELINE_FIELD_NUMBER: _ClassVar[int]
    seconds: float
    kind: str
    name: str
    from_timeline: bool
    def __init__(self, seconds: _Optional[float] = ..., kind: _Optional[str] = ..., name: _Optional[str] = ..., from_timeline: _Optional[bool] = ...) -> None: ...

class CueSheet(_message.Message):
    __slots__ = ("genre", "mood", "key", "instruments", "tempo_map", "bars", "themes", "hits", "rests", "end_seconds", "scenes", "whole", "found_scenes", "ending")
    GENRE_FIELD_NUMBER: _ClassVar[int]
    MOOD_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    INSTRUMENTS_FIELD_NUMBER: _ClassVar[int]
    TEMPO_MAP_FIELD_NUMBER: _ClassVar[int]
    BARS_FIELD_NUMBER: _ClassVar[int]
    THEMES_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    RESTS_FIELD_NUMBER: _ClassVar[int]
    END_SECONDS_FIELD_NUMBER: _ClassVar[int]
    SCENES_FIELD_NUMBER: _ClassVar[int]
    WHOLE_FIELD_NUMBER: _ClassVar[int]
    FOUND_SCENES_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    genre: str
    mood: str
    key: Key
    instruments: _containers.RepeatedScalarFieldContainer[str]
    tempo_map: TempoMap
    bars: _containers.RepeatedCompositeFieldContainer[BarPlan]
    themes: _containers.RepeatedCompositeFieldContainer[Theme]
    hits: _containers.RepeatedCompositeFieldContainer[HitFit]
    rests: _containers.RepeatedCompositeFieldContainer[Rest]
    end_seconds: float
    scenes: _containers.RepeatedCompositeFieldContainer[ScenePlan]
    whole: ScenePlan
    found_scenes: _containers.RepeatedCompositeFieldContainer[Scene]
    ending: str
    def __init__(self, genre: _Optional[str] = ..., mood: _Optional[str] = ..., key: _Optional[_Union[Key, _Mapping]] = ..., instruments: _Optional[_Iterable[str]] = ..., tempo_map: _Optional[_Union[TempoMap, _Mapping]] = ..., bars: _Optional[_Iterable[_Union[BarPlan, _Mapping]]] = ..., themes: _Optional[_Iterable[_Union[Theme, _Mapping]]] = ..., hits: _Optional[_Iterable[_Union[HitFit, _Mapping]]] = ..., rests: _Optional[_Iterable[_Union[Rest, _Mapping]]] = ..., end_seconds: _Optional[float] = ..., scenes: _Optional[_Iterable[_Union[ScenePlan, _Mapping]]] = ..., whole: _Optional[_Union[ScenePlan, _Mapping]] = ..., found_scenes: _Optional[_Iterable[_Union[Scene, _Mapping]]] = ..., ending: _Optional[str] = ...) -> None: ...

class ScenePlan(_message.Message):
    __slots__ = ("start_seconds", "end_seconds", "genre", "mood", "key", "instruments", "intensity", "gain_db", "silent", "build", "name", "tempo_range_bpm", "metre", "swing", "swing_ticks", "asked", "tuneless", "barred_sounds")
    START_SECONDS_FIELD_NUMBER: _ClassVar[int]
    END_SECONDS_FIELD_NUMBER: _ClassVar[int]
    GENRE_FIELD_NUMBER: _ClassVar[int]
    MOOD_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    INSTRUMENTS_FIELD_NUMBER: _ClassVar[int]
    INTENSITY_FIELD_NUMBER: _ClassVar[int]
    GAIN_DB_FIELD_NUMBER: _ClassVar[int]
    SILENT_FIELD_NUMBER: _ClassVar[int]
    BUILD_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    TEMPO_RANGE_BPM_FIELD_NUMBER: _ClassVar[int]
    METRE_FIELD_NUMBER: _ClassVar[int]
    SWING_FIELD_NUMBER: _ClassVar[int]
    SWING_TICKS_FIELD_NUMBER: _ClassVar[int]
    ASKED_FIELD_NUMBER: _ClassVar[int]
    TUNELESS_FIELD_NUMBER: _ClassVar[int]
    BARRED_SOUNDS_FIELD_NUMBER: _ClassVar[int]
    start_seconds: float
    end_seconds: float
    genre: str
    mood: str
    key: Key
    instruments: _containers.RepeatedScalarFieldContainer[str]
    intensity: float
    gain_db: float
    silent: bool
    build: bool
    name: str
    tempo_range_bpm: _containers.RepeatedScalarFieldContainer[float]
    metre: str
    swing: float
    swing_ticks: int
    asked: _containers.RepeatedScalarFieldContainer[str]
    tuneless: bool
    barred_sounds: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, start_seconds: _Optional[float] = ..., end_seconds: _Optional[float] = ..., genre: _Optional[str] = ..., mood: _Optional[str] = ..., key: _Optional[_Union[Key, _Mapping]] = ..., instruments: _Optional[_Iterable[str]] = ..., intensity: _Optional[float] = ..., gain_db: _Optional[float] = ..., silent: _Optional[bool] = ..., build: _Optional[bool] = ..., name: _Optional[str] = ..., tempo_range_bpm: _Optional[_Iterable[float]] = ..., metre: _Optional[str] = ..., swing: _Optional[float] = ..., swing_ticks: _Optional[int] = ..., asked: _Optional[_Iterable[str]] = ..., tuneless: _Optional[bool] = ..., barred_sounds: _Optional[_Iterable[str]] = ...) -> None: ...

class Key(_message.Message):
    __slots__ = ("tonic", "minor")
    TONIC_FIELD_NUMBER: _ClassVar[int]
    MINOR_FIELD_NUMBER: _ClassVar[int]
    tonic: int
    minor: bool
    def __init__(self, tonic: _Optional[int] = ..., minor: _Optional[bool] = ...) -> None: ...

class TempoMap(_message.Message):
    __slots__ = ("bars", "lead_in_bars", "base_bpm")
    BARS_FIELD_NUMBER: _ClassVar[int]
    LEAD_IN_BARS_FIELD_NUMBER: _ClassVar[int]
    BASE_BPM_FIELD_NUMBER: _ClassVar[int]
    bars: _containers.RepeatedCompositeFieldContainer[TempoBar]
    lead_in_bars: int
    base_bpm: float
    def __init__(self, bars: _Optional[_Iterable[_Union[TempoBar, _Mapping]]] = ..., lead_in_bars: _Optional[int] = ..., base_bpm: _Optional[float] = ...) -> None: ...

class TempoBar(_message.Message):
    __slots__ = ("ticks", "beat_microseconds", "grouping", "swing", "swing_ticks")
    TICKS_FIELD_NUMBER: _ClassVar[int]
    BEAT_MICROSECONDS_FIELD_NUMBER: _ClassVar[int]
    GROUPING_FIELD_NUMBER: _ClassVar[int]
    SWING_FIELD_NUMBER: _ClassVar[int]
    SWING_TICKS_FIELD_NUMBER: _ClassVar[int]
    ticks: int
    beat_microseconds: int
    grouping: str
    swing: float
    swing_ticks: int
    def __init__(self, ticks: _Optional[int] = ..., beat_microseconds: _Optional[int] = ..., grouping: _Optional[str] = ..., swing: _Optional[float] = ..., swing_ticks: _Optional[int] = ...) -> None: ...

class Theme(_message.Message):
    __slots__ = ("chords",)
    CHORDS_FIELD_NUMBER: _ClassVar[int]
    chords: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, chords: _Optional[_Iterable[int]] = ...) -> None: ...

class BarPlan(_message.Message):
    __slots__ = ("ticks", "density", "chords", "parts", "starts_section", "reprise", "likeness", "accents", "final", "dynamics", "theme", "theme_bar", "harmony", "metre", "scene", "tune_bars", "part_plans", "users_chords", "tune_edited", "taken")
    TICKS_FIELD_NUMBER: _ClassVar[int]
    DENSITY_FIELD_NUMBER: _ClassVar[int]
    CHORDS_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    STARTS_SECTION_FIELD_NUMBER: _ClassVar[int]
    REPRISE_FIELD_NUMBER: _ClassVar[int]
    LIKENESS_FIELD_NUMBER: _ClassVar[int]
    ACCENTS_FIELD_NUMBER: _ClassVar[int]
    FINAL_FIELD_NUMBER: _ClassVar[int]
    DYNAMICS_FIELD_NUMBER: _ClassVar[int]
    THEME_FIELD_NUMBER: _ClassVar[int]
    THEME_BAR_FIELD_NUMBER: _ClassVar[int]
    HARMONY_FIELD_NUMBER: _ClassVar[int]
    METRE_FIELD_NUMBER: _ClassVar[int]
    SCENE_FIELD_NUMBER: _ClassVar[int]
    TUNE_BARS_FIELD_NUMBER: _ClassVar[int]
    PART_PLANS_FIELD_NUMBER: _ClassVar[int]
    USERS_CHORDS_FIELD_NUMBER: _ClassVar[int]
    TUNE_EDITED_FIELD_NUMBER: _ClassVar[int]
    TAKEN_FIELD_NUMBER: _ClassVar[int]
    ticks: int
    density: int
    chords: _containers.RepeatedScalarFieldContainer[int]
    parts: _containers.RepeatedScalarFieldContainer[str]
    starts_section: bool
    reprise: int
    likeness: Likeness
    accents: _containers.RepeatedCompositeFieldContainer[Accent]
    final: bool
    dynamics: float
    theme: int
    theme_bar: int
    harmony: _containers.RepeatedCompositeFieldContainer[Chord]
    metre: str
    scene: int
    tune_bars: _containers.RepeatedScalarFieldContainer[int]
    part_plans: _containers.RepeatedCompositeFieldContainer[PartPlan]
    users_chords: bool
    tune_edited: bool
    taken: int
    def __init__(self, ticks: _Optional[int] = ..., density: _Optional[int] = ..., chords: _Optional[_Iterable[int]] = ..., parts: _Optional[_Iterable[str]] = ..., starts_section: _Optional[bool] = ..., reprise: _Optional[int] = ..., likeness: _Optional[_Union[Likeness, _Mapping]] = ..., accents: _Optional[_Iterable[_Union[Accent, _Mapping]]] = ..., final: _Optional[bool] = ..., dynamics: _Optional[float] = ..., theme: _Optional[int] = ..., theme_bar: _Optional[int] = ..., harmony: _Optional[_Iterable[_Union[Chord, _Mapping]]] = ..., metre: _Optional[str] = ..., scene: _Optional[int] = ..., tune_bars: _Optional[_Iterable[int]] = ..., part_plans: _Optional[_Iterable[_Union[PartPlan, _Mapping]]] = ..., users_chords: _Optional[bool] = ..., tune_edited: _Optional[bool] = ..., taken: _Optional[int] = ...) -> None: ...

class PartPlan(_message.Message):
    __slots__ = ("name", "density", "source", "closeness")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DENSITY_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    CLOSENESS_FIELD_NUMBER: _ClassVar[int]
    name: str
    density: int
    source: int
    closeness: int
    def __init__(self, name: _Optional[str] = ..., density: _Optional[int] = ..., source: _Optional[int] = ..., closeness: _Optional[int] = ...) -> None: ...

class Chord(_message.Message):
    __slots__ = ("root", "quality", "bass")
    ROOT_FIELD_NUMBER: _ClassVar[int]
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    BASS_FIELD_NUMBER: _ClassVar[int]
    root: int
    quality: str
    bass: int
    def __init__(self, root: _Optional[int] = ..., quality: _Optional[str] = ..., bass: _Optional[int] = ...) -> None: ...

class Likeness(_message.Message):
    __slots__ = ("lags", "reprise", "tune", "groove")
    LAGS_FIELD_NUMBER: _ClassVar[int]
    REPRISE_FIELD_NUMBER: _ClassVar[int]
    TUNE_FIELD_NUMBER: _ClassVar[int]
    GROOVE_FIELD_NUMBER: _ClassVar[int]
    lags: _containers.RepeatedScalarFieldContainer[float]
    reprise: float
    tune: float
    groove: float
    def __init__(self, lags: _Optional[_Iterable[float]] = ..., reprise: _Optional[float] = ..., tune: _Optional[float] = ..., groove: _Optional[float] = ...) -> None: ...

class Accent(_message.Message):
    __slots__ = ("tick", "part", "strength", "weight", "forced", "exact_seconds")
    TICK_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    STRENGTH_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    FORCED_FIELD_NUMBER: _ClassVar[int]
    EXACT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    tick: int
    part: str
    strength: int
    weight: float
    forced: bool
    exact_seconds: float
    def __init__(self, tick: _Optional[int] = ..., part: _Optional[str] = ..., strength: _Optional[int] = ..., weight: _Optional[float] = ..., forced: _Optional[bool] = ..., exact_seconds: _Optional[float] = ...) -> None: ...

class HitFit(_message.Message):
    __slots__ = ("seconds", "kind", "name", "bar", "beat", "late_seconds", "problem")
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    BAR_FIELD_NUMBER: _ClassVar[int]
    BEAT_FIELD_NUMBER: _ClassVar[int]
    LATE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    seconds: float
    kind: str
    name: str
    bar: int
    beat: float
    late_seconds: float
    problem: str
    def __init__(self, seconds: _Optional[float] = ..., kind: _Optional[str] = ..., name: _Optional[str] = ..., bar: _Optional[int] = ..., beat: _Optional[float] = ..., late_seconds: _Optional[float] = ..., problem: _Optional[str] = ...) -> None: ...

class Rest(_message.Message):
    __slots__ = ("start_seconds", "end_seconds")
    START_SECONDS_FIELD_NUMBER: _ClassVar[int]
    END_SECONDS_FIELD_NUMBER: _ClassVar[int]
    start_seconds: float
    end_seconds: float
    def __init__(self, start_seconds: _Optional[float] = ..., end_seconds: _Optional[float] = ...) -> None: ...

class Score(_message.Message):
    __slots__ = ("tracks", "longest_shared_run")
    TRACKS_FIELD_NUMBER: _ClassVar[int]
    LONGEST_SHARED_RUN_FIELD_NUMBER: _ClassVar[int]
    tracks: _containers.RepeatedCompositeFieldContainer[Track]
    longest_shared_run: int
    def __init__(self, tracks: _Optional[_Iterable[_Union[Track, _Mapping]]] = ..., longest_shared_run: _Optional[int] = ...) -> None: ...

class Track(_message.Message):
    __slots__ = ("name", "program", "percussive", "notes", "sound", "controls", "sound_changes")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROGRAM_FIELD_NUMBER: _ClassVar[int]
    PERCUSSIVE_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    SOUND_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    SOUND_CHANGES_FIELD_NUMBER: _ClassVar[int]
    name: str
    program: int
    percussive: bool
    notes: _containers.RepeatedCompositeFieldContainer[Note]
    sound: str
    controls: _containers.RepeatedCompositeFieldContainer[Control]
    sound_changes: _containers.RepeatedCompositeFieldContainer[SoundChange]
    def __init__(self, name: _Optional[str] = ..., program: _Optional[int] = ..., percussive: _Optional[bool] = ..., notes: _Optional[_Iterable[_Union[Note, _Mapping]]] = ..., sound: _Optional[str] = ..., controls: _Optional[_Iterable[_Union[Control, _Mapping]]] = ..., sound_changes: _Optional[_Iterable[_Union[SoundChange, _Mapping]]] = ...) -> None: ...

class Control(_message.Message):
    __slots__ = ("pulses", "number", "value")
    PULSES_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    pulses: int
    number: int
    value: int
    def __init__(self, pulses: _Optional[int] = ..., number: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...

class SoundChange(_message.Message):
    __slots__ = ("pulses", "sound")
    PULSES_FIELD_NUMBER: _ClassVar[int]
    SOUND_FIELD_NUMBER: _ClassVar[int]
    pulses: int
    sound: str
    def __init__(self, pulses: _Optional[int] = ..., sound: _Optional[str] = ...) -> None: ...

class Note(_message.Message):
    __slots__ = ("onset_pulses", "duration_pulses", "pitch", "velocity", "role")
    ONSET_PULSES_FIELD_NUMBER: _ClassVar[int]
    DURATION_PULSES_FIELD_NUMBER: _ClassVar[int]
    PITCH_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    onset_pulses: int
    duration_pulses: int
    pitch: int
    velocity: int
    role: str
    def __init__(self, onset_pulses: _Optional[int] = ..., duration_pulses: _Optional[int] = ..., pitch: _Optional[int] = ..., velocity: _Optional[int] = ..., role: _Optional[str] = ...) -> None: ...

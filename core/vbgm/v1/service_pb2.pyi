from vbgm.v1 import cue_pb2 as _cue_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DescribeRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Description(_message.Message):
    __slots__ = ("version", "models", "moods", "formats", "limits", "options", "sounds", "sight")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    MOODS_FIELD_NUMBER: _ClassVar[int]
    FORMATS_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    SOUNDS_FIELD_NUMBER: _ClassVar[int]
    SIGHT_FIELD_NUMBER: _ClassVar[int]
    version: str
    models: _containers.RepeatedCompositeFieldContainer[ModelDescription]
    moods: _containers.RepeatedScalarFieldContainer[str]
    formats: _containers.RepeatedScalarFieldContainer[str]
    limits: Limits
    options: _containers.RepeatedCompositeFieldContainer[Option]
    sounds: _containers.RepeatedScalarFieldContainer[str]
    sight: bool
    def __init__(self, version: _Optional[str] = ..., models: _Optional[_Iterable[_Union[ModelDescription, _Mapping]]] = ..., moods: _Optional[_Iterable[str]] = ..., formats: _Optional[_Iterable[str]] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ..., options: _Optional[_Iterable[_Union[Option, _Mapping]]] = ..., sounds: _Optional[_Iterable[str]] = ..., sight: _Optional[bool] = ...) -> None: ...

class Option(_message.Message):
    __slots__ = ("name", "kind", "group", "help", "metavar", "field", "choices", "bounds", "commands", "redoes")
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    GROUP_FIELD_NUMBER: _ClassVar[int]
    HELP_FIELD_NUMBER: _ClassVar[int]
    METAVAR_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    BOUNDS_FIELD_NUMBER: _ClassVar[int]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    REDOES_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: str
    group: str
    help: str
    metavar: str
    field: str
    choices: _containers.RepeatedScalarFieldContainer[str]
    bounds: _containers.RepeatedScalarFieldContainer[float]
    commands: _containers.RepeatedScalarFieldContainer[str]
    redoes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[str] = ..., group: _Optional[str] = ..., help: _Optional[str] = ..., metavar: _Optional[str] = ..., field: _Optional[str] = ..., choices: _Optional[_Iterable[str]] = ..., bounds: _Optional[_Iterable[float]] = ..., commands: _Optional[_Iterable[str]] = ..., redoes: _Optional[_Iterable[str]] = ...) -> None: ...

class ModelDescription(_message.Message):
    __slots__ = ("name", "hash", "genres", "instruments")
    NAME_FIELD_NUMBER: _ClassVar[int]
    HASH_FIELD_NUMBER: _ClassVar[int]
    GENRES_FIELD_NUMBER: _ClassVar[int]
    INSTRUMENTS_FIELD_NUMBER: _ClassVar[int]
    name: str
    hash: str
    genres: _containers.RepeatedScalarFieldContainer[str]
    instruments: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., hash: _Optional[str] = ..., genres: _Optional[_Iterable[str]] = ..., instruments: _Optional[_Iterable[str]] = ...) -> None: ...

class Limits(_message.Message):
    __slots__ = ("upload_bytes", "duration_seconds", "frame_pixels", "takes", "running_jobs", "waiting_jobs")
    UPLOAD_BYTES_FIELD_NUMBER: _ClassVar[int]
    DURATION_SECONDS_FIELD_NUMBER: _ClassVar[int]
    FRAME_PIXELS_FIELD_NUMBER: _ClassVar[int]
    TAKES_FIELD_NUMBER: _ClassVar[int]
    RUNNING_JOBS_FIELD_NUMBER: _ClassVar[int]
    WAITING_JOBS_FIELD_NUMBER: _ClassVar[int]
    upload_bytes: int
    duration_seconds: float
    frame_pixels: int
    takes: int
    running_jobs: int
    waiting_jobs: int
    def __init__(self, upload_bytes: _Optional[int] = ..., duration_seconds: _Optional[float] = ..., frame_pixels: _Optional[int] = ..., takes: _Optional[int] = ..., running_jobs: _Optional[int] = ..., waiting_jobs: _Optional[int] = ...) -> None: ...

class Request(_message.Message):
    __slots__ = ("job", "video", "frame", "sound", "cue")
    JOB_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    SOUND_FIELD_NUMBER: _ClassVar[int]
    CUE_FIELD_NUMBER: _ClassVar[int]
    job: Job
    video: bytes
    frame: Frame
    sound: bytes
    cue: bytes
    def __init__(self, job: _Optional[_Union[Job, _Mapping]] = ..., video: _Optional[bytes] = ..., frame: _Optional[_Union[Frame, _Mapping]] = ..., sound: _Optional[bytes] = ..., cue: _Optional[bytes] = ...) -> None: ...

class Job(_message.Message):
    __slots__ = ("brief", "formats", "takes", "timeline", "rhythm", "bars", "parts", "cleared", "markers_placed", "placed", "title", "theme", "bit_depth")
    BRIEF_FIELD_NUMBER: _ClassVar[int]
    FORMATS_FIELD_NUMBER: _ClassVar[int]
    TAKES_FIELD_NUMBER: _ClassVar[int]
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    RHYTHM_FIELD_NUMBER: _ClassVar[int]
    BARS_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    CLEARED_FIELD_NUMBER: _ClassVar[int]
    MARKERS_PLACED_FIELD_NUMBER: _ClassVar[int]
    PLACED_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    THEME_FIELD_NUMBER: _ClassVar[int]
    BIT_DEPTH_FIELD_NUMBER: _ClassVar[int]
    brief: _cue_pb2.Brief
    formats: _containers.RepeatedScalarFieldContainer[str]
    takes: int
    timeline: Timeline
    rhythm: _cue_pb2.Rhythm
    bars: _containers.RepeatedScalarFieldContainer[int]
    parts: _containers.RepeatedScalarFieldContainer[str]
    cleared: _containers.RepeatedScalarFieldContainer[str]
    markers_placed: bool
    placed: Placed
    title: str
    theme: bytes
    bit_depth: int
    def __init__(self, brief: _Optional[_Union[_cue_pb2.Brief, _Mapping]] = ..., formats: _Optional[_Iterable[str]] = ..., takes: _Optional[int] = ..., timeline: _Optional[_Union[Timeline, _Mapping]] = ..., rhythm: _Optional[_Union[_cue_pb2.Rhythm, _Mapping]] = ..., bars: _Optional[_Iterable[int]] = ..., parts: _Optional[_Iterable[str]] = ..., cleared: _Optional[_Iterable[str]] = ..., markers_placed: _Optional[bool] = ..., placed: _Optional[_Union[Placed, _Mapping]] = ..., title: _Optional[str] = ..., theme: _Optional[bytes] = ..., bit_depth: _Optional[int] = ...) -> None: ...

class Placed(_message.Message):
    __slots__ = ("hits", "marked_scenes", "last_scenes", "start", "end", "timeline")
    HITS_FIELD_NUMBER: _ClassVar[int]
    MARKED_SCENES_FIELD_NUMBER: _ClassVar[int]
    LAST_SCENES_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    TIMELINE_FIELD_NUMBER: _ClassVar[int]
    hits: bool
    marked_scenes: bool
    last_scenes: int
    start: bool
    end: bool
    timeline: bool
    def __init__(self, hits: _Optional[bool] = ..., marked_scenes: _Optional[bool] = ..., last_scenes: _Optional[int] = ..., start: _Optional[bool] = ..., end: _Optional[bool] = ..., timeline: _Optional[bool] = ...) -> None: ...

class Timeline(_message.Message):
    __slots__ = ("duration_seconds", "frame_rate", "cut_seconds", "dissolve_seconds", "timecode", "shots")
    DURATION_SECONDS_FIELD_NUMBER: _ClassVar[int]
    FRAME_RATE_FIELD_NUMBER: _ClassVar[int]
    CUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    DISSOLVE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    TIMECODE_FIELD_NUMBER: _ClassVar[int]
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    duration_seconds: float
    frame_rate: float
    cut_seconds: _containers.RepeatedScalarFieldContainer[float]
    dissolve_seconds: _containers.RepeatedScalarFieldContainer[float]
    timecode: str
    shots: _containers.RepeatedCompositeFieldContainer[_cue_pb2.Shot]
    def __init__(self, duration_seconds: _Optional[float] = ..., frame_rate: _Optional[float] = ..., cut_seconds: _Optional[_Iterable[float]] = ..., dissolve_seconds: _Optional[_Iterable[float]] = ..., timecode: _Optional[str] = ..., shots: _Optional[_Iterable[_Union[_cue_pb2.Shot, _Mapping]]] = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ("seconds", "image")
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    seconds: float
    image: bytes
    def __init__(self, seconds: _Optional[float] = ..., image: _Optional[bytes] = ...) -> None: ...

class Response(_message.Message):
    __slots__ = ("progress", "file", "summary", "rhythm")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    RHYTHM_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    file: FileChunk
    summary: Summary
    rhythm: _cue_pb2.Rhythm
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., file: _Optional[_Union[FileChunk, _Mapping]] = ..., summary: _Optional[_Union[Summary, _Mapping]] = ..., rhythm: _Optional[_Union[_cue_pb2.Rhythm, _Mapping]] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("stage", "fraction")
    STAGE_FIELD_NUMBER: _ClassVar[int]
    FRACTION_FIELD_NUMBER: _ClassVar[int]
    stage: str
    fraction: float
    def __init__(self, stage: _Optional[str] = ..., fraction: _Optional[float] = ...) -> None: ...

class FileChunk(_message.Message):
    __slots__ = ("take", "suffix", "data")
    TAKE_FIELD_NUMBER: _ClassVar[int]
    SUFFIX_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    take: int
    suffix: str
    data: bytes
    def __init__(self, take: _Optional[int] = ..., suffix: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...

class Summary(_message.Message):
    __slots__ = ("take", "text")
    TAKE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    take: int
    text: str
    def __init__(self, take: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...

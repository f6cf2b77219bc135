"""The one table of options.

The command line, Python, the server's `Describe`, the hosts' panels and the manual's table are all
made from it. `vbgm.inputs` reads a value according to its option's `kind`.
"""

from dataclasses import dataclass
from functools import cache

from vbgm.cue.brief import ENDINGS, GAIN_LIMITS_DB, TEMPO_LIMITS_BPM, UNDER_SPEECH_LIMITS_DB, Brief
from vbgm.cue.moods import MOODS
from vbgm.music.metre import METRES
from vbgm.support.limits import MAX_TAKES

AUTOMATIC = ("auto", "automatic", "none")
"""Words that put an option back to its default."""


@dataclass(frozen=True)
class Option:
    """``--under-speech`` on the command line is ``under_speech`` everywhere else."""

    name: str
    kind: str
    group: str
    help: str
    metavar: str = ""
    field: str = ""
    """The field of `Brief` that it sets, if it is one of the brief's."""
    choices: tuple[str, ...] = ()
    """For a genre, a part and a model there are none here: they depend on the model."""
    bounds: tuple[float, ...] = ()
    commands: tuple[str, ...] = ("score", "revise")
    redoes: tuple[str, ...] = ()
    """What a revision redoes when it changes. With none of these, only the bars that it affects.

    ``scene``: with chosen bars, it becomes a scene on them, and the cue keeps its own value.
    ``every bar``: it moves or remakes them all, so it is refused with chosen bars.
    ``material``: chords and tunes are written again. ``density``: each bar is planned again.
    """

    @property
    def flag(self) -> str:
        """Its name on the command line."""
        return f"--{self.name.replace('_', '-')}"

    @property
    def title(self) -> str:
        """Its name in a panel."""
        return self.name.replace("_", " ").capitalize()

    @property
    def repeatable(self) -> bool:
        """It takes a list, or may be given several times."""
        return self.kind in ("hit", "scene", "sound", "level", "picture")

    @property
    def default(self) -> object:
        """The brief's value when it is left out."""
        return getattr(Brief(), self.field, None)


GROUPS = {
    "music": "Music: by default, chosen from the picture",
    "timing": "Timing: 12.5, 1:02.500 or a timecode, from the first frame",
    "material": "Your own material",
    "mix": "Sound",
    "revision": "The cue and its picture",
    "output": "Output",
}
_ALL, _REVISE = ("score", "revise", "export"), ("revise",)
_SCENE, _EVERY_BAR, _MATERIAL = ("scene",), ("every bar",), ("every bar", "material")

# fmt: off
OPTIONS = (
    Option("prompt", "text", "music", "Your own words: feelings, uses, styles, instruments, pace"
           " and key", "TEXT", "prompt", redoes=_SCENE),
    Option("genre", "choice", "music", "The style, or for `nes` the kind of game", "NAME", "genre",
           redoes=_SCENE),
    Option("mood", "choice", "music", "Sets the mode, the range of tempo and the dynamics", "NAME",
           "mood", tuple(MOODS), redoes=_SCENE),
    Option("instruments", "names", "music", "The parts that play", "A,B", "instruments",
           redoes=_SCENE),
    Option("intensity", "number", "music", "At 0.5, density follows the picture alone", "X",
           "intensity", bounds=(0, 1), redoes=_SCENE),
    Option("control", "number", "music", "How closely density and accents follow the picture", "C",
           "control", bounds=(0, 1), redoes=("density",)),
    Option("key", "text", "music", "Such as D, Bb or F#m. Its mode wins over the mood's", "KEY",
           "key", redoes=_SCENE),
    Option("tempo", "tempo", "music", "Quarter notes a minute, held constant; or a range to keep"
           " within, such as 112-124", "BPM", "tempo_bpm", bounds=TEMPO_LIMITS_BPM, redoes=_SCENE),
    Option("metre", "choice", "music", "The time signature", "METRE", "metre", tuple(METRES),
           redoes=_EVERY_BAR),
    Option("swing", "number", "music", "From straight to triplets", "X", "swing", bounds=(0, 1),
           redoes=_EVERY_BAR),
    Option("ending", "choice", "music", "How the music ends", "KIND", "ending", ENDINGS,
           redoes=_EVERY_BAR),
    Option("approach", "integer", "music", "Which idea of genre, mood and pace to take; 1 is the"
           " best", "N", "approach", bounds=(1, MAX_TAKES), redoes=_EVERY_BAR),
    Option("sight", "flag", "music", "Recognise what the picture shows", field="sight"),
    Option("seed", "integer", "music", "The same seed gives the same music", "N", "seed"),
    Option("model", "choice", "music", "`band`, `nes`, or a folder from `vbgm train`", "NAME",
           "model"),
    Option("duration", "length", "timing", "Music of this length with no video, such as 45 or"
           " 16bars", "TIME", redoes=_EVERY_BAR),
    Option("hit", "hit", "timing", "An accent, section, stop or end to mark", "TIME[=KIND]",
           "hits", redoes=_EVERY_BAR),
    Option("hits", "markers", "timing", "Hits and scenes from an editor's markers or a list",
           "FILE", "hits", redoes=_EVERY_BAR),
    Option("markers", "text", "timing", "Which markers direct the music: `all`, `none`, or those"
           " of one colour", "WHICH", "markers"),
    Option("scene", "scene", "timing", "A span with its own words, such as 0:40-1:10=sad,piano",
           "START[-END]=WORDS", "scenes"),
    Option("start", "time", "timing", "Where the music starts", "TIME", "start_seconds",
           redoes=_EVERY_BAR),
    Option("end", "time", "timing", "Where it has ended", "TIME", "end_seconds", redoes=_EVERY_BAR),
    Option("start_timecode", "text", "timing", "The first frame's timecode", "TC",
           "start_timecode"),
    Option("loop", "flag", "timing", "Whole bars that repeat, with no ending", field="loop",
           redoes=_EVERY_BAR),
    Option("theme", "theme", "material", "An earlier cue whose themes, key, genre and sounds to"
           " take", "CUE", "theme", redoes=(*_MATERIAL, "density")),
    Option("tune", "tune", "material", "MIDI or MusicXML whose melody becomes the theme", "FILE",
           "tune", redoes=_MATERIAL),
    Option("chords", "text", "material", "Chord symbols: one a bar, or bars between bar lines",
           "CHORDS", "chords", redoes=_MATERIAL),
    Option("like", "temp track", "material", "A temp track whose tempo, key, metre and swing to"
           " take", "AUDIO", "like", redoes=(*_EVERY_BAR, "density")),
    Option("sound", "sound", "mix", "What plays a part; `vbgm sounds` lists them", "PART=NAME",
           "sounds"),
    Option("level", "level", "mix", "The fader of a part, or of `video` for its own sound: dB,"
           " `mute` or `solo`", "PART=DB", "levels"),
    Option("gain", "number", "mix", "In dB, relative to -16 LUFS", "DB", "gain_db",
           bounds=GAIN_LIMITS_DB, redoes=_SCENE),
    Option("duck", "flag", "mix", "Make room for speech", field="duck"),
    Option("under_speech", "number", "mix", "How many dB below speech the music sits", "DB",
           "under_speech_db", bounds=UNDER_SPEECH_LIMITS_DB),
    Option("audio_track", "numbers", "mix", "Which of the video's audio tracks to use, from 1",
           "N,N", "audio_tracks"),
    Option("replace_audio", "flag", "mix", "Leave the video's own sound out",
           field="replace_audio", commands=_ALL),
    Option("bars", "bars", "revision", "Compose these bars again. Options then hold for them"
           " alone", "5-8,12", commands=_REVISE),
    Option("parts", "names", "revision", "Compose, lock or unlock only these parts", "A,B",
           commands=_REVISE),
    Option("lock", "bars", "revision", "Keep these bars through every later change", "BARS",
           commands=_REVISE),
    Option("unlock", "bars", "revision", "Free these bars, or `all`", "BARS", commands=_REVISE),
    Option("notes", "path", "revision", "The cue's MIDI or score after you have edited it",
           "EDITED", commands=_REVISE),
    Option("video", "picture", "revision", "The video or timeline, or a timeline's render."
           " `revise` follows a re-cut", "VIDEO", commands=_ALL),
    Option("takes", "integer", "output", "Compose several, each with the next approach and seed",
           "N"),
    Option("output", "path", "output", "The folder to write in", "DIR", commands=_ALL),
    Option("formats", "names", "output", "Which files to write", "A,B", commands=_ALL),
    Option("bit_depth", "integer", "output", "Of WAV and FLAC files: 16, or 24 for Broadcast WAV",
           "BITS", commands=_ALL),
    Option("soundfont", "path", "output", "Play through this .sf2 or .sf3, with FluidSynth", "FILE",
           commands=_ALL),
    Option("force", "flag", "output", "Write over an earlier take", commands=_ALL),
    Option("server", "text", "output", "Let this vbgm-server do the work", "HOST:PORT",
           commands=_ALL),
)
# fmt: on
OPTION_NAMED = {option.name: option for option in OPTIONS}


# ``--tempo`` as a range, and ``--duration`` in bars, set these fields, which hold for every bar.
_OTHER_FORMS = ("tempo_range_bpm", "bar_count")


@cache
def fields_that_redo(what: str) -> tuple[str, ...]:
    """The fields of a brief whose options have this in their `redoes`."""
    fields = [option.field for option in OPTIONS if option.field and what in option.redoes]
    return tuple(dict.fromkeys([*fields, *(_OTHER_FORMS if what in _EVERY_BAR else ())]))

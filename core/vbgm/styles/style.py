"""A genre's TOML file, as a value."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from math import inf
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent
# It plays the genres that a user's own model brings.
_PLAIN_GENRE = "pop"

Equaliser = tuple[tuple[float, float], ...]
"""Points in hertz and dB, in order. The curve joins them, and is level beyond both ends."""


@dataclass(frozen=True)
class Doubling:
    """Another instrument that joins a part, on the same notes."""

    sound: str
    lift: float
    """It plays where the music has risen this far: see `composer.lifts`."""
    level_db: float
    """From its part's."""
    octaves: int = 0
    pan: float = 0.0
    top: bool = False
    """It takes only the highest note of a chord."""


@dataclass(frozen=True)
class ChannelStrip:
    """What plays a part, and its place in the mix."""

    sounds: tuple[str, ...]
    """The seed chooses one."""
    level_db: float
    pan: float
    """-1 is left and 1 is right."""
    room: float
    """How much of it goes to the reverb, 0 to 1."""
    width: float = 1.0
    """Of a stereo sound: 0 is mono, and 1 is as the instrument has it."""
    low_cut_hz: float = 30.0
    eq: Equaliser = ()
    doublings: tuple[Doubling, ...] = ()
    echo_db: float | None = None
    """The level, from the part's, of an echo a dotted eighth later."""
    side_chain_db: float = 0.0
    """How far each kick pushes it down."""
    sweeps: bool = False
    """A filter opens on it over the first phrase, and over a breather."""


@dataclass(frozen=True)
class Effects:
    """What marks a rise in the music, each by its level from the drums'. None leaves it out."""

    cymbal_db: float | None = None
    """A cymbal that swells into it."""
    riser_db: float | None = None
    """Noise that climbs into it."""
    impact_db: float | None = None
    """A deep boom on it, and on a major hit."""


@dataclass(frozen=True)
class Room:
    """Where the players are."""

    size_metres: float = 14.0
    """Its length, which times the first reflections."""
    decay_seconds: float = 1.6
    """For a low note to fall by 60 dB. Past 3.5 s, the end of the tail is cut short."""
    delay_seconds: float = 0.015
    """Before it answers, which keeps attacks clear."""
    bright_hz: float = 6000.0
    """Above this it returns less, and for less long."""
    width: float = 1.0


@dataclass(frozen=True)
class Compressor:
    """What evens out the whole mix."""

    threshold_db: float = -25.0
    """Of the mean square before the mix is levelled. A band at velocity 90 is at about -23."""
    ratio: float = 1.5
    attack_seconds: float = 0.02
    release_seconds: float = 0.25


@dataclass(frozen=True)
class Mix:
    """What a genre does to all its parts."""

    room: Room
    compressor: Compressor
    eq: Equaliser = ()


@dataclass(frozen=True)
class Percussion:
    """A drum that joins the kit, on those ticks of its rhythm where the kit is playing."""

    drum: int
    rhythm: str
    lift: float


@dataclass(frozen=True)
class Writing:
    """What a genre asks of the composer. The defaults are plain pop."""

    beat: str = "backbeat"
    """Or ``four`` for a kick on every beat, ``half`` for a snare in mid bar, ``ride`` for jazz, or
    ``toms`` for an orchestra's big drums."""
    snare: int = 38
    """The drum of the backbeat, or 0 for none."""
    cymbal: int = 42
    """The drum that keeps time."""
    bass: str = "groove"
    """That plays with the kick. Or ``held``, ``alternating`` roots and fifths, ``walking``, a
    ``pulse`` on the root, a ``riff`` on the whole chord, or ``sub``, which rings from each kick."""
    bass_notes: tuple[int, int] = (2, 6)
    """In the sparsest bar, and in the densest."""
    jobs: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By part, the ways to play harmony that suit it, the best first.

    ``chords`` strikes them in a rhythm, ``broken`` plays them a note at a time, ``pad`` holds them,
    and ``second`` moves below the tune at its climax. A part that the chords can spare
    answers the tune, or has a line of its own.

    In a `steady` style there are more: an ``arpeggio`` of four notes that go round, an ``ostinato``
    on a drone, a ``pedal`` figure that stays as the chords change, short ``scratches``,
    ``stabs`` between the tune's notes, and a slow ``line``.
    """
    steady: bool = False
    """Each part keeps to its job and its figure, as in music that is built from loops."""
    rhythms: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By part, the idiom's rhythms, with a character for each sixteenth of a bar.

    ``X`` is an accent, ``x`` a plain note, ``?`` a place where the model may play, and ``.`` a
    rest. The drums' is that of the kick. The seed chooses one place in the lists for all the parts,
    and the second theme takes the next.
    """
    staccato: tuple[str, ...] = ()
    """The parts that play their notes short."""
    percussion: tuple[Percussion, ...] = ()
    rolls: bool = False
    """The hi-hat breaks into thirty-seconds, where another drummer would fill."""
    fills: bool = True
    """The drummer fills at the end of a phrase. If not, the band rests a beat before a section."""
    colour: float = 0.2
    """The share of chords that have a seventh."""
    chords: str = ""
    """Those that it likes best, as they would be in C major or A minor. With none, it likes all."""
    borrowed: float = 0.3
    """How readily it takes a chord from outside the key, 0 to 1."""
    forms: tuple[str, ...] = ("period",)
    """Those of `composer.forms` that the first theme may take. The seed chooses one."""
    cadences: tuple[str, ...] = ("perfect",)
    """How it closes: from the dominant, ``plagal`` from the minor iv, or ``modal`` from bVII.

    ``leading`` is from a dominant that is major in any mood. The seed chooses one, so a name that
    is there twice is twice as likely.
    """
    syncopation: float = 0.15
    """The share of the tune's notes that start off the beat and are held over the next."""
    sixteenths: float = 0.1
    """The share that start on a sixteenth."""
    pace: float = 5.0
    """The most notes that the tune has in a usual bar."""
    height: int = 0
    """How many semitones above its mood's usual register the tune lies."""
    blue: bool = False
    """The tune slides up from the blue note: the flat third, or in a minor key the flat fifth."""
    pentatonic: bool = True
    """The tune may rest on a chord's sixth or ninth, and skips the scale's two semitones."""
    endings: tuple[str, ...] = ("ring",)
    """The seed chooses one."""
    open_fifths: bool = False
    """The guitar leaves out the third, as an overdriven one does."""


@dataclass(frozen=True)
class Style:
    """All that is particular to a genre, but for what the models learn of it."""

    name: str
    instruments: tuple[str, ...]
    """Its usual parts. A take has a line-up of the genre's songs, if the model knows them."""
    tempo_bpm: tuple[float, float]
    metre: str
    swing: float
    swing_ticks: int
    """2 where eighths swing, and 1 where sixteenths do."""
    strikes_cuts: bool
    """A band strikes a cut. Underscore marks it with a chord change or an entry."""
    accent_drum: int
    """What the drummer adds to the kick on a cut."""
    accent_cymbal: int
    looseness_ms: float
    """The spread of the players' timing."""
    parts: dict[str, ChannelStrip]
    mix: Mix
    writing: Writing = field(default_factory=Writing)
    effects: Effects = field(default_factory=Effects)
    densities: tuple[float, ...] = ()
    """The ticks struck in a bar, at even steps of energy, where those of the songs will not do."""
    rise: float = 0.0
    """How far the energy climbs from the first phrase to the last, whatever the picture does."""
    mood_tempos_bpm: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Where a mood's usual tempos are not the genre's."""
    fast_bpm: float = inf
    """From this tempo up, the file's ``[fast]`` table lies over the rest, but for the mix."""
    kin: str = ""
    """The genre that a model is asked for, if it was trained on no songs of this one."""
    moods: tuple[str, ...] = ()
    """Where it is itself in only some moods, those. It takes one unless the user names another."""
    foundation: tuple[str, ...] = ()
    """The model's parts that the others stand on, and that never rest for long."""
    least_steadiness: int = 2
    """From 0 to 5: the sixths of bars that keep an earlier rhythm, when composing bar by bar.

    Songs go lower, but music that keeps changing its figure pulls attention from a picture.
    """
    driving_instruments: tuple[str, ...] = ()
    """Parts that join the others in a mood that drives, and in a build."""

    def strip_of(self, part: str) -> ChannelStrip:
        """A part's strip. A part that has none is mixed as the piano is."""
        return self.parts.get(part) or self.parts["piano"]


def genres() -> list[str]:
    """The genres that have a file."""
    return sorted(path.stem for path in (_FOLDER / "genres").glob("*.toml"))


def learned_as(genre: str, learned: Collection[str]) -> str:
    """The name under which a model knows a genre's songs: its own, or else its kin's."""
    return genre if genre in learned else style_of(genre).kin or genre


@cache
def style_of(genre: str, *, chip: bool = False, fast: bool = False) -> Style:
    """A genre's style. On the NES's chip, every genre has the same one."""
    name = genre if genre in genres() else _PLAIN_GENRE
    path = _FOLDER / ("chip.toml" if chip else f"genres/{name}.toml")
    fields = frozen(tomllib.loads(path.read_text("utf-8")))
    when_fast = fields.pop("fast", {})
    fields = _overlaid(fields, when_fast) if fast else fields
    fields["parts"] = {
        part: ChannelStrip(**_with_each(strip, "doublings", Doubling))
        for part, strip in fields["parts"].items()
    }
    mix = fields["mix"]
    room, compressor = Room(**mix.pop("room", {})), Compressor(**mix.pop("compressor", {}))
    fields["mix"] = Mix(room, compressor, **mix)
    fields["writing"] = Writing(**_with_each(fields.get("writing", {}), "percussion", Percussion))
    fields["effects"] = Effects(**fields.get("effects", {}))
    return Style(path.stem, **fields)


def _with_each(table: dict[str, Any], key: str, kind: type) -> dict[str, Any]:
    return table | {key: tuple(kind(**each) for each in table.get(key, ()))}


def _overlaid(under: Any, over: Any) -> Any:
    if isinstance(under, dict):
        return under | {name: _overlaid(under.get(name), each) for name, each in over.items()}
    return over


def frozen(value: Any) -> Any:
    """What was read from a TOML file, with tuples for its lists."""
    if isinstance(value, dict):
        return {name: frozen(each) for name, each in value.items()}
    return tuple(map(frozen, value)) if isinstance(value, list) else value

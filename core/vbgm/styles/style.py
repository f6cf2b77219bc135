"""A genre's TOML file, as a value."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent
# It plays the genres that a user's own model brings.
_PLAIN_GENRE = "pop"

Equaliser = tuple[tuple[float, float], ...]
"""Points in hertz and dB, in order. The curve joins them, and is level beyond both ends."""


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
class Writing:
    """What a genre asks of the composer. The defaults are plain pop."""

    beat: str = "backbeat"
    """Or ``four`` for a kick on every beat, ``half`` for a snare in mid bar, ``ride`` for jazz."""
    cymbal: int = 42
    """The drum that keeps time."""
    bass: str = "groove"
    """That plays with the kick. Or ``held``, ``alternating`` roots and fifths, or ``walking``."""
    bass_notes: tuple[int, int] = (2, 6)
    """In the sparsest bar, and in the densest."""
    jobs: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By part, the ways to play harmony that suit it, the best first.

    ``chords`` strikes them in a rhythm, ``broken`` plays them a note at a time, ``pad`` holds them,
    and ``second`` moves below the tune at its climax. A part that the chords can spare
    answers the tune, or has a line of its own.
    """
    colour: float = 0.2
    """The share of chords that have a seventh."""
    borrowed: float = 0.3
    """How readily it takes a chord from outside the key, 0 to 1."""
    forms: tuple[str, ...] = ("period",)
    """Those of `composer.forms` that the first theme may take. The seed chooses one."""
    cadences: tuple[str, ...] = ("perfect",)
    """How it closes: from the dominant, ``plagal`` from the minor iv, or ``modal`` from bVII.

    The seed chooses one, so a name that is there twice is twice as likely.
    """
    syncopation: float = 0.15
    """The share of the tune's notes that start off the beat and are held over the next."""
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
def style_of(genre: str, *, chip: bool = False) -> Style:
    """A genre's style. On the NES's chip, every genre has the same one."""
    name = genre if genre in genres() else _PLAIN_GENRE
    path = _FOLDER / ("chip.toml" if chip else f"genres/{name}.toml")
    fields = frozen(tomllib.loads(path.read_text("utf-8")))
    fields["parts"] = {part: ChannelStrip(**strip) for part, strip in fields["parts"].items()}
    mix = fields["mix"]
    room, compressor = Room(**mix.pop("room", {})), Compressor(**mix.pop("compressor", {}))
    fields["mix"] = Mix(room, compressor, **mix)
    fields["writing"] = Writing(**fields.get("writing", {}))
    return Style(path.stem, **fields)


def frozen(value: Any) -> Any:
    """What was read from a TOML file, with tuples for its lists."""
    if isinstance(value, dict):
        return {name: frozen(each) for name, each in value.items()}
    return tuple(map(frozen, value)) if isinstance(value, list) else value

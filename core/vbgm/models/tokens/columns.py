"""The layout of a token as the model sees it: one row of small ints.

In a column that can be empty, 0 means "none" and every real value is stored plus one.
A model lists the columns that it reads, so new ones, which go at the end, leave it working.
"""

from vbgm.cue.plan import Closeness
from vbgm.models.tokens.chord_qualities import FOUND_QUALITIES
from vbgm.models.tokens.vocabulary import (
    DURATION_TICKS,
    ECHO_LAGS_BARS,
    MAX_GENRES,
    MAX_PARTS,
    MAX_STRENGTH,
    PITCH_COUNT,
    TEMPO_EDGES_BPM,
    VELOCITY_OFFSETS,
    Kind,
)
from vbgm.music.harmony import CHORD_COUNT
from vbgm.music.metre import METRES, TICKS_PER_BAR

TIMING_BINS = 100
# The network reads this many tokens at once. With more, its fastest decay would lose precision.
CHUNK_TOKENS = 32
# Plans count this many bars towards a section or the end; further away is all alike.
HORIZON_BARS = 8
# The four lags, then the bars that the parts' plans follow, then a later bar that is known.
PLANNED_ECHO, LATER_ECHO = len(ECHO_LAGS_BARS), len(ECHO_LAGS_BARS) + 1

# The paper's seven attributes and velocity: a token proper, and what the model predicts.
ATTRIBUTES = {
    "kind": len(Kind),
    "tick": TICKS_PER_BAR + 1,
    "density": TICKS_PER_BAR + 1,
    "strength": MAX_STRENGTH + 1,
    "part": MAX_PARTS + 1,
    "pitch": PITCH_COUNT + 1,
    "duration": len(DURATION_TICKS) + 1,
    "velocity": len(VELOCITY_OFFSETS) + 1,
}
_BAR_CONTEXT = {
    "genre": MAX_GENRES + 1,
    "tempo": len(TEMPO_EDGES_BPM) + 1,
    "minor": 2,
    "bar_ticks": TICKS_PER_BAR + 1,
    "to_section": HORIZON_BARS + 1,
    "to_end": HORIZON_BARS + 1,
    "parts": 1 << MAX_PARTS,
    "next_parts": 1 << MAX_PARTS,
    "groove": 8,
    "tune": 8,
}
_MOMENT_CONTEXT = {
    "bar_density": TICKS_PER_BAR + 1,
    "spare_ticks": TICKS_PER_BAR + 1,
    "parts_due": 1 << MAX_PARTS,
    "timing": TIMING_BINS + 1,
    "section_beat": 4 * HORIZON_BARS,
    "chord": CHORD_COUNT,
    "next_chord": CHORD_COUNT + 1,
    "chord_degree": 13,
    "last_pitch": PITCH_COUNT + 1,
    "sounding_low": 64,
    "sounding_high": 64,
}
_ECHO_CONTEXT = {
    "likeness": 16,
    "matched": 4,
    "next": 2 + TICKS_PER_BAR * MAX_PARTS + PITCH_COUNT,
}
# Values that the heads may copy. They are not embedded.
_ECHO_POINTERS = (*ATTRIBUTES, "moved_pitch")
_OTHER_POINTERS = ("last_duration", "last_velocity", "anchor_pitch", "beat")

# Those that model format 2 added.
_ARRANGEMENT_CONTEXT = {
    "metre": len(METRES),
    "swing": 3,
    "given_parts": 1 << MAX_PARTS,
    "quality": len(FOUND_QUALITIES),
    "bass_degree": 12,
    "metre_tick": len(METRES) * TICKS_PER_BAR,
    "given_soon": 16,
    "given_later": 16,
    "closeness": len(Closeness),
    "is_given": 2,
    "own_left": TICKS_PER_BAR + 2,
    **{f"left{part}": TICKS_PER_BAR + 2 for part in range(MAX_PARTS)},
}
_ARRANGEMENT_POINTERS = ("tones_low", "tones_high", "given_tick", "given_part")


def _echo(source: int) -> dict[str, int]:
    sizes = _ECHO_CONTEXT | dict.fromkeys(_ECHO_POINTERS, 0)
    return {f"echo{source}_{name}": size for name, size in sizes.items()}


Layout = dict[str, int]
"""Columns in order, each with its number of values, or 0 if it is not embedded."""

FORMAT_1_LAYOUT: Layout = {
    **ATTRIBUTES,
    **_BAR_CONTEXT,
    **_MOMENT_CONTEXT,
    **dict.fromkeys(_OTHER_POINTERS, 0),
    **{name: size for source in range(LATER_ECHO) for name, size in _echo(source).items()},
}
LAYOUT: Layout = {
    **FORMAT_1_LAYOUT,
    **_echo(LATER_ECHO),
    **_ARRANGEMENT_CONTEXT,
    **dict.fromkeys(_ARRANGEMENT_POINTERS, 0),
}
EMBEDDED = {name: size for name, size in LAYOUT.items() if size}
NAMES = tuple(LAYOUT)
COLUMN = {name: index for index, name in enumerate(NAMES)}

Row = tuple[int, ...]


def echo_columns(name: str) -> list[int]:
    """Where each echo source keeps its value of `name`. The later bar's is the last."""
    return [COLUMN[f"echo{source}_{name}"] for source in range(LATER_ECHO + 1)]


def is_known(layout: Layout) -> bool:
    """Whether a model's columns are the first of those that this version writes."""
    return list(layout.items()) == list(LAYOUT.items())[: len(layout)]

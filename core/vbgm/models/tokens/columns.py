"""The layout of a token as the model sees it: one row of small ints.

In a column that can be empty, 0 means "none" and every real value is stored plus one.
"""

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
from vbgm.music.metre import TICKS_PER_BAR

TIMING_BINS = 100
# Plans count this many bars towards a section or the end; further away is all alike.
HORIZON_BARS = 8
# The four lags, then the bar that the plan reprises.
ECHO_SOURCES = len(ECHO_LAGS_BARS) + 1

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

EMBEDDED = {
    **ATTRIBUTES,
    **_BAR_CONTEXT,
    **_MOMENT_CONTEXT,
    **{
        f"echo{source}_{name}": size
        for source in range(ECHO_SOURCES)
        for name, size in _ECHO_CONTEXT.items()
    },
}
NAMES = (
    *ATTRIBUTES,
    *_BAR_CONTEXT,
    *_MOMENT_CONTEXT,
    *_OTHER_POINTERS,
    *(
        f"echo{source}_{name}"
        for source in range(ECHO_SOURCES)
        for name in (*_ECHO_CONTEXT, *_ECHO_POINTERS)
    ),
)
COLUMN = {name: index for index, name in enumerate(NAMES)}

Row = tuple[int, ...]


def echo_columns(name: str) -> list[int]:
    """Where each echo source keeps its value of `name`."""
    return [COLUMN[f"echo{source}_{name}"] for source in range(ECHO_SOURCES)]

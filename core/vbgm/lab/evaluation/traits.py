"""Plain statistics of a piece's notes, by which generated music might be told from real.

None reads velocity, the key, or how high the tune lies. One that a piece lacks is NaN.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from vbgm.cue.parts import role_of
from vbgm.lab.evaluation.measures import measure
from vbgm.lab.evaluation.pieces import Piece
from vbgm.models.tokens.stream import Notes, density_of
from vbgm.models.tokens.vocabulary import DURATION_TICKS

_GROUPS = {
    "drums": ("drums",),
    "bass": ("bass",),
    "chords": ("piano", "guitar", "strings"),
    "lead": ("lead",),
}


def traits(piece: Piece) -> dict[str, float]:
    """About seventy figures, by name. Those of the parts that play chords are their means."""
    measures, densities = measure(piece), [density_of(bar) for bar in piece.bars]
    pitched = [piece.pitched(bar) for bar in piece.bars]
    parts = {
        index: [[note for note in bar if note.part == index] for bar in piece.bars]
        for index in sorted({note.part for bar in piece.bars for note in bar})
    }
    figures = {
        "in key": measures.in_key,
        "repeat": measures.repeat,
        "groove": measures.groove,
        "clash": measures.clash,
        "parts": len(parts),
        "parts resting": _mean([not bar for bars in parts.values() for bar in bars]),
        "density": _mean(densities),
        "density's spread": float(np.std(densities)),
        "pitch classes": len({note.pitch % 12 for bar in pitched for note in bar}),
        "harmonies": len({frozenset(note.pitch % 12 for note in bar) for bar in pitched}),
        "pitch classes a bar": _mean([len({note.pitch % 12 for note in bar}) for bar in pitched]),
    }
    for name, lowest in (("top line", False), ("bottom line", True)):
        moves = _moves(pitched, piece.ticks, lowest=lowest)
        figures |= {f"{name} {trait}": value for trait, value in moves.items()}
    for group, roles in _GROUPS.items():
        own = [b for at, b in parts.items() if role_of(piece.vocabulary.part_names[at]) in roles]
        each = [_part_traits(bars, piece.ticks, pitched=group != "drums") for bars in own or [[]]]
        figures |= {f"{group} {trait}": _mean([one[trait] for one in each]) for trait in each[0]}
    return figures


def _part_traits(bars: Sequence[Notes], ticks: Sequence[int], *, pitched: bool) -> dict[str, float]:
    playing = [bar for bar in bars if bar]
    notes = [frozenset((note.tick, note.pitch) for note in bar) for bar in playing]
    rhythms = [frozenset(note.tick for note in bar) for bar in playing]
    onsets = [tick for rhythm in rhythms for tick in rhythm]
    every = [note for bar in playing for note in bar]
    figures = {
        "rests": _mean([not bar for bar in bars]),
        "onsets a bar": _mean([len(rhythm) for rhythm in rhythms]),
        "onsets' spread": float(np.std([len(r) for r in rhythms])) if playing else np.nan,
        "notes an onset": len(every) / len(onsets) if playing else np.nan,
        "exact repeats": _mean([bar in notes[:at] for at, bar in enumerate(notes)]),
        "rhythm repeats": _mean([bar in rhythms[:at] for at, bar in enumerate(rhythms)]),
        "off the beat": _mean([tick % 4 > 0 for tick in onsets]),
        "odd sixteenths": _mean([tick % 2 for tick in onsets]),
        "on the downbeat": _mean([0 in rhythm for rhythm in rhythms]),
        "pitches": len({note.pitch for note in every}) or np.nan,
    }
    if pitched:
        figures["note length"] = _mean([DURATION_TICKS[note.duration] for note in every])
        figures |= _moves(bars, ticks, lowest=False)
    return figures


def _moves(bars: Sequence[Notes], ticks: Sequence[int], *, lowest: bool) -> dict[str, float]:
    starts = accumulate([0, *ticks])
    line = {
        start + note.tick: note.pitch
        for start, bar in zip(starts, bars, strict=False)
        for note in sorted(bar, key=lambda note: note.pitch, reverse=lowest)
    }
    leaps = np.abs(np.diff([line[tick] for tick in sorted(line)])).tolist()
    return {
        "repeated notes": _mean([leap == 0 for leap in leaps]),
        "steps": _mean([0 < leap <= 2 for leap in leaps]),
        "wide leaps": _mean([leap > 7 for leap in leaps]),
    }


def _mean(values: Sequence[float]) -> float:
    return float(np.mean(values)) if values else np.nan

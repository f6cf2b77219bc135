"""Which real notes each table is fitted to."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vbgm.arrays import Floats
from vbgm.audio.instruments.tables import VELOCITIES
from vbgm.audio.instruments.tone import pitch_hertz
from vbgm.lab.sounds.held import fit_held
from vbgm.lab.sounds.recording import record
from vbgm.lab.sounds.struck import fit_struck


@dataclass(frozen=True)
class Source:
    """The preset from which a table is fitted."""

    program: int
    pitches: range
    kind: str = "string"
    """``string``, ``bar`` or ``held``."""


SOURCES = {
    "piano": Source(0, range(24, 106, 3)),
    "nylon-guitar": Source(24, range(40, 86, 3)),
    "steel-guitar": Source(25, range(40, 86, 3)),
    "electric-bass": Source(33, range(28, 62, 3)),
    "upright-bass": Source(32, range(28, 62, 3)),
    "pizzicato": Source(45, range(28, 92, 3)),
    "harp": Source(46, range(30, 100, 3)),
    "vibraphone": Source(11, range(48, 97, 4), "bar"),
    "marimba": Source(12, range(40, 97, 4), "bar"),
    "music-box": Source(10, range(56, 101, 4), "bar"),
    "strings": Source(48, range(28, 95, 3), "held"),
    "flute": Source(73, range(60, 97, 3), "held"),
    "horn": Source(60, range(38, 78, 3), "held"),
}


def fit(source: Source, soundfont: Path) -> dict[str, Floats]:
    """An instrument's tables, each with a row for each pitch."""
    recorded = record(soundfont, source.program, source.pitches, VELOCITIES)
    rows = [
        fit_held(notes, pitch_hertz(pitch))
        if source.kind == "held"
        else fit_struck(notes, pitch_hertz(pitch), bar=source.kind == "bar")
        for pitch, notes in zip(source.pitches, recorded, strict=True)
    ]
    tables = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    return {"pitches": np.array(source.pitches, float), **tables}

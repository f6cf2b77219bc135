"""Which real notes each table is fitted to."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vbgm.audio.instruments.tables import VELOCITIES
from vbgm.audio.instruments.tone import pitch_hertz
from vbgm.lab.sounds.held import fit_held
from vbgm.lab.sounds.recording import record
from vbgm.lab.sounds.struck import fit_struck
from vbgm.support.arrays import Floats


@dataclass(frozen=True)
class FontPreset:
    """The preset from which a table is fitted."""

    program: int
    pitches: range
    kind: str = "string"
    """``string``, ``bar`` or ``held``."""
    bank: int = 0


SOURCES = {
    "piano": FontPreset(0, range(24, 106, 3)),
    "nylon-guitar": FontPreset(24, range(40, 86, 3)),
    "steel-guitar": FontPreset(25, range(40, 86, 3)),
    "ukulele": FontPreset(24, range(55, 86, 3), bank=8),
    "clavinet": FontPreset(7, range(36, 86, 3)),
    "slap-bass": FontPreset(36, range(28, 62, 3)),
    "electric-bass": FontPreset(33, range(28, 62, 3)),
    "upright-bass": FontPreset(32, range(28, 62, 3)),
    "pizzicato": FontPreset(45, range(28, 92, 3)),
    "harp": FontPreset(46, range(30, 100, 3)),
    "vibraphone": FontPreset(11, range(48, 97, 4), "bar"),
    "marimba": FontPreset(12, range(40, 97, 4), "bar"),
    "music-box": FontPreset(10, range(56, 101, 4), "bar"),
    "glockenspiel": FontPreset(9, range(64, 109, 4), "bar"),
    "strings": FontPreset(48, range(28, 95, 3), "held"),
    "flute": FontPreset(73, range(60, 97, 3), "held"),
    "horn": FontPreset(60, range(38, 78, 3), "held"),
    "brass": FontPreset(61, range(46, 86, 3), "held"),
    "trombone": FontPreset(57, range(28, 71, 3), "held"),
    "choir": FontPreset(52, range(43, 86, 3), "held"),
}


def fit(source: FontPreset, soundfont: Path) -> dict[str, Floats]:
    """An instrument's tables, each with a row for each pitch."""
    recorded = record(soundfont, source.program, source.pitches, VELOCITIES, bank=source.bank)
    rows = [
        fit_held(notes, pitch_hertz(pitch))
        if source.kind == "held"
        else fit_struck(notes, pitch_hertz(pitch), bar=source.kind == "bar")
        for pitch, notes in zip(source.pitches, recorded, strict=True)
    ]
    tables = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    return {"pitches": np.array(source.pitches, float), **tables}

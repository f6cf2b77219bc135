"""Chords, and the one grammar by which their symbols and charts are read."""

from vbgm.music.chords.chart import Chart
from vbgm.music.chords.chord import NO_CHORD, QUALITIES, Chord

__all__ = ["NO_CHORD", "QUALITIES", "Chart", "Chord"]

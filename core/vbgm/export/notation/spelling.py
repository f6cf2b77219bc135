"""The names of notes and chords in a cue's key."""

from functools import cache

from music21.harmony import ChordSymbol
from music21.key import Key as KeySignature
from music21.pitch import Pitch

from vbgm.cue.sheet import CueSheet
from vbgm.music.harmony import Key, chord_tones, spell


def key_signature(key: Key) -> KeySignature:
    """The key as music21 has it."""
    return KeySignature(_name(key.tonic, key), "minor" if key.minor else "major")


def chord_symbol(chord: int, key: Key) -> ChordSymbol:
    """The symbol of a home-key chord."""
    return ChordSymbol(root=_root(chord, key), kind="minor" if chord >= 12 else "major")


def spelled(midi: int, onset_pulses: int, sheet: CueSheet) -> Pitch:
    """A pitch as a tone of the chord that it starts in, or else as a note of the key."""
    bar, tick = sheet.tempo_map.nearest_place(onset_pulses)
    pitch = Pitch(_names(sheet.bars[bar].chord_at(tick), sheet.key)[midi % 12], octave=4)
    # C flat and B sharp lie across the octave's edge.
    pitch.octave = 4 + (midi - round(pitch.ps)) // 12
    return pitch


@cache
def _names(chord: int, key: Key) -> tuple[str, ...]:
    names = [_name(pitch_class, key) for pitch_class in range(12)]
    root = Pitch(_root(chord, key))
    intervals = ("P1", "m3" if chord >= 12 else "M3", "P5")
    for tone, interval in zip(chord_tones(chord), intervals, strict=True):
        names[(tone + key.semitones_from_home) % 12] = root.transpose(interval).name
    return tuple(names)


def _root(chord: int, key: Key) -> str:
    return _name((chord + key.semitones_from_home) % 12, key)


def _name(pitch_class: int, key: Key) -> str:
    return spell(pitch_class, key).replace("b", "-")

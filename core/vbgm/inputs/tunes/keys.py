"""The key of a tune, which has too few notes to be told by its chords."""

from collections.abc import Sequence

import numpy as np

from vbgm.music.harmony import KEYS, MAJOR_SCALE, Key
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_BEAT
from vbgm.support.arrays import Floats

# Each degree's share of notes in the Essen folk songs (Temperley, Music and Probability, 2007).
_MAJOR = (0.184, 0.001, 0.155, 0.003, 0.191, 0.109, 0.005, 0.214, 0.001, 0.078, 0.004, 0.055)
_MINOR = (0.192, 0.005, 0.149, 0.179, 0.002, 0.144, 0.002, 0.201, 0.038, 0.012, 0.053, 0.022)
# A tune's notes repeat, so however many it has, they count as no more than this many.
_EVIDENCE_NOTES = 24
# Natural logarithms of odds. Most tunes end on the tonic, and start within its chord.
_ENDS_ON_TONIC, _ENDS_IN_CHORD, _STARTS_IN_CHORD, _STARTS_ON_TONIC = 2.0, 1.0, 1.0, 0.5
_BASS_ON_TONIC, _STATED_MODE = 1.5, 0.5
# The notes agree with a signature if its scale misses at most this share more than the best scale.
_AGREEING_SHARE = 0.03


def key_of(melody: Sequence[Note], band: Sequence[Note], sharps: int, *, minor: bool) -> Key:
    """The likeliest key for a melody and all the pitched notes that go with it, its own included.

    A signature settles all but the mode, if the notes agree with it. One with no sharps or flats
    settles nothing, as programs write that by default.
    """
    shares = (_shares(melody) + _shares(band)) / 2
    keys: Sequence[Key] = KEYS
    if sharps:
        stated = [Key(7 * sharps % 12, False), Key((7 * sharps + 9) % 12, True)]
        best, best_stated = (max(_in_scale(shares, key) for key in each) for each in (keys, stated))
        keys = stated if best_stated >= best - _AGREEING_SHARE else keys
    basses = [
        min(
            note.pitch
            for note in band
            if note.onset_pulses <= at < note.end_pulses + PULSES_PER_BEAT
        )
        for at in (melody[0].onset_pulses, melody[-1].onset_pulses)
    ]

    def log_odds(key: Key) -> float:
        usual = np.roll(_MINOR if key.minor else _MAJOR, key.tonic)
        first, last = ((note.pitch - key.tonic) % 12 for note in (melody[0], melody[-1]))
        chord = (0, 3 if key.minor else 4, 7)
        return float(
            min(len(melody), _EVIDENCE_NOTES) * shares @ np.log(usual + 0.002)
            + _ENDS_ON_TONIC * (last == 0)
            + _ENDS_IN_CHORD * (last in chord)
            + _STARTS_ON_TONIC * (first == 0)
            + _STARTS_IN_CHORD * (first in chord)
            + _BASS_ON_TONIC * (len(band) > len(melody)) * sum(b % 12 == key.tonic for b in basses)
            + _STATED_MODE * (key.minor == minor)
        )

    return max(keys, key=log_odds)


def _shares(notes: Sequence[Note]) -> Floats:
    """Of each pitch class. A long note counts for more, but not in proportion."""
    weights = np.sqrt([min(note.duration_pulses, 4 * PULSES_PER_BEAT) for note in notes])
    shares: Floats = np.bincount([note.pitch % 12 for note in notes], weights, 12) / weights.sum()
    return shares


def _in_scale(shares: Floats, key: Key) -> float:
    """A minor key may raise its seventh, and with it its sixth."""
    at_home = np.roll(shares, -key.semitones_from_home)
    raised = at_home[8] + min(at_home[6], at_home[8]) if key.minor else 0
    return float(at_home[list(MAJOR_SCALE)].sum() + raised)

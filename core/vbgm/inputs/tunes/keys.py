"""The key of a tune: the one that its file states, or else the one that its notes suggest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vbgm.music.harmony import KEYS, MAJOR_SCALE, Key
from vbgm.music.midi import KeySignature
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
_FIRST_BASS_ON_TONIC, _LAST_BASS_ON_TONIC, _SIGNATURES_MAJOR = 1.5, 3.0, 1.5
# A key that is within these odds of the likeliest may well be the right one.
_DOUBT = 3.0
# The notes belie a signature if its scale misses this share more than the best scale does.
_BELYING_SHARE = 0.1
# Each mode's tonic, in semitones above that of the major key with the same signature.
_MAJOR_MODES = {"ionian": 0, "lydian": 5, "mixolydian": 7}
_MINOR_MODES = {"dorian": 2, "phrygian": 4, "minor": 9, "aeolian": 9, "locrian": 11}


class KeyReading(NamedTuple):
    """A key, and how well it is known."""

    key: Key
    stated: bool
    """The file names it."""
    mode_in_doubt: bool


def key_of(
    melody: Sequence[Note],
    band: Sequence[Note],
    signature: KeySignature | None,
    asked: Key | None,
    *,
    notated: bool,
) -> KeyReading:
    """The key of a melody. `band` has all the pitched notes that go with it, its own included.

    Programs write "major" unless they are told otherwise, and no sharps or flats, so only those
    two statements can be overruled in a score. Where the file leaves the key in doubt, and the
    one that the user has `asked` for is likely, they are taken to be naming it.
    """
    shares = (_shares(melody) + _shares(band)) / 2
    odds = {key: _log_odds(key, melody, band, shares) for key in KEYS}
    major = None
    if signature:
        major = Key(7 * signature.sharps % 12, False)
        pair = (major, major.in_mode(minor=True))
        mode = "minor" if signature.minor else signature.mode
        if (above := (_MAJOR_MODES | _MINOR_MODES).get(mode)) is not None:
            return KeyReading(Key((major.tonic + above) % 12, mode in _MINOR_MODES), True, False)
        odds[major] += _SIGNATURES_MAJOR
        best, best_stated = (max(_in_scale(shares, key) for key in each) for each in (KEYS, pair))
        belied = best_stated < best - _BELYING_SHARE
        if signature.sharps:
            holds = notated or not belied
        else:
            # Many lead sheets have no signature, and an accidental on each note that needs one.
            heard = max(odds, key=odds.__getitem__)
            closes = melody[-1].pitch % 12 == heard.tonic == _bass_under(melody[-1], band)
            holds = notated and not (belied or (closes and _in_scale(shares, heard) > best_stated))
        if holds:
            odds = {key: odds[key] for key in pair}
    key = max(odds, key=odds.__getitem__)
    likely = {each for each in odds if odds[each] > odds[key] - _DOUBT}
    says_major = signature is not None and signature.mode == "major" and len(odds) == 2
    if major and says_major:
        minor = major.in_mode(minor=True)
        likely = {major, minor} if melody[-1].pitch % 12 == minor.tonic else {major}
        key = key if key in likely and _sounds_in(minor, melody, band) else major
    # The user and the file's signature together outweigh a guess.
    signed = asked == major and (notated or asked == key.in_mode(minor=False))
    if asked and (asked in likely or signed):
        return KeyReading(asked, says_major and asked == major, False)
    return KeyReading(key, says_major and key == major, key.in_mode(minor=not key.minor) in likely)


def _log_odds(key: Key, melody: Sequence[Note], band: Sequence[Note], shares: Floats) -> float:
    usual = np.roll(_MINOR if key.minor else _MAJOR, key.tonic)
    first, last = ((note.pitch - key.tonic) % 12 for note in (melody[0], melody[-1]))
    chord = (0, 3 if key.minor else 4, 7)
    return float(
        min(len(melody), _EVIDENCE_NOTES) * shares @ np.log(usual + 0.002)
        + _ENDS_ON_TONIC * (last == 0)
        + _ENDS_IN_CHORD * (last in chord)
        + _STARTS_ON_TONIC * (first == 0)
        + _STARTS_IN_CHORD * (first in chord)
        + _FIRST_BASS_ON_TONIC * (_bass_under(melody[0], band) == key.tonic)
        + _LAST_BASS_ON_TONIC * (_bass_under(melody[-1], band) == key.tonic)
    )


def _bass_under(note: Note, band: Sequence[Note]) -> int | None:
    """The pitch class of the lowest note that sounds under the end of one of the melody's."""
    under = [
        each
        for each in band
        if each.pitch < note.pitch
        and each.onset_pulses < note.end_pulses
        and each.end_pulses > note.onset_pulses + note.duration_pulses // 2
    ]
    return min(each.pitch for each in under) % 12 if under else None


def _sounds_in(minor: Key, melody: Sequence[Note], band: Sequence[Note]) -> bool:
    """Whether the last bass note is a minor key's tonic, or else its leading note is used."""
    bass = _bass_under(melody[-1], band)
    leads = any((note.pitch + 1) % 12 == minor.tonic for note in band)
    return leads if bass is None else bass == minor.tonic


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

"""The key that a row of chords is in."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from vbgm.music.chords.chord import Chord
from vbgm.music.harmony import KEYS, MAJOR_SCALE, Key, home_tonic

# The notes that a blues adds to C major: the sevenths of its C7 and its F7.
_BLUE_NOTES = {(0, 10), (5, 3)}


def key_of(chords: Sequence[Chord]) -> Key:
    """The key whose scale holds most of their notes, and on whose tonic they start or end."""

    def fit(key: Key) -> float:
        home = [chord.moved(-key.semitones_from_home) for chord in chords]
        tonic = home_tonic(minor=key.minor)
        # A minor key's major dominant has the leading note.
        own = {(4, 8)} if key.minor else _BLUE_NOTES if _is_blues(home) else set()
        inside = [
            tone in MAJOR_SCALE or (chord.root, tone) in own
            for chord in home
            for tone in _plain_tones(chord)
        ]
        on_tonic = [chord.triad == tonic for chord in home]
        dwelt = 0.5 * on_tonic[0] + 0.3 * on_tonic[-1] + 0.6 * sum(on_tonic) / len(home)
        return 8 * sum(inside) / len(inside) + dwelt

    return max(KEYS, key=fit)


def _plain_tones(chord: Chord) -> list[int]:
    """Without altered extensions, which are outside the key on purpose."""
    altered = [degree in ("#5", "b9", "#9", "#11", "b13") for degree in chord.degrees]
    return [tone for at, tone in enumerate(chord.tones) if not any(altered[at : at + 1])]


def _is_blues(home: Sequence[Chord]) -> bool:
    """Whether a seventh chord on F goes back to C, or on F sharp, as it does only in a blues."""
    changes = [chord for chord, _ in groupby([*home, home[0]])]
    return any(
        chord.root == 5 and {"3", "b7"} <= {*chord.degrees} and following.triad in (0, 18)
        for chord, following in pairwise(changes)
    )

"""The note values that a stretch of a bar is written with."""

from vbgm.music.tempo import PULSES_PER_BEAT

BEAT, EIGHTH, SIXTEENTH, THIRTY_SECOND = (PULSES_PER_BEAT >> halvings for halvings in range(4))
DOTTED_BEAT = 3 * EIGHTH
# From the whole note to the 128th.
PLAIN_VALUES = tuple(4 * BEAT >> halvings for halvings in range(8))
_VALUES = sorted([*PLAIN_VALUES, *(v * 3 // 2 for v in PLAIN_VALUES[1:-1])], reverse=True)


def note_values(
    start: int, end: int, bar_length: int, beat: int = BEAT, *, rest: bool
) -> list[int]:
    """The values that fill a stretch of a bar, and leave its beats plain to see."""
    values = []
    reads = _reads if beat == BEAT else _reads_in_threes
    while start < end:
        fits = (v for v in _VALUES if start + v <= end and reads(start, v, bar_length, rest=rest))
        values.append(next(fits))
        start += values[-1]
    return values


def _reads(start: int, value: int, bar_length: int, *, rest: bool) -> bool:
    end = start + value
    if start // BEAT == (end - 1) // BEAT:
        if rest and value in PLAIN_VALUES:
            return start % value == 0
        if start % SIXTEENTH or value % SIXTEENTH:
            aligned = value in PLAIN_VALUES and start % value == 0
            return aligned or start % EIGHTH == 0 or end % EIGHTH == 0
        return True
    if rest:
        return value == 2 * BEAT and start % value == 0
    if start % BEAT == 0 and value % BEAT == 0:
        return True
    hides_middle = bar_length == 4 * BEAT and start < 2 * BEAT < end
    return start % EIGHTH == 0 and value <= BEAT + EIGHTH and not hides_middle


def _reads_in_threes(start: int, value: int, bar_length: int, *, rest: bool) -> bool:
    """In 6/8 a value stays within its beat, or is whole beats."""
    into, end = start % DOTTED_BEAT, start % DOTTED_BEAT + value
    if into == 0 and value % DOTTED_BEAT == 0:
        return True
    if end > DOTTED_BEAT:
        return False
    if value == BEAT:
        return into == 0 or (into == EIGHTH and not rest)
    if into // EIGHTH != (end - 1) // EIGHTH:
        return not rest and into % SIXTEENTH == 0 and value % SIXTEENTH == 0
    return _reads(into % EIGHTH, value, bar_length, rest=rest)


def triplet_values(start: int, end: int) -> list[int]:
    """The written values, half as long again as they last, that fill a stretch of a triplet."""
    return note_values(start * 3 // 2, end * 3 // 2, DOTTED_BEAT, DOTTED_BEAT, rest=False)

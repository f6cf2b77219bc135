"""The user's tune, from a MIDI file or a score."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vbgm.cue.tune import Tune
from vbgm.inputs.tunes.files import read_music
from vbgm.inputs.tunes.keys import key_of
from vbgm.inputs.tunes.melody import melody_of, notes_of
from vbgm.music.metre import METRES
from vbgm.music.midi import MidiPiece, TimeSignature
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.support.errors import InputError, LimitError

MAX_TUNE_BARS = 64
_READ_AS = {
    (4, 4): "4/4",
    (2, 4): "4/4",
    (2, 2): "4/4",
    (3, 4): "3/4",
    (6, 8): "6/8",
    (12, 8): "6/8",
}
# A note that is played this early still belongs to the bar line after it: under a 32nd note.
_EARLY_PULSES = 100


def read_tune(path: Path) -> Tune:
    """The melody of a MIDI, MusicXML or MuseScore file, from the bar in which it starts."""
    piece = read_music(path)
    if not (melody := melody_of(piece)):
        raise InputError(f"{path} has no pitched notes to take a tune from")
    signature = _signature(piece, melody)
    metre = _READ_AS[signature.numerator, signature.denominator]
    bar = METRES[metre].ticks * PULSES_PER_TICK
    start, pickup = _first_bar(melody, signature, bar)
    bars = (melody[-1].onset_pulses + _EARLY_PULSES - start) // bar + 1 - pickup
    if bars > MAX_TUNE_BARS:
        raise LimitError(
            f"the tune in {path} has {bars} bars, past the limit of {MAX_TUNE_BARS};"
            " save just the theme"
        )

    first, last = melody[0].onset_pulses, melody[-1].end_pulses
    pitched = notes_of([track for track in piece.tracks if not track.is_drum])
    band = [note for note in pitched if note.end_pulses > first and note.onset_pulses < last]
    stated = [key for key in piece.keys if key.pulses <= first + bar][-1:]
    sharps, minor = next(((key.sharps, key.minor) for key in stated), (0, False))
    key = key_of(melody, band, sharps, minor=minor)

    notes = []
    for note in melody:
        onset = max(note.onset_pulses - start, 0)
        end = min(note.end_pulses - start, (MAX_TUNE_BARS + pickup) * bar)
        notes.append(replace(note, onset_pulses=onset, duration_pulses=max(end - onset, 1)))
    return Tune(tuple(notes), key, metre, pickup)


def _signature(piece: MidiPiece, melody: Sequence[Note]) -> TimeSignature:
    """The one metre of the tune's bars. Its first and its last may be short."""
    first, last = (note.onset_pulses + _EARLY_PULSES for note in (melody[0], melody[-1]))
    stated = [TimeSignature(0, 4, 4), *piece.metres]
    used = [each for each in stated if each.pulses <= first][-1:]
    used += [each for each in stated if first < each.pulses <= last]
    if len(used) > 1 and used[1].pulses - first < used[0].bar_pulses < used[1].bar_pulses:
        del used[0]
    if len(used) > 1 and last - used[-1].pulses < used[-1].bar_pulses < used[0].bar_pulses:
        del used[-1]
    for each in used:
        if (each.numerator, each.denominator) not in _READ_AS:
            raise InputError(
                f"the tune in {piece.path} is in {each.numerator}/{each.denominator};"
                " write it in 4/4, 2/4, 2/2, 3/4, 6/8 or 12/8"
            )
    # A bar of 2/4 among those of 4/4 would move every later bar line.
    longest = max(each.bar_pulses for each in used)
    if len({_READ_AS[each.numerator, each.denominator] for each in used}) > 1 or any(
        round(each.pulses - used[0].pulses) % longest for each in used
    ):
        raise InputError(f"the tune in {piece.path} changes metre; save a part that keeps to one")
    return used[0]


def _first_bar(melody: Sequence[Note], signature: TimeSignature, bar: int) -> tuple[int, bool]:
    """Where the tune's first bar starts, and whether it only leads in.

    It does if it is written short, if the tune enters in its second half, or if the tune enters
    late and whole phrases of four bars follow.
    """
    written = round(signature.bar_pulses)
    first, last = (note.onset_pulses + _EARLY_PULSES for note in (melody[0], melody[-1]))
    line = round(signature.pulses) + math.floor((first - signature.pulses) / written) * written
    into = first - line
    following = (last - line) // written
    late = into >= PULSES_PER_TICK and following % 4 == 0
    if following and (line < signature.pulses or into >= written / 2 or late):
        # A long pickup in 12/8 is more than a bar of 6/8, and so is simply the tune's start.
        return (line + written - bar, True) if written - into <= bar else (line, False)
    return line, False

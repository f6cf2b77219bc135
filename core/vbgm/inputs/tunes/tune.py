"""The user's tune, from a MIDI file or a score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from vbgm.cue.tune import MAX_TUNE_BARS, Tune
from vbgm.inputs.tunes.bars import (
    EARLY_PULSES,
    Barring,
    WrittenBar,
    barring_of,
    holding_metre,
    main_signature,
    written_bars,
)
from vbgm.inputs.tunes.beats import is_quantised, on_its_beats
from vbgm.inputs.tunes.files import read_music
from vbgm.inputs.tunes.keys import key_of
from vbgm.inputs.tunes.melody import Melody, melody_of
from vbgm.inputs.tunes.symbols import Charted, chart_of
from vbgm.music.chords import NO_CHORD, Chart
from vbgm.music.harmony import Key
from vbgm.music.metre import METRES
from vbgm.music.midi import MidiPiece, players_of
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.support.errors import InputError, LimitError

# The summary names this many chord symbols of a kind.
_LISTED_SYMBOLS = 4
# One player with no click has a part for each hand.
_MOST_FREE_PARTS = 2


class TuneReading(NamedTuple):
    """A tune, and the summary's lines on how its file was read."""

    tune: Tune
    remarks: list[str]


def read_tune(path: Path, key: Key | None = None, chords: Chart | None = None) -> TuneReading:
    """The melody of a MIDI, MusicXML or MuseScore file, from the bar in which it starts.

    A `key` and `chords` that the user gave with it help to tell its own key, if the file does not.
    """
    piece = read_music(path)
    if not (melody := melody_of(piece)):
        raise InputError(f"{path} has no pitched notes to take a tune from")
    line, bars, played_bpm = _on_beats(piece, melody)
    barring = barring_of(bars, line)
    notes = _in_bars(line, barring, path)
    tune = Tune(notes, Key(0, False), barring.metre, barring.pickup)

    symbols = piece.notation.symbols if piece.notation else ()
    placed = [(barring.place(pulses, 1), symbol) for pulses, symbol in symbols]
    if charted := chart_of(placed, METRES[tune.metre], len(tune.bars)):
        tune = replace(tune, chords=charted.chart, first_chord_bar=charted.first_bar)
    # With a key, the user's chords may be in that one rather than in the tune's.
    if charted or (chords and not key and not chords.in_numerals):
        under = _chord_notes(tune, chords)
        heard = list(notes), [*notes, *under]
    else:
        heard = melody.notes, melody.band
    reach = melody.notes[0].onset_pulses + barring.written.bar_pulses - EARLY_PULSES
    signature = next((each for each in reversed(piece.keys) if each.pulses < reach), None)
    found = key_of(*heard, signature, key, notated=piece.notated)
    tune = replace(tune, key=found.key, mode_in_doubt=found.mode_in_doubt)

    part = f" from {melody.part!r}" * bool(melody.part)
    source = "as the file says" if found.stated else "as far as its notes tell"
    remarks = [f"Read a tune{part} in {path.name}: {tune.key}, {source}"]
    if played_bpm:
        remarks.append(
            f"It was played freely at about {played_bpm:.0f} BPM, and is put on the beat"
        )
    remarks += _metre_remarks(barring)
    if melody.left_out:
        remarks.append(f"Left out of the tune: {_counted(melody.left_out)}")
    if charted:
        remarks += ["Your chords replace its chord symbols"] if chords else _chord_remarks(charted)
    return TuneReading(tune, remarks)


def _on_beats(
    piece: MidiPiece, melody: Melody
) -> tuple[Sequence[Note], list[WrittenBar], float | None]:
    """The melody and its bars, and its tempo if it keeps to beats that are not the file's."""
    bars = written_bars(piece, melody.notes)
    signature = main_signature(bars)
    metre, scale = holding_metre(signature)
    length = METRES[metre].ticks * PULSES_PER_TICK
    # Whoever drew in a tempo map or an accompaniment, or recorded a band, kept to the file's beats.
    fitted = piece.notated or len(set(piece.tempos.bpm)) > 1 or scale != 1
    fitted |= len(players_of(piece)) > _MOST_FREE_PARTS
    fitted |= any(is_quantised(t.onset_pulses) for t in piece.tracks if len(t.pitches) >= 8)
    # What is past the limit as it stands is refused without the search, which takes seconds.
    fitted |= melody.notes[-1].onset_pulses - bars[0].start_pulses > MAX_TUNE_BARS * length
    bar_line = bars[0].start_pulses + bars[0].length_pulses
    found = None if fitted else on_its_beats(melody.notes, piece.tempos, METRES[metre], bar_line)
    if not found:
        return melody.notes, bars, None
    notes, bpm = found
    starts = range(0, notes[-1].onset_pulses + 1, length)
    signature = replace(signature, numerator=int(metre[0]), denominator=int(metre[2]))
    return notes, [WrittenBar(start, length, signature) for start in starts], bpm


def _in_bars(line: Sequence[Note], barring: Barring, path: Path) -> tuple[Note, ...]:
    bar_pulses = METRES[barring.metre].ticks * PULSES_PER_TICK
    notes = barring.placed(line)
    count = (notes[-1].onset_pulses + EARLY_PULSES) // bar_pulses + 1 - barring.pickup
    if count > MAX_TUNE_BARS:
        raise LimitError(
            f"the tune in {path} plays for {count} bars, past the limit of {MAX_TUNE_BARS};"
            " save just the theme"
        )
    # A last note that is never let go must not make the tune any longer than the limit.
    room = (MAX_TUNE_BARS + barring.pickup) * bar_pulses - notes[-1].onset_pulses
    return (*notes[:-1], replace(notes[-1], duration_pulses=min(notes[-1].duration_pulses, room)))


def _chord_notes(tune: Tune, typed: Chart | None) -> list[Note]:
    """The tune's own chords, or else those that were typed, as notes below any melody."""
    metre, chart = METRES[tune.metre], tune.chords or typed
    first = tune.first_chord_bar if tune.chords else tune.pickup
    halves = ((0, metre.second_chord_tick), (metre.second_chord_tick, metre.ticks))
    return [
        Note((bar * metre.ticks + start) * PULSES_PER_TICK, (end - start) * PULSES_PER_TICK, p, 1)
        for bar, pair in zip(range(first, len(tune.bars)), cycle(chart.bars if chart else ()))
        for chord, (start, end) in zip(pair, halves, strict=True)
        if chord != NO_CHORD
        for p in (tone + 12 * (tone != chord.bass) for tone in chord.tones)
    ]


def _metre_remarks(barring: Barring) -> list[str]:
    written = f"{barring.written.numerator}/{barring.written.denominator}"
    across = ", across the band's bar lines" * barring.crosses_bar_lines
    remarks = [f"Its {written} is played in {barring.metre}{across}"] * (written != barring.metre)
    if count := barring.lengthened_bars:
        bars = "1 bar is" if count == 1 else f"{count} bars are"
        remarks.append(f"{bars} held longer than written, so that the next starts on a strong beat")
    return remarks


def _chord_remarks(charted: Charted) -> list[str]:
    remarks = ["Its chord symbols are played"]
    if charted.left_out:
        listed = _listed(charted.left_out)
        remarks.append(f"Left out, as half a bar holds only its longest chord: {listed}")
    if charted.simplified:
        pairs = [f"{symbol} as {played}" for symbol, played in charted.simplified.items()]
        remarks.append(f"Played more plainly: {_listed(pairs)}")
    return remarks


def _listed(items: Sequence[str]) -> str:
    more = len(items) - _LISTED_SYMBOLS
    return ", ".join(items[:_LISTED_SYMBOLS]) + f" and {more} more" * (more > 0)


def _counted(kinds: Counter[str]) -> str:
    return ", ".join(
        f"{count} {kind}{('es' if kind.endswith('h') else 's') * (count > 1)}"
        for kind, count in kinds.items()
    )

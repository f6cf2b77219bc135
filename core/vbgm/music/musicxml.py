"""A MusicXML score as it plays: ties joined, repeats taken, at concert pitch.

Grace notes, cue notes, slashes and ornaments are not played. Each staff is a track.
"""

import io
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from vbgm.music.midi import Controls, MidiPiece, MidiTrack, Notation, Tempos, TimeSignature
from vbgm.music.musicxml_parts import Bar, PartReader
from vbgm.music.repeats import Signs, playing_order, with_whole_endings
from vbgm.music.tempo import PULSES_PER_BEAT
from vbgm.support.errors import InputError, LimitError
from vbgm.support.files import parse_xml

# A symphony's movement is about 10 MB.
MAX_SCORE_BYTES = 60 * 10**6
# With repeats taken. A symphony has about a fifth as many.
MAX_PLAYED_NOTES = 500_000
# Programs round a tuplet's notes to whole divisions, so a tie or a bar can be this far out.
_ROUNDING_PULSES = 12
_DAMAGE = (LookupError, ValueError, ArithmeticError, EOFError, RuntimeError)


@dataclass
class _Played:
    onset_pulses: float
    end_pulses: float
    pitch: int
    velocity: int
    voice: str


def read_musicxml(data: bytes, path: Path) -> MidiPiece:
    """From a file's bytes, plain or compressed. `path` is for messages."""
    try:
        root = parse_xml(_unzipped(data) if data.startswith(b"PK") else data)
        if root.tag != "score-partwise":
            raise InputError("it is not a MusicXML score with parts")
        return _piece(root, path)
    except InputError as reason:
        raise type(reason)(f"cannot read {path}: {reason}") from None
    except (*_DAMAGE, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"cannot read {path}: it is damaged ({str(error)[:80]})") from error


def _unzipped(data: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:

        def member(name: str) -> bytes:
            if archive.getinfo(name).file_size > MAX_SCORE_BYTES:
                raise LimitError(f"it unpacks to over {MAX_SCORE_BYTES // 10**6} MB, the limit")
            return archive.read(name)

        listed = parse_xml(member("META-INF/container.xml")).findall(".//{*}rootfile")
        return member(listed[0].attrib["full-path"])


def _piece(root: Element, path: Path) -> MidiPiece:
    entries = {entry.get("id"): entry for entry in root.iterfind("part-list/score-part")}
    readers, parts = [], []
    signs = [Signs() for _ in root.findall("part")[0].iterfind("measure")]
    for part in root.iterfind("part"):
        readers.append(reader := PartReader(entries.get(part.get("id"), Element("score-part"))))
        bars = reader.read(part.findall("measure"), signs)
        parts.append(bars + [Bar() for _ in signs[len(bars) :]])
    columns = list(zip(*parts, strict=True))
    order = playing_order(with_whole_endings(signs))
    counts = [sum(len(bar.notes) + len(bar.symbols) + 1 for bar in column) for column in columns]
    if sum(counts[index] for index in order) > MAX_PLAYED_NOTES:
        raise LimitError(f"it plays more than {MAX_PLAYED_NOTES} notes, the limit")

    now = 0.0
    played: list[tuple[int, float]] = []
    paces: dict[float, float] = {}
    metres: list[TimeSignature] = []
    written: list[TimeSignature] = []
    keys = []
    printed = [0.0, *(max(bar.printed_pulses for bar in columns[at]) for at in order), 0.0]
    for index, before, own, after in zip(order, printed, printed[1:], printed[2:], strict=False):
        column = columns[index]
        metre = TimeSignature(now, *next(filter(None, (bar.metre for bar in column)), (4, 4)))
        written.append(metre)
        length = max(bar.length_pulses for bar in column) or metre.bar_pulses
        # Some programs fill both halves of a bar that a repeat sign splits with hidden rests.
        if own and any(
            abs(own + other - metre.bar_pulses) < 1 for other in (before, after) if other
        ):
            length = own
        if abs(length - metre.bar_pulses) < _ROUNDING_PULSES:
            length = metre.bar_pulses
        elif not played and length < metre.bar_pulses:
            # A pickup has a short metre of its own, as it has in MIDI.
            metre = TimeSignature(now, max(round(length * 16 / PULSES_PER_BEAT), 1), 64)
        last = metres[-1] if metres else None
        if not last or (last.numerator, last.denominator) != (metre.numerator, metre.denominator):
            metres.append(metre)
        keys += [replace(bar.key, pulses=now) for bar in column if bar.key][:1]
        paces |= {now + at: pace for bar in column for at, pace in bar.beat_microseconds.items()}
        played.append((index, now))
        now += length

    tempos = Tempos.of(paces)
    tracks: list[MidiTrack] = []
    empty, unplayed = [], dict[int, Counter[str]]()
    for reader, bars in zip(readers, parts, strict=True):
        staves = list(
            _tracks(reader, [(bars[at], start) for at, start in played], tempos, len(tracks))
        )
        tracks += [track for _, track in staves]
        unplayed |= {track.source: reader.unplayed[staff] for staff, track in staves}
        empty += [reader.name] * (not staves)
    # Where several parts have chord symbols, they are the same chords.
    charted = max(parts, key=lambda bars: sum(len(bar.symbols) for bar in bars))
    symbols = (
        (start + into, symbol)
        for at, start in played
        for into, symbol in sorted(charted[at].symbols.items())
    )
    return MidiPiece(
        path,
        tuple(tracks),
        tempos,
        tuple(metres),
        tuple(keys),
        empty_tracks=tuple(empty),
        notation=Notation(tuple(written), tuple(symbols), unplayed),
        origin=(root.findtext("identification/source") or "").strip(),
    )


def _tracks(
    reader: PartReader, bars: Sequence[tuple[Bar, float]], tempos: Tempos, first_source: int
) -> Iterator[tuple[str, MidiTrack]]:
    """Each with its staff's number."""
    staves: dict[tuple[str, bool], list[_Played]] = defaultdict(list)
    tied: dict[int, list[_Played]] = defaultdict(list)
    for bar, start in bars:
        for note in sorted(bar.notes, key=lambda note: note.onset_pulses):
            onset, end = start + note.onset_pulses, start + note.end_pulses
            waiting = tied[note.pitch]
            waiting[:] = [each for each in waiting if each.end_pulses > onset - _ROUNDING_PULSES]
            due = [each for each in waiting if each.end_pulses < onset + _ROUNDING_PULSES]
            # A tie stays in its voice, unless that voice does not go on with the note.
            others = (
                {
                    n.voice
                    for n in bar.notes
                    if (n.pitch, n.onset_pulses) == (note.pitch, note.onset_pulses)
                }
                if due
                else set()
            )
            held = next(
                (each for each in due if each.voice == note.voice or each.voice not in others), None
            )
            if held:
                waiting.remove(held)
                held.end_pulses, held.voice = end, note.voice
            else:
                held = _Played(onset, end, note.pitch, note.velocity, note.voice)
                staves[note.staff, note.is_drum].append(held)
            if note.tied_on:
                waiting.append(held)
    nothing = np.zeros(0, np.int64)
    for source, ((staff, is_drum), notes) in enumerate(sorted(staves.items()), first_source):
        yield (
            staff,
            MidiTrack(
                reader.name,
                min(max(reader.program, 0), 127),
                is_drum,
                source,
                reader.channel,
                np.array([note.onset_pulses for note in notes]),
                np.array([note.end_pulses for note in notes]),
                np.array([note.pitch for note in notes]),
                np.array([note.velocity for note in notes]),
                Controls(np.zeros(0), nothing, nothing),
                tempos,
            ),
        )

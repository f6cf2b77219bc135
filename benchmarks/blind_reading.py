"""Excerpts of MIDI files as text, shuffled and unnamed, for a model to rate as it would a score.

    python -m benchmarks.blind_reading OUT.txt KEY.tsv LABEL=FILE.mid:FIRST_BAR ...

Each is twelve bars in C major or A minor: the tune, the bass, the two other parts that sound most,
and the drums. Doublings are left out. Bars count from 0.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from vbgm.cue.parts import role_of
from vbgm.music.harmony import MAJOR_SCALE, Key, spell
from vbgm.music.midi import MidiPiece, MidiTrack
from vbgm.music.notes import BASS_PROGRAMS, DOUBLING
from vbgm.music.tempo import PULSES_PER_TICK

BARS = 12
# Where drums coincide, the first of these is printed: crash, snare, kick, tom, open hat, hat.
DRUM_LETTERS = {
    "C": (49, 57),
    "S": (37, 38, 39, 40),
    "K": (35, 36),
    "T": (41, 43, 45, 47, 48, 50),
    "o": (46,),
    "h": (42, 44, 51),
}

Notes = list[tuple[int, int, int]]
"""Each note's tick, pitch and length in ticks."""


def excerpt(path: Path, first_bar: int) -> Iterator[str]:
    """The lines of one excerpt."""
    piece = MidiPiece.read(path)
    lines = piece.bar_lines()[first_bar : first_bar + BARS + 1].tolist()
    by_role: dict[str, list[Notes]] = defaultdict(list)
    for track in (each for each in piece.tracks if DOUBLING not in each.name):
        onsets, ends = (
            np.rint(at / PULSES_PER_TICK) for at in (track.onset_pulses, track.end_pulses)
        )
        table = np.column_stack([onsets, track.pitches, (ends - onsets).clip(1)]).astype(int)
        if notes := sorted((t, p, n) for t, p, n in table.tolist() if lines[0] <= t < lines[-1]):
            by_role[_role(track)].append(notes)
    parts = {role: max(by_role[role], key=len) for role in ("tune", "bass") if by_role[role]}
    others = sorted(by_role["other"], key=lambda notes: -sum(ticks for *_, ticks in notes))
    parts |= {f"part {number}": notes for number, notes in enumerate(others[:2], start=1)}
    pitches = np.array([pitch for notes in parts.values() for _, pitch, _ in notes])
    shift = max(range(-5, 7), key=lambda by: np.isin((pitches + by) % 12, MAJOR_SCALE).sum())
    bars = [range(start, end) for start, end in pairwise(lines)]

    yield f"tempo {5 * round(piece.tempos.bpm[0] / 5)}, {len(bars[0])} sixteenths a bar"
    for name, notes in parts.items():
        yield f"{name}: " + " | ".join(_bar(notes, bar, shift) for bar in bars)
    if struck := {(tick, pitch) for notes in by_role["drums"] for tick, pitch, _ in notes}:
        yield "drums: " + " | ".join("".join(_drum(struck, tick) for tick in bar) for bar in bars)


def _role(track: MidiTrack) -> str:
    name = role_of(track.name.lower())
    if track.is_drum or name == "bass" or track.program in BASS_PROGRAMS:
        return "drums" if track.is_drum else "bass"
    return (
        "tune" if name == "lead" or any(w in name for w in ("melod", "vocal", "voice")) else "other"
    )


def _bar(notes: Notes, bar: range, shift: int) -> str:
    cells = []
    for tick in bar:
        if together := [(pitch + shift, ticks) for at, pitch, ticks in notes if at == tick]:
            names = (f"{spell(p % 12, Key(9, minor=True))}{p // 12 - 1}" for p, _ in together)
            cells.append(f"{tick - bar.start}:{'+'.join(dict.fromkeys(names))}/{together[0][1]}")
    return " ".join(cells) or "-"


def _drum(struck: set[tuple[int, int]], tick: int) -> str:
    heard = (
        letter for letter, drums in DRUM_LETTERS.items() if any((tick, d) in struck for d in drums)
    )
    return next(heard, ".")


def main() -> None:
    """Write the excerpts, and the key to them."""
    out, key, *items = sys.argv[1:]
    random.Random(len(items)).shuffle(items)
    texts, rows = [], []
    for number, item in enumerate(items, start=1):
        label, _, source = item.partition("=")
        path, _, first_bar = source.rpartition(":")
        texts.append("\n".join([f"## {number}", *excerpt(Path(path), int(first_bar)), ""]))
        rows.append(f"{number}\t{label}\t{path}\n")
    Path(out).write_text("\n".join(texts), "utf-8")
    Path(key).write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main()

"""The bass player, who moves a figure with the roots and leads on, or walks."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from vbgm.composer.bar_notes import BarNote, scale_of, sounding, stepped
from vbgm.composer.figures.bass_figures import SEVENTH, STEP_BELOW, THIRD
from vbgm.composer.settings import Setting
from vbgm.cue.plan import BarPlan
from vbgm.music.chords import Chord
from vbgm.music.metre import METRES

# No root lies more than this many semitones above the lowest.
ROOT_RANGE = 12
# A fifth lies no more than this far above it, or the bass would be among the chords.
BASS_RANGE = 17


class BassPlayer:
    """Carries figures through the bars, in order."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._root = rng, 0

    def play(
        self,
        figure: Sequence[BarNote],
        plan: BarPlan,
        setting: Setting,
        lowest: int,
        following: Chord | None,
        tune: Sequence[BarNote],
        *,
        leads: bool,
        runs: bool,
    ) -> list[BarNote]:
        """One bar. If it `leads`, its last note steps into the `following` bar's chord.

        If it `runs`, it walks there through the scale.
        """
        metre, notes = METRES[plan.metre], list[BarNote]()
        kind = setting.writing.bass
        walks = kind == "walking" and plan.density >= metre.beats and not plan.final
        # A figure with octaves starts lower, to leave room for them.
        lowest -= 2 * any(note.pitch == 12 for note in figure)
        for start, end in pairwise([*plan.chord_ticks, plan.ticks]):
            chord = plan.harmony_at(start)
            after = following if end == plan.ticks else plan.harmony_at(end)
            root = self._root = self._placed(chord, lowest)
            target = self._placed(after, lowest) if after else root
            if walks:
                ticks = range(start, end, metre.beat_ticks)
                line = self._walk(
                    chord, root, target, len(ticks), lowest, sounding(tune, end - 4, end)
                )
                notes += [BarNote(t, p, ticks.step) for t, p in zip(ticks, line, strict=True)]
                continue
            own = [note for note in figure if start < note.tick < end]
            if kind == "sub" and len(plan.chord_ticks) > 1:
                # A note just beside a change of chord would stutter.
                own = [note for note in own if abs(note.tick - plan.chord_ticks[1]) > 1]
            own = [figure[0]._replace(tick=start), *own]
            # A riff pops its octave wherever the root lies, or its notes would run together.
            own = [
                n._replace(pitch=root + 12 if pops else _on_chord(n.pitch, chord, root, lowest))
                for n in own
                for pops in [kind == "riff" and n.pitch == 12]
            ]
            own = [n._replace(pitch=root) if _rubs(n, chord, tune) else n for n in own]
            if kind == "riff":
                own = _sliding(own, target, end) if leads and target != root else own
            elif (
                runs
                and kind != "sub"
                and end == plan.ticks
                and (run := _run(chord, root, target, range(start, end)))
            ):
                own = [*(note for note in own if note.tick < run[0].tick), *run]
            elif leads and end == plan.ticks and target != root and end - start > metre.beat_ticks:
                own = _leading(own, chord, target, plan, lowest, tune)
            if kind == "pulse":
                own = _pulsing(own, [note for note in figure if start < note.tick < end])
            spans = [b - a for a, b in pairwise([*(note.tick for note in own), end])]
            notes += [
                note._replace(ticks=_length(note.ticks, span, kind, legato=setting.mood.legato))
                for note, span in zip(own, spans, strict=True)
            ]
        return notes

    def _placed(self, chord: Chord, lowest: int) -> int:
        """A chord's bass note in the low register, near the last."""
        usual = lowest + (chord.bass - lowest) % 12
        # A line that moves by step may go on a little past the register's edge.
        beyond = [p for p in (usual - 12, usual + 12) if lowest - 1 <= p <= lowest + ROOT_RANGE]
        return next((pitch for pitch in beyond if 0 < abs(pitch - self._root) <= 2), usual)

    def _walk(
        self, chord: Chord, root: int, target: int, count: int, lowest: int, above: Sequence[int]
    ) -> list[int]:
        """A note on each beat: the root, notes of the chord or steps, then one by the target."""
        if count < 2:
            return [root]
        scale = scale_of(chord)
        near = [p for p in range(max(root - 7, lowest - 2), root + 10) if p % 12 in scale]
        last = {target - 1, stepped(target, 1, scale), stepped(target, -1, scale), target + 7}

        def cost(line: Sequence[int]) -> float:
            moves = [b - a for a, b in pairwise(line)]
            total = sum(9 if not m else 0 if abs(m) < 3 else (abs(m) - 2) ** 1.5 / 3 for m in moves)
            total += sum(0.7 * (a * b < 0) + 3 * (a == -b) for a, b in pairwise(moves))
            for at, pitch in enumerate(line[1:-2], start=1):
                passes = abs(moves[at - 1]) < 3 > abs(moves[at])
                total += 0 if pitch % 12 in chord.tones else 6 * (at == 2) if passes else 8
            outside = {pitch % 12 for pitch in line[:-1]} - {*chord.tones}
            total += 3 * ((chord.root + 6) % 12 in outside)
            rubs = any((pitch - line[-2]) % 12 in (1, 11) for pitch in above)
            return float(
                total + 1.5 * (line[-2] % 12 not in scale) + 4 * rubs + 3 * (line[-2] == root)
            )

        last = {pitch for pitch in last if pitch >= lowest - 3}
        lines = [
            (root, *m, end, target) for m in product(near, repeat=count - 2) for end in sorted(last)
        ]
        best = sorted(lines, key=cost)[:2]
        return list(best[int(self._rng.random() < 0.3) % len(best)][:-1])


def _length(ticks: int, span: int, kind: str, *, legato: bool) -> int:
    """How long a note is held, with `span` ticks until the next. A riff keeps its own lengths."""
    if kind == "riff":
        return min(ticks, span)
    if legato or kind in ("held", "sub"):
        return span
    return max(min(ticks, span), span - 2, min(span, 2))


def _on_chord(semitones: int, chord: Chord, root: int, lowest: int) -> int:
    """A figure's note on a chord. Over an inversion, all but the octave are the chord's root."""
    if chord.bass == chord.root and semitones == THIRD:
        return root + (chord.tones[1] - root) % 12
    if chord.bass == chord.root and semitones == STEP_BELOW:
        in_scale = (root - 2) % 12 in scale_of(chord) and root > lowest
        return root - 2 if in_scale else root
    if chord.bass == chord.root and semitones == SEVENTH:
        # Where the scale has no minor seventh, the sixth takes its place.
        return root + SEVENTH - ((root + SEVENTH) % 12 not in scale_of(chord))
    if not semitones or (semitones == 12 and root <= lowest + ROOT_RANGE - 2):
        return root + semitones
    fifth = min(chord.tones, key=lambda tone: abs((tone - chord.root) % 12 - 7))
    above = root + ((chord.root if chord.bass != chord.root else fifth) - root) % 12
    below = semitones < 0 or above > lowest + BASS_RANGE
    return above - 12 if below and above - 12 >= lowest - 2 else above


def _rubs(note: BarNote, chord: Chord, tune: Sequence[BarNote]) -> bool:
    heard = sounding([each for each in tune if each.ticks > 2], note.tick, note.tick + 2)
    return note.pitch % 12 != chord.bass and any((p - note.pitch) % 12 in (1, 11) for p in heard)


def _run(chord: Chord, root: int, target: int, ticks: range) -> list[BarNote]:
    """The last two or three steps of the scale between two roots, to end a bar; or nothing."""
    way = 1 if target > root else -1
    between = [p for p in range(root + way, target, way) if p % 12 in scale_of(chord)][-3:]
    step = 4 if len(between) == 2 and len(ticks) > 12 else 2
    start = ticks.stop - step * len(between)
    smooth = all(abs(b - a) <= 2 for a, b in pairwise([*between, target]))
    if len(between) < 2 or start < ticks.start + 4 or not smooth:
        return []
    return [BarNote(start + step * at, pitch, step) for at, pitch in enumerate(between)]


def _pulsing(line: Sequence[BarNote], figure: Sequence[BarNote]) -> list[BarNote]:
    """A line whose long notes are struck again wherever the figure has one."""
    notes = {note.tick: note for note in line}
    for note in figure:
        held = max(each for each in line if each.tick <= note.tick)
        notes.setdefault(note.tick, note._replace(pitch=held.pitch))
    return sorted(notes.values())


def _sliding(notes: list[BarNote], target: int, end: int) -> list[BarNote]:
    """A riff whose last note, if it is a pickup, is the semitone under the next root."""
    last = notes[-1]
    slides = len(notes) > 2 and last.tick >= end - 2 and abs(notes[-2].pitch - target) < 12
    return [*notes[:-1], last._replace(pitch=target - 1)] if slides else notes


def _leading(
    notes: list[BarNote],
    chord: Chord,
    target: int,
    plan: BarPlan,
    lowest: int,
    tune: Sequence[BarNote],
) -> list[BarNote]:
    """With a last note that is a step from the target, unless that would rub against the tune."""
    beat = min(METRES[plan.metre].beat_ticks, 4)
    late = [note.tick for note in notes[1:] if note.tick >= plan.ticks - beat]
    tick = late[-1] if late else plan.ticks - (2 if plan.density > 6 and len(notes) > 1 else beat)
    before = [note for note in notes if note.tick < tick]
    heard = sounding(tune, tick, plan.ticks)
    steps = (stepped(target, way, scale_of(chord)) for way in (1, -1))
    choices = [
        pitch
        for pitch in steps
        if pitch >= lowest - 2
        and 0 < abs(pitch - before[-1].pitch) <= 7
        and abs(pitch - before[-1].pitch) != 6
        and all((each - pitch) % 12 not in (0, 1, 11) for each in heard)
        and (
            pitch % 12 in chord.tones or abs(pitch - before[-1].pitch) <= 2 or plan.ticks - tick < 3
        )
    ]
    if not choices:
        return notes
    return [*before, BarNote(tick, min(choices, key=lambda p: abs(p - before[-1].pitch)), beat)]

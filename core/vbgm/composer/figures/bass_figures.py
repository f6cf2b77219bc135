"""Figures for the bass, from the CMT. Their pitches are semitones from the root."""

from collections.abc import Sequence
from itertools import pairwise

from vbgm.composer.bar_notes import BarNote, tied_over
from vbgm.composer.figures.ostinati import weighted
from vbgm.composer.figures.sampler import FigureRequest, FigureSampler
from vbgm.composer.rhythms import Rhythm
from vbgm.composer.settings import Setting
from vbgm.music.metre import METRES, TICKS_PER_BEAT

# Figures are written on this C. These are the semitones from it that they may play.
_ROOT, _OCTAVES, _FIFTHS = 36, (0, 12), (-5, 0, 7, 12)
# Towards the end of its bar, a groove may take the step below the root, and the third. A riff has
# the seventh too.
STEP_BELOW, THIRD, SEVENTH = -2, 4, 10
# Where a riff may go from each of its notes: an octave is popped, and comes down through the chord.
_RIFF_MOVES = {
    STEP_BELOW: (0,),
    0: (STEP_BELOW, THIRD, 7, SEVENTH, 12),
    THIRD: (0, 7, SEVENTH),
    7: (THIRD, SEVENTH, 12),
    SEVENTH: (7, 12),
    12: (7, SEVENTH),
}
TRIES = 4


def choose_bass_figure(
    sampler: FigureSampler,
    name: str,
    setting: Setting,
    density: int,
    kicks: Sequence[int],
    hook: Sequence[int],
    *,
    lifted: bool,
) -> list[BarNote]:
    """The best of several, with pitches as semitones from the root. A `lifted` one is busier.

    Any other is held over the beat where the tune's `hook` is.
    """
    metre, writing = METRES[setting.bar.grouping], setting.writing
    fewest, most = writing.bass_notes
    drive = (density / 16 + setting.mood.dynamics) / 2
    count = round(fewest + (most - fewest) * max(drive - 0.25, 0) / 0.55)
    count = min(count + lifted, most + lifted, density)
    count = max(round(count * metre.ticks / 16), 1)
    step = 2 if density > 5 else metre.beat_ticks
    if writing.bass == "alternating" and metre.beats != 3 and not lifted:
        half = metre.ticks // 2
        return [BarNote(0, 0, half - 2), BarNote(half, -5, half - 2)]
    locked = {0, *kicks} if writing.bass == "groove" and writing.beat != "four" else {0}
    locked -= {tick + 1 for tick in locked if not tick % 2}
    if not kicks and writing.bass != "groove":
        step = metre.beat_ticks

    def pitches(tick: int, notes: Sequence[BarNote]) -> list[int]:
        # A driving bass keeps to the root, and a fifth is for one that has time to be heard.
        allowed: Sequence[int] = _OCTAVES if count > 5 else _FIFTHS
        if tick > metre.ticks // 2 and writing.bass != "held" and writing.beat != "four":
            allowed = tuple(sorted({*_FIFTHS[:3], STEP_BELOW, THIRD}))
        last = [note.pitch - _ROOT for note in notes[-3:]]
        if not last or last[-1] == STEP_BELOW:
            allowed = (0,)
        elif last[-1] in (12, THIRD):
            allowed = (0, 7)
        elif last == [0] * max(min(count - 1, 3), 2):
            # A line is more than its root.
            allowed = tuple(semitones for semitones in allowed if semitones)
        return [_ROOT + semitones for semitones in allowed]

    # Under a kick on every beat, half a bar is played twice.
    halves = 2 if writing.beat == "four" and metre.beats == 4 and count > 3 else 1
    ticks = metre.ticks // halves
    # A note just before a kick that is on a sixteenth would stutter into it.
    grid = [tick for tick in range(0, ticks, step) if tick + 1 not in locked]
    evenness = 0.5 * (halves == 1)
    if halves == 2 and not lifted and density > 7:
        # It leaves a gap for the kick, and may run in threes against it.
        count, grid = min(count, 6), sorted({*grid, 3} - {4})
    request = FigureRequest(name, -(-count // halves), grid, locked, pitches, evenness=evenness)

    def cost(notes: Sequence[BarNote]) -> float:
        roots = sum(note.pitch == _ROOT for note in notes) / len(notes)
        leaps = sum(abs(b.pitch - a.pitch) > 12 for a, b in pairwise(notes))
        lumpy = len(notes) in (2, 3) and notes[-1].tick <= ticks // 2 - 2
        plain = max(min(len(notes) - 1, 3) - len({note.pitch for note in notes}), 0)
        # A long note that is not the root would turn the chord upside down.
        spans = pairwise([*notes, BarNote(ticks, _ROOT)])
        dwells = sum(a.pitch % 12 != _ROOT % 12 and b.tick - a.tick > 4 for a, b in spans)
        stutters = sum(b.tick - a.tick == 1 for a, b in pairwise(notes) if not a.tick % 2)
        return (
            2 * stutters + 1.5 * dwells + 4 * max(0.4 - roots, 0) + 2 * leaps + lumpy + 0.5 * plain
        )

    figure = sampler.best(request, setting, cost, TRIES if count > 1 or kicks else 1)[0]
    figure = [
        note._replace(tick=note.tick + half * ticks, pitch=note.pitch - _ROOT)
        for half in range(halves)
        for note in figure
    ]
    return figure if lifted or len(figure) < 6 else tied_over(figure, hook)


def choose_in_rhythm(
    sampler: FigureSampler, name: str, setting: Setting, rhythm: Rhythm, *, lifted: bool
) -> list[BarNote]:
    """A figure in the style's rhythm, with the root on its accents."""
    kind = setting.writing.bass

    def pitches(tick: int, notes: Sequence[BarNote]) -> list[int]:
        allowed: Sequence[int] = (0,)
        if notes and tick not in rhythm.accents:
            last = notes[-1].pitch - _ROOT
            if kind == "riff":
                allowed = _RIFF_MOVES[last]
            elif kind == "alternating":
                allowed = (-5, 7) if not last else (0,)
            elif lifted and not last:
                allowed = (12,)
        return [_ROOT + semitones for semitones in allowed]

    def cost(notes: Sequence[BarNote]) -> float:
        played = {note.pitch - _ROOT for note in notes}
        plain = max(4 - len(played), 0) + played.isdisjoint((STEP_BELOW, SEVENTH))
        return (kind == "riff") * (plain + (12 not in played))

    request = FigureRequest(name, rhythm.density, rhythm.grid, {0, *rhythm.required}, pitches)
    figure = [
        # An accent is held for as long as the next note lets it.
        BarNote(note.tick, note.pitch - _ROOT, TICKS_PER_BEAT if note.tick in rhythm.accents else 1)
        for note in sampler.best(request, setting, cost, TRIES)[0]
    ]
    return weighted(figure, rhythm)


def on_the_kicks(kicks: Sequence[int], *, answers: bool) -> list[BarNote]:
    """A sub bass, which is the kick's own tail. A bar that `answers` may end an octave up."""
    ticks = sorted({0, *kicks})
    leaps = answers and len(ticks) > 2
    return [BarNote(tick, 12 * (leaps and tick == ticks[-1])) for tick in ticks]

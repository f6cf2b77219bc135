"""The beats of a tune that was played with no click, and so keeps to none of its file's.

Viterbi's algorithm gives each note a tempo and a place in the bar, such that the tempo changes
little, the gaps between notes are near those played, and the rhythm is a plain one (after Raphael,
"Automated Rhythm Transcription", 2001). Costs are natural logarithms of odds.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.music.metre import Metre
from vbgm.music.midi import Tempos
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_BEAT, PULSES_PER_TICK
from vbgm.support.arrays import Floats

# A twelfth of a quarter note holds both sixteenths and triplets.
_STEP_PULSES = PULSES_PER_BEAT // 12
_TICK_STEPS = PULSES_PER_TICK // _STEP_PULSES
# With fewer notes than this, any timing fits some tempo.
_FEWEST_NOTES = 6
_TEMPOS_BPM = np.geomspace(50, 200, 56)
# The costs and spreads below were set on real lead sheets, played with simulated unsteadiness.
_USUAL_BPM, _TEMPO_SPREAD, _DRIFT_SPREAD = 102, 0.22, 0.02
# A gap is out by this many seconds, and by this share of itself.
_GAP_SECONDS, _GAP_SHARE = 0.025, 0.04
# For a note on a downbeat, another beat, an eighth, a sixteenth and a triplet.
_PLACE_COSTS = (0.0, 0.3, 0.9, 2.6, 2.8)
# For a long note that starts off the beat, and for a first note that is off the downbeat.
_SYNCOPATION_COST, _PICKUP_COST = 1.0, 1.2
# For each doubling of a note's length over the tune's usual one, if it is not on a downbeat.
_WEAK_LONG_COST = 0.7
# Played to a click, a note is about this far from its place, and the whole tune up to twice that.
_CLICK_SECONDS = 0.025
# A tune that fits the click has another beat only if that makes each note this much plainer. At the
# file's own tempo, give or take this much, it takes more, as the tune may just be syncopated.
_PLAINER_COST, _SHIFTED_COST, _SAME_TEMPO_OCTAVES = 0.55, 1.3, 0.02


def is_quantised(onset_pulses: Floats) -> bool:
    """Whether nearly all notes lie on a 32nd or a triplet, as only a program puts them."""
    grid = _STEP_PULSES // 2
    return bool(np.mean(np.abs((onset_pulses + grid / 2) % grid - grid / 2) <= 1) >= 0.8)


def on_its_beats(
    melody: Sequence[Note], tempos: Tempos, metre: Metre, bar_line_pulses: float
) -> tuple[list[Note], float] | None:
    """The melody on the beats that it was played to, and their tempo; None if those are the file's.

    The new pulses count from a bar line, as the file's do from `bar_line_pulses`.
    """
    onsets, ends = np.array([(note.onset_pulses, note.end_pulses) for note in melody], float).T
    if len(melody) < _FEWEST_NOTES or is_quantised(onsets):
        return None
    costs, beat_steps = _place_costs(metre), metre.beat_ticks * _TICK_STEPS
    seconds = tempos.seconds(onsets)
    steps = _steps(np.diff(seconds), costs, beat_steps)
    step_seconds = (seconds[-1] - seconds[0]) / (onsets[-1] - onsets[0]) * _STEP_PULSES
    placed = steps * _STEP_PULSES
    slope = (placed[-1] - placed[0]) / (onsets[-1] - onsets[0])
    same, doubled = np.abs(np.log2(slope) - np.arange(2)) < _SAME_TEMPO_OCTAVES
    for feel in (costs, _swung(costs))[: 2 - metre.compound]:
        clicked = _on_click((onsets - bar_line_pulses) / _STEP_PULSES, feel, step_seconds)
        if clicked is not None:
            plainer = _oddness(clicked, feel, beat_steps) - _oddness(steps, costs, beat_steps)
            # Any rhythm is plainer at twice its tempo, so that shows nothing.
            if doubled or plainer < (_SHIFTED_COST if same else _PLAINER_COST):
                return None
    # The last note has no next one to measure by, so it is held at the tune's mean pace.
    released = np.interp(ends, onsets, placed) + np.maximum(ends - onsets[-1], 0) * slope
    notes = [
        replace(note, onset_pulses=onset, duration_pulses=max(round(end) - onset, 1))
        for note, onset, end in zip(melody, placed.tolist(), released.tolist(), strict=True)
    ]
    return notes, 60 * slope / (step_seconds * PULSES_PER_BEAT / _STEP_PULSES)


def _place_costs(metre: Metre) -> Floats:
    """For each step of a bar."""
    steps = np.arange(metre.ticks * _TICK_STEPS)
    grids = (len(steps), metre.beat_ticks * _TICK_STEPS, 2 * _TICK_STEPS, _TICK_STEPS, 4)
    on_grids = [steps % grid == 0 for grid in grids[: len(grids) - metre.compound]]
    return np.select(on_grids, _PLACE_COSTS[: len(on_grids)], np.inf)


def _oddness(steps: np.ndarray, costs: Floats, beat_steps: int) -> float:
    """What a rhythm costs, for each note."""
    syncopated = (steps[:-1] % beat_steps > 0) & (np.diff(steps) >= beat_steps)
    return float(costs[steps % len(costs)].mean() + _SYNCOPATION_COST * syncopated.mean())


def _swung(costs: Floats) -> Floats:
    """The costs where each beat's second eighth comes one or two steps late."""
    beats = costs.reshape(-1, 4 * _TICK_STEPS).copy()
    beats[:, 7:9], beats[:, 6] = beats[:, 6:7] + np.log(2), _PLACE_COSTS[3]
    return beats.ravel()


def _on_click(steps: Floats, costs: Floats, step_seconds: float) -> np.ndarray | None:
    """Each note's step of the file's own bars, if they are likelier than no steps at all."""
    spread = _CLICK_SECONDS / step_seconds
    lagged = steps[None, :, None] - spread * np.linspace(-2, 2, 9)[:, None, None]
    near = np.rint(lagged).astype(int) + np.arange(-3, 4)
    chances = np.exp(-costs) / np.exp(-costs).mean()
    densities = chances[near % len(costs)] * np.exp(-0.5 * ((lagged - near) / spread) ** 2)
    # A tenth of the notes may fall anywhere.
    odds = np.log(0.1 + 0.9 * densities.sum(axis=2) / (spread * np.sqrt(2 * np.pi))).sum(axis=1)
    lag = odds.argmax()
    found: np.ndarray = near[lag, np.arange(len(steps)), densities[lag].argmax(axis=1)]
    return found if odds[lag] > 0 else None


def _steps(gap_seconds: Floats, costs: Floats, beat_steps: int) -> np.ndarray:
    """The step of each note, from the bar line before the first."""
    bar, places = len(costs), np.flatnonzero(np.isfinite(costs))
    step_seconds = (60 / _TEMPOS_BPM * _STEP_PULSES / PULSES_PER_BEAT)[:, None, None]
    logs = np.log(_TEMPOS_BPM / _USUAL_BPM)
    drift = 0.5 * ((logs[:, None] - logs) / _DRIFT_SPREAD) ** 2
    unusual = (0.5 * (logs / _TEMPO_SPREAD) ** 2)[:, None]
    apart, off_beat = (places - places[:, None]) % bar, (places % beat_steps > 0)[:, None]
    # The tempo's own cost is spread over the notes, so that a long tune cannot outvote it.
    share = max(1 / len(gap_seconds), 0.25)
    value = np.tile(costs[places] + _PICKUP_COST * (places > 0), (len(logs), 1))
    trail = []
    # The middle of a bar of four beats is nearly as good a place for a long note as its start.
    weak = (places > 0) - 0.75 * (places == 2 * beat_steps) * (bar == 4 * beat_steps)
    stresses = _WEAK_LONG_COST * np.log2(gap_seconds / np.median(gap_seconds)).clip(0, 2)
    for gap, stress in zip(gap_seconds, stresses, strict=True):
        value += stress * weak
        drifted = value[None] + drift[:, :, None]
        # Indices are the tempo, the place of this note, and that of the next.
        bars = np.maximum(np.rint((gap / step_seconds - apart) / bar), apart == 0)
        lengths = (apart + bar * bars).astype(np.int16)
        misses = (lengths * step_seconds - gap) / np.hypot(_GAP_SECONDS, _GAP_SHARE * gap)
        ways = drifted.min(axis=1)[:, :, None] + 0.5 * misses**2
        ways += _SYNCOPATION_COST * (off_beat & (lengths >= beat_steps))
        before = ways.argmin(axis=1)
        gaps = np.take_along_axis(lengths, before[:, None], axis=1)[:, 0]
        trail.append((drifted.argmin(axis=1), before, gaps))
        value = ways.min(axis=1) + costs[places] + share * unusual
    tempo, place = np.unravel_index(
        (value + costs[places] + _WEAK_LONG_COST * weak).argmin(), value.shape
    )
    found = []
    for tempos_before, before, gaps in reversed(trail):
        found.append(gaps[tempo, place])
        place = before[tempo, place]
        tempo = tempos_before[tempo, place]
    return np.cumsum([places[place], *reversed(found)])

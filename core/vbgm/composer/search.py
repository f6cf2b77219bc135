"""Writing a whole cue: several candidates where it matters, and the best of them."""

from collections.abc import Sequence

import numpy as np

from vbgm.composer.demands import Demands, Kept, demands_for
from vbgm.composer.sampling import Sampling
from vbgm.composer.writer import Writer
from vbgm.cue.plan import BarPlan
from vbgm.cue.sheet import CueSheet
from vbgm.models.model import Model
from vbgm.models.tokens.stream import Notes, Stream
from vbgm.models.tokens.vocabulary import DURATION_TICKS, GridNote, Style, Vocabulary
from vbgm.music.harmony import MAJOR_SCALE, chord_tones, in_other_mode
from vbgm.music.metre import TICKS_PER_BAR
from vbgm.progress import Progress

# A theme's first bar has no echo and seeds all that follows, so it gets the most tries.
OPENING_CANDIDATES, CANDIDATES = 3, 2
# A bar with fewer faults than this is taken at once. Stricter, and suspensions go too.
GOOD_ENOUGH_FAULTS = 0.45
# A revision is tried this many times, this many bars at a stretch, against the notes that stay.
GAP_CANDIDATES, GAP_BARS = 4, 4
# The longest crop that the model was trained on; it remembers nothing further back.
MEMORY_BARS = 32


def write_bars(
    sheet: CueSheet,
    model: Model,
    kept: Sequence[Kept],
    *,
    control: float,
    sampling: Sampling,
    rng: np.random.Generator,
    progress: Progress,
) -> list[list[GridNote]]:
    """The notes of each bar of the sheet, in the home key, around those in `kept`."""
    vocabulary, plans = model.vocabulary, sheet.bars
    scenes = [sheet.scene_of(index) for index in range(len(plans))]
    styles = [
        Style(scene.genre if scene.genre in vocabulary.genres else None, bar.bpm, scene.key.minor)
        for scene, bar in zip(scenes, sheet.tempo_map.played, strict=True)
    ]
    stream = Stream(vocabulary, styles, plans)
    semitones = [scene.key.semitones_from_home for scene in scenes]
    writer = Writer(model, stream, control=control, semitones=semitones, sampling=sampling, rng=rng)
    demands = [
        demands_for(plan, vocabulary, notes) for plan, notes in zip(plans, kept, strict=True)
    ]

    index = 0
    while index < len(plans):
        progress("Composing", index / len(plans))
        for at in range(index, min(index + GAP_BARS, len(plans))):
            if plans[at].restated and (source := plans[at].reprise) is not None and source < index:
                moves = (
                    scenes[at].key.minor
                    if scenes[at].key.minor != scenes[source].key.minor
                    else None
                )
                restated = _restated(writer.stream.notes(source), plans[at], vocabulary, moves)
                demands[at] = demands_for(plans[at], vocabulary, {**restated, **kept[at]})
        if not demands[index].free_parts:
            heard = any(later.free_parts for later in demands[index : index + MEMORY_BARS])
            writer.copy_bar(
                [n for group in demands[index].kept.values() for n in group], heard=heard
            )
            index += 1
            continue
        end = index + 1
        while end < min(index + GAP_BARS, len(plans)) and demands[end].free_parts:
            end += 1
        if any(each.kept for each in demands[index : end + 1]):
            writer = _fill_gap(writer, range(index, end), demands)
            index = end
        else:
            writer = _best_bar(writer, index, demands[index])
            index += 1
    return [writer.stream.notes(index) for index in range(len(plans))]


def _restated(notes: Notes, plan: BarPlan, vocabulary: Vocabulary, to_minor: bool | None) -> Kept:
    """The parts that play an earlier bar's notes again, moved if the mode has changed."""
    return {
        name: [
            note
            if to_minor is None
            else note._replace(pitch=in_other_mode(note.pitch, to_minor=to_minor))
            for note in notes
            if vocabulary.part_names[note.part] == name and note.tick < plan.ticks
        ]
        for name in plan.restated
    }


def _fill_gap(writer: Writer, gap: range, demands: Sequence[Demands]) -> Writer:
    """The candidate under which the kept notes beside it, and in the bar after, are likeliest."""
    ranked = []
    for _ in range(GAP_CANDIDATES):
        candidate = writer.fork()
        for index in gap:
            candidate = _best_bar(candidate, index, demands[index])
        onward = candidate.fork()
        if gap.stop < len(demands) and demands[gap.stop].kept:
            onward.write_bar(gap.stop, demands[gap.stop])
        ranked.append((onward.kept_log_probability, candidate))
    return max(ranked, key=lambda entry: entry[0])[1]


def _best_bar(writer: Writer, index: int, demands: Demands) -> Writer:
    plan = writer.stream.plans[index]
    opens = plan.starts_section and (plan.likeness.reprise or 0) < 0.4
    tried = []
    for _ in range(OPENING_CANDIDATES if opens else CANDIDATES):
        candidate = writer.fork()
        candidate.write_bar(index, demands)
        notes = candidate.stream.notes(index)
        faults = _faults(notes, plan, writer.stream.vocabulary, writer.sampling)
        if faults < GOOD_ENOUGH_FAULTS and not opens:
            return candidate
        tried.append((faults, candidate))
    return min(tried, key=lambda entry: entry[0])[1]


def _faults(notes: Notes, plan: BarPlan, vocabulary: Vocabulary, sampling: Sampling) -> float:
    """0 for a clean bar: shares of clashing ticks, of stray notes, and of notes off the chord."""
    pitched = [note for note in notes if not vocabulary.parts[note.part].percussive]
    if not pitched:
        return 0.0
    sounding = [0] * TICKS_PER_BAR
    stray = off_chord = 0
    for note in pitched:
        for tick in range(note.tick, min(note.tick + DURATION_TICKS[note.duration], plan.ticks)):
            sounding[tick] |= 1 << note.pitch % 12
        if note.pitch % 12 not in chord_tones(plan.chord_at(note.tick)):
            off_chord += 1
            stray += note.pitch % 12 not in MAJOR_SCALE
    clashes = sum(bool(classes & (classes >> 1 | classes << 11)) for classes in sounding)
    return clashes / plan.ticks + (sampling.stray_penalty * stray + 0.25 * off_chord) / len(pitched)

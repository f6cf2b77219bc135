"""Writing a whole cue: each bar copies what it restates, and samples the rest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.composer.bar_by_bar.bar_sampler import BarSampler, playable_pitches
from vbgm.composer.bar_by_bar.constraints import PartNotes, constraints_for
from vbgm.cue.brief import Brief
from vbgm.cue.plan import BUILD_SLACK, BarPlan, Closeness, density_slack
from vbgm.cue.sheet import CueSheet
from vbgm.models.model import Model
from vbgm.models.sampling import Sampling
from vbgm.models.tokens.stream import Notes, Stream
from vbgm.models.tokens.vocabulary import Conditions, GridNote, Part
from vbgm.music.harmony import folded, in_other_mode
from vbgm.support.progress import Progress

# The network hears this many kept bars before one that it writes. Echoes recall the earlier ones.
HEARD_BARS = 8


def write_bars(
    sheet: CueSheet,
    model: Model,
    kept: Sequence[PartNotes],
    *,
    brief: Brief,
    sampling: Sampling,
    rng: np.random.Generator,
    progress: Progress,
) -> list[list[GridNote]]:
    """The notes of each bar of the sheet, in the home key, around those in `kept`."""
    vocabulary, plans = model.vocabulary, sheet.bars
    scenes = [sheet.scene_of(index) for index in range(len(plans))]
    styles = [
        Conditions(scene.genre, bar.bpm, scene.key.minor, bar.swing_ticks if bar.swing else 0)
        for scene, bar in zip(scenes, sheet.tempo_map.played, strict=True)
    ]
    known = {index: [n for notes in bar.values() for n in notes] for index, bar in enumerate(kept)}
    stream = Stream(vocabulary, styles, plans, known)
    if not any(vocabulary.genre_value(style.genre) for style in styles):
        sampling = replace(sampling, guidance=0)
    sampler = BarSampler(model, stream, control=brief.control, sampling=sampling, rng=rng)
    is_open = [not bar.keys() >= {*plan.parts} for plan, bar in zip(plans, kept, strict=True)]
    # What later bars follow: a bar's notes, without what its own accents added to a copy.
    patterns: list[PartNotes] = []

    for index, plan in enumerate(plans):
        progress("Composing", index / len(plans))
        if not any(is_open[index : index + HEARD_BARS + 1]):
            stream.skip_bar(known[index])
            patterns.append(kept[index])
            continue
        semitones = scenes[index].key.semitones_from_home
        followed = {}
        for part in vocabulary.parts:
            own = plan.plan_of(part.name)
            if part.name not in plan.parts or part.name in kept[index] or own.source is None:
                continue
            minors = (styles[own.source].minor, styles[index].minor)
            followed[part.name] = _copied(
                patterns[own.source].get(part.name, ()), part, plan, semitones, minors
            )
            # A revision may have given the source other chords since this bar was planned.
            if not (part.percussive or _same_chords(plans[own.source], plan, minors)):
                plan = plan.with_part(replace(own, closeness=min(own.closeness, Closeness.NEARLY)))
        opens = not index or not plans[index - 1].parts or plans[index - 1].final
        slack = density_slack(brief.control)
        slack = min(slack, BUILD_SLACK) if scenes[index].build else slack
        bar = constraints_for(plan, vocabulary, kept[index], followed, slack, opens=opens)
        sampler.write_bar(bar, styles[index], semitones)
        written = stream.notes(index)
        patterns.append(
            {
                name: followed[name]
                if name in followed and bar.plan.plan_of(name).closeness == Closeness.EXACT
                else [note for note in written if note.part == part]
                for part, name in enumerate(vocabulary.part_names)
            }
        )
    return [stream.notes(index) for index in range(len(plans))]


def _same_chords(source: BarPlan, plan: BarPlan, minors: tuple[bool, bool]) -> bool:
    if minors[0] == minors[1]:
        return source.harmony == plan.harmony
    return plan.harmony == tuple(each.in_other_mode(to_minor=minors[1]) for each in source.harmony)


def _copied(
    notes: Notes, part: Part, plan: BarPlan, semitones: int, minors: tuple[bool, bool]
) -> list[GridNote]:
    """Another bar's notes in this one's length, mode and range. `minors` has both their modes."""
    playable, copies = playable_pitches(part, semitones), {}
    for note in notes:
        pitch = note.pitch
        if not part.percussive:
            pitch = pitch if minors[0] == minors[1] else in_other_mode(pitch, to_minor=minors[1])
            pitch = folded(pitch, playable[0], playable[-1])
        if note.tick < plan.ticks and pitch in playable:
            copies[note.tick, pitch] = note if pitch == note.pitch else note._replace(pitch=pitch)
    return list(copies.values())

"""The composer's stage: a cue sheet in, a score out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from vbgm.composer.bar_by_bar.bars import write_bars
from vbgm.composer.development import develop
from vbgm.composer.figures.percussion import with_rolls
from vbgm.composer.note_ends import merge_notes
from vbgm.composer.performance import Performer
from vbgm.composer.themes.originality import longest_shared_run
from vbgm.composer.tracks import choose_sounds, finished_track
from vbgm.composer.tune import tune_notes
from vbgm.composer.voicing import clear_of_no_chords, on_its_chords
from vbgm.cue.brief import Brief
from vbgm.cue.parts import casting
from vbgm.cue.score import Score, Track
from vbgm.cue.sheet import CueSheet
from vbgm.models.model import Model
from vbgm.models.sampling import Sampling, usual_sampling
from vbgm.models.tokens.scores import grid_notes
from vbgm.models.tokens.vocabulary import GridNote
from vbgm.music.notes import Note
from vbgm.support.progress import Progress, no_progress


@dataclass(frozen=True)
class KeptBar:
    """What one bar takes over from an earlier take."""

    written: Mapping[str, Sequence[GridNote]] = field(default_factory=dict)
    """The model's parts that are not composed again, with their notes."""
    played: Mapping[str, Sequence[Note]] = field(default_factory=dict)
    """The instruments that are not performed again either, with their notes."""


@dataclass(frozen=True)
class KeptNotes:
    """What a new score takes over from an earlier one."""

    bars: Mapping[int, KeptBar] = field(default_factory=dict)
    sounds: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """By instrument and genre."""
    tracks: Mapping[str, Track] = field(default_factory=dict)
    """Earlier tracks on the same bars. One stays whole if its notes and sounds do."""


NOTHING = KeptNotes()


def compose(
    sheet: CueSheet,
    model: Model,
    brief: Brief,
    *,
    kept: KeptNotes = NOTHING,
    sampling: Sampling | None = None,
    progress: Progress = no_progress,
) -> Score:
    """Write the notes that the sheet plans, around any that are kept, and play them.

    1. Put the user's tune into the bars that state it (`tune`).
    2. Write each theme and each part's figure once, and develop them on the sixteenth grid, at the
       planned density and with the planned accents (`development`). A model of the paper's own
       design samples every bar in turn instead (`bar_by_bar`).
    3. Under the user's chords or tune, move the accompaniment onto the chords (`voicing`).
    4. Play the grid in its key, with dynamics, swing and human timing (`performance`).
    5. End notes at stops and closing chords (`note_ends`), and give each part its sound, pedal and
       swells (`tracks`).

    Example:
        >>> from vbgm import pipeline
        >>> from vbgm.cue.analysis import Analysis
        >>> brief, model = pipeline.resolve_brief(Brief(instruments=("piano", "bass"), seed=1))
        >>> sheet = pipeline.plan_cue(Analysis(8), brief, model, seed=1)
        >>> [track.name for track in compose(sheet, model, brief).tracks]
        ['bass', 'piano']
    """
    vocabulary = model.vocabulary
    sampling = sampling or usual_sampling(vocabulary)
    sound_rng, note_rng, touch_rng = np.random.default_rng(brief.seed).spawn(3)
    bars = [kept.bars.get(index, KeptBar()) for index in range(len(sheet.bars))]
    lead = vocabulary.part_names[vocabulary.lead]
    tune = tune_notes(brief.tune, sheet, brief.chords) if brief.tune else {}
    written = [dict(bar.written) for bar in bars]
    for index, notes in tune.items():
        semitones = sheet.scene_of(index).key.semitones_from_home
        written[index].setdefault(
            lead, grid_notes(notes, lead, vocabulary, sheet.tempo_map, semitones)
        )
    grid = (write_bars if model.bar_by_bar else develop)(
        sheet,
        model,
        written,
        brief=brief,
        sampling=sampling,
        rng=note_rng,
        progress=progress,
    )
    for index, plan in enumerate(sheet.bars):
        if brief.chords or plan.users_chords or plan.tune_bars:
            grid[index] = on_its_chords(grid[index], plan, vocabulary)

    performer = Performer(sheet, grid, vocabulary, touch_rng, sustains=model.bar_by_bar)
    fresh: dict[str, list[Note]] = {name: [] for name in sheet.instruments}
    for index, (plan, bar) in enumerate(zip(sheet.bars, bars, strict=True)):
        cast = casting(sheet.scene_of(index).instruments)
        for role in plan.parts:
            if (name := cast.get(role, role)) not in bar.played:
                given = tune.get(index) if role == lead else None
                played = performer.play(index, role, name, given)
                if role == "drums" and sheet.scene_of(index).style.writing.rolls:
                    played = with_rolls(played, index, sheet.tempo_map)
                fresh[name] += clear_of_no_chords(played, role, index, sheet)

    sounds = choose_sounds(sheet, brief, kept.sounds, sound_rng)
    tracks = []
    for name in sheet.instruments:
        part = vocabulary.parts[vocabulary.part_names.index(name)]
        old = [note for bar in bars for note in bar.played.get(name, ())]
        merged = merge_notes(part, fresh[name], old, sheet)
        tracks.append(finished_track(part, merged, sounds[name], sheet, kept.tracks.get(name)))
    return Score(tuple(tracks), longest_shared_run(grid, sheet.bars, model))

"""The composer's stage: a cue sheet in, a score out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from vbgm.composer.performance import perform
from vbgm.composer.sampling import BAND_SAMPLING, CHIP_SAMPLING, Sampling
from vbgm.composer.search import write_bars
from vbgm.composer.sounds import choose_program
from vbgm.composer.tidying import tidy
from vbgm.cue.score import Score, Track
from vbgm.cue.sheet import CueSheet
from vbgm.models.model import Model
from vbgm.models.tokens.scores import grid_notes
from vbgm.models.tokens.vocabulary import NES
from vbgm.music.notes import Note
from vbgm.progress import Progress, no_progress


@dataclass(frozen=True)
class Inheritance:
    """What a new score takes over from an earlier one."""

    notes: Mapping[int, Mapping[str, Sequence[Note]]] = field(default_factory=dict)
    """By bar and part. A part that is listed with no notes stays silent."""
    programs: Mapping[str, int] = field(default_factory=dict)


NOTHING = Inheritance()


def compose(
    sheet: CueSheet,
    model: Model,
    *,
    seed: int,
    control: float,
    inherited: Inheritance = NOTHING,
    sampling: Sampling | None = None,
    progress: Progress = no_progress,
) -> Score:
    """Write the notes that the sheet plans, around any that are inherited."""
    vocabulary, semitones = model.vocabulary, sheet.key.semitones_from_home
    sampling = sampling or (CHIP_SAMPLING if vocabulary.parts == NES else BAND_SAMPLING)
    sound_rng, note_rng, touch_rng = np.random.default_rng(seed).spawn(3)
    kept = [inherited.notes.get(index, {}) for index in range(len(sheet.bars))]
    on_grid = [
        {
            name: grid_notes(notes, name, vocabulary, sheet.tempo_map, semitones)
            for name, notes in bar.items()
        }
        for bar in kept
    ]
    bars = write_bars(
        sheet, model, on_grid, control=control, sampling=sampling, rng=note_rng, progress=progress
    )
    performed = perform(sheet, bars, vocabulary, touch_rng)

    tracks = []
    for name in sheet.instruments:
        part = vocabulary.parts[vocabulary.part_names.index(name)]
        fresh = [
            n
            for notes, bar in zip(performed[name], kept, strict=True)
            if name not in bar
            for n in notes
        ]
        notes = tidy(part, fresh, [note for bar in kept for note in bar.get(name, ())], sheet)
        program = inherited.programs.get(name, choose_program(sheet.genre, name, sound_rng))
        tracks.append(Track(name, program, part.percussive, notes))
    return Score(tuple(tracks))

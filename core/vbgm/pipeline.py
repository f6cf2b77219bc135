"""The only place that joins the stages: vision, spotting, the composer and export."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vbgm.audio.soundfonts import find_soundfont
from vbgm.composer.compose import compose
from vbgm.cue.brief import MAX_SEED, Brief
from vbgm.cue.checks import check_rhythm
from vbgm.cue.moods import MOODS
from vbgm.cue.parts import CHIP_ROLES
from vbgm.cue.rhythm import Rhythm
from vbgm.cue.score import Cue
from vbgm.cue.sheet import ANY_GENRE
from vbgm.errors import InputError, choose
from vbgm.export.files import write_files
from vbgm.export.layers import stinger_brief
from vbgm.export.report import summary
from vbgm.job import Job, Picture, Take
from vbgm.limits import MAX_DURATION_DRIFT_SECONDS
from vbgm.media.file import HostFrames, MediaFile
from vbgm.models.model import Model, load_model
from vbgm.progress import Progress, no_progress
from vbgm.revision.notes import all_but, what_still_fits
from vbgm.revision.sheet import MIX_OPTIONS, respot
from vbgm.spotting.spot import spot
from vbgm.vision.footage import Footage, watch_frames, watch_video

# Seeds that are drawn for the user are short enough to type again.
_DRAWN_SEEDS = 100_000


def watch(picture: Picture, progress: Progress = no_progress) -> Footage:
    """The vision stage, for any form of picture."""
    if isinstance(picture, MediaFile):
        return watch_video(picture, progress)
    if isinstance(picture, HostFrames):
        return watch_frames(picture, progress)
    check_rhythm(picture)
    return Footage(picture)


def analyse(picture: Picture, progress: Progress = no_progress) -> Rhythm:
    """Find a picture's rhythm."""
    return watch(picture, progress).rhythm


def settle(brief: Brief) -> tuple[Brief, Model]:
    """Load the brief's model, check its names against that, and draw a seed if it has none."""
    model = load_model(brief.model)
    vocabulary = model.vocabulary
    instruments = {choose("instrument", name, vocabulary.part_names) for name in brief.instruments}
    genres = (*vocabulary.genres, ANY_GENRE)
    settled = replace(
        brief,
        genre=None if brief.genre is None else choose("genre", brief.genre, genres),
        mood=None if brief.mood is None else choose("mood", brief.mood, MOODS),
        instruments=tuple(name for name in vocabulary.part_names if name in instruments),
        seed=secrets.randbelow(_DRAWN_SEEDS) if brief.seed is None else brief.seed,
    )
    return settled, model


def score(rhythm: Rhythm, brief: Brief, progress: Progress = no_progress) -> Cue:
    """Spot and compose."""
    brief, model = settle(brief)
    seed = brief.seed or 0
    sheet = spot(rhythm, brief, model, seed=seed, progress=progress)
    notes = compose(sheet, model, seed=seed, control=brief.control, progress=progress)
    return Cue(model.hash, rhythm, brief, sheet, notes)


def revise(
    cue: Cue,
    brief: Brief,
    *,
    rhythm: Rhythm | None = None,
    bars: Sequence[int] = (),
    parts: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Cue:
    """Compose the chosen bars and parts again, or follow a changed brief or picture.

    Options that come with chosen bars or parts hold for those alone, and the cue keeps its own.
    """
    if not set(cue.sheet.instruments) <= set(load_model(brief.model).vocabulary.part_names):
        raise InputError(
            f"the model {brief.model} does not have this cue's instruments;"
            f" revise it with {cue.brief.model}, or score the video again"
        )
    brief, model = settle(brief)
    seed, rhythm = brief.seed or 0, rhythm or cue.rhythm
    chosen_bars = _played_bars(cue, bars) if bars or parts else None
    sheet = respot(
        cue,
        rhythm,
        brief,
        model,
        seed=seed,
        bars=chosen_bars,
        parts=[name.lower() for name in parts],
        progress=progress,
    )
    if chosen_bars is not None:
        chosen_parts = [choose("part", name, sheet.instruments) for name in parts]
        inherited = all_but(cue, sheet, chosen_bars, chosen_parts or sheet.instruments)
    elif sheet is not cue.sheet:
        inherited = what_still_fits(cue, sheet, model.vocabulary)
    else:
        return replace(cue, brief=replace(brief, seed=cue.brief.seed))
    notes = compose(
        sheet, model, seed=seed, control=brief.control, inherited=inherited, progress=progress
    )
    if chosen_bars is not None:
        lasting = {name: getattr(brief, name) for name in ("seed", "model", *MIX_OPTIONS)}
        brief = replace(cue.brief, **lasting)
        sheet = replace(sheet, genre=cue.sheet.genre, mood=cue.sheet.mood)
    return Cue(model.hash, rhythm, brief, sheet, notes)


def run(job: Job, folder: Path, progress: Progress = no_progress) -> Iterator[Take]:
    """Do a job, watching its picture once for all its takes."""
    brief = None if job.brief is None else settle(job.brief)[0]
    soundfont = None if _for_chip(job) else find_soundfont(job.soundfont)
    footage = None if job.picture is None else watch(job.picture, progress)
    for number, cue in enumerate(_cues(job, brief, footage, progress)):
        (folder / str(number)).mkdir()
        files, notes = write_files(
            cue,
            folder / str(number),
            job.formats,
            video=job.picture if isinstance(job.picture, MediaFile) else None,
            thumbnails=footage.thumbnails if footage else (),
            soundfont=soundfont,
            progress=progress,
            stinger=score(*stinger_brief(cue)) if "layers" in job.formats else None,
        )
        yield Take(files, "\n".join([summary(cue), *notes, *(footage.warnings if footage else ())]))


def _for_chip(job: Job) -> bool:
    if job.brief is None:
        return job.cue is not None and job.cue.score.for_chip
    return set(load_model(job.brief.model).vocabulary.part_names) <= CHIP_ROLES.keys()


def _cues(
    job: Job, brief: Brief | None, footage: Footage | None, progress: Progress
) -> Iterator[Cue]:
    rhythm = footage.rhythm if footage else None
    if brief is None:
        assert job.cue is not None
        made_for = job.cue.rhythm.duration_seconds
        if rhythm and abs(rhythm.duration_seconds - made_for) > MAX_DURATION_DRIFT_SECONDS:
            raise InputError(
                f"the cue is for a picture of {made_for:.2f} s, and this one lasts"
                f" {rhythm.duration_seconds:.2f} s; refit it with vbgm revise --video"
            )
        yield job.cue
        return
    for take in range(job.takes):
        seeded = replace(brief, seed=((brief.seed or 0) + take) % (MAX_SEED + 1))
        if job.cue is not None:
            yield revise(
                job.cue, seeded, rhythm=rhythm, bars=job.bars, parts=job.parts, progress=progress
            )
        elif rhythm is not None:
            yield score(rhythm, seeded, progress)


def _played_bars(cue: Cue, numbers: Sequence[int]) -> set[int]:
    """Bar numbers as indices into the sheet; all of them if there are none."""
    first = cue.sheet.tempo_map.lead_in_bars + 1
    played = range(first, first + len(cue.sheet.bars))
    if outside := [number for number in numbers if number not in played]:
        raise InputError(
            f"there is no bar {outside[0]}: the music has bars {played[0]} to {played[-1]}"
        )
    return {number - first for number in numbers or played}

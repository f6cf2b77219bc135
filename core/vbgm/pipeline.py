"""A job, run through the stages: vision, spotting, the composer, audio and exporting.

For a revision, `vbgm.revision.policy` runs spotting and the arranger itself, since it has to say
what stays between their steps.
"""

import secrets
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from vbgm.audio.mix.voices import OwnVoices
from vbgm.audio.soundfonts import find_soundfont
from vbgm.composer.arranger.arrange import arrange
from vbgm.composer.compose import compose
from vbgm.composer.taken.theme import theme_of
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import DRAWN_SEEDS, MAX_SEED, Brief
from vbgm.cue.checks import check_analysis
from vbgm.cue.fit import with_true_fit
from vbgm.cue.names import with_known_names
from vbgm.cue.options import fields_that_redo
from vbgm.cue.parts import is_chip
from vbgm.cue.placed import Placed
from vbgm.cue.prompted import prompted_fields, with_fields_of, with_prompt
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet
from vbgm.cue.taken_theme import TakenTheme
from vbgm.exporting.choices import unseen_lines
from vbgm.exporting.files import AUDIBLE, wav_format, write_files
from vbgm.exporting.pieces import PIECES, pieces_of
from vbgm.exporting.report import summary
from vbgm.job import Job, Picture, Take
from vbgm.media.file import HostFrames, MediaFile
from vbgm.models.model import Model, load_model
from vbgm.models.sampling import usual_sampling
from vbgm.revision.attempts import until_new
from vbgm.revision.locks.bookkeeping import with_only_locks_changed
from vbgm.revision.policy import Revision, plan_revision
from vbgm.spotting.chip_choice import with_model_chosen
from vbgm.spotting.spot import spot
from vbgm.support.arrays import reuse_freed_memory
from vbgm.support.errors import InputError
from vbgm.support.limits import MAX_DURATION_DRIFT_SECONDS
from vbgm.support.progress import Progress, no_progress
from vbgm.support.threads import one_blas_thread
from vbgm.vision.cache import remembered_footage, remembered_sightings
from vbgm.vision.footage import Footage

# Composing this much music takes twice as long as starting another process to share it. With its
# audio, a take is the second figure times the work.
_MIN_SHARED_SECONDS, _AUDIO_EFFORT = 100.0, 3
# Two themes of eight bars, and a phrase in which to close.
_WHOLE_THEME_BARS = 21


@one_blas_thread()
def watch(picture: Picture, progress: Progress = no_progress, *, sight: bool = False) -> Footage:
    """The vision stage, for any form of picture. With `sight` it also finds what that shows."""
    if isinstance(picture, Analysis):
        check_analysis(picture)
        return Footage(picture)
    footage = remembered_footage(picture, progress)
    sightings = remembered_sightings(picture, footage, progress) if sight else ()
    return replace(footage, analysis=replace(footage.analysis, sightings=sightings))


def analyse(picture: Picture, progress: Progress = no_progress, *, sight: bool = True) -> Analysis:
    """Find a picture's rhythm, and what it shows if sight's model is installed."""
    return watch(picture, progress, sight=sight).analysis


def resolve_brief(brief: Brief, cue: Cue | None = None) -> tuple[Brief, Model]:
    """Load the brief's model, check its names against that, and draw a seed if it has none.

    The model must also have the instruments of a `cue` that is to be revised.
    """
    if cue and cue.score.for_chip and brief.is_open("model"):
        brief = brief.with_given(model=cue.brief.model)
    model = load_model(brief.model)
    if cue and not set(cue.sheet.instruments) <= set(model.vocabulary.part_names):
        raise InputError(
            f"the model {brief.model} does not have this cue's instruments;"
            f" revise it with {cue.brief.model}, or score the video again"
        )
    named = with_known_names(brief, model.vocabulary.part_names, model.vocabulary.genres)
    if brief.theme and model.bar_by_bar:
        raise InputError(f"the model {brief.model} writes bar by bar, so it cannot take a theme")
    seed = secrets.randbelow(DRAWN_SEEDS) if brief.seed is None else brief.seed
    return replace(named, seed=seed), model


@one_blas_thread()
def plan_cue(
    analysis: Analysis, brief: Brief, model: Model, *, seed: int, progress: Progress = no_progress
) -> CueSheet:
    """Spot and arrange, which settles all but the notes."""
    outline = spot(analysis, brief, model, seed=seed, progress=progress)
    return arrange(outline, model, brief, seed=seed)


def score(analysis: Analysis, brief: Brief, progress: Progress = no_progress) -> Cue:
    """Spot and compose."""
    given, model = resolve_brief(with_model_chosen(brief, analysis))
    brief = with_prompt(given, model.vocabulary.part_names)
    sheet = plan_cue(analysis, brief, model, seed=brief.seed or 0, progress=progress)
    if brief.bar_count:
        analysis = Analysis(sheet.scenes[-1].end_seconds)
    notes = compose(sheet, model, brief, progress=progress)
    return with_true_fit(Cue(model.hash, analysis, given, sheet, notes))


def take_theme(cue: Cue) -> TakenTheme:
    """A cue's theme. What the cue was too short or too talked over to play is written once, here.

    It has the cue's own seed, so every cue that takes this theme gets the same.
    """
    if (theme := theme_of(cue)).is_whole or theme.tune:
        return theme
    model = _shipped_model(theme)
    brief = Brief(theme=theme, bar_count=_WHOLE_THEME_BARS, model=model, seed=cue.brief.seed or 0)
    return replace(theme, bars=theme_of(score(Analysis(1.0), brief)).bars)


def score_pieces(cue: Cue, formats: Collection[str]) -> dict[str, Cue]:
    """The short pieces on a cue's theme that these formats have, by name."""
    if PIECES.keys().isdisjoint(formats):
        return {}
    theme = take_theme(cue)
    model = _shipped_model(theme) if load_model(cue.brief.model).bar_by_bar else cue.brief.model
    return {name: score(*each) for name, each in pieces_of(cue, theme, formats, model).items()}


def _shipped_model(theme: TakenTheme) -> str:
    return "nes" if theme.for_chip else "band"


@one_blas_thread()
def revise(
    cue: Cue,
    brief: Brief,
    *,
    analysis: Analysis | None = None,
    bars: Sequence[int] = (),
    parts: Sequence[str] = (),
    placed: Placed | None = None,
    progress: Progress = no_progress,
) -> tuple[Cue, list[str]]:
    """Compose the chosen bars and parts again, or follow a changed brief or picture.

    Returns the new cue, and lines that say what changed.
    """
    brief, model = resolve_brief(brief, cue)
    same_bars = not (bars or parts) and analysis in (None, cue.rhythm)
    if same_bars and (done := with_only_locks_changed(cue, brief)):
        return done
    if analysis == cue.rhythm and cue.rhythm.sightings:
        analysis = cue.rhythm
    # A prompt that comes with chosen bars is for those alone, as the options for a scene are.
    given = with_fields_of(brief, cue.brief, fields_that_redo("scene") if bars else ())
    names = model.vocabulary.part_names
    cue = replace(cue, brief=with_prompt(cue.brief, names))
    brief = brief.with_given(**prompted_fields(brief, given.prompt, names))

    def attempt(seeded: Brief, temperature: float) -> tuple[Cue, Revision]:
        plan = plan_revision(
            cue,
            seeded,
            analysis or cue.rhythm,
            model,
            bars=bars,
            parts=parts,
            placed=placed or Placed(),
            progress=progress,
        )
        sampling = replace(usual_sampling(model.vocabulary), temperature=temperature)
        # What is redone on a theme keeps its tune, and has new figures, as a later approach does.
        asked = replace(plan.brief, approach=2) if bars or parts else plan.brief
        notes = compose(
            plan.sheet, model, asked, kept=plan.kept, sampling=sampling, progress=progress
        )
        return with_true_fit(Cue(model.hash, plan.analysis, plan.brief, plan.sheet, notes)), plan

    revised, changes = until_new(cue, brief, attempt, redo=bool(bars or parts))
    filled = list(prompted_fields(given, given.prompt, names))
    return replace(revised, brief=with_fields_of(revised.brief, given, filled)), changes


def run(job: Job, folder: Path, progress: Progress = no_progress) -> Iterator[Take]:
    """Do a job, watching its picture once for all its takes."""
    reuse_freed_memory()
    if job.brief:
        brief = job.brief if job.cue else with_model_chosen(job.brief)
        job = replace(job, brief=resolve_brief(brief, job.cue)[0])
    job = replace(job, soundfont=None if _for_chip(job) else find_soundfont(job.soundfont))
    if isinstance(job.picture, MediaFile) and (asked := job.brief or (job.cue and job.cue.brief)):
        tracks = asked.audio_tracks or job.picture.audio_tracks
        job = replace(job, picture=replace(job.picture, audio_tracks=tracks))
    sight = job.brief is not None and job.brief.needs_sight
    footage = None if job.picture is None else watch(job.picture, progress, sight=sight)
    if footage and isinstance(job.picture, HostFrames):
        job = replace(job, picture=footage.analysis)
    count, work = job.takes if job.brief else 1, partial(_take, job, footage, folder, OwnVoices())
    analysis = footage.analysis if footage else job.cue.rhythm if job.cue else None
    assert analysis is not None
    effort = (count - 1) * analysis.duration_seconds
    effort *= 1 if AUDIBLE.isdisjoint(job.formats) else _AUDIO_EFFORT
    if effort >= _MIN_SHARED_SECONDS:
        from vbgm.support.processes import shared

        yield from shared(work, count, progress)
    else:
        yield from (work(number, progress) for number in range(count))


def _take(
    job: Job,
    footage: Footage | None,
    folder: Path,
    voices: OwnVoices,
    number: int,
    progress: Progress,
) -> Take:
    cue, changes = _cue(job, footage.analysis if footage else None, number, progress)
    (folder / str(number)).mkdir()
    files, notes = write_files(
        cue,
        folder / str(number),
        job.formats,
        video=job.picture if isinstance(job.picture, MediaFile) else None,
        thumbnails=footage.thumbnails if footage else (),
        origin_seconds=footage.origin_seconds if footage else 0.0,
        soundfont=None if cue.score.for_chip else job.soundfont,
        progress=progress,
        pieces=score_pieces(cue, job.formats),
        title=job.title,
        voices=voices,
        # Most of a batch of takes are never revised.
        cached=job.cached and not number,
        form=wav_format(footage.analysis if footage else cue.rhythm, cue.brief, job.bit_depth),
    )
    warnings = footage.warnings if footage else ()
    lines = [summary(cue), *changes, *notes, *warnings]
    return Take(files, "\n".join(lines), None if job.formats else cue)


def _for_chip(job: Job) -> bool:
    if job.brief is None:
        return job.cue is not None and job.cue.score.for_chip
    return is_chip(load_model(job.brief.model).vocabulary.part_names)


def _cue(
    job: Job, analysis: Analysis | None, number: int, progress: Progress
) -> tuple[Cue, list[str]]:
    if job.brief is None:
        assert job.cue is not None
        made_for = job.cue.rhythm.duration_seconds
        if analysis and abs(analysis.duration_seconds - made_for) > MAX_DURATION_DRIFT_SECONDS:
            raise InputError(
                f"the cue is for a picture of {made_for:.2f} s, and this one lasts"
                f" {analysis.duration_seconds:.2f} s; refit it with vbgm revise --video"
            )
        return job.cue, []
    brief = replace(job.brief, seed=((job.brief.seed or 0) + number) % (MAX_SEED + 1))
    if job.cue is None:
        assert analysis is not None
        approach = brief.approach or (number + 1 if number else None)
        cue = score(analysis, replace(brief, approach=approach), progress)
        return cue, unseen_lines(cue)
    return revise(
        job.cue,
        brief,
        analysis=analysis,
        bars=job.bars,
        parts=job.parts,
        placed=job.placed,
        progress=progress,
    )

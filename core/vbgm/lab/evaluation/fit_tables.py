"""How well cues fit their pictures, and what a closer fit costs the music."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path

from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.lab.evaluation.control import control_errors
from vbgm.lab.evaluation.measures import MEASURE_TITLES, measure_cells
from vbgm.lab.evaluation.pieces import cue_piece
from vbgm.lab.evaluation.survey import MIN_MUSIC_SECONDS
from vbgm.lab.evaluation.sync import cuts_heard
from vbgm.lab.evaluation.tables import row

CONTROL_DEGREES = (0.0, 0.3, 0.7, 1.0)

Rhythms = Mapping[str, Analysis]
Labels = Mapping[str, Sequence[float]]


def control_table(
    rhythms: Rhythms, labels: Labels, brief: Brief, soundfont: Path | None
) -> Iterator[str]:
    """At each control degree: the paper's errors, cuts heard, and the longer clips' music."""
    vocabulary = pipeline.resolve_brief(brief)[1].vocabulary
    yield row("Control", ("density", "strength", "time", "heard", *MEASURE_TITLES))
    for control in CONTROL_DEGREES:
        cues = {
            name: pipeline.score(analysis, replace(brief, control=control, duck=False, seed=seed))
            for seed, (name, analysis) in enumerate(rhythms.items())
        }
        errors = control_errors(list(cues.values()), vocabulary)
        cut = [name for name in cues if labels.get(name)]
        heard = [each for name in cut for each in cuts_heard(cues[name], labels[name], soundfont)]
        long = [cue for cue in cues.values() if cue.rhythm.duration_seconds >= MIN_MUSIC_SECONDS]
        music = measure_cells([cue_piece(cue, vocabulary) for cue in long]) if long else []
        share = f"{sum(heard) / len(heard):.0%}" if heard else "no cuts"
        yield row(f"C = {control:g}", (*astuple(errors), share, *music))


def sync_table(
    rhythms: Rhythms, labels: Labels, brief: Brief, soundfont: Path | None, seeds: int
) -> Iterator[str]:
    """Cuts heard, without ducking, for each clip that has any."""
    everything = []
    yield f"Cuts heard, with {soundfont.name if soundfont else 'our own instruments'}"
    for name, analysis in rhythms.items():
        if cuts := labels.get(name):
            cues = [
                pipeline.score(analysis, replace(brief, duck=False, seed=seed))
                for seed in range(seeds)
            ]
            heard = [each for cue in cues for each in cuts_heard(cue, cuts, soundfont)]
            everything += heard
            yield f"  {name:<32}{sum(heard):4} of {len(heard)}"
    share = sum(everything) / max(len(everything), 1)
    yield f"  {'all':<32}{sum(everything):4} of {len(everything)}, {share:.0%}"

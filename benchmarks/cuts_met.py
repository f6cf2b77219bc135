"""Cuts that a note meets, on a beat or an eighth: labelled ones, or those of made-up edits.

python -m benchmarks.cuts_met --clips CLIPS LABELS.tsv [STYLE ...]
python -m benchmarks.cuts_met --edits 30 [STYLE ...]

A style is GENRE, GENRE:MOOD, or `auto` for no options. `vbgm.lab.evaluation.sync` has the measure.
The other columns say what it cost: how far the tempo moves from one bar of a scene to the next,
before any slowing at the end.
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.clips import rhythms_of
from vbgm import pipeline
from vbgm.cue.analysis import MOTION_RATE_HZ, Analysis, Cut, Speech
from vbgm.cue.brief import Brief
from vbgm.cue.sheet import CueSheet
from vbgm.lab.evaluation.sync import cuts_met, read_cut_labels
from vbgm.spotting.endings import SLOWING

STYLES = ("auto", "solo-piano", "ambient", "pop", "rock", "electronic", "lofi", "cinematic:epic")
FRAME_RATE = 25

Edit = tuple[Analysis, Sequence[float]]


def made_up_edit(seed: int) -> Edit:
    """From 10 to 60 s of shots with log-normal lengths, whose median is from 1 to 5 s.

    One edit in three is talked over.
    """
    rng = np.random.default_rng(seed)
    seconds = round(rng.uniform(10, 60))
    frames = np.ceil(FRAME_RATE * 5 ** rng.random() * rng.lognormal(0, 0.6, 100)).cumsum()
    times = [at for at in (frames / FRAME_RATE).tolist() if at < seconds]
    motion = (float(rng.lognormal(-3, 1.2)),) * (MOTION_RATE_HZ * seconds)
    cuts = tuple(Cut(at, rng.uniform(0.2, 0.9)) for at in times)
    speech = (Speech(0, seconds, -20),) * (seed % 3 == 0)
    brightness = rng.uniform(0.2, 0.6)
    analysis = Analysis(seconds, FRAME_RATE, motion, (), cuts, brightness, speech=speech)
    return analysis, times


def tempo_steps(sheet: CueSheet) -> list[float]:
    """The change of tempo at each bar line within a scene, as a share of the slower tempo."""
    bars = list(zip(sheet.bars, sheet.tempo_map.played, strict=True))
    bars = bars[: -1 - len(SLOWING) * (sheet.ending == "slowing")]
    return [
        max(after.bpm / before.bpm, before.bpm / after.bpm) - 1
        for (first, before), (second, after) in pairwise(bars)
        if first.scene == second.scene
    ]


def row(style: str, edits: Sequence[Edit], seeds: int) -> str:
    """One style's figures, over every edit and seed."""
    genre, _, mood = style.removeprefix("auto").partition(":")
    met, steps = [], []
    for seed in range(seeds):
        for analysis, cuts in edits:
            cue = pipeline.score(analysis, Brief(genre=genre or None, mood=mood or None, seed=seed))
            met += cuts_met(cue, cuts)
            steps += tempo_steps(cue.sheet)
    return f"{style:<18}{len(met):6}{np.mean(met):6.0%}{np.mean(steps):11.1%}{max(steps):9.1%}"


def main() -> None:
    """Print a row for each style."""
    parser = ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--clips", nargs=2, type=Path, metavar=("CLIPS", "LABELS"))
    source.add_argument("--edits", type=int, metavar="N")
    parser.add_argument("styles", nargs="*", default=STYLES)
    parser.add_argument("--seeds", type=int, default=3, metavar="N")
    options = parser.parse_args()
    edits = [made_up_edit(seed) for seed in range(options.edits or 0)]
    if options.clips:
        folder, table = options.clips
        labels = {name: cuts for name, cuts in read_cut_labels(table).items() if cuts}
        rhythms = rhythms_of(folder / name for name in labels)
        edits = [(rhythm, labels[name]) for name, rhythm in rhythms.items()]
    print(f"{'':<18}{'cuts':>6}{'met':>6}{'mean step':>11}{'largest':>9}")
    for style in options.styles:
        print(row(style, edits, options.seeds), flush=True)


if __name__ == "__main__":
    main()

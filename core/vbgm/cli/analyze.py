"""Show a video's rhythm: its duration, cuts, motion and speech."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from vbgm.cli.options import add_option
from vbgm.cue.analysis import MOTION_RATE_HZ
from vbgm.cue.sightings import sightings_in, subject_shares
from vbgm.exporting.report import clock
from vbgm.inputs.pictures import given_picture
from vbgm.inputs.requests import engine_for
from vbgm.support.progress import progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("video", type=Path, metavar="VIDEO")
    parser.add_argument(
        "--json", action="store_true", help="print everything, for a program to read"
    )
    add_option(parser, "server")


def run(options: Namespace) -> None:
    """Analyse and print."""
    with progress_bar() as progress:
        picture = given_picture([options.video]).picture
        assert picture
        rhythm = engine_for(options.server).analyse(picture, progress)
    dissolves = [cut.seconds for cut in rhythm.cuts if cut.gradual]
    if options.json:
        fields = asdict(rhythm) | {"cuts": rhythm.hard_cut_seconds, "dissolves": dissolves}
        del fields["fingerprint"], fields["detail"], fields["shots"]
        print(
            json.dumps(
                {
                    "duration": fields.pop("duration_seconds"),
                    "motion_rate": MOTION_RATE_HZ,
                    **fields,
                }
            )
        )
        return
    speech = [f"{clock(span.start_seconds)}-{clock(span.end_seconds)}" for span in rhythm.speech]
    print(f"Duration   {clock(rhythm.duration_seconds)} at {rhythm.frame_rate:.5g} frames a second")
    speed = rhythm.mean_motion(0, rhythm.duration_seconds)
    print(f"Motion     {speed:.3f} frame heights a second, {len(rhythm.visual_beats)} visual beats")
    print("Cuts      ", ", ".join(map(clock, rhythm.hard_cut_seconds)) or "none")
    print("Dissolves ", ", ".join(map(clock, dissolves)) or "none")
    shares = subject_shares(sightings_in(rhythm, 0, rhythm.duration_seconds))
    if shares:
        print("Seen      ", max(shares, key=shares.__getitem__))
    print("Speech    ", ", ".join(speech) or "none")

"""Do a job for the Blender or REAPER adapter (see docs/architecture.md)."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("job", type=Path, metavar="JOB.json")


def run(options: Namespace) -> int:
    """Do the job, reporting through files beside it."""
    from vbgm.hosts.jobs.helper import run_job_file

    return run_job_file(options.job)

"""Which of a revision's times were given with it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Placed:
    """What the user gave with a new picture is on that picture, so no re-cut moves it.

    A time that the cue never had must be such a one. This names those that may equal the cue's own.
    """

    hits: bool = False
    marked_scenes: bool = False
    """The scenes that were read from markers."""
    last_scenes: int = 0
    """This many of the brief's scenes are laid over the others, once those have moved."""
    start: bool = False
    end: bool = False
    timeline: bool = False
    """The hits and scenes that were read from a timeline."""

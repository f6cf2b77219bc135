"""Background music for a video, composed on your own CPU."""

from vbgm.api import score
from vbgm.cue.brief import Hit
from vbgm.errors import InputError

__all__ = ["Hit", "InputError", "score"]

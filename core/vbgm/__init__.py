"""Background music for a video, composed on your own CPU."""

from vbgm.api import export, revise, score
from vbgm.cue.brief import Hit, Scene
from vbgm.errors import InputError

__all__ = ["Hit", "InputError", "Scene", "export", "revise", "score"]

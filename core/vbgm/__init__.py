"""Background music for a video, composed on your own CPU."""

# The package of the same name is imported first, or its first use would hide the function.
import vbgm.export  # noqa: F401
from vbgm.api import export, revise, score
from vbgm.cue.brief import Hit, Scene
from vbgm.errors import InputError

__all__ = ["Hit", "InputError", "Scene", "export", "revise", "score"]

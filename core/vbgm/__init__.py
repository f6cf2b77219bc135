"""Background music for a video, composed on your own CPU."""

import os

from vbgm.api import export, revise, score
from vbgm.cue.brief import Hit, Scene
from vbgm.support.errors import InputError

__all__ = ["Hit", "InputError", "Scene", "export", "revise", "score"]

# ONNX Runtime would send Microsoft a record of each run. It reads this once, when the models
# first import it, which none of the imports above do.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

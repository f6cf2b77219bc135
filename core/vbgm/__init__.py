"""Background music for a video, composed on your own CPU."""

import os
import sys

# ONNX Runtime would send Microsoft a record of each run. It reads this once, when it is imported,
# so this comes before any import that could lead there.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# gRPC's handlers for a fork can abort the program when a process is started, as macOS does by
# forking. They serve only a child that goes on using gRPC, and vbgm has none.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

from vbgm.api import export, revise, score
from vbgm.cue.brief import Hit, Scene
from vbgm.support.errors import InputError
from vbgm.support.libraries import import_quietly

__all__ = ["Hit", "InputError", "Scene", "export", "revise", "score"]

if sys.platform == "darwin":
    # The wheels of both hold FFmpeg's library for cameras, and macOS warns of crashes when it
    # loads the second copy. vbgm opens no camera, and the warning has no switch.
    import_quietly("av", "cv2")

"""ONNX Runtime sessions."""

from functools import cache
from pathlib import Path

import onnxruntime

SHIPPED = Path(__file__).parent


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    """A session on one thread: steps are too small to share out, and results stay repeatable."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


@cache
def speech_session() -> onnxruntime.InferenceSession:
    """Silero VAD 6.3, as its makers export it. Its licence lies beside it."""
    return open_session((SHIPPED / "speech" / "silero_vad_16k_sequence.onnx").read_bytes())

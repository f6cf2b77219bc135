"""ONNX Runtime sessions."""

from pathlib import Path

import onnxruntime

SHIPPED = Path(__file__).parent

# Windows builds may ignore the variable that the package sets for this.
onnxruntime.disable_telemetry_events()


def open_session(graph: bytes | Path) -> onnxruntime.InferenceSession:
    """A session on one thread: steps are too small to share out, and results stay repeatable."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

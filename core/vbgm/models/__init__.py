"""The shipped models, and running them in ONNX Runtime."""

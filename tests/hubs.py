"""A hub of the tests' own, with a small model of SigLIP's shape and random weights."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from vbgm.vision.sight.weights import PREFIX, Piece, Pin

WIDTH, INNER, TEXT_BYTES = 768, 32, 5000


@cache
def tensors():
    linear = {"mlp.fc1": (INNER, WIDTH), "mlp.fc2": (WIDTH, INNER)}
    shapes = {"embeddings.patch_embedding": (WIDTH, 3, 16, 16), "post_layernorm": (WIDTH,)}
    layer = {f"self_attn.{name}_proj": (WIDTH, WIDTH) for name in ("q", "k", "v", "out")}
    layer |= linear | {"layer_norm1": (WIDTH,), "layer_norm2": (WIDTH,)}
    head = linear | {"attention.out_proj": (WIDTH, WIDTH), "layernorm": (WIDTH,)}
    shapes |= {f"encoder.layers.0.{name}": shape for name, shape in layer.items()}
    shapes |= {f"head.{name}": shape for name, shape in head.items()}
    whole = {f"{name}.weight": shape for name, shape in shapes.items()}
    whole |= {f"{name}.bias": shape[:1] for name, shape in shapes.items()}
    whole |= {
        "embeddings.position_embedding.weight": (196, WIDTH),
        "head.probe": (1, 1, WIDTH),
        "head.attention.in_proj_weight": (3 * WIDTH, WIDTH),
        "head.attention.in_proj_bias": (3 * WIDTH,),
    }
    rng = np.random.default_rng(0)
    return {
        name: rng.normal("norm" in name and "weight" in name, 0.05, shape).astype("<f4")
        for name, shape in whole.items()
    }


@cache
def model_file():
    """The bytes of a safetensors file whose first tensor is the text half's, and their pin."""
    entries, end = {"text_model.all": {"data_offsets": [0, TEXT_BYTES]}}, TEXT_BYTES
    for name, values in tensors().items():
        entries[PREFIX + name] = {"shape": values.shape, "data_offsets": [end, end + values.nbytes]}
        end += values.nbytes
    header = json.dumps(entries).encode()
    header = len(header).to_bytes(8, "little") + header
    content = header + bytes(TEXT_BYTES) + b"".join(each.tobytes() for each in tensors().values())
    spans = range(len(header)), range(len(header) + TEXT_BYTES, len(content))
    pieces = (Piece(s, hashlib.sha256(content[s.start : s.stop]).hexdigest()) for s in spans)
    return content, Pin(*pieces)


@dataclass
class Hub:
    address: str = ""
    fault: str = ""
    """For the tensors: short, damaged or stall. For any request: silent, missing or whole."""
    requests: list = field(default_factory=list)
    stalled: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(0))
    go_on: threading.Event = field(default_factory=threading.Event)


@contextmanager
def running_hub():
    hub, (content, _) = Hub(), model_file()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            hub.requests.append((self.path, dict(self.headers)))
            first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            if hub.fault == "silent":
                hub.go_on.wait()
            body = content if hub.fault == "whole" else content[first : last + 1]
            half, fault = len(body) // 2, hub.fault if first else ""
            with suppress(OSError):
                self.send_response({"missing": 404, "whole": 200}.get(hub.fault, 206))
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body[:half])
                if fault == "stall":
                    hub.stalled.release()
                    hub.go_on.wait()
                if fault != "short":
                    self.wfile.write(body[half:][::-1] if fault == "damaged" else body[half:])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        hub.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield hub
        finally:
            hub.go_on.set()
            server.shutdown()

"""A pytest plugin that keeps every core usefully busy. It is loaded before any library is."""

import os
from pathlib import Path

# Each core has a worker of its own. The threads of NumPy and PyTorch would only fight the other
# workers, and they spin while they wait.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Without bytecode, each of the hundreds of processes that the tests start compiles vbgm again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Two processes that compile librosa's functions at once can leave numba a cache that crashes it.
_WORKER = os.environ.get("PYTEST_XDIST_WORKER", "main")
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parents[1] / ".pytest_cache" / "numba" / _WORKER)

# These have the files that take longest. They go first, so that the run ends on short ones.
LONGEST_FIRST = (
    "tests/plugins/blender",
    "tests/lab/training",
    "tests/revision",
    "tests/studio",
    "tests/exporting/audition",
    "tests/plugins",
    "tests/spotting",
    "tests/composer",
    "tests/vision",
    "tests/rpc",
    "tests/lab",
    "tests/inputs",
    "tests/exporting",
)


def pytest_collection_modifyitems(items):
    def place(item):
        matches = (n for n, start in enumerate(LONGEST_FIRST) if item.nodeid.startswith(start))
        return next(matches, len(LONGEST_FIRST))

    items.sort(key=place)

"""The subjects that stills show: those whose sentences have vectors nearest to the stills' own."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from vbgm.cue.analysis import Sighting
from vbgm.models.sessions import open_session
from vbgm.support.arrays import Floats
from vbgm.support.progress import Progress
from vbgm.support.threads import THREADS, mapped_ahead
from vbgm.vision.pictures import Image

VECTORS_FILE = Path(__file__).with_name("subjects.npz")
# What a cosine is multiplied by to give log odds, as the model learned it.
SHARPNESS = 117
# A still is read together with those around it, as a face is by the scene that it is in. They count
# this much in all, and less by e for each so many seconds away.
CONTEXT_WEIGHT, CONTEXT_SECONDS = 0.8, 12
KEPT_SUBJECTS = 16


def subject_vectors() -> tuple[list[str], Floats]:
    """The subjects, and a unit vector for each. `vbgm.lab.subjects` works them out."""
    with np.load(VECTORS_FILE) as file:
        return file["subjects"].astype(str).tolist(), file["vectors"].astype(np.float32)


def recognise(
    samples: Sequence[tuple[float, Image]], model: Path, progress: Progress
) -> tuple[Sighting, ...]:
    """A sighting for each of the samples that `choose_samples` gives."""
    session, seen = open_session(model), []

    def vector_of(image: Image) -> Floats:
        pixels = image.transpose(2, 0, 1)[None] / np.float32(127.5) - 1
        return np.ravel(session.run(None, {"pixels": pixels})[0])

    # Each still has one thread to itself, so its vector is the same on any number of cores.
    with ThreadPoolExecutor(THREADS) as pool:
        progress("Looking", 0.0)
        for vector in mapped_ahead(pool, vector_of, (image for _, image in samples)):
            seen.append(vector)
            progress("Looking", len(seen) / len(samples))
    return sightings_of([seconds for seconds, _ in samples], np.array(seen))


def sightings_of(seconds: Sequence[float], seen: Floats) -> tuple[Sighting, ...]:
    """From the start of each sample's stretch, and its vector."""
    own = _unit(seen)
    near = np.exp(-np.abs(np.subtract.outer(seconds, seconds)) / CONTEXT_SECONDS) - np.eye(len(own))
    context = near / np.maximum(near.sum(axis=1, keepdims=True), 1) @ own
    subjects, vectors = subject_vectors()
    odds = np.exp(SHARPNESS * _unit(own + CONTEXT_WEIGHT * context) @ vectors.T)
    sightings = []
    for start, shares in zip(seconds, odds / odds.sum(axis=1, keepdims=True), strict=True):
        best = np.argsort(-shares)[:KEPT_SUBJECTS]
        named = tuple(subjects[at] for at in best)
        sightings.append(Sighting(start, named, tuple(shares[best].round(3).tolist())))
    return tuple(sightings)


def _unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return scaled

"""Hard cuts found within one frame of their labels, beside PySceneDetect's detectors.

pip install --no-deps scenedetect click platformdirs
python -m benchmarks.cuts CLIPS LABELS.tsv
"""

import sys
from pathlib import Path

import numpy as np
import scenedetect

from vbgm import pipeline
from vbgm.lab.evaluation.sync import read_cut_labels
from vbgm.media.file import MediaFile


def main(clips: Path, labels: Path) -> None:
    """Print each detector's precision, recall and F1. A cut inside a dissolve counts as false."""
    theirs = {
        "PySceneDetect content": scenedetect.ContentDetector,
        "PySceneDetect adaptive": scenedetect.AdaptiveDetector,
    }
    counts = {name: np.zeros(3) for name in ("vbgm", *theirs)}
    for name, truth in read_cut_labels(labels).items():
        rhythm = pipeline.analyse(MediaFile(clips / name, name))
        found = {"vbgm": rhythm.hard_cut_seconds}
        for detector, make in theirs.items():
            scenes = scenedetect.detect(str(clips / name), make(), backend="pyav")
            found[detector] = [start.seconds for start, _ in scenes[1:]]
        # Labels are rounded to a millisecond.
        reach = 1 / rhythm.frame_rate + 0.001
        for detector, cuts in found.items():
            met = sum(any(abs(cut - true) <= reach for cut in cuts) for true in truth)
            counts[detector] += (met, len(cuts), len(truth))
    for detector, (right, claimed, labelled) in counts.items():
        f1 = 2 * right / (claimed + labelled)
        print(
            f"{detector:<24} precision {right / claimed:.2f}, recall {right / labelled:.2f},"
            f" F1 {f1:.2f} on {labelled:.0f} cuts"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

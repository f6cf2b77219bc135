"""Fits the listener's weights: ``python -m vbgm.lab.listening.fit LAKH UNDERSCORE CACHE``."""

import argparse
import json
from itertools import chain, cycle
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax

from vbgm.inputs.temp_track import pulse
from vbgm.inputs.temp_track.excerpt import passages
from vbgm.inputs.temp_track.frames import read_frames
from vbgm.inputs.temp_track.track import WEIGHTS_FILE
from vbgm.lab.listening.excerpts import Excerpt, song_sets
from vbgm.lab.listening.recordings import recording
from vbgm.lab.sounds.recording import SOUNDFONT
from vbgm.support.arrays import Floats

Answers = NDArray[np.bool_]

# Songs take turns on two fonts, so that the weights are not those of one font's sounds.
SOUNDFONTS = (SOUNDFONT, SOUNDFONT.with_name("TimGM6mb.sf2"))
# The penalties on squared weights that did best in four-fold cross-validation.
TEMPO_PENALTY, KEY_PENALTY = 2.0, 0.2
TEMPO_TOLERANCE_OCTAVES = 0.025


def fit_choice(evidence: Floats, answers: Answers, penalty: float) -> Floats:
    """The weights under which the right answers are likeliest.

    Args:
        evidence: Shape (songs, candidates, features).
        answers: Shape (songs, sets, candidates, kinds). Any one answer in a set is right.
        penalty: On the sum of the squared weights.
    """
    shape = (evidence.shape[2], answers.shape[3])
    rows = evidence.reshape(-1, shape[0])

    def loss(flat: Floats) -> tuple[float, Floats]:
        odds = softmax(evidence @ flat.reshape(shape), axis=(1, 2))[:, None] + 1e-30
        right = (odds * answers).sum(axis=(2, 3), keepdims=True)
        slopes = (odds - odds * answers / right).sum(axis=1).reshape(len(rows), -1)
        cost = penalty * flat @ flat - np.log(right).sum()
        return float(cost), (rows.T @ slopes).ravel() + 2 * penalty * flat

    start = np.zeros(np.prod(shape))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return np.asarray(found.x).reshape(shape)


def tempo_answers(song: Excerpt) -> Answers:
    """Two sets: the written tempo, and that with its halves and doubles."""
    shuffled = song.feel == "swung" and song.swing > 0.5 and song.swing_ticks == 2
    name = (
        "ternary" if shuffled else {"4/4": "duple", "3/4": "triple", "6/8": "ternary"}[song.metre]
    )
    octaves = np.log2(pulse.FELT_BPM * (1.5 if song.metre == "6/8" else 1) / song.tempo_bpm)
    related = np.abs(octaves - octaves.round()) < TEMPO_TOLERANCE_OCTAVES
    written = related & (np.abs(octaves) < np.abs(octaves[related]).min() + 0.5)
    return np.asarray(np.stack([written, related])[..., None] & (np.array(pulse.GROUPINGS) == name))


def key_answers(major_tonic: int, minor: bool | None) -> Answers:
    """One set: the key, or both that share its signature where the mode is not known."""
    answers = np.zeros((1, 12, 2), bool)
    answers[0, major_tonic, 0] = minor is not True
    answers[0, (major_tonic + 9) % 12, 1] = minor is not False
    return answers


def main() -> None:
    """Fits both models on the artists that the benchmark does not use, and writes them."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("lakh", "underscore", "cache"):
        parser.add_argument(name, type=Path)
    folders = parser.parse_args()
    sets = song_sets(folders.lakh, folders.underscore, bands=170, of_each_feel=42, held_out=False)
    tempos, keys = [], []
    for song, soundfont in zip(chain(*sets.values()), cycle(SOUNDFONTS)):
        (passage,) = passages(read_frames(recording(song, soundfont, folders.cache)))
        tempos.append((pulse.tempo_evidence(passage.repetition), tempo_answers(song)))
        if song.major_tonic is not None:
            keys.append((passage.key_evidence, key_answers(song.major_tonic, song.minor)))
    weights = {}
    for name, pairs, penalty in (("tempo", tempos, TEMPO_PENALTY), ("key", keys, KEY_PENALTY)):
        evidence, answers = map(np.array, zip(*pairs, strict=True))
        weights[name] = fit_choice(evidence, answers, penalty).round(3).tolist()
    WEIGHTS_FILE.write_text(json.dumps(weights) + "\n")


if __name__ == "__main__":
    main()

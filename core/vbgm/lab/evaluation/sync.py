"""Whether each cut is met by a note on the pulse, and heard as a strong onset in the sound."""

import csv
from collections.abc import Sequence
from pathlib import Path

import librosa
import numpy as np
from numpy.typing import NDArray

from vbgm.audio.cue_plan import plan_of
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.render import render
from vbgm.cue.score import Cue
from vbgm.media.sound import Samples
from vbgm.support.arrays import Floats
from vbgm.support.errors import InputError

RATE, HOP = 22_050, 128
ONSETS_PER_SECOND, WINDOW_SECONDS, CUTS_APART_SECONDS = 2, 0.05, 1.0
# A note meets a cut within about a frame. The last seconds are the closing chord's.
MET_SECONDS, CLOSING_SECONDS = 0.045, 3.0


def read_cut_labels(path: Path) -> dict[str, list[float]]:
    """Hard cuts by file name, from a TSV with ``file`` and ``cut_seconds``. ``a~b`` is gradual."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, delimiter="\t")
            rows.fieldnames = ["_".join(title.lower().split()) for title in rows.fieldnames or ()]
            labels = {
                Path(row["file"]).name: [
                    float(time) for time in times.split(",") if "~" not in time
                ]
                for row in rows
                if (times := row["cut_seconds"])
            }
    except (KeyError, ValueError) as error:
        raise InputError(
            f"{path} needs the tab-separated columns file and cut_seconds: {error}"
        ) from error
    if not labels:
        raise InputError(f"{path} labels no cuts")
    return labels


def strong_onset_seconds(sound: NDArray[np.float32]) -> Floats:
    """The strongest onsets, two for each second of mono sound at `RATE`."""
    strength = librosa.onset.onset_strength(y=sound, sr=RATE, hop_length=HOP)
    frames = librosa.onset.onset_detect(onset_envelope=strength, sr=RATE, hop_length=HOP)
    strongest = frames[np.argsort(-strength[frames])][
        : round(ONSETS_PER_SECOND * len(sound) / RATE)
    ]
    return np.asarray(strongest * HOP / RATE, np.float64)


def cuts_heard(cue: Cue, cut_seconds: Sequence[float], soundfont: Path | None = None) -> list[bool]:
    """`cuts_heard_in` a cue's own audio."""
    return cuts_heard_in(render(plan_of(cue), soundfont), cut_seconds)


def cuts_heard_in(sound: Samples, cut_seconds: Sequence[float]) -> list[bool]:
    """For each cut, once they are thinned to a second apart, whether a strong onset is on it."""
    mono = sound.mean(axis=0)
    onsets = strong_onset_seconds(librosa.resample(mono, orig_sr=SAMPLE_RATE, target_sr=RATE))
    return [bool(np.any(np.abs(onsets - cut) <= WINDOW_SECONDS)) for cut in _thinned(cut_seconds)]


def cuts_met(cue: Cue, cut_seconds: Sequence[float]) -> list[bool]:
    """For each thinned cut before the closing chord's time, whether a note meets it.

    Only a note on a beat or an eighth counts. The fit report and the accents are not consulted.
    """
    tempo_map = cue.sheet.tempo_map
    starts = {note.onset_pulses for track in cue.score.tracks for note in track.notes}
    on_eighths = [at for at in starts if tempo_map.nearest_place(at)[1] % 2 == 0]
    onsets = np.array([tempo_map.seconds_at(at) for at in on_eighths])
    last = cue.rhythm.duration_seconds - CLOSING_SECONDS
    cuts = [cut for cut in _thinned(cut_seconds) if cut < last]
    return [bool(np.any(np.abs(onsets - cut) <= MET_SECONDS)) for cut in cuts]


def _thinned(cut_seconds: Sequence[float]) -> list[float]:
    thinned: list[float] = []
    for cut in cut_seconds:
        if not thinned or cut - thinned[-1] >= CUTS_APART_SECONDS:
            thinned.append(cut)
    return thinned

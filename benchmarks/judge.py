"""Enjoyment and production quality, 1 to 10, as Audiobox Aesthetics predicts listeners' ratings.

pip install huggingface_hub && pip install --no-deps audiobox_aesthetics
python -m benchmarks.judge FILE...          rates any audio files
python -m benchmarks.judge --clips FOLDER   scores the clips there, by default and in each genre

The judge (Tjandra et al., 2025) hears mono at 16 kHz at one level, so not stereo, loudness or
anything above 8 kHz. It hardly hears notes. Use it to compare sounds and mixes, and nothing else.
"""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import av
import numpy as np
import torch
from av.audio.frame import AudioFrame

from benchmarks.clips import read_stereo, rhythms_of
from vbgm import pipeline
from vbgm.audio.cue_plan import plan_of
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.render import render
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.media.sound import Samples
from vbgm.styles.style import genres
from vbgm.support.arrays import Floats

RATE, RMS, WINDOW_SECONDS, WINDOWS = 16_000, 0.1, 10, 3
MIN_CLIP_SECONDS = 20
_AXES = ("CE", "PQ")


@cache
def _judge() -> Any:
    from audiobox_aesthetics.model.aes import AesMultiOutput

    return AesMultiOutput.from_pretrained("facebook/audiobox-aesthetics").eval()


def ratings(sound: Samples, windows: Sequence[int] = range(WINDOWS)) -> Floats:
    """Enjoyment and production of stereo at 48 kHz: the mean of some of its 10 s windows."""
    opening = np.ascontiguousarray(sound[:, : WINDOWS * WINDOW_SECONDS * SAMPLE_RATE])
    frame = AudioFrame.from_ndarray(opening, "fltp", "stereo")
    frame.sample_rate = SAMPLE_RATE
    resampler = av.AudioResampler("flt", "mono", RATE)
    pieces = [*resampler.resample(frame), *resampler.resample(None)]
    mono = np.hstack([piece.to_ndarray()[0] for piece in pieces]).astype(np.float32)
    mono *= RMS / (mono.std() + 1e-9)
    size, scales = WINDOW_SECONDS * RATE, _judge().target_transform
    # As in the judge's own wrapper, a short last window counts by its length.
    heard = [part for at in windows if len(part := mono[at * size : (at + 1) * size]) >= RATE]
    with torch.inference_mode():
        answers = [_judge()({"wav": torch.from_numpy(part)[None, None]}) for part in heard]
    rows = [[float(a[x]) * scales[x]["std"] + scales[x]["mean"] for x in _AXES] for a in answers]
    return np.asarray(np.average(rows, axis=0, weights=[len(part) for part in heard]))


def long_clips(folder: Path) -> dict[str, Analysis]:
    """The rhythm of each clip of `MIN_CLIP_SECONDS` or more."""
    paths = []
    for path in sorted(folder.iterdir()):
        with av.open(f"file:{path}") as file:
            if (file.duration or 0) / av.time_base >= MIN_CLIP_SECONDS:
                paths.append(path)
    return rhythms_of(paths)


def table(rhythms: dict[str, Analysis], names: Sequence[str], clips_a_genre: int) -> Iterator[str]:
    """Every clip with no genre asked for, then each genre on some clips, one window of each."""
    clips = list(rhythms.values())

    def rated(rhythm: Analysis, genre: str | None, seed: int, windows: Sequence[int]) -> Floats:
        cue = pipeline.score(rhythm, Brief(genre=genre, duck=False, seed=seed))
        return ratings(render(plan_of(cue)), windows)

    yield f"{'':<34}{'enjoyment':>10}{'production':>12}"
    if "default" in names:
        rows = []
        for seed, (name, rhythm) in enumerate(rhythms.items()):
            rows.append(rated(rhythm, None, seed, range(WINDOWS)))
            yield _row(f"  {name}", rows[-1])
        yield _row(f"default, mean of {len(rows)} clips", np.mean(rows, axis=0))
    # Genres take the clips in turn. A very long one would cost much to score, for one window.
    clips = [rhythm for rhythm in clips if rhythm.duration_seconds < 120] or clips
    for number, genre in enumerate(genres()):
        if genre in names:
            turns = range(number * clips_a_genre, (number + 1) * clips_a_genre)
            rows = [rated(clips[turn % len(clips)], genre, turn, [turn % 2]) for turn in turns]
            yield _row(genre, np.mean(rows, axis=0))


def _row(name: str, pair: Floats) -> str:
    return f"{name:<34}{pair[0]:10.2f}{pair[1]:12.2f}"


def main() -> None:
    """Print a row for each file, or the table for a folder of clips."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--clips", type=Path, metavar="FOLDER")
    parser.add_argument("--rows", nargs="+", default=["default", *genres()], metavar="GENRE")
    parser.add_argument("--clips-a-genre", type=int, default=4, metavar="N")
    options = parser.parse_args()
    torch.set_num_threads(1)
    for path in options.files:
        print(_row(path.name, ratings(read_stereo(path))), flush=True)
    if options.clips:
        rhythms = long_clips(options.clips)
        for line in table(rhythms, options.rows, options.clips_a_genre):
            print(line, flush=True)


if __name__ == "__main__":
    main()

"""How well ``vbgm nes pair`` does on long-plays that are assembled here, so the truth is known.

python -m benchmarks.pairing NES_MIDI

These are synthetic, and played by the same chip that makes the index. To differ from it as a
recording would, the pieces loop, run 0.16% fast as on a console, pass through the American
console's 440 Hz filter, lose a voice to sound effects for a quarter of the time, and are encoded as
AAC at 64 kb/s. One clip in five has no music: only silence, or only effects.
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from scipy.signal import butter, lfilter

from vbgm.audio.chip.hardware import Chip
from vbgm.audio.chip.voice_log import VoiceLog
from vbgm.lab.corpus.nesmdb import MAX_JINGLE_SECONDS, length_seconds, read_nesmdb
from vbgm.lab.pairing.clips import CLIP_SECONDS
from vbgm.lab.pairing.dataset import pair_videos
from vbgm.lab.pairing.games import Game, find_games
from vbgm.lab.pairing.table import NO_MATCH
from vbgm.support.progress import no_progress

Sound = NDArray[np.float32]

RATE, CLIPS_PER_GAME = 44_100, 15
CONSOLE_SPEED = 60.0988 / 60
EFFECTS_PER_SECOND = 1.0


def _effect(rng: np.random.Generator) -> tuple[str, Sound]:
    """A jump, a shot, a coin or a blast, with the voice that it takes over."""
    frames = np.arange(rng.integers(6, 26))
    voice = str(rng.choice(["p1", "p2", "p2", "no"]))
    if voice == "no":
        pitches = np.linspace(rng.integers(1, 17), rng.integers(1, 17), len(frames))
    elif rng.random() < 0.5:
        pitches = np.linspace(rng.integers(50, 100), rng.integers(50, 100), len(frames))
    else:
        pitches = rng.uniform(65, 100, len(frames))[frames // 4]
    volumes = np.linspace(13, 3, len(frames)).astype(int)
    log = VoiceLog(
        np.arange(len(frames) + 1) / 60,
        np.append(pitches.astype(int), 0),
        np.append(volumes, 0),
        np.full(len(frames) + 1, 0 if voice == "no" else rng.integers(3)),
    )
    return voice, Chip({voice: log}, RATE).render(0, len(frames) * RATE // 60)[0]


def _clip(
    logs: dict[str, VoiceLog], effects: list[tuple[str, Sound]], rng: np.random.Generator
) -> Sound:
    samples = CLIP_SECONDS * RATE
    voices = {name: np.zeros(samples, np.float32) for name in ("p1", "p2", "tr", "no")}
    if logs:
        logs = {name: replace(v, seconds=v.seconds / CONSOLE_SPEED) for name, v in logs.items()}
        chip, length, done = Chip(logs, RATE), int(length_seconds(logs) * RATE), 0
        at = int(rng.integers(length))
        while count := min(length - at, samples - done):
            for name, stem in zip(logs, chip.render(at, count, stems=True), strict=True):
                voices[name][done : done + count] = stem
            at, done = 0, done + count
    for _ in range(rng.poisson(EFFECTS_PER_SECOND * CLIP_SECONDS) if effects else 0):
        voice, sound = effects[rng.integers(len(effects))]
        voices[voice][int(rng.integers(samples - len(sound))) :][: len(sound)] = sound
    return np.asarray(lfilter(*butter(1, 440, "high", fs=RATE), sum(voices.values())), np.float32)


def _write(path: Path, sound: Sound) -> None:
    with av.open(path, "w") as output:
        picture = output.add_stream("mpeg4", 1)
        picture.width = picture.height = 16
        track = output.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="mono")
        track.bit_rate = 64_000
        for _ in range(len(sound) // RATE):
            output.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
        frame = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        output.mux([*picture.encode(None), *track.encode(frame), *track.encode(None)])


def assemble(pieces: tuple[Path, ...], path: Path, rng: np.random.Generator) -> list[str]:
    """Write a game's long-play, and return what plays in each clip; nothing if it has no music."""
    logs = {piece.stem: read_nesmdb(piece) for piece in pieces}
    names = [name for name in logs if length_seconds(logs[name]) > MAX_JINGLE_SECONDS]
    if len(names) < 2:
        return []
    effects = [_effect(rng) for _ in range(6)]
    truth = [NO_MATCH if n % 5 == 4 else str(rng.choice(names)) for n in range(CLIPS_PER_GAME)]
    clips = [_clip(logs.get(name, {}), effects * (n != 4), rng) for n, name in enumerate(truth)]
    _write(path, np.concatenate(clips))
    return truth


def main() -> None:
    """Print the counts, and each miss."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("midi", type=Path)
    parser.add_argument("--games", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng, games = np.random.default_rng(options.seed), find_games(options.midi)
    with tempfile.TemporaryDirectory() as folder:
        videos, truth = dict[Path, Game](), []
        for game in (games[index] for index in rng.permutation(len(games))):
            path = Path(folder, f"{game.number}.mp4")
            if len(videos) < options.games and (played := assemble(game.pieces, path, rng)):
                videos[path] = game
                truth += played
        pairs, _ = pair_videos(videos, Path(folder), jobs=1, cut=False, progress=no_progress)
    counts = Counter[str]()
    for pair, true in zip(pairs, truth, strict=True):
        outcome = "right" if pair.piece == true else "missed" if pair.piece == NO_MATCH else "wrong"
        counts[f"{'without' if true == NO_MATCH else 'with'} music, {outcome}"] += 1
        if outcome != "right":
            print(f"{true} was given {pair.piece}, at {pair.confidence}")
    for music in (True, False):
        own = [p.confidence for p, t in zip(pairs, truth, strict=True) if (t != NO_MATCH) == music]
        low, middle, high = np.quantile(own, (0, 0.5, 1))
        print(
            f"Confidence {'with' if music else 'without'} music: {low} to {high}, median {middle}"
        )
    for outcome, count in sorted(counts.items()):
        print(f"{outcome:<24}{count:5}")


if __name__ == "__main__":
    main()

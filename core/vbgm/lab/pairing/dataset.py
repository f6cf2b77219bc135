"""The dataset builder: long-plays and pieces in, a table of pairs out.

Each game's index and each video's pairs are saved as they are finished, so a run that stops goes on
from there. The work is shared out through joblib, whose backend the caller may choose.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from vbgm.audio.chip.hardware import Chip
from vbgm.audio.chip.voice_log import VoiceLog
from vbgm.lab.corpus.nesmdb import MAX_JINGLE_SECONDS, length_seconds, read_nesmdb
from vbgm.lab.pairing.clips import CLIP_SECONDS, clip_sounds, cut_clips
from vbgm.lab.pairing.games import Game
from vbgm.lab.pairing.landmarks import SAMPLE_RATE, Ints, best_match, build_index, find_peaks
from vbgm.lab.pairing.table import NO_MATCH, TABLE_NAME, Pair, add_rows
from vbgm.media.file import MediaFile
from vbgm.media.frames import picture_seconds
from vbgm.media.sound import sound_stream
from vbgm.media.source import open_media
from vbgm.support.errors import InputError
from vbgm.support.files import whole_file
from vbgm.support.progress import Progress

# Effects alone, and other games' music, reached 0.05 over five seconds, and more only over fewer.
MIN_CONFIDENCE, MIN_AGREEING_SECONDS = 0.08, 5
# A driver loops, so what follows is more of the same.
_MAX_PIECE_SECONDS = 600


def pair_videos(
    videos: Mapping[Path, Game], folder: Path, *, jobs: int, cut: bool, progress: Progress
) -> tuple[list[Pair], list[InputError]]:
    """Add to the table, and with `cut` write the clips. Returns the new rows, and what failed."""
    folder = folder.absolute()
    (folder / "saved").mkdir(parents=True, exist_ok=True)
    games, pairs, errors = set(videos.values()), list[Pair](), list[InputError]()
    with Parallel(jobs, return_as="generator") as parallel:
        for done, unread in enumerate(parallel(delayed(_index)(g, folder) for g in games), 1):
            progress("Fingerprinting", done / len(games))
            errors += unread
        work = (delayed(_paired)(path.resolve(), g, folder, cut) for path, g in videos.items())
        for done, result in enumerate(parallel(work), 1):
            progress("Pairing", done / len(videos))
            if isinstance(result, InputError):
                errors.append(result)
            else:
                pairs += result
    add_rows(folder / TABLE_NAME, pairs)
    return pairs, errors


def _stamp(paths: Iterable[Path]) -> str:
    """A name that changes when any of the files does."""
    facts = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def _index_file(game: Game, folder: Path) -> Path:
    return folder / "saved" / f"{game.number:03}-{_stamp(game.pieces)}.npy"


def _index(game: Game, folder: Path) -> list[InputError]:
    """Save the game's index, unless it is there. Returns why any piece is not in it."""
    path, peaks, errors = _index_file(game, folder), [], []
    if path.exists():
        return []
    for piece in game.pieces:
        try:
            peaks.append(_piece_peaks(read_nesmdb(piece)))
        except InputError as error:
            peaks.append(_piece_peaks({}))
            errors.append(error)
    with whole_file(path) as file:
        np.save(file, build_index(peaks))
    return errors


def _piece_peaks(logs: dict[str, VoiceLog]) -> tuple[Ints, Ints]:
    """A jingle gets none. The noise is left out: it has no peaks that come twice alike."""
    seconds = min(length_seconds(logs), _MAX_PIECE_SECONDS)
    chip = Chip({name: log for name, log in logs.items() if name != "no"}, SAMPLE_RATE)
    samples = round(seconds * SAMPLE_RATE) if seconds > MAX_JINGLE_SECONDS else 0
    return find_peaks(chip.render(0, samples)[0])


def _paired(video: Path, game: Game, folder: Path, cut: bool) -> list[Pair] | InputError:
    """An error is returned, not raised, so that one bad video does not stop the rest."""
    try:
        saved = folder / "saved" / f"{_stamp([video, *game.pieces])}.json"
        if not saved.exists():
            index = np.load(_index_file(game, folder))
            rows = [astuple(pair) for pair in _matches(video, game, index)]
            with whole_file(saved) as file:
                file.write(json.dumps(rows).encode())
        pairs = [Pair(*row) for row in json.loads(saved.read_bytes())]
        paths = [folder / pair.clip for pair in pairs]
        if cut and not all(map(Path.exists, paths)):
            paths[0].parent.mkdir(parents=True, exist_ok=True)
            cut_clips(MediaFile.at(video), paths)
    except InputError as error:
        return error
    except OSError as error:
        return InputError(f"{error.filename or video}: {error.strerror}")
    return pairs


def _matches(video: Path, game: Game, index: Ints) -> Iterator[Pair]:
    file = MediaFile.at(video)
    with open_media(file) as container:
        if sound_stream(container) is None:
            raise InputError(f"{video} has no sound to find its music by")
    # A recording that was cut to length is often a frame or two short.
    clips = int((picture_seconds(file) + 0.1) / CLIP_SECONDS)
    if not clips:
        raise InputError(f"{video} is shorter than one clip of {CLIP_SECONDS} s")
    # The stamp keeps apart two videos of one name, and the clips of one that was replaced.
    name = f"clips/{video.stem}-{_stamp([video])[:6]}"
    for number, sound in enumerate(clip_sounds(file, clips, SAMPLE_RATE)):
        match = best_match(sound.mean(axis=0), index)
        piece, offset = NO_MATCH, None
        if match and match.confidence >= MIN_CONFIDENCE and match.seconds >= MIN_AGREEING_SECONDS:
            piece, offset = game.pieces[match.piece].stem, round(match.offset_seconds, 2)
        confidence = round(match.confidence, 3) if match else 0.0
        start = number * CLIP_SECONDS
        yield Pair(f"{name}/{number:04}.mp4", piece, offset, confidence, str(video), start)

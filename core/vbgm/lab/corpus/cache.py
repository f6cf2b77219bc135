"""A folder's songs, as they were read, in one file that loads in seconds."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from vbgm.lab.corpus.song import Song, SongTrack
from vbgm.models.tokens.vocabulary import Part
from vbgm.music.chords import Chord
from vbgm.support.files import whole_file

# Raise this with any change to how songs are read.
READING_VERSION = 1
_PLAIN_FIELDS = ("name", "genre", "group", "tempo_bpm", "minor", "metre", "swing_ticks")


def cache_path(folder: Path, root: Path, names: Sequence[str], parts: Sequence[Part]) -> Path:
    """Where in `folder` the songs of these files belong. A changed file changes the name."""
    found = [
        (name, stat.st_size, stat.st_mtime) for name in names for stat in [(root / name).stat()]
    ]
    digest = hashlib.sha256(ascii((READING_VERSION, parts, found)).encode()).hexdigest()
    return folder / f"songs-{digest[:16]}.npz"


def is_cache_file(path: Path) -> bool:
    """Whether it is named as `cache_path` names them."""
    return bool(re.fullmatch(r"songs-[0-9a-f]{16}\.npz", path.name))


def save_songs(path: Path, songs: Sequence[Song], skipped: Counter[str]) -> None:
    """Write the file. Processes that share a run may each do so at once."""
    described = [
        {name: getattr(song, name) for name in _PLAIN_FIELDS}
        | {
            "tracks": [(track.part, track.program, len(track.notes)) for track in song.tracks],
            "harmony": " ".join(f"{c.root},{c.quality},{c.bass}" for c in song.harmony),
            "section_starts": sorted(song.section_starts),
        }
        for song in songs
    ]
    tables = [track.notes.astype(np.uint16) for song in songs for track in song.tracks]
    text = json.dumps({"songs": described, "skipped": skipped}).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    notes = np.concatenate([np.zeros((0, 4), np.uint16), *tables])
    with whole_file(path) as file:
        np.savez(file, text=np.frombuffer(text, np.uint8), notes=notes)


def load_songs(path: Path) -> tuple[list[Song], Counter[str]]:
    """Read what `save_songs` wrote."""
    with np.load(path) as archive:
        described, stored = json.loads(archive["text"].tobytes()), archive["notes"]
    notes = stored.astype(np.int32)
    notes[:, -1] = stored[:, -1].view(np.int16)
    songs, at = [], 0
    for fields in described["songs"]:
        tracks = []
        for part, program, count in fields["tracks"]:
            tracks.append(SongTrack(part, program, notes[at : at + count]))
            at += count
        fields |= {
            "tracks": tuple(tracks),
            "harmony": tuple(map(_chord, fields["harmony"].split())),
            "section_starts": frozenset(fields["section_starts"]),
        }
        songs.append(Song(**fields))
    return songs, Counter(described["skipped"])


@cache
def _chord(text: str) -> Chord:
    root, quality, bass = text.split(",")
    return Chord(int(root), quality, int(bass))

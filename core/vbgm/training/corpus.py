"""A folder of songs, with optional labels, as a corpus split by artist."""

import csv
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from vbgm.cue.errors import InputError
from vbgm.cue.plan import TICKS_PER_BAR
from vbgm.tokens.vocabulary import BAND, MAX_GENRES, Vocabulary
from vbgm.training import analysis
from vbgm.training.parts import DRUMS, assign_parts, playable
from vbgm.training.song import ONSET, PITCH, Song, Track, UnusableSongError
from vbgm.training.sources import SUFFIXES, read_source

MIN_SONG_BARS = 8
# One group in this many is held out.
VALIDATION_ONE_IN = 12
# A rarer genre is trained on as unlabelled. In Lakh this keeps Country and Jazz, and no smaller.
MIN_GENRE_SHARE = 0.015


@dataclass(frozen=True)
class Corpus:
    """Songs to learn from, songs by other artists to measure on, and what was left out."""

    vocabulary: Vocabulary
    training: tuple[Song, ...]
    validation: tuple[Song, ...]
    skipped: Counter[str]

    def summary(self) -> str:
        """What was read, in one line."""
        reasons = ", ".join(f"{count} {reason}" for reason, count in self.skipped.most_common())
        return (
            f"{len(self.training)} songs to train on, {len(self.validation)} held out,"
            f" {self.skipped.total()} skipped{f' ({reasons})' * bool(reasons)};"
            f" genres: {', '.join(self.vocabulary.genres) or 'none'}"
        )


@dataclass(frozen=True)
class Label:
    """What the labels file says about a song."""

    genre: str | None = None
    group: str | None = None


def load_corpus(
    folder: Path, labels: Path | None = None, known_genres: tuple[str, ...] = ()
) -> Corpus:
    """Read every song under `folder`. Without a label, a song's group is its top subfolder.

    `known_genres`, those of weights that are trained further, keep their places in the vocabulary.
    """
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    names = sorted(
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
    )
    labelled = read_labels(labels) if labels else {}
    if labels and labelled.keys().isdisjoint(names):
        raise InputError(f"no path in {labels} names a song; paths are relative to {folder}")

    songs, skipped = [], Counter[str]()
    for name in tqdm(names, desc="Reading songs", unit="song", disable=None):
        try:
            songs.append(read_song(folder / name, name, labelled.get(name, Label())))
        except UnusableSongError as reason:
            skipped[str(reason)] += 1
    groups = sorted({song.group for song in songs}, key=lambda group: zlib.crc32(group.encode()))
    if len(groups) < 2:
        raise InputError(
            f"{folder} needs usable songs by at least two artists; it has {len(songs)} songs"
            + "".join(f", {count} skipped ({reason})" for reason, count in skipped.items())
        )
    held_out = {group for group in groups if zlib.crc32(group.encode()) % VALIDATION_ONE_IN == 0}
    if len(held_out) in (0, len(groups)):
        held_out = {groups[0]}

    counts = Counter(song.genre for song in songs if song.genre)
    common = [name for name, count in counts.most_common() if count >= MIN_GENRE_SHARE * len(songs)]
    added = [name for name in common if name not in known_genres][: MAX_GENRES - len(known_genres)]
    genres = (*known_genres, *sorted(added))
    songs = [song if song.genre in genres else replace(song, genre=None) for song in songs]
    return Corpus(
        Vocabulary(BAND, genres),
        training=tuple(song for song in songs if song.group not in held_out),
        validation=tuple(song for song in songs if song.group in held_out),
        skipped=skipped,
    )


def read_labels(path: Path) -> dict[str, Label]:
    """A CSV with a ``path`` column, and ``genre`` and ``group`` (or ``artist``) if known."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"cannot read {path} as UTF-8 text: {error}") from error
    for number, line in enumerate(lines):
        for delimiter in ",;\t":
            header = [
                cell.strip().lower() for cell in next(csv.reader([line], delimiter=delimiter))
            ]
            if "path" in header and len(header) > 1:
                rows = csv.reader(lines[number + 1 :], delimiter=delimiter)
                records = [dict(zip(header, map(str.strip, row), strict=False)) for row in rows]
                return {
                    record["path"].replace("\\", "/").removeprefix("./"): Label(
                        record.get("genre", "").lower() or None,
                        record.get("group", record.get("artist", "")).lower() or None,
                    )
                    for record in records
                    if record.get("path")
                }
    raise InputError(f"{path} has no header row with the columns path, genre and group")


def read_song(path: Path, name: str, label: Label) -> Song:
    """Read one file, move it to the home key, and find its bar lines, chords and sections."""
    sources, tempo_bpm = read_source(path)
    tracks = assign_parts(sources)
    if all(track.part == DRUMS for track in tracks):
        raise UnusableSongError("no pitched part")
    downbeat = analysis.find_downbeat(tracks, _length_ticks(tracks))
    first_onset = min(int(track.notes[0, ONSET]) for track in tracks)
    start = first_onset - (first_onset - downbeat) % TICKS_PER_BAR
    for track in tracks:
        track.notes[:, ONSET] -= start
    ticks = _length_ticks(tracks)
    if ticks < MIN_SONG_BARS * TICKS_PER_BAR:
        raise UnusableSongError("too short")

    chords = analysis.find_chords(tracks, ticks)
    key = analysis.find_key(tracks, chords)
    for track in tracks:
        if track.part != DRUMS:
            track.notes[:, PITCH] -= key.semitones_from_home
    tracks = [replace(track, notes=playable(track.notes, BAND[track.part])) for track in tracks]
    tracks = [track for track in tracks if len(track.notes)]
    return Song(
        name=name,
        genre=label.genre,
        group=label.group or name.split("/")[0].lower(),
        tempo_bpm=tempo_bpm,
        minor=key.minor,
        tracks=tuple(tracks),
        chords=chords // 12 * 12 + (chords - key.semitones_from_home) % 12,
        section_starts=analysis.find_sections(tracks, len(chords)),
    )


def _length_ticks(tracks: list[Track]) -> int:
    last_onset = max(int(track.notes[-1, ONSET]) for track in tracks)
    return (last_onset // TICKS_PER_BAR + 1) * TICKS_PER_BAR

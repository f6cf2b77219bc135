"""A folder of songs, with optional labels, as a corpus split by artist."""

import zlib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from vbgm.errors import InputError
from vbgm.lab.corpus import analysis
from vbgm.lab.corpus.chiptunes import read_chiptune
from vbgm.lab.corpus.idioms import IDIOMS
from vbgm.lab.corpus.labels import Label, label_songs
from vbgm.lab.corpus.parts import DRUMS, assign_parts, playable
from vbgm.lab.corpus.song import ONSET, PITCH, Song, UnusableSongError
from vbgm.lab.corpus.sources import SUFFIXES, read_source
from vbgm.media.folders import files_under
from vbgm.models.tokens.vocabulary import BAND, MAX_GENRES, NES, Part, Vocabulary
from vbgm.music.metre import TICKS_PER_BAR, TICKS_PER_BEAT

# One group in this many is held out.
VALIDATION_ONE_IN = 12
NEW_BAND = Vocabulary(BAND, ())


@dataclass(frozen=True)
class Corpus:
    """Songs to learn from, songs by other artists to measure on, and what was left out."""

    vocabulary: Vocabulary
    training: tuple[Song, ...]
    validation: tuple[Song, ...]
    skipped: Counter[str]
    unmatched_labels: int = 0

    def summary(self) -> str:
        """What was read, in one line."""
        reasons = ", ".join(f"{count} {reason}" for reason, count in self.skipped.most_common())
        return (
            f"{len(self.training)} songs to train on, {len(self.validation)} held out,"
            f" {self.skipped.total()} skipped{f' ({reasons})' * bool(reasons)};"
            f" genres: {', '.join(self.vocabulary.genres) or 'none'}"
            + f"; {self.unmatched_labels} labels match no file"
            * bool(self.unmatched_labels)
        )


def load_corpus(folder: Path, labels: Path | None = None, known: Vocabulary = NEW_BAND) -> Corpus:
    """Read every song under `folder`, for the parts of `known`, whose genres keep their places."""
    paths = files_under(folder, SUFFIXES, hidden=True)
    names = sorted(path.relative_to(folder).as_posix() for path in paths)
    labelled, unmatched_labels = label_songs(labels, folder, names) if labels else ({}, 0)

    songs, skipped = [], Counter[str]()
    for name in tqdm(names, desc="Reading songs", unit="song", disable=None):
        try:
            songs.append(read_song(folder / name, name, labelled.get(name, Label()), known.parts))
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
    least = IDIOMS[known.parts].min_genre_share * len(songs)
    common = [name for name, count in counts.most_common() if count >= least]
    added = [name for name in common if name not in known.genres][: MAX_GENRES - len(known.genres)]
    genres = (*known.genres, *sorted(added))
    songs = [song if song.genre in genres else replace(song, genre=None) for song in songs]
    return Corpus(
        Vocabulary(known.parts, genres),
        training=tuple(song for song in songs if song.group not in held_out),
        validation=tuple(song for song in songs if song.group in held_out),
        skipped=skipped,
        unmatched_labels=unmatched_labels,
    )


def read_song(path: Path, name: str, label: Label, parts: tuple[Part, ...] = BAND) -> Song:
    """Read one file, move it to the home key, and find its bar lines, chords and sections."""
    if parts == NES:
        # NES-MDB's names start with the game's number.
        (tracks, tempo_bpm), group = read_chiptune(path), path.name.partition("_")[0]
    else:
        sources, tempo_bpm = read_source(path)
        tracks, group = assign_parts(sources), name.partition("/")[0]
    if all(track.part == DRUMS for track in tracks):
        raise UnusableSongError("no pitched part")
    downbeat = analysis.find_downbeat(tracks, TICKS_PER_BEAT if parts == NES else 1)
    first_onset = min(int(track.notes[0, ONSET]) for track in tracks)
    start = first_onset - (first_onset - downbeat) % TICKS_PER_BAR
    for track in tracks:
        track.notes[:, ONSET] -= start
    ticks = analysis.length_ticks(tracks)
    if ticks < IDIOMS[parts].min_bars * TICKS_PER_BAR:
        raise UnusableSongError("too short")

    chords = analysis.find_chords(tracks, ticks)
    key = analysis.find_key(tracks, chords)
    for track in tracks:
        if track.part != DRUMS:
            track.notes[:, PITCH] -= key.semitones_from_home
    tracks = [replace(track, notes=playable(track.notes, parts[track.part])) for track in tracks]
    tracks = [track for track in tracks if len(track.notes)]
    return Song(
        name=name,
        genre=label.genre,
        group=label.group or group.lower(),
        tempo_bpm=tempo_bpm,
        minor=key.minor,
        tracks=tuple(tracks),
        chords=chords // 12 * 12 + (chords - key.semitones_from_home) % 12,
        section_starts=analysis.find_sections(tracks, len(chords)),
    )

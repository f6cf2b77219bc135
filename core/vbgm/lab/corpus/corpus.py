"""Folders of songs, with optional labels, as a corpus split by artist."""

import zlib
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from tqdm import tqdm

from vbgm.lab.corpus import analysis
from vbgm.lab.corpus.cache import cache_path, is_cache_file, load_songs, save_songs
from vbgm.lab.corpus.chiptunes import read_chiptune
from vbgm.lab.corpus.idioms import IDIOMS
from vbgm.lab.corpus.labels import Label, label_songs
from vbgm.lab.corpus.parts import DRUMS, assign_parts, playable
from vbgm.lab.corpus.recipe import Recipe, SongFolder
from vbgm.lab.corpus.song import ONSET, PITCH, Song, SongTrack, UnusableSongError
from vbgm.lab.corpus.sources import SUFFIXES, read_passages
from vbgm.media.folders import files_under
from vbgm.models.arranger.network import ARRANGER_FILE
from vbgm.models.tokens.vocabulary import BAND, MAX_GENRES, NES, Part, Vocabulary
from vbgm.music.chords import Chord
from vbgm.music.metre import COMMON_TIME, METRES
from vbgm.support.errors import InputError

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


_moved = cache(Chord.moved)


def load_corpus(
    folder: Path,
    labels: Path | None = None,
    known: Vocabulary = NEW_BAND,
    *,
    recipe_file: Path | None = None,
    cache_folder: Path | None = None,
) -> Corpus:
    """Read the songs under `folder`, for the parts of `known`, whose genres keep their places."""
    recipe = (
        Recipe.read(recipe_file, folder, known.part_names)
        if recipe_file
        else Recipe((SongFolder(folder, labels),))
    )
    songs, skipped, unmatched_labels = [], Counter[str](), 0
    for source in recipe.sources:
        paths = files_under(source.folder, SUFFIXES, hidden=True)
        # A run's folder may lie among the songs, and its archives are not LPD-5 files.
        paths = [p for p in paths if p.name != ARRANGER_FILE and not is_cache_file(p)]
        names = sorted(path.relative_to(source.folder).as_posix() for path in paths)
        labelled, unmatched = (
            label_songs(source.labels, source.folder, names) if source.labels else ({}, 0)
        )
        unmatched_labels += unmatched
        names = [name for name in names if not (source.skip and name.startswith(source.skip))]
        read, reasons = _read_folder(source.folder, names, known.parts, cache_folder)
        songs += [recipe.labelled(song, labelled.get(song.name, Label()), known) for song in read]
        skipped += reasons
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
    ruled = {rule.name for rule in recipe.rules}
    common = [name for name, count in counts.most_common() if count >= least or name in ruled]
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


def read_songs(path: Path, name: str, parts: tuple[Part, ...] = BAND) -> list[Song]:
    """A song for each passage of a file, in the home key, with its bars, chords and sections."""
    if parts == NES:
        # NES-MDB's names start with the game's number.
        group, passages = path.name.partition("_")[0], [(*read_chiptune(path), COMMON_TIME, 0)]
    else:
        group = name.partition("/")[0]
        passages = [
            (assign_parts(each.tracks), each.tempo_bpm, each.metre, each.swing_ticks)
            for each in read_passages(path)
        ]
    passages = [each for each in passages if any(track.part != DRUMS for track in each[0])]
    if not passages:
        raise UnusableSongError("no pitched part")
    blank = Song(name, None, group.lower(), 0.0, False, (), (), frozenset())
    songs = [
        _analysed(replace(blank, tempo_bpm=bpm, metre=metre, swing_ticks=swing), tracks, parts)
        for tracks, bpm, metre, swing in passages
    ]
    songs = [song for song in songs if song.bar_count >= IDIOMS[parts].min_bars]
    if not songs:
        raise UnusableSongError("too short")
    return songs


def _read_folder(
    folder: Path, names: list[str], parts: tuple[Part, ...], cache_folder: Path | None
) -> tuple[list[Song], Counter[str]]:
    cached = cache_folder and cache_path(cache_folder, folder, names, parts)
    if cached and cached.exists():
        return load_songs(cached)
    songs, skipped = [], Counter[str]()
    for name in tqdm(names, desc="Reading songs", unit="song", disable=None):
        try:
            songs += read_songs(folder / name, name, parts)
        except UnusableSongError as reason:
            skipped[str(reason)] += 1
    if cached and songs:
        save_songs(cached, songs, skipped)
    return songs, skipped


def _analysed(song: Song, tracks: list[SongTrack], parts: tuple[Part, ...]) -> Song:
    metre = METRES[song.metre]
    # Only drums can show that a file's bar lines are off by less than a beat.
    by_tick = parts != NES and any(track.part == DRUMS for track in tracks)
    downbeat = analysis.find_downbeat(tracks, metre.ticks, 1 if by_tick else metre.beat_ticks)
    first_onset = min(int(track.notes[0, ONSET]) for track in tracks)
    start = first_onset - (first_onset - downbeat) % metre.ticks
    for track in tracks:
        track.notes[:, ONSET] -= start
    chords, key = analysis.find_harmony(tracks, metre)
    for track in tracks:
        if track.part != DRUMS:
            track.notes[:, PITCH] -= key.semitones_from_home
    tracks = [replace(track, notes=playable(track.notes, parts[track.part])) for track in tracks]
    tracks = [track for track in tracks if len(track.notes)]
    return replace(
        song,
        minor=key.minor,
        tracks=tuple(tracks),
        harmony=tuple(_moved(chord, -key.semitones_from_home) for chord in chords),
        section_starts=analysis.find_sections(tracks, len(chords) // 2, metre.ticks),
    )

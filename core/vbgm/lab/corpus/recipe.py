"""A recipe: which folders make up a corpus, and which of their songs stand for which genre."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from vbgm.lab.corpus.labels import MAX_LABELS_BYTES, Label
from vbgm.lab.corpus.song import Song
from vbgm.models.tokens.vocabulary import Vocabulary
from vbgm.support.errors import InputError, choose
from vbgm.support.files import read_text


@dataclass(frozen=True)
class SongFolder:
    """A folder of songs, and the CSV file that labels them."""

    folder: Path
    labels: Path | None = None
    skip: str = ""
    """Files whose paths in the folder start with this are not read."""

    def __post_init__(self) -> None:
        if not isinstance(self.skip, str):
            raise InputError("skip must be one path")


@dataclass(frozen=True)
class GenreRule:
    """Songs that meet every condition are of this genre."""

    name: str
    where: dict[str, str] = field(default_factory=dict)
    """A regular expression to find in each of these columns of the labels, in lower case."""
    max_bpm: float = float("inf")
    needs: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    """Parts that the song has, and has not."""
    swung: bool | None = None
    weight: float = 1.0

    def checked(self, part_names: Sequence[str]) -> "GenreRule":
        """The rule in its usual spelling. One that no song could meet as meant is an error."""
        # This fails on a column that labels lack, and on a broken expression.
        Label(**{column: re.compile(text).pattern for column, text in self.where.items()})
        for key in ("max_bpm", "weight"):
            if not isinstance(value := getattr(self, key), int | float) or not value > 0:
                raise InputError(f"{key} must be a number over 0, not {value!r}")
        if self.swung not in (None, True, False):
            raise InputError(f"swung must be true or false, not {self.swung!r}")
        if isinstance(self.needs, str) or isinstance(self.lacks, str):
            raise InputError('needs and lacks must be lists, such as ["piano"]')
        needs, lacks = (
            tuple(choose("part", name, part_names) for name in names)
            for names in (self.needs, self.lacks)
        )
        # --genre is read in lower case, so a name with a capital could never be asked for.
        return replace(self, name=self.name.strip().lower(), needs=needs, lacks=lacks)

    def holds_for(self, song: Song, label: Label, vocabulary: Vocabulary) -> bool:
        """Whether a song meets every condition."""
        parts = {vocabulary.part_names[track.part] for track in song.tracks}
        return (
            all(re.search(text, getattr(label, name) or "") for name, text in self.where.items())
            and song.tempo_bpm <= self.max_bpm
            and parts.issuperset(self.needs)
            and parts.isdisjoint(self.lacks)
            and self.swung in (None, bool(song.swing_ticks))
        )


@dataclass(frozen=True)
class Recipe:
    """The first rule that a song meets gives its genre. With none, its label's genre stands."""

    sources: tuple[SongFolder, ...]
    rules: tuple[GenreRule, ...] = ()

    @classmethod
    def read(cls, path: Path, root: Path, part_names: Sequence[str]) -> "Recipe":
        """From a TOML file whose paths are relative to `root`."""
        try:
            fields = tomllib.loads(read_text(path, MAX_LABELS_BYTES))
            sources = [SongFolder(**each) for each in fields["source"]]
            rules = tuple(GenreRule(**each).checked(part_names) for each in fields.get("genre", ()))
            rooted = [
                replace(each, folder=root / each.folder, labels=each.labels and root / each.labels)
                for each in sources
            ]
        except (ValueError, KeyError, TypeError, AttributeError, re.error) as error:
            raise InputError(f"{path} is not a recipe: {error}") from error
        return cls(tuple(rooted), rules)

    def labelled(self, song: Song, label: Label, vocabulary: Vocabulary) -> Song:
        """The song with its genre, group and weight."""
        rule = next((each for each in self.rules if each.holds_for(song, label, vocabulary)), None)
        return replace(
            song,
            genre=rule.name if rule else label.genre,
            group=label.group or song.group,
            weight=rule.weight if rule else 1.0,
        )

"""The words of ``words.toml`` and ``subjects.toml``, and what each is read as."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

from vbgm.styles.style import frozen
from vbgm.styles.subjects import kinds

# The tables from which a word alone, as an option's value, gets its meaning.
_PLAIN_TABLES = ("fillers", "feelings", "levels", "styles", "directions")
# A typing slip is at least this like the word that was meant, by difflib's ratio.
_SLIP_LIKENESS = 0.8

Senses = Mapping[str, str]
"""By the tables that a word is in, its mood, genre, instrument or other name there."""


class Meaning(NamedTuple):
    """One of a word's `Senses`."""

    kind: str
    name: str


@dataclass(frozen=True)
class Instrument:
    """The file describes each field."""

    part: str
    whole: bool = False
    sounds: tuple[str, ...] = ()
    genres: tuple[str, ...] = ()
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Vocabulary:
    """Both files."""

    senses: Mapping[str, Senses]
    """By the word, as `joined` gives it."""
    phrases: frozenset[str]
    """Those of them that are written as several words."""
    instruments: Mapping[str, Instrument]
    opposites: frozenset[frozenset[str]]
    game_genres: frozenset[str]


@cache
def vocabulary() -> Vocabulary:
    """Each mood, genre, instrument and direction is a word for itself."""
    file = frozen(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")))
    instruments = {name: Instrument(**table) for name, table in file["instruments"].items()}
    tables = {kind: {"": file[kind]} for kind in ("fillers", "negations", "loose_styles")}
    tables |= {kind: file[kind] for kind in ("paces", "leanings", "loose_feelings")}
    tables["uses"] = {name: kind.words for name, kind in kinds().items()}
    tables["instruments"] = {name: (name, *each.words) for name, each in instruments.items()}
    for kind in _PLAIN_TABLES[1:]:
        tables[kind] = {name: (name, *words) for name, words in file[kind].items()}
    senses, phrases = defaultdict[str, dict[str, str]](dict), set()
    for kind, table in tables.items():
        for name, words in table.items():
            for word in words:
                senses[joined(word)].setdefault(kind, name)
                phrases |= {joined(word)} if joined(word) != word else set()
    opposites = frozenset(map(frozenset, file["opposites"]))
    return Vocabulary(
        dict(senses), frozenset(phrases), instruments, opposites, frozenset(file["game_genres"])
    )


def senses_of(word: str) -> Senses:
    """In any letter case. A word that is not known has none."""
    return vocabulary().senses.get(joined(word), {})


def meaning_of(word: str) -> Meaning | None:
    """The feeling, style or direction that a word is."""
    senses = senses_of(word)
    return next((Meaning(kind, senses[kind]) for kind in _PLAIN_TABLES if kind in senses), None)


def nearest_word(word: str) -> str | None:
    """The known word of which this may be a typing slip."""
    near = get_close_matches(joined(word[:60]), vocabulary().senses, 1, _SLIP_LIKENESS)
    return near[0] if near else None


def unknown_word(what: str, word: str) -> str:
    """The start of a message, with the word that was perhaps meant."""
    near = nearest_word(word)
    return f"unknown {what} {word[:60]!r}" + f" (did you mean {near}?)" * bool(near)


def joined(word: str) -> str:
    """In lower case, with nothing between the words of a phrase."""
    return re.sub(r"[\s'\u2019-]", "", word.lower())

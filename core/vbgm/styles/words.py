"""The words of ``words.toml``, and what each is read as."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

_KINDS = ("feelings", "levels", "styles", "directions")
# A typing slip is at least this like the word that was meant, by difflib's ratio.
_SLIP_LIKENESS = 0.8


class Meaning(NamedTuple):
    """The table that a word is in, or ``fillers``, and the mood, genre or direction that it is."""

    kind: str
    name: str


@dataclass(frozen=True)
class Vocabulary:
    """The whole file."""

    meanings: Mapping[str, Meaning]
    """By the word, with nothing between the words of a phrase."""
    phrases: re.Pattern[str]
    opposites: frozenset[frozenset[str]]
    game_genres: frozenset[str]


@cache
def vocabulary() -> Vocabulary:
    """Each mood, genre and direction is a word for itself."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    listed = dict.fromkeys(tables["fillers"], Meaning("fillers", ""))
    for kind in _KINDS:
        for name, words in tables[kind].items():
            listed = dict.fromkeys([name, *words], Meaning(kind, name)) | listed
    phrases = sorted((word for word in listed if " " in word), key=len, reverse=True)
    return Vocabulary(
        {_joined(word): meaning for word, meaning in listed.items()},
        re.compile(rf"(?i)\b({'|'.join(each.replace(' ', '[ -]*') for each in phrases)})\b"),
        frozenset(map(frozenset, tables["opposites"])),
        frozenset(tables["game_genres"]),
    )


def with_phrases_joined(text: str) -> str:
    """The text with hyphens in its phrases, so that ``feel good`` is split off as one word."""
    return vocabulary().phrases.sub(lambda phrase: "-".join(phrase[0].split()), text)


def meaning_of(word: str) -> Meaning | None:
    """In any letter case."""
    return vocabulary().meanings.get(_joined(word))


def unknown_word(what: str, word: str) -> str:
    """The start of a message, with the word that was perhaps meant."""
    near = get_close_matches(_joined(word[:60]), vocabulary().meanings, 1, _SLIP_LIKENESS)
    return f"unknown {what} {word[:60]!r}" + "".join(f" (did you mean {each}?)" for each in near)


def _joined(word: str) -> str:
    return re.sub(r"[\s'\u2019-]", "", word.lower())

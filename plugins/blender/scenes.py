"""Scenes, which are timeline markers named ``scene: WORDS``.

A marker has no length, so a scene lasts until the next, or until a marker named ``scene: end``.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from .jobs import Json
from .stretches import Edit

END = "end"
_SCENE = re.compile(r"\s*scene\s*:(.*)", re.IGNORECASE | re.DOTALL)


def words_of(name: str) -> str | None:
    """The words of a scene's marker, `END` for one that only ends a scene, and None for a hit."""
    found = _SCENE.fullmatch(name)
    if not found:
        return None
    return END if found[1].strip().lower() in ("", END) else found[1].strip()


def marker_name(words: str) -> str:
    """The reverse of `words_of`."""
    return f"scene: {words}"


def scene_spans(markers: Iterable[tuple[int, str]]) -> list[tuple[int, int | None, str]]:
    """Each scene's first frame, its end if it has one, and its words."""
    marked = sorted((frame, words) for frame, name in markers if (words := words_of(name)))
    edges = sorted({frame for frame, _ in marked})
    ends = dict(zip_longest(edges, edges[1:]))
    return [(frame, ends[frame], words) for frame, words in marked if words != END]


def markers_in(edit: Edit) -> list[Json]:
    """The hits and scenes of an edit's span, for the helper."""
    span = edit.span
    hits = [
        {"seconds": edit.seconds(frame), "name": name}
        for frame, name in edit.markers
        if frame in span and not words_of(name)
    ]
    return hits + [
        {
            "seconds": edit.seconds(max(start, span.start)),
            "name": marker_name(words),
            "end_seconds": None if end is None or end >= span.stop else edit.seconds(end),
        }
        for start, end, words in scene_spans(edit.markers)
        if start < span.stop and (end is None or end > span.start)
    ]


def sort_words(words: str, known: Mapping[str, Sequence[str]]) -> tuple[dict[str, list[str]], str]:
    """The words that are in each of some lists, and the rest as they were typed."""
    found: dict[str, list[str]] = {name: [] for name in known}
    rest: list[str] = []
    # A decimal comma, as in "intensity:0,2", does not end a word.
    for word in filter(None, map(str.strip, re.split(r"(?<!\d),|,(?!\d)", words))):
        name = next((name for name, listed in known.items() if word.lower() in listed), None)
        (found[name] if name else rest).append(word.lower() if name else word)
    return found, ", ".join(rest)

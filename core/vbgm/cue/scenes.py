"""Scenes as the user words them, and what can be done to a list of them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

from vbgm.cue.brief import A_DAY_SECONDS, Scene
from vbgm.cue.clauses import terms_of
from vbgm.cue.feelings import MOOD_KINDS, mood_of
from vbgm.cue.parts import PART_NAMES
from vbgm.cue.prompt import Prompt
from vbgm.cue.terms import Term
from vbgm.music.harmony import Key
from vbgm.styles.words import meaning_of, senses_of, unknown_word, vocabulary
from vbgm.support.errors import InputError

DIRECTIONS = tuple(
    field.name
    for field in fields(Scene)
    if field.name not in ("start_seconds", "end_seconds", "from_marker", "from_timeline")
)
"""The fields in which a scene directs the music."""
_NUMBERS = {"intensity": "intensity", "gain": "gain_db", "tempo": "tempo_bpm"}
# Bar lines move by less than this between takes, so a shorter remnant of a scene is dropped.
_SLIVER_SECONDS = 0.005
# A value may have a sign, a decimal comma as in "intensity:0,2", a unit, or a mode after its note.
_SETTING = re.compile(
    r"(?i)\b([^\W\d]+)\s*[:=]\s*([-+]?[\w#♯♭.-]+(?:(?<=\d),\d+)?)(?:\s+(major|minor)|\s*(?:db|bpm))?"
)
_NOISE = re.compile(r"(?i)\bno\b(?=\s*(?:[,;/+]|$|(?:p1|p2|tr)\b))|(?<=\b(?:p1|p2|tr) )no\b")
_NAMED_SENSES = (*MOOD_KINDS, "styles")
SCENE_WORDS = (
    "a scene takes a mood or a feeling such as hopeful, a genre or a style such as orchestral, part"
    " names, a prompt's words such as no drums, silent, build, intensity:0.2, gain:-6, tempo:90 and"
    " key:Dm"
)


def parse_scene(words: str, start_seconds: float, end_seconds: float | None = None) -> Scene:
    """A scene from words such as ``hopeful, uplifting, no drums, gain:-6``.

    A word that is nothing else is taken for a genre, since only the model knows all of those.
    """
    text = words.replace("\u2212", "-")
    directions = [_setting(*found) for found in _SETTING.findall(text)]
    # The NES's noise voice is called "no".
    text, noise = _NOISE.subn(",", _SETTING.sub(",", text))
    directions += [_direction(term, text) for term in terms_of(text, forgiving=False)]
    directions += [("parts", "no")] * noise
    found: dict[str, Any] = {}
    listed: dict[str, list[str]] = {"parts": [], "mood": [], "genre": [], "prompt": []}
    for field, value in directions:
        if field in listed:
            listed[field].append(value)
        elif found.setdefault(field, value) != value:
            raise _both(found[field], value)
    parts, feelings, styles, others = listed.values()
    games = [word for word in feelings if word in vocabulary().game_genres]
    if games and not styles:
        # Whether this is a genre or a feeling depends on the model.
        styles.append(games[0])
        feelings.remove(games[0])
    if others:
        found["prompt"] = prompt = Prompt.parse(", ".join(others))
        if prompt.unread:
            raise InputError(f"{prompt.unread[0][:40]!r} means nothing here; {SCENE_WORDS}")
        paces = {senses_of(word).get("paces") for word in others} - {None}
        if len(paces) > 1:
            raise _both(*[word for word in others if "paces" in senses_of(word)][:2])
        # Parts that are named are all that play, so any other instrument is one of them.
        parts += sorted(prompt.parts_in - set(parts)) if parts else []
    if not (found or parts or feelings or styles):
        raise InputError(f"the scene at {start_seconds:g} s has no words; {SCENE_WORDS}")
    mood, genre = mood_of(feelings) if feelings else None, _one_genre(styles) if styles else None
    return Scene(start_seconds, end_seconds, mood, genre, tuple(parts), **found)


def _setting(name: str, value: str, mode: str) -> tuple[str, Any]:
    """The field that words such as ``gain:-6`` set, and its value."""
    value = value.rstrip(".")
    if name.lower() == "key":
        return "key", Key.parse(value + mode)
    if name.lower() in ("mood", "genre"):
        return name.lower(), value.lower()
    try:
        return _NUMBERS[name.lower()], float(re.sub("(?i)db|bpm", "", value).replace(",", "."))
    except (KeyError, ValueError):
        raise InputError(f"{f'{name}:{value}'[:40]!r} means nothing here; {SCENE_WORDS}") from None


def _direction(term: Term, text: str) -> tuple[str, Any]:
    """The field that a term of the text sets, and its value."""
    word, meaning = "-".join(term.words.lower().split()), meaning_of(term.words)
    pace = "paces" in term.senses and not term.senses.keys() & {"feelings", "styles"}
    if term.negated or pace:
        return "prompt", str(term)
    if "uses" in term.senses and re.search(
        rf"(?i)\bfor (?:an? |the )?{re.escape(term.words)}", text
    ):
        return "prompt", term.words
    if word in PART_NAMES:
        return "parts", word
    if meaning and meaning.name in ("silent", "build"):
        return meaning.name, True
    if not term.senses or (meaning and meaning.kind in _NAMED_SENSES):
        return "mood" if meaning and meaning.kind in MOOD_KINDS else "genre", word
    return "prompt", term.words


def _one_genre(words: Sequence[str]) -> str:
    """A genre's own name outweighs the words for styles. One word stays as it is, for the model."""
    if len(set(words)) == 1:
        return words[0]
    meant = {}
    for word in words:
        if not (meaning := meaning_of(word)):
            raise InputError(f"{unknown_word('word', word)}; {SCENE_WORDS}")
        meant[word] = meaning.name
    first, *others = [word for word in words if word == meant[word]] or words
    for other in others:
        if meant[other] != meant[first]:
            raise _both(first, other)
    return meant[first]


def _both(one: object, other: object) -> InputError:
    return InputError(f"it has both {one} and {other}; keep one, or give each a scene of its own")


def directions_of(scene: Scene) -> dict[str, Any]:
    """The fields that a scene sets."""
    values = {name: getattr(scene, name) for name in DIRECTIONS}
    return {name: v for name, v in values.items() if v is not None and v is not False and v != ()}


def scene_words(scene: Scene) -> str:
    """The reverse of `parse_scene`."""
    labels = {field: word for word, field in _NUMBERS.items()}
    words: list[str] = []
    for name, value in directions_of(scene).items():
        if name in labels:
            words.append(f"{labels[name]}:{value:g}")
        elif name == "key":
            words.append(f"key:{value.symbol}")
        elif name == "instruments":
            words += value
        else:
            words.append(name if value is True else str(value))
    return ", ".join(words)


def with_ends(scenes: Sequence[Scene], others: Iterable[Scene] = ()) -> tuple[Scene, ...]:
    """Give each scene that has no end the start of the next, among these and the `others`."""
    starts = [*sorted(scene.start_seconds for scene in (*scenes, *others)), A_DAY_SECONDS]
    return tuple(
        replace(scene, end_seconds=starts[bisect_right(starts[:-1], scene.start_seconds)])
        if scene.end_seconds is None
        else scene
        for scene in scenes
    )


def span_of(scene: Scene) -> tuple[float, float]:
    """The start and end of a scene that has been through `with_ends`."""
    return scene.start_seconds, A_DAY_SECONDS if scene.end_seconds is None else scene.end_seconds


def with_added(scenes: Sequence[Scene], added: Sequence[Scene]) -> tuple[Scene, ...]:
    """Lay scenes over others. One on exactly the span of an earlier one takes its place."""
    new = with_ends(added, scenes)
    spans = set(map(span_of, new))
    return (*(scene for scene in with_ends(scenes) if span_of(scene) not in spans), *new)


def without(
    scenes: Sequence[Scene], start_seconds: float, end_seconds: float, names: Iterable[str]
) -> tuple[Scene, ...]:
    """The scenes, with the named fields taken out of them within a span."""
    blank = {name: getattr(Scene(0), name) for name in names}
    kept = []
    for scene in with_ends(scenes):
        (start, end), cleared = span_of(scene), replace(scene, **blank)
        inside = max(start, start_seconds), min(end, end_seconds)
        if cleared == scene or inside[0] >= inside[1]:
            kept.append(scene)
            continue
        pieces = ((scene, start, inside[0]), (cleared, *inside), (scene, inside[1], end))
        kept += [
            replace(piece, start_seconds=first, end_seconds=last)
            for piece, first, last in pieces
            if last - first > _SLIVER_SECONDS and directions_of(piece)
        ]
    return tuple(kept)

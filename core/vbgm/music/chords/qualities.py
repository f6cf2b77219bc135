"""What follows the root in a chord symbol, read into degrees.

It is a word for the triad, then any number of items that each change the chord: ``m``, ``7``,
``(b5)``. Pop, jazz, iReal, Brazilian and German spellings are all such items.
"""

import re
from functools import lru_cache

from vbgm.music.chords.degrees import ALTERED, SEVENTHS, THIRDS, Degrees, in_order
from vbgm.support.errors import InputError

_TRIAD = re.compile(
    r"""(?:[ (]|-(?=(?i:dur|moll)))?(?:
      (?P<half>ø|h(?!alf|dim)|(?i:half[ -]?|h)(?i:diminished|dim))
    | (?P<dim>(?i:diminished|dim)|°|o(?!mit)|0(?=7|$))
    | (?P<minor>(?i:minor|min|mi|moll)|m(?!a(?!dd|lt|ug))|-)
    | (?i:dominant|dom|dur)
    )""",
    re.VERBOSE,
)
_ITEM = re.compile(
    r"""(?P<apart>[ (),/.]*)(?:
      (?P<major>(?i:major|maj|ma(?!dd|lt))|[M^j])\ ?(?P<up_to>7|9|11|13)?(?:th)?
    | (?i:suspended|sus)(?:[ (](?=[24]))?(?P<sus>2/?4|4/?2|2|4|)
    | (?P<alt>(?i:altered|alt))
    | (?i:omit|no)\ ?(?P<omit>3|5)(?:rd|th)?
    | (?P<add>(?i:add)[ (]?)?(?P<before>[-#b♮]|\+(?!7)|)(?P<number>13|11|[2-79])(?:th)?
      (?P<after>[-+](?!\d)|[#b](?=[),/]|$))?
    | (?P<aug>(?i:augmented|aug)|\+)
    )""",
    re.VERBOSE,
)
# Spellings that musicians of two schools read in two ways, with those two readings.
_TWO_READINGS = {
    r"7\+(?!\d)": ("7#5", "maj7"),
    r"(?:m|min|mi|-)(?:7\+(?!\d)|\(?\+7)": ("m7#5", "m(maj7)"),
    r"9\+(?!\d)": ("9#5", "7#9"),
    r"\+9": ("9#5", "add9"),
    r"-5$": ("m", "(b5)"),
}
_SIGNS = {"+": "#", "-": "b", "♮": ""}
# The degree that each number adds, where that is not the number itself.
_ADDED = {
    "2": "9",
    "4": "11",
    "6": "13",
    "b2": "b9",
    "#2": "#9",
    "#4": "#11",
    "b6": "b13",
}
_KNOWN = {"b5", "#5", "b9", "9", "#9", "11", "#11", "b13", "13"}
_LONGEST_CHARACTERS = 40


def is_quality(text: str) -> bool:
    """Whether it is written like a quality, even one that has two readings."""
    return _degrees(text) is not None


def read_quality(text: str, root: str = "") -> Degrees:
    """The degrees of a text that `is_quality`. `root` is for the message."""
    for pattern, (one, other) in _TWO_READINGS.items():
        if re.match(pattern, text):
            raise InputError(
                f"the chord {root + text!r} could mean {root}{one} or {root}{other}; write the one"
                " that you mean"
            )
    if (degrees := _degrees(text)) is None:
        raise InputError(f"unknown kind of chord {text[:40]!r}")
    return degrees


@lru_cache(maxsize=4096)
def _degrees(text: str) -> Degrees | None:
    if len(text) > _LONGEST_CHARACTERS or text.count("(") != text.count(")"):
        return None
    triad = _TRIAD.match(text)
    chord, at = _Builder(triad.lastgroup if triad else None), triad.end() if triad else 0
    while text[at:].strip(" )."):
        if not (item := _ITEM.match(text, at)) or not chord.take(item):
            return None
        at = item.end()
    return chord.finished()


class _Builder:
    """A chord that each item of its symbol changes in turn."""

    def __init__(self, triad: str | None) -> None:
        self._triad, self._numbered, self._omitted = triad, False, set[str]()
        self._have = {"1", "b3" if triad else "3", "b5" if triad in ("dim", "half") else "5"}
        if triad == "half":
            self._have.add("b7")

    def take(self, item: re.Match[str]) -> bool:
        """False if the item makes no sense here."""
        if item["major"]:
            self._major(item)
        elif item["sus"] is not None:
            self._suspend(item["sus"] or "4")
        elif item["alt"]:
            self._have |= ALTERED - {"3", "b7"}
            self._seventh()
        elif item["omit"]:
            self._omitted |= {"3", "b3"} if item["omit"] == "3" else {"5"}
        elif item["aug"]:
            self._have.add("#5")
        else:
            return self._number(item)
        return True

    def finished(self) -> Degrees:
        """With each note under one name, so that two spellings of a chord are equal."""
        # An altered note takes the place of the natural one.
        have = self._have - self._omitted - {d[1:] for d in self._have if d[0] in "#b"}
        if "bb7" in have and "b5" not in have:
            have = have - {"bb7"} | {"13"}
        doubles = {"2": "9", "4": "11", "b3": "#9", "b5": "#11", "#5": "b13", "bb7": "13"}
        have -= {double for own, double in doubles.items() if own in have}
        if not have & {*SEVENTHS}:
            have = {{"13": "6", "b13": "b6"}.get(each, each) for each in have}
        return in_order(have)

    def _major(self, item: re.Match[str]) -> None:
        """``maj`` alone is the triad, but after a 7 or an ``m`` it raises the seventh."""
        triangle = item["major"] == "^" and not item.string.startswith("6", item.end())
        if item["up_to"] or triangle or self._triad or self._have & {*SEVENTHS}:
            self._have = self._have - {*SEVENTHS} | {"7"}
            self._stack(item["up_to"] or "7")

    def _number(self, item: re.Match[str]) -> bool:
        sign, number = item["before"] or item["after"] or "", item["number"]
        degree = _SIGNS.get(sign, sign) + number
        plain = not sign and not item["add"]
        leads = plain and not self._numbered and not item["apart"].strip()
        if item["after"] == "+" and number == "7":
            self._seventh()
            self._have.add("#5")
        elif item["after"] and number == "7":
            return False
        elif number == "7" and sign in ("#", "♮"):
            self._have = self._have - {*SEVENTHS} | {"7"}
        elif degree in ("7", "b7") or (leads and number in ("9", "11", "13")):
            self._stack(number)
        elif degree == "#5" and item["add"]:
            self._have.add("b13")
        elif degree == "b5" and item["add"]:
            self._have.add("#11")
        elif leads and number == "5":
            self._omitted.add("3")
            return not self._triad or item.string.startswith("-")
        elif plain and number == "4" and "3" in self._have:
            self._suspend("4")
        elif degree == "3" and item["add"] and "b3" not in self._have:
            self._have = {_ADDED[d] if d in ("2", "4") else d for d in self._have} | {"3"}
        elif (added := _ADDED.get(degree, degree)) in _KNOWN:
            self._have.add(added)
        else:
            return False
        self._numbered = self._numbered or plain
        return True

    def _stack(self, number: str) -> None:
        """A number that brings the seventh with it."""
        self._seventh()
        self._numbered = True
        if number != "7":
            self._have.add(number)
        if number == "11" and {"3", "b7"} <= self._have:
            # The eleventh of a dominant chord takes the place of the third.
            self._have = self._have - {"3"} | {"9"}

    def _seventh(self) -> None:
        if not self._have & {*SEVENTHS}:
            self._have.add("bb7" if self._triad == "dim" else "b7")

    def _suspend(self, numbers: str) -> None:
        asked = {*numbers} - {"/"} | (self._have & {"2", "4"})
        if "b3" in self._have:
            # A minor chord cannot lose its third and still be minor, so the note is added.
            self._have |= {_ADDED[each] for each in asked}
        else:
            self._have = self._have - {*THIRDS} | ({"4", "9"} if len(asked) > 1 else asked)

"""The lines of a pasted song sheet that hold its chords, without headings, notes and lyrics."""

import re

from vbgm.music.chords.dialects import is_symbol
from vbgm.music.chords.symbols import english, in_letters, in_syllables, plain_signs
from vbgm.music.harmony import Key
from vbgm.support.errors import InputError

# A count such as x2 or (3x). X7 is more likely a slip for C7.
COUNT = (
    r"\(?(?<![^\s|:)(\]])(?:(?:x|X(?![5679])) ?(\d{1,4})|(\d{1,4}) ?(?:[xX]|(?i:times)))"
    r"(?![^\s|:)])\)?"
)
_SECTION = (
    r"(?i:(?:intro|introduction|verse|(?:pre|post)?[ -]?chorus|refrain|bridge|middle (?:8|eight)"
    r"|outro|ending|solo|interlude|instrumental|hook|tag|vamp|turnaround|break|riff|chords"
    r"|progression|strophe|refrão|ponte|verso|coro|estribillo)(?: ?\d+)?|(?:part|section) \w"
    r"|\w section)"
)
_HEADING = re.compile(
    rf"\s*(?:\[{_SECTION}:?\]:?|\({_SECTION}\):?|{_SECTION}(?::|(?![^\s|]))|\*[A-Dvi](?!\w)"
    r"|[A-H]\d?:(?=\s+[^\s|]|\s*$|\s+\|.))"
)
_NOTE = re.compile(
    r"(?i)\s*(title|subtitle|artist|composer|album|tempo|bpm|time|metre|meter|tuning|style|feel)"
    r"\s*[:=]|\s*(#(?![iv])|//(?![/\s]*$))"
)
_KEY = re.compile(r"(?i)\s*(?:key|tonart|tom|tono)(?: of |\s*[:=])\s*(.*?)\s*")
_CAPO = re.compile(r"(?i)\W*(?:capo|transpose)\b\D*0*[1-9]")
_DIRECTIVE = re.compile(r"\{\s*([A-Za-z_]+)\s*(?::([^{}|]*))?\}")
_BRACKETED = re.compile(r"\[([^\[\]|]*)\]")
_DIRECTIONS = re.compile(
    r"(?i)\W*(repeat|da capo|dal segno|d\. ?[cs]\.|(to )?coda\W*$|(fine|segno)\W*$)"
)
# Chords that are also words of a song.
_ALSO_WORDS = re.compile(r"(?i)a|am|as|ah|eh|em|e|i|do|go|ho|es|des|la|mi|si|re|sol|no|n|dim")
_MISTYPED = re.compile(r"[A-H][#b]?(m|sus|dim|aug|add|$)|.*[\d#/]")


def chord_lines(text: str) -> tuple[list[str], Key | None]:
    """The lines, with every kind of bar line as ``|``, and the key if the sheet states one."""
    lines, keys = [], []
    sheet = re.sub(r"\[/?(?:ch|tab)\]|\[\*[^\]]*\]", " ", plain_signs(text)).replace("\\n", "\n")
    for line in _DIRECTIVE.sub(_as_note, sheet).splitlines():
        if _CAPO.match(line):
            raise InputError(
                f"with {line.strip()[:40]!r}, the chords could be meant as written or as they"
                " sound; take that line out, and write the chords that should sound"
            )
        if stated := _KEY.fullmatch(line):
            keys.append(_key(stated[1]))
        elif not _NOTE.match(line) and not re.fullmatch(r"\s*([-=_*~]\s*){3,}", line):
            heading = _HEADING.match(line)
            if heading and re.fullmatch(COUNT, line[heading.end() :].strip()):
                raise InputError(
                    f"it is not clear what {line.strip()[:40]!r} repeats; put |: and :| round it"
                )
            lines.append(line[heading.end() :] if heading else line)
    lines = [line for line in lines if line.strip() and not _is_prose(line)]
    if any("[" not in line for line in lines):
        # Among chords that have no brackets, a letter in brackets on its own line is a heading.
        lines = [line for line in lines if not re.fullmatch(r"\s*\[[A-H]\d?\]\s*", line)]
    return [_with_bar_lines(_without_brackets(line)) for line in lines], next(iter(keys), None)


def _as_note(directive: re.Match[str]) -> str:
    """ChordPro's ``{key: G}`` becomes a line of its own. iReal's ``{C}`` is a repeat, and stays."""
    name = directive[1].lower()
    if name in ("key", "capo", "transpose"):
        return f"\n{name}: {directive[2]}\n"
    return directive[0] if directive[2] is None and is_symbol(directive[1]) else "\n"


def _key(text: str) -> Key:
    symbol = in_syllables(text) or in_letters(text)
    if not symbol:
        return Key.parse(text)
    return Key.parse(english(symbol.root) + re.sub("(?i)-?dur|oll|-(?=moll)", "", symbol.quality))


def _is_prose(line: str) -> bool:
    """A title, or a line of lyrics. A line that may be mistyped chords is not, and is refused."""
    if re.search(r"[|\[]", line) or _DIRECTIONS.match(line) or re.fullmatch(COUNT, line.strip()):
        return False
    words = re.findall(r"[\w#/+^°]+", line)
    chords = [word for word in words if is_symbol(word)]
    prose = [word for word in words if word not in chords and not _MISTYPED.match(word)]
    prose = [word for word in prose if len(word) > 1 and not re.fullmatch("(?i)x|chord", word)]
    capitals = [word for word in chords if word[0].isupper() and word != "I"]
    return len(prose) >= max(len(capitals), 1) and all(map(_ALSO_WORDS.fullmatch, chords))


def _without_brackets(line: str) -> str:
    """Of a ChordPro line such as ``[C]Row your [G]boat``, the chords and any bar lines."""
    line = re.sub(r"\[(\d[\d., ]*)\]?", r" \1 ", line)
    pieces = _BRACKETED.split(line)
    inside, outside = pieces[1::2], pieces[::2]
    if not inside or not all(is_symbol(each) or len(each.split()) == 1 for each in inside):
        return line
    words = re.findall(r"[^\s|:,;]+", re.sub(COUNT, "", " ".join(outside)))
    chords = [word for word in words if is_symbol(word)]
    if chords and (chords == words) and not re.search(r"\]\w", line):
        raise InputError(
            f"[{inside[0][:40]}] could be a chord or a heading, since {chords[0]!r} has no"
            " brackets; put all the chords in brackets or none, and write a heading like 'A:'"
        )
    signs = rf":?\|+:?|(?<!\S)(?:[%/.]|\d\.)(?!\S)|{COUNT}"
    pieces[::2] = (" ".join(each[0] for each in re.finditer(signs, text)) for text in outside)
    return " ".join(pieces)


def _with_bar_lines(line: str) -> str:
    """IReal writes repeats in braces and double bars as square brackets."""
    line = re.sub(rf"^\s*\(([^()]* [^()]*)\)(?=\s*{COUNT}\s*$)", r"\1", line)
    line = re.sub(r"\|?\{\|?", "|:", re.sub(r"\|?\}\|?", ":|", line)).replace("::", ":|:")
    return re.sub(r"[\[\]]", "||" if "|" in line else "|", line)

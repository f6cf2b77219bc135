"""An editor's text as terms: words, phrases, tempos and keys."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from vbgm.styles.words import Senses, joined, nearest_word, senses_of, vocabulary

# "About 90" leaves this share either way, in which a tempo that meets the cuts can be found.
ABOUT_SHARE = 0.035
# "Under 90" and "over 90" reach this far, as a ratio.
BOUND_REACH = 1.25
_LONGEST_PHRASE_WORDS = 5
# A shorter word is too near to too many others to be corrected.
_MIN_SLIP_LETTERS = 6
_ENDINGS = ("ish", "y", "ly", "ing", "ed")

_ABOUT = r"about|around|roughly|approx(?:imately|\.)?|circa|near|~"
_MORE, _LESS = r"over|above|(?:more|faster) than", r"under|below|(?:less|slower) than"
_NOT = r"(?:no|not|nothing|never) "
_BELOW = rf"{_NOT}(?:{_MORE})|{_LESS}|at most|up to|max(?:imum)?|<"
_ABOVE = rf"{_NOT}(?:{_LESS})|{_MORE}|at least|min(?:imum)?|>"
_BPM = r"\d{2,3}(?:\.\d+)?"
_TEMPO = rf"""
    (?P<label>(?:bpm|tempo)(?:\ of)?[\ :=]*)?
    (?P<hedge>(?:(?P<about>{_ABOUT.replace(" ", "[ ]")})|(?P<below>{_BELOW.replace(" ", "[ ]")})
        |(?P<above>{_ABOVE.replace(" ", "[ ]")})|between|at)\ ?)?
    (?P<bpm>{_BPM})(?:\ ?(?:-|\u2013|to|and)\ ?(?P<fastest>{_BPM}))?(?P<ish>[\ -]?ish)?
    (?P<plus>\+)?
    (?:\ ?(?P<unit>bpm|beats\ (?:per|a)\ minute)
        (?:(?P<so>[\ -]?ish|\ or\ so)|\ (?P<most>max(?:imum)?|tops|or\ (?:less|slower|under))
            |(?P<least>\ ?\+|\ (?:min(?:imum)?|plus|or\ (?:more|faster|over))))?(?!\w)
        |(?=\ ?[,;.]|$|\ (?:in|for|with|please)\b))
"""
_MINOR_MODES = ("minor", "min", "dorian", "phrygian", "aeolian")
_MODE = "|".join((*_MINOR_MODES, "major", "maj", "lydian", "mixolydian", "ionian"))
_AFTER_A_KEY = "and|with|at|for|about|around|no|please|but|piano|guitar|strings|piece|waltz|ballad"
_SIGN = r"[\#b♯♭]|[\ -]?(?:sharp|flat)"
# The article in "a minor key" and "a major launch" is no note, nor is the verb in "I am".
_KEY = rf"""
    (?!(?:(?-i:a)|(?<![a-z]\ )a)\ (?:major|minor)\ (?!(?:{_AFTER_A_KEY})\b)[a-z])
    (?P<note>[a-g](?:{_SIGN})?)[\ -]?(?P<mode>{_MODE})\b
    |(?:in\ (?=(?-i:[A-G])|[b-g](?:{_SIGN})?m?(?:[,;]|$))
        |key(?:\ of\ |\ ?[:=]\ ?|\ (?=(?-i:[A-G]))))
        (?P<symbol>[a-g](?:{_SIGN})?+)(?P<m>(?-i:m))?(?![\w\#♯♭&]|\.\w|[\ -]?(?:{_MODE})\b)
    |(?-i:(?P<short>[A-G](?:[\#b♯♭]m?|m)))(?=\ ?[,;.]|$)
"""
_TOKEN = re.compile(
    rf"""(?<![\w.])(?:{_TEMPO})|(?<!\w)(?:{_KEY})|(?P<word>\d/\d|w/o?|\w[\w&'\u2019-]*|&)
    |[,;.:!?()/\u2014]|(?<=\ )[-\u2013](?=\ )""",
    re.IGNORECASE | re.VERBOSE,
)
_TENS = ("ten", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMBER_WORDS = {word: 10 * number for number, word in enumerate(_TENS, 1)}
_NUMBER_WORDS |= {"two": 2, "four": 4, "five": 5, "six": 6, "eight": 8, "fifteen": 15}
_NUMBER = f"hundred(?: and)?|{'|'.join(_NUMBER_WORDS)}"
_SPELLED_TEMPO = re.compile(
    rf"(?i)\b(?:(?:a|one)[ -])?(?:(?:{_NUMBER})[ -]?){{1,3}}(?<=\w)(?= (?:bpm|beats))"
)


@dataclass(frozen=True)
class Term:
    """A word or phrase as it was typed. Beside a word's senses, it may have ``bpm`` or ``key``."""

    words: str
    senses: Senses
    negated: bool = False

    @property
    def is_filler(self) -> bool:
        """It adds nothing."""
        return "fillers" in self.senses

    def __str__(self) -> str:
        return f"{'no' if 'instruments' in self.senses else 'not'} " * self.negated + self.words


COMMA, COLON, STOP = (Term(mark, {"fillers": ""}) for mark in ",:.")
_MARKS = {",": COMMA, ":": COLON, "/": Term("/", {"fillers": ""})}


def split_terms(text: str, *, forgiving: bool) -> list[Term]:
    """Every term in order, with the punctuation among them."""
    text = " ".join(unicodedata.normalize("NFC", text).replace("\n", ";").split())
    text = _SPELLED_TEMPO.sub(_in_figures, text)
    return list(_phrases(list(_tokens(text, forgiving)), forgiving))


def _in_figures(found: re.Match[str]) -> str:
    words = re.findall("[a-z]+", found[0].lower())
    # In "one twenty" and "one hundred and five", the first word is the hundred.
    hundred = words[0] in ("a", "one", "hundred")
    return str(100 * hundred + sum(_NUMBER_WORDS.get(word, 0) for word in words[hundred:]))


def _tokens(text: str, forgiving: bool) -> Iterator[Term | str]:
    for found in _TOKEN.finditer(text):
        if word := (found["word"] or "").strip("-'\u2019"):
            plain = senses_of(word) or not (forgiving or word.lower().endswith("-free"))
            yield from [word] if plain else filter(None, word.split("-"))
        elif found["bpm"]:
            yield _tempo(found)
        elif note := found["note"] or found["symbol"]:
            sign = re.sub(r"(?i)[ -]?sharp", "#", re.sub(r"(?i)[ -]?flat", "b", note[1:]))
            minor = found["m"] or (found["mode"] or "").lower() in _MINOR_MODES
            yield Term(found[0], {"key": note[0].upper() + sign.lower() + ("m" if minor else "")})
        elif found["short"]:
            yield Term(found[0], {"key": found["short"]})
        else:
            yield _MARKS.get(found[0], STOP)


def _tempo(found: re.Match[str]) -> Term:
    slowest, fastest = sorted((float(found["bpm"]), float(found["fastest"] or found["bpm"])))
    # A number with no unit may as well be a count or a length, as in "episode 100".
    alone = found["hedge"] or found.string[: found.start()].rstrip()[-1:] in ",;."
    if not (found["label"] or found["unit"] or (alone and 60 < slowest <= 200)):
        return Term(found[0], {})
    if found["below"] or found["most"]:
        slowest, fastest = round(slowest / BOUND_REACH), round(fastest)
    elif found["above"] or found["least"] or found["plus"]:
        slowest, fastest = round(slowest), round(fastest * BOUND_REACH)
    elif slowest == fastest and (found["about"] or found["ish"] or found["so"]):
        slowest, fastest = round(slowest * (1 - ABOUT_SHARE)), round(fastest * (1 + ABOUT_SHARE))
    return Term(found[0], {"bpm": f"{slowest:g}-{fastest:g}"})


def _phrases(tokens: list[Term | str], forgiving: bool) -> Iterator[Term]:
    """The longest phrase at each place."""
    at = 0
    while at < len(tokens):
        if isinstance(first := tokens[at], Term):
            term, count = first, 1
        else:
            term, count = Term(first, _senses(first, forgiving)), 1
            words = [first]
            for token in tokens[at + 1 : at + _LONGEST_PHRASE_WORDS]:
                if isinstance(token, Term):
                    break
                phrase = " ".join(words := [*words, token])
                senses = _phrase_senses(phrase, split="fillers" not in term.senses or first == "up")
                if senses:
                    term, count = Term(phrase, senses), len(words)
        yield term
        at += count


def _phrase_senses(phrase: str, *, split: bool) -> Senses:
    """With `split`, it may be one word typed as two, as "synth wave" is and "a lone" is not."""
    for form in (joined(phrase), joined(phrase).removesuffix("s")):
        if form in vocabulary().phrases:
            return senses_of(form)
    return senses_of(phrase) if split else {}


def _senses(typed: str, forgiving: bool) -> Senses:
    word = typed.lower()
    if word == "&":
        return senses_of("and")
    stems = [word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)]
    if senses := next(filter(None, map(senses_of, stems)), None):
        return senses
    if "instruments" in (senses := senses_of(word.removesuffix("less"))):
        return {**senses, "less": ""}
    if not forgiving or len(word) < _MIN_SLIP_LETTERS:
        return {}
    stems = [word.removesuffix(ending) + tail for ending in _ENDINGS for tail in ("", "e")]
    if senses := next(filter(None, (senses_of(stem) for stem in stems if len(stem) > 3)), None):
        return senses
    # "Cheesy" is as near to "cheery" as "ambiant" is to "ambient", but a slip adds no consonant.
    near = "" if word.endswith("ing") else nearest_word(word) or ""
    same = near[:1] == word[0] and set(word) - set("aeiouy") <= set(near)
    senses = senses_of(near) if same and abs(len(near) - len(word)) <= 1 else {}
    # The words for uses are too many, and too like other nouns, to be guessed at.
    return {sense: name for sense, name in senses.items() if sense != "uses"}

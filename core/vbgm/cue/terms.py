"""An editor's text as terms: words, phrases, tempos and keys, and which of them are ruled out."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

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
_BELOW = r"under|below|at most|up to|max(?:imum)?|(?:less|slower|no more|no faster) than|<"
_ABOVE = r"over|above|at least|min(?:imum)?|(?:more|faster|no less|no slower) than|>"
_BPM = r"\d{2,3}(?:\.\d+)?"
_TEMPO = rf"""
    (?P<label>(?:bpm|tempo)(?:\ of)?[\ :=]*)?
    (?:(?:(?P<about>{_ABOUT.replace(" ", "[ ]")})|(?P<below>{_BELOW.replace(" ", "[ ]")})
        |(?P<above>{_ABOVE.replace(" ", "[ ]")})|between)\ ?)?
    (?P<bpm>{_BPM})(?:\ ?(?:-|\u2013|to|and)\ ?(?P<fastest>{_BPM}))?(?P<ish>[\ -]?ish)?
    (?:\ ?(?P<unit>bpm|beats\ (?:per|a)\ minute)(?P<so>[\ -]?ish|\ or\ so)?\b
        |(?=\ ?[,;.]|$|\ (?:in|for|with|please)\b))
"""
# The article in "a minor key" and "a major launch" is no note, nor is the verb in "I am".
_KEY = r"""
    (?!a\ (?:major|minor)\ (?!(?:and|with|at|for|about|around|no|please|but)\b)[a-z])
    (?P<note>[a-g](?:[\#b♯♭]|[\ -]?(?:sharp|flat))?)[\ -]?(?P<mode>major|minor|maj|min)\b
    |(?:(?:in|key(?:\ of)?)[\ :=]+)(?-i:(?P<symbol>[A-G][\#b♯♭]?m?))
        (?![\w\#♯♭&]|[\ -]?(?:m[ai][jn]|sharp|flat))
    |(?-i:(?P<short>[A-G](?:[\#b♯♭]m?|m)))(?=\ ?[,;.]|$)
"""
_TOKEN = re.compile(
    rf"(?<![\w.])(?:{_TEMPO})|(?<!\w)(?:{_KEY})|(?P<word>\d/\d|w/o|\w[\w&'\u2019-]*|&)|[,;.:!?()]",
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


_BREAK = Term(",", {"fillers": ""})


def terms_of(text: str, *, forgiving: bool) -> list[Term]:
    """The terms in order, without the fillers and the words of negation.

    With `forgiving`, an unknown word is tried in its parts, without its ending, and as a slip.
    """
    text = " ".join(unicodedata.normalize("NFC", text).replace("\n", ",").split())
    text = _SPELLED_TEMPO.sub(_in_figures, text)
    terms = _with_negations(list(_phrases(list(_tokens(text, forgiving)), forgiving)))
    kept: list[Term] = []
    for before, term in zip([_BREAK, *terms], terms, strict=False):
        # In "a charity film", the film is the video and not its style.
        medium = "uses" in before.senses and joined(term.words) in ("film", "movie")
        kept += [] if term.is_filler or medium else [term]
    return kept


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
        elif note := found["note"]:
            sign = re.sub(r"(?i)[ -]?sharp", "#", re.sub(r"(?i)[ -]?flat", "b", note[1:]))
            minor = found["mode"].lower().startswith("min")
            yield Term(found[0], {"key": note[0].upper() + sign.lower() + "m" * minor})
        elif symbol := found["symbol"] or found["short"]:
            yield Term(found[0], {"key": symbol})
        else:
            yield _BREAK


def _tempo(found: re.Match[str]) -> Term:
    slowest, fastest = sorted((float(found["bpm"]), float(found["fastest"] or found["bpm"])))
    # A number with no unit may as well be a count or a length.
    if not (found["label"] or found["unit"] or 60 < slowest <= 200):
        return Term(found[0], {})
    if found["below"] or found["above"]:
        slowest /= BOUND_REACH if found["below"] else 1
        fastest *= BOUND_REACH if found["above"] else 1
        slowest, fastest = round(slowest), round(fastest)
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
    return senses_of(near) if same and abs(len(near) - len(word)) <= 1 else {}


def _with_negations(terms: list[Term]) -> list[Term]:
    """A negation holds for the next term, and for a list: "no drums, bass or loud guitar"."""
    terms, at = list(terms), 0
    while at < len(terms):
        term, following = terms[at], [joined(each.words) for each in terms[at + 1 : at + 2]]
        if "instruments" in term.senses and following in (["free"], ["out"], ["off"], ["less"]):
            terms[at : at + 2] = [replace(term, negated=True)]
        elif "less" in term.senses:
            terms[at] = Term(term.words[: -len("less")].rstrip("- "), term.senses, negated=True)
        elif "negations" in term.senses:
            terms[at] = _BREAK
            _negate_list(terms, at + 1, things=not joined(term.words).endswith(("not", "nt")))
        at += 1
    return terms


def _negate_list(terms: list[Term], at: int, *, things: bool) -> None:
    """With `things`, the words before an instrument only describe it, as in "no big drums"."""
    while True:
        while at < len(terms) and terms[at].is_filler and terms[at] is not _BREAK:
            at += 1
        if at == len(terms) or terms[at] is _BREAK or "negations" in terms[at].senses:
            return
        if things and not _is_thing(terms, at) and _is_thing(terms, at + 1):
            at += 1
            terms[at - 1] = _BREAK
        terms[at] = replace(terms[at], negated=True)
        links = [joined(each.words) for each in terms[at + 1 : at + 8 : 2]]
        listed = next((link for link in links if link != ","), "") in ("or", "nor")
        alike = _is_thing(terms, at) and _is_thing(terms, at + 2) and links[:1] in (["and"], ["&"])
        if not (listed or alike):
            return
        at += 2


def _is_thing(terms: list[Term], at: int) -> bool:
    return at < len(terms) and "instruments" in terms[at].senses

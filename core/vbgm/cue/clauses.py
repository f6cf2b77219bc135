"""What "no" and "only" apply to, among the terms of an editor's text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from vbgm.cue.moods import MOODS
from vbgm.cue.terms import COLON, COMMA, STOP, Term, split_terms
from vbgm.styles.words import joined

# After these, the words before an instrument are what is ruled out: "not too loud piano".
_OF_QUALITIES = ("not", "non", "nothing", "less", "isnt", "aint", "anythingbut")
_GONE = ("free", "out", "off", "less")
# Most words for "only" can come on either side of the instrument. A guitar solo has a band.
_ONLY_BEFORE = ("just", "solo", "nothingbut", "purely")
_ONLY_AFTER = ("alone", "byitself", "onitsown", "nothingelse")
_BEFORE_A_NAME = ("a", "an", "the", "some", "with", "use")


def terms_of(text: str, *, forgiving: bool) -> list[Term]:
    """The terms in order, without the fillers and the words of negation.

    With `forgiving`, an unknown word is tried in its parts, without its ending, and as a slip.
    """
    terms = _with_negations([STOP, *split_terms(text, forgiving=forgiving), STOP])
    kept: list[Term] = []
    for at, term in enumerate(terms):
        # In "a charity film", the film is the video and not its style.
        medium = "uses" in terms[at - 1].senses and joined(term.words) in ("film", "movie")
        idle = term.senses.get("directions") == "only" and not _limits_the_band(terms, at)
        kept += [] if term.is_filler or medium or idle else [term]
    return kept


def _with_negations(terms: list[Term]) -> list[Term]:
    for at, term in enumerate(terms):
        word = joined(term.words)
        if "instruments" in term.senses and joined(terms[at + 1].words) in _GONE:
            terms[at : at + 2] = [replace(term, negated=True), COMMA]
        elif "less" in term.senses:
            terms[at] = Term(term.words[: -len("less")].rstrip("- "), term.senses, negated=True)
        elif "negations" in term.senses:
            terms[at] = COMMA
            items = list(_negated_items(terms, at + 1, things=word not in _OF_QUALITIES))
            # With nothing after it, it looks back: "drums are not needed".
            before = _next_word(terms, at - 1, -1)
            for item in items or [range(before, before + 1)] * _is_thing(terms[before]):
                last = replace(terms[item[-1]], negated=True)
                terms[item.start : item.stop] = [*[COLON] * (len(item) - 1), last]
    return terms


def _negated_items(terms: Sequence[Term], at: int, *, things: bool) -> Iterator[range]:
    """A negation holds for the next item, and for a list: "no drums, bass or loud guitar".

    A comma goes on with the list only to an item of the same kind, and only if an "or" follows, or
    a colon came first. So "no drums, piano and strings" and "not sad, calm or warm" ask for music.
    """
    if not (first := _item(terms, at, things=things)):
        return
    yield first
    listing, kind, item = terms[at] is COLON, _kind(terms[first[-1]]), first
    pending: list[range] = []
    while True:
        comma = terms[item.stop] is COMMA
        link = joined(terms[item.stop + comma].words)
        linked = link in ("or", "nor", "/", "and", "&")
        start = item.stop + comma + linked
        if not (comma or linked) or not (item := _item(terms, start, things=things)):
            return
        alike = _kind(terms[item[-1]]) == kind
        if link in ("and", "&") and not listing:
            # "No drums and just a soft piano" asks for the piano.
            bare = item == range(start, start + 1) and _kind(terms[item.stop]) != "only"
            if comma or pending or not (alike and kind == "thing" and bare):
                return
        elif comma and not alike:
            return
        pending.append(item)
        if linked or listing:
            yield from pending
            pending = []


def _item(terms: Sequence[Term], at: int, *, things: bool) -> range:
    """The next term of the clause. With `things`, it is any instrument that the term describes."""
    first = last = _next_word(terms, at, 1)
    if not _has_meaning(terms[first]) or _kind(terms[first]) == "only":
        return range(0)
    while things and _has_meaning(terms[last]) and not _is_thing(terms[last]):
        last += 1
    return range(first, (last if _is_thing(terms[last]) else first) + 1)


def _next_word(terms: Sequence[Term], at: int, step: int) -> int:
    """The place of the nearest term that is no filler, or of the clause's edge."""
    while terms[at].is_filler and terms[at] not in (COMMA, STOP):
        at += step
    return at


def _has_meaning(term: Term) -> bool:
    return not (term.is_filler or "negations" in term.senses)


def _is_thing(term: Term) -> bool:
    return "instruments" in term.senses or term.senses.get("directions") == "vocals"


def _kind(term: Term) -> str:
    if _is_thing(term):
        return "thing"
    if mood := term.senses.get("feelings"):
        return "minor" if MOODS[mood].minor else "major"
    return "style" if "styles" in term.senses else term.senses.get("directions", "")


def _limits_the_band(terms: Sequence[Term], at: int) -> bool:
    """Whether a word such as "just" is about an instrument, as it is not in "just calm, piano"."""
    word, beside = joined(terms[at].words), []
    if word not in _ONLY_BEFORE:
        # It may have a clause of its own: "piano, nothing else".
        before = _next_word(terms, at - 1, -1)
        beside.append(terms[before - (terms[before] is COMMA and word == "nothingelse")])
    if word not in _ONLY_AFTER:
        while joined(terms[at + 1].words) in _BEFORE_A_NAME:
            at += 1
        if _has_meaning(terms[at + 1]):
            beside += [terms[last] for last in _item(terms, at + 1, things=True)[-1:]]
    return any("instruments" in term.senses and not term.negated for term in beside)

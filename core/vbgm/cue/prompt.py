"""What an editor's words ask for: "hopeful, for a charity film, no drums, about 90 bpm"."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from vbgm.cue.clauses import terms_of
from vbgm.cue.feelings import mood_of
from vbgm.cue.moods import MOODS
from vbgm.cue.terms import Term
from vbgm.music.harmony import Key
from vbgm.styles.words import Instrument, joined, vocabulary
from vbgm.support.errors import InputError, LimitError

MAX_PROMPT_CHARACTERS = 1000
# The sense in which a word is taken, if it has several. A use comes before a feeling or a style,
# since it says what suits in both.
_SENSES = (
    *("bpm", "key", "instruments", "uses", "feelings"),
    *("styles", "paces", "levels", "directions", "leanings"),
)
_FURTHER_SENSES = ("paces", "leanings", "loose_feelings")
_Names = dict[str, list[str]]
# What "soft" and "big" ask for.
_INTENSITIES = {"calm": 0.36, "energetic": 0.6}
# What "not fast" and "not slow" leave, either side of this tempo.
_MIDDLE_BPM, _NOT_FAST_BPM, _NOT_SLOW_BPM = 100, (72.0, 108.0), (98.0, 132.0)
_NEITHER_BPM = (92.0, 112.0)
# Whoever wants nothing upbeat wants nothing livelier than that either.
_AVOIDED_TOO = {"happy": ("energetic",)}
_METRES = {"waltz": "3/4", "six-eight": "6/8"}
_SWING = 0.6


@dataclass(frozen=True)
class Prompt:
    """A text, read. The fields down to `build` are as in a brief, and None where it is silent."""

    text: str = ""
    mood: str | None = None
    key: Key | None = None
    tempo_range_bpm: tuple[float, ...] = ()
    intensity: float | None = None
    metre: str | None = None
    swing: float | None = None
    ending: str | None = None
    build: bool = False
    minor: bool | None = None
    """The mode, which may be given with no key."""
    chip: bool = False
    genres: tuple[str, ...] = ()
    """The music is in one of these."""
    leanings: tuple[str, ...] = ()
    """Genres that its words only bring to mind."""
    uses: tuple[str, ...] = ()
    """Kinds of video, from ``subjects.toml``."""
    avoided: frozenset[str] = frozenset()
    """Moods and genres."""
    wanted: tuple[Instrument, ...] = ()
    unwanted: tuple[Instrument, ...] = ()
    only: bool = False
    """The wanted instruments are all that play."""
    readings: tuple[str, ...] = ()
    """For the user: how each term was read."""
    unread: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.text

    @property
    def genre(self) -> str | None:
        """The genre, if it names just one."""
        return self.genres[0] if len(self.genres) == 1 else None

    @property
    def tempo_bpm(self) -> float | None:
        """The tempo, if it names an exact one."""
        return self.tempo_range_bpm[0] if len(set(self.tempo_range_bpm)) == 1 else None

    @property
    def parts_in(self) -> frozenset[str]:
        """The band's parts that must play."""
        return frozenset(each.part for each in self.wanted) - self.parts_out

    @property
    def parts_out(self) -> frozenset[str]:
        """Those that must not."""
        return frozenset(each.part for each in self.unwanted if each.whole)

    @property
    def sounds_out(self) -> frozenset[str]:
        """The sounds that must not be heard, in any part."""
        out = {sound for each in self.unwanted for sound in each.sounds}
        # "Acoustic guitar, no banjo" asks for a sound that stands for both.
        kept = (each.sounds for each in self.wanted if out.issuperset(each.sounds))
        return frozenset(out.difference(*kept))

    @classmethod
    def parse(cls, text: str) -> "Prompt":
        """Read all that can be read. No word is an error: the rest are in `unread`."""
        if len(text) > MAX_PROMPT_CHARACTERS:
            raise LimitError(f"the prompt is past the limit of {MAX_PROMPT_CHARACTERS} characters")
        text = text.encode(errors="replace").decode()
        terms = terms_of(text, forgiving=True)
        said, denied, readings, unread = _sorted(terms)
        directions, instruments = said["directions"], vocabulary().instruments
        wanted = tuple(instruments[name] for name in said["instruments"])
        mood = _mood(said["feelings"] or said["loose_feelings"])
        avoided = {*denied["feelings"], *denied["styles"], *denied["loose_styles"]}
        avoided |= {more for name in denied["feelings"] for more in _AVOIDED_TOO.get(name, ())}
        levels = [_INTENSITIES[name] for name in said["levels"]]
        levels += [1 - _INTENSITIES[name] for name in denied["levels"]]
        modes = [name == "minor" for name in directions if name in ("minor", "major")]
        modes += [name == "major" for name in denied["directions"] if name in ("minor", "major")]
        key = Key.parse(said["key"][0]) if said["key"] else None
        minor = key.minor if key else modes[0] if modes else None
        unfit = mood and (mood in avoided or minor not in (None, MOODS[mood].minor))
        mood = None if unfit and not said["feelings"] else mood
        return cls(
            text,
            mood=mood,
            key=key,
            tempo_range_bpm=_tempos([*said["bpm"], *said["paces"]], denied["paces"]),
            intensity=levels[0] if levels else None,
            metre=next((_METRES[name] for name in directions if name in _METRES), None),
            swing=_SWING if "swung" in directions else None,
            ending=next((name for name in directions if name in ("fade", "button")), None),
            build="build" in directions,
            minor=minor,
            chip="chiptune" in directions,
            genres=tuple(dict.fromkeys(said["styles"])),
            # In "blockbuster trailer" and "jazzy lofi", the last word names the genre.
            leanings=(*said["loose_styles"], *said["leanings"], *said["styles"][1:][-1:]),
            uses=tuple(said["uses"]),
            avoided=frozenset(avoided - {mood, *said["styles"]})
            | {"chiptune"}.intersection(denied["directions"]),
            wanted=wanted,
            unwanted=tuple(instruments[name] for name in denied["instruments"]),
            only="only" in directions,
            readings=tuple(_with_words(*each) for each in _outweighed(readings, mood).items()),
            unread=tuple(dict.fromkeys(unread)),
        )


NO_PROMPT = Prompt()


def _sorted(terms: Sequence[Term]) -> tuple[_Names, _Names, _Names, list[str]]:
    """The names that are asked for, those that are ruled out, the readings, and what has none."""
    main = [_sense(term, terms[max(at - 1, 0) : at + 2]) for at, term in enumerate(terms)]
    firm = any(
        sense == "uses" or (sense == "feelings" and "loose_feelings" not in term.senses)
        for term, sense in zip(terms, main, strict=True)
        if not term.negated
    )
    said, denied, words = (defaultdict[str, list[str]](list) for _ in range(3))
    unread = []
    for term, sense in zip(terms, main, strict=True):
        senses = [sense] if term.negated else _all_senses(term, sense, firm=firm)
        if not any(senses) and "loose_feelings" in term.senses and not term.negated:
            words[term.senses["loose_feelings"]].append(term.words)
        elif not any(senses):
            unread.append(str(term) if term.senses else term.words)
        for each in (each for each in senses if each not in ("", "fillers")):
            name = term.senses["styles" if each == "loose_styles" else each]
            (denied if term.negated else said)[each].append(name)
            words[_reading(term, each, name)].append(term.words)
    return said, denied, words, unread


def _outweighed(readings: _Names, mood: str | None) -> _Names:
    """The words for each reading, with those for moods that were not taken set apart."""
    lost = [name for name in readings if name in MOODS and name != mood]
    kept = {name: words for name, words in readings.items() if name not in lost}
    return kept | ({"outweighed": [w for name in lost for w in readings[name]]} if lost else {})


def _all_senses(term: Term, main: str, *, firm: bool) -> list[str]:
    """A word can say several things: a slow jam is a genre and a pace, and loosely a mood.

    A loose feeling does not count beside a `firm` word for the mood.
    """
    senses = dict.fromkeys([main, *(each for each in _FURTHER_SENSES if each in term.senses)])
    dropped = ("feelings", "loose_feelings" * firm) if "loose_feelings" in senses else ()
    return [each for each in senses if each not in dropped]


def _sense(term: Term, around: Sequence[Term]) -> str:
    """The main sense in which a term is taken. It is empty if the term cannot be followed."""
    senses = (sense for sense in _SENSES if not (term.negated and sense in ("uses", "bpm", "key")))
    sense = next((sense for sense in senses if sense in term.senses), "")
    name = term.senses.get(sense)
    if sense == "styles" and "loose_styles" in term.senses:
        return "loose_styles"
    if sense == "instruments" and term.negated:
        # Claps are not a sound or a part of their own, so they cannot be taken out.
        instrument = vocabulary().instruments[term.senses[sense]]
        return sense if instrument.whole or instrument.sounds else ""
    if sense != "directions":
        return sense
    if name in ("vocals", "lacking", "silent"):
        return "fillers" if term.negated else ""
    # In "a major launch", it is no mode.
    adjective = term.words.lower() in ("minor", "major") and around[-1].senses.keys() <= {"uses"}
    return (
        "" if adjective or (term.negated and name not in ("chiptune", "minor", "major")) else sense
    )


def _reading(term: Term, sense: str, name: str) -> str:
    """What a term was taken for, in words for the user."""
    if sense in ("bpm", "paces"):
        name = "-".join(dict.fromkeys(name.split("-"))) + " BPM"
    elif sense == "key":
        name = str(Key.parse(name))
    elif sense == "instruments":
        instrument = vocabulary().instruments[name]
        name = instrument.sounds[0] if len(instrument.sounds) == 1 else name.replace("-", " ")
    elif sense == "levels":
        name = "thin" if name == "calm" else "full"
    elif sense == "uses":
        name = f"for {name.replace('-', ' ')}"
    elif sense in ("loose_styles", "leanings") and not term.negated:
        name = f"toward {name}"
    return str(Term(name, term.senses, term.negated))


def _with_words(reading: str, words: Sequence[str]) -> str:
    others = [word for word in dict.fromkeys(words) if not joined(reading).endswith(joined(word))]
    return f"{reading} ({', '.join(others)})" if others else reading


def _mood(named: Sequence[str]) -> str | None:
    """Of the moods that are named, the nearest to all of them. Of opposites, the commoner."""
    if not named:
        return None
    try:
        blend = MOODS[mood_of(named)]
    except InputError:
        return max(named, key=named.count)
    alike = [name for name in named if MOODS[name].minor == blend.minor] or named
    return min(alike, key=lambda name: abs(MOODS[name].dynamics - blend.dynamics))


def _tempos(said: Sequence[str], denied: Sequence[str]) -> tuple[float, ...]:
    if said:
        return tuple(map(float, said[0].split("-")))
    fast = {float(pace.split("-")[0]) > _MIDDLE_BPM for pace in denied}
    if len(fast) == 1:
        return _NOT_FAST_BPM if True in fast else _NOT_SLOW_BPM
    return _NEITHER_BPM if denied else ()

"""What each part that has the harmony does in a bar, and where: each has a register of its own.

One part carries the chords. A second answers the first theme, then joins its tune, and has a line
of its own under the second theme. In a band, strings have a line throughout, but for the climax.
"""

from collections.abc import Collection
from typing import NamedTuple

from vbgm.composer.figures.band_bar import BandBar
from vbgm.cue.parts import casting, plays_chords, role_of

# By way and place: the lowest and highest pitch, the voices, and the usual gap.
_REGISTERS = {
    "chords": {
        "alone": (55, 69, 3, 4),
        "low": (53, 66, 3, 4),
        "high": (59, 71, 3, 4),
        "over": (60, 73, 3, 4),
    },
    "broken": {"alone": (53, 72, 4, 4), "low": (50, 67, 4, 4), "high": (57, 74, 4, 4)},
    "pad": {
        "alone": (52, 68, 3, 7),
        "low": (50, 61, 2, 7),
        "high": (58, 69, 2, 4),
        "over": (60, 73, 3, 4),
        "under": (48, 62, 2, 7),
    },
    "line": {"low": (50, 62, 2, 7), "high": (63, 75, 2, 4), "steady": (66, 77, 2, 4)},
    "answers": {"high": (64, 79, 3, 4)},
    "second": {"high": (59, 71, 3, 4)},
    "arpeggio": {"high": (59, 76, 4, 4)},
    "ostinato": {"low": (47, 64, 4, 4)},
    "pedal": {"high": (52, 72, 4, 4)},
    "scratches": {"low": (55, 69, 3, 4)},
    "stabs": {"high": (62, 77, 3, 4)},
    "fifths": {"low": (43, 66, 3, 6)},
    # A pianist's left hand opens out from the bass note.
    "left hand": {"low": (47, 65, 3, 5)},
}


class Job(NamedTuple):
    """One part's."""

    way: str
    """One of `_REGISTERS`."""
    lowest: int
    highest: int
    voices: int
    spread: int


def assign_jobs(
    bar: BandBar, turn: int, monophonic: Collection[str], *, unusual: bool
) -> dict[str, Job]:
    """With a `turn` of 1, each part starts with the second-best way that its style has for it."""
    steady, drums = bar.setting.writing.steady, bar.plan.has("drums")
    if not (ways := _suited(bar, 0 if steady else turn)):
        return {}
    # Stabs or a line alone would leave most of the bar without a chord.
    if steady and not unusual and (taken := {*ways.values()} - {"stabs", "line"}):
        # The chords keep clear of a figure that goes round.
        place = "over" if taken & {"ostinato", "pedal"} else "steady"
        return {n: _job(way, "under" if "arpeggio" in taken else place) for n, way in ways.items()}
    ways |= {name: "chords" for name, way in ways.items() if way in ("stabs", "line")}
    main = min(ways, key=lambda name: (ways[name] == "pad", name not in bar.setting.foundation))
    if not drums and bar.density > 4 and ways[main] != "scratches":
        # With no drums, the motion that the picture asks for has to come from a figure.
        strums = ways[main] == "chords" and bar.density <= 9 and bar.setting.mood.dynamics > 0.3
        ways[main] = "chords" if strums else "broken"
    elif ways[main] == "pad" and bar.density > 6:
        # A pad is too little to drive a band.
        ways[main] = "broken" if bar.letter == 1 else "chords"
    spare = sorted(ways.keys() - {main}, key=lambda name: (ways[name] == "pad", name))
    has_tune = bar.phrase and len(bar.phrase.bars) > 1 and all(bar.phrase_tunes)
    if spare and bar.phrase and has_tune:
        if ways[spare[0]] != "pad":
            ways[spare[0]] = "second" if bar.phrase.closes else "line" if bar.letter else "answers"
        elif bar.letter == 1 or (drums and ways[main] != "fifths"):
            joins = drums and bar.letter == 1 and bar.phrase.closes
            ways[spare[0]] = "second" if joins else "line"
    if unusual:
        ways |= {name: "line" if has_tune and ways[name] != "line" else "broken" for name in spare}
        ways[main] = "chords" if ways[main] == "broken" else "broken"

    guitar = role_of(main) == "guitar" and ways[main] == "chords"
    if guitar and bar.setting.writing.open_fifths and (spare or bar.letter != 1):
        ways[main] = "fifths"
    has_bass = bar.plan.has("bass") and casting(bar.setting.scene.instruments).get("bass") == main
    if has_bass and ways[main] == "broken":
        ways[main] = "left hand"
    ways |= {name: "broken" for name in monophonic if ways.get(name, "second") != "second"}
    return _placed(ways, main, drums=drums)


def _suited(bar: BandBar, turn: int) -> dict[str, str]:
    """No two parts have the same way, if they can help it."""
    names, ways = list(filter(plays_chords, bar.plan.parts)), dict[str, str]()
    suited = {name: bar.setting.writing.jobs.get(role_of(name), ("chords",)) for name in names}
    climax = bar.letter == 1 and bar.phrase and bar.phrase.closes and bar.plan.has("drums")
    for name in sorted(names, key=lambda name: (name not in bar.setting.foundation, name)):
        # The second theme is set another way than the first.
        first = (turn + (bar.letter == 1)) % len(suited[name])
        if bar.letter == 1 and bar.plan.has("drums") and "chords" in suited[name]:
            # A band's second theme is its chorus, which a broken chord would thin.
            first = suited[name].index("chords")
        own = [*suited[name][first:], *suited[name][:first]]
        if not (climax and bar.tune):
            own = [way for way in own if way != "second"] or ["broken"]
        ways[name] = next((way for way in own if way not in ways.values()), own[0])
    return ways


def _placed(ways: dict[str, str], main: str, *, drums: bool) -> dict[str, Job]:
    """The part with the chords lies under what is near the tune, and over a pad or a cello."""
    others = {way for name, way in ways.items() if name != main}
    under = ways[main] in ("fifths", "left hand") or not others.isdisjoint(("second", "answers"))
    under = under or ("line" in others and drums)
    places = dict.fromkeys(ways, "high" if under else "low")
    places[main] = "low" if under else "high" if others else "alone"
    return {name: _job(way, places[name]) for name, way in ways.items()}


def _job(way: str, place: str) -> Job:
    registers = _REGISTERS[way]
    return Job(way, *registers.get(place, next(iter(registers.values()))))

"""The ways to lay out a theme's eight bars: what each chord is for, and how the motif is developed.

A form holds no notes and no chords. The theme model writes both, within it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from vbgm.cue.plan import Closeness

COPY, RHYTHM = Closeness.EXACT, Closeness.SAME_RHYTHM
# A sequence keeps the rhythm and the outline, on other notes.
SEQUENCE = Closeness.NEARLY
# A repeat has the same notes over other chords, as far as they fit.
REPEAT = Closeness.VARIED
# A fragment is a bar's first half, played twice and higher the second time; or at the end of a
# phrase, played once and held.
FRAGMENT = Closeness.LOOSE

Sources = Mapping[int, tuple[int, Closeness]]
"""By a bar's place in its theme, the place that it follows and how. Any other bar is new."""


@dataclass(frozen=True)
class Form:
    """One of them."""

    chords: str
    """A word for each chord, with lines between the bars.

    ``home`` is the tonic, ``away`` a chord to start from that is not, and ``any`` is free. ``half``
    ends a phrase unfinished. ``pre`` prepares a dominant, ``dom`` is one, and ``cadence`` is the
    style's own two chords. ``dorian`` is a minor seventh chord, and ``lifted`` the dominant seventh
    a fourth above it. A number is the place of a bar whose chords come again.
    """
    tune: Sources
    borrowed: Sources = field(default_factory=dict)
    """Where a later theme follows the first."""

    @property
    def bars(self) -> list[list[str]]:
        """The words of each bar's chords."""
        return [bar.split() for bar in self.chords.split("|")]


_PERIOD = "home | any | any | half | 0 | 1 | cadence | home"
_TURNING_PERIOD = "home | any | any | half | 0 | any | cadence | home"
_SENTENCE = "home | any | any | any | away | any | cadence | home"
_VAMP = "home | any | any | any | 0 | 1 | dom | home"
_APPROACH = "away | any | home | any | 0 | 1 | cadence | home"
_LOOP = "home | any | 0 | any | 0 | 1 | dom | home"
_GROOVES = (
    "dorian | lifted | 0 | any",
    "dorian | any | 0 | lifted",
    "dorian | lifted | any | any",
    "dorian | any | lifted | any",
)
_RESTATED = {4: (0, COPY), 5: (1, RHYTHM)}
_HOOKS = (
    {2: (0, REPEAT), 4: (0, COPY), 5: (1, SEQUENCE)},
    _RESTATED | {2: (0, SEQUENCE), 6: (0, FRAGMENT)},
)

FIRST_FORMS = {
    # A question, and an answer that starts in the same way.
    "period": (
        Form(_PERIOD, _RESTATED | {2: (0, SEQUENCE)}),
        Form(_TURNING_PERIOD, _RESTATED | {2: (0, SEQUENCE), 6: (0, FRAGMENT)}),
        Form(_TURNING_PERIOD, {2: (0, FRAGMENT), 4: (0, COPY), 5: (1, SEQUENCE), 6: (2, RHYTHM)}),
    ),
    # An idea, the same on other chords, and then pieces of it that press on to the cadence.
    "sentence": (
        Form(_SENTENCE, {2: (0, SEQUENCE), 3: (1, SEQUENCE), 4: (0, REPEAT), 5: (0, FRAGMENT)}),
        Form(_SENTENCE, {2: (0, REPEAT), 4: (0, REPEAT), 5: (1, RHYTHM), 6: (0, FRAGMENT)}),
    ),
    # Four chords that go round, under a hook that hardly changes.
    "vamp": (
        Form(_VAMP, {2: (0, REPEAT), 4: (0, COPY), 5: (1, SEQUENCE)}),
        Form(_VAMP, _RESTATED | {2: (0, SEQUENCE), 3: (1, RHYTHM), 6: (0, FRAGMENT)}),
    ),
    # Two chords that rock, under a short hook.
    "loop": tuple(Form(_LOOP, tune) for tune in _HOOKS),
    # The same, on the two chords of the Dorian mode.
    "groove": tuple(
        Form(f"{chords} | 0 | 1 | cadence | home", tune) for chords in _GROOVES for tune in _HOOKS
    ),
    # It starts away from the tonic, and finds its way there.
    "approach": (
        Form(_APPROACH, _RESTATED | {2: (0, REPEAT), 6: (0, RHYTHM)}),
        Form(_APPROACH, _RESTATED | {2: (0, SEQUENCE), 3: (1, SEQUENCE), 6: (0, FRAGMENT)}),
    ),
}

_CLIMB = "away | any | any | dom | 0 | 1 | pre | dom"
_LATE_CLIMB = "away | any | any | pre dom | 0 | 1 | pre | dom"
_RETURN = {6: (0, SEQUENCE)}
# A later theme has a hook of its own, climbs with it, and leads back through the first motif.
LATER_FORMS = tuple(
    Form(chords, {4: (0, COPY), 5: (1, SEQUENCE)} | tune, _RETURN | borrowed)
    for chords in (_CLIMB, _LATE_CLIMB)
    for tune, borrowed in (
        ({2: (0, SEQUENCE), 3: (1, FRAGMENT)}, {1: (1, RHYTHM)}),
        ({2: (0, SEQUENCE)}, {}),
        ({1: (0, SEQUENCE)}, {2: (0, RHYTHM)}),
        ({1: (0, REPEAT)}, {2: (0, RHYTHM), 3: (1, RHYTHM)}),
    )
)

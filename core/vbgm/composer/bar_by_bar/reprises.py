"""Where a theme is stated, answered and brought back."""

from collections.abc import Sequence
from dataclasses import dataclass

from vbgm.cue.outline import BarSlot
from vbgm.cue.parts import role_of
from vbgm.music.metre import METRES

# A tune is begun in this many bars, and an answering phrase begins with the same ones.
MOTIF_BARS = 2


@dataclass(frozen=True)
class ThemeRole:
    """What a bar does for its theme. The arranger is free in bars that do nothing."""

    states: bool = False
    """The tune must be heard in it."""
    source: int | None = None
    """The earlier bar whose chords and tune it has."""
    answers: bool = False
    """That bar is in the phrase before, so the tune may vary it."""


def theme_roles(slots: Sequence[BarSlot]) -> list[ThemeRole]:
    """A theme's first section states it, and its even phrases answer; later ones bring it back."""
    roles: list[ThemeRole] = []
    statements: dict[tuple[int, str, int], int] = {}
    motifs: dict[int, int] = {}
    section_start = phrase = stated = 0
    for index, slot in enumerate(slots):
        if slot.starts_section:
            section_start, phrase, stated, motifs = index, 0, 0, {}
        elif not slot.theme_bar and not slot.final:
            phrase += 1
            motifs = motifs if phrase % 2 else {}
        if not slot.roles or slot.final or slot.tune_bars:
            roles.append(ThemeRole())
            continue
        sings = "lead" in map(role_of, slot.roles) and not slot.opening
        place = (slot.theme, slot.metre, index - section_start)
        source = statements.get(place, motifs.get(slot.theme_bar) if phrase % 2 else None)
        # A bar that is cut short or bent into a cadence is no model for others.
        if slot.ticks == METRES[slot.metre].ticks and not slot.leads_to:
            if sings:
                statements.setdefault(place, index)
            if sings and not phrase % 2 and len(motifs) < MOTIF_BARS:
                motifs[slot.theme_bar] = index
        states = sings and (stated < MOTIF_BARS or index in motifs.values())
        stated += sings
        roles.append(ThemeRole(states, source, source is not None and source >= section_start))
    return roles

"""Who plays in each phrase: parts enter and leave at its edges, so that a long cue has an arc."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from vbgm.composer.phrases import Phrase
from vbgm.composer.settings import Setting
from vbgm.cue.outline import BarSlot
from vbgm.cue.parts import gives_harmony, plays_chords, role_of
from vbgm.cue.plan import CUT_WEIGHT

# From this energy up the foundation never rests, or the drums could drop out under the action.
DRIVING_ENERGY = 0.7
# Past this density, the other parts would be too busy without the drums.
DRUMLESS_DENSITY = 9
# A cue of fewer phrases than this has no time for its drums to wait.
MIN_PHRASES_TO_WAIT = 5
# How often they do wait for a phrase, where they may.
WAITING_SHARE = 0.35
# All who played in this many bars before a closing chord play it.
CLOSING_BARS = 4
# A part with one of these jobs is a layer that can come in later.
_LAYERS = ("pad", "line")


def plan_entries(
    slots: Sequence[BarSlot],
    phrases: Sequence[Phrase],
    settings: Sequence[Setting],
    part_names: Sequence[str],
    rng: np.random.Generator,
) -> list[tuple[str, ...]]:
    """The parts that play in each bar."""
    playing = [set(slot.kept.parts if slot.kept else ()) for slot in slots]
    waits = len(phrases) >= MIN_PHRASES_TO_WAIT and rng.random() < WAITING_SHARE
    # A style that is known by its beat starts with it.
    waits = waits and not settings[0].writing.rhythms
    scene_phrases = Counter(slots[phrase.bars.start].scene for phrase in phrases)
    for number, phrase in enumerate(phrases):
        own = [slots[bar] for bar in phrase.bars]
        roles = [name for name in part_names if any(name in slot.roles for slot in own)]
        foundation = settings[phrase.bars.start].foundation
        chordal = sorted(filter(plays_chords, roles), key=lambda name: name not in foundation)
        extra = [name for name in chordal[1:] if name not in foundation]
        alone = scene_phrases[own[0].scene] == 1
        # With no drums, the second part gives the motion from the start.
        least = len(extra) + 1 == len(chordal) and "drums" not in map(role_of, roles)
        # It is there from the start, too, if it is to answer the tune.
        jobs = settings[phrase.bars.start].writing.jobs
        least = least or any(jobs.get(role_of(name), [""])[0] not in _LAYERS for name in extra[:1])
        resting = set() if alone else set(extra[max(_fullness(phrase, phrases, number), least) :])
        # The third theme starts as a breather, as the cue itself may.
        breathes = (phrase.letter == 2 and not phrase.closes) or (waits and not number)
        if chordal and (breathes or own[0].opening) and not any(map(_needs_drums, own)):
            resting |= {name for name in roles if role_of(name) == "drums"}
        elif chordal and breathes and number and "drums" in map(role_of, roles):
            resting |= {name for name in roles if role_of(name) == "bass"}
        # By its third time the first tune is well known, so the band starts without it.
        known = not phrase.theme and phrase.statement % 3 == 2 and not phrase.closes
        if chordal and known and number < len(phrases) - 4 and not alone:
            resting |= {name for name in roles if role_of(name) == "lead"}
        for bar, slot in zip(phrase.bars, own, strict=True):
            if not slot.kept:
                # Where speech takes one bar of a motif, the tune leaves out the other too.
                pair = own[(bar - phrase.bars.start) // 2 * 2 :][:2]
                names = {
                    name
                    for name in slot.roles
                    if role_of(name) != "lead" or all(_has_room_for(name, s) for s in pair)
                }
                names -= resting
                if not any(map(gives_harmony, names)):
                    names |= {*filter(gives_harmony, slot.roles)}
                playing[bar] = {*names, *slot.required} or {*slot.roles}

    for bar, slot in enumerate(slots):
        if slot.final and slot.roles and not slot.kept:
            recent = range(max(bar - CLOSING_BARS, 0), bar)
            names = {n for at in recent if slots[at].scene == slot.scene for n in playing[at]}
            playing[bar] = {*slot.required, *(names.intersection(slot.roles) or slot.roles)}
    _bring_in_named(slots, playing)
    return [tuple(name for name in part_names if name in names) for names in playing]


def _fullness(phrase: Phrase, phrases: Sequence[Phrase], number: int) -> int:
    """How many parts play beyond the foundation and the first that has the chords."""
    if number >= len(phrases) - 2 and number:
        return 3
    if phrase.letter == 1:
        return 2 + phrase.closes
    return phrase.closes + (phrase.letter == 0 and phrase.statement > 0)


def _has_room_for(lead: str, slot: BarSlot) -> bool:
    return bool(slot.kept) or (lead in slot.roles and not slot.opening)


def _needs_drums(slot: BarSlot) -> bool:
    struck = any(moment.kept and moment.weight >= CUT_WEIGHT for _, moment in slot.moments)
    return (
        struck
        or slot.density > DRUMLESS_DENSITY
        or (slot.energy >= DRIVING_ENERGY and not slot.opening)
    )


def _bring_in_named(slots: Sequence[BarSlot], playing: list[set[str]]) -> None:
    """A part that the user named plays in its scene's last two bars, if it has not played before.

    That holds even for a tune that speech has kept out.
    """
    by_scene: dict[int, list[int]] = {}
    for bar, slot in enumerate(slots):
        if slot.roles:
            by_scene.setdefault(slot.scene, []).append(bar)
    for bars in by_scene.values():
        heard = {name for bar in bars for name in playing[bar]}
        for bar in bars[-2:]:
            playing[bar] |= set() if slots[bar].kept else set(slots[bar].named) - heard

"""Accents in the notes: who strikes a moment, and with which drums."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from vbgm.composer.voicing import nearest_tone
from vbgm.cue.parts import CLOSED_HAT, KICK, role_of
from vbgm.cue.plan import CUT_WEIGHT, MAJOR_WEIGHT, Accent, BarPlan
from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.vocabulary import VELOCITY_OFFSETS, GridNote, Part, duration_class
from vbgm.music.metre import TICKS_PER_BAR, TICKS_PER_BEAT
from vbgm.styles.style import Style

# An arrival has a crash of its own only where the music is this loud.
CRASH_DYNAMICS = 0.35
MIN_BARS_BETWEEN_CRASHES = 2
PLAIN_VELOCITY = VELOCITY_OFFSETS.index(0)
# General MIDI's hand clap and tambourine.
_LAYERS = (39, 54)


@dataclass(frozen=True)
class Mark:
    """A forced accent, and whether the drummer adds a cymbal."""

    accent: Accent
    crash: bool


def find_marks(sheet: CueSheet) -> dict[int, Mark]:
    """The forced accents, by their tick from the music's start."""
    starts = [0, *accumulate(plan.ticks for plan in sheet.bars)]
    accents = [(bar, a) for bar, plan in enumerate(sheet.bars) for a in plan.accents if a.forced]
    crashes: set[int] = set()
    marks = {}
    reach = MIN_BARS_BETWEEN_CRASHES * TICKS_PER_BAR
    for bar, accent in sorted(accents, key=lambda entry: -entry[1].weight):
        plan, tick = sheet.bars[bar], starts[bar] + accent.tick
        arrives = accent.tick == 0 and bar > 0 and (plan.starts_section or plan.final)
        wanted = accent.weight >= MAJOR_WEIGHT or (
            arrives and accent.weight >= CUT_WEIGHT and plan.dynamics >= CRASH_DYNAMICS
        )
        if crash := wanted and crashes.isdisjoint(range(tick - reach + 1, tick + reach)):
            crashes.add(tick)
        marks[tick] = Mark(accent, crash)
    return marks


def struck(
    notes: Sequence[GridNote], mark: Mark, plan: BarPlan, part: Part, index: int, style: Style
) -> list[GridNote]:
    """One part's notes of a bar, with what it plays on an accent.

    The model writes a bar around its accents. A bar that was written for another picture may have
    no note there, so its players strike again what they are playing.
    """
    accent = mark.accent
    on = [note for note in notes if note.tick == accent.tick]
    others = [note for note in notes if note.tick != accent.tick]
    leads, strikes = accent.part == part.name, accent.weight >= CUT_WEIGHT
    plain = GridNote(accent.tick, index, 0, 0, PLAIN_VELOCITY)
    if part.percussive and accent.is_touch:
        return [*notes, *[plain._replace(pitch=CLOSED_HAT + part.offset)] * (leads and not on)]
    if part.percussive and (strikes or (leads and not on)):
        # The kick and the genre's own drum take the place of the lightest ones.
        own = [note.pitch - part.offset for note in on]
        drums = [*[KICK] * (not part.monophonic), *[style.accent_cymbal] * mark.crash]
        # The start of a section is no cut, and a snare there would turn the beat round.
        if not (accent.weight == CUT_WEIGHT and on and not part.monophonic):
            drums += [style.accent_drum, *_layers_on(style.accent_drum, notes, part) * (not leads)]
        most = 1 if part.monophonic else max(len(on), len(drums), 2 + mark.crash)
        pitches = list(dict.fromkeys([*drums, *own]))[:most]
        return others + [plain._replace(pitch=pitch + part.offset) for pitch in pitches]
    is_bass = role_of(part.name) == "bass"
    if on or not (leads or (strikes and is_bass)):
        return list(notes)
    chord = plan.harmony_at(accent.tick)
    nearest = min((n.tick for n in notes), key=lambda tick: abs(tick - accent.tick), default=0)
    middle = [(part.lowest + part.highest) // 2]
    voicing = [note.pitch for note in notes if note.tick == nearest] or middle
    voicing = [max(voicing)] if accent.is_touch else voicing
    while len(voicing) < accent.strength and not part.monophonic:
        voicing.append(min(voicing) - 4)
    tones = [chord.bass] if is_bass else chord.tones
    later = min((note.tick for note in notes if note.tick > accent.tick), default=plan.ticks)
    held = plain._replace(duration=duration_class(min(later - accent.tick, 2 * TICKS_PER_BEAT)))
    return others + [held._replace(pitch=p) for p in {nearest_tone(p, tones) for p in voicing}]


def _layers_on(drum: int, notes: Sequence[GridNote], part: Part) -> list[int]:
    """The claps and tambourines that double a drum in this bar, so that a hit is no thinner."""
    ticks = {note.tick for note in notes if note.pitch - part.offset == drum}
    heard = {note.pitch - part.offset for note in notes if note.tick in ticks}
    return [layer for layer in _LAYERS if layer in heard and layer != drum]

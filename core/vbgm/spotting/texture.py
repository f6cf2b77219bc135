"""Bar by bar: how dense and loud the music is, who plays, and the accents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vbgm.cue.moods import MOODS
from vbgm.cue.parts import role_of
from vbgm.cue.plan import CUT_WEIGHT, Accent, BarPlan
from vbgm.cue.rhythm import Speech
from vbgm.cue.sheet import Theme
from vbgm.models.tokens.vocabulary import Vocabulary
from vbgm.music.metre import TICKS_PER_BAR
from vbgm.music.tempo import TempoMap
from vbgm.spotting.character import Character, EnergyScale
from vbgm.spotting.form import PHRASE_BARS, Section
from vbgm.spotting.moments import speech_share
from vbgm.spotting.placing import Placement

# Under this energy the drums rest, unless the user asked for them.
DRUMS_ENERGY = 0.25
# A cue of at least this many bars has an opening of two, in which the band comes in.
MIN_BARS_FOR_OPENING, OPENING_BARS = 7, 2
# Over this energy the drums play from the first beat.
DRIVING_ENERGY = 0.6
FILL_TICKS = 2
MIN_DENSITY = 2
# The lead rests in a bar of which more than this is talked over.
MAX_SPEECH_SHARE = 0.1
# With no picture to follow, other themes lift the music by this much.
CONTRAST_ENERGY = 0.15
# Which part leads an accent: the first of these that is playing. Strings speak too slowly to lead.
_CUT_LEADERS = ("piano", "guitar", "drums", "bass", "lead", "strings")
_MOTION_LEADERS = ("drums", "piano", "guitar", "bass", "lead", "strings")


def density_for(energy: float, quantiles: list[float]) -> float:
    """The density that has the same rank in the corpus as the energy has among real footage."""
    return max(float(np.interp(energy, np.linspace(0, 1, len(quantiles)), quantiles)), MIN_DENSITY)


def accent_strength(weight: float) -> int:
    """How many notes a part that plays chords gives to a moment."""
    return 2 + int(3.4 * weight)


@dataclass(frozen=True)
class Arranger:
    """Plans a cue's bars, but for their reprises, cadence and closing chord."""

    character: Character
    energy: EnergyScale
    density_quantiles: list[float]
    tempo_map: TempoMap
    speech: Sequence[Speech]
    all_asked_for: bool
    """The user named the instruments, so each must play."""

    def plan(self, sections: Sequence[Section], themes: Sequence[Theme]) -> list[BarPlan]:
        """A phrase holds one density, so that its groove holds; fills lead into sections."""
        seconds = self.tempo_map.played_seconds
        builds = (
            bool(sections)
            and sections[-1].bars.stop >= MIN_BARS_FOR_OPENING
            and not self.energy.brief.loop
        )
        plans = []
        for section in sections:
            for phrase in section.phrases:
                energy = self.energy.between(seconds[phrase.start], seconds[phrase.stop])
                if section.theme and not self.energy.rhythm.motion:
                    energy = min(energy + CONTRAST_ENERGY, 1.0)
                for bar in phrase:
                    theme_bar = (bar - section.bars.start) % PHRASE_BARS
                    opening = builds and bar < OPENING_BARS
                    fills = (
                        bar == section.bars[-1] and len(section.bars) > 1 and energy >= DRUMS_ENERGY
                    )
                    ticks = self.tempo_map.bars[self.tempo_map.lead_in_bars + bar].ticks
                    density = density_for(energy, self.density_quantiles)
                    density = density * (0.8 if opening else 1) + FILL_TICKS * fills
                    plans.append(
                        BarPlan(
                            ticks=ticks,
                            density=min(max(round(density * ticks / TICKS_PER_BAR), 1), ticks),
                            chords=themes[section.theme].chords[2 * theme_bar :][:2],
                            parts=self._parts(bar, energy, opening=opening),
                            starts_section=bar == section.bars.start,
                            dynamics=round(self._dynamics(energy) * (0.7 if opening else 1), 3),
                            theme=section.theme,
                            theme_bar=theme_bar,
                        )
                    )
        return plans

    def closing_bar(self, plans: Sequence[BarPlan], tonic: int) -> BarPlan:
        """The tonic chord, struck once by those who were playing."""
        energy = self.energy.between(
            self.tempo_map.bar_seconds[-2] - 4, self.tempo_map.bar_seconds[-2] + 1
        )
        parts = plans[-1].parts if plans else self._parts(0, energy, opening=False)
        dynamics = round(self._dynamics(energy), 3)
        return BarPlan(
            TICKS_PER_BAR, 1, (tonic, tonic), parts, not plans, final=True, dynamics=dynamics
        )

    def with_every_part(self, plans: list[BarPlan]) -> list[BarPlan]:
        """Bring in, for the last two bars, any instrument that was asked for and has not played."""
        heard = {name for plan in plans for name in plan.parts}
        unheard = set(self.character.instruments) - heard if self.all_asked_for else set()
        return plans[:-2] + [
            replace(
                plan,
                parts=tuple(n for n in self.character.instruments if n in {*plan.parts, *unheard}),
            )
            for plan in plans[-2:]
        ]

    def _dynamics(self, energy: float) -> float:
        return 0.5 * energy + 0.5 * MOODS[self.character.mood].dynamics

    def _parts(self, bar: int, energy: float, *, opening: bool) -> tuple[str, ...]:
        resting = set()
        if (
            opening
            or speech_share(self.speech, *self.tempo_map.played_seconds[bar : bar + 2])
            > MAX_SPEECH_SHARE
        ):
            resting.add("lead")
        if energy < (DRIVING_ENERGY if opening else 0 if self.all_asked_for else DRUMS_ENERGY):
            resting.add("drums")
        playing = tuple(n for n in self.character.instruments if role_of(n) not in resting)
        return playing or self.character.instruments


def with_accents(
    plans: Sequence[BarPlan],
    placements: Sequence[Placement],
    vocabulary: Vocabulary,
    quiet_bars: set[int],
) -> list[BarPlan]:
    """Give each placed moment a leading part and a strength. Mark arrivals too, unless quiet."""
    parts = dict(zip(vocabulary.part_names, vocabulary.parts, strict=True))

    def accent(plan: BarPlan, tick: int, weight: float) -> Accent:
        leaders = _CUT_LEADERS if weight >= CUT_WEIGHT - 0.1 else _MOTION_LEADERS
        part = parts[min(plan.parts, key=lambda name: leaders.index(role_of(name)))]
        most = 1 if part.monophonic else 3 if part.percussive else 5
        return Accent(tick, part.name, min(accent_strength(weight), most), weight)

    accents: list[dict[int, Accent]] = [{} for _ in plans]
    for index, plan in enumerate(plans):
        if index and (plan.starts_section or plan.final) and index not in quiet_bars:
            accents[index][0] = accent(plan, 0, CUT_WEIGHT)
    for placement in placements:
        moment, here = placement.moment, accents[placement.bar]
        lesser = placement.tick in here and (moment.weight < CUT_WEIGHT or not moment.kept)
        if moment.kind != "dissolve" and not lesser:
            here[placement.tick] = replace(
                accent(plans[placement.bar], placement.tick, moment.weight),
                forced=moment.kept,
                exact_seconds=moment.seconds if moment.asked else None,
            )
    return [
        replace(
            plan,
            accents=tuple(here[tick] for tick in sorted(here)),
            density=max(plan.density, len({*plan.chord_ticks, *here})),
        )
        for plan, here in zip(plans, accents, strict=True)
    ]

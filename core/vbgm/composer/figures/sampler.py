"""One bar of one part from the CMT, over the tonic chord, on a grid and at a density."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from vbgm.composer.bar_notes import BarNote, from_grid
from vbgm.composer.settings import Setting
from vbgm.cue.plan import BarPlan, PartPlan
from vbgm.models.decoder import Decoder, GuidedDecoder, draw_value
from vbgm.models.model import Model
from vbgm.models.sampling import Sampling
from vbgm.models.tokens.stream import Stream
from vbgm.models.tokens.vocabulary import DURATION_TICKS, VELOCITY_OFFSETS, Kind
from vbgm.music.metre import METRES

# The model is told that the bar is the first of a section of this many.
_SECTION_BARS = 8


@dataclass(frozen=True)
class FigureRequest:
    """What a figure is held to. The model chooses the rest."""

    part: str
    density: int
    grid: Sequence[int]
    """The ticks on which it may start a note."""
    required: Collection[int]
    pitches: Callable[[int, Sequence[BarNote]], Sequence[int]]
    """Those that it may play on a tick, in rising order, given its notes so far."""
    strengths: range = range(1, 2)
    """How many notes it may play at once."""
    evenness: float = 0.0
    """From 0 to 1. At 1, no two notes may be further apart than they are on average."""


class FigureSampler:
    """Asks the CMT for figures."""

    def __init__(self, model: Model, sampling: Sampling, rng: np.random.Generator) -> None:
        self._model, self._sampling, self._rng = model, sampling, rng

    def dares(self) -> bool:
        """Whether to play a part in an unusual way. A redo gets hotter until it has new notes."""
        return self._rng.random() < self._sampling.temperature - 1

    def sample(self, request: FigureRequest, setting: Setting) -> list[BarNote]:
        """One more figure. It is in C major, whatever the mode, since only its shape is kept."""
        vocabulary, conditions = self._model.vocabulary, setting.conditions
        index = vocabulary.part_names.index(request.part)
        part, metre = vocabulary.parts[index], setting.bar.grouping
        grid = sorted({*request.grid, *request.required})
        density = min(max(request.density, len(request.required)), len(grid))
        own = (PartPlan(part.name, density),)
        plan = BarPlan(
            METRES[metre].ticks, density, (0, 0), (part.name,), metre=metre, part_plans=own
        )
        stream = Stream(vocabulary, [conditions] * _SECTION_BARS, [plan] * _SECTION_BARS)
        guidance = self._sampling.guidance * bool(vocabulary.genre_value(conditions.genre))
        decoder = GuidedDecoder(self._model, guidance) if guidance else Decoder(self._model)

        def choose(attribute: str, allowed: Sequence[int], chosen: dict[str, int]) -> int:
            return draw_value(decoder, attribute, allowed, chosen, self._sampling, self._rng)

        for row in (*stream.prefix(), stream.bar(density)):
            decoder.feed(row)
        tick, notes = -1, list[BarNote]()
        gap = max(plan.ticks / density / max(request.evenness, 0.01), METRES[metre].beat_ticks)
        for left in reversed(range(density)):
            ahead = [at for at in grid if at > tick]
            due = [at for at in ahead if at in request.required]
            ticks = due[:1] if len(due) > left else ahead[: len(ahead) - left]
            ticks = [at for at in ticks if not due or at <= due[0]]
            even = [
                t for t in ticks if t - max(tick, 0) <= gap and plan.ticks - t <= gap * (left + 1)
            ]
            chosen = {"kind": int(Kind.BEAT)}
            tick = choose("tick", [at + 1 for at in even or ticks], chosen) - 1
            pitches = [pitch + part.offset for pitch in request.pitches(tick, notes)]
            strengths = [1] if part.monophonic else request.strengths[: len(pitches)]
            strength = choose("strength", strengths, chosen | {"part": index + 1})
            decoder.feed(stream.beat(tick, index, strength))
            duration = velocity = 0
            for played in range(strength):
                chosen, room = {"kind": int(Kind.NOTE)}, len(pitches) - strength + played + 1
                pitch = choose("pitch", [each + 1 for each in pitches[:room]], chosen) - 1
                # A chord is played as one, so its first note settles its length and weight.
                if not played or part.percussive:
                    longest = 1 if part.percussive else len(DURATION_TICKS)
                    duration = choose("duration", range(1, longest + 1), chosen) - 1
                    velocity = choose("velocity", range(1, len(VELOCITY_OFFSETS) + 1), chosen) - 1
                decoder.feed(stream.note(pitch, duration, velocity))
                pitches = [each for each in pitches if each > pitch]
            notes += from_grid(stream.played, part)
        return notes

    def best(
        self,
        request: FigureRequest,
        setting: Setting,
        cost: Callable[[list[BarNote]], float],
        tries: int,
    ) -> list[list[BarNote]]:
        """Several figures, the best first. It stops once it has two, and one without a fault."""
        figures: list[list[BarNote]] = []
        while len(figures) < tries and (len(figures) < 2 or cost(figures[0]) > 0):
            figures = sorted([*figures, self.sample(request, setting)], key=cost)
        return figures

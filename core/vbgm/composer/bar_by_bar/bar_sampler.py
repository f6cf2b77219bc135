"""Algorithm 1 of the CMT paper, a bar at a time, under the grammar."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from vbgm.composer.bar_by_bar.constraints import ANY_STRENGTH, BarConstraints
from vbgm.cue.parts import NOISE_DRUMS, role_of
from vbgm.models.arranger.adviser import Adviser
from vbgm.models.arranger.questions import spread_question
from vbgm.models.decoder import Decoder, GuidedDecoder, draw_value
from vbgm.models.model import Model
from vbgm.models.sampling import Sampling
from vbgm.models.tokens.grammar import may_close, next_places
from vbgm.models.tokens.stream import Stream
from vbgm.models.tokens.vocabulary import DURATION_TICKS, VELOCITY_OFFSETS, Conditions, Kind, Part
from vbgm.music.chords import Chord

# Crashes are placed with the accents, so that they mean something.
CRASH_CYMBALS = (49, 52, 55, 57)


@cache
def playable_pitches(part: Part, semitones: int, closing: Chord | None = None) -> tuple[int, ...]:
    """Token pitches that are in the part's range before and after moving by `semitones`."""
    pitches = range(part.lowest, part.highest + 1)
    if part.percussive:
        drums = NOISE_DRUMS if part.monophonic else pitches
        return tuple(pitch + part.offset for pitch in drums if pitch not in CRASH_CYMBALS)
    allowed: Sequence[int] = range(12)
    if closing is not None:
        allowed = (closing.bass,) if role_of(part.name) == "bass" else closing.tones
    return tuple(p for p in pitches if p + semitones in pitches and p % 12 in allowed)


class BarSampler:
    """Adds bars to a stream, and samples whatever their constraints leave open."""

    def __init__(
        self,
        model: Model,
        stream: Stream,
        *,
        control: float,
        sampling: Sampling,
        rng: np.random.Generator,
    ) -> None:
        self._stream, guidance = stream, sampling.guidance
        self._decoder = GuidedDecoder(model, guidance) if guidance else Decoder(model)
        self._control, self._sampling, self._rng = control, sampling, rng
        self._adviser = Adviser(model.arranger, rng, guidance)
        for row in stream.prefix():
            self._decoder.feed(row)

    def write_bar(self, bar: BarConstraints, style: Conditions, semitones: int) -> None:
        """Add the next bar, which will be played `semitones` from the home key."""
        stream, feed, required = self._stream, self._decoder.feed, bar.strengths.keys()
        feed(stream.bar(self._density(bar, style), bar.given, bar.plan))
        fixed = iter(sorted(required))
        while place := self._next_place(bar) if bar.free_parts else next(fixed, None):
            if group := bar.given.get(place):
                feed(stream.beat(*place, len(group)))
                for note in group:
                    feed(stream.note(note.pitch, note.duration, note.velocity))
                continue
            tick, part = place
            single = stream.vocabulary.parts[part].monophonic
            strengths = [1] if single else bar.strengths.get(place, ANY_STRENGTH)
            chosen = {"kind": int(Kind.BEAT), "tick": tick + 1, "part": part + 1}
            strength = self._choose("strength", strengths, chosen)
            feed(stream.beat(tick, part, strength))
            for _ in range(strength):
                self._write_note(semitones)

    def _density(self, bar: BarConstraints, style: Conditions) -> int:
        """The arranger's choice within the picture's range, or else the paper's coin flip."""
        stream, allowed = self._stream, bar.densities
        if self._decoder.model.paper:
            if self._rng.random() < self._control:
                return min(max(bar.plan.density, allowed[0]), allowed[-1])
            return self._choose("density", allowed, {"kind": int(Kind.BAR)})
        names = stream.vocabulary.part_names
        question, least = spread_question(
            self._adviser.arranger.vocabulary,
            style,
            bar.plan,
            {tick for tick, _ in bar.strengths},
            [(bar.plan.plan_of(names[part]).density, ticks) for part, ticks in bar.free.items()],
            stream.density,
        )
        return least + self._adviser.answer(question, [each - least for each in allowed])

    def _next_place(self, bar: BarConstraints) -> tuple[int, int] | None:
        """None where the bar ends."""
        stream, required = self._stream, bar.strengths.keys()
        places = next_places(stream, required, bar.free_parts)
        if not places or (
            may_close(stream, required, bar.free_parts)
            and self._choose("kind", [Kind.BAR, Kind.BEAT, Kind.END], {}) != Kind.BEAT
        ):
            return None
        chosen = {"kind": int(Kind.BEAT)}
        tick = self._choose("tick", [tick + 1 for tick in places], chosen) - 1
        return tick, self._choose("part", [part + 1 for part in places[tick]], chosen) - 1

    def _write_note(self, semitones: int) -> None:
        stream = self._stream
        part, plan = stream.vocabulary.parts[stream.part], stream.plan
        playable = playable_pitches(part, semitones, plan.harmony[0] if plan.final else None)
        # A chord rises, and must leave room above for the notes still to come.
        lowest = playable.index(stream.played[-1].pitch) + 1 if stream.played else 0
        pitches = playable[lowest : len(playable) - stream.notes_left + 1]
        chosen = {"kind": int(Kind.NOTE)}
        pitch = self._choose("pitch", [pitch + 1 for pitch in pitches], chosen) - 1
        longest = 1 if part.percussive else len(DURATION_TICKS)
        duration = self._choose("duration", range(1, longest + 1), chosen) - 1
        velocity = self._choose("velocity", range(1, len(VELOCITY_OFFSETS) + 1), chosen) - 1
        self._decoder.feed(stream.note(pitch, duration, velocity))

    def _choose(self, attribute: str, allowed: Sequence[int], chosen: dict[str, int]) -> int:
        return draw_value(self._decoder, attribute, allowed, chosen, self._sampling, self._rng)

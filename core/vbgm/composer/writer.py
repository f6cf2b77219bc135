"""Algorithm 1 of the CMT paper, a bar at a time, under the grammar."""

import copy
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from vbgm.arrays import Floats
from vbgm.composer.demands import ANY_STRENGTH, Demands
from vbgm.composer.sampling import Sampling, draw, log_probability
from vbgm.cue.parts import NOISE_DRUMS, role_of
from vbgm.models.decoder import Decoder
from vbgm.models.model import Model
from vbgm.models.tokens.columns import Row
from vbgm.models.tokens.grammar import may_close, next_places
from vbgm.models.tokens.stream import Notes, Stream
from vbgm.models.tokens.vocabulary import DURATION_TICKS, VELOCITY_OFFSETS, GridNote, Kind, Part
from vbgm.music.harmony import chord_tones

# Crashes are placed with the accents, so that they mean something.
CRASH_CYMBALS = (49, 52, 55, 57)
# Home-key pitches: the tune keeps from the G above middle C up, and the chords from the A down.
LOWEST_TUNE, HIGHEST_CHORD = 67, 69


@cache
def _playable(part: Part, semitones: int, closing_chord: int | None) -> tuple[int, ...]:
    """Token pitches that are in the part's range before and after moving by `semitones`."""
    pitches = range(part.lowest, part.highest + 1)
    if part.percussive:
        drums = NOISE_DRUMS if part.monophonic else pitches
        return tuple(pitch + part.offset for pitch in drums if pitch not in CRASH_CYMBALS)
    allowed: Sequence[int] = range(12)
    if closing_chord is not None:
        allowed = chord_tones(closing_chord)[: 1 if role_of(part.name) == "bass" else None]
    return tuple(p for p in pitches if p + semitones in pitches and p % 12 in allowed)


class Writer:
    """A piece in progress. `fork` it to try a continuation."""

    def __init__(
        self,
        model: Model,
        stream: Stream,
        *,
        control: float,
        semitones: Sequence[int],
        sampling: Sampling,
        rng: np.random.Generator,
    ) -> None:
        self.stream, self._decoder = stream, Decoder.start(model)
        self._control, self._semitones, self.sampling, self._rng = control, semitones, sampling, rng
        self._has_tune = any(plan.has("lead") for plan in stream.plans)
        self.kept_log_probability = 0.0
        """How likely the model found the notes that it was given."""
        for row in stream.prefix():
            self._feed(row)

    def fork(self) -> "Writer":
        """A copy that shares only the random generator."""
        twin = copy.copy(self)
        twin.stream = self.stream.fork()
        return twin

    def copy_bar(self, notes: Notes, *, heard: bool) -> None:
        """Add a bar as it is. Unless `heard`, the network skips it, and only echoes recall it."""
        for row in self.stream.whole_bar(notes):
            if heard:
                self._feed(row)

    def write_bar(self, index: int, demands: Demands) -> None:
        """Sample bar `index`, which must be the next."""
        stream, required = self.stream, demands.strengths.keys()
        self._feed(stream.bar(self._density(index, demands)))
        while places := next_places(stream, required, demands.free_parts):
            if may_close(stream, required, demands.free_parts):
                kind = self._choose("kind", [Kind.BAR, Kind.BEAT, Kind.END], {})
                if kind != Kind.BEAT:
                    return
            chosen = {"kind": int(Kind.BEAT)}
            tick = self._choose("tick", [tick + 1 for tick in places], chosen) - 1
            part = self._choose("part", [part + 1 for part in places[tick]], chosen) - 1
            if (tick, part) in demands.kept:
                self._copy_group(demands.kept[tick, part])
                continue
            strengths = demands.strengths.get((tick, part), ANY_STRENGTH)
            single = stream.vocabulary.parts[part].monophonic
            strength = self._choose("strength", [1] if single else strengths, chosen)
            self._feed(stream.beat(tick, part, strength))
            for _ in range(strength):
                self._write_note()

    def _density(self, index: int, demands: Demands) -> int:
        """The control degree sets how far the model's own choice moves to the picture's."""
        plan = self.stream.plans[index]
        least = max(len({tick for tick, _ in demands.strengths}), int(demands.free_parts > 0))
        if plan.final or not demands.free_parts:
            return least
        own = self._choose("density", range(1, plan.ticks + 1), {"kind": int(Kind.BAR)})
        share = (
            float(self._rng.random() < self._control)
            if self._decoder.model.paper
            else self._control
        )
        return max(round(share * plan.density + (1 - share) * own), least)

    def _write_note(self) -> None:
        stream = self.stream
        part, plan = stream.vocabulary.parts[stream.part], stream.plan
        playable = _playable(
            part, self._semitones[stream.index], plan.chords[0] if plan.final else None
        )
        # A chord rises, and must leave room above for the notes still to come.
        lowest = playable.index(stream.played[-1].pitch) + 1 if stream.played else 0
        pitches = playable[lowest : len(playable) - stream.notes_left + 1]
        chosen = {"kind": int(Kind.NOTE)}
        logits = self._decoder.logits("pitch", chosen)[np.add(pitches, 1)]
        if part.percussive:
            logits /= self.sampling.drum_temperature
        else:
            logits -= self._penalties(np.array(pitches), part)
        pitch = pitches[draw(logits, self.sampling, self._rng)]
        chosen["pitch"] = pitch + 1
        longest = 1 if part.percussive else len(DURATION_TICKS)
        duration = self._choose("duration", range(1, longest + 1), chosen) - 1
        velocity = self._choose("velocity", range(1, len(VELOCITY_OFFSETS) + 1), chosen) - 1
        self._feed(stream.note(pitch, duration, velocity))

    def _penalties(self, pitches: NDArray[np.int64], part: Part) -> Floats:
        """What a cue needs and songs do not teach: a clear tune on top, and few clashes."""
        stream, sampling = self.stream, self.sampling
        twice = stream.sounding | stream.sounding << 12
        penalties = sampling.clash_penalty * ((twice >> 1 | twice >> 11) >> pitches % 12 & 1)
        if stream.part == stream.vocabulary.lead:
            penalties += sampling.crossing_penalty * np.maximum(LOWEST_TUNE - pitches, 0)
            for note in stream.last_group:
                penalties += sampling.monotony_penalty * (pitches == note.pitch)
        elif self._has_tune and not part.monophonic:
            penalties += sampling.crossing_penalty * np.maximum(pitches - HIGHEST_CHORD, 0)
        return penalties

    def _copy_group(self, notes: Sequence[GridNote]) -> None:
        self._feed(self.stream.beat(notes[0].tick, notes[0].part, len(notes)))
        for note in notes:
            logits = self._decoder.logits("pitch", {"kind": int(Kind.NOTE)})
            self.kept_log_probability += log_probability(logits, note.pitch + 1)
            self._feed(self.stream.note(note.pitch, note.duration, note.velocity))

    def _choose(self, attribute: str, allowed: Sequence[int], chosen: dict[str, int]) -> int:
        """Sample one of the `allowed` column values, and add it to `chosen`."""
        index = 0
        if len(allowed) > 1:
            logits = self._decoder.logits(attribute, chosen)[list(allowed)]
            index = draw(logits, self.sampling, self._rng)
        chosen[attribute] = allowed[index]
        return allowed[index]

    def _feed(self, row: Row) -> None:
        self._decoder = self._decoder.after(row)

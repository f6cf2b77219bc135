"""Inference as the CMT paper's Algorithm 1 has it, for its ablation.

There is no grammar, plan or search here: the model may ignore the density or strength that it is
given. The paper compares pieces of one length, and a small model stops after a bar or two, so its
end token closes only the bar. vbgm's own way is in `vbgm.composer`.
"""

from collections.abc import Collection, Sequence

import numpy as np

from vbgm.cue.sheet import CueSheet
from vbgm.lab.evaluation.pieces import Piece
from vbgm.models.decoder import Decoder
from vbgm.models.model import Model
from vbgm.models.sampling import BAND_SAMPLING, draw
from vbgm.models.tokens.columns import ATTRIBUTES, NAMES, TIMING_BINS
from vbgm.models.tokens.vocabulary import MAX_STRENGTH, GridNote, Kind
from vbgm.music.metre import TICKS_PER_BAR, TICKS_PER_BEAT


class _Sampler:
    def __init__(self, model: Model, bars: int, rng: np.random.Generator) -> None:
        self._decoder, self._rng = Decoder(model), rng
        self._total_ticks = bars * TICKS_PER_BAR

    def choose(self, attribute: str, kind: int, allowed: Sequence[int] = ()) -> int:
        values = allowed or range(1, ATTRIBUTES[attribute])
        logits = self._decoder.logits(attribute, {"kind": kind})[list(values)]
        # The paper gives no temperature or nucleus, so they are vbgm's own.
        return values[draw(logits, BAND_SAMPLING, self._rng)]

    def feed(self, now_ticks: int, **columns: int) -> None:
        columns["timing"] = round(TIMING_BINS * now_ticks / self._total_ticks)
        columns["beat"] = now_ticks // TICKS_PER_BEAT
        self._decoder.feed(tuple(columns.get(name, 0) for name in NAMES))


def paper_piece(
    model: Model, sheet: CueSheet, controlled: Collection[str], rng: np.random.Generator
) -> Piece:
    """As many bars as the sheet has, with its `controlled` density or strength forced."""
    vocabulary, plans = model.vocabulary, sheet.bars
    sampler = _Sampler(model, len(plans), rng)
    genre = vocabulary.genre_value(sheet.genre)
    sampler.feed(0, kind=Kind.GENRE, genre=genre)
    parts = [vocabulary.part_names.index(name) + 1 for name in sheet.instruments]
    for part in parts:
        sampler.feed(0, kind=Kind.INSTRUMENT, part=part)

    bars: list[list[GridNote]] = []
    for plan in plans:
        kind, start = int(Kind.BAR), len(bars) * TICKS_PER_BAR
        left = plan.density if "density" in controlled else sampler.choose("density", kind)
        sampler.feed(start, kind=kind, density=left)
        accents = list(plan.accents) if "strength" in controlled else []
        notes: list[GridNote] = []
        tick, part, allowed = 0, 0, [Kind.BEAT]
        # A weak model can go on in one bar for ever.
        while (kind := sampler.choose("kind", 0, allowed)) in (Kind.BEAT, Kind.NOTE):
            if kind == Kind.BEAT:
                before, tick = tick, sampler.choose("tick", kind)
                part, strength = (
                    sampler.choose("part", kind, parts),
                    sampler.choose("strength", kind),
                )
                if accents and tick > accents[0].tick:
                    accent = accents.pop(0)
                    tick, strength = accent.tick + 1, accent.strength
                    part = vocabulary.part_names.index(accent.part) + 1
                left = max(left - (tick != before), 0)
                rhythm = {"tick": tick, "density": left, "strength": strength}
                sampler.feed(start + tick - 1, kind=kind, part=part, **rhythm)
            else:
                own = vocabulary.parts[part - 1]
                pitches = range(own.lowest + own.offset + 1, own.highest + own.offset + 2)
                pitch, lasts = (
                    sampler.choose("pitch", kind, pitches),
                    sampler.choose("duration", kind),
                )
                sampler.feed(start + tick - 1, kind=kind, part=part, pitch=pitch, duration=lasts)
                notes.append(GridNote(tick - 1, part - 1, pitch - 1, lasts - 1, 2))
            allowed = [Kind.NOTE] if kind == Kind.BEAT else [Kind.BAR, Kind.END]
            if kind == Kind.NOTE and len(notes) < TICKS_PER_BAR * MAX_STRENGTH:
                allowed += [Kind.BEAT, Kind.NOTE]
        bars.append(sorted(set(notes)))
    return Piece(vocabulary, bars, [TICKS_PER_BAR] * len(bars), sheet.tempo_map.base_bpm)

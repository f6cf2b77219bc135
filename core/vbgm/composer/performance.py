"""Grid notes as they are played: in the key, with dynamics, held chords and accents."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from vbgm.composer.demands import is_calm
from vbgm.composer.sounds import accent_drums
from vbgm.cue.parts import KICK, role_of
from vbgm.cue.plan import CUT_WEIGHT, MAJOR_WEIGHT, Accent, BarPlan
from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.stream import Notes
from vbgm.models.tokens.vocabulary import (
    DURATION_TICKS,
    VELOCITY_OFFSETS,
    GridNote,
    Part,
    Vocabulary,
)
from vbgm.music.harmony import chord_tones
from vbgm.music.metre import TICKS_PER_BAR, TICKS_PER_BEAT
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK

# MIDI velocities. The loudest bar leaves room above it for a major hit.
SOFTEST_VELOCITY, LOUDEST_VELOCITY = 58, 88
MODEL_VELOCITY_SHARE = 0.55
ACCENT_VELOCITY = 40
# Players give way for a beat either side of a hit, by this share of the accent's own lift.
GIVING_WAY_SHARE = 0.35
VELOCITY_JITTER = 2.5
# What sounds before a cut is let go this early, so that the cut's attack is heard.
BREATH_PULSES = PULSES_PER_TICK // 4
# The ending has a crash of its own only where the music is this loud.
CRASH_DYNAMICS = 0.35
MIN_BARS_BETWEEN_CRASHES = 2


@dataclass(frozen=True)
class _Mark:
    """A forced accent, placed in ticks from the music's start."""

    tick: int
    accent: Accent
    crash: bool


def perform(
    sheet: CueSheet, bars: Sequence[Notes], vocabulary: Vocabulary, rng: np.random.Generator
) -> dict[str, list[list[Note]]]:
    """Each instrument's notes, bar by bar."""
    player = _Player(sheet, rng)
    return {
        part.name: player.play(part, [[note for note in bar if note.part == index] for bar in bars])
        for index, part in enumerate(vocabulary.parts)
        if part.name in sheet.instruments
    }


class _Player:
    def __init__(self, sheet: CueSheet, rng: np.random.Generator) -> None:
        self._sheet, self._rng = sheet, rng
        self._starts = [0, *accumulate(plan.ticks for plan in sheet.bars)]
        self._chords = [plan.chord_at(tick) for plan in sheet.bars for tick in range(plan.ticks)]
        self._marks = {mark.tick: mark for mark in self._find_marks()}
        self._breaths = sorted(
            t for t, mark in self._marks.items() if mark.accent.weight >= CUT_WEIGHT
        )
        self._lift = np.zeros(self._starts[-1])
        for tick in self._breaths:
            around = self._lift[max(tick - TICKS_PER_BEAT, 0) : tick + TICKS_PER_BEAT + 1]
            np.minimum(around, -GIVING_WAY_SHARE * self._marks[tick].accent.weight, out=around)
        for tick, mark in self._marks.items():
            self._lift[tick] = mark.accent.weight

    def play(self, part: Part, bars: Sequence[Notes]) -> list[list[Note]]:
        sizes = Counter(
            start + n.tick for start, bar in zip(self._starts, bars, strict=False) for n in bar
        )
        # A held note gives way to the next of a single line, but a chord only to the next chord.
        onsets = sorted(tick for tick, size in sizes.items() if part.monophonic or size > 1)
        played = []
        for start, plan, notes in zip(self._starts, self._sheet.bars, bars, strict=False):
            struck = self._with_accent_drums(start, notes, part) if part.percussive else notes
            played.append([self._note(note, start, plan, part, onsets) for note in struck])
        return played

    def _find_marks(self) -> list[_Mark]:
        accents = [
            (bar, accent)
            for bar, plan in enumerate(self._sheet.bars)
            for accent in plan.accents
            if accent.forced
        ]
        crashes: set[int] = set()
        marks = []
        for bar, accent in sorted(accents, key=lambda entry: -entry[1].weight):
            plan, tick = self._sheet.bars[bar], self._starts[bar] + accent.tick
            arrives = accent.tick == 0 and bar > 0 and (plan.starts_section or plan.final)
            wanted = accent.weight >= MAJOR_WEIGHT or (arrives and plan.dynamics >= CRASH_DYNAMICS)
            reach = MIN_BARS_BETWEEN_CRASHES * TICKS_PER_BAR
            crash = (
                wanted
                and accent.weight >= CUT_WEIGHT
                and crashes.isdisjoint(range(tick - reach + 1, tick + reach))
            )
            if crash:
                crashes.add(tick)
            marks.append(_Mark(tick, accent, crash))
        return marks

    def _with_accent_drums(self, start: int, notes: Notes, part: Part) -> Notes:
        """On an accent, the kick and the genre's own drum take the place of the lightest ones."""
        ordinary, cymbal = accent_drums(self._sheet.genre)
        struck = []
        for tick in sorted({note.tick for note in notes}):
            group = [note for note in notes if note.tick == tick]
            mark = self._marks.get(start + tick)
            if mark and mark.accent.weight >= CUT_WEIGHT:
                own = [note.pitch - part.offset for note in group]
                kick = [] if part.monophonic else [KICK]
                drums = dict.fromkeys([*kick, *[cymbal] * mark.crash, ordinary, *own])
                group = [
                    n._replace(pitch=p + part.offset) for n, p in zip(group, drums, strict=False)
                ]
            struck += group
        return struck

    def _note(
        self, note: GridNote, start: int, plan: BarPlan, part: Part, onsets: list[int]
    ) -> Note:
        tempo_map, tick = self._sheet.tempo_map, start + note.tick
        origin = tempo_map.played_pulses[0]
        onset = origin + tick * PULSES_PER_TICK
        end_tick = tick + 1 if part.percussive else self._end_tick(note, tick, plan, part, onsets)
        end = origin + end_tick * PULSES_PER_TICK - BREATH_PULSES * (end_tick in self._marks)
        if plan.final and not part.percussive:
            end = int(tempo_map.pulses_at(self._sheet.end_seconds))
        mark = self._marks.get(tick)
        if mark and mark.accent.exact_seconds is not None:
            onset = round(tempo_map.pulses_at(mark.accent.exact_seconds))

        offset = MODEL_VELOCITY_SHARE * VELOCITY_OFFSETS[note.velocity]
        velocity = (
            SOFTEST_VELOCITY
            + plan.dynamics * (LOUDEST_VELOCITY - SOFTEST_VELOCITY)
            + (max(offset, 0) if mark else offset)
            + (2, -4, -1, -4)[note.tick % TICKS_PER_BEAT]
            + ACCENT_VELOCITY * self._lift[tick]
            + self._rng.normal(0, VELOCITY_JITTER)
        )
        pitch = note.pitch + (
            -part.offset if part.percussive else self._sheet.key.semitones_from_home
        )
        return Note(
            onset, max(end - onset, PULSES_PER_TICK // 2), pitch, min(max(round(velocity), 20), 127)
        )

    def _end_tick(
        self, note: GridNote, tick: int, plan: BarPlan, part: Part, onsets: list[int]
    ) -> int:
        """Calm bars hold their chords; nothing is held into a chord that it does not belong to."""
        end = tick + DURATION_TICKS[note.duration]
        fits = note.pitch % 12 in chord_tones(self._chords[tick])
        if is_calm(plan) and (fits or part.monophonic):
            later = bisect_right(onsets, tick)
            end = max(end, min([tick - note.tick + plan.ticks, *onsets[later : later + 1]]))
        for later in range(tick + 1, min(end, len(self._chords))):
            changes = self._chords[later] != self._chords[later - 1]
            # A tune may anticipate the next chord, or hang over into it, for a moment.
            if (
                changes
                and note.pitch % 12 not in chord_tones(self._chords[later])
                and (role_of(part.name) != "lead" or later - tick > 2)
            ):
                return later
        return end

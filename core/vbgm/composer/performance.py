"""Grid notes as they are played: in the key, with dynamics, swing, held chords and human timing."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from statistics import median

import numpy as np

from vbgm.composer.accents import find_marks, struck
from vbgm.cue.parts import CHIP_ROLES, CLOSED_HAT, role_of
from vbgm.cue.plan import BarPlan
from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.vocabulary import (
    DURATION_TICKS,
    VELOCITY_OFFSETS,
    GridNote,
    Part,
    Vocabulary,
)
from vbgm.music.harmony import folded
from vbgm.music.metre import METRES, TICKS_PER_BEAT
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.styles.style import style_of

# MIDI velocities. The loudest bar leaves room above it for a major hit.
SOFTEST_VELOCITY, LOUDEST_VELOCITY = 42, 92
MODEL_VELOCITY_SHARE = 0.5
ACCENT_VELOCITY = 56
VELOCITY_JITTER = 2.5
# A hi-hat between eighths is played at this share of the level. That brings it to about 0.57 of one
# on a beat, which is the median of 124 takes by drummers in Groove MIDI.
HAT_SIXTEENTH_SHARE = 0.8
# Where one instrument plays several of the model's parts, its player brings out the tune.
_SHARED_VELOCITY = {"lead": 14, "bass": -2}
_ACCOMPANIMENT_VELOCITY = -7
# A bar is calm with notes on up to this share of its ticks, or on more if no drums fill the gaps.
CALM_SHARE, DRUMLESS_CALM_SHARE = 6 / 16, 8 / 16
# What sounds before a cut is let go this early, so that the cut's attack is heard.
BREATH_PULSES = PULSES_PER_TICK // 4
# The closing chord of a button is a short hit.
BUTTON_SECONDS = 0.45
# A strum takes this long from one string to the next.
STRUM_SECONDS = 0.006
# Strumming and looseness move a note by this much at most, so that it plainly belongs to its tick.
MAX_STRAY_PULSES = PULSES_PER_TICK // 4


class Performer:
    """Plays a sheet's grid notes, a part of a bar at a time."""

    def __init__(
        self,
        sheet: CueSheet,
        bars: Sequence[Sequence[GridNote]],
        vocabulary: Vocabulary,
        rng: np.random.Generator,
        *,
        sustains: bool,
    ) -> None:
        """With `sustains`, the chords of a calm bar are held until the next."""
        self._sustains = sustains
        self._sheet, self._bars, self._vocabulary, self._rng = sheet, bars, vocabulary, rng
        self._starts = [0, *accumulate(plan.ticks for plan in sheet.bars)]
        self._marks = find_marks(sheet)
        self._closings = dict(
            zip(
                (at for at, plan in enumerate(sheet.bars) if plan.final),
                sheet.closings,
                strict=True,
            )
        )
        self._lift = np.zeros(self._starts[-1])
        for tick, mark in self._marks.items():
            bar = bisect_right(self._starts, tick) - 1
            # A full stab on a cut would give away the end of a build.
            held_back = sheet.scene_of(bar).build and mark.accent.exact_seconds is None
            self._lift[tick] = mark.accent.weight * (sheet.bars[bar].dynamics if held_back else 1)

    def play(
        self, bar: int, role: str, instrument: str, given: Sequence[Note] | None
    ) -> list[Note]:
        """One of the model's parts on an instrument. Notes that are `given` keep their timing."""
        names, plan, scene = (
            self._vocabulary.part_names,
            self._sheet.bars[bar],
            self._sheet.scene_of(bar),
        )
        index = names.index(role)
        part, player = (
            self._vocabulary.parts[index],
            self._vocabulary.parts[names.index(instrument)],
        )
        level = SOFTEST_VELOCITY + plan.dynamics * (LOUDEST_VELOCITY - SOFTEST_VELOCITY)
        if role != instrument:
            level += _SHARED_VELOCITY[role]
        elif plan.has("lead") and not part.monophonic and "lead" not in scene.instruments:
            level += _ACCOMPANIMENT_VELOCITY * (not part.percussive)
        tag = None if role == instrument else role
        if given is not None:
            usual = median(note.velocity for note in given) if given else 0
            return [
                replace(n, velocity=_velocity(level + 0.7 * (n.velocity - usual)), role=tag)
                for n in given
            ]

        style = style_of(scene.genre, chip=role in CHIP_ROLES)
        notes = [note for note in self._bars[bar] if note.part == index]
        for accent in plan.accents:
            touched = accent.is_touch and any(n.tick == accent.tick for n in self._bars[bar])
            if not touched and (mark := self._marks.get(self._starts[bar] + accent.tick)):
                notes = struck(notes, mark, plan, part, index, style)
        # A held note gives way to the next of a single line, but a chord only to the next chord.
        sizes = Counter(note.tick for note in notes)
        onsets = sorted(tick for tick, size in sizes.items() if part.monophonic or size > 1)
        played = []
        for tick, together in groupby(sorted(notes), key=lambda note: note.tick):
            group = list(together)
            starts = self._onsets(bar, tick, len(group), style.looseness_ms, instrument)
            for note, onset in zip(group, starts, strict=True):
                end = self._end(bar, note, part, onsets)
                pitch = note.pitch - part.offset
                if not part.percussive:
                    pitch += scene.key.semitones_from_home
                    pitch = folded(pitch, player.lowest, player.highest)
                duration = max(end - onset, PULSES_PER_TICK // 2)
                played.append(Note(onset, duration, pitch, self._touch(bar, note, level), tag))
        return played

    def _onsets(
        self, bar: int, tick: int, count: int, looseness_ms: float, instrument: str
    ) -> list[int]:
        """When each note of a group starts, from the lowest. Nothing moves an accent."""
        tempo_map = self._sheet.tempo_map
        onset = tempo_map.place_pulses(bar, tick)
        if mark := self._marks.get(self._starts[bar] + tick):
            exact = mark.accent.exact_seconds
            return [onset if exact is None else round(tempo_map.pulses_at(exact))] * count
        if not (bar or tick):
            return [onset] * count
        pulse_seconds = tempo_map.played[bar].pulse_seconds
        # The rhythm section is the tighter half of a band.
        spread = looseness_ms / 1000 * (0.5 if instrument in ("drums", "bass") else 1)
        late = np.full(count, self._rng.normal(0, spread))
        if instrument == "guitar" and count > 2:
            strings = STRUM_SECONDS * (np.arange(count) - 0.5)
            # Down across the strings on a beat, and up between beats.
            late += strings[::-1] if tick % TICKS_PER_BEAT else strings
        strays = (late / pulse_seconds).clip(-MAX_STRAY_PULSES, MAX_STRAY_PULSES)
        return [onset + round(stray) for stray in strays.tolist()]

    def _touch(self, bar: int, note: GridNote, level: float) -> int:
        tick = self._starts[bar] + note.tick
        offset = MODEL_VELOCITY_SHARE * VELOCITY_OFFSETS[note.velocity]
        beat_ticks = METRES[self._sheet.bars[bar].metre].beat_ticks
        stress = 2 if note.tick % beat_ticks == 0 else -4 if note.tick % 2 else -1
        part = self._vocabulary.parts[note.part]
        on_hat = part.percussive and not part.monophonic and note.pitch - part.offset == CLOSED_HAT
        if on_hat and note.tick % 2 and tick not in self._marks:
            level *= HAT_SIXTEENTH_SHARE
        return _velocity(
            level
            + (max(offset, 0) if tick in self._marks else offset)
            + stress
            + ACCENT_VELOCITY * self._lift[tick]
            + self._rng.normal(0, VELOCITY_JITTER)
        )

    def _end(self, bar: int, note: GridNote, part: Part, onsets: list[int]) -> int:
        """Calm bars hold their chords; nothing is held into a chord that it does not belong to."""
        sheet, plan = self._sheet, self._sheet.bars[bar]
        if plan.final and not part.percussive:
            struck_at, gone = self._closings[bar]
            if sheet.ending == "button" and bar + 1 == len(sheet.bars):
                gone = min(gone, struck_at + BUTTON_SECONDS)
            return int(sheet.tempo_map.pulses_at(gone))
        end = note.tick + (1 if part.percussive else DURATION_TICKS[note.duration])
        fits = note.pitch % 12 in plan.harmony_at(note.tick).tones
        if self._sustains and _is_calm(plan) and not part.percussive and (fits or part.monophonic):
            later = bisect_right(onsets, note.tick)
            end = max(end, min([plan.ticks, *onsets[later : later + 1]]))
        start, key = self._starts[bar], sheet.scene_of(bar).key.semitones_from_home
        sounding = plan.harmony_at(note.tick)
        for at in range(bar, min(bar + 3, len(sheet.bars))):
            shift = key - sheet.scene_of(at).key.semitones_from_home
            for tick in sheet.bars[at].chord_ticks:
                change, chord = self._starts[at] - start + tick, sheet.bars[at].harmony_at(tick)
                foreign = (chord != sounding or shift) and (
                    note.pitch + shift
                ) % 12 not in chord.tones
                # A tune may anticipate the next chord, or hang over into it, for a moment.
                grace = 2 * (role_of(part.name) == "lead")
                if foreign and note.tick + grace < change < end:
                    end = change
        at = min(bisect_right(self._starts, start + end), len(sheet.bars)) - 1
        pulses = sheet.tempo_map.place_pulses(at, start + end - self._starts[at])
        return pulses - BREATH_PULSES * (start + end in self._marks)


def _velocity(value: float) -> int:
    return min(max(round(value), 20), 127)


def _is_calm(plan: BarPlan) -> bool:
    return plan.density <= plan.ticks * (CALM_SHARE if plan.has("drums") else DRUMLESS_CALM_SHARE)

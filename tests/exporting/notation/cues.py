"""Cues with known notes, so that no test depends on a model's weights."""

import random
from dataclasses import replace
from itertools import pairwise

from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.checks import check_cue
from vbgm.cue.plan import Accent, BarPlan
from vbgm.cue.score import Cue, Score, Track
from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.vocabulary import BAND
from vbgm.music.harmony import Key
from vbgm.music.metre import METRES
from vbgm.music.notes import Note
from vbgm.music.tempo import TempoBar, TempoMap
from vbgm.styles.sounds import SOUNDS

BEAT, TICK = 960, 240
PROGRAMS = {"drums": 0, "bass": 33, "piano": 4, "guitar": 27, "strings": 48, "lead": 73}


def make_cue(parts, bars=((16, 120),) * 2, *, lead_in=0, key="C", plans=None, loop=False, **sheet):
    """`parts` has (onset, duration, pitch) in pulses, `bars` (ticks, BPM), and `plans` changes."""
    tempo_map = TempoMap(tuple(TempoBar(t, round(60e6 / bpm)) for t, bpm in bars), lead_in, 120)
    tracks = tuple(
        Track(name, PROGRAMS[name], name == "drums", tuple(sorted(Note(*n, 80) for n in notes)))
        for name, notes in parts.items()
    )
    last = max([tempo_map.bar_pulses[-1], *(n.end_pulses for t in tracks for n in t.notes)])
    end = tempo_map.seconds_at(last)
    played = [BarPlan(ticks, 1, (0, 0), tuple(parts)) for ticks, _ in bars[lead_in:]]
    played[0] = replace(played[0], starts_section=True)
    played[-1] = replace(played[-1], final=not loop)
    for index, changes in (plans or {}).items():
        played[index] = replace(played[index], **changes)
    plain = CueSheet(
        "pop", "calm", Key.parse(key), tuple(parts), tempo_map, tuple(played), (), (), (), end
    )
    cue = Cue(
        "", Analysis(end, 25), Brief(seed=1, loop=loop), replace(plain, **sheet), Score(tracks)
    )
    check_cue(cue)
    return cue


def tangle(seed, bars, *, lead_in=0, key="C"):
    """The whole band at random: overlaps, any pitch, and a hit off the grid in every bar."""
    rng = random.Random(seed)
    first, last = (TICK * sum(ticks for ticks, _ in some) for some in (bars[:lead_in], bars))
    onsets = [pulses for pulses in range(first, last, TICK) if rng.random() < 0.6]
    for index in range(1, len(onsets) - 2, 5):
        onsets[index] += rng.randrange(-TICK, 2 * TICK)
    parts = {}
    for part in BAND:
        notes, next_onset = [], {}
        for onset in sorted(set(onsets), reverse=True):
            count = rng.choice([0, 1] if part.monophonic else [0, 0, 1, 2, 4])
            for pitch in rng.sample(range(part.lowest, part.highest + 1), count):
                voice = None if part.monophonic else pitch
                wanted = rng.choice([1, 2, 3, 4, 7, 12, 20]) * TICK - rng.choice([0, 0, 60])
                notes.append((onset, min(wanted, next_onset.get(voice, last) - onset), pitch))
                next_onset[voice] = onset
        parts[part.name] = notes
    cue = make_cue(parts, bars, lead_in=lead_in, key=key)
    return with_hits(cue, [onset for onset in onsets if onset % TICK])


def with_hits(cue, onsets):
    """The cue, with a user's hit on each of these pulses."""
    tempo_map, plans = cue.sheet.tempo_map, list(cue.sheet.bars)
    for onset in onsets:
        bar, tick = tempo_map.nearest_place(onset)
        hit = Accent(
            tick, cue.sheet.instruments[0], 1, 0.1, exact_seconds=tempo_map.seconds_at(onset)
        )
        plans[bar] = replace(plans[bar], accents=(*plans[bar].accents, hit))
    return replace(cue, sheet=replace(cue.sheet, bars=tuple(plans)))


def every_sound():
    """A cue for each of the sounds, in which it plays two notes."""
    for sound in SOUNDS.values():
        part = "drums" if sound.playing == "kit" or sound.name == "noise" else "lead"
        cue = make_cue({part: [(0, BEAT, 38), (BEAT, BEAT, 72)]})
        track = replace(cue.score.tracks[0], sound=sound.name, program=sound.program)
        yield replace(cue, score=Score((track,)))


def with_notes(cue, parts):
    tracks = (replace(track, notes=tuple(sorted(parts[track.name]))) for track in cue.score.tracks)
    return replace(cue, score=Score(tuple(tracks)))


def in_metre(cue, metre="4/4", swing=0.0, swing_ticks=2):
    sheet, tempo_map = cue.sheet, cue.sheet.tempo_map
    bars = tuple(
        replace(b, grouping=metre, swing=swing, swing_ticks=swing_ticks) for b in tempo_map.bars
    )
    plans = tuple(replace(plan, metre=metre) for plan in sheet.bars)
    return replace(cue, sheet=replace(sheet, tempo_map=replace(tempo_map, bars=bars), bars=plans))


def band_cue(seed, *, metre="4/4", swing=0.0):
    """Eight bars at random, as people play: swung, strummed, and a little off the grid."""
    rng, ticks = random.Random(seed), METRES[metre].ticks
    bars = [(ticks, 96 + bar) for bar in range(8)]
    cue = in_metre(make_cue({part.name: [] for part in BAND}, bars), metre, swing)
    parts = {part.name: [] for part in BAND}
    for part in BAND:
        for bar in range(8):
            starts = sorted(rng.sample(range(0, ticks, 2), 4))
            for start, end in pairwise([*starts, ticks]):
                onset, release = (cue.sheet.tempo_map.place_pulses(bar, t) for t in (start, end))
                onset = max(onset + rng.randint(-20, 20), 0)
                pitches = rng.sample(
                    range(part.lowest + 5, part.highest - 5), 1 if part.monophonic else 3
                )
                for string, pitch in enumerate(sorted(pitches)):
                    late = onset + 15 * string * (part.name == "guitar")
                    parts[part.name].append(
                        Note(late, release - 30 - late, pitch, rng.randint(50, 100))
                    )
    return with_notes(cue, parts)

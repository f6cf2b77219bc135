"""A loop for a game: calm, medium and intense mixes of the same notes, and a stinger."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vbgm.audio.cue_plan import plan_of
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.plan import MixPlan
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief, Hit, PartSound
from vbgm.cue.parts import role_of
from vbgm.cue.score import Cue, Score, Track
from vbgm.music.metre import METRES, TICKS_PER_BEAT
from vbgm.music.notes import LIFT, Control, Note
from vbgm.music.tempo import PULSES_PER_TICK

# Each layer's share of the written velocities, and its loudness from the cue's in dB. A step of
# 3.5 dB is plainly heard, and small enough that a crossfade is no jolt.
LAYERS = {"calm": (0.7, -7.0), "medium": (0.85, -3.5), "intense": (1.0, 0.0)}
STINGER_SUFFIX = ".stinger.wav"
# A stinger is one bar that leads to a chord, which rings for this long.
STINGER_RING_SECONDS, STINGER_INTENSITY = 2.5, 0.9


def layer_suffix(layer: str) -> str:
    """What a layer adds to a take's name."""
    return f".layer-{layer}.wav"


def layer_plans(cue: Cue) -> Iterator[tuple[str, MixPlan]]:
    """Each layer's name and plan. A note that two layers share is in phase in both."""
    tracks = _in_order_of_entry(cue)
    calm = min(max(len(tracks) - 2, 1), 2)
    counts = (calm, max((calm + len(tracks) + 1) // 2, calm), len(tracks))
    for (name, (force, gain_db)), count in zip(LAYERS.items(), counts, strict=True):
        kept = {track.name: track.notes for track in _thinned(cue, tracks, count)}
        played = [
            replace(
                track,
                notes=tuple(_softened(note, force) for note in kept.get(track.name, ())),
                controls=tuple(_lowered(control, force) for control in track.controls),
            )
            for track in cue.score.tracks
        ]
        plan = plan_of(replace(cue, score=Score(tuple(played))))
        yield name, replace(plan, gain_db=plan.gain_db + gain_db)


def stinger_brief(cue: Cue) -> tuple[Analysis, Brief]:
    """What to score for a stinger: the cue's band, sounds, key and tempo."""
    sheet, bar = cue.sheet, cue.sheet.tempo_map.played[0]
    tempo_bpm = min(max(sheet.tempo_map.base_bpm, 40), 240)
    bar_seconds = METRES[bar.grouping].ticks / TICKS_PER_BEAT * 60 / tempo_bpm
    brief = Brief(
        genre=sheet.genre,
        instruments=sheet.instruments,
        mood=sheet.mood,
        key=sheet.key,
        tempo_bpm=tempo_bpm,
        intensity=STINGER_INTENSITY,
        hits=(Hit(bar_seconds, "end"),),
        seed=cue.brief.seed,
        gain_db=cue.brief.gain_db,
        model=cue.brief.model,
        metre=bar.grouping,
        swing=bar.swing,
        sounds=tuple(PartSound(track.name, track.sound) for track in cue.score.tracks),
    )
    return Analysis(bar_seconds + STINGER_RING_SECONDS), brief


def write_layers_json(cue: Cue, loop: range, path: Path) -> None:
    """What a game needs to loop the layers, and to change between them on a bar line."""
    tempo_map = cue.sheet.tempo_map
    beats = sum(bar.ticks for bar in tempo_map.played) / TICKS_PER_BEAT
    description = {
        "tempo_bpm": round(60 * beats * SAMPLE_RATE / len(loop), 3),
        "metre": tempo_map.played[0].grouping,
        "key": str(cue.sheet.key),
        "bars": len(tempo_map.played),
        "bar_seconds": [round(seconds, 6) for seconds in tempo_map.played_seconds[:-1]],
        "sample_rate": SAMPLE_RATE,
        "loop_start_samples": loop.start,
        "loop_end_samples": loop.stop,
        "loop_start_seconds": loop.start / SAMPLE_RATE,
        "loop_end_seconds": loop.stop / SAMPLE_RATE,
        "layers": {name: layer_suffix(name) for name in LAYERS},
        "stinger": STINGER_SUFFIX,
    }
    path.write_text(json.dumps(description, indent=2) + "\n", "utf-8")


def _in_order_of_entry(cue: Cue) -> list[Track]:
    """The chords that play most, the bass, the tune, the other chords, and last the drums."""
    playing = [track for track in cue.score.tracks if track.notes]
    rank = {"bass": 1, "lead": 2, "drums": 4}
    chords = [track for track in playing if role_of(track.name) not in rank]
    first = max(chords, key=lambda t: len({_bar_of(cue, n) for n in t.notes}), default=None)
    return sorted(playing, key=lambda t: 0 if t is first else rank.get(role_of(t.name), 3))


def _thinned(cue: Cue, tracks: list[Track], count: int) -> Iterator[Track]:
    """The first tracks. In a bar where those all rest, the next that plays stands in for them."""
    filled: set[int] = set()
    for index, track in enumerate(tracks):
        notes = [n for n in track.notes if index < count or _bar_of(cue, n) not in filled]
        filled |= {_bar_of(cue, note) for note in notes}
        yield replace(track, notes=tuple(notes))


def _bar_of(cue: Cue, note: Note) -> int:
    """A note that is played a little early still belongs to its bar."""
    return bisect_right(cue.sheet.tempo_map.bar_pulses, note.onset_pulses + PULSES_PER_TICK // 2)


def _softened(note: Note, force: float) -> Note:
    return replace(note, velocity=max(round(note.velocity * force), 1))


def _lowered(control: Control, force: float) -> Control:
    """A softer layer rises less, so it has fewer doublings."""
    lowered = round(control.value * force**2)
    return replace(control, value=lowered) if control.number == LIFT else control

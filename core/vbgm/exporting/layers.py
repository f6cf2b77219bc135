"""A loop for a game: calm, medium and intense mixes of the same notes."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from vbgm.audio.cue_plan import plan_of
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.plan import MixPlan
from vbgm.audio.wav import WavFormat, read_blocks, wav_writer
from vbgm.cue.parts import role_of
from vbgm.cue.score import Cue, Score, Track
from vbgm.exporting.pieces import PIECES, piece_suffix
from vbgm.music.metre import TICKS_PER_BEAT
from vbgm.music.notes import LIFT, Control, Note
from vbgm.music.tempo import PULSES_PER_TICK

# Each layer's share of the written velocities, and its loudness from the cue's in dB. A step of
# 3.5 dB is plainly heard, and small enough that a crossfade is no jolt.
LAYERS = {"calm": (0.7, -7.0), "medium": (0.85, -3.5), "intense": (1.0, 0.0)}
# The intro passes into the loop's own last samples over the first time. The loop should fade under
# the outro's downbeat over the second.
INTRO_JOIN_SECONDS, OUTRO_FADE_SECONDS = 0.04, 0.02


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


def join_intro(intro: Path, layer: Path, loop: range, form: WavFormat) -> None:
    """Let an intro end on the last samples of a layer's loop, so that it joins as the seam does."""
    sound = np.hstack(list(read_blocks(intro, SAMPLE_RATE)))
    count = min(round(INTRO_JOIN_SECONDS * SAMPLE_RATE), len(loop))
    ending = next(read_blocks(layer, loop.stop))[:, -count:]
    sound[:, -count:] += np.linspace(0, 1, count) * (ending - sound[:, -count:])
    with wav_writer(intro, sound.shape[1], form) as write:
        write(sound)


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
        **{name: piece_suffix(name) for name in PIECES["layers"]},
        "intro_join_seconds": INTRO_JOIN_SECONDS,
        "outro_fade_seconds": OUTRO_FADE_SECONDS,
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

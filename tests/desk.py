"""Mix plans and cues made by hand, so that the audio tests need no model."""

from dataclasses import replace

import numpy as np

from listening import RATE
from vbgm.audio.plan import Channel, MixPlan, Passage, PlayedNote
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.plan import BarPlan
from vbgm.cue.score import Cue, Score, Track
from vbgm.cue.sheet import CueSheet, ScenePlan
from vbgm.music.harmony import Key
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_BEAT, TempoBar, TempoMap
from vbgm.styles.sounds import SOUNDS
from vbgm.styles.style import style_of

PULSES_A_SECOND = 2 * PULSES_PER_BEAT
KEY = Key(0, False)


def plan_for(sound, notes, seconds, *, expression=(), **strip):
    """One sound, with no room, equaliser or compression unless `strip` asks."""
    style = style_of("pop")
    mix = replace(style.mix, eq=(), compressor=replace(style.mix.compressor, ratio=1))
    plain = {"room": 0, "eq": (), "low_cut_hz": 20, "pan": 0} | strip
    played = tuple(PlayedNote(*note) for note in notes)
    strip = replace(style.parts["piano"], **plain)
    stem = {"triangle": "tr", "noise": "no"}.get(sound, "p1")
    channel = Channel(stem, sound, SOUNDS[sound].program, strip, mix, played, expression)
    return MixPlan((channel,), mix, (Passage(0, seconds - 0.05, seconds),), seconds, 0, seconds)


def track(name, sound, notes, **more):
    """From notes of (seconds, held seconds, pitch, velocity)."""
    placed = sorted(
        Note(round(at * PULSES_A_SECOND), round(held * PULSES_A_SECOND), pitch, velocity)
        for at, held, pitch, velocity in notes
    )
    return Track(name, SOUNDS[sound].program, name == "drums", tuple(placed), sound, **more)


def band(seconds, velocity=lambda at: 85):
    """A kit with a crash on every bar, a bass and a piano, at 120 BPM."""
    beats = np.arange(0, seconds, 0.5).tolist()
    drums = [(at, 0.1, 38 if at % 1 else 36, velocity(at)) for at in beats]
    drums += [(at, 0.1, 49, velocity(at)) for at in beats[::4]]
    chords = [(at, 0.95, pitch, velocity(at)) for at in beats[::2] for pitch in (60, 64, 67)]
    return (
        track("drums", "acoustic-kit", drums),
        track("bass", "electric-bass", [(at, 0.45, 36, velocity(at)) for at in beats]),
        track("piano", "grand-piano", chords),
    )


def cue_for(tracks, seconds, *, genre="pop", scenes=(), rests=(), speech=(), **brief):
    """`scenes` are (start, end, fields), end to end."""
    bars = int(np.ceil(seconds / 2))
    names = tuple(each.name for each in tracks)
    sheet = CueSheet(
        genre,
        "happy",
        KEY,
        names,
        TempoMap((TempoBar(16, 500_000),) * bars, 0, 120.0),
        (BarPlan(16, 4, (0, 0), names),) * bars,
        (),
        (),
        tuple(rests),
        seconds,
        tuple(
            replace(ScenePlan(start, end, genre, "happy", KEY, names), **fields)
            for start, end, fields in scenes
        ),
    )
    return Cue("", Analysis(seconds, speech=tuple(speech)), Brief(**brief), sheet, Score(tracks))


def cents_off(sound, pitch):
    """How far the strongest thing within a fourth of a note's fundamental is from it."""
    mono = sound.mean(axis=0)
    spectrum = np.abs(np.fft.rfft(mono * np.hanning(len(mono)), 2**19))
    cents = 1200 * np.log2(np.fft.rfftfreq(2**19, 1 / RATE).clip(1) / 440) - 100 * (pitch - 69)
    near = np.abs(cents) < 500
    return cents[near][spectrum[near].argmax()]

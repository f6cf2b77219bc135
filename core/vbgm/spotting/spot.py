"""The spotting stage: a rhythm and a brief in, a cue sheet out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.cue.brief import Brief
from vbgm.cue.rhythm import Rhythm
from vbgm.cue.sheet import CueSheet
from vbgm.errors import InputError
from vbgm.models.model import Model
from vbgm.music.harmony import home_tonic
from vbgm.music.metre import TICKS_PER_BAR
from vbgm.music.tempo import TempoMap
from vbgm.progress import Progress, no_progress
from vbgm.spotting.character import EnergyScale, choose_character
from vbgm.spotting.form import find_sections
from vbgm.spotting.harmony import draw_cadence, draw_themes
from vbgm.spotting.moments import Moment, find_moments, speech_share
from vbgm.spotting.placing import ending_hit, out_of_reach, place_moments
from vbgm.spotting.pulse import find_pulse_bpm
from vbgm.spotting.reprises import with_reprises
from vbgm.spotting.tempo_fit import MIN_RING_SECONDS, Timing, fit_tempo_map
from vbgm.spotting.texture import Arranger, with_accents

# How long the closing chord rings when the user ends the music before the picture ends.
EARLY_ENDING_RING_SECONDS = 3.0
# One bar at the fastest tempo.
MIN_LOOP_SECONDS = 1.0


def spot(
    rhythm: Rhythm,
    brief: Brief,
    model: Model,
    *,
    seed: int,
    previous: CueSheet | None = None,
    tempo_map: TempoMap | None = None,
    progress: Progress = no_progress,
) -> CueSheet:
    """Plan a cue, keeping a `previous` sheet's character and chords, and a given `tempo_map`."""
    start, end = _span(rhythm, brief)
    key_rng, chord_rng, coin = np.random.default_rng([seed, 1]).spawn(3)
    pulse_bpm = find_pulse_bpm(
        [beat for beat in rhythm.visual_beats if start <= beat.seconds < end]
    )
    energy = EnergyScale(rhythm, model.statistics.motion_quantiles, brief, pulse_bpm is not None)
    character = choose_character(
        rhythm, brief, model, energy.overall(start, end), key_rng, previous
    )

    moments = find_moments(rhythm, brief, energy, (start, end), coin if model.paper else None)
    set_bpm = brief.tempo_bpm or pulse_bpm
    timing = Timing(
        start,
        end,
        (set_bpm, set_bpm) if set_bpm else character.tempo_range_bpm,
        constant=brief.tempo_bpm is not None,
        periodic=pulse_bpm is not None,
        loop=brief.loop,
    )
    timing = timing if brief.loop else _with_ending(timing, moments)
    reachable = [moment for moment in moments if not out_of_reach(moment, timing)]
    tempo_map = tempo_map or fit_tempo_map(reachable, timing, progress)
    placing = place_moments(moments, tempo_map, timing)

    downbeats = tempo_map.played_seconds if brief.loop else tempo_map.played_seconds[:-1]
    sections = find_sections(downbeats, placing.placements, energy)
    statistics, minor = model.statistics.genres[character.genre], character.key.minor
    kept = previous if previous and previous.key.minor == minor else None
    theme_count = 1 + max((section.theme for section in sections), default=0)
    themes = draw_themes(
        statistics, theme_count, kept.themes if kept else (), chord_rng, minor=minor
    )

    speech = rhythm.speech if brief.minds_speech else ()
    quantiles = model.statistics.density_quantiles
    arranger = Arranger(character, energy, quantiles, tempo_map, speech, bool(brief.instruments))
    plans = arranger.plan(sections, themes)
    if plans:
        # The same bar is a cadence before the closing chord, and a turnaround in a loop.
        earlier = [plan.chords for plan in kept.bars if not plan.final] if kept else []
        chords = earlier[-1] if earlier else draw_cadence(statistics, chord_rng, minor=minor)
        if plans[-1].ticks <= TICKS_PER_BAR // 2:
            chords = (chords[1], chords[1])
        elif len(plans) == 1:
            chords = (plans[0].chords[0], chords[1])
        plans[-1] = replace(plans[-1], chords=chords, harmony=())
    if not brief.loop:
        plans.append(arranger.closing_bar(plans, home_tonic(minor=minor)))
    plans = arranger.with_every_part(plans)
    talked_over = {
        bar
        for bar, at in enumerate(tempo_map.played_seconds)
        if speech_share(speech, at - 0.1, at + 0.3)
    }
    plans = with_reprises(with_accents(plans, placing.placements, model.vocabulary, talked_over))

    return CueSheet(
        genre=character.genre,
        mood=character.mood,
        key=character.key,
        instruments=tuple(
            name for name in character.instruments if any(name in plan.parts for plan in plans)
        ),
        tempo_map=tempo_map,
        bars=tuple(plans),
        themes=themes,
        hits=placing.report,
        rests=placing.rests,
        end_seconds=timing.end_seconds,
    )


def _span(rhythm: Rhythm, brief: Brief) -> tuple[float, float]:
    start, duration = brief.start_seconds, rhythm.duration_seconds
    end = min(brief.end_seconds or duration, duration)
    if start > 0 and end - start < 0.05:
        raise InputError(
            f"nothing is left to score from {start:g} s: the picture lasts {duration:.2f} s"
        )
    if brief.loop and end - start < MIN_LOOP_SECONDS:
        raise InputError(f"a loop must last at least {MIN_LOOP_SECONDS:g} s")
    return start, end


def _with_ending(timing: Timing, moments: Sequence[Moment]) -> Timing:
    """The closing chord goes on an "end" hit, or on a last hit that leaves no room after it."""
    closing = ending_hit(moments, timing.start_seconds, timing.end_seconds)
    if closing is not None:
        end = min(timing.end_seconds, closing + EARLY_ENDING_RING_SECONDS)
        return replace(timing, closing_seconds=closing, end_seconds=end)
    asked = [m.seconds for m in moments if m.asked and not out_of_reach(m, timing)]
    room = MIN_RING_SECONDS + 75 / timing.tempo_range_bpm[0]
    if asked and asked[-1] > max(
        timing.end_seconds - room, (timing.start_seconds + timing.end_seconds) / 2
    ):
        return replace(timing, closing_seconds=asked[-1])
    return timing

"""A part's notes as a track: its sounds, and the controllers that those are played with."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

import numpy as np

from vbgm.composer.lifts import lift_controls, sweep_controls
from vbgm.cue.brief import Brief
from vbgm.cue.parts import CHIP_ROLES
from vbgm.cue.prompted import sounds_allowed
from vbgm.cue.score import SoundChange, Track, strip_controls
from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.vocabulary import Part
from vbgm.music.notes import EXPRESSION, SUSTAIN, Control, Note
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.styles.sounds import SOUNDS
from vbgm.styles.style import style_of

# The loudest dynamics at which a pianist pedals, in a band and in underscore.
PEDAL_DYNAMICS, UNDERSCORE_PEDAL_DYNAMICS = 0.45, 0.75
# The pedal comes up with a new chord and goes down this much later, when the old one has gone.
PEDAL_DELAY_PULSES = PULSES_PER_TICK * 3 // 4
# A held note of this length swells: its expression at even steps, from its start to its end.
SWELL_SECONDS, SWELL = 0.9, (104, 112, 120, 125, 127, 124, 118, 112)
# A closing chord that does not die by itself has fallen this far when the music ends.
RING_OUT_DB, RING_OUT_STEPS = -66.0, 12


def choose_sounds(
    sheet: CueSheet, brief: Brief, kept: Mapping[tuple[str, str], str], rng: np.random.Generator
) -> dict[str, list[SoundChange]]:
    """Each instrument's sounds in order: the user's, an earlier take's or theme's, or a genre's."""
    chosen = dict(kept)
    theme = brief.theme
    changes: dict[str, list[SoundChange]] = {name: [] for name in sheet.instruments}
    starts = sheet.tempo_map.played_pulses
    for genre, bars in groupby(range(len(sheet.bars)), key=lambda bar: sheet.scene_of(bar).genre):
        played = [bar for bar in bars if sheet.bars[bar].parts]
        for name in sheet.instruments if played else ():
            sounds = sounds_allowed(sheet.scene_of(played[0]).style, name, brief.prompt)
            if theme and name in theme.instruments and (genre == theme.genre or theme.for_chip):
                taken = theme.sounds[theme.instruments.index(name)]
                own = sheet.scene_of(played[0]).style.parts[name].sounds
                sounds = (taken,) if taken in sounds or sounds == own else sounds
            chosen.setdefault((name, genre), sounds[rng.integers(len(sounds))])
            sound = brief.sound_of(name) or chosen[name, genre]
            if not changes[name] or changes[name][-1].sound != sound:
                # In time for a note that is played a little early.
                early = max(starts[played[0]] - PULSES_PER_TICK // 2, 0)
                changes[name].append(SoundChange(early, sound))
    return changes


def finished_track(
    part: Part,
    notes: tuple[Note, ...],
    sounds: Sequence[SoundChange],
    sheet: CueSheet,
    earlier: Track | None,
) -> Track:
    """The track, which is the `earlier` one if its notes and sounds are the same."""
    first, later = SOUNDS[sounds[0].sound], tuple(sounds[1:])
    same_sounds = earlier and (earlier.sound, earlier.sound_changes) == (first.name, later)
    if earlier and same_sounds and earlier.notes == notes:
        return earlier

    def playing(pulses: int) -> str:
        return SOUNDS[sounds[bisect_right(later, pulses, key=lambda c: c.pulses)].sound].playing

    strip = style_of(sheet.genre, chip=part.name in CHIP_ROLES).parts[part.name]
    controls = [*strip_controls(strip), Control(0, EXPRESSION, 127)]
    if not part.percussive:
        held = [note for note in notes if playing(note.onset_pulses) == "held"]
        controls += _expression(held, notes, sheet)
    if sheet.fade_bar is not None:
        controls = _faded(controls, sheet.fade_bar, sheet)
    if not part.monophonic:
        pedalled = [note for note in notes if playing(note.onset_pulses) == "pedalled"]
        controls += _pedal(pedalled, part.name, sheet)
    if part.name not in CHIP_ROLES:
        controls += [*lift_controls(sheet), *sweep_controls(sheet, part.name)]
    controls.sort(key=lambda control: control.pulses)
    program = earlier.program if earlier and same_sounds else first.program
    return Track(part.name, program, part.percussive, notes, first.name, tuple(controls), later)


def _faded(controls: Sequence[Control], bar: int, sheet: CueSheet) -> list[Control]:
    """The controllers, with the expression falling steadily from a bar on, to nothing."""
    tempo_map = sheet.tempo_map
    start = tempo_map.played_pulses[bar]
    end = int(tempo_map.pulses_at(sheet.end_seconds))
    falling = (
        Control(at, EXPRESSION, round(127 * (end - at) / (end - start)))
        for at in range(start, end, 2 * PULSES_PER_TICK)
    )
    return [*(c for c in controls if c.number != EXPRESSION or c.pulses < start), *falling]


def _pedal(notes: Sequence[Note], part: str, sheet: CueSheet) -> Iterator[Control]:
    """Legato pedalling: it changes with each bar and chord, and lifts for a stop or a hit."""
    tempo_map, onsets = sheet.tempo_map, [note.onset_pulses for note in notes]
    stops = [round(tempo_map.pulses_at(rest.start_seconds)) for rest in sheet.rests]
    for bar, plan in enumerate(sheet.bars):
        style = sheet.scene_of(bar).style
        loudest = PEDAL_DYNAMICS if style.strikes_cuts else UNDERSCORE_PEDAL_DYNAMICS
        if plan.final or plan.dynamics > loudest or part in style.writing.staccato:
            continue
        edges = [tempo_map.place_pulses(bar, tick) for tick in (*plan.chord_ticks, plan.ticks)]
        for start, end in pairwise(edges):
            # It is up before the next chord, even where that is played a little early.
            end = min([end - PULSES_PER_TICK // 4, *(at for at in stops if start <= at < end)])
            down = start + PEDAL_DELAY_PULSES
            plays = bisect_left(onsets, start - PULSES_PER_TICK // 2) < bisect_left(onsets, end)
            if plays and down < end:
                yield from (Control(down, SUSTAIN, 127), Control(end, SUSTAIN, 0))


def _expression(held: Sequence[Note], notes: Sequence[Note], sheet: CueSheet) -> Iterator[Control]:
    """A swell on each long note of a sound that is `held`, and each closing chord dying away."""
    tempo_map = sheet.tempo_map
    closings = [[round(tempo_map.pulses_at(at)) for at in pair] for pair in sheet.closings]
    struck = {start for start, _ in closings}
    accents = {
        tempo_map.place_pulses(bar, accent.tick)
        for bar, plan in enumerate(sheet.bars)
        for accent in plan.accents
    }
    groups = [list(group) for _, group in groupby(held, key=lambda note: note.onset_pulses)]
    swelled = False
    for group, following in zip(groups, [*groups[1:], None], strict=False):
        start, end = group[0].onset_pulses, max(note.end_pulses for note in group)
        end = min(end, following[0].onset_pulses) if following else end
        long = tempo_map.seconds_at(end) - tempo_map.seconds_at(start) >= SWELL_SECONDS
        if long and start not in struck and start not in accents:
            for step, value in enumerate(SWELL):
                yield Control(start + step * (end - start) // len(SWELL), EXPRESSION, value)
        elif swelled:
            yield Control(start, EXPRESSION, 127)
        swelled = long
    onsets = [note.onset_pulses for note in notes]
    for start, end in closings:
        for step in range(1, RING_OUT_STEPS):
            gain = 10 ** (RING_OUT_DB / 20 * (step / RING_OUT_STEPS) ** 2.2)
            pulses = start + step * (end - start) // RING_OUT_STEPS
            yield Control(pulses, EXPRESSION, round(127 * gain**0.5))
        for onset in onsets[bisect_left(onsets, end) :][:1]:
            yield Control(max(onset - PULSES_PER_TICK // 2, end), EXPRESSION, 127)

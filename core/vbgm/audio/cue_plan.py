"""A cue as a mix plan. Only this and `production`, which it calls, know of cues."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

from vbgm.audio.mix.faders import ridden
from vbgm.audio.plan import (
    EARLY_SECONDS,
    Channel,
    Curve,
    GainSpan,
    MixPlan,
    Passage,
    PlayedNote,
    pedalled,
)
from vbgm.audio.production import echo_of, effect_channels, side_chained
from vbgm.cue.doublings import doubled_lines
from vbgm.cue.fit import broken_at
from vbgm.cue.levels import part_gains
from vbgm.cue.parts import KICK
from vbgm.cue.score import Cue, Track
from vbgm.music.notes import BRIGHTNESS, EXPRESSION, SUSTAIN, Note
from vbgm.styles.sounds import SOUNDS
from vbgm.styles.style import ChannelStrip, Mix, style_of

# A stop's last hit is damped over this long, as hands on strings and cymbals would do it.
STOP_SECONDS = 0.7
# Notes that run right up to a silence fade over at least this long, or it would sound like a fault.
MIN_FADE_SECONDS = 0.4
# The longest cymbal in the largest room has gone by this long after a loop's end.
LOOP_TAIL_SECONDS = 10.0


def plan_of(cue: Cue) -> MixPlan:
    """All that the engine needs to play a cue."""
    brief, sheet = cue.brief, cue.sheet
    channels = tuple(channel for track in cue.score.tracks for channel in _channels(cue, track))
    onsets = sorted(note.onset_seconds for channel in channels for note in channel.notes)
    passages = tuple(_passages(cue, onsets))
    faders = tuple(part_gains(brief.levels, [track.name for track in cue.score.tracks]).values())
    return MixPlan(
        _produced(cue, ridden(channels, sheet.tempo_map.played_seconds), passages),
        style_of(sheet.genre, chip=cue.score.for_chip).mix,
        passages,
        cue.rhythm.duration_seconds,
        brief.start_seconds,
        sheet.end_seconds,
        loop=brief.loop,
        gain_db=brief.gain_db,
        gain_spans=tuple(
            GainSpan(scene.start_seconds, scene.end_seconds, scene.gain_db)
            for scene in sheet.scenes
            if scene.gain_db
        ),
        speech=brief.minded_speech(cue.rhythm),
        under_speech_db=brief.under_speech_db,
        frame_rate=cue.rhythm.frame_rate,
        faders=() if {*faders} <= {1} else faders,
    )


def _channels(cue: Cue, track: Track) -> Iterator[Channel]:
    """One for each sound and genre in which a track plays. An empty track has one, for its stem."""
    sheet = cue.sheet
    sounds = [track.sound, *(change.sound for change in track.sound_changes)]
    sound_starts = [sheet.tempo_map.seconds_at(change.pulses) for change in track.sound_changes]
    scene_starts = [scene.start_seconds for scene in sheet.scenes[1:]]
    groups = defaultdict(list)
    for note in _played(cue, track.notes, _curve(cue, track, SUSTAIN)):
        meant = note.onset_seconds + EARLY_SECONDS
        genre = sheet.scenes[bisect_right(scene_starts, meant)].genre
        groups[sounds[bisect_right(sound_starts, meant)], genre].append(note)
    for (sound, genre), notes in (groups or {(track.sound, sheet.genre): []}).items():
        style = style_of(genre, chip=cue.score.for_chip)
        channel = _channel(cue, track, sound, style.strip_of(track.name), style.mix, tuple(notes))
        yield replace(channel, program=track.program) if sound == track.sound else channel


def _channel(
    cue: Cue, track: Track, sound: str, strip: ChannelStrip, mix: Mix, notes: tuple[PlayedNote, ...]
) -> Channel:
    expression, brightness = (_curve(cue, track, number) for number in (EXPRESSION, BRIGHTNESS))
    program = SOUNDS[sound].program
    return Channel(track.name, sound, program, strip, mix, notes, expression, brightness=brightness)


def _curve(cue: Cue, track: Track, number: int) -> Curve:
    seconds_at = cue.sheet.tempo_map.seconds_at
    return tuple((seconds_at(c.pulses), c.value) for c in track.controls if c.number == number)


def _played(cue: Cue, notes: Sequence[Note], pedal: Curve = ()) -> tuple[PlayedNote, ...]:
    seconds_at = cue.sheet.tempo_map.seconds_at
    written = [
        PlayedNote(onset, seconds_at(note.end_pulses) - onset, note.pitch, note.velocity)
        for note in notes
        for onset in [seconds_at(note.onset_pulses)]
    ]
    return pedalled(written, pedal, cue.sheet.end_seconds)


def _produced(
    cue: Cue, band: Sequence[Channel], passages: Sequence[Passage]
) -> tuple[Channel, ...]:
    """The band's channels, and after them what its styles add to each stem."""
    tempo_map, tracks = cue.sheet.tempo_map, [track for track in cue.score.tracks if track.lifts]
    channels, kicks = list(band), []
    for track in tracks:
        own = (each for each in band if each.stem == track.name and each.strip.echo_db is not None)
        channels += (echo_of(channel, tempo_map, passages) for channel in own)
        for sound, strip, mix, notes in doubled_lines(track, cue.sheet):
            channels.append(_channel(cue, track, sound, strip, mix, _played(cue, notes)))
        if track.percussive:
            channels += effect_channels(cue, track)
            kicks = [tempo_map.seconds_at(n.onset_pulses) for n in track.notes if n.pitch == KICK]
    return tuple(side_chained(channel, kicks) for channel in channels)


def _passages(cue: Cue, onsets: Sequence[float]) -> list[Passage]:
    """The music between stops and silent scenes."""
    sheet, start, end = cue.sheet, cue.brief.start_seconds, cue.sheet.end_seconds
    # A stop silences no locked or edited note.
    rests = [(r.start_seconds, broken_at(r, onsets) or r.end_seconds) for r in sheet.rests]
    # Each is when the sound must be gone, when it may come back, and from when it dies away.
    silences = [(min(stop + STOP_SECONDS, back), back, stop) for stop, back in rests]
    silences += [(s.start_seconds, s.end_seconds, inf) for s in sheet.scenes if s.silent]
    if cue.brief.loop:
        # The tails that wrap round must be gone by the first silence of the next turn.
        gone, _, fade = min(silences, default=(inf, inf, inf))
        turn = end - start
        last = min(max(gone, start) + turn, end + LOOP_TAIL_SECONDS)
        silences.append((last, inf, min(fade + turn, last - 1) if last > end else inf))
    elif cue.score.for_chip and sheet.fade_bar is not None:
        # The triangle has no volume of its own, so a chiptune is faded after the chip.
        silences.append((end, inf, sheet.tempo_map.played_seconds[sheet.fade_bar]))
    else:
        silences.append((end, inf, inf))
    passages = []
    for gone, back, fade in sorted(silences):
        if start < min(gone, end):
            if fade == inf:
                before = bisect_left(onsets, gone - EARLY_SECONDS)
                fade = min(onsets[before - 1] if before else start, gone - MIN_FADE_SECONDS)
            passages.append(Passage(start, max(fade, start), gone))
        start = max(start, back)
    return passages

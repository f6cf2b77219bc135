"""A cue as a mix plan. Nothing else in the audio engine knows of cues."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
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
from vbgm.cue.fit import broken_at
from vbgm.cue.score import Cue, Track
from vbgm.music.notes import EXPRESSION, SUSTAIN
from vbgm.styles.sounds import SOUNDS
from vbgm.styles.style import style_of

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
    return MixPlan(
        ridden(channels, sheet.tempo_map.played_seconds),
        style_of(sheet.genre, chip=cue.score.for_chip).mix,
        tuple(_passages(cue, onsets)),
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
    )


def _channels(cue: Cue, track: Track) -> Iterator[Channel]:
    """One for each sound and genre in which a track plays. An empty track has one, for its stem."""
    sheet, seconds_at = cue.sheet, cue.sheet.tempo_map.seconds_at

    def curve(number: int) -> Curve:
        return tuple((seconds_at(c.pulses), c.value) for c in track.controls if c.number == number)

    written = [
        PlayedNote(onset, seconds_at(note.end_pulses) - onset, note.pitch, note.velocity)
        for note in track.notes
        for onset in [seconds_at(note.onset_pulses)]
    ]
    sounds = [track.sound, *(change.sound for change in track.sound_changes)]
    sound_starts = [seconds_at(change.pulses) for change in track.sound_changes]
    scene_starts = [scene.start_seconds for scene in sheet.scenes[1:]]
    groups = defaultdict(list)
    for note in pedalled(written, curve(SUSTAIN), sheet.end_seconds):
        meant = note.onset_seconds + EARLY_SECONDS
        genre = sheet.scenes[bisect_right(scene_starts, meant)].genre
        groups[sounds[bisect_right(sound_starts, meant)], genre].append(note)
    expression = curve(EXPRESSION)
    for (sound, genre), notes in (groups or {(track.sound, sheet.genre): []}).items():
        style = style_of(genre, chip=cue.score.for_chip)
        program = track.program if sound == track.sound else SOUNDS[sound].program
        strip = style.strip_of(track.name)
        yield Channel(track.name, sound, program, strip, style.mix, tuple(notes), expression)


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

"""A cue as a type 1 Standard MIDI File that starts at the picture's first frame."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from mido import Message, MetaMessage, MidiFile, MidiTrack

from vbgm.cue.doublings import doubled_lines
from vbgm.cue.levels import part_gains
from vbgm.cue.parts import title_of
from vbgm.cue.score import Cue, Score, Track, strip_controls
from vbgm.cue.sheet import CueSheet
from vbgm.music.notes import BRIGHTNESS, DOUBLING, DRUM_CHANNEL, EXPRESSION, VOLUME
from vbgm.music.tempo import PULSES_PER_BEAT
from vbgm.styles.sounds import SOUNDS

_Event = tuple[int, Message | MetaMessage]


def write_midi(cue: Cue, path: Path) -> None:
    """Write a conductor track with tempo, metre, key and markers, then the parts and doublings."""
    sheet = cue.sheet
    length = round(sheet.tempo_map.pulses_at(cue.rhythm.duration_seconds))
    file = MidiFile(type=1, ticks_per_beat=PULSES_PER_BEAT, charset="utf-8")
    file.tracks.append(_track("vbgm", _conductor_events(sheet), length))
    channels = channels_of(cue.score)
    gains = part_gains(cue.brief.levels, channels)
    for track in cue.score.tracks:
        events = _part_events(_at_level(track, gains[track.name]), channels[track.name])
        file.tracks.append(_track(title_of(track.name), events, length))
    for channel, track in doubling_tracks(cue).items():
        events = _part_events(_at_level(track, gains[track.name.rpartition(DOUBLING)[2]]), channel)
        file.tracks.append(_track(track.name, events, length))
    file.save(path)


def _at_level(track: Track, gain: float) -> Track:
    """The user's fader moves the track's volume, which General MIDI squares. Its notes stay."""
    controls = (
        replace(c, value=min(round(c.value * gain**0.5), 127)) if c.number == VOLUME else c
        for c in track.controls
    )
    return replace(track, controls=tuple(controls))


def doubling_tracks(cue: Cue) -> dict[int, Track]:
    """By channel, a track for each doubling, as far as MIDI's sixteen channels go."""
    taken = {DRUM_CHANNEL, *channels_of(cue.score).values()}
    tracks = []
    for track in cue.score.tracks:
        moves = [c for c in track.controls if c.number in (EXPRESSION, BRIGHTNESS)]
        for name, strip, _, notes in doubled_lines(track, cue.sheet):
            sound, controls = SOUNDS[name], (*strip_controls(strip), *moves)
            title = f"{sound.title}{DOUBLING}{track.name}"
            tracks.append(Track(title, sound.program, False, notes, name, controls))
    return dict(zip((each for each in range(16) if each not in taken), tracks, strict=False))


def channels_of(score: Score) -> dict[str, int]:
    """Each part's channel, from 0."""
    channels = (channel for channel in range(16) if channel != DRUM_CHANNEL)
    return {t.name: DRUM_CHANNEL if t.percussive else next(channels) for t in score.tracks}


def _track(name: str, events: Iterable[_Event], length_pulses: int) -> MidiTrack:
    track, now = MidiTrack([MetaMessage("track_name", name=name)]), 0
    for pulses, message in sorted(events, key=lambda event: event[0]):
        message.time, now = pulses - now, pulses
        track.append(message)
    track.append(MetaMessage("end_of_track", time=max(length_pulses - now, 0)))
    return track


def _conductor_events(sheet: CueSheet) -> Iterator[_Event]:
    tempo_map = sheet.tempo_map
    played = [bar for bar, plan in enumerate(sheet.bars) if plan.parts]
    for key, bars in groupby(played, key=lambda bar: sheet.scene_of(bar).key):
        first = next(bars)
        pulses = tempo_map.played_pulses[first] * (first != played[0])
        yield pulses, MetaMessage("key_signature", key=key.tonic_name + "m" * key.minor)
    for scene in sheet.scenes:
        if scene.name:
            pulses = round(tempo_map.pulses_at(scene.start_seconds))
            yield pulses, MetaMessage("marker", text=f"scene: {scene.name}")
    for start, bar, before in zip(
        tempo_map.bar_pulses, tempo_map.bars, (None, *tempo_map.bars), strict=False
    ):
        if before is None or bar.metre != before.metre:
            yield (
                start,
                MetaMessage("time_signature", numerator=bar.metre[0], denominator=bar.metre[1]),
            )
        if before is None or bar.beat_microseconds != before.beat_microseconds:
            yield start, MetaMessage("set_tempo", tempo=bar.beat_microseconds)
    for hit in sheet.hits:
        if not hit.problem:
            yield round(tempo_map.pulses_at(hit.seconds)), MetaMessage("marker", text=hit.label)


def setting_events(track: Track, channel: int) -> Iterator[tuple[int, Message]]:
    """A part's programs and controllers, each with its pulse."""
    yield 0, Message("program_change", channel=channel, program=track.program)
    for change in track.sound_changes:
        program = SOUNDS[change.sound].program
        yield change.pulses, Message("program_change", channel=channel, program=program)
    for each in track.controls:
        message = Message("control_change", channel=channel, control=each.number, value=each.value)
        yield each.pulses, message


def _part_events(track: Track, channel: int) -> Iterator[_Event]:
    yield from setting_events(track, channel)
    # Releases come first, so that a repeated note is let go before it is struck again.
    for note in track.notes:
        yield note.end_pulses, Message("note_off", channel=channel, note=note.pitch, velocity=0)
    for note in track.notes:
        yield (
            note.onset_pulses,
            Message("note_on", channel=channel, note=note.pitch, velocity=note.velocity),
        )

"""Somebody's MIDI file under a video, through the same instruments and mixer as a cue's."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from vbgm import pipeline
from vbgm.audio.files import write_audio
from vbgm.audio.plan import Channel, Curve, MixPlan, Passage, PlayedNote, pedalled
from vbgm.cue.analysis import Analysis
from vbgm.exporting.destination import Destination, place, staging
from vbgm.exporting.video import write_video
from vbgm.exporting.video.soundtrack import Soundtrack
from vbgm.media.file import MediaFile
from vbgm.music.midi import MidiPiece, MidiTrack
from vbgm.music.notes import BASS_PROGRAMS, EXPRESSION, PAN, SUSTAIN, VOLUME
from vbgm.styles.sounds import sound_for
from vbgm.styles.style import style_of
from vbgm.support.progress import Progress

# The music dies away over this long, or over a third of a shorter picture.
FADE_SECONDS = 3.0
# A piece of no known genre gets this one's room and equalisers. The balance is its own.
_GENRE = "pop"
# General MIDI's defaults, and its first sound effect, for which we have no instrument.
_USUAL_VOLUME, _CENTRE = 100, 64
_FIRST_EFFECT = 120


def render_match(
    video: MediaFile,
    midi: Path,
    destination: Destination,
    soundfont: Path | None,
    progress: Progress,
) -> tuple[Path, list[str]]:
    """Write ``NAME.matched.mp4``, at a cue's loudness, ducked under speech, and faded out.

    Returns its path, and a line about each thing of the video's that is not as it was.
    """
    piece, footage = MidiPiece.read(midi), pipeline.watch(video, progress)
    plan = _piece_plan(piece, footage.analysis, effects=soundfont is not None)
    with staging(destination) as folder:
        music = folder / "music.wav"
        write_audio(plan, music, (), soundfont, progress)
        sound = Soundtrack(video, music, footage.origin_seconds, plan.duration_seconds)
        written, changes = write_video(sound, folder / "video", progress)
        (path,) = place({f".matched{written.suffix}": written}, destination, [video.path]).values()
    return path, changes


def _piece_plan(piece: MidiPiece, analysis: Analysis, *, effects: bool) -> MixPlan:
    """Each track on the nearest of our sounds, with its own volume, pan, pedal and expression."""
    end = analysis.duration_seconds
    channels = tuple(
        _channel(track, end)
        for track in piece.tracks
        if effects or track.is_drum or track.program < _FIRST_EFFECT
    )
    whole = Passage(0, end - min(FADE_SECONDS, end / 3), end)
    return MixPlan(channels, style_of(_GENRE).mix, (whole,), end, 0, end, speech=analysis.speech)


def _channel(track: MidiTrack, end_seconds: float) -> Channel:
    columns = (track.onset_seconds, track.end_seconds - track.onset_seconds)
    written = map(PlayedNote, *(c.tolist() for c in (*columns, track.pitches, track.velocities)))
    notes = pedalled(written, _curve(track, SUSTAIN), end_seconds)
    style = style_of(_GENRE)
    part = "drums" if track.is_drum else "bass" if track.program in BASS_PROGRAMS else "piano"
    _, pan = next(iter(_curve(track, PAN)), (0, _CENTRE))
    strip = replace(style.parts[part], level_db=0.0, pan=pan / _CENTRE - 1)
    sound = sound_for(track.program, percussive=track.is_drum).name
    return Channel(part, sound, track.program, strip, style.mix, notes, _fader(track))


def _curve(track: MidiTrack, number: int) -> Curve:
    own = track.controls.numbers == number
    seconds = track.tempos.seconds(track.controls.pulses[own])
    return tuple(zip(seconds.tolist(), track.controls.values[own].tolist(), strict=True))


def _fader(track: MidiTrack) -> Curve:
    """Volume and expression as one controller."""
    times = np.append(0, track.tempos.seconds(track.controls.pulses))
    level = np.ones(len(times))
    for number, usual in ((VOLUME, _USUAL_VOLUME), (EXPRESSION, 127)):
        seconds, values = np.array([(0, usual), *_curve(track, number)]).T
        level *= values[seconds.searchsorted(times, "right") - 1] / 127
    changes = np.flatnonzero(np.diff(level, prepend=-1))
    return tuple((float(times[at]), round(127 * level[at])) for at in changes)

"""Somebody's MIDI file under a video, through the same mix as a cue's."""

from pathlib import Path

import numpy as np

from vbgm import pipeline
from vbgm.audio.files import write_audio
from vbgm.cue.brief import Brief
from vbgm.cue.plan import Accent, BarPlan
from vbgm.cue.rhythm import Rhythm
from vbgm.cue.score import Cue, Score, Track
from vbgm.cue.sheet import ANY_GENRE, CueSheet
from vbgm.export.video import write_video
from vbgm.media.file import MediaFile
from vbgm.music.harmony import Key
from vbgm.music.metre import TICKS_PER_BAR
from vbgm.music.midi import MidiPiece, MidiTrack
from vbgm.music.notes import Note
from vbgm.music.tempo import TempoBar, TempoMap
from vbgm.progress import Progress
from vbgm.takes import Destination, place, staging

# The music dies away over this long, or over a third of a shorter picture.
FADE_SECONDS = 3.0
_VOLUME, _PEDAL, _USUAL_VOLUME = 7, 64, 100
# Only a clock: the piece's own tempo is in its notes' times.
_CLOCK = TempoMap((TempoBar(TICKS_PER_BAR, 500_000),), 0, 120.0)


def render_match(
    video: MediaFile, midi: Path, destination: Destination, soundfont: Path, progress: Progress
) -> Path:
    """Write ``NAME.matched.mp4``, at a cue's loudness, ducked under speech, and faded out."""
    cue = _as_cue(MidiPiece.read(midi), pipeline.analyse(video, progress))
    with staging(destination) as folder:
        write_audio(cue, folder / "music.wav", (), soundfont, progress)
        written = write_video(cue, video, folder / "music.wav", folder / "video", progress)
        (path,) = place({f".matched{written.suffix}": written}, destination, [video.path]).values()
    return path


def _as_cue(midi: MidiPiece, rhythm: Rhythm) -> Cue:
    end = rhythm.duration_seconds
    tracks = tuple(
        Track(f"track{index}", track.program, track.is_drum, _notes(track, end))
        for index, track in enumerate(midi.tracks)
    )
    # The mix fades a closing chord from its exact time, so that is where the fade is put.
    fade = Accent(0, tracks[0].name, 1, 0.0, exact_seconds=end - min(FADE_SECONDS, end / 3))
    names = tuple(track.name for track in tracks)
    closing = BarPlan(TICKS_PER_BAR, 1, (0, 0), names, accents=(fade,), final=True)
    sheet = CueSheet(ANY_GENRE, "", Key(0, False), names, _CLOCK, (closing,), (), (), (), end)
    return Cue("", rhythm, Brief(), sheet, Score(tracks))


def _notes(track: MidiTrack, end_seconds: float) -> tuple[Note, ...]:
    """With the track's volume folded into the velocities, and its pedal into the lengths."""
    starts, ends, controls = track.onset_seconds, track.end_seconds, track.controls
    times = track.tempos.seconds(controls.pulses)
    volume, pedal = controls.numbers == _VOLUME, controls.numbers == _PEDAL
    volumes = np.append(_USUAL_VOLUME, controls.values[volume])
    velocities = track.velocities * (volumes[times[volume].searchsorted(starts, "right")] / 127)
    held = np.append(False, controls.values[pedal] >= 64)[times[pedal].searchsorted(ends)]
    lifts = np.append(times[pedal & (controls.values < 64)], np.inf)
    ends = np.where(held, lifts[lifts.searchsorted(ends)], ends).clip(max=end_seconds)
    notes = []
    for start, end, pitch, velocity in np.column_stack(
        [starts, ends, track.pitches, velocities]
    ).tolist():
        if start < end_seconds and round(velocity):
            onset, release = (round(_CLOCK.pulses_at(seconds)) for seconds in (start, end))
            notes.append(Note(onset, max(release - onset, 1), int(pitch), round(velocity)))
    return tuple(sorted(notes))

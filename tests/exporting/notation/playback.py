"""Real MuseScore, as the judge of what a score plays."""

import shutil
from collections import defaultdict
from pathlib import Path

import mido
import pytest

from vbgm.inputs.tunes.musescore import convert

MUSESCORE = shutil.which("mscore3")
needs_musescore = pytest.mark.skipif(not MUSESCORE, reason="needs MuseScore 3 as mscore3")
TOLERANCE_SECONDS = 0.030


def converted(score, suffix):
    target = score.with_name(f"converted{suffix}")
    convert(Path(MUSESCORE), score, target, "")
    return target


def assert_plays(score, cue):
    """Every note of the cue comes back on time and on its own sound, and no other does."""
    midi = mido.MidiFile(converted(score, ".mid"))
    played, programs, now = defaultdict(list), {}, 0.0
    for message in midi:
        now += message.time
        if message.type == "program_change":
            programs[message.channel] = message.program
        elif message.type == "note_on" and message.velocity:
            sound = "drums" if message.channel == 9 else programs[message.channel]
            played[sound, message.note].append(now)
    wanted = defaultdict(list)
    for track in cue.score.tracks:
        for note in track.notes:
            seconds = cue.sheet.tempo_map.seconds_at(note.onset_pulses)
            wanted["drums" if track.percussive else track.program, note.pitch].append(seconds)
    assert wanted
    assert played.keys() == wanted.keys()
    for sound, times in wanted.items():
        assert played[sound] == pytest.approx(sorted(times), abs=TOLERANCE_SECONDS), sound
    return midi

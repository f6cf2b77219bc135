"""A project that has a take, and what a user does to it before "Revise score"."""

from copy import deepcopy
from pathlib import Path

import pytest

from vbgm.cue.files import read_cue
from vbgm.hosts.install.reaper import REVISE

from .checks import assert_notes_on_picture
from .project import Note

START, SECONDS, CUTS = 10.3, 20, [4, 8, 12, 16]
ODD_PITCH = 103


class Session:
    def __init__(self, reaper, content, folder):
        self.reaper, self.project, self.script = reaper, reaper.project, folder / REVISE
        self.project.content = deepcopy(content)
        self.video, reaper.typed = self.content.items[0], {"Seed": "9"}

    @property
    def content(self):
        return self.project.content

    def track(self, name):
        return next(track for track in self.content.tracks if track.name.startswith(name))

    def take(self, name):
        return self.track(name).items[-1].take

    def wav(self):
        return Path(self.take("Rendered audio").source.path)

    def cue(self):
        return read_cue(self.wav().with_suffix(".cue.json"))

    def select(self, *names, seconds=None):
        for track in self.content.tracks:
            track.selected = track.name.startswith(names)
        self.project.time_selection = tuple(START + each for each in seconds or (0, 0))

    def pulses(self, name, seconds):
        return round(self.content.pulses_in(self.take(name), START + seconds))

    def add_note(self, name, seconds, **more):
        channel = self.take(name).notes[0].channel
        note = Note(
            self.pulses(name, seconds), self.pulses(name, seconds + 0.2), channel, ODD_PITCH, 77
        )
        self.take(name).notes.append(note._replace(**more))

    def notes(self, name, first=-1, last=99):
        """Each one's pitch, onset on the picture as it first was, and velocity."""
        found = (
            (note.pitch, self.content.seconds_in(item.take, note.start) - START, note.velocity)
            for item in self.track(name).items
            for note in item.take.notes
        )
        return sorted(note for note in found if first <= note[1] < last)

    def odd_onsets(self, name):
        return [seconds for pitch, seconds, _ in self.notes(name) if pitch == ODD_PITCH]

    def lane(self, name, number):
        take = self.take(name)
        return [
            (self.content.seconds_in(take, pulses) - START, message[2], flags)
            for pulses, message, flags in take.events
            if message[0] >> 4 == 0xB and message[1] == number
        ]

    def revise(self, **typed):
        self.reaper.typed = {name.replace("_", " "): text for name, text in typed.items()}
        # A seed beside a lock would ask for a new take.
        if "Selection" not in typed:
            self.reaper.typed["Seed"] = str(10 + len(self.reaper.processes))
        self.reaper.run(self.script)
        assert self.reaper.alerts == []
        return self.reaper.console[-1]

    def assert_items_hold_the_cue(self, start=START):
        tracks = [self.track(name) for name in ("Drums", "Bass", "Piano")]
        assert_notes_on_picture(self.content, tracks, self.wav().with_suffix(".mid"), start)
        end = start + self.cue().rhythm.duration_seconds
        for track in (*tracks, self.track("Rendered audio")):
            assert [item.span for item in track.items] == [pytest.approx((start, end))]


def same(notes):
    return [pytest.approx(note, abs=0.002) for note in notes]

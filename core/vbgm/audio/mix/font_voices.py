"""A channel's notes on a SoundFont, through FluidSynth."""

import weakref
from collections import deque
from collections.abc import Iterator, Sequence
from ctypes import c_int, c_void_p
from itertools import chain
from math import inf
from pathlib import Path
from statistics import median_low

import numpy as np

from vbgm.audio.loudness import SAMPLE_RATE, integrated_lufs, weighted_powers
from vbgm.audio.mix.voices import OwnVoices
from vbgm.audio.plan import Channel, PlayedNote, pedalled, sample_at
from vbgm.audio.soundfonts import fluidsynth
from vbgm.cue.parts import KICK, SNARE
from vbgm.media.sound import Samples
from vbgm.support.errors import InputError

# As loud as vbgm's own instruments, so that a genre's balance holds whatever the font's is.
NOTE_LUFS, BEAT_LUFS, REFERENCE_VELOCITY, REFERENCE_SECONDS = -26.0, -24.0, 90, 0.5
# A sound that the font all but lacks is turned up by no more than this.
MAX_BOOST_DB = 24.0
# Some fonts choke a drum when its key is let go, so it is held for as long as a cymbal rings.
DRUM_SECONDS = 4.0
_DRUM_BANK, _LOG_LEVELS = 128, 5


class FontVoices:
    """A SoundFont, dry: the mixer has the room."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._synths: dict[int, _Synth] = {}

    def play(
        self, channel: Channel, notes: Sequence[PlayedNote], blocks: Sequence[range]
    ) -> Iterator[Samples | None]:
        """See `vbgm.audio.mix.voices.Voices`."""
        if channel.is_effect:
            return OwnVoices().play(channel, notes, blocks)
        if (key := id(channel)) not in self._synths:
            self._synths[key] = _Synth(self._path, channel)
        return self._synths[key].play(notes, blocks)


class _Synth:
    """FluidSynth with one preset. Several of these share a font's samples in memory."""

    def __init__(self, path: Path, channel: Channel) -> None:
        library = fluidsynth()
        whole, pointer = ("value", c_int, 1), ("pointer", c_void_p, 1)
        set_log = library.cfunc("fluid_set_log_function", c_void_p, whole, pointer, pointer)
        for level in range(_LOG_LEVELS):
            set_log(level, None, None)
        # pyfluidsynth itself gives only dithered 16-bit sound.
        self._write = library.cfunc(
            "fluid_synth_write_float", c_int, pointer, whole, *(pointer, whole, whole) * 2
        )
        settings = {"reverb.active": 0, "chorus.active": 0, "dynamic-sample-loading": 1}
        self._synth = synth = library.Synth(
            1.0, SAMPLE_RATE, 16, **{f"synth.{name}": value for name, value in settings.items()}
        )
        weakref.finalize(self, synth.delete)
        if (font := synth.sfload(str(path))) < 0:
            raise InputError(f"FluidSynth cannot load the SoundFont {path}")
        # A font that lacks the program plays its first one, and a font with no kit plays no drums.
        self._percussive, bank = channel.percussive, _DRUM_BANK if channel.percussive else 0
        programs = chain([channel.program], range(128))
        self._silent = all(synth.program_select(0, font, bank, each) < 0 for each in programs)

        self._gain = 1.0
        usual = median_low(note.pitch for note in channel.notes)
        pitches, lufs = ((KICK, SNARE), BEAT_LUFS) if channel.percussive else ((usual,), NOTE_LUFS)
        notes = [PlayedNote(0, REFERENCE_SECONDS, each, REFERENCE_VELOCITY) for each in pitches]
        (reference,) = self.play(notes, [range(sample_at(REFERENCE_SECONDS))])
        if reference is not None:
            boost_db = lufs - integrated_lufs(weighted_powers(reference))
            self._gain = 10 ** (min(boost_db, MAX_BOOST_DB) / 20)

    def play(
        self, notes: Sequence[PlayedNote], blocks: Sequence[range]
    ) -> Iterator[Samples | None]:
        synth = self._synth
        synth.all_sounds_off(0)
        # FluidSynth works 64 samples ahead, and those still hold the sound that was just stopped.
        self._fill(np.empty((2, 128), np.float32), 0, 128)
        if self._percussive:
            struck = [hit._replace(held_seconds=DRUM_SECONDS) for hit in notes]
            notes = pedalled(struck, (), inf)
        # A velocity of 0 is a release, which sorts before a new stroke of the same key.
        events = [(sample_at(n.onset_seconds), n.velocity, n.pitch) for n in notes]
        events += [
            (max(sample_at(onset + held), sample_at(onset) + 1), 0, pitch)
            for onset, held, pitch, _ in notes
        ]
        waiting = deque(() if self._silent else sorted(events))
        for block in blocks:
            due = waiting and waiting[0][0] < block.stop
            if not (due or synth.get_active_voice_count()):
                yield None
                continue
            out, done = np.empty((2, len(block)), np.float32), 0
            while waiting and waiting[0][0] < block.stop:
                sample, velocity, pitch = waiting.popleft()
                self._fill(out, done, done := sample - block.start)
                synth.noteon(0, pitch, velocity)
            self._fill(out, done, len(block))
            yield out * np.float32(self._gain)

    def _fill(self, out: Samples, start: int, stop: int) -> None:
        if stop > start:
            left, right = (row.ctypes.data for row in out)
            self._write(self._synth.synth, stop - start, left, start, 1, right, start, 1)

"""Takes as the page hears them: stem by stem, a few seconds at a time, from any place.

The page applies the faders itself, so they need no new sound. All else that an export does is in
one gain, which depends on the whole take's loudness. That is measured in the background, and until
it is known a take plays at an estimate.
"""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import numpy as np

from vbgm.audio.cue_plan import plan_of
from vbgm.audio.excerpts import Excerpts, overlap
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.master.estimate import Estimate
from vbgm.audio.mix.voices import OwnVoices
from vbgm.audio.plan import MixPlan
from vbgm.audio.render import gains_of, rendering
from vbgm.cue.score import Cue
from vbgm.media.sound import Samples
from vbgm.studio.tasks import CancelledError, Tasks
from vbgm.support.arrays import Floats

CHUNK_SAMPLES = 2 * SAMPLE_RATE
# The take that plays, the one that it is compared with, and three approaches. Each is up to 75 MB.
_KEPT_SOUNDS = 6

Key = tuple[str, int]
"""A project's id, and a take's number."""


@dataclass
class _Band:
    """Instruments, which keep the tones that they have played. Revisions share their take's."""

    voices: OwnVoices = field(default_factory=OwnVoices)
    playing: threading.Lock = field(default_factory=threading.Lock)


@dataclass
class Sound:
    """A take that is being listened to."""

    cue: Cue
    plan: MixPlan
    band: _Band
    excerpts: Excerpts
    estimate: Estimate
    gains: Floats | None = None
    """An export's, or until those are `exact`, those of a take with the same stems."""
    version: int = 0
    """It changes when the chunks do."""
    exact: bool = False
    heard: bool = False
    problem: str = ""


class Listening:
    """The sounds of the takes that were asked for last."""

    def __init__(self, tasks: Tasks, scratch: Path) -> None:
        self._tasks, self._scratch = tasks, scratch
        self._sounds: OrderedDict[Key, Sound] = OrderedDict()
        self._opening, self._versions = threading.Lock(), count(1)
        self._wanted, self._foremost = threading.Condition(), ("", 0)
        self._meter = threading.Thread(target=self._measure_all)
        self._meter.start()

    def sounds_of(self, project: str) -> dict[int, Sound]:
        """By take, those that are kept."""
        with self._wanted:
            return {take: sound for (own, take), sound in self._sounds.items() if own == project}

    def sound(self, key: Key, cue: Cue, parent: int | None) -> Sound:
        """A take's sound. A revision starts at the level of the take that it came from."""
        with self._opening:
            sound = self._sounds.get(key)
            if sound is None or (sound.cue is not cue and sound.cue != cue):
                sound = self._new(cue, self._sounds.get((key[0], parent or 0)))
            with self._wanted:
                self._sounds[key] = sound
                self._sounds.move_to_end(key)
                while len(self._sounds) > _KEPT_SOUNDS:
                    self._sounds.popitem(last=False)
                self._wanted.notify()
        return sound

    def put_first(self, key: Key) -> None:
        """This take is the one that plays, so its loudness is measured before any other's."""
        with self._wanted:
            self._foremost = key

    def chunk(self, sound: Sound, wanted: range) -> Samples:
        """Shape (stems, 2, samples), without the faders."""
        with sound.band.playing:
            stems, music = sound.excerpts.read(wanted), sound.plan.music_samples
            if own := overlap(wanted, music):
                heard = stems[..., own.start - wanted.start : own.stop - wanted.start]
                start = own.start - music.start
                if (gains := sound.gains) is None:
                    heard *= sound.estimate.gains_of(heard.sum(axis=0), start)
                else:
                    heard *= gains_of(gains, start, len(own))
        if not sound.heard:
            with self._wanted:
                sound.heard = True
                self._wanted.notify()
            self._tasks.changed()
        return stems

    def close(self) -> None:
        """Stop measuring, once the tasks are closed."""
        with self._wanted:
            self._wanted.notify()
        self._meter.join()

    def _new(self, cue: Cue, parent: Sound | None) -> Sound:
        plan = plan_of(cue)
        # Takes that differ only in their faders or their locks have the same stems.
        twins = [s for s in self._sounds.values() if replace(s.plan, faders=plan.faders) == plan]
        if twin := max(twins, key=lambda each: each.plan.faders == plan.faders, default=None):
            exact = twin.exact and twin.plan.faders == plan.faders
            return replace(twin, cue=cue, plan=plan, exact=exact)
        estimate, band = Estimate(plan), _Band()
        if parent and parent.cue.sheet.genre == cue.sheet.genre:
            band = parent.band
        if parent and parent.cue.sheet.whole == cue.sheet.whole:
            estimate.follow(parent.estimate, parent.gains)
        excerpts = Excerpts(plan, band.voices)
        return Sound(cue, plan, band, excerpts, estimate, version=next(self._versions))

    def _next(self) -> Sound | None:
        """The playing take's, or else the latest. None is measured before it has been heard."""
        waiting = {
            key: sound
            for key, sound in self._sounds.items()
            if sound.heard and not (sound.exact or sound.problem)
        }
        return waiting.get(self._foremost) or next(reversed(waiting.values()), None)

    def _measure_all(self) -> None:
        while True:
            with self._wanted:
                self._wanted.wait_for(lambda: self._tasks.closed or self._next())
                if self._tasks.closed or not (sound := self._next()):
                    return
            try:
                self._measure(sound)
            except CancelledError:
                continue
            except Exception as error:
                sound.problem = self._tasks.explained(error)
            self._tasks.changed()

    def _measure(self, sound: Sound) -> None:
        def while_wanted(stage: str, fraction: float) -> None:
            self._tasks.give_way()
            with self._wanted:
                first = self._sounds.get(self._foremost)
                overtaken = first is not sound and first is self._next()
            if self._tasks.closed or overtaken:
                raise CancelledError

        plan = sound.plan
        with rendering(plan, folder=self._scratch, cached=True, progress=while_wanted) as whole:
            # Faders seldom change the gain, and then the page has no need of new chunks.
            same = sound.gains is not None and np.allclose(whole.gains, sound.gains, 1e-4, 0)
            if not same:
                sound.gains, sound.version = whole.gains, next(self._versions)
            sound.exact = True

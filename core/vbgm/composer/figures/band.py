"""The accompaniment of a whole cue, a bar at a time."""

import numpy as np

from vbgm.composer.bar_notes import BarNote, BarParts, ended_at
from vbgm.composer.figures import drums, percussion
from vbgm.composer.figures.band_bar import BandBar
from vbgm.composer.figures.bass import BassPlayer
from vbgm.composer.figures.bass_figures import choose_bass_figure, choose_in_rhythm, on_the_kicks
from vbgm.composer.figures.chord_players import ChordPlayers
from vbgm.composer.figures.ensemble import strike_together
from vbgm.composer.figures.repertoire import Repertoire
from vbgm.composer.figures.sampler import FigureSampler
from vbgm.composer.phrases import CLOSE, HALF_CLOSE
from vbgm.composer.rhythms import Rhythm
from vbgm.cue.parts import CLOSED_HAT, KICK, casting, role_of
from vbgm.cue.plan import densest
from vbgm.models.tokens.vocabulary import Vocabulary
from vbgm.music.metre import METRES

# The lowest root: A1 for a bass, and C2 for a part that stands in for it.
LOWEST_ROOT, LOWEST_STAND_IN_ROOT = 33, 36
# A sub bass lies this much lower.
SUB_SEMITONES = 2
# How often the drummer fills in the middle of a section, and the band breaks at its end.
FILL_SHARE, BREAK_SHARE = 0.7, 0.5
# In this share of cues, the band plays the tune's rhythm where the first phrase ends.
HITS_SHARE = 0.5


class Band:
    """Plays the bars in order, and asks the CMT for each figure when it is first needed."""

    def __init__(
        self, vocabulary: Vocabulary, sampler: FigureSampler, rng: np.random.Generator
    ) -> None:
        self._parts = dict(zip(vocabulary.part_names, vocabulary.parts, strict=True))
        self._sampler, self._bass, self._rng = sampler, BassPlayer(rng), rng
        self._repertoire = Repertoire()
        self.harmony = ChordPlayers(self._parts, sampler, self._repertoire, rng)

    def play(self, bar: BandBar, slack: int) -> BarParts:
        """The notes of the parts that are not known."""
        played: BarParts = {}
        names = {role_of(name): name for name in bar.plan.parts if name not in bar.known}
        if drummer := names.get("drums"):
            played[drummer] = self._drums(drummer, bar)
        if bassist := names.get("bass"):
            played[bassist] = self._bass_line(bassist, bar)
        bass = (notes for name, notes in (bar.known | played).items() if role_of(name) == "bass")
        played |= self.harmony.play(bar, next(bass, ()))
        if drummer and bar.turns and bar.plan.ticks == METRES[bar.plan.metre].ticks:
            self._turn(played, drummer, bar, slack)
        self.harmony.answer(played, bar)
        if drummer and self._parts[drummer].monophonic:
            played[drummer] = drums.one_at_a_time(played[drummer])
        return {name: ended_at(notes, bar.plan.ticks) for name, notes in played.items()}

    def _groove(self, name: str, bar: BandBar) -> drums.Groove:
        setting, part = bar.setting, self._parts[name]
        fine = bar.density > 0.6 * METRES[bar.plan.metre].ticks
        fine = fine and setting.conditions.swing_ticks != 2
        return self._repertoire.once(
            bar,
            (name, fine),
            lambda: drums.choose_groove(
                self._sampler, part, setting, bar.hook, bar.rhythm("drums"), fine=fine
            ),
        )

    def _drums(self, name: str, bar: BandBar) -> list[BarNote]:
        if bar.plan.final:
            return [BarNote(0, KICK)]
        if bar.setting.writing.beat == "toms":
            rhythm = bar.rhythm("drums") or Rhythm.even(METRES[bar.plan.metre])
            figure = self._repertoire.once(
                bar,
                (name, "toms"),
                lambda: percussion.choose_toms(self._sampler, name, bar.setting, rhythm),
            )
            notes = percussion.toms_bar(figure, bar)
        else:
            groove, lifted = self._groove(name, bar), bar.letter == 1
            notes = drums.groove_bar(
                groove, bar.setting, bar.place, bar.density, bar.plan.dynamics, lifted=lifted
            )
        return percussion.with_layers(notes, bar)

    def _turn(self, played: BarParts, drummer: str, bar: BandBar, slack: int) -> None:
        """At the end of a phrase the drummer fills, and the band may hit with the tune or break."""
        plan, metre, rng = bar.plan, METRES[bar.plan.metre], self._rng
        ends = bool(bar.phrase and bar.phrase.ends_section)
        if bar.density <= 3:
            return
        if bar.setting.writing.rolls:
            # The beat drops out under the roll, to come back with the next section.
            start = plan.ticks - metre.beat_ticks * ends
            for name in (each for each in played if role_of(each) in ("drums", "bass")):
                hats = [n for n in played[name] if n.tick >= start and n.pitch == CLOSED_HAT]
                played[name] = ended_at(played[name], start) + hats * (name == drummer)
            return
        if not bar.setting.writing.fills:
            # The tune leads into the next section by itself.
            for name in played if ends else ():
                played[name] = ended_at(played[name], plan.ticks - metre.beat_ticks)
            return
        hits = self._repertoire.once(bar, ("hits",), lambda: rng.random() < HITS_SHARE)
        hits = hits and bar.place == HALF_CLOSE and bar.density > 6 and not bar.setting.mood.legato
        if hits := hits and bar.setting.writing.bass != "pulse":
            strike_together(played, bar, self.harmony.carriers)
        if not (ends or hits or rng.random() < FILL_SHARE):
            return
        beats = 2 if ends and metre.beats == 4 and plan.dynamics > 0.3 else 1
        fine = densest(plan.density, slack) >= 8 + beats and bar.setting.conditions.swing_ticks != 2
        fills, start = self._groove(drummer, bar).fills, plan.ticks - beats * metre.beat_ticks
        fill = fills[rng.integers(len(fills))]
        played[drummer] = drums.with_fill(played[drummer], fill, start, 1 if fine else 2)
        if beats == 2 and len(plan.chord_ticks) == 1 and rng.random() < BREAK_SHARE:
            for name in played.keys() - {drummer}:
                played[name] = ended_at(played[name], metre.second_chord_tick) or played[name]

    def _kicks(self, bar: BandBar) -> list[int]:
        """Where the drummer's kick is, or will be once the drums have come in."""
        name = next((n for n in bar.setting.scene.instruments if role_of(n) == "drums"), None)
        if name in bar.known:
            return sorted({n.tick for n in bar.known[name] if n.pitch == KICK})[: drums.MAX_KICKS]
        if not name:
            return []
        place = bar.place * (bar.setting.writing.bass == "sub")
        return drums.kick_ticks(self._groove(name, bar), place, bar.density, bar.setting)

    def _bass_line(self, name: str, bar: BandBar) -> list[BarNote]:
        setting, figure = bar.setting, [BarNote(0, 0, bar.plan.ticks)]
        player = self._parts[casting(setting.scene.instruments).get(name, name)]
        lowest = LOWEST_ROOT if role_of(player.name) == "bass" else LOWEST_STAND_IN_ROOT
        lowest -= SUB_SEMITONES * (setting.writing.bass == "sub")
        if not bar.plan.final and (rhythm := bar.rhythm("bass")):
            figure = self._repertoire.once(
                bar,
                (name, rhythm),
                lambda: choose_in_rhythm(
                    self._sampler, name, setting, rhythm, lifted=bar.letter == 1
                ),
            )
        elif not bar.plan.final and setting.writing.bass == "sub":
            figure = on_the_kicks(self._kicks(bar), answers=bar.place % 2 == 1)
        elif not bar.plan.final and setting.writing.bass != "walking":
            density = 4 if bar.density < 6 else 8 if bar.density < 12 else 14
            density, kicks, lifted = min(density, bar.density), self._kicks(bar), bar.letter == 1
            figure = self._repertoire.once(
                bar,
                (name, density, *kicks),
                lambda: choose_bass_figure(
                    self._sampler, name, setting, density, kicks, bar.hook, lifted=lifted
                ),
            )
        return self._bass.play(
            figure,
            bar.plan,
            setting,
            max(setting.home_pitch(lowest), player.lowest + 3 - setting.semitones),
            bar.following,
            bar.tune,
            leads=bar.density > 3 and (bar.place % 2 == 1 or self._rng.random() < 0.4),
            runs=bar.place in (HALF_CLOSE, CLOSE) and bar.density > 5,
        )

"""The parts between the bass and the tune, each at its job."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.composer.bar_notes import (
    BarNote,
    BarParts,
    ended_at,
    pulse_ticks,
    sounding,
    stepped,
    tied_over,
)
from vbgm.composer.figures import carrying, chords, ostinati
from vbgm.composer.figures.answers import guide_tones, line_bar, reply, second_voice, with_reply
from vbgm.composer.figures.band_bar import BandBar
from vbgm.composer.figures.jobs import Job, assign_jobs
from vbgm.composer.figures.repertoire import Repertoire
from vbgm.composer.figures.sampler import FigureSampler
from vbgm.composer.figures.voicings import Register, open_fifth, voiced
from vbgm.composer.phrases import CLOSE, HALF_CLOSE, PHRASE_BARS
from vbgm.composer.rhythms import Rhythm
from vbgm.cue.parts import role_of
from vbgm.models.tokens.vocabulary import Part
from vbgm.music.metre import METRES

# A reply from the part that has the chords lies from middle C up.
LOWEST_REPLY = 60
# How often each part starts with its second-best way, and a pianist rocks between the chords.
TURN_SHARE, ROCKING_SHARE = 0.35, 0.7
# How often a broken chord has a note that leans on its third.
LEANING_SHARE = 0.7
# Where the tune is lower than this D, it is the user's, and the chords stay where they are.
LOWEST_CEILING = 62
# A pianist's left hand goes no higher than this F, or it would be taken for the tune.
LEFT_HAND_TOP = 65
# A part's first chord aims for a top note within this many semitones of its highest.
FIRST_VOICING_RANGE = 7
# A broken chord has one of these numbers of notes in sixteen ticks, so that bars can share it.
_BROKEN_DENSITIES = (2, 3, 4, 6, 8, 12, 16)
_CARRYING = ("chords", "broken", "left hand", "fifths")

Voicings = list[tuple[int, ...]]
"""One for each of a bar's chords."""


class ChordPlayers:
    """Plays the bars in order."""

    def __init__(
        self,
        parts: Mapping[str, Part],
        sampler: FigureSampler,
        repertoire: Repertoire,
        rng: np.random.Generator,
    ) -> None:
        self._parts, self._sampler, self._once, self._rng = parts, sampler, repertoire.once, rng
        self._jobs: dict[str, Job] = {}
        self.voicings: dict[str, Voicings] = {}
        """Each part's, in the bar that it played last."""

    @property
    def carriers(self) -> dict[str, Voicings]:
        """The voicings of the parts that have a rhythm of their own in the last bar."""
        ways = ("chords", "broken", "fifths", "scratches", "stabs")
        return {name: self.voicings[name] for name, job in self._jobs.items() if job.way in ways}

    def play(self, bar: BandBar, bass: Sequence[BarNote]) -> BarParts:
        """The notes of those that are not known."""
        turn = self._once(bar, ("turn",), lambda: self._rng.random() < TURN_SHARE, letter=False)
        single = [name for name, part in self._parts.items() if part.monophonic]
        unusual = self._once(bar, ("unusual",), self._sampler.dares)
        self._jobs = assign_jobs(bar, int(turn), single, unusual=unusual)
        self.voicings |= {name: self._voicings(name, job, bar) for name, job in self._jobs.items()}
        return {name: self._part(name, bar, bass) for name in self._jobs if name not in bar.known}

    def answer(self, played: BarParts, bar: BandBar) -> None:
        """Where no part is there to answer the tune, one that has the chords does."""
        ways = {name: job.way for name, job in self._jobs.items()}
        players = [name for name in played if ways.get(name) in _CARRYING]
        # A loop is broken into only where its phrase ends.
        free = bar.turns if bar.setting.writing.steady else bar.place % 2
        if not (players and free) or {"line", "answers", "second"} & {*ways.values()}:
            return
        name = min(players, key=lambda name: role_of(name) != "piano")
        lowest, voicing = bar.setting.home_pitch(LOWEST_REPLY), self.voicings[name][-1]
        notes = reply(bar, range(lowest, lowest + 17), max(voicing[-1], lowest + 5), ())
        if notes and notes[-1].tick + notes[-1].ticks == bar.plan.ticks:
            # The chord goes on under the reply, if the part has voices to spare.
            start, below = max(notes[0].tick, bar.plan.chord_ticks[-1]), min(n.pitch for n in notes)
            under = [BarNote(start, p, bar.plan.ticks - start) for p in voicing if p < below - 2]
            under *= ways[name] == "chords" and not self._parts[name].monophonic
            played[name] = ended_at(played[name], notes[0].tick) + under[:2] + notes

    def _part(self, name: str, bar: BandBar, bass: Sequence[BarNote]) -> list[BarNote]:
        plan, job, voicings = bar.plan, self._jobs[name], self.voicings[name]
        if plan.final:
            pitches = voicings[0][-1:] if self._parts[name].monophonic else voicings[0]
            return [BarNote(0, pitch, plan.ticks) for pitch in pitches]
        if job.way in ("line", "answers", "second"):
            return self._beside_the_tune(job, bar, voicings)
        if job.way in ("broken", "left hand"):
            return self._broken(name, bar)
        if job.way == "pad":
            return carrying.held(plan, voicings)
        if job.way in ("arpeggio", "ostinato", "pedal"):
            notes = carrying.broken(self._going_round(name, bar), plan, voicings)
            ends = bar.turns and bar.phrase and bar.phrase.ends_section
            breathes = ends and job.way != "ostinato"
            return carrying.come_to_rest(notes, plan) if breathes else notes
        if job.way in ("scratches", "stabs"):
            return self._short_chords(name, bar)
        if bar.place == CLOSE and len(voicings) == 1 and plan.has("drums"):
            # The band arrives with the tune, and holds the chord as it does.
            return [BarNote(0, pitch, plan.ticks - 2) for pitch in voicings[0]]
        if job.way == "fifths" and bar.letter != 1 and len(bass) > 3 and bar.density > 6:
            accents = bar.hook or [note.tick for note in bass if note.tick > 4][:1]
            return carrying.riff(bass, {*plan.chord_ticks, *accents}, plan, voicings)
        return self._struck(name, bar)

    def _beside_the_tune(self, job: Job, bar: BandBar, voicings: Voicings) -> list[BarNote]:
        plan, at, home = bar.plan, bar.place % PHRASE_BARS, bar.setting.home_pitch
        pitches = range(home(job.lowest), home(job.highest) + 1)
        if job.way == "second":
            sixths = self._once(bar, ("sixths",), lambda: self._rng.random() < 0.5)
            return second_voice(bar.phrase_tunes[at], plan, sixths=sixths)
        if job.way == "answers":
            if notes := reply(bar, pitches, pitches[len(pitches) // 2], ()):
                return notes
            # With no room for a reply, it rings a chord where the tune comes to rest.
            tick = max(bar.phrase_tunes[at][-1].tick, plan.chord_ticks[-1])
            return [BarNote(tick, pitch, plan.ticks - tick) for pitch in voicings[-1]] * (at % 2)
        guides = self._once(
            bar,
            ("line", bar.phrase, pitches),
            lambda: guide_tones(bar.phrase_plans, bar.phrase_tunes, pitches, self._rng),
        )
        after = guides[at + 1][:1] if at + 1 < len(guides) else []
        line = line_bar(guides[at], after, plan, bar.tune)
        return with_reply(
            line, reply(bar, range(pitches.start, pitches.stop + 4), guides[at][-1], after)
        )

    def _broken(self, name: str, bar: BandBar) -> list[BarNote]:
        plan, ticks, voicings = bar.plan, METRES[bar.plan.metre].ticks, self.voicings[name]
        has_bass = self._jobs[name].way == "left hand"
        # Beside drums it keeps to eighths, but on a chip it is the only harmony that there is.
        chip = self._parts[name].monophonic and bar.density > 0.85 * ticks
        wanted = bar.density if chip or not plan.has("drums") else min(bar.density, ticks // 2)
        counts = [round(each * ticks / 16) for each in _BROKEN_DENSITIES]
        count = min(counts, key=lambda each: abs(each - wanted + 0.1 * (wanted - 7.5)))
        # A hand that starts from the bass note is spread too wide to skip.
        reach = 1 if has_bass else 2
        figures = self._once(
            bar,
            (name, "broken", count),
            lambda: chords.choose_broken(self._sampler, name, bar.setting, count, reach, self._rng),
        )
        figure = figures[-1] if bar.place % 2 else figures[0]
        if has_bass and len(figure) > 3:
            # The bass note is the figure's first, so each of the others is a rung lower.
            tones = (plan.harmony_at(tick).tones for tick in plan.chord_ticks)
            tops = (stepped(v[-1], 1, own) for v, own in zip(voicings, tones, strict=True))
            room = min([bar.setting.home_pitch(LEFT_HAND_TOP), *(n.pitch - 3 for n in bar.tune)])
            rungs = [
                (top if top <= room else v[1], *v) for top, v in zip(tops, voicings, strict=True)
            ]
            notes = [
                n for n in carrying.broken(figure, plan, rungs) if n.tick not in plan.chord_ticks
            ]
        else:
            notes = carrying.broken(figure, plan, voicings)
            if plan.has("drums") and bar.letter != 1:
                notes = tied_over(notes, {*bar.hook} - {tick - 2 for tick in plan.chord_ticks})
        if self._once(bar, (name, "leans"), lambda: self._rng.random() < LEANING_SHARE):
            notes = carrying.with_leaning_note(notes, plan, bar.tune)
        if bar.place in (HALF_CLOSE, CLOSE) and len(voicings) == 1 and bar.turns:
            notes = carrying.come_to_rest(notes, plan)
        if has_bass and bar.letter == 1:
            # The right hand fills out the second theme's long notes.
            tune = bar.phrase_tunes[bar.place % PHRASE_BARS]
            notes += second_voice([note for note in tune if note.ticks > 2], plan, sixths=False)
        # A guitar's strings ring on under its next note.
        return [n._replace(ticks=n.ticks * (1 + (role_of(name) == "guitar"))) for n in notes]

    def _going_round(self, name: str, bar: BandBar) -> chords.Figure:
        """In sixteenths where the bar has room, and else in eighths."""
        setting, metre = bar.setting, METRES[bar.plan.metre]
        if self._jobs[name].way != "ostinato":
            figures = self._once(
                bar,
                (name, "arpeggio"),
                lambda: chords.choose_broken(
                    self._sampler, name, setting, metre.ticks // 2, 2, self._rng
                ),
            )
            figure = figures[-1] if bar.place % PHRASE_BARS == HALF_CLOSE else figures[0]
            return ostinati.twice_as_fast(figure, metre.ticks) if bar.runs else figure
        rhythm = bar.rhythm(role_of(name)) or Rhythm.even(metre)
        if not bar.runs and any(tick % 2 for tick in rhythm.required):
            rhythm = rhythm.at_half_speed(metre.ticks)
        return self._once(
            bar,
            (name, "ostinato", rhythm),
            lambda: ostinati.choose_ostinato(self._sampler, name, setting, rhythm),
        )

    def _in_rhythm(self, name: str, bar: BandBar, rhythm: Rhythm) -> chords.Figure:
        figures = self._once(
            bar,
            (name, "strokes", rhythm),
            lambda: ostinati.choose_strokes(self._sampler, name, bar.setting, rhythm),
        )
        return figures[bar.place % 2]

    def _short_chords(self, name: str, bar: BandBar) -> list[BarNote]:
        rhythm = bar.rhythm(role_of(name)) or Rhythm.even(METRES[bar.plan.metre])
        figure = self._in_rhythm(name, bar, rhythm)
        if self._jobs[name].way == "stabs":
            # They answer the tune's second bar, and under the second theme its first as well.
            since = max((note.tick for note in bar.tune), default=-1)
            between = [note for note in figure if note.tick not in {n.tick for n in bar.tune}]
            after = [note for note in figure if note.tick > since]
            figure = after or between[-1:] if bar.place % 2 else between[:2] * (bar.letter == 1)
            figure = [note._replace(velocity=PLAIN_VELOCITY + 1) for note in figure]
        elif bar.place % 2:
            # They take a breath where the tune is answered.
            figure = ended_at(figure, bar.plan.ticks - METRES[bar.plan.metre].beat_ticks) or figure
        return ostinati.short_chords(figure, bar.plan, self.voicings[name])

    def _struck(self, name: str, bar: BandBar) -> list[BarNote]:
        plan, setting, metre = bar.plan, bar.setting, METRES[bar.plan.metre]
        if rhythm := bar.rhythm(role_of(name)):
            figure = self._in_rhythm(name, bar, rhythm)
            return carrying.struck(figure, plan, self.voicings[name], legato=True)
        comps, strums = setting.writing.beat == "ride", role_of(name) == "guitar"
        share = 0.75 if strums or not plan.has("drums") else 0.3 + 0.3 * setting.mood.dynamics
        count = max(round(share * min(bar.density, metre.ticks // 2)), 1)
        count = min(count, 2 + (bar.letter == 1)) if comps else count
        step = min(pulse_ticks(plan.metre, bar.density + 2), metre.beat_ticks)
        if setting.conditions.swing_ticks == 2 or setting.bar.bpm > 110:
            step = max(step, 2)
        figures = self._once(
            bar,
            (name, "struck", count, step),
            lambda: chords.choose_struck(self._sampler, name, setting, count, step, bar.hook),
        )
        figure = figures[0]
        if bar.place % 2:
            figure = figures[-1] if comps else chords.varied(figures, metre.ticks // 2)
        notes = carrying.struck(figure, plan, self.voicings[name], legato=setting.mood.legato)
        if self._jobs[name].way == "fifths":
            return notes
        notes = carrying.with_moving_top(notes, figure, plan, bar.tune)
        rocks = self._once(bar, ("rocks",), lambda: self._rng.random() < ROCKING_SHARE)
        plain = strums or comps or setting.writing.beat == "four" or bar.density < 7
        plain = plain or len(figure) > 4 or len(self.voicings[name][0]) > 3
        return carrying.rocking(notes, plan) if rocks and not plain else notes

    def _voicings(self, name: str, job: Job, bar: BandBar) -> Voicings:
        plan, home, shift = bar.plan, bar.setting.home_pitch, bar.setting.semitones
        voicings, before = [], self.voicings.get(name, [()])[-1]
        if not before:
            # The seed chooses where a part starts, and it moves as little as it can from there.
            top = home(job.highest) - int(self._rng.integers(FIRST_VOICING_RANGE))
            before = tuple(range(top, 0, -job.spread)[: job.voices][::-1])
        for start, end in pairwise([*plan.chord_ticks, plan.ticks]):
            chord = plan.harmony_at(start)
            if job.way == "fifths":
                voicings.append(open_fifth(chord, job.lowest - shift))
                continue
            rich = job.way == "chords" and len(chord.tones) > 3 and not plan.has("bass")
            register = Register(
                home(job.lowest), home(job.highest), job.voices + rich, job.spread, shift
            )
            tune = min(sounding(() if job.way == "stabs" else bar.tune, start, end), default=127)
            ceiling = min(max(tune - 3, home(LOWEST_CEILING)), register.highest)
            if job.way == "ostinato" and not plan.final:
                before = ostinati.on_a_drone(chord, register.lowest, ceiling, before[0])
            elif job.way == "pedal" and not plan.final:
                before = ostinati.pedal_notes(chord, job.lowest, minor=bar.setting.scene.key.minor)
            else:
                before = voiced(chord, register, ceiling, before, rooted=plan.has("bass"))
            voicings.append(before)
        return voicings

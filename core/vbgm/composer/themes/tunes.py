"""The lead's notes for a whole cue: each theme is written once, and copied where it comes back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

import numpy as np

from vbgm.composer.bar_notes import BarNote
from vbgm.composer.phrases import CLOSE, Phrase
from vbgm.composer.settings import SIXTEENTHS_BPM, TUNE_DENSITY_SHARE, Setting
from vbgm.composer.themes.search import DOTTED, TuneBar, TuneRequest, write_tunes
from vbgm.cue.plan import BarPlan, Closeness, densest
from vbgm.models.model import Model
from vbgm.models.themes.facts import THEME_BARS, ThemeBar
from vbgm.models.themes.known_tunes import REFUSED_RUN
from vbgm.models.themes.network import ThemeModel
from vbgm.models.tokens.vocabulary import Part
from vbgm.music.harmony import home_tonic, in_other_mode
from vbgm.music.metre import METRES, TICKS_PER_BAR
from vbgm.support.progress import Progress

# By its letter, how many semitones higher a theme lies than the first.
LIFTS = (0, 4, 0)
# The second theme climbs: by place, how far a bar lies from that theme's middle.
CLIMB = (-2, -1, 1, 1, -2, 0, 0, 0)
# By its letter, a theme's highest note. Above that D, most instruments turn shrill.
HIGHEST_PITCHES = (84, 86, 84)
# A tune whose middle lay above this would have no room for a peak.
HIGHEST_MIDDLE = 78
# The second theme has this many notes more than the first, in sixteen ticks.
PACE_LIFT = 0.5
# Up to the first density a tune keeps to the beats. From the others it may have shorter notes.
BEATS_DENSITY, DOTTED_DENSITY, SIXTEENTHS_DENSITY = 3, 7, 9
# How often a motif starts off the beat, in a style that is not syncopated and in one that is.
UPBEAT_SHARES = (0.3, 0.55)
# More notes than this in a bar are a run, and no tune.
MOST_NOTES = 6
# If this many searches find only known tunes, the run is in bars that a revision keeps.
SEARCHES = 4
# The share of the time for composing that the tunes take.
TUNES_SHARE = 0.7


class TuneWriter:
    """Writes the bars in which the lead plays, around those that are `known`."""

    def __init__(
        self,
        plans: Sequence[BarPlan],
        settings: Sequence[Setting],
        phrases: Sequence[Phrase],
        lead: Part,
        slack: int,
    ) -> None:
        self._plans, self._settings, self._lead, self._slack = plans, settings, lead, slack
        self._phrase_of = {bar: phrase for phrase in phrases for bar in phrase.bars}

    def write(
        self,
        model: Model,
        known: dict[int, list[BarNote]],
        rng: np.random.Generator,
        progress: Progress,
    ) -> dict[int, list[BarNote]]:
        """By bar, the notes of all that have the lead."""
        tunes = dict(known)
        for run in self._runs(known):
            progress("Composing", TUNES_SHARE * run.start / len(self._plans))
            bars = [self._asked(bar, run, tunes) for bar in run]
            if all(
                bar.closeness == Closeness.EXACT and not isinstance(bar.source, int) for bar in bars
            ):
                written = [[] if isinstance(b.source, int) else list(b.source) for b in bars]
            else:
                written = self._original(
                    model, self._request(model.themes, run, bars, tunes, rng), rng
                )
            tunes |= {
                bar: notes for bar, notes in zip(run, written, strict=True) if bar not in known
            }
        return tunes

    def _original(
        self, model: Model, request: TuneRequest, rng: np.random.Generator
    ) -> list[list[BarNote]]:
        """The best tune that shares no long run with a training tune."""
        starts = [0, *accumulate(bar.under.ticks for bar in request.bars)]
        for _ in range(SEARCHES):
            for bars in write_tunes(model.themes, request, rng):
                line = [
                    (at + n.tick, n.pitch)
                    for at, bar in zip(starts, bars, strict=False)
                    for n in bar
                ]
                if model.longest_known_run(line)[0] < REFUSED_RUN:
                    return bars
        return bars

    def _runs(self, known: dict[int, list[BarNote]]) -> Iterator[range]:
        """Each statement of a theme that has a bar to write, with any closing chord after it."""
        plans, statement = self._plans, 0

        def group(bar: int) -> object:
            nonlocal statement
            phrase = self._phrase_of.get(bar)
            statement += bool(phrase and bar == phrase.bars.start and not phrase.closes)
            statement += bool(bar and plans[bar - 1].final)
            plays = self._lead.name in plans[bar].parts and known.get(bar, True)
            return plays and (statement, plans[bar].metre, self._settings[bar].scene.key)

        for key, grouped in groupby(range(len(plans)), key=group):
            bars = list(grouped)
            for first in range(bars[0], bars[-1] + 1, 2 * THEME_BARS) if key else ():
                run = range(first, min(first + 2 * THEME_BARS, bars[-1] + 1))
                if any(bar not in known for bar in run):
                    yield run

    def _asked(self, bar: int, run: range, tunes: dict[int, list[BarNote]]) -> TuneBar:
        plan, setting, phrase = self._plans[bar], self._settings[bar], self._phrase_of.get(bar)
        place = phrase.place(bar) if phrase else CLOSE
        under = ThemeBar(plan.ticks, plan.harmony, place)
        if bar in tunes:
            return TuneBar(under, plan.ticks, 1, Closeness.EXACT, tunes[bar])
        dotted = plan.density >= DOTTED_DENSITY and setting.has_dotted_eighths
        fine = dotted and plan.density >= SIXTEENTHS_DENSITY and setting.bar.bpm < SIXTEENTHS_BPM
        sparse = densest(plan.density, self._slack) <= BEATS_DENSITY
        grid = 1 if fine else DOTTED if dotted else METRES[plan.metre].beat_ticks if sparse else 2
        most = min(densest(plan.density, self._slack), MOST_NOTES + fine)

        own, tonic = plan.plan_of(self._lead.name), home_tonic(minor=setting.scene.key.minor)
        follows = own.source is not None and own.closeness > Closeness.FREE
        same = follows and self._same_chords(own.source or 0, bar)
        closeness = own.closeness if same else min(own.closeness, Closeness.NEARLY)
        at_home = place == CLOSE and plan.chords[0] == tonic
        if plan.final or (at_home and not (follows and closeness == Closeness.EXACT)):
            return TuneBar(under, 1, grid, closes=True)
        if own.source is None or not follows:
            return TuneBar(under, most, grid)
        if own.source in run and own.source not in tunes:
            if self._plans[own.source].ticks > plan.ticks:
                return TuneBar(under, most, grid)
            return TuneBar(under, most, grid, closeness, own.source - run.start)
        notes = [note for note in tunes.get(own.source, ()) if note.tick < plan.ticks]
        if self._settings[own.source].scene.key.minor != (minor := setting.scene.key.minor):
            notes = [
                note._replace(pitch=in_other_mode(note.pitch, to_minor=minor)) for note in notes
            ]
        return TuneBar(under, most, grid, closeness, notes) if notes else TuneBar(under, most, grid)

    def _same_chords(self, source: int, bar: int) -> bool:
        minor, harmony = self._settings[bar].scene.key.minor, self._plans[source].harmony
        if self._settings[source].scene.key.minor != minor:
            harmony = tuple(chord.in_other_mode(to_minor=minor) for chord in harmony)
        plan = self._plans[bar]
        halves = 1 + (plan.ticks > METRES[plan.metre].second_chord_tick)
        return [c.tones[:4] for c in harmony[:halves]] == [
            c.tones[:4] for c in plan.harmony[:halves]
        ]

    def _request(
        self,
        model: ThemeModel,
        run: range,
        bars: Sequence[TuneBar],
        tunes: dict[int, list[BarNote]],
        rng: np.random.Generator,
    ) -> TuneRequest:
        setting, phrase = self._settings[run.start], self._phrase_of.get(run.start)
        plans = [self._plans[bar] for bar in run if bar in self._phrase_of] or self._plans
        density = TICKS_PER_BAR * sum(p.density for p in plans) / sum(p.ticks for p in plans)
        letter, pace, first = phrase.letter if phrase else 0, setting.pace(density), []
        if letter == 1:
            stated = (
                bar for bar, each in self._phrase_of.items() if not each.theme and bar < run.start
            )
            first = [tunes[bar] for bar in stated if tunes.get(bar)][:THEME_BARS]
        syncopated = setting.writing.syncopation > 0.08 and density > 4
        upbeat = density > 4 and rng.random() < UPBEAT_SHARES[syncopated]
        if first:
            # The second theme presses on, and starts on the beat if the first did not.
            bars = [replace(bar, lift=CLIMB[bar.under.place]) for bar in bars]
            pace = min(pace + PACE_LIFT, TUNE_DENSITY_SHARE * density + PACE_LIFT)
            upbeat = density > 4 and not first[0][0].tick and rng.random() < UPBEAT_SHARES[True]
        middle = setting.mood.middle_pitch + setting.writing.height + LIFTS[letter]
        return TuneRequest(
            bars,
            self._plans[run.start].metre,
            home_tonic(minor=setting.scene.key.minor) % 12,
            setting.theme_facts(model, pace),
            setting.home_pitch(min(middle, HIGHEST_MIDDLE)),
            setting.home_pitch(HIGHEST_PITCHES[letter]),
            pace,
            setting.mood,
            syncopated=syncopated,
            upbeat=upbeat,
            pentatonic=setting.writing.pentatonic,
            peak_places=(2, 3, 5) if letter == 1 else (5, 6),
            first_theme=first,
        )

"""A cue's notes from a few ideas: its themes, and a figure for each part.

1. The theme model writes each theme once, and it is copied or varied where it comes back.
2. The CMT writes figures, and the band carries the best through each bar's chords, under the tune.
3. The tune's long notes are answered or lead on, the band pushes with it, and the drummer fills.
4. The picture has the last word, on each bar's accents and density.

With a theme from an earlier cue, the models write only what that lacks (`taken`).
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from statistics import median

import numpy as np

from vbgm.composer.bar_notes import BarNote, BarParts, from_grid, staccato, to_grid
from vbgm.composer.figures.band import Band
from vbgm.composer.figures.band_bar import BandBar
from vbgm.composer.figures.ensemble import PUSH_TICKS, push
from vbgm.composer.figures.sampler import FigureSampler
from vbgm.composer.lifts import bar_lifts
from vbgm.composer.phrases import CLOSE, Phrase, find_phrases
from vbgm.composer.picture_fit import at_density, with_accents_struck
from vbgm.composer.settings import Setting
from vbgm.composer.taken.notes import in_its_own_clothes, taken_figures, taken_tune
from vbgm.composer.themes.originality import without_known_runs
from vbgm.composer.themes.phrasing import (
    phrased,
    with_blue_note,
    with_early_close,
    with_late_close,
    with_pickup,
)
from vbgm.composer.themes.tunes import TUNES_SHARE, TuneWriter
from vbgm.composer.voicing import nearest_tone
from vbgm.cue.brief import Brief
from vbgm.cue.parts import is_chip, plays_chords, role_of
from vbgm.cue.plan import BUILD_SLACK, BarPlan, density_slack
from vbgm.cue.sheet import CueSheet
from vbgm.cue.taken_theme import TakenTheme
from vbgm.models.model import Model
from vbgm.models.sampling import Sampling
from vbgm.models.tokens.vocabulary import GridNote
from vbgm.music.metre import METRES
from vbgm.support.progress import Progress
from vbgm.support.threads import one_blas_thread

# How often the tune leads on with a pickup, where another part could reply.
PICKUP_SHARE = 0.5
# In a style with more syncopation than this, the band comes early where the tune does.
PUSHING_SYNCOPATION = 0.11
# How often a theme's last note is anticipated, in such a style; and else, how often it is delayed.
EARLY_CLOSE_SHARE, LATE_CLOSE_SHARE = 0.45, 0.6
# Lists of up to six rhythms divide this, so each of theirs is as likely.
RHYTHM_TURNS = 60


def develop(
    sheet: CueSheet,
    model: Model,
    kept: Sequence[Mapping[str, Sequence[GridNote]]],
    *,
    brief: Brief,
    sampling: Sampling,
    rng: np.random.Generator,
    progress: Progress,
) -> list[list[GridNote]]:
    """The notes of each bar of the sheet, in the home key, around those in `kept`."""
    with one_blas_thread():
        bars = _Developer(sheet, model, kept, brief, sampling, rng, progress).bars(progress)
    lead = model.vocabulary.part_names[model.vocabulary.lead]
    return without_known_runs(
        bars, sheet.bars, model, [at for at, bar in enumerate(kept) if lead not in bar]
    )


class _Developer:
    def __init__(
        self,
        sheet: CueSheet,
        model: Model,
        kept: Sequence[Mapping[str, Sequence[GridNote]]],
        brief: Brief,
        sampling: Sampling,
        rng: np.random.Generator,
        progress: Progress,
    ) -> None:
        vocabulary, self._plans = model.vocabulary, sheet.bars
        self._kept, self._slack, self._rng = kept, density_slack(brief.control), rng
        self._follows_motion = min(brief.control / Brief().control, 1)
        self._parts = dict(zip(vocabulary.part_names, vocabulary.parts, strict=True))
        self._lead = lead = vocabulary.parts[vocabulary.lead]
        self._settings = [
            Setting(sheet.scene_of(at), bar) for at, bar in enumerate(sheet.tempo_map.played)
        ]
        phrases = find_phrases(sheet.bars)
        self._phrase_of = {bar: phrase for phrase in phrases for bar in phrase.bars}
        by_scene = groupby((sheet.bars[bar] for bar in self._phrase_of), lambda plan: plan.scene)
        self._usual_densities = {n: median(map(_in_a_full_bar, plans)) for n, plans in by_scene}
        self._band = Band(vocabulary, FigureSampler(model, sampling, rng), rng)
        self._lifts = bar_lifts(sheet.bars)
        self._first_rhythm = int(rng.spawn(1)[0].integers(RHYTHM_TURNS))
        self._may_push = not (brief.chords or is_chip(vocabulary.part_names))
        known = {
            at: from_grid(bar[lead.name], lead) for at, bar in enumerate(kept) if lead.name in bar
        }
        self._theme, self._arranges = brief.theme, (brief.approach or 1) > 1
        self._taken = {
            at: self._taken_tune(brief.theme, at)
            for at, plan in enumerate(sheet.bars)
            if brief.theme and plan.taken is not None and plan.has("lead") and at not in known
        }
        known |= self._taken
        writer = TuneWriter(sheet.bars, self._settings, phrases, lead, self._slack)
        tunes = writer.write(model, known, rng, progress)
        for at in tunes.keys() - known.keys():
            tunes |= self._closed(at, tunes) if at - 1 not in known else {}
            if self._plans[at].final and (before := self._taken.get(at - 1)):
                # A theme that is cut short goes to the nearest tonic, wherever it has got to.
                nearest = (nearest_tone(before[-1].pitch, [n.pitch % 12]) for n in tunes[at])
                tunes[at] = [n._replace(pitch=p) for n, p in zip(tunes[at], nearest, strict=True)]
        self._tunes = known | {at: self._phrased(at, tunes) for at in tunes if at not in known}

    def bars(self, progress: Progress) -> list[list[GridNote]]:
        written = []
        for at, kept in enumerate(self._kept):
            progress("Composing", TUNES_SHARE + (1 - TUNES_SHARE) * at / len(self._plans))
            written.append({} if kept.keys() >= {*self._plans[at].parts} else self._bar(at))
            if at and (names := self._pushing(at - 1, written)):
                following = self._known(at) | written[at]
                push(written[at - 1], following, self._plans[at - 1].ticks, names)
                written[at] = {name: following[name] for name in written[at]}
        bars, names = [], list(self._parts)
        for kept, bar in zip(self._kept, written, strict=True):
            notes = [note for own in kept.values() for note in own]
            for name, own in bar.items():
                notes += to_grid(own, self._parts[name], names.index(name))
            bars.append(sorted(notes))
        return bars

    def _known(self, at: int) -> BarParts:
        return {name: from_grid(own, self._parts[name]) for name, own in self._kept[at].items()}

    def _taken_tune(self, theme: TakenTheme, at: int) -> list[BarNote]:
        setting, phrase = self._settings[at], self._phrase_of.get(at)
        tune = taken_tune(theme, self._plans[at], setting)
        if in_its_own_clothes(theme, setting):
            return tune
        breathes = not phrase or phrase.place(at) % 2 == 1
        return phrased(tune, breathes=breathes, legato=setting.mood.legato)

    def _taken_parts(self, at: int, place: int) -> BarParts:
        """What is played just as the theme has it. A later approach has figures of its own."""
        theme = self._theme
        if not (theme and in_its_own_clothes(theme, self._settings[at])):
            return {}
        figures = {} if self._arranges else taken_figures(theme, self._plans[at], place)
        return figures | ({self._lead.name: self._taken[at]} if at in self._taken else {})

    def _following(self, at: int) -> BarPlan | None:
        """The bar that the music goes on to."""
        following = self._plans[(at + 1) % len(self._plans)]
        return following if at in self._phrase_of and following.parts else None

    def _turns(self, at: int) -> bool:
        """Whether a bar ends a phrase, and leads to another."""
        bars = self._phrase_of[at].bars if self._following(at) else ()
        return len(bars) > 2 and at == bars[-1]

    def _closed(self, at: int, tunes: Mapping[int, list[BarNote]]) -> dict[int, list[BarNote]]:
        """A theme's last two bars, if its tonic is to come before the bar line or after it."""
        plan, phrase, setting = self._plans[at], self._phrase_of.get(at), self._settings[at]
        before, close = tunes.get(at - 1), tunes[at]
        whole = phrase and phrase.place(at) == CLOSE and plan.ticks == METRES[plan.metre].ticks
        marked = any(accent.forced and not accent.tick for accent in plan.accents)
        if not (whole and before and len(close) == 1) or marked or close[0].tick:
            return {}
        pushes = setting.writing.syncopation > PUSHING_SYNCOPATION and plan.density > 5
        if pushes and self._may_push and self._rng.random() < EARLY_CLOSE_SHARE:
            bars = with_early_close(before, close[0], self._plans[at - 1].ticks)
        elif (
            plan.density > 3
            and len(plan.chord_ticks) == 1
            and self._rng.random() < LATE_CLOSE_SHARE
        ):
            bars = with_late_close(before, close[0], METRES[plan.metre].beat_ticks)
        else:
            return {}
        return dict(enumerate(bars, at - 1))

    def _phrased(self, at: int, tunes: Mapping[int, list[BarNote]]) -> list[BarNote]:
        plan, following, phrase = self._plans[at], self._following(at), self._phrase_of.get(at)
        breathes = not phrase or phrase.place(at) % 2 == 1
        tune = phrased(tunes[at], breathes=breathes, legato=self._settings[at].mood.legato)
        if self._settings[at].writing.blue and not breathes:
            tune = with_blue_note(tune, plan)
        # A new section is the tune's to lead into, and so is a bar in which nobody could reply.
        alone = plan.density < 5 or not any(map(plays_chords, plan.parts))
        alone = alone or bool(phrase and phrase.ends_section)
        leads_on = following and not following.final and self._turns(at)
        if leads_on and (alone or self._rng.random() < PICKUP_SHARE):
            step = 2 if plan.density > 4 else METRES[plan.metre].beat_ticks
            # A note that came early is still held, and has to make way in the bar before.
            held = tune or [n._replace(tick=0) for n in tunes.get(at - 1, ())[-1:]]
            if led := with_pickup(held, plan, tunes.get(at + 1, ()), step):
                return led if tune else led[1:]
        return tune

    def _heard(self, at: int) -> list[BarNote]:
        """A bar's tune, with a note that is held into it."""
        tune, before = self._tunes.get(at, []), self._tunes.get(at - 1)
        over = before[-1].tick + before[-1].ticks - self._plans[at - 1].ticks if before else 0
        return [BarNote(0, before[-1].pitch, over), *tune] if before and over > 0 else tune

    def _bar(self, at: int) -> BarParts:
        plan, setting, lead = self._plans[at], self._settings[at], self._lead.name
        known, bar = self._known(at), BarParts()
        fixed = {
            note.tick for notes in (*known.values(), self._taken.get(at, ())) for note in notes
        }
        if lead in plan.parts and lead not in known:
            known[lead] = bar[lead] = self._tunes[at]
        phrase, following = self._phrase_of.get(at), self._following(at)
        bars, place = (phrase.bars, phrase.place(at)) if phrase else (range(at, at + 1), CLOSE)
        taken = self._taken_parts(at, place)
        bar |= {name: notes for name, notes in taken.items() if name not in known}
        known |= bar
        shift = self._settings[(at + 1) % len(self._plans)].semitones - setting.semitones
        told = BandBar(
            plan,
            setting,
            phrase,
            place,
            self._density(at, phrase),
            self._lifts[at],
            self._first_rhythm,
            following.harmony[0].moved(shift) if following else None,
            self._turns(at),
            known,
            self._heard(at),
            self._tunes.get(bars.start, ()),
            self._plans[bars.start : bars.stop],
            [self._tunes.get(each) or self._heard(each) for each in bars],
        )
        slack = min(self._slack, BUILD_SLACK) if setting.scene.build else self._slack
        bar |= self._band.play(told, slack)
        voicings = self._band.harmony.voicings
        bar = with_accents_struck(bar, plan, self._parts, voicings)
        if plan.final:
            return bar
        bar = at_density(bar, fixed, plan, slack, self._parts, voicings)
        short = bar.keys() & {*setting.writing.staccato} - taken.keys()
        return bar | {name: staccato(bar[name]) for name in short}

    def _pushing(self, at: int, written: Sequence[BarParts]) -> list[str]:
        """The parts that come early into the bar after this one."""
        plan, following, setting = self._plans[at], self._plans[at + 1], self._settings[at]
        phrase, tune = self._phrase_of.get(at), written[at].get(self._lead.name, self._heard(at))
        given = any(each.tune_bars or each.users_chords for each in (plan, following))
        pushes = self._may_push and plan.has("drums") and not setting.writing.steady
        if given or not (pushes and phrase and at + 1 in phrase.bars):
            return []
        names = [n for n in written[at] if n != self._lead.name and n in following.parts]
        kept = self._known(at + 1)
        if kept.keys() & {*names}:
            # A bar that was pushed into has no downbeat of its own, so it is pushed into again.
            late = [name for name in names if kept.get(name) and kept[name][0].tick]
            return late if "bass" in map(role_of, late) else []
        early = plan.ticks - PUSH_TICKS
        comes_early = bool(tune) and tune[-1].tick == early and tune[-1].ticks > PUSH_TICKS + 1
        marked = [a for a in plan.accents if a.forced and a.tick >= early]
        marked += [a for a in following.accents if a.forced and not a.tick]
        whole = len(written[at]) >= len(plan.parts) - 1 and following.parts == plan.parts
        if not (comes_early and whole and setting.writing.syncopation > PUSHING_SYNCOPATION):
            return []
        steady = {"bass"} if setting.writing.bass == "walking" else set()
        steady |= {"drums"} if setting.writing.beat == "four" else set()
        return [] if marked else [name for name in names if role_of(name) not in steady]

    def _density(self, at: int, phrase: Phrase | None) -> int:
        """That of a full bar. A phrase's bars share the least, so accents change no figure.

        Below the default control degree, it moves towards the scene's usual density.
        """
        if not phrase or self._settings[at].scene.build:
            return _in_a_full_bar(self._plans[at])
        asked = min(_in_a_full_bar(self._plans[bar]) for bar in phrase.bars)
        usual = self._usual_densities[self._plans[at].scene]
        return round(usual + self._follows_motion * (asked - usual))


def _in_a_full_bar(plan: BarPlan) -> int:
    return round(plan.density * METRES[plan.metre].ticks / plan.ticks)

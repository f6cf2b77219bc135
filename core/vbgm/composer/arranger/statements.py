"""Each bar's chords, and the earlier bar that its tune restates, answers or grows from."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vbgm.composer.arranger.colours import Harmony, link
from vbgm.composer.arranger.progressions import ChordWriter, leads_to
from vbgm.composer.forms import COPY, FIRST_FORMS, LATER_FORMS, RHYTHM, Form
from vbgm.composer.phrases import CADENCE, CLOSE, HALF_CLOSE, PHRASE_BARS, Phrase
from vbgm.composer.settings import Setting
from vbgm.cue.outline import BarSlot
from vbgm.cue.plan import BarPlan, Closeness, PartPlan
from vbgm.cue.taken_theme import TakenTheme
from vbgm.models.themes.network import ThemeModel
from vbgm.music.chords import Chord
from vbgm.music.harmony import home_tonic
from vbgm.music.metre import METRES

# When a theme comes back for the third time or later, these places are varied every other time.
_VARIED_PLACES = (5, 6)
# A tag is a cadence, a chord that is not the tonic, and the cadence again.
TAG_BARS = 3


def plan_statements(
    plans: list[BarPlan],
    slots: Sequence[BarSlot],
    phrases: Sequence[Phrase],
    settings: Sequence[Setting],
    model: ThemeModel,
    taken: TakenTheme | None,
    lead: str,
    rng: np.random.Generator,
    *,
    tag: bool,
) -> list[BarPlan]:
    """The plans with their chords and the lead's sources. With a `tag`, the cadence comes twice."""
    planner = _Planner(list(plans), slots, settings, model, taken, lead, rng)
    tagged = len(plans) - 1 - TAG_BARS if tag else None
    for phrase in phrases:
        for bar in phrase.bars:
            planner.plan_chords(phrase, bar, tagged)
    for phrase in phrases:
        for bar in phrase.bars:
            planner.plan_tune(phrase, bar, tagged)
    return planner.plans


def has_room_for_a_tag(slots: Sequence[BarSlot]) -> bool:
    """Whether the bars before the closing chord are whole, in one scene, and free to change."""
    last = slots[-1 - TAG_BARS : -1]
    free = all(
        s.roles and s.ticks == METRES[s.metre].ticks and not (s.harmony or s.kept) for s in last
    )
    return (
        len(slots) > 2 * TAG_BARS and slots[-1].final and free and len({s.scene for s in last}) == 1
    )


class _Planner:
    def __init__(
        self,
        plans: list[BarPlan],
        slots: Sequence[BarSlot],
        settings: Sequence[Setting],
        model: ThemeModel,
        taken: TakenTheme | None,
        lead: str,
        rng: np.random.Generator,
    ) -> None:
        self.plans, self._slots, self._settings = plans, list(slots), settings
        self._model, self._taken, self._lead, self._rng = model, taken, lead, rng
        self._writers: dict[object, ChordWriter] = {}
        self._chords: dict[tuple[int, str], tuple[list[Harmony], bool]] = {}
        self._forms: dict[int, Form] = {}
        self._stated: dict[tuple[int, str, int], int] = {}
        """By theme, metre and place, the bar in which the tune was first played whole."""
        self._given: dict[tuple[int, str, bool, int], Harmony] = {}
        """By theme, metre, mode and place, the chords of a bar that a revision keeps."""
        self._bent: set[int] = set()
        """The bars whose chords have been changed to make a cadence."""

    def plan_chords(self, phrase: Phrase, bar: int, tagged: int | None) -> None:
        slot, plans = self._slots[bar], self.plans
        if slot.kept or slot.harmony:
            if plans[bar].ticks == METRES[slot.metre].ticks and not (
                slot.leads_to or slot.tune_bars
            ):
                place, harmony = phrase.place(bar), plans[bar].harmony
                # A theme's last chord may have led to another theme than it does next time.
                linked = place == CLOSE and harmony[0].triad == home_tonic(minor=slot.minor)
                key = phrase.theme, slot.metre, slot.minor, place
                self._given.setdefault(key, harmony[:1] * 2 if linked else harmony)
            return
        writer, second_tick = self._writer(bar), METRES[slot.metre].second_chord_tick
        before = [plan.harmony for plan in plans[max(bar - PHRASE_BARS, 0) : bar] if plan.parts]
        harmony = own = self._stated_chords(phrase, bar)
        halves = 1 + (slot.ticks > second_tick)
        tonic = Chord.of_triad(home_tonic(minor=slot.minor))
        following = self._slots[min(bar + 1, len(plans) - 1)]
        leads_on = following.theme == slot.theme + 1 and not following.leads_to
        if self._taken and phrase.place(bar) == CLOSE and own[0] == tonic and not leads_on:
            # In its own cue, this bar led to the next theme.
            harmony = own = (tonic, tonic)
        if tagged is not None and bar == tagged + 2:
            harmony = plans[tagged].harmony
        elif tagged is not None and bar == tagged + 1:
            harmony = (writer.between(before, plans[tagged].harmony[0], tonic=False),) * 2
        elif slot.leads_to and slot.leads_to != tonic:
            dominant = Chord.of_triad((slot.leads_to.root + 7) % 12)
            arrives = leads_to(own[halves - 1], slot.leads_to)
            harmony = own if arrives else (own[0] if halves > 1 else dominant, dominant)
        elif slot.leads_to or bar == tagged:
            ready = own[halves - 1].root in (4 if slot.minor else 7, 7) and bar != tagged
            taken = self._taken_chords(0, CADENCE, minor=slot.minor)
            if taken and halves > 1 and before and leads_to(taken[1], tonic):
                harmony = taken
            elif not (ready and leads_to(own[halves - 1], tonic)):
                harmony = writer.cadence(before)[2 - halves :] * (3 - halves)
                # The only bar of a very short cue has to give the key.
                harmony = (tonic, harmony[1]) if halves > 1 and not before else harmony
        elif (
            phrase.place(bar) == CADENCE
            and own[0] != own[1]
            and (following.leads_to or bar + 1 == tagged)
        ):
            # The theme's own cadence would come a bar too soon.
            harmony = (writer.between(before, own[0]),) * 2
        if second_tick in slot.marked_ticks and harmony[0] == harmony[1] and not slot.leads_to:
            # Calm music marks a cut with a change of chord.
            after = self._theme_chords(phrase.theme, bar)[(phrase.place(bar) + 1) % 8][0]
            harmony = harmony[0], writer.between([*before, harmony[:1]], after)
        if harmony != own:
            self._bent.add(bar)
        elif phrase.place(bar) == CLOSE and own[0] == own[1] and own[0].triad == tonic.triad:
            harmony = own[0], self._link(own[0], bar)
        plans[bar] = replace(plans[bar], harmony=(harmony[0], harmony[halves - 1]))

    def plan_tune(self, phrase: Phrase, bar: int, tagged: int | None) -> None:
        slot, plan, place = self._slots[bar], self.plans[bar], phrase.place(bar)
        if self._lead not in plan.parts or plan.tune_bars:
            return
        if not slot.kept or self._lead in slot.fresh:
            source, closeness = self._source(phrase, bar)
            if tagged is not None and bar == tagged + 2 and self._lead in self.plans[tagged].parts:
                source, closeness = tagged, RHYTHM
            is_old = source is not None and self._lead not in self._slots[source].fresh
            if source is None or (self._lead in slot.fresh and is_old):
                source, closeness = None, Closeness.FREE
            plan = plan.with_part(PartPlan(self._lead, 0, source, closeness))
            self.plans[bar] = replace(plan, reprise=source if closeness == COPY else None)
        key, whole = (phrase.theme, plan.metre, place), plan.ticks == METRES[plan.metre].ticks
        if whole and bar not in self._bent and not slot.leads_to:
            # What a revision writes anew takes the place of the old, for the new bars after it.
            earlier = self._stated.get(key)
            if earlier is None or self._lead in {*slot.fresh} - {*self._slots[earlier].fresh}:
                self._stated[key] = bar

    def _source(self, phrase: Phrase, bar: int) -> tuple[int | None, Closeness]:
        slot, place = self._slots[bar], phrase.place(bar)

        def stated(theme: int, at: int) -> int | None:
            return self._stated.get((theme, slot.metre, at))

        if slot.leads_to or (bar in self._bent and place >= HALF_CLOSE):
            motif = stated(phrase.theme, CADENCE)
            return stated(phrase.theme, 0) if motif is None else motif, RHYTHM
        if (source := stated(phrase.theme, place)) is not None:
            varied = phrase.statement and not phrase.statement % 2 and place in _VARIED_PLACES
            # Where the picture starts a phrase again, its second bar takes another turn.
            varied = varied or (place % 2 and bar - source == 2)
            return source, RHYTHM if varied else COPY
        form = self._form(phrase.theme, bar)
        for theme, sources in ((phrase.theme, form.tune), (0, form.borrowed)):
            if follows := sources.get(place):
                return stated(theme, follows[0]), follows[1]
        return None, Closeness.FREE

    def _link(self, tonic: Chord, bar: int) -> Chord:
        """The chord that leads from a theme's close to the next theme, if one follows."""
        slot, following = self._slots[bar], self._slots[min(bar + 1, len(self._slots) - 1)]
        settled = following.kept or following.harmony or following.leads_to or slot.leads_to
        if settled or following.scene != slot.scene or following.theme == slot.theme:
            return tonic
        after = self._theme_chords(following.theme, bar + 1)[0][0]
        return link(tonic, after, self._settings[bar].writing, self._rng)

    def _form(self, theme: int, bar: int) -> Form:
        if theme not in self._forms:
            name = str(self._rng.choice(self._settings[bar].writing.forms))
            forms: Sequence[Form] = LATER_FORMS if theme else FIRST_FORMS[name]
            # A cadence into a scene or round a loop has to arrive, and a short cue needs its key.
            arrives = any(a.leads_to and not b.final for a, b in pairwise(self._slots * 2))
            late_home = forms[0].bars[0] != ["home"] and (arrives or len(self._slots) < 9)
            # A period can answer whatever first phrase a taken theme has.
            if not theme and (late_home or self._taken):
                forms = FIRST_FORMS["period"]
            self._forms[theme] = forms[int(self._rng.integers(len(forms)))]
        return self._forms[theme]

    def _writer(self, bar: int) -> ChordWriter:
        scene = self._settings[bar].scene
        if (key := (scene.genre, scene.mood, scene.key.minor, scene.metre)) not in self._writers:
            self._writers[key] = ChordWriter(self._model, self._settings[bar], self._rng)
        return self._writers[key]

    def _stated_chords(self, phrase: Phrase, bar: int) -> Harmony:
        slot, place = self._slots[bar], phrase.place(bar)
        given = self._given.get((phrase.theme, slot.metre, slot.minor, place))
        return given or self._theme_chords(phrase.theme, bar)[place]

    def _taken_chords(self, theme: int, place: int, *, minor: bool) -> Harmony:
        if not self._taken or (index := self._taken.indices.get((theme, place))) is None:
            return ()
        return self._taken.chords(index, minor=minor)

    def _theme_chords(self, theme: int, bar: int) -> list[Harmony]:
        """A theme's eight bars, in the mode of this one."""
        slot = self._slots[bar]
        if (theme, slot.metre) not in self._chords:
            first = self._theme_chords(0, bar) if theme else ()
            form = self._form(theme, bar)
            chords = self._writer(bar).theme(form, first)
            for place, (word, *_) in enumerate(form.bars) if self._taken else ():
                taken = self._taken_chords(theme, place, minor=slot.minor)
                chords[place] = taken or chords[int(word) if word.isdigit() else place]
            self._chords[theme, slot.metre] = chords, slot.minor
        bars, minor = self._chords[theme, slot.metre]
        if minor == slot.minor:
            return bars
        return [tuple(chord.in_other_mode(to_minor=slot.minor) for chord in each) for each in bars]

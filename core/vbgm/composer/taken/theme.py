"""A finished cue's theme, for another cue to take.

It is read from the notes, so that it works for a cue of any release, and has the user's edits.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from statistics import median

from vbgm.composer.bar_notes import BarParts
from vbgm.composer.figures.rechorded import rechorded
from vbgm.composer.phrases import PHRASE_BARS, Phrase, find_phrases
from vbgm.composer.taken.plain_notes import plain_notes
from vbgm.cue.brief import TEMPO_LIMITS_BPM
from vbgm.cue.parts import role_of
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet
from vbgm.cue.taken_theme import MAX_THEMES, TakenBar, TakenTheme
from vbgm.cue.tune import Tune
from vbgm.models.tokens.vocabulary import VELOCITY_OFFSETS
from vbgm.music.chords import Chart
from vbgm.music.metre import METRES
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK

# A note's velocity is kept as this, plus how far it lay from its part's usual one.
USUAL_VELOCITY = 80


def theme_of(cue: Cue) -> TakenTheme:
    """The character of the scene that first states the tune, and the best playing of each phrase.

    Example:
        >>> import vbgm
        >>> theme = theme_of(vbgm.score(duration=20, genre="pop", tempo=120, seed=1))
        >>> [bar.place for bar in theme.bars if bar.theme == 0]
        [0, 1, 2, 3, 4, 5, 6, 7]
    """
    sheet, phrases = cue.sheet, find_phrases(cue.sheet.bars)
    first = min(phrases, key=lambda phrase: _rank_as_opening(phrase, sheet), default=None)
    start = first.bars.start if first else 0
    scene, played = sheet.scene_of(start), sheet.tempo_map.played[start]
    alike = [phrase for phrase in phrases if _character(sheet, phrase) == _character(sheet, first)]
    tracks, pulses = {t.name: t for t in cue.score.tracks}, sheet.tempo_map.played_pulses[start]
    tempos = [sheet.tempo_map.played[bar].bpm for phrase in alike for bar in phrase.bars]
    slowest, fastest = TEMPO_LIMITS_BPM
    earlier = cue.brief.theme if _keeps_to_its_theme(cue) else None
    theme = TakenTheme(
        scene.genre,
        scene.mood,
        scene.key,
        min(max(round(median(tempos or [played.bpm]), 2), slowest), fastest),
        sheet.bars[start].metre,
        played.swing,
        played.swing_ticks,
        scene.instruments,
        # A lead that speech kept out has no track, and no sound yet.
        tuple(
            tracks[name].sound_at(pulses)
            if name in tracks
            else scene.style.strip_of(name).sounds[0]
            for name in scene.instruments
        ),
        tuple(_bars(cue, first, alike, as_heard=not earlier)) if first else (),
        tuple(name for name in scene.asked if name in ("instruments", "prompt")),
        scene.barred_sounds,
        scene.tuneless,
        _users_tune(cue),
        cue.tune_edited,
        cue.plays_users_tune,
    )
    return _with_bars_of(earlier, theme) if earlier else theme


def _keeps_to_its_theme(cue: Cue) -> bool:
    """Whether a cue that took a theme has no other tune, or chords, in its place."""
    if not cue.brief.theme or cue.brief.tune or cue.brief.chords:
        return False
    plays = any(plan.taken is not None or plan.tune_bars for plan in cue.sheet.bars)
    untold = not any(bar.has_tune for bar in cue.brief.theme.bars)
    return plays or untold or not any(plan.has("lead") for plan in cue.sheet.bars)


def _with_bars_of(earlier: TakenTheme, theme: TakenTheme) -> TakenTheme:
    """A short episode plays little of the series' theme, and has to hand on all of it."""
    bars = {(bar.theme, bar.place): bar for bar in theme.bars}
    same = earlier.clothes == theme.clothes
    for index, bar in enumerate(earlier.bars):
        own = bars.get((bar.theme, bar.place))
        newer = own and own.has_tune and (theme.edited > earlier.edited or not bar.has_tune)
        if same and not newer:
            bars[bar.theme, bar.place] = bar
        elif not (own and own.has_tune) and earlier.metre == theme.metre:
            minor = theme.key.minor
            tune = tuple(
                replace(note, pitch=earlier.pitch(note.pitch, minor=minor))
                for note in bar.notes
                if role_of(note.role or "") == "lead"
            )
            harmony = earlier.chords(index, minor=minor)
            bars[bar.theme, bar.place] = replace(bar, harmony=harmony, notes=tune)
    return replace(
        theme,
        bars=tuple(bar for _, bar in sorted(bars.items())),
        tune=theme.tune or (None if theme.edited else earlier.tune),
        edited=theme.edited or earlier.edited,
        users_own=earlier.users_own,
    )


def _character(sheet: CueSheet, phrase: Phrase | None) -> object:
    bar = phrase.bars.start if phrase else 0
    scene = sheet.scene_of(bar)
    return scene.genre, scene.mood, scene.key.minor, sheet.bars[bar].metre


def _whole_bars(phrase: Phrase, sheet: CueSheet) -> list[int]:
    """Its bars, but for any that a hit cut short or stopped, or that turn to something else."""
    plans, seconds = sheet.bars, sheet.tempo_map.played_seconds

    def is_whole(bar: int) -> bool:
        following = plans[min(bar + 1, len(plans) - 1)]
        turns = following.final or following.scene != plans[bar].scene
        stopped = any(
            rest.start_seconds < seconds[bar + 1] and seconds[bar] < rest.end_seconds
            for rest in sheet.rests
        )
        return plans[bar].ticks == METRES[plans[bar].metre].ticks and not (turns or stopped)

    return list(filter(is_whole, phrase.bars))


def _rank_as_opening(phrase: Phrase, sheet: CueSheet) -> tuple[int, ...]:
    """The first theme's own opening, if its tune is heard there; or else the most tune there is."""
    tuned = sum(sheet.bars[bar].has("lead") for bar in phrase.bars)
    whole = sum(sheet.bars[bar].has("lead") for bar in _whole_bars(phrase, sheet))
    return tuned < 2, phrase.theme, -tuned, phrase.closes, -whole, phrase.bars.start


def _bars(
    cue: Cue, first: Phrase, phrases: Sequence[Phrase], *, as_heard: bool
) -> Iterator[TakenBar]:
    """With `as_heard`, the `first` phrase is kept even where it had to turn early."""
    sheet, notes = cue.sheet, plain_notes(cue)
    playings = defaultdict[tuple[int, bool], list[Phrase]](list)
    themes = list(dict.fromkeys([first.theme, *(phrase.theme for phrase in phrases)]))[:MAX_THEMES]
    for phrase in (each for each in phrases if each.theme in themes):
        # Where only its answer was heard, that becomes the theme's opening.
        if not first.closes or phrase.theme != first.theme or phrase.closes:
            closes = phrase.closes and not (first.closes and phrase.theme == first.theme)
            playings[themes.index(phrase.theme), closes].append(phrase)
    for (theme, closes), found in sorted(playings.items()):
        found.sort(key=lambda phrase: _rank_as_playing(phrase, first, sheet))
        whole = [(phrase, _whole_bars(phrase, sheet)) for phrase in found]
        for at in range(PHRASE_BARS):
            bars = [phrase.bars[at] for phrase, own in whole if at + phrase.bars.start in own]
            heard = [*first.bars[at : at + 1]] if as_heard and first in found else []
            if bars or heard:
                yield _bar(theme, PHRASE_BARS * closes + at, bars or heard, sheet, notes)


def _rank_as_playing(phrase: Phrase, first: Phrase, sheet: CueSheet) -> tuple[int, ...]:
    bars = _whole_bars(phrase, sheet)
    edited = any(sheet.bars[bar].tune_edited for bar in bars)
    tuned = sum(sheet.bars[bar].has("lead") for bar in bars)
    # The third playing of a theme is varied, so the earlier ones come first.
    return not edited, phrase != first, -tuned, -len(bars), phrase.bars.start


def _bar(
    theme: int, place: int, bars: Sequence[int], sheet: CueSheet, notes: Sequence[BarParts]
) -> TakenBar:
    """Each part from the first of these bars that has it, on the chords of the tune's bar."""
    main = next(
        (sheet.bars[bar] for bar in bars if sheet.bars[bar].has("lead")), sheet.bars[bars[0]]
    )
    parts: BarParts = {}
    for bar in bars:
        plan = sheet.bars[bar]
        for name in (each for each in plan.parts if each not in parts):
            own = notes[bar].get(name, [])
            if role_of(name) == "lead":
                parts[name] = own
            elif plan.ticks == main.ticks == METRES[plan.metre].ticks and own:
                same = role_of(name) == "drums" or plan.harmony == main.harmony
                parts[name] = own if same else rechorded(own, name, plan, main)
    kept = (
        Note(
            note.tick * PULSES_PER_TICK,
            note.ticks * PULSES_PER_TICK,
            min(max(note.pitch, 0), 127),
            USUAL_VELOCITY + VELOCITY_OFFSETS[note.velocity],
            name,
        )
        for name, own in parts.items()
        for note in own
    )
    return TakenBar(theme, place, main.harmony, tuple(kept), main.has("lead"))


def _users_tune(cue: Cue) -> Tune | None:
    """Their own tune, with the chords that it was given. Once edited, it is only in the bars."""
    sheet, tune = cue.sheet, cue.brief.tune or (cue.brief.theme.tune if cue.brief.theme else None)
    played = [plan for plan in sheet.bars if plan.tune_bars]
    if not (tune and played) or any(plan.tune_edited for plan in played):
        return None
    tune = replace(tune.for_cue_in(sheet.key), mode_in_doubt=False)
    chords = {
        plan.tune_bars[0]: " ".join(chord.symbol(tune.key) for chord in plan.harmony)
        for bar, plan in reversed(list(enumerate(sheet.bars)))
        if plan.tune_bars and sheet.scene_of(bar).key.minor == tune.key.minor
    }
    stated = list(takewhile(chords.__contains__, range(tune.pickup, len(tune.bars))))
    if not stated or (tune.chords and not cue.brief.chords):
        return tune
    chart = Chart.parse(f"| {' | '.join(chords[bar] for bar in stated)} |")
    return replace(tune, chords=chart, first_chord_bar=stated[0])

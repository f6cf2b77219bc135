"""The whole cue's genre, mood, key, instruments and pace: from the brief, else from the picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vbgm.cue.brief import TEMPO_LIMITS_BPM, Brief
from vbgm.cue.moods import MOODS
from vbgm.cue.parts import is_chip, plays_chords, role_of
from vbgm.cue.prompt import NO_PROMPT, Prompt
from vbgm.cue.sheet import ANY_GENRE, ASKED_FIELDS, ScenePlan
from vbgm.cue.taken_theme import TakenTheme
from vbgm.models.model import Model
from vbgm.music.harmony import Key
from vbgm.spotting.approaches import nth_approach
from vbgm.spotting.energy import EnergyScale
from vbgm.spotting.subject_shares import game_genre, is_dancing, kind_shares
from vbgm.spotting.suitability import (
    MIN_SHARED_TEMPOS,
    Wishes,
    shared_tempos,
    suitability,
)
from vbgm.styles.style import Style, style_of
from vbgm.support.errors import InputError

# Moods with at least these dynamics drive: happy, tense, epic and energetic.
DRIVING = 0.6
# A pulse that is this far above a mood's fastest tempo, as a ratio, is taken as eighth notes.
HALF_TIME_ABOVE = 1.2
# One part alone on the chords has to answer the tune as well, and with no drums to give the motion
# too. So such a line-up is drawn this much less often than songs have it.
_THIN_BAND_APPEAL, _THIN_DRUMLESS_APPEAL = 0.3, 0.01
# Keys within three semitones of home, so that parts stay near the range that the model knows.
_SEMITONES_FROM_HOME = (-3, -2, 0, 2, 3)
# A cue on a theme may be this much slower or faster, as a ratio, to meet its picture.
THEME_TEMPO_REACH = 1.05


@dataclass(frozen=True)
class Choices:
    """What an earlier take chose for the user, as far as a revision keeps it."""

    genre: str | None = None
    mood: str | None = None
    key: Key | None = None
    instruments: tuple[str, ...] = ()
    tempo_range_bpm: tuple[float, ...] = ()
    metre: str | None = None
    swing: tuple[float, int] | None = None
    ending: str | None = None


def mood_for(energy: float, tempos_bpm: tuple[float, ...], *, minor: bool) -> str:
    """The mood of that mode that is nearest in energy, among those that go with the tempos."""

    def misfit(name: str) -> tuple[float, float]:
        mood = MOODS[name]
        slowest, fastest = shared_tempos(mood.tempo_range_bpm, tempos_bpm)
        wanted = min(MIN_SHARED_TEMPOS, tempos_bpm[1] / tempos_bpm[0])
        return round(max(wanted - fastest / slowest, 0), 3), abs(mood.dynamics - energy)

    return min((name for name, mood in MOODS.items() if mood.minor == minor), key=misfit)


def tempos_for(mood: str, style: Style) -> tuple[float, float]:
    """The mood's range, narrowed to the genre's where they share enough."""
    own = style.mood_tempos_bpm.get(mood, MOODS[mood].tempo_range_bpm)
    slowest, fastest = shared_tempos(own, style.tempo_bpm)
    return (slowest, fastest) if fastest / slowest >= MIN_SHARED_TEMPOS else own


def asked_key(brief: Brief) -> Key | None:
    """The key that the user gave, or that their own material is in."""
    if brief.key:
        return brief.key
    # The tune comes first, since it would have to move to any other key.
    material = brief.tune or brief.chords or brief.like
    return material.key if material else None


def asked_mode(brief: Brief) -> bool | None:
    """Whether the user asked for a minor key; None if they left that open."""
    key = asked_key(brief)
    return key.minor if key else (brief.prompt or NO_PROMPT).minor


def asked_tempos(brief: Brief) -> tuple[float, ...]:
    """The slowest and fastest tempo that the user gave, if they gave any."""
    if brief.tempo_bpm:
        return (brief.tempo_bpm,) * 2
    return brief.tempo_range_bpm or ((brief.like.tempo_bpm,) * 2 if brief.like else ())


def choose_character(
    energy: EnergyScale,
    span_seconds: tuple[float, float],
    model: Model,
    pulse_bpm: float | None,
    kept: Choices,
    rng: np.random.Generator,
) -> ScenePlan:
    """Settle what the brief leaves open, for the cue as a whole."""
    brief, part_names = energy.brief, model.vocabulary.part_names
    prompt, key, chip = brief.prompt or NO_PROMPT, asked_key(brief), is_chip(part_names)
    shares, theme = kind_shares(energy, span_seconds), brief.theme
    kept = _with_themes_choices(kept, theme, brief, chip=chip) if theme else kept
    tempos = asked_tempos(brief) or kept.tempo_range_bpm
    if pulse_bpm and not (tempos or theme) and is_dancing(energy, *span_seconds):
        tempos = (pulse_bpm,) * 2
    minor, mood = asked_mode(brief), brief.mood or kept.mood
    if not brief.mood and mood and minor not in (None, MOODS[mood].minor):
        mood = None
    genre = brief.genre or kept.genre
    if chip and not genre:
        genre = game_genre(shares, model.vocabulary.genres) or ANY_GENRE
    wishes = Wishes(brief, genre, mood, minor, tempos, chip)
    suits = suitability(shares, energy.overall(*span_seconds), wishes)
    genre, mood, pace = nth_approach(suits, brief.approach or 1)
    style, minor = style_of(genre, chip=chip), MOODS[mood].minor if minor is None else minor
    if theme and not tempos:
        tempos = _themes_tempos(theme, genre, mood, style, held=bool(brief.bar_count))
    if pulse_bpm and not tempos:
        # A camera that is carried at a walk gives a pulse too, which quiet music takes at half.
        halved = pulse_bpm > MOODS[mood].tempo_range_bpm[1] * HALF_TIME_ABOVE
        tempos = (pulse_bpm / (1 + halved),) * 2

    drawn = Key((9 * minor + int(rng.choice(_SEMITONES_FROM_HOME))) % 12, minor)
    own = kept.key.in_mode(minor=minor) if kept.key else drawn
    # A theme keeps its keynote in either mode.
    own = Key((kept.key or theme.key).tonic, minor) if theme else own
    wanted = brief.instruments or kept.instruments or _lineup(genre, model, brief, rng)
    heard = (brief.like.swing, brief.like.swing_ticks) if brief.like else None
    if brief.tune and brief.tune.in_triplets:
        heard = (1.0, 2)
    swing, swing_ticks = heard or kept.swing or (style.swing, style.swing_ticks)
    if brief.swing is not None:
        # A genre that is straight by nature swings its eighths when it is asked to.
        swing, swing_ticks = brief.swing, style.swing_ticks if style.swing else 2
    material = brief.tune or brief.like
    plan = ScenePlan(
        *span_seconds,
        genre=genre,
        mood=mood,
        key=key or own,
        instruments=tuple(name for name in part_names if name in wanted),
        tempo_range_bpm=tempos or pace.of(tempos_for(mood, style)),
        metre=brief.metre or (material.metre if material else kept.metre or style.metre),
        swing=swing,
        swing_ticks=swing_ticks,
        asked=tuple(name for name in ASKED_FIELDS if name != "prompt" and not brief.is_open(name)),
        intensity=brief.intensity,
        build=prompt.build and not brief.loop,
    )
    if theme and plan.instruments == theme.instruments and not brief.instruments:
        asked = tuple(name for name in ASKED_FIELDS if name in (*plan.asked, *theme.asked))
        plan = replace(
            plan, asked=asked, barred_sounds=theme.barred_sounds, tuneless=theme.tuneless
        )
    return plan if brief.instruments else with_prompted_parts(plan, prompt, part_names)


def _with_themes_choices(kept: Choices, theme: TakenTheme, brief: Brief, *, chip: bool) -> Choices:
    """A theme fills what the options, the prompt and any earlier take leave open."""
    prompt = brief.prompt or NO_PROMPT
    restyled = prompt.genres or theme.genre in prompt.avoided or chip != theme.for_chip
    genre = kept.genre or (None if restyled else theme.genre)
    mood = kept.mood or (None if prompt.uses or theme.mood in prompt.avoided else theme.mood)
    kept = replace(kept, genre=genre, mood=mood, metre=kept.metre or theme.metre)
    if chip != theme.for_chip or (not chip and (brief.genre or genre) != theme.genre):
        return kept
    swing = kept.swing or (theme.swing, theme.swing_ticks)
    return replace(kept, instruments=kept.instruments or theme.instruments, swing=swing)


def _themes_tempos(
    theme: TakenTheme, genre: str, mood: str, style: Style, *, held: bool
) -> tuple[float, ...]:
    """Near the theme's tempo; or none, where that would not suit another genre or mood."""
    slowest, fastest = tempos_for(mood, style)
    if (genre, mood) != (theme.genre, theme.mood) and not slowest <= theme.tempo_bpm <= fastest:
        return ()
    reach = 1 if held else THEME_TEMPO_REACH
    low, high = TEMPO_LIMITS_BPM
    return max(round(theme.tempo_bpm / reach, 2), low), min(round(theme.tempo_bpm * reach, 2), high)


def reinforced(plan: ScenePlan, part_names: Sequence[str]) -> ScenePlan:
    """Quiet genres bring in more players where the music drives, unless the user chose them."""
    if plan.parts_asked or not (plan.build or MOODS[plan.mood].dynamics >= DRIVING):
        return plan
    joining = style_of(plan.genre, chip=is_chip(part_names)).driving_instruments
    playing = {*plan.instruments, *joining}
    return replace(plan, instruments=tuple(name for name in part_names if name in playing))


def with_prompted_parts(plan: ScenePlan, prompt: Prompt, part_names: Sequence[str]) -> ScenePlan:
    """The plan with the parts that a prompt asks for, and without those that it rules out."""
    plan = replace(plan, barred_sounds=tuple(sorted({*plan.barred_sounds, *prompt.sounds_out})))
    if not (prompt.parts_out or prompt.parts_in):
        return plan
    playing = {*map(role_of, reinforced(plan, part_names).instruments), *prompt.parts_in}
    allowed = [name for name in part_names if role_of(name) not in prompt.parts_out]
    if not allowed:
        raise InputError("the prompt rules out every instrument")
    return replace(
        plan,
        instruments=tuple([name for name in allowed if role_of(name) in playing] or allowed),
        asked=tuple(name for name in ASKED_FIELDS if name in (*plan.asked, "prompt")),
        tuneless="lead" in prompt.parts_out or (plan.tuneless and "lead" not in prompt.parts_in),
    )


def _lineup(genre: str, model: Model, brief: Brief, rng: np.random.Generator) -> Sequence[str]:
    """Parts that play together in the genre's songs, with its foundation and a tune among them."""
    names = model.vocabulary.part_names
    style, lead = style_of(genre, chip=is_chip(names)), names[model.vocabulary.lead]
    needed = {*style.foundation, lead}
    shares = {
        lineup: share
        for lineup, share in model.statistics.genre_lineups.get(genre, {}).items()
        if needed <= {*lineup.split()} and {*lineup.split()}.isdisjoint(style.driving_instruments)
    }
    if not shares or lead not in style.instruments:
        return style.instruments
    chances = np.array([share * _appeal(lineup.split()) for lineup, share in shares.items()])
    drawn = str(rng.choice(list(shares), p=chances / chances.sum())).split()
    # Whoever chooses a part's sound wants to hear it.
    return [*drawn, *filter(brief.sound_of, names)]


def _appeal(lineup: Sequence[str]) -> float:
    if sum(map(plays_chords, lineup)) > 1:
        return 1
    return _THIN_BAND_APPEAL if "drums" in lineup else _THIN_DRUMLESS_APPEAL

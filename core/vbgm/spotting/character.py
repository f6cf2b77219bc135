"""The whole cue's genre, mood, key, instruments and pace: from the brief, else from the picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vbgm.cue.analysis import Analysis, Look
from vbgm.cue.brief import Brief
from vbgm.cue.moods import MOODS
from vbgm.cue.parts import is_chip, plays_chords
from vbgm.cue.sheet import ANY_GENRE, ASKED_FIELDS, ScenePlan
from vbgm.models.model import Model
from vbgm.music.harmony import Key
from vbgm.spotting.energy import EnergyScale, directed
from vbgm.spotting.moments import speech_share
from vbgm.styles.style import Style, Suits, genres, style_of

# Brightness, helped by colour and warmth, under which a picture reads as dark.
DARK_LOOK = 0.36
# Talk holds the attention, so a wholly spoken picture counts as this much less lively.
SPEECH_CALM = 0.3
# A mood goes with a range of tempos if they share this much, as a ratio.
MIN_SHARED_TEMPOS = 1.15
# What counts in choosing a genre, against a difference in energy.
_BRIGHTNESS_WEIGHT, _COLOUR_WEIGHT, _SPEECH_WEIGHT, _INSTRUMENTS_WEIGHT = 0.8, 0.5, 0.3, 0.6
# What a genre loses for each range of tempos asked for of which it shares less than this ratio.
_PACE_WEIGHT, _MIN_GENRE_TEMPOS = 0.5, 1.06
# One part alone on the chords has to answer the tune as well, and with no drums to give the motion
# too. So such a line-up is drawn this much less often than songs have it.
_THIN_BAND_APPEAL, _THIN_DRUMLESS_APPEAL = 0.3, 0.01
# Keys within three semitones of home, so that parts stay near the range that the model knows.
_SEMITONES_FROM_HOME = (-3, -2, 0, 2, 3)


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


def is_dark(look: Look | Analysis) -> bool:
    """Whether a picture calls for a minor key."""
    return look.brightness + 0.2 * look.colourfulness + 0.05 * look.warmth < DARK_LOOK


def mood_for(energy: float, tempos_bpm: tuple[float, ...], *, minor: bool) -> str:
    """The mood of that mode that is nearest in energy, among those that go with the tempos."""

    def misfit(name: str) -> tuple[float, float]:
        mood = MOODS[name]
        slowest, fastest = _shared(mood.tempo_range_bpm, tempos_bpm)
        wanted = min(MIN_SHARED_TEMPOS, tempos_bpm[1] / tempos_bpm[0])
        return round(max(wanted - fastest / slowest, 0), 3), abs(mood.dynamics - energy)

    return min((name for name, mood in MOODS.items() if mood.minor == minor), key=misfit)


def tempos_for(mood: str, style: Style) -> tuple[float, float]:
    """The mood's range, narrowed to the genre's where they share enough."""
    own = MOODS[mood].tempo_range_bpm
    slowest, fastest = _shared(own, style.tempo_bpm)
    return (slowest, fastest) if fastest / slowest >= MIN_SHARED_TEMPOS else own


def asked_key(brief: Brief) -> Key | None:
    """The key that the user gave, or that their own material is in."""
    if brief.key:
        return brief.key
    # The tune comes first, since it would have to move to any other key.
    material = brief.tune or brief.chords or brief.like
    return material.key if material else None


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
    analysis, brief = energy.analysis, energy.brief
    talk = speech_share(brief.minded_speech(analysis), *span_seconds)
    level = energy.overall(*span_seconds) - SPEECH_CALM * talk
    level = directed(level, brief.mood, brief.intensity)
    key, mood = asked_key(brief), brief.mood or kept.mood
    minor = MOODS[mood].minor if mood else bool(analysis.motion) and is_dark(analysis)
    minor = key.minor if key else minor
    tempos = asked_tempos(brief) or kept.tempo_range_bpm or ((pulse_bpm,) * 2 if pulse_bpm else ())

    part_names = model.vocabulary.part_names
    chip = is_chip(part_names)
    genre = brief.genre or kept.genre or ANY_GENRE
    if not (chip or brief.genre or kept.genre):
        seen = bool(analysis.motion) and is_dark(analysis) == minor
        brightness = analysis.brightness if seen else 0.25 if minor else 0.55
        # The genre has to rise to the liveliest scene that the user asks for.
        peak = max([level, *(directed(level, s.mood, 0.5) for s in brief.scenes if not s.genre)])
        picture = Suits(peak, brightness, analysis.colourfulness if analysis.motion else 0.35, talk)
        paces = tempos or (MOODS[mood].tempo_range_bpm if mood else ())
        genre = min(genres(), key=lambda name: _misfit(style_of(name), picture, brief, paces))
    style = style_of(genre, chip=chip)

    if style.moods and not (mood or key):
        own = [name for name in style.moods if MOODS[name].minor == minor] or style.moods
        mood = min(own, key=lambda name: abs(MOODS[name].dynamics - level))
        minor = MOODS[mood].minor
    if not brief.mood and not (mood and MOODS[mood].minor == minor):
        mood = mood_for(level, tempos or style.tempo_bpm, minor=minor)
    assert mood is not None
    drawn = Key((9 * minor + int(rng.choice(_SEMITONES_FROM_HOME))) % 12, minor)
    wanted = brief.instruments or kept.instruments or _lineup(genre, model, brief, rng)
    heard = (brief.like.swing, brief.like.swing_ticks) if brief.like else None
    if brief.tune and brief.tune.in_triplets:
        heard = (1.0, 2)
    swing, swing_ticks = heard or kept.swing or (style.swing, style.swing_ticks)
    if brief.swing is not None:
        # A genre that is straight by nature swings its eighths when it is asked to.
        swing, swing_ticks = brief.swing, style.swing_ticks if style.swing else 2
    material = brief.tune or brief.like
    return ScenePlan(
        *span_seconds,
        genre=genre,
        mood=mood,
        key=key or (kept.key.in_mode(minor=minor) if kept.key else drawn),
        instruments=tuple(name for name in part_names if name in wanted),
        tempo_range_bpm=tempos or tempos_for(mood, style),
        metre=brief.metre or (material.metre if material else kept.metre or style.metre),
        swing=swing,
        swing_ticks=swing_ticks,
        asked=tuple(name for name in ASKED_FIELDS if not brief.is_open(name)),
        intensity=brief.intensity,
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


def _shared(first: tuple[float, ...], second: tuple[float, ...]) -> tuple[float, float]:
    """Where two ranges overlap. If they do not, the slowest is over the fastest."""
    return max(first[0], second[0]), min(first[1], second[1])


def _misfit(style: Style, picture: Suits, brief: Brief, tempos_bpm: tuple[float, ...]) -> float:
    """How badly a genre would suit the picture, and the instruments and moods asked for."""
    if (suits := style.suits) is None:
        return np.inf
    misfit = (
        abs(suits.energy - picture.energy)
        + _BRIGHTNESS_WEIGHT * abs(suits.brightness - picture.brightness)
        + _COLOUR_WEIGHT * abs(suits.colourfulness - picture.colourfulness)
        + _SPEECH_WEIGHT * abs(suits.speech - picture.speech)
    )
    if brief.instruments:
        own, asked = set(style.instruments), set(brief.instruments)
        if own == asked and len(own) == 1:
            return -1.0
        misfit += _INSTRUMENTS_WEIGHT * (
            len(own ^ asked) / len(own | asked) + ("drums" in own ^ asked)
        )
    moods = {scene.mood for scene in brief.scenes if scene.mood and not scene.genre}
    for paces in filter(None, [tempos_bpm, *(MOODS[mood].tempo_range_bpm for mood in moods)]):
        slowest, fastest = _shared(style.tempo_bpm, paces)
        misfit += _PACE_WEIGHT * (fastest / slowest < min(_MIN_GENRE_TEMPOS, paces[1] / paces[0]))
    return misfit

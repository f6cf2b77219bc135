"""How well each genre in each mood would suit a video, and what the user has asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from vbgm.cue.brief import Brief
from vbgm.cue.moods import MOODS
from vbgm.cue.prompt import NO_PROMPT, Prompt
from vbgm.cue.sheet import ScenePlan
from vbgm.spotting.energy import directed
from vbgm.spotting.subject_shares import NO_PICTURE, Shares, use_shares
from vbgm.styles.style import Style, genres, style_of
from vbgm.styles.subjects import kinds
from vbgm.support.arrays import Floats

# How likely an editor is to accept a kind's first, second and later choices, and any other.
_GENRE_RANKS, _MOOD_RANKS = (0.95, 0.82, 0.68, 0.55, 0.45), (0.95, 0.74, 0.5, 0.35)
_OTHER_GENRE, _OTHER_MOOD = 0.1, 0.02
# A genre is at home in a mood that the subjects pair it with this often, against its commonest.
_AT_HOME_SHARE, _NEVER_PAIRED = 0.4, 0.03
# The least for a genre and a mood that the user's words both bring.
_UNUSUAL_PAIR = 0.7
# The least for the commonest mood of a genre that is asked for.
_BROUGHT_MOOD = 0.2
# The least for one of a genre's own moods when the genre is asked for, and what is left of others.
_ITSELF, _NOT_ITSELF = 0.4, 0.15
# A genre that the user chose has to follow the picture further from home: a piano can be tense.
_PAIRED_WHEN_ASKED = 0.4
# A mood goes with a range of tempos if they share this much, as a ratio.
MIN_SHARED_TEMPOS = 1.15
# What is left of a genre whose tempos share less with the mood's, or nothing.
_FEW_TEMPOS, _NO_TEMPOS = 0.65, 0.35
# A mood or a genre loses by e when a tempo is this far outside its range, as a ratio's logarithm.
_TEMPO_SPREAD, _FAR_TEMPO = 0.13, 0.08
# A mood loses by e when its dynamics are this far from the picture's energy; or the second figure,
# when the user has set the intensity to either end.
_ENERGY_SPREADS = (1.2, 0.2)
# What a word that brings a genre to mind adds to it, and the share of that beside a use.
_LEANING, _LEANING_BESIDE_USES = 1.3, 0.55
# What is left of a genre that has not the wanted sound, or only an unwanted one for a part.
_OTHER_SOUND, _UNWANTED_SOUND = 0.3, 0.15
# What a genre loses by e for each unit by which its parts differ from the user's.
_OTHER_PARTS = 3
# The power to which the share of the video's moods that a genre can play counts.
_RANGE_WEIGHT = 0.3
# A scene keeps the cue's mood unless another suits it this much better.
_SCENE_MARGIN = 1.12
# A later approach gives a scene another mood only if that suits it this share as well as the best.
_WORTH_A_SCENE = 0.35
_RULED_OUT = 1e-6
_DYNAMICS = np.array([mood.dynamics for mood in MOODS.values()])


@dataclass(frozen=True)
class Wishes:
    """What is settled before the choice. None is open."""

    brief: Brief
    genre: str | None
    mood: str | None
    minor: bool | None
    tempos_bpm: tuple[float, ...]
    chip: bool


@dataclass(frozen=True)
class Suitability:
    """For a video that may be of several kinds."""

    genres: Sequence[str]
    shares: Floats
    """(kinds,)"""
    chances: Floats
    """(kinds, genres, moods): that such music would suit a video of that kind."""


def suitability(shares: Shares, energy: float, wishes: Wishes) -> Suitability:
    """Weigh each genre and mood that the wishes leave open.

    1. Each kind of video lists the genres and the moods that suit it, the likeliest first.
    2. A genre and a mood must also go together, and with any tempo that is settled.
    3. The picture's energy leans toward a mood that is as lively, but less than its subject does.
    4. The user's instruments, and the prompt's words for and against, weigh the genres.
    """
    brief, prompt = wishes.brief, wishes.brief.prompt or NO_PROMPT
    names = [wishes.genre] if wishes.genre else prompt.genres or genres()
    styles = [style_of(name, chip=wishes.chip) for name in names]
    listed = np.array([_ranked(kinds()[kind].genres, names, _GENRE_RANKS) for kind in shares])
    brought = [*((name,) for name in prompt.leanings), *(each.genres for each in prompt.wanted)]
    if leanings := [_ranked(each, names, _GENRE_RANKS) for each in brought if each]:
        leaning = np.mean(leanings, axis=0)
        listed += _LEANING * (_LEANING_BESIDE_USES if prompt.uses else 1) * leaning
    paired = np.array([_pairings(style)[0] for style in styles]).clip(_NEVER_PAIRED)
    by_genre = np.maximum(listed[:, :, None], _OTHER_GENRE * paired)
    by_mood = np.array([[mood_weights({kind: 1})] for kind in shares]).clip(_OTHER_MOOD)
    together = np.array([_together(style, wishes) for style in styles])
    asked = {brief.genre, *prompt.genres, *(name for each in brought for name in each)}
    # The user may well want an unusual pair, such as jazz that is dark.
    floors = [[_UNUSUAL_PAIR if wishes.mood and name in asked else 0] for name in names]
    by_mood = by_mood * together.clip(np.array(floors))
    for at, style in enumerate(styles):
        if style.name in asked:
            by_mood[:, at] = _in_asked_genre(by_mood[:, at], style, list(shares), wishes)
    wished = np.array([_genre_weight(style, wishes) for style in styles])
    if not wishes.mood:
        # One genre has to play all the scenes, whatever their moods.
        moods = mood_weights(shares)
        wished *= (together @ moods / moods.sum()) ** _RANGE_WEIGHT
    chances = by_genre * by_mood * wished[:, None] * _mood_fit(energy, wishes)
    for scene in brief.scenes:
        if scene.mood and not scene.genre:
            chances *= np.sqrt(together[:, list(MOODS).index(scene.mood), None])
    return Suitability(names, np.array(list(shares.values())), chances)


def scene_mood(shares: Shares, energy: float, wishes: Wishes, usual: str) -> str:
    """The mood for a scene of a cue whose genre is settled, and whose own mood is `usual`.

    Where the user settled the genre, takes can differ only in mood, so each tries the next best.
    """
    assert wishes.genre
    together = _together(style_of(wishes.genre, chip=wishes.chip), wishes)
    fits = mood_weights(shares).clip(_OTHER_MOOD) * _mood_fit(energy, wishes) * together**0.3
    fits[list(MOODS).index(usual)] *= _SCENE_MARGIN
    ranked = [at for at in np.argsort(-fits) if fits[at] >= _WORTH_A_SCENE * fits.max()]
    turn = (wishes.brief.approach or 1) - 1 if wishes.brief.genre or wishes.chip else 0
    return list(MOODS)[int(ranked[turn % len(ranked)])]


def mood_for_words(prompt: Prompt, plan: ScenePlan) -> str | None:
    """The mood that a scene's uses, pace, mode and negations call for, if they have a say in it."""
    other_mode = prompt.minor not in (None, MOODS[plan.mood].minor)
    if not (prompt.uses or prompt.tempo_range_bpm or other_mode or plan.mood in prompt.avoided):
        return None
    fits = mood_weights(use_shares(prompt.uses)).clip(_OTHER_MOOD)
    # With no use to say otherwise, it stays as near to the mood around it as it can.
    minor = plan.key.minor if prompt.minor is None and not prompt.uses else prompt.minor
    minor = None if plan.mood in prompt.avoided and prompt.minor is None else minor
    brief = Brief(prompt=prompt)
    wishes = Wishes(brief, plan.genre, None, minor, prompt.tempo_range_bpm, chip=False)
    return list(MOODS)[int(np.argmax(fits * _mood_fit(MOODS[plan.mood].dynamics, wishes)))]


def mood_weights(shares: Shares) -> Floats:
    """How well each of `MOODS` suits."""
    ranked = [_ranked(kinds()[name].moods, list(MOODS), _MOOD_RANKS) for name in shares]
    weights: Floats = np.array(list(shares.values())) @ np.reshape(ranked, (-1, len(MOODS)))
    return weights


def shared_tempos(first: tuple[float, ...], second: tuple[float, ...]) -> tuple[float, float]:
    """Where two ranges overlap. If they do not, the slowest is over the fastest."""
    return max(first[0], second[0]), min(first[1], second[1])


def _ranked(chosen: Sequence[str], names: Sequence[str], ranks: Sequence[float]) -> Floats:
    weights = dict(zip(chosen, ranks, strict=False))
    return np.array([weights.get(name, 0.0) for name in names])


@cache
def _pairing_table() -> dict[str, Floats]:
    """How often the subjects pair a genre with each mood.

    The two rows are against the mood's commonest genre, and against the genre's commonest mood.
    """
    names = genres()
    counts = sum(
        np.outer(_ranked(kind.genres, names, _GENRE_RANKS), mood_weights({name: 1}))
        for name, kind in kinds().items()
    )
    assert isinstance(counts, np.ndarray)
    return {
        name: np.array([row / counts.max(axis=0), row / row.max()])
        for name, row in zip(names, counts, strict=True)
        if row.any()
    }


def _pairings(style: Style) -> Floats:
    """The NES's chip, and a genre that no subject lists, go with any mood."""
    return _pairing_table().get(style.name, np.ones((2, len(MOODS))))


def _in_asked_genre(by_mood: Floats, style: Style, names: Sequence[str], wishes: Wishes) -> Floats:
    """A genre brings its commonest moods, and with no picture it alone decides."""
    commonest = _pairings(style)[1].clip(_OTHER_MOOD) * _together(style, wishes)
    pictured = np.array([[name != NO_PICTURE] for name in names])
    fits: Floats = np.where(pictured, np.maximum(by_mood, _BROUGHT_MOOD * commonest), commonest)
    if style.moods:
        # Whoever asks for a genre wants it to be itself, unless they say what it is for.
        others = fits * (1 if (wishes.brief.prompt or NO_PROMPT).uses else _NOT_ITSELF)
        fits = np.where(np.isin(list(MOODS), style.moods), fits.clip(_ITSELF), others)
    return fits


def _together(style: Style, wishes: Wishes) -> Floats:
    """How well a genre goes with each mood."""
    least = _PAIRED_WHEN_ASKED if style.name == wishes.brief.genre else _NEVER_PAIRED
    fits: Floats = (_pairings(style).max(axis=0) / _AT_HOME_SHARE).clip(least, 1)
    for at, (name, mood) in enumerate(MOODS.items()):
        own = style.mood_tempos_bpm.get(name, mood.tempo_range_bpm)
        slowest, fastest = shared_tempos(style.tempo_bpm, own)
        if fastest / slowest < MIN_SHARED_TEMPOS and not wishes.tempos_bpm:
            fits[at] *= _FEW_TEMPOS if fastest > slowest else _NO_TEMPOS
    return fits


def _mood_fit(energy: float, wishes: Wishes) -> Floats:
    brief, prompt = wishes.brief, wishes.brief.prompt or NO_PROMPT
    if wishes.mood:
        return np.array([float(name == wishes.mood) for name in MOODS])
    level = directed(0.5 if prompt.uses else energy, None, brief.intensity)
    spread = 1 / np.interp(abs(brief.intensity - 0.5), (0, 0.5), 1 / np.array(_ENERGY_SPREADS))
    fits: Floats = np.exp(-np.square((_DYNAMICS - level) / spread))
    for at, (name, mood) in enumerate(MOODS.items()):
        fits[at] *= _tempo_fit(mood.tempo_range_bpm, wishes.tempos_bpm)
        fits[at] *= _RULED_OUT if name in prompt.avoided else 1
        fits[at] *= wishes.minor in (None, mood.minor)
    return fits


def _tempo_fit(own_bpm: tuple[float, ...], asked_bpm: tuple[float, ...]) -> float:
    if not asked_bpm:
        return 1.0
    middle = (asked_bpm[0] * asked_bpm[1]) ** 0.5
    outside = max(np.log(own_bpm[0] / middle), np.log(middle / own_bpm[1]), 0)
    return max(float(np.exp(-((outside / _TEMPO_SPREAD) ** 2))), _FAR_TEMPO / (1 + outside))


def _genre_weight(style: Style, wishes: Wishes) -> float:
    """How well a genre goes with the tempo, instruments and words that the user gave."""
    if wishes.chip:
        return 1.0
    brief, prompt = wishes.brief, wishes.brief.prompt or NO_PROMPT
    own = set(style.instruments)
    weight = _tempo_fit(style.tempo_bpm, wishes.tempos_bpm)
    weight *= _RULED_OUT if style.name in prompt.avoided else 1
    asked = set(brief.instruments) or (own | prompt.parts_in) - prompt.parts_out
    if len(own) == 1 and (brief.instruments or asked != own):
        # A genre of one instrument is for it alone, and is what that instrument alone plays.
        return weight / _RULED_OUT if asked == own else weight * _RULED_OUT
    unlike = len(own ^ asked) / len(own | asked) + ("drums" in own ^ asked)
    weight *= float(np.exp(-_OTHER_PARTS * unlike))
    for each in prompt.wanted:
        if len(each.sounds) > 1 and set(each.sounds).isdisjoint(style.strip_of(each.part).sounds):
            weight *= _OTHER_SOUND
    if any(prompt.sounds_out.issuperset(style.strip_of(part).sounds) for part in asked):
        weight *= _UNWANTED_SOUND
    return weight

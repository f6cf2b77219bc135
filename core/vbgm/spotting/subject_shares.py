"""What kind of video this is: a share for each kind in ``styles/subjects.toml``.

The prompt's uses count most, then what was seen, then the little that cutting, light and talk say.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from vbgm.cue.analysis import Analysis, Sighting
from vbgm.cue.moods import MOODS
from vbgm.cue.prompt import NO_PROMPT
from vbgm.cue.sightings import sightings_in, subject_shares
from vbgm.spotting.energy import EnergyScale
from vbgm.spotting.moments import speech_share
from vbgm.styles.subjects import kinds, subjects

Shares = Mapping[str, float]
"""By the kind's name."""

# The user's words leave the picture this share, which only settles what they leave in doubt.
PICTURE_BESIDE_WORDS = 0.1
# Of "the dog dies", the death matters more: a use that is in a minor key counts this much more.
MINOR_USE_WEIGHT = 2
# What cutting, a pulse and talk count for beside a subject that is certain, and their lack.
SIGN_WEIGHT, NO_SIGN_WEIGHT = 0.2, 0.03
NO_PICTURE, _NO_SIGNS = "no-picture", ("unseen-quiet", "unseen-dim")
# Brightness, helped by colour and warmth, from which a picture is wholly dark, and not dark at all.
DARK_LOOKS = (0.3, 0.43)
# Cuts a second at which a picture begins to be an edit, and at which it wholly is one.
EDIT_CUTS_HZ = (0.1, 0.35)
# Dancers fill little of the frame. Motion over this speed that keeps a pulse is the camera's own,
# as when it is carried at a walk. In frame heights a second.
MAX_DANCE_SPEED = 0.12
# The NES model is asked for a kind of game that has this share.
MIN_GAME_SHARE = 0.3


def kind_shares(energy: EnergyScale, span_seconds: tuple[float, float]) -> Shares:
    """The shares of a stretch of the picture, which sum to 1."""
    analysis, brief = energy.analysis, energy.brief
    seen = seen_shares(sightings_in(analysis, *span_seconds) if brief.sight else ())
    signs = _unseen_shares(energy, *span_seconds)
    if seen:
        weights = {name: NO_SIGN_WEIGHT if name in _NO_SIGNS else SIGN_WEIGHT for name in signs}
        signs = {name: share * weights[name] for name, share in signs.items()}
    picture = _mixed((seen, 1), (signs, 1))
    if used := use_shares((brief.prompt or NO_PROMPT).uses):
        return _mixed((used, 1), (picture, PICTURE_BESIDE_WORDS))
    return picture


def use_shares(uses: Iterable[str]) -> Shares:
    """The shares of the kinds that a prompt names."""
    minor = [(name, MOODS[kinds()[name].moods[0]].minor) for name in uses]
    return _mixed(*(({name: 1}, MINOR_USE_WEIGHT if each else 1) for name, each in minor))


def seen_shares(sightings: Iterable[tuple[Sighting, float]]) -> Shares:
    """From weighted sightings. They sum to less than 1 by what was in doubt, or only titles."""
    shares = defaultdict[str, float](float)
    for subject, share in subject_shares(sightings).items():
        shares[subjects()[subject].name] += share
    return shares


def game_genre(shares: Shares, known: Collection[str]) -> str | None:
    """The NES model's genre for a video, if it is clearly of one of the `known` kinds of game."""
    games = dict.fromkeys(known, 0.0)
    for name, share in shares.items():
        if (game := kinds()[name].game) in games:
            games[game] += share
    best = max(games, key=games.__getitem__, default=None)
    return best if best and games[best] >= MIN_GAME_SHARE else None


def is_dancing(energy: EnergyScale, start_seconds: float, end_seconds: float) -> bool:
    """Whether something in the picture keeps a pulse, and not the camera."""
    speed = energy.analysis.mean_motion(start_seconds, end_seconds)
    return energy.periodic and speed <= MAX_DANCE_SPEED


def _unseen_shares(energy: EnergyScale, start_seconds: float, end_seconds: float) -> Shares:
    """Motion has no say, since a shaky camera moves more than most things that it films."""
    analysis = energy.analysis
    if not analysis.motion:
        return {NO_PICTURE: 1}
    dancing = float(is_dancing(energy, start_seconds, end_seconds))
    cuts = sum(start_seconds < cut.seconds < end_seconds for cut in analysis.cuts)
    # One cut in a short clip makes no montage.
    edited = float(np.interp((cuts - 1) / (end_seconds - start_seconds), EDIT_CUTS_HZ, (0, 1)))
    dark = float(np.interp(_light(analysis, start_seconds, end_seconds), DARK_LOOKS, (1, 0)))
    talk = speech_share(energy.brief.minded_speech(analysis), start_seconds, end_seconds)
    plain = (1 - dancing) * (1 - edited)
    return {
        "unseen-dancing": dancing,
        "unseen-dark-edit": (1 - dancing) * edited * dark,
        "unseen-bright-edit": (1 - dancing) * edited * (1 - dark),
        "unseen-talk": plain * talk,
        "unseen-dim": plain * (1 - talk) * dark,
        "unseen-quiet": plain * (1 - talk) * (1 - dark),
    }


def _light(analysis: Analysis, start_seconds: float, end_seconds: float) -> float:
    looks = analysis.looks or (analysis,)
    edges = [0.0, *(look.seconds for look in analysis.looks[1:]), np.inf]
    lengths = np.diff(np.clip(edges, start_seconds, end_seconds)).clip(1e-9)
    lights = [each.brightness + 0.2 * each.colourfulness + 0.05 * each.warmth for each in looks]
    return float(np.average(lights, weights=lengths))


def _mixed(*weighted: tuple[Shares, float]) -> Shares:
    sums = defaultdict[str, float](float)
    for shares, weight in weighted:
        for name, share in shares.items():
            sums[name] += weight * share
    total = sum(sums.values())
    return {name: share / total for name, share in sums.items() if share}

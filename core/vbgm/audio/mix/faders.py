"""Riding the faders: a part that is mixed as background comes forward when it is left alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.audio.plan import EARLY_SECONDS, Channel

# The strips that play in a bar add up to at least this. A whole band's make about 4 dB, so thin
# passages are still the softer ones.
THINNEST_DB, MAX_LIFT_DB = -3.0, 7.0
# A fader moves after the bar line, under the attack of those who come in.
MOVE_SECONDS = 0.5


def ridden(channels: Sequence[Channel], bar_seconds: Sequence[float]) -> tuple[Channel, ...]:
    """The channels with their fader moves. `bar_seconds` has each bar's start, then the end."""
    lines, plays = np.array(bar_seconds), np.zeros((len(channels), len(bar_seconds) - 1), bool)
    for own, channel in zip(plays, channels, strict=True):
        onsets = np.array([note.onset_seconds for note in channel.notes]) + EARLY_SECONDS
        own[(lines.searchsorted(onsets, "right") - 1).clip(0, len(own) - 1)] = True
    powers = np.array([10 ** (channel.strip.level_db / 10) for channel in channels]) @ plays
    lifts_db = (THINNEST_DB - 10 * np.log10(powers + 1e-9)).clip(0, MAX_LIFT_DB)
    moved = []
    for own, channel in zip(plays, channels, strict=True):
        corners = []
        for bar in np.flatnonzero(own) if lifts_db[own].any() else ():
            start, end = lines[bar : bar + 2]
            going_on = bool(bar and own[bar - 1])
            reached = min(start + MOVE_SECONDS * going_on, (start + end) / 2)
            corners += [(float(at), float(lifts_db[bar])) for at in (reached, end)]
        moved.append(replace(channel, fader_db=tuple(corners)))
    return tuple(moved)

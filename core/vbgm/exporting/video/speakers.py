"""The channels of a scored video's track, and where each sound goes among them.

An ambisonic field is in ACN order with SN3D levels, as YouTube and Opus have it. Its first
component, W, is heard from all around, and its second, Y, is the left less the right.
"""

from collections.abc import Sequence
from math import isqrt

import numpy as np
from av.audio.layout import AudioLayout

from vbgm.media.sound import Samples
from vbgm.media.tracks import AMBISONIC, Programme

# The layouts that AAC, Opus and every player have in common, smallest first.
_LAYOUTS = ("stereo", "3.0", "quad", "5.0", "5.1", "7.1")
# Where a channel goes in a layout that lacks it. The rest go to the front pair.
_STAND_INS = {"SL": ("BL",), "SR": ("BR",), "BC": ("BL", "BR"), "FLC": ("FL",), "FRC": ("FR",)}
_W, _Y = f"{AMBISONIC}0", f"{AMBISONIC}1"
_LEFT, _RIGHT = ("FL", "FLC", "SL", "BL"), ("FR", "FRC", "SR", "BR")


def field_layout(group: Programme) -> AudioLayout | None:
    """The layout of a programme's ambisonic sound, if it has any."""
    fields = [track.channels for track in group.tracks if track.is_ambisonic]
    if not fields:
        return None
    order = isqrt(max(sum(name.startswith(AMBISONIC) for name in each) for each in fields)) - 1
    return AudioLayout(f"ambisonic {order}" + "+stereo" * any("FL" in each for each in fields))


def speaker_layout(group: Programme) -> AudioLayout:
    """The smallest usual layout that has a place for each of the programme's speakers."""
    names = {name for track in group.tracks for name in track.channels}
    if not {"BL", "SL"} <= names:
        names = {place for name in names for place in _STAND_INS.get(name, (name,))}
    layouts = [AudioLayout(name) for name in _LAYOUTS]
    return max(layouts, key=lambda each: sum(channel.name in names for channel in each.channels))


def routes(channels: Sequence[str], layout: AudioLayout) -> Samples:
    """The gain from each channel to each of the layout's; shape (the layout's, channels)."""
    places = [channel.name for channel in layout.channels]
    gains = np.zeros((len(places), len(channels)), np.float32)
    for index, name in enumerate(channels):
        for place, gain in _shares(name, places).items():
            gains[places.index(place), index] = gain
    return gains


def _shares(name: str, places: Sequence[str]) -> dict[str, float]:
    if name in places:
        return {name: 1.0}
    if name.startswith(AMBISONIC):
        return {_W: {"FL": 1.0, "FR": 1.0}, _Y: {"FL": 1.0, "FR": -1.0}}.get(name, {})
    if _W in places and ("FL" not in places or name not in ("FL", "FR")):
        # So music keeps its width, and is as loud whichever way the viewer turns.
        side = (name in _LEFT) - (name in _RIGHT)
        return {_W: 0.5, _Y: side / 2} if side else {_W: 1.0 if name == "MONO" else 0.5**0.5}
    speakers = _STAND_INS.get(name, ("FL", "FR"))
    return dict.fromkeys(speakers, 1.0 if name == "MONO" else len(speakers) ** -0.5)

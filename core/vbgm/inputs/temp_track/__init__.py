"""Hears the tempo, key, metre, swing and shape of a temp track. It keeps none of its notes."""

from vbgm.inputs.temp_track.track import listen

__all__ = ["listen"]

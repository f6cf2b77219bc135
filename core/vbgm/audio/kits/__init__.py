"""Drum kits, synthesised from modes and shaped noise. `player` is the way in."""

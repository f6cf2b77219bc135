"""Locked bars: where they go in a revised cue, and the check that they are whole there."""

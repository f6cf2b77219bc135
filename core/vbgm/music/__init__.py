"""Metre, harmony, tempo and MIDI: what is true of any music, with or without a cue."""

"""The user's own music: a MIDI file or a score, and the tune in it."""

"""The arranger: a small network that plans chords and parts, one question at a time."""

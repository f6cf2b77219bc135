"""Accompaniment: one bar from the CMT for each part, carried through the chords."""

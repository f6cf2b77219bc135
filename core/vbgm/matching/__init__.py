"""Ranking a library of MIDI by how well each piece fits a video (the CMT paper, equation 16)."""

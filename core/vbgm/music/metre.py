"""Bars and beats. A *tick* is a sixteenth note, the grid that the models compose on."""

TICKS_PER_BEAT = 4
TICKS_PER_BAR = 16

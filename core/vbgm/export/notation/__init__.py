"""A cue as a page of music. Positions are in the tempo map's pulses until music21 takes them."""

"""A cue as a page of music. Positions are in the tempo map's pulses, with the swing taken out."""

"""``vbgm-musescore``: a cue as a score in MuseScore."""

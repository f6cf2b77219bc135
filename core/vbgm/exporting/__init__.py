"""From a cue to files: MIDI, audio, the scored video, notation and the picture."""

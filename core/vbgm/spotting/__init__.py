"""From a picture's rhythm and a brief to a cue sheet."""

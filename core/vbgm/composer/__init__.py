"""From a cue sheet to a score, by controlled sampling from the model."""

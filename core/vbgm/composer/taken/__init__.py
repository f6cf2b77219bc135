"""A theme that is taken from an earlier cue: reading it, and playing it in a new one."""

"""Tunes: a motif from the theme model, stated, answered, brought to a peak and closed."""

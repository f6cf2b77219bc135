"""Measures of a model's cues, beside real songs."""

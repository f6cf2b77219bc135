"""Bars fitted to the picture, so that its cuts and the user's hits fall on beats."""

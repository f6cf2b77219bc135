"""A page on which to compare takes against the picture, or to rate them blind."""

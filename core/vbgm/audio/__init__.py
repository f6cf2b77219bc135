"""Notes and a mix plan in, sound out."""

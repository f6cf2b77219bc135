"""The representation: music as the model reads and writes it."""

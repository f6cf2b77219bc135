"""How well a moment of a new picture matches one of an old picture."""

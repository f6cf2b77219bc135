"""Measurements of speed and load. Run each from the repository with ``python -m``."""

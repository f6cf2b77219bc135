"""Measures of speed, sound and accuracy. Run each from the repository with ``python -m``."""

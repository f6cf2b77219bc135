"""How stages report progress."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called often with a stage's name and its share done. It may raise to stop the work."""


def no_progress(stage: str, fraction: float) -> None:
    """Report to nobody."""

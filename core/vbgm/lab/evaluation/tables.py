"""What the tables share: their layout, and the means of dataclasses of numbers."""

from collections.abc import Iterable
from dataclasses import astuple
from typing import Any

import numpy as np

from vbgm.support.arrays import Floats


def means(values: Iterable[Any]) -> Floats:
    """The mean of each field."""
    averaged: Floats = np.mean([astuple(value) for value in values], axis=0)
    return averaged


def cells(values: Iterable[object], *, width: int = 9) -> str:
    """Values in columns, with floats to three places."""
    texts = (f"{value:.3f}" if isinstance(value, float) else str(value) for value in values)
    return "".join(f"{text:>{width}}" for text in texts)


def row(name: str, values: Iterable[object], *, width: int = 9) -> str:
    """A name and its `cells`."""
    return f"{name:<38}{cells(values, width=width)}"

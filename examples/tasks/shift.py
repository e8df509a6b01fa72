"""Rotate a row of random bits by one place: regular, but not aligned with halves and quarters."""

import numpy as np

from .mirror import Mirror
from .task import Floats


class Shift(Mirror):
    """The rows, fitness and threshold of `Mirror`, with a cyclic shift as the answer."""

    def rearrange(self, rows: Floats) -> Floats:
        return np.roll(rows, 1, axis=1)

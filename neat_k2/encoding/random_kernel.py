"""Random numbers inside kernels.

Each call of a kernel gets one seed, and numba's own generator takes longer to seed than a small
genome takes to mutate. This is SplitMix64 (Steele, Lea and Flood, 2014).
"""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding.genes import Ints
from neat_k2.jit import helper


@helper
def uniform(state: Ints) -> float:
    """A number from 0 up to 1."""
    state[0] += 0x9E3779B97F4A7C15 - 2**64
    z = np.uint64(state[0])
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((z ^ z >> np.uint64(31)) >> np.uint64(11))) * 2.0**-53


@helper
def below(state: Ints, count: int) -> int:
    """A whole number from 0 up to `count`."""
    return int(uniform(state) * count)


@helper
def normal_pair(state: Ints) -> tuple[float, float]:
    """Two independent standard normal numbers, by Marsaglia's polar method."""
    x = y = square = 0.0
    while not 0.0 < square < 1.0:
        x, y = 2.0 * uniform(state) - 1.0, 2.0 * uniform(state) - 1.0
        square = x * x + y * y
    scale = math.sqrt(-2.0 * math.log(square) / square)
    return x * scale, y * scale

"""Random numbers inside kernels.

Each call of a kernel gets one seed, and numba's own generator takes longer to seed than a small
genome takes to mutate. This is SplitMix64 (Steele, Lea and Flood, 2014).
"""

from __future__ import annotations

from statistics import NormalDist

import numpy as np

from neat_k2.encoding.genes import Ints
from neat_k2.encoding.variation.kernels.rules import Rules
from neat_k2.jit import helper

GOLDEN = 0x9E3779B97F4A7C15 - 2**64
QUANTILES = 4096
_NORMAL = np.array([NormalDist().inv_cdf((i + 0.5) / QUANTILES) for i in range(QUANTILES)])


@helper
def draws(counter: int) -> tuple[float, float, float]:
    """A number from 0 up to 1 and two standard normal ones, all fixed by a counter.

    The normal ones are quantiles from a table, which is as good for mutation and far quicker.
    """
    z = np.uint64(counter * GOLDEN)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    z ^= z >> np.uint64(31)
    mask = np.uint64(QUANTILES - 1)
    fraction = float(np.int64(z >> np.uint64(24))) * 2.0**-40
    return fraction, _NORMAL[z & mask], _NORMAL[z >> np.uint64(12) & mask]


@helper
def uniform(state: Ints) -> float:
    """The next number from 0 up to 1."""
    state[0] += 1
    return draws(state[0])[0]


@helper
def below(state: Ints, count: int) -> int:
    """The next whole number from 0 up to `count`."""
    return int(uniform(state) * count)


@helper
def initial_weight(rules: Rules, family: int, counter: int) -> float:
    """A fresh weight or bias, as the `*_init_*` keys say."""
    fraction, unit, _ = draws(counter)
    if rules.init_uniform[family]:
        unit = 4.0 * fraction - 2.0
    weight: float = rules.init_mean[family] + rules.init_stdev[family] * unit
    return weight * rules.weight_scale

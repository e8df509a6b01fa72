"""Two tables side by side: crossover and distance."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding.genes import CHILD, ELEMENT, NODE, STEP, WEIGHT, Floats, Ints
from neat_k2.encoding.random_kernel import draws
from neat_k2.jit import helper, kernel

CELLS_PER_NODE = 2.0**16  # no fewer than the largest k², so that one number orders the cells


@helper
def _align(first: Floats, second: Floats) -> tuple[Ints, int, float]:
    """Match genes by node id, element and child, which for a link is its innovation number.

    Returns each row's match or -1, the number of matches, and how far they differ, from 0 to 1.
    """
    matches = np.empty(len(first), np.int64)
    other = count = 0
    apart = size = 0.0
    for row in range(len(first)):
        cell = first[row, NODE] * CELLS_PER_NODE + first[row, ELEMENT]
        matches[row] = -1
        while other < len(second):
            other_cell = second[other, NODE] * CELLS_PER_NODE + second[other, ELEMENT]
            if other_cell > cell:
                break
            if other_cell == cell and second[other, CHILD] == first[row, CHILD]:
                matches[row] = other
                count += 1
                apart += abs(first[row, WEIGHT] - second[other, WEIGHT])
                size += abs(first[row, WEIGHT]) + abs(second[other, WEIGHT])
            other += 1
    return matches, count, apart / size if size > 0.0 else 0.0


@kernel
def distance(first: Floats, second: Floats, per_disjoint: float, per_weight: float) -> float:
    """Weigh the share of genes that only one table has, and how far the rest differ."""
    _, matching, apart = _align(first, second)
    genes = len(first) + len(second) - matching
    return per_weight * apart + (per_disjoint * (1.0 - matching / genes) if genes else 0.0)


@kernel
def cross(fitter: Floats, mate: Floats, knobs: Floats, seed: int) -> Floats:
    """The fitter parent's structure, with the weights that both have mixed."""
    child = fitter.copy()
    matches, count, apart = _align(fitter, mate)
    if apart > knobs[0]:
        return child
    small = min(1.0, (knobs[5] / max(count, 1)) ** knobs[6])
    share = 0.5 + small * (knobs[1] - 0.5 + knobs[2] * draws(seed)[1])
    for row in range(len(child)):
        other = matches[row]
        if other >= 0:
            own = share + knobs[3] * (draws(seed + 1 + row)[0] - 0.5)
            child[row, WEIGHT] += own * (mate[other, WEIGHT] - fitter[row, WEIGHT])
            child[row, STEP] = math.sqrt(fitter[row, STEP] * mate[other, STEP]) * knobs[4]
    return child

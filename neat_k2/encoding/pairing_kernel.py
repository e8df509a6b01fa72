"""Two tables side by side: crossover and distance. Cells match by node id, element and child."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding.genes import CHILD, ELEMENT, NODE, STEP, WEIGHT, Floats
from neat_k2.encoding.random_kernel import normal_pair, uniform
from neat_k2.jit import helper, kernel


@helper
def _match(first: Floats, row: int, second: Floats, other: int) -> tuple[int, bool]:
    """Move `other` up to the cell of `row`, and say whether the two are the same gene."""
    node, element = first[row, NODE], first[row, ELEMENT]
    while other < len(second) and (
        second[other, NODE] < node
        or (second[other, NODE] == node and second[other, ELEMENT] < element)
    ):
        other += 1
    return other, (
        other < len(second)
        and second[other, NODE] == node
        and second[other, ELEMENT] == element
        and second[other, CHILD] == first[row, CHILD]
    )


@kernel
def compare(first: Floats, second: Floats) -> tuple[float, float]:
    """The share of cells that only one table has, and how far the others differ, each 0 to 1."""
    other = matching = 0
    apart = size = 0.0
    for row in range(len(first)):
        other, same = _match(first, row, second, other)
        if same:
            matching += 1
            apart += abs(first[row, WEIGHT] - second[other, WEIGHT])
            size += abs(first[row, WEIGHT]) + abs(second[other, WEIGHT])
    cells = len(first) + len(second) - matching
    return (1.0 - matching / cells if cells else 0.0), (apart / size if size else 0.0)


@kernel
def cross(fitter: Floats, mate: Floats, knobs: Floats, seed: int) -> Floats:
    """The fitter parent's structure, with the weights that both have mixed."""
    state = np.empty(1, np.int64)
    state[0] = seed
    child = fitter.copy()
    if compare(fitter, mate)[1] > knobs[0]:
        return child
    share = knobs[1] + knobs[2] * normal_pair(state)[0]
    other = 0
    for row in range(len(child)):
        other, same = _match(fitter, row, mate, other)
        if same:
            own = share + knobs[3] * (uniform(state) - 0.5)
            child[row, WEIGHT] += own * (mate[other, WEIGHT] - fitter[row, WEIGHT])
            child[row, STEP] = math.sqrt(fitter[row, STEP] * mate[other, STEP]) * knobs[4]
    return child

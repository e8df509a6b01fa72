"""Two tables side by side: crossover and distance."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding.genes import CHILD, ELEMENT, NODE, STEP, WEIGHT, Floats, Ints
from neat_k2.encoding.variation.kernels.random_kernel import draws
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
def distance(
    first: Floats, second: Floats, per_disjoint: float, per_weight: float, per_size: float, few: int
) -> float:
    """Add up three terms: unmatched genes, differences in matched weights, and in size.

    Genomes with under `few` genes count as if both had more that are alike. Otherwise two genomes
    with one gene each would be as far apart as any can be.
    """
    _, matching, apart = _align(first, second)
    alike = max(0, few - min(len(first), len(second)))
    larger, smaller = max(len(first), len(second)) + alike, min(len(first), len(second)) + alike
    unmatched = 1.0 - (matching + alike) / (larger + smaller - matching - alike)
    apart = 1.0 - ((1.0 - apart) * matching + alike) / smaller  # an unmatched gene differs wholly
    return per_disjoint * unmatched + per_weight * apart + per_size * (1.0 - smaller / larger)


@kernel
def cross(
    fitter: Floats, mate: Floats, mean_share: float, spread: float, few_weights: int, seed: int
) -> tuple[Floats, float]:
    """The fitter parent's structure, with matched weights on the line through both parents'.

    This is line recombination (Mühlenbein and Schlierkamp-Voosen), w + share × (mate's w − w),
    which follows ridges in the fitness. With many weights the midpoint does best. Also returns the
    mate's share in the child.
    """
    child = fitter.copy()
    matches, count, _ = _align(fitter, mate)
    if count == 0 or mean_share == 0.0:
        return child, 0.0
    fewness = math.sqrt(min(1.0, few_weights / count))
    share = 0.5 + fewness * (mean_share - 0.5 + spread * draws(seed)[1])
    for row in range(len(child)):
        other = matches[row]
        if other >= 0:
            child[row, WEIGHT] += share * (mate[other, WEIGHT] - fitter[row, WEIGHT])
            child[row, STEP] = math.sqrt(fitter[row, STEP] * mate[other, STEP])
    return child, min(max(share, 0.0), 1.0) * count / len(child)

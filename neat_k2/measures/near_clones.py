"""The distance between two K2 genomes that are too alike for inner products to tell apart."""

from __future__ import annotations

import functools
import math

from neat_k2.measures.matrices import NORM, Matrices

ROOT = 1
ROUNDING = 1e-30
EMPTY = (0, 0.0)


def squared_distance(first: Matrices, second: Matrices, k: int) -> float:
    """The squared distance between two single matrices that repeat no cell.

    a·a − 2 a·b + b·b is mostly rounding error when a is close to b. So this goes block by block:
    for blocks c, d of norm 1 and weights a, b, |ac − bd|² = (|a| − |b|)² + |ab| · |c ∓ d|². No
    term there is negative, so no digits are lost.
    """

    def apart(ours: tuple[int, float], theirs: tuple[int, float]) -> float:
        (c, a), (d, b) = ours, theirs
        across = abs(a * b) * units_apart(c, d, math.copysign(1.0, a * b)) if a * b else 0.0
        return (abs(a) - abs(b)) ** 2 + across

    @functools.cache
    def units_apart(c: int, d: int, sign: float) -> float:
        if c == d == 0:
            return 2 - 2 * sign
        ours, theirs = _unit_cells(first, c, 1.0, k), _unit_cells(second, d, sign, k)
        elements = ours.keys() | theirs.keys()
        return sum(apart(ours.get(e, EMPTY), theirs.get(e, EMPTY)) for e in elements)

    a, b = _length(first, ROOT), _length(second, ROOT)
    square = apart((ROOT, a), (ROOT, b))
    return 0.0 if square < ROUNDING * a * b else square


def _length(matrix: Matrices, block: int) -> float:
    return math.sqrt(matrix.facts.item(NORM, block))


def _unit_cells(matrix: Matrices, block: int, sign: float, k: int) -> dict[int, tuple[int, float]]:
    """Each cell's child and signed length, when the block is scaled to length 1."""
    if block == 0:
        return dict.fromkeys(range(k * k), (0, sign / k))
    scale, cells = sign / _length(matrix, block), slice(*matrix.starts[block : block + 2])
    columns = (each[cells].tolist() for each in (matrix.elements, matrix.children, matrix.weights))
    return {
        element: (child, scale * weight * _length(matrix, child))
        for element, child, weight in zip(*columns, strict=True)
    }

"""K2 genomes as points in weight space, without expanding their matrices.

Genomes with no links have few coordinates, which are simply listed. For any others, distances come
from |a − b|² = a·a − 2 a·b + b·b, and `matrices.py` works out such inner products on the genes.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.genes import (
    CHILD,
    COLUMNS,
    ELEMENT,
    FIRST_ROOT,
    NO_CHILD,
    NODE,
    WEIGHT,
    Floats,
    Genes,
    families_of,
)
from neat_k2.encoding.layout import Substrate
from neat_k2.measures import near_clones
from neat_k2.measures.k2_center import repeats_cells
from neat_k2.measures.matrices import NORM, Matrices, Sum, added, flat_mask, matrices_of, products
from neat_k2.measures.points import SparsePoints, Survey, Vector, without_noise

NEAR_CLONES = 1e-6  # a squared distance below this fraction of the norm is worked out with care


class Center(NamedTuple):
    """The sum of `parts`, divided by the number of `members`."""

    parts: list[Sum]
    members: int
    norm: float  # squared
    scale: float  # about the members' squared norm, which sets the size of rounding errors
    only: Matrices | None  # if it is one genome that repeats no cell


class K2Points:
    """A point for each set of genes."""

    def __init__(self, members: Sequence[Genes], substrate: Substrate) -> None:
        self._members, self._substrate = members, substrate
        self._flat = _flat_points(members, substrate)

    @cached_property
    def families(self) -> list[list[int]]:
        return families_of(self._members)

    def survey(self, earlier: Sequence[Vector | Center] = ()) -> Survey:
        vectors = [center for center in earlier if isinstance(center, Vector)]
        if self._flat and len(vectors) == len(earlier):
            return self._flat.survey(vectors)
        center, squares = self._center()
        moves = [self._squared_distance(center, other) for other in earlier]
        return Survey(self._flat.survey().center if self._flat else center, squares, moves)

    def pairwise(self) -> Floats:
        if self._flat:
            return self._flat.pairwise()
        (matrices, roots), _ = matrices_of(self._members, self.families, self._substrate)
        found = np.zeros((len(roots), len(roots)))
        for row in range(len(roots)):
            found[row, : row + 1] = found[: row + 1, row] = products(
                Sum(matrices, roots[: row + 1]), [Sum(matrices, roots[[row]])]
            )
        halves, scales = found.diagonal() - found, matrices.facts[NORM, roots]
        return without_noise(halves + halves.T, scales[:, None] + scales)

    def _center(self) -> tuple[Center, Floats]:
        """The center, and each point's squared distance to it."""
        points, sums = matrices_of(self._members, self.families, self._substrate)
        (matrices, roots), k = points, self._substrate.k
        scales, count = matrices.facts[NORM, roots], len(roots)
        norms, only = scales.copy(), matrices if count == 1 else None
        for family in self.families:
            # The rows of one cell add up before they are squared.
            for place in family if repeats_cells(self._members[family[0]].table, k) else ():
                alone = Sum(matrices, roots[[place]])
                norms[place], only = products(alone, [alone])[0], None
        parts = added(matrices, sums, k)
        # A center is the mean of the points, so its products are the means of theirs.
        own = products(points, parts) / count
        center = Center(parts, count, own.mean(), scales.mean(), only)
        return center, without_noise(norms - 2 * own + center.norm, scales + center.scale)

    def _squared_distance(self, center: Center, other: Vector | Center) -> float:
        k = self._substrate.k
        if isinstance(other, Vector):
            table = np.zeros((len(other.axes), COLUMNS))
            table[:, NODE], table[:, CHILD] = FIRST_ROOT, NO_CHILD
            table[:, ELEMENT], table[:, WEIGHT] = other
            other, _ = K2Points([Genes(k, table)], self._substrate)._center()
        across = sum(products(part, other.parts).sum() for part in center.parts)
        square = center.norm - 2 * across / (center.members * other.members) + other.norm
        scale = center.scale + other.scale
        if center.only and other.only and square < NEAR_CLONES * scale:
            return near_clones.squared_distance(center.only, other.only, k)
        return float(without_noise(square, scale))


def _flat_points(members: Sequence[Genes], substrate: Substrate) -> SparsePoints | None:
    """Genes with no links are plain vectors, which need no kernel and so no compiling."""
    counted = flat_mask(substrate)
    if counted is None or (members[0].table[:, CHILD] != NO_CHILD).any():
        return None
    table = np.concatenate([genes.table for genes in members])
    owners = np.repeat(np.arange(len(members)), [len(genes.table) for genes in members])
    elements = table[:, ELEMENT].astype(np.int64)
    if (table[:, CHILD] != NO_CHILD).any() or not np.diff(owners * len(counted) + elements).all():
        return None
    kept, axes = counted[elements], np.arange(len(counted))
    return SparsePoints(len(members), axes, owners[kept], elements[kept], table[kept, WEIGHT])

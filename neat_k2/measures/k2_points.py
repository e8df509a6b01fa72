"""K2 genomes as points: coordinates for the root cells' means, and blocks for their detail."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.measures.bundle import LANES, products
from neat_k2.measures.forest import EXPANDED, MEAN, NORM, Forest, Links
from neat_k2.measures.points import SparsePoints, without_noise
from neat_k2.measures.space import Survey

# Multiplying a cell with a bundle, for three generations, takes as long as merging this many.
PROBING_COST = 12
MAX_MERGED_CELLS = 2**19
# Closer than this, relative to their size, two networks are compared cell by cell.
NEAR_CLONES = 1e-6


class Center(NamedTuple):
    means: SparsePoints
    probes: list[Links]
    """Its detail, as the sum of these."""
    norm: float
    scale: float
    only: Links | None
    """The links of the one plain genome that it is the center of."""


@dataclass(frozen=True)
class K2Points:
    """Squared distances in the means and in the details add up, since the two are orthogonal."""

    means: SparsePoints
    links: Links
    sizes: Ints
    """How many cells each point's blocks have."""

    def survey(self, earlier: Sequence[Center] = ()) -> Survey:
        links, count = self.links, self.means.count
        mean, squares, moves = self.means.survey([center.means for center in earlier])
        only = links if count == 1 and not len(self._sums) else None
        if not len(links.blocks) and not any(center.probes for center in earlier):
            return Survey(Center(mean, [], 0.0, 0.0, only), squares, moves)

        probes = self._probes()
        found = _products_with(links, count, [probes, *(center.probes for center in earlier)])
        scales = np.bincount(links.owners, _sizes(links), count) ** 2
        # A center is the mean of the points, so its products are the means of theirs.
        center = Center(mean, probes, float(found[0].mean()), float(scales.mean()), only)
        details = self._norms() - 2 * found[0] + center.norm
        squares = squares + without_noise(details, scales + center.scale)
        for index, other in enumerate(earlier):
            detail = center.norm - 2 * float(found[index + 1].mean()) + other.norm
            scale = center.scale + other.scale
            if only is not None and other.only is not None and detail < NEAR_CLONES * scale:
                moves[index] += _cell_by_cell(only, other.only)
            else:
                moves[index] += float(without_noise(detail, scale))
        return Survey(center, squares, moves)

    def pairwise(self) -> Floats:
        links, count = self.links, self.means.count
        squares = self.means.pairwise()
        if len(links.blocks):
            found = np.zeros(count * count)
            for lanes, _, near, part in products(links, [links]):
                np.add.at(
                    found, (lanes.owners * count + near.owners[:, None]).ravel(), part.ravel()
                )
            halves = found[:: count + 1] - found.reshape(count, count)
            scales = np.bincount(links.owners, _sizes(links), count) ** 2
            squares += without_noise(halves + halves.T, scales[:, None] + scales)
        return squares

    @functools.cached_property
    def _sums(self) -> Ints:
        """The points that repeat a root cell, as a center may."""
        repeats = (np.diff(self.links.elements) == 0) & (np.diff(self.links.owners) == 0)
        return np.unique(self.links.owners[1:][repeats])

    def _norms(self) -> Floats:
        links, count = self.links, self.means.count
        parts = links.weights**2 * links.forest.facts[links.blocks, NORM]
        norms = np.bincount(links.owners, parts, count).astype(float)
        for owner in self._sums:
            own = links.where(links.owners == owner)
            norms[owner] = _products_with(own, count, [[own]])[0, owner]
        return norms

    def _probes(self) -> list[Links]:
        """The center's detail.

        Left apart, blocks cost time that is quadratic in the population. Merged, they cost time
        that is exponential in their depth. Each goes the cheaper way.
        """
        links = self.links._replace(weights=self.links.weights / self.means.count)
        rivals = np.bincount(links.elements)[links.elements]
        probing = PROBING_COST * np.ceil(rivals / LANES)
        expanded = links.forest.facts[links.blocks, EXPANDED]
        merges = expanded * (1 + probing / rivals) < self.sizes[links.owners] * probing
        merges &= expanded <= MAX_MERGED_CELLS
        merged = [links.where(merges).merged()] if merges.any() else []
        return merged if merges.all() else [*merged, links.where(~merges)]


def _products_with(links: Links, count: int, sums: Sequence[Sequence[Links]]) -> Floats:
    """For each sum of probes, its inner product with each of the links' owners."""
    found = np.zeros((len(sums), count))
    rows = [row for row, probes in enumerate(sums) for _ in probes]
    if len(links.blocks):
        for lanes, number, _, part in products(links, [p for probes in sums for p in probes]):
            np.add.at(found[rows[number]], lanes.owners, part.sum(axis=0))
    return found


def _sizes(links: Links) -> Floats:
    """The norms of the weighted blocks, which set the size of rounding errors."""
    facts = links.forest.facts[links.blocks]
    sizes: Floats = np.abs(links.weights) * np.sqrt(np.abs(facts[:, NORM]) + facts[:, MEAN] ** 2)
    return sizes


Cells = dict[int, tuple[int, float, float]]


def _cell_by_cell(ours: Links, theirs: Links) -> float:
    """The squared distance between two genomes' details, without cancellation.

    For weights w, v and blocks c, d: |wc − vd|² = (w − v)(w|c|² − v|d|²) + wv|c − d|².
    """
    first, second = ours.forest, theirs.forest

    def apart(a: Cells, b: Cells) -> float:
        total = excess = 0.0
        for element in a.keys() | b.keys():
            (c, x, w), (d, y, v) = a.get(element, (0, 0.0, 0.0)), b.get(element, (0, 0.0, 0.0))
            excess += x - y
            total += (x - y) ** 2 + (w - v) * (w * first.facts[c, NORM] - v * second.facts[d, NORM])
            total += w * v * blocks_apart(c, d) if c and d else 0.0
        return max(total - (excess / first.k) ** 2, 0.0)

    @functools.cache
    def blocks_apart(c: int, d: int) -> float:
        return apart(_cells(first, c), _cells(second, d))

    roots = (
        {e: (b, 0.0, w) for e, b, w in zip(x.elements, x.blocks, x.weights, strict=True)}
        for x in (ours, theirs)
    )
    return float(apart(*roots))


def _cells(forest: Forest, block: int) -> Cells:
    rows = slice(*forest.starts[block : block + 2])
    cells = zip(forest.places[rows].tolist(), forest.amounts[rows].tolist(), strict=True)
    return {element: (child, value, weight) for (element, child), (value, weight) in cells}

"""K2 genomes as points: coordinates for the root cells' means, and blocks for their detail."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.measures.forest import EXPANDED, MAX_CELLS, NORM, Links
from neat_k2.measures.points import SparsePoints, without_noise

# Expanding a block once costs about as much as comparing it with this many others.
EXPANSION_COST = 0.7
FEW_BLOCKS = 8


@dataclass(frozen=True)
class K2Points:
    """Each point's detail in a root cell is a weighted sum of blocks, Σ wᵢaᵢ.

    With W = Σ wᵢ, Q = Σ wᵢ|aᵢ|² and R(p, q) = Σ wᵢvⱼ|aᵢ − bⱼ|², two such sums are
    (W − W')(Q − Q') + R(p, q) − R(p, p)/2 − R(q, q)/2 apart, squared.
    """

    k: int
    means: SparsePoints
    details: tuple[Links, ...]
    block_counts: Ints
    """How many blocks each point has, which is what comparing it with another costs."""
    is_mean: bool = False

    def mean(self) -> K2Points:
        count = self.means.count
        if count == 1:
            return self
        parts = []
        for links in self.details:
            # Comparing unmerged blocks is quadratic in the population, and expanding a block is
            # exponential in its depth. Each block goes the cheaper way.
            rivals = np.bincount(links.elements)[links.elements]
            expanded = links.forest.facts[links.blocks, EXPANDED]
            cheaper = EXPANSION_COST * expanded <= rivals * self.block_counts[links.owners]
            merges = cheaper & (rivals > FEW_BLOCKS) & (expanded * self.k**2 <= MAX_CELLS / 64)
            pooled = links._replace(owners=0 * links.owners, weights=links.weights / count)
            if merges.any():
                parts.append(pooled.where(merges).merged(self.k))
            if not merges.all():
                parts.append(pooled.where(~merges))
        return K2Points(self.k, self.means.mean(), tuple(parts), self.block_counts[:1], True)

    def squared_distances(self, point: K2Points) -> Floats:
        squares = self.means.squared_distances(point.means)
        if not (self.details or point.details):
            return squares
        elements = np.unique(np.concatenate([d.elements for d in (*self.details, *point.details)]))
        (weights, norms), (its_weights, its_norms) = self._totals(elements), point._totals(elements)
        detail = ((weights - its_weights) * (norms - its_norms)).sum(axis=1)
        for ours in self.details:
            for theirs in point.details:
                detail += _across(ours, theirs, self.means.count)
        detail -= self._within + point._within
        return squares + without_noise(detail, self._noise_scale + point._noise_scale)

    def pairwise(self) -> Floats:
        squares = self.means.pairwise()
        for links in self.details:  # only a mean has more than one
            count = self.means.count
            after = np.arange(1, len(links.blocks) + 1)
            ends = np.searchsorted(links.elements, links.elements, "right")
            detail = links.distances(links, after, ends, (count, count))
            detail += detail.T.copy()
            for weights, norms in zip(
                *self._totals(np.unique(links.elements)).swapaxes(1, 2), strict=True
            ):
                detail += (weights[:, None] - weights) * (norms[:, None] - norms)
            detail -= self._within[:, None] + self._within
            squares += without_noise(detail, self._noise_scale[:, None] + self._noise_scale)
        return squares

    def _totals(self, elements: Ints) -> Floats:
        """W and Q, for each point and element."""
        totals = np.zeros((2, self.means.count * len(elements)))
        for links in self.details:
            places = links.owners * len(elements) + np.searchsorted(elements, links.elements)
            norms = links.weights * links.forest.facts[links.blocks, NORM]
            totals += [np.bincount(places, x, totals.shape[1]) for x in (links.weights, norms)]
        return totals.reshape(2, self.means.count, -1)

    @cached_property
    def _within(self) -> Floats:
        """R(p, p)/2 for each point."""
        count = self.means.count
        within = np.zeros(count)
        for index, links in enumerate(self.details):
            cells = links.elements * count + links.owners
            after, ends = np.arange(1, len(cells) + 1), np.searchsorted(cells, cells, "right")
            within += links.distances(links, after, ends, (count, 1))[:, 0]
            for earlier in self.details[:index]:
                within += _across(links, earlier, count)
        return within

    @cached_property
    def _noise_scale(self) -> Floats:
        """How large the terms that cancel are. Those of plain genomes cancel exactly."""
        count = self.means.count
        scale = np.zeros(count)
        for links in self.details:
            if self.is_mean or not np.diff(links.elements * count + links.owners).all():
                norms = links.forest.facts[links.blocks, NORM]
                sizes = np.bincount(links.owners, np.abs(links.weights) * np.sqrt(norms), count)
                scale += sizes**2
        return scale


def _across(ours: Links, theirs: Links, count: int) -> Floats:
    """R(p, q) for each of our points p and their one point q."""
    first, last = (
        np.searchsorted(theirs.elements, ours.elements, side) for side in ("left", "right")
    )
    return ours.distances(theirs, first, last, (count, 1))[:, 0]

"""K2 genomes as points in weight space, without expanding their matrices.

A matrix is split in two. The *means* of the root's k×k blocks are few, and serve as ordinary
coordinates. What is left within those blocks is the *detail*, which may be too large to list.
Distances between details follow from |a − b|² = a·a − 2 a·b + b·b, and `products.py` works out such
inner products on the genes themselves. `bundle.py` explains bundles and lanes. A *probe* is the
side of a product that is taken one lane at a time.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.genes import CHILD, ELEMENT, NO_CHILD, STEP, WEIGHT, Floats, Genes, Ints
from neat_k2.encoding.layout import Substrate
from neat_k2.measures import near_clones
from neat_k2.measures.bundle import (
    CHILD_BLOCK,
    EXPANDED,
    MAX_LANES,
    MEAN,
    NORM,
    PLACE,
    ROOT,
    SLOT,
    Bundle,
    flat_mask,
    overlay,
)
from neat_k2.measures.points import DensePoints, Survey, Vector, without_noise
from neat_k2.measures.products import Lanes, Multiplier, merged

# Merging costs about this much for each cell of the merged tree, where keeping a genome apart costs
# 1 for each cell of a bundle.
MERGING_COST = 0.8
MAX_MERGED_CELLS = 2**22  # which keeps the tree within a few hundred MB
NEAR_CLONES = 1e-6  # a squared distance below this fraction of the norm is worked out with care


class MeanPoint(NamedTuple):
    """A center. `norm` is the squared norm of its detail, and `scale` about that of its matrix."""

    means: Vector
    probes: list[Lanes]
    """Its detail is the sum of these, divided by `members`."""
    members: int
    norm: float
    scale: float
    only: Genes | None
    """If it is the center of one genome alone, that genome's genes."""


class _Group(NamedTuple):
    """A bundle, and for each of its lanes the point that it is a term of."""

    bundle: Bundle
    owners: Ints


class K2Points:
    """Squared distances in the means and in the details add up, since the two are orthogonal."""

    def __init__(self, terms: Sequence[Genes], points: Sequence[int], substrate: Substrate) -> None:
        """Each point is the sum of some `terms`. `points` says whose each term is, from 0."""
        self._substrate, self._k, self._count = substrate, substrate.k, max(points) + 1
        self._is_sum = np.bincount(points) > 1
        self._nested: list[_Group] = []
        self.nested_nodes, self.volatility = 0, 0.0
        if not self._read_flat(terms, points):
            self._read_nested(terms, points)
        self._only = terms[0] if self._count == 1 and not self._is_sum[0] else None

    def _read_flat(self, terms: Sequence[Genes], points: Sequence[int]) -> bool:
        """Genes with no links are plain vectors, which need no kernel and so no compiling."""
        counted = flat_mask(self._substrate)
        if counted is None or (terms[0].table[:, CHILD] != NO_CHILD).any():
            return False
        table = np.concatenate([term.table for term in terms])
        if (table[:, CHILD] != NO_CHILD).any():
            return False
        elements = table[:, ELEMENT].astype(np.int64)
        held = np.bincount(elements, minlength=len(counted)) > 0
        (axes,), count = held.nonzero(), self._count
        owners = np.repeat(points, [len(term.table) for term in terms])
        places = owners * len(axes) + (held.cumsum() - 1)[elements]
        sums = np.bincount(places, table[:, WEIGHT], count * len(axes)).reshape(count, len(axes))
        self._means = DensePoints(axes[counted[axes]], sums[:, counted[axes]].astype(float))
        self._is_sum[owners[1:][places[1:] == places[:-1]]] = True
        self.volatility = float(table[:, STEP].sum())
        return True

    def _read_nested(self, terms: Sequence[Genes], points: Sequence[int]) -> None:
        # Genomes of like size are mostly of one kind, and those overlap best.
        sizes = [len(term.table).bit_length() for term in terms]
        order = sorted(range(len(terms)), key=sizes.__getitem__)
        owners = np.array([points[place] for place in order])
        groups = []
        width = math.ceil(len(terms) / math.ceil(len(terms) / MAX_LANES))
        for lanes in (slice(start, start + width) for start in range(0, len(terms), width)):
            found = overlay([terms[place] for place in order[lanes]], self._substrate)
            groups.append(_Group(found.bundle, owners[lanes]))
            self.nested_nodes += found.nested_nodes
            self.volatility += found.volatility
            if found.repeats:
                self._is_sum[owners[lanes]] = True
        self._means = _root_means(groups, self._count)
        self._nested = [group for group in groups if len(group.bundle.starts) > ROOT + 2]

    def survey(self, earlier: Sequence[MeanPoint] = ()) -> Survey:
        count = self._count
        mean, squares, moves = self._means.survey([center.means for center in earlier])
        if not self._nested and not any(center.probes for center in earlier):
            return Survey(MeanPoint(mean, [], count, 0.0, 0.0, self._only), squares, moves)

        probes = self._probes()
        multiplier = self._multiplier([*probes, *(p for center in earlier for p in center.probes)])
        norms, scales = self._norms(multiplier), self._scales()
        # A center is the mean of the points, so its products are the means of theirs.
        own = self._products(probes, multiplier) / count
        center = MeanPoint(mean, probes, count, own.mean(), scales.mean(), self._only)
        squares = squares + without_noise(norms - 2 * own + center.norm, scales + center.scale)
        for index, other in enumerate(earlier):
            across = sum(multiplier.of_sums(a, b) for a in probes for b in other.probes)
            across /= count * other.members
            detail, scale = center.norm - 2 * across + other.norm, center.scale + other.scale
            moves[index] += float(without_noise(detail, scale))
            if center.only and other.only and moves[index] < NEAR_CLONES * scale:
                ours, theirs = (overlay([g], self._substrate) for g in (center.only, other.only))
                moves[index] = near_clones.squared_distance(ours.bundle, theirs.bundle, self._k)
        return Survey(center, squares, moves)

    def pairwise(self) -> Floats:
        count, squares = self._count, self._means.pairwise()
        if self._nested:
            multiplier, found = self._multiplier([]), np.zeros((count, count))
            for index, (bundle, owners) in enumerate(self._nested):
                for other, theirs in self._nested[: index + 1]:
                    part = multiplier.multiply(bundle, Lanes(other, np.arange(len(theirs))))
                    part = part[:, : len(owners)] * (1 if other is bundle else 2)
                    np.add.at(found, (theirs[:, None], owners), part)
            halves, scales = found.diagonal() - found, self._scales()
            squares += without_noise(halves + halves.T, scales[:, None] + scales)
        return squares

    def _multiplier(self, probes: Sequence[Lanes]) -> Multiplier:
        bundles = [group.bundle for group in self._nested] + [probe.bundle for probe in probes]
        return Multiplier(max(len(bundle.starts) for bundle in bundles))

    def _probes(self) -> list[Lanes]:
        """The sum of all details.

        Lanes that are left apart must each be multiplied with all the others. Merging them into
        one tree avoids that, but the tree grows exponentially with their depth. So the deepest
        lanes stay apart, as many of them as makes the total time least.
        """
        groups = self._nested
        if not groups:
            return []
        depths = [bundle.facts[EXPANDED, ROOT, : len(owners)] for bundle, owners in groups]
        limits = np.sort(np.concatenate([[0.0], *depths]))
        limits = limits[limits <= MAX_MERGED_CELLS]
        saved = np.arange(len(limits)) * sum(len(g.bundle.cells) for g in groups) / len(groups)
        limit = limits[(MERGING_COST * limits - saved).argmin()]
        small, large = (
            [
                Lanes(group.bundle, numbers)
                for group, cells in zip(groups, depths, strict=True)
                if len(numbers := np.flatnonzero((cells <= limit) == merges))
            ]
            for merges in (True, False)
        )
        return [merged(small, int(limit), self._k), *large] if small else large

    def _products(self, probes: Sequence[Lanes], multiplier: Multiplier) -> Floats:
        """The inner product of each point's detail with the sum of the probes."""
        found = np.zeros(self._count)
        for bundle, owners in self._nested:
            parts = [multiplier.multiply(bundle, probe).sum(axis=0) for probe in probes]
            np.add.at(found, owners, sum(parts, np.zeros(1))[: len(owners)])
        return found

    def _norms(self, multiplier: Multiplier) -> Floats:
        """The squared norm of each point's detail."""
        norms = np.zeros(self._count)
        for bundle, owners in self._nested:
            cells = bundle.cells_of(ROOT)
            links = cells[cells[:, CHILD_BLOCK] != 0]
            means, squares = bundle.facts[: NORM + 1, links[:, CHILD_BLOCK]]
            parts = bundle.weights[links[:, SLOT]] ** 2 * (squares - means**2)
            norms[owners] = parts.sum(axis=0)[: len(owners)]
        for owner in np.flatnonzero(self._is_sum):
            own = [
                Lanes(bundle, np.flatnonzero(owners == owner)) for bundle, owners in self._nested
            ]
            own = [lanes for lanes in own if len(lanes.numbers)]
            norms[owner] = sum(multiplier.of_sums(a, b) for a in own for b in own)
        return norms

    def _scales(self) -> Floats:
        """About each point's squared norm, which sets the size of rounding errors."""
        lengths = np.zeros(self._count)
        for bundle, owners in self._nested:
            np.add.at(lengths, owners, np.sqrt(bundle.facts[NORM, ROOT, : len(owners)]))
        return lengths**2


def _root_means(groups: Sequence[_Group], count: int) -> DensePoints:
    """Each point's coordinates: the mean of each of its root's blocks."""
    roots = [group.bundle.cells_of(ROOT) for group in groups]
    axes = np.unique(np.concatenate(roots)[:, PLACE])
    sums = np.zeros(count * len(axes))
    for (bundle, owners), cells in zip(groups, roots, strict=True):
        means = bundle.weights[cells[:, SLOT]] * bundle.facts[MEAN, cells[:, CHILD_BLOCK]]
        places = owners * len(axes) + np.searchsorted(axes, cells[:, PLACE, None])
        sums += np.bincount(places.ravel(), means[:, : len(owners)].ravel(), len(sums))
    return DensePoints(axes, sums.reshape(count, len(axes)))

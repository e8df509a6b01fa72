"""Points with explicit, sparse coordinates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.measures.space import Survey

COMMON_SHARE = 0.1
NOISE = 1e-12


@dataclass(frozen=True)
class SparsePoints:
    """Point `owners[i]` is at `values[i]` on the axis `axes[columns[i]]`, and else at 0.

    An axis is a number that means the same weight in every set of points.
    """

    count: int
    axes: Ints
    owners: Ints
    columns: Ints
    values: Floats

    @classmethod
    def gather(cls, count: int, owners: Ints, axes: Ints, values: Floats) -> SparsePoints:
        """Collect coordinates, at most one for each owner and axis."""
        distinct, columns = np.unique(axes, return_inverse=True)
        return cls(count, distinct, owners, columns, values)

    def holders(self) -> Ints:
        """How many points have a coordinate on each axis."""
        return np.bincount(self.columns, minlength=len(self.axes))

    def survey(self, earlier: Sequence[SparsePoints] = ()) -> Survey:
        mean = self.mean()
        moves = [float(mean._squared_distances(center)[0]) for center in earlier]
        return Survey(mean, self._squared_distances(mean), moves)

    def mean(self) -> SparsePoints:
        """The mean, as a set of one point."""
        size = len(self.axes)
        # Summing deviations from one member keeps the mean of equal values exact.
        anchor = np.empty(size)
        anchor[self.columns] = self.values
        deviations = np.bincount(self.columns, self.values - anchor[self.columns], size)
        values = anchor * (self.holders() / self.count) + deviations / self.count
        return SparsePoints(1, self.axes, np.zeros(size, np.int64), np.arange(size), values)

    def _squared_distances(self, point: SparsePoints) -> Floats:
        """From each point to the only one of `point`."""
        axes = point.axes[point.columns]
        places = np.searchsorted(self.axes, axes)
        shared = places < len(self.axes)
        shared[shared] = self.axes[places[shared]] == axes[shared]
        target = np.zeros(len(self.axes))
        target[places[shared]] = point.values[shared]
        held = self._sum_by_owner((self.values - target[self.columns]) ** 2)
        # Axes that all points hold stay out of this subtraction, so clones measure exactly 0.
        optional = np.where(self.holders() < self.count, target**2, 0.0)
        lacking = optional.sum() - self._sum_by_owner(optional[self.columns])
        distances: Floats = held + np.maximum(lacking, 0.0) + (point.values[~shared] ** 2).sum()
        return distances

    def pairwise(self) -> Floats:
        """The squared distance between every two points."""
        from scipy.sparse import csc_array

        shape = (self.count, len(self.axes))
        matrix = csc_array((self.values, (self.owners, self.columns)), shape)
        common = self.holders() > COMMON_SHARE * self.count
        dense, rare = matrix[:, common].toarray(), matrix[:, ~common]
        dense -= dense[0].copy()
        products = dense @ dense.T + (rare @ rare.T).toarray()
        norms = products.diagonal()
        return without_noise(norms[:, None] + norms - 2 * products, norms[:, None] + norms)

    def _sum_by_owner(self, values: Floats) -> Floats:
        return np.bincount(self.owners, values, self.count).astype(float, copy=False)


def without_noise(differences: ArrayLike, scale: ArrayLike) -> Floats:
    """Zero the differences that are only the rounding error of terms as large as `scale`."""
    return np.where(np.less(differences, np.multiply(NOISE, scale)), 0.0, differences)

"""Points in weight space, which has an axis for each weight, given by their coordinates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neat_k2.encoding.genes import Floats, Ints

CENTER_KEY = -1  # the key of a genome that is the center, or mean, of others
COMMON = 0.1  # an axis that more than this fraction of the points use is quicker to treat as dense
NOISE = 1e-12  # the rounding error of a sum, as a fraction of its terms


class Survey(NamedTuple):
    """How some points lie around their center, and how far that is from earlier centers."""

    center: Any
    """Only for passing to a later survey."""
    squares: Floats
    """Each point's squared distance to the center."""
    moves: list[float]
    """The center's squared distance to each earlier center."""


class Vector(NamedTuple):
    """One point. An axis is a number that means the same weight everywhere, and they are sorted."""

    axes: Ints
    values: Floats

    def squared_distance(self, other: Vector) -> float:
        axes = np.concatenate((self.axes, other.axes))
        axes.sort(kind="stable")
        apart = np.zeros(len(axes))
        apart[axes.searchsorted(self.axes)] = self.values
        apart[axes.searchsorted(other.axes)] -= other.values
        return float(np.square(apart).sum())


@dataclass(frozen=True)
class SparsePoints:
    """Point `owners[i]` is at `values[i]` on the axis `axes[columns[i]]`, and else at 0."""

    count: int
    axes: Ints
    owners: Ints
    columns: Ints
    values: Floats

    def holders(self) -> Ints:
        """How many points have a coordinate on each axis."""
        return np.bincount(self.columns, minlength=len(self.axes))

    def survey(self, earlier: Sequence[Vector] = ()) -> Survey:
        size, holders = len(self.axes), self.holders()
        # Averaging the differences from one member makes the mean of equal values exact.
        anchor = np.zeros(size)
        anchor[self.columns] = self.values
        drift = np.bincount(self.columns, self.values - anchor[self.columns], size)
        mean = Vector(self.axes, anchor * (holders / self.count) + drift / self.count)
        held = self._sum_by_owner((self.values - mean.values[self.columns]) ** 2)
        # A point also differs from the mean on the axes that it lacks. Axes that no point lacks
        # stay out of this subtraction, whose rounding would keep clones from measuring exactly 0.
        optional = np.where(holders < self.count, mean.values**2, 0.0)
        lacking = np.maximum(optional.sum() - self._sum_by_owner(optional[self.columns]), 0.0)
        return Survey(mean, held + lacking, [mean.squared_distance(each) for each in earlier])

    def pairwise(self) -> Floats:
        """The squared distance between every two points."""
        from scipy.sparse import csc_array

        shape = (self.count, len(self.axes))
        matrix = csc_array((self.values, (self.owners, self.columns)), shape)
        common = self.holders() > COMMON * self.count
        dense, rare = matrix[:, common].toarray(), matrix[:, ~common]
        deviations = dense - dense[0]
        products = deviations @ deviations.T + (rare @ rare.T).toarray()
        sums = products.diagonal()[:, None] + products.diagonal()
        return without_noise(sums - 2 * products, sums)

    def _sum_by_owner(self, values: Floats) -> Floats:
        return np.bincount(self.owners, values, self.count).astype(float, copy=False)


def without_noise(differences: ArrayLike, scale: ArrayLike) -> Floats:
    """Zero the differences that are only the rounding error of terms as large as `scale`."""
    return np.where(np.less(differences, np.multiply(NOISE, scale)), 0.0, differences)

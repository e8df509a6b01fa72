"""Sums and inner products of the *details* of K2 matrices, which k2_points.py explains."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.jit import lazy_module
from neat_k2.measures.bundle import CHILD_BLOCK, MASK, MAX_LANES, PLACE, ROOT, SLOT, Bundle, rooms

_kernel = lazy_module("neat_k2.measures.products_kernel")


class Lanes(NamedTuple):
    """Some lanes of a bundle."""

    bundle: Bundle
    numbers: Ints


class Multiplier:
    """Keeps its working arrays between products, and grows them when they run out."""

    def __init__(self, block_count: int) -> None:
        self._rooms = rooms(4 * block_count + 64, 8 * MAX_LANES + 48)
        self._grow()

    def multiply(self, bundle: Bundle, probe: Lanes) -> Floats:
        """A row for each lane of the probe, with its product with each lane of the bundle."""
        while True:
            found = np.zeros((len(probe.numbers), bundle.weights.shape[1]))
            if _kernel.multiply(*bundle, *probe.bundle, probe.numbers, *self._arrays, found):
                return found
            self._grow()

    def of_sums(self, first: Lanes, second: Lanes) -> float:
        """The product of the sum of some lanes with the sum of others."""
        # Each lane of the probe needs its own walk over the genes, so it is the smaller side.
        probe, walked = sorted((first, second), key=lambda lanes: len(lanes.numbers))
        return float(self.multiply(walked.bundle, probe)[:, walked.numbers].sum())

    def _grow(self) -> None:
        room = next(self._rooms)
        buckets = np.zeros(1 << room.bit_length(), np.int64)
        self._arrays = buckets, np.empty((room, 4), np.int64), np.empty((room, MAX_LANES))


def merged(parts: Sequence[Lanes], cell_count: int, k: int) -> Lanes:
    """The sum of some lanes, as one tree. `cell_count` is a guess at its size."""
    for room in rooms(8 * cell_count // k**2 + 8, 16 * k**2 + 8 * MAX_LANES):
        constants, children = np.zeros((room, k**2)), np.zeros((room, k**2), np.int64)
        pairs, factors = np.empty((room, 4), np.int64), np.empty((room, MAX_LANES))
        count = ROOT + 1
        for bundle, numbers in parts:
            factors[0], mask = 0.0, np.bitwise_or.reduce(1 << numbers)
            factors[0, numbers] = 1.0
            work = mask, pairs, factors, constants, children
            count = count and _kernel.merge(*bundle[:3], *work, count)
        if count:
            break
    # Each element may have a constant and then a link.
    held = np.empty((count, k**2, 2), bool)
    np.not_equal(constants[:count], 0, out=held[:, :, 0])
    np.not_equal(children[:count], 0, out=held[:, :, 1])
    found = np.flatnonzero(held)
    places, is_link = found >> 1, found & 1
    cells = np.empty((len(found), 4), np.int64)
    cells[:, PLACE], cells[:, CHILD_BLOCK] = places & k**2 - 1, children.ravel()[places] * is_link
    cells[:, SLOT], cells[:, MASK] = np.arange(len(found)), 1
    weights = np.where(is_link, 1.0, constants.ravel()[places]).reshape(-1, 1)
    starts = np.searchsorted(places, np.arange(count + 1) * k**2)
    return Lanes(Bundle.summarised(starts, cells, weights, k), np.zeros(1, np.int64))

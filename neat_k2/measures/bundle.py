"""Inner products between many blocks, with the processor's vector instructions.

Relatives have much the same graph of blocks. A *bundle* lays up to `LANES` such graphs over one
another: blocks in the same place share a *joint*, and the cells of a joint have *slots* that hold a
number for each lane. One walk over another graph then gives its product with every lane.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.jit import lazy_module
from neat_k2.measures.forest import EXPANDED, Ints32, Links, rooms

_kernel = lazy_module("neat_k2.measures.bundle_kernel")

LANES = 32


def products(links: Links, probes: Sequence[Links]) -> Iterator[tuple[Links, int, Links, Floats]]:
    """The inner products of weighted details, a few of `links` and one of `probes` at a time.

    Yields those links, the number of the probe, its links in the same root cells, and the products
    with a row for each of the latter.
    """
    bundle = _Bundle(links)
    latest = [np.zeros(len(probe.forest.facts), np.int32) for probe in probes]
    # Graphs of like size are mostly of one kind, and those overlap best.
    order = np.lexsort((links.forest.facts[links.blocks, EXPANDED], links.elements))
    for start in range(0, len(order), LANES):
        lanes = links.where(order[start : start + LANES])
        bundle.gather(lanes)
        for number, probe in enumerate(probes):
            first, last = np.searchsorted(probe.elements, lanes.elements[[0, -1]] + (0, 1))
            if first < last:
                near = probe.where(slice(first, last))
                found = bundle.multiply(near, latest[number], len(lanes.blocks))
                yield lanes, number, near, found * near.weights[:, None] * lanes.weights


class _Bundle:
    """Working arrays, which grow when a kernel asks for more room."""

    def __init__(self, links: Links) -> None:
        self._cells = links.forest.k**2
        self._block_count = len(links.forest.facts)
        typical = len(links.forest.places) // (int(links.owners.max()) + 1)
        self._slot_rooms = rooms(4 * typical + 64, 16 * LANES)
        self._pair_rooms = rooms(8192, 8 * LANES)
        self._grow_slots()
        self._grow_pairs()

    def gather(self, lanes: Links) -> None:
        graphs = (*lanes.forest.arrays, lanes.elements, lanes.blocks)
        while not _kernel.gather(*graphs, self._joint_of, *self._contents):
            self._grow_slots()

    def multiply(self, probe: Links, latest: Ints32, width: int) -> Floats:
        graphs = (*probe.forest.arrays, probe.elements, probe.blocks, latest)
        while True:
            found = np.zeros((len(probe.blocks), width))
            if _kernel.multiply(*graphs, *self._contents, *self._pairs, found):
                return found
            latest[:] = 0
            self._grow_pairs()

    def _grow_slots(self) -> None:
        room = next(self._slot_rooms)
        joints = min(room, room * 16 // self._cells + 2)  # as dense as slots only when k is small
        self._joint_of = np.zeros(self._block_count, np.int32)
        self._contents = (
            np.empty((joints, 3), np.int32),
            np.empty((joints, self._cells), np.int32),
            np.empty((joints, LANES)),
            np.empty((room, 2), np.int32),
            np.empty((room, 2, LANES)),
        )

    def _grow_pairs(self) -> None:
        room = next(self._pair_rooms)
        self._pairs = np.empty((room, 3), np.int32), np.empty((room, LANES))

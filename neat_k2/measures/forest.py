"""Expressed K2 matrices as a forest of blocks, which costs as much as their genes do.

A constant c fills its m×m block with c/m, so the block's norm is |c| at every depth. Any block is
therefore a multiple of that unit block, its *mean*, plus *detail* that is orthogonal to it. Detail
splits in the same way: how the means of the k×k cells differ, and then each linked cell's detail.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.encoding.substrate import Substrate
from neat_k2.errors import GenomeError, LimitError
from neat_k2.jit import lazy_module

_kernel = lazy_module("neat_k2.measures.forest_kernel")

MAX_CELLS = 2**25
MAX_PAIRS = 2**24
# A block's facts: its mean, the squared norm of its detail and of its children's part in that, the
# number of blocks in its expansion, and whether more than one path leads to it.
MEAN, NORM, LINKED_NORM, EXPANDED, SHARED = range(5)
# A cell of the substrate has no driven neurons, or only driven ones, or else a state of its own.
FREE, DRIVEN, ROOT_STATE = 0, 1, 2
SILENT = TWO_LINKS = -1


class Forest(NamedTuple):
    """Blocks, each before its children. Block 0 is empty, and is the child of an unlinked cell."""

    cells: Floats
    """For each block, how each cell's mean differs from the average, and each link's weight."""
    children: NDArray[np.int32]
    facts: Floats

    @classmethod
    def empty(cls, room: int, k: int) -> Forest:
        return cls(
            np.zeros((room, 2, k * k)), np.zeros((room, k * k), np.int32), np.zeros((room, 5))
        )

    def summarised(self, count: int, k: int) -> Forest:
        forest = Forest(self.cells[:count], self.children[:count], self.facts[:count])
        _kernel.summarise(*forest, k)
        return forest


class Links(NamedTuple):
    """Weighted blocks that lie in root cells, sorted by element and then by owner."""

    forest: Forest
    elements: Ints
    owners: Ints
    blocks: Ints
    weights: Floats

    def where(self, chosen: NDArray[np.bool_] | Ints) -> Links:
        return Links(self.forest, *(column[chosen] for column in self[1:]))  # type: ignore[arg-type]

    def merged(self, k: int) -> Links:
        """One tree for each element: the sum of its blocks."""
        elements, sums = np.unique(self.elements, return_inverse=True)
        largest = int(self.forest.facts[self.blocks, EXPANDED].max())
        for room in _rooms(2 * largest + len(elements) + 1, k):
            total = Forest.empty(room, k)
            count = _kernel.merge(*self.forest[:2], self.blocks, self.weights, sums + 1, *total[:2])
            if count:
                break
        places = np.arange(len(elements))
        forest = total.summarised(count, k)
        return Links(forest, elements, np.zeros_like(places), places + 1, np.ones(len(places)))

    def distances(self, other: Links, first: Ints, last: Ints, shape: tuple[int, int]) -> Floats:
        """Sum weight × weight × squared distance over each link's partners, `first` up to `last`.

        The result has a row for each of our owners, and a column for each of the other's, or one.
        """
        ours = np.column_stack((self.blocks, self.owners, first, last))
        theirs = np.column_stack((other.blocks, other.owners % shape[1]))
        room = 4096
        while room <= MAX_PAIRS:
            totals = np.zeros(shape)
            if not (last > first).any() or _kernel.compare(
                *self.forest, ours, self.weights, *other.forest, theirs, other.weights, totals, room
            ):
                return totals
            room *= 8
        raise LimitError(
            f"Two of these genomes overlap in more than {MAX_PAIRS:,} pairs of node genes, which "
            "is the limit for measuring. Lower max_depth."
        )


def express(table: Floats, starts: Ints, substrate: Substrate) -> tuple[Forest, Ints, Ints]:
    """The forest of genomes' stacked tables, the block of each root row, and each genome's count.

    A root row's block is 0 for a plain constant, and SILENT if none of it is expressed.
    """
    k, states = substrate.k, _driven_states(substrate)
    root_blocks, counts = np.empty(len(table), np.int64), np.empty(len(starts), np.int64)
    nested_rows = int((starts[:, 2] - starts[:, 1]).sum())
    for room in _rooms(2 + 2 * nested_rows // k**2, k):
        forest = Forest.empty(room, k)
        settings = (substrate.bits, substrate.feed_forward)
        count = _kernel.express(table, starts, states, *settings, root_blocks, counts, *forest)
        if count == TWO_LINKS:
            raise GenomeError("A cell below the root is repeated; only root cells may be.")
        if count:
            break
    return forest.summarised(count, k), root_blocks, counts


def _rooms(guess: int, k: int) -> Iterator[int]:
    """Ever larger numbers of blocks to try, up to the limit."""
    most = MAX_CELLS // k**2
    while guess < most:
        yield guess
        guess *= 4
    yield most
    raise LimitError(
        f"These genomes express more than {most:,} distinct {k}×{k} blocks, which is the limit "
        "for measuring at once. Measure fewer of them, or use a smaller k or max_depth."
    )


@functools.lru_cache(maxsize=16)
def _driven_states(substrate: Substrate) -> Ints:
    """For each state, those of its k parts. Cells that are driven alike share a state."""
    codes, levels = substrate.driven[:, 0], substrate.driven[:, 1]
    k = substrate.k
    tables = [np.repeat([[FREE], [DRIVEN], [FREE]], k, axis=1)]
    cells = states = np.empty(0, np.int64)
    for level in range(int(levels.max()), 0, -1):
        driven = codes[levels == level] >> substrate.shift(level)
        cells = np.concatenate((cells, driven))
        states = np.concatenate((states, np.full(len(driven), DRIVEN)))
        parents, places = np.unique(cells >> substrate.bits, return_inverse=True)
        parts = np.full((len(parents), k), FREE)
        parts[places, cells % k] = states
        patterns, kinds = np.unique(parts, axis=0, return_inverse=True)
        whole = (parts == DRIVEN).all(axis=1)
        cells, states = parents, np.where(whole, DRIVEN, sum(map(len, tables)) + kinds.ravel())
        tables.append(patterns)
    tables[0][ROOT_STATE] = tables.pop()[0]
    return np.concatenate(tables).astype(np.int64)

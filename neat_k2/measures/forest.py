"""Expressed K2 matrices as a forest of blocks, which costs as much as their genes do.

A constant c fills its m×m block with c/m, so the block's norm is |c| at every depth. Any block is
therefore a multiple of that unit block, its *mean*, plus *detail* that is orthogonal to it. The
details of two blocks a and b have the inner product

    P(a, b) = Σ mean(a's cell) · mean(b's cell) − mean(a) · mean(b) + Σ w · v · P(c, d),

where the last sum is over the cells in which a links to c with weight w, and b to d with weight v.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.encoding.substrate import Substrate
from neat_k2.errors import GenomeError, LimitError
from neat_k2.jit import lazy_module

_kernel = lazy_module("neat_k2.measures.forest_kernel")

Ints32 = NDArray[np.int32]

MAX_BYTES = 2**30
# A cell's places: its element and its child. Its amounts: its mean and its link's weight.
PLACE, BELOW = range(2)
VALUE, LINK = range(2)
# A block's facts: its mean, the squared norm of its detail, the number of cells in its expansion,
# and whether more than one path leads to it.
MEAN, NORM, EXPANDED, SHARED = range(4)
# A cell of the substrate has no driven neurons, or only driven ones, or else a state of its own.
FREE, DRIVEN, ROOT_STATE = 0, 1, 2
SILENT = REPEATED_CELL = -1


class Forest(NamedTuple):
    """Blocks, whose cells run from one of `starts` to the next. Block 0 is empty."""

    k: int
    starts: Ints
    places: Ints32
    amounts: Floats
    facts: Floats

    @property
    def arrays(self) -> tuple[Any, ...]:
        return self[1:]


class Links(NamedTuple):
    """Weighted blocks that lie in root cells, sorted by element and then by owner."""

    forest: Forest
    elements: Ints
    owners: Ints
    blocks: Ints
    weights: Floats

    def where(self, chosen: Any) -> Links:
        columns = self.elements, self.owners, self.blocks, self.weights
        return Links(self.forest, *[column[chosen] for column in columns])

    def merged(self) -> Links:
        """One tree for each element, which is the sum of its blocks. It serves only as a probe."""
        k, blocks = self.forest.k, self.blocks
        elements, trees = np.unique(self.elements, return_inverse=True)
        largest = int(self.forest.facts[blocks, EXPANDED].max())
        for room in rooms(8 * largest // k**2 + 2 * len(elements) + 16, 12 * k**2):
            values, children = np.zeros((room, k**2)), np.zeros((room, k**2), np.int32)
            arrays = *self.forest.arrays[:3], blocks, self.weights, trees + 1, values, children
            if count := _kernel.merge(*arrays):
                break
        cells = np.flatnonzero((values[:count] != 0) | (children[:count] != 0))
        places, amounts = np.empty((len(cells), 2), np.int32), np.ones((len(cells), 2))
        places[:, PLACE], places[:, BELOW] = cells & k**2 - 1, children.ravel()[cells]
        amounts[:, VALUE] = values.ravel()[cells]
        starts = np.searchsorted(cells, np.arange(count + 1) * k**2)
        facts = np.zeros((count, 4))
        facts[:, MEAN] = np.bincount(cells // k**2, amounts[:, VALUE], count) / k
        tops = np.arange(len(elements))
        forest = Forest(k, starts, places, amounts, facts)
        return Links(forest, elements, 0 * tops, tops + 1, np.ones(len(tops)))


def find_children(table: Floats, lengths: Ints) -> tuple[Ints32, int]:
    """For stacked tables, where each row's child starts, and the number of nodes below roots."""
    slots = np.zeros((4 << int(lengths.max()).bit_length(), 3), np.int64)
    genes = np.empty(len(table), np.int32)
    return genes, _kernel.find_children(table, np.cumsum(lengths), slots, genes)


def express(
    table: Floats, genes: Ints32, spans: Ints, substrate: Substrate
) -> tuple[Forest, Ints32, Ints]:
    """The forest of stacked tables, the block of each root row, and each genome's count of cells.

    A root row's block is 0 for a plain constant, and SILENT if none of it is expressed.
    """
    layout = _driven_states(substrate), substrate.bits, substrate.feed_forward
    for room in rooms(2 * len(table) + 2, 64):
        starts, facts = np.empty(room // 2 + 1, np.int64), np.empty((room // 2, 4))
        starts[0] = facts[0] = 0
        places, amounts = np.empty((room, 2), np.int32), np.empty((room, 2))
        root_blocks, sizes = np.zeros(len(table) + 1, np.int32), spans.copy()
        forest = starts, places, amounts, facts
        if count := _kernel.express(table, genes, sizes, *layout, root_blocks, *forest):
            break
    if count == REPEATED_CELL:
        raise GenomeError("A cell below the root is repeated; only root cells may be.")
    used = starts[count]
    arrays = starts[: count + 1], places[:used], amounts[:used], facts[:count]
    return Forest(substrate.k, *arrays), root_blocks, sizes[:, 0]


def rooms(guess: int, item_bytes: int) -> Iterator[int]:
    """Ever larger sizes to try for a working array, up to the limit."""
    while guess < MAX_BYTES // item_bytes:
        yield guess
        guess *= 4
    yield MAX_BYTES // item_bytes
    raise LimitError(
        f"Measuring these genomes needs a table of over {MAX_BYTES >> 20:,} MB, which is the "
        "limit. Measure fewer at once, or use a smaller k or max_depth."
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

"""Many K2 genomes laid over one another, so that one walk over their genes measures them all.

Relatives have mostly the same genes. A *bundle* holds every gene that any of up to `MAX_LANES`
genomes has. Each gene has a row of weights, with one column, or *lane*, for each genome. Expanding
each genome in numpy is far simpler, but for images it takes longer than the rest of a generation.

A *block* is a node gene's part of the expanded matrix, without the weights that do not count. A
constant c fills its m×m block with c/m, so the block's norm is |c| at every depth. A constant is
therefore treated as a link to block 0, the evenly filled block of norm 1. Any block's inner product
with block 0 is called its *mean*.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neat_k2.encoding.expansion import ABOVE, side_of_diagonal, side_of_root
from neat_k2.encoding.genes import NO_CHILD, Floats, Genes, Ints
from neat_k2.encoding.layout import Substrate
from neat_k2.errors import LimitError
from neat_k2.jit import lazy_module

_kernel = lazy_module("neat_k2.measures.bundle_kernel")

MAX_LANES = 64
MAX_BYTES = 2**30
ROOT = 1
# The columns of a cell: its element, the block that it links to, the number of its row of weights
# (its slot), and a bit for each lane that has it.
# While blocks are being made, a cell also has the node that owns it.
PLACE, CHILD_BLOCK, SLOT, MASK, OWNER = range(5)
# A block's facts: its mean, its squared norm, and the number of cells in its expansion.
MEAN, NORM, EXPANDED = range(3)
# A neuron is *driven* if it holds an input or the bias. The weights onto it do not count.
# A cell of the substrate is FREE of driven neurons, or wholly DRIVEN. One that is partly driven has
# a higher number as its *state*, by which `_driven_states` gives the states of its k parts.
FREE, DRIVEN, ROOT_STATE = 0, 1, 2
UNIFORM_GENE, NO_GENE = -1, -2


class Bundle(NamedTuple):
    """Blocks, each before its children, whose cells run from one of `starts` to the next.

    Cells are sorted by element, and those of one element add up.
    """

    starts: Ints
    cells: Ints
    weights: Floats
    facts: Floats

    @classmethod
    def summarised(cls, starts: Ints, cells: Ints, weights: Floats, k: int) -> Bundle:
        facts = np.empty((3, len(starts) - 1, weights.shape[1]))
        _kernel.summarise(starts, cells, weights, facts, k)
        return cls(starts, cells, weights, facts)

    def cells_of(self, block: int) -> Ints:
        return self.cells[self.starts[block] : self.starts[block + 1]]


class Overlay(NamedTuple):
    """A bundle, and what was seen of its genes on the way."""

    bundle: Bundle
    nested_nodes: int
    """How many nodes the lanes have below their roots."""
    volatility: float
    repeats: bool
    """Whether a lane has two rows for one cell."""


def overlay(members: Sequence[Genes], substrate: Substrate) -> Overlay:
    """Bundle some genes, a lane each."""
    k, width = substrate.k, len(members) + -len(members) % 4
    row_count = sum([len(genes.table) for genes in members])
    for room in rooms(4 * row_count // len(members) + 256, 8 * width + 64):
        buckets = np.zeros(2 << room.bit_length(), np.int64)
        slots, weights = np.empty((room, 4), np.int64), np.empty((room, width))
        slots[0], weights[0] = 0, 1 / k  # the cells of block 0
        count, volatility = 1, 0.0
        for lane, genes in enumerate(members):
            count, steps = _kernel.overlay(
                genes.table, genes.root, lane, count, buckets, slots, weights
            )
            volatility += steps
            if not count:
                break
        else:
            break

    rows, nested, distinct_cells = _sorted_rows(slots[:count])

    layout = _driven_states(substrate), substrate.bits, substrate.feed_forward
    for room in rooms(2 * len(rows) + 256, 32 + 24 * width // 4):
        starts, cells = np.empty(room // 4, np.int64), np.empty((room, 4), np.int64)
        if blocks := _kernel.express(rows, *layout, np.zeros(count, np.int64), starts, cells):
            break
    bundle = Bundle.summarised(starts[: blocks + 1], cells[: starts[blocks]], weights[:count], k)
    return Overlay(bundle, nested, volatility, 0 < distinct_cells < row_count)


@functools.lru_cache(maxsize=16)
def flat_mask(substrate: Substrate) -> NDArray[np.bool_] | None:
    """Which of the root's constants count; None if a root cell is only partly driven."""
    states = _driven_states(substrate)[ROOT_STATE]
    if (states > DRIVEN).any():
        return None
    rows, columns = np.divmod(np.arange(substrate.k**2), substrate.k)
    above = side_of_diagonal(side_of_root(substrate.feed_forward), rows, columns, False) == ABOVE
    counted: NDArray[np.bool_] = (above | (states[rows] == DRIVEN)) & (states[columns] == FREE)
    return counted


def rooms(guess: int, item_bytes: int) -> Iterator[int]:
    """Ever larger sizes to try for a working array, up to the limit."""
    while guess < MAX_BYTES // item_bytes:
        yield guess
        guess *= 4
    yield MAX_BYTES // item_bytes
    raise LimitError(
        f"Measuring these genomes needs a table of over {MAX_BYTES >> 20:,} MB, which is the "
        "limit. Use a smaller k or max_depth."
    )


def _sorted_rows(slots: Ints) -> tuple[Ints, int, int]:
    """The slots by node and element; and, if any is a link, the lanes' nested nodes and cells."""
    order = slots[1:, 0].argsort(kind="stable") + 1
    places, children, masks, _ = slots.take(order, axis=0).T
    rows = np.empty((len(order), 5), np.int64)
    rows[:, OWNER], rows[:, PLACE] = places >> 16, places & 0xFFFF
    rows[:, CHILD_BLOCK], rows[:, SLOT], rows[:, MASK] = UNIFORM_GENE, order, masks
    linked = np.flatnonzero(children != NO_CHILD)
    if not len(linked):
        return rows, 0, 0
    linked = linked[children[linked].argsort()]
    below = children[linked]
    first = np.minimum(np.searchsorted(places, below << 16), len(rows) - 1)
    rows[linked, CHILD_BLOCK] = np.where(rows[first, OWNER] == below, first, NO_GENE)
    return rows, _count_lanes(below, masks[linked]), _count_lanes(places, masks)


def _count_lanes(names: Ints, masks: Ints) -> int:
    """How many distinct pairs of a name and a lane there are. The names are sorted."""
    firsts = np.flatnonzero(np.concatenate(([True], names[1:] != names[:-1])))
    return int.from_bytes(np.bitwise_or.reduceat(masks, firsts).tobytes(), "little").bit_count()


@functools.lru_cache(maxsize=16)
def _driven_states(substrate: Substrate) -> Ints:
    """For each state, those of its k parts. Cells that are driven alike have the same state."""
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

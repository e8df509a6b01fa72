"""The weight matrices of many K2 genomes, in a form that is measured without expanding them.

A *block* is a node gene's part of the expanded matrix, without the weights that do not count. Like
a node gene, it has cells that link to other blocks. A constant c fills its m×m block with c/m, so
that block's norm is |c| at every depth. A constant is therefore a link to block 0, the evenly
filled block of norm 1. Any block's inner product with block 0 is called its *mean*.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neat_k2.encoding.expansion import ABOVE, side_of_diagonal, side_of_root, split_constant
from neat_k2.encoding.genes import CHILD, NO_CHILD, WEIGHT, Floats, Genes, Ints
from neat_k2.encoding.layout import Substrate
from neat_k2.jit import lazy_module

_kernel = lazy_module("neat_k2.measures.matrices_kernel")

MAX_TREE_CELLS = 2**23  # which keeps a tree within a few hundred MB
MERGING_GAIN = 4  # a tree's cells are mostly empty, and so this much cheaper than a block's
# A block's facts: its mean, the sum of its cells' squared norms, and its cells as a full tree.
MEAN, NORM, TREE_CELLS = range(3)
# A neuron is *driven* if it holds an input or the bias. The weights onto it do not count.
# A cell of the substrate is FREE of driven neurons, or wholly DRIVEN. One that is partly driven has
# a higher number as its *state*, by which `_driven_states` gives the states of its k parts.
FREE, DRIVEN, ROOT_STATE = 0, 1, 2


class Matrices(NamedTuple):
    """Blocks, each before its children. One that is a whole matrix is a *root*; block 1 is one.

    A block's cells run from one of `starts` to the next, sorted by element. Those of one element
    add up.
    """

    starts: Ints
    elements: Ints
    children: Ints
    weights: Floats
    facts: Floats


class Sum(NamedTuple):
    """The sum of some roots."""

    matrices: Matrices
    roots: Ints


def matrices_of(
    members: Sequence[Genes], families: list[list[int]], substrate: Substrate
) -> tuple[Sum, Ints]:
    """A root for each member, in order; and for each family, the root of its members' sum."""
    # Where only part of a constant counts, it is a link to a node gene that expands as a 1 does.
    one = split_constant(np.array([NO_CHILD, 0, NO_CHILD, 1.0, 0, 0]), substrate.k)
    layout = _driven_states(substrate), substrate.bits, substrate.feed_forward
    parts, roots, sums, number = [], np.empty(len(members), np.int64), [], 1
    for family in families:
        genes = members[family[0]]
        sizes, elements, children, rows = _kernel.express(genes.table, genes.root, one, *layout)
        weights = [members[place].table[:, WEIGHT] for place in family]
        if len(family) > 1:  # their sum has the same links, and the sum of their constants
            weights.append(np.where(genes.table[:, CHILD] == NO_CHILD, sum(weights), weights[0]))
        firsts = range(number, number + len(sizes) * len(weights), len(sizes))
        for first, own in zip(firsts, weights, strict=True):
            own = np.concatenate((own, one[:1, WEIGHT]))[rows]
            parts.append((sizes, elements, children + first * (children > 0), own))
        roots[family], number = firsts[: len(family)], firsts.stop
        sums.append(firsts[-1])
    sizes, *columns = map(np.concatenate, zip(*parts, strict=True))
    starts = np.cumsum(np.append([0, 0], sizes))
    return Sum(_summarised(starts, *columns, k=substrate.k), roots), np.array(sums)


def _summarised(*cells: Any, k: int) -> Matrices:
    return Matrices._make((*cells, _kernel.summarise(*cells, k)))


def added(matrices: Matrices, roots: Ints, k: int) -> list[Sum]:
    """The sum of these roots, in parts that are quick to multiply with each of them.

    Roots that are left apart must each be multiplied with all the others. Merging them into one
    tree avoids that, but a tree grows exponentially with depth. So the deepest stay apart.
    """
    limit = min(MERGING_GAIN * len(matrices.weights), MAX_TREE_CELLS)
    small = roots[matrices.facts[TREE_CELLS, roots] < limit]
    count, constants, children = _kernel.merge(matrices, small, k, MAX_TREE_CELLS)
    # Each element of the tree may have a constant and then a link.
    places, is_link = np.nonzero(np.column_stack([constants != 0, children != 0]))
    starts = places.searchsorted(np.arange(0, len(constants) + 1, k * k))
    weights = np.where(is_link, 1.0, constants[places])
    cells = starts, places % (k * k), children[places] * is_link, weights
    tree = Sum(_summarised(*cells, k=k), np.array([1]))
    apart = Sum(matrices, np.setdiff1d(roots, small[:count]))
    return [part for part, used in ((tree, count), (apart, len(apart.roots))) if used]


def products(each: Sum, parts: Sequence[Sum]) -> Floats:
    """The inner product of each of these roots with the sum of the parts."""
    found: Floats = np.sum([_kernel.products(*each, *part) for part in parts], axis=0)
    return found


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

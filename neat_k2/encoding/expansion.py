"""The rules by which genes expand to a matrix of weights, whose row is source and column target.

Each cell of a node gene stands for a square *block* of that matrix.

1. A linked cell's block is the link's weight times the child's matrix.
2. A constant's block gives each target neuron the constant times the mean of the source neurons.
3. In a feed-forward network, a weight between two neurons counts only if its constant's block lies
   wholly above the diagonal. Weights from inputs and from the bias always count.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from neat_k2.encoding.genes import (
    CHILD,
    ELEMENT,
    FIRST_ROOT,
    NO_CHILD,
    NODE,
    WEIGHT,
    Floats,
    Genes,
    Ints,
)
from neat_k2.errors import GenomeError, LimitError

MAX_ADJACENCY_SIDE = 8192

BELOW, ON, ABOVE = -1, 0, 1  # where a block lies, as seen from the diagonal


def side_of_root(feed_forward: bool) -> int:
    """Where the whole matrix lies. Every weight of a recurrent network counts, as if ABOVE."""
    return ON if feed_forward else ABOVE


def side_of_diagonal(node_side: Any, row: Any, column: Any, is_link: Any) -> Any:
    """Rule 3: where a cell lies, given where its node does. It takes numbers or arrays.

    Only a link can be ON the diagonal. A constant there is not wholly above, so it counts as BELOW.
    """
    return node_side + (node_side == ON) * np.sign(2 * (column - row) + is_link - 1)


def split_constant(row: Floats, k: int) -> Floats:
    """Rule 2: the k×k rows of a node that expands to the same block as this row's constant."""
    rows = np.tile(row, (k * k, 1))
    rows[:, ELEMENT] = np.arange(k * k)
    rows[:, WEIGHT] /= k
    return rows


def reachable(table: Floats, root: int = FIRST_ROOT) -> Floats:
    """The table without the nodes that no chain of links from the root leads to."""
    while not (kept := np.isin(table[:, NODE], np.append(table[:, CHILD], root))).all():
        table = table[kept]
    return table


def rows_of(table: Floats, nodes: Floats | Ints) -> tuple[Ints, Ints]:
    """The table's rows of each of these nodes in turn, and each row's place in `nodes`."""
    first = np.searchsorted(table[:, NODE], nodes)
    lengths = np.searchsorted(table[:, NODE], nodes, "right") - first
    owners = np.repeat(np.arange(len(nodes)), lengths)
    return (first - np.cumsum(lengths) + lengths)[owners] + np.arange(len(owners)), owners


def block_of(genes: Genes, element: int) -> Genes:
    """The genes of one root cell's block alone."""
    table = genes.table
    at_root = table[:, NODE] == genes.root
    chosen = table[at_root & (table[:, ELEMENT] == element)]
    parts = []
    for cell in chosen:  # only a center, the mean of some genomes, has several rows for a cell
        if cell[CHILD] == NO_CHILD:
            rows = split_constant(cell, genes.k)
        else:
            rows = table[table[:, NODE] == cell[CHILD]]
            rows[:, NODE] = genes.root
            rows[:, WEIGHT] *= cell[WEIGHT]
        parts.append(rows)
    return Genes(genes.k, np.vstack([*parts, table[~at_root]]), genes.root)


def forward_only(genes: Genes) -> Genes:
    """The genes of the weights that count between neurons of a feed-forward network."""
    table = genes.table
    sides = side_of_diagonal(ON, *np.divmod(table[:, ELEMENT], genes.k), table[:, CHILD] >= 0)
    # Every node gets a twin to use on the diagonal, which keeps only what lies above it.
    offset = max(genes.node_ids) + 1
    twins = table.copy()
    twins[:, NODE] += offset
    twins[sides == ON, CHILD] += offset
    return Genes(genes.k, np.vstack([table, twins[sides != BELOW]]), genes.root + offset)


def adjacency(genes: Genes, depth: int | None = None) -> Floats:
    """The dense k^depth × k^depth matrix; row is source, column is target."""
    least = genes.depth
    depth = least if depth is None else depth
    if depth < least:
        raise GenomeError(f"These genes are {least} deep: pass a depth of {least} or more.")
    if depth * math.log2(genes.k) > math.log2(MAX_ADJACENCY_SIDE):
        raise LimitError(
            f"The adjacency matrix would have {genes.k}^{depth} rows; the limit is "
            f"{MAX_ADJACENCY_SIDE:,}. Network.create runs a genome without it."
        )
    return expand(genes, depth)


def expand(
    genes: Genes, level: int, target: list[int] | None = None, strongest: bool = False
) -> Floats:
    """The total weight from each cell of `level` onto the mean neuron of each cell of `level`.

    That is the adjacency matrix itself once `level` reaches the genes' depth. `target`, the
    column that one neuron takes at each level, asks for the weights onto that neuron alone.
    With `strongest`, all weights between two cells count as the strongest one, so none cancel.
    Repeated rows, as in a center's root, still add up.
    """
    from scipy import sparse

    k, table = genes.k, genes.table
    tiers: list[tuple[Floats, Floats]] = []
    nodes = np.array([genes.root])
    while len(nodes) or len(tiers) < level:
        rows = table[np.isin(table[:, NODE], nodes)]
        if target is not None:
            rows = rows[rows[:, ELEMENT] % k == target[len(tiers)]]
        tiers.append((nodes, rows))
        nodes = np.unique(rows[rows[:, CHILD] != NO_CHILD, CHILD])

    # Work from the leaves up, so that a node with many parents is expanded once for each level.
    children, below = nodes, np.zeros((0, 1, 1))
    for tier, (nodes, rows) in reversed(list(enumerate(tiers))):
        height = k if tier < level else 1
        width = height if target is None else 1
        row, column = np.divmod(rows[:, ELEMENT].astype(int), k)
        cells = (np.searchsorted(nodes, rows[:, NODE]) * height + row % height) * width
        cells += column % width
        linked = rows[:, CHILD] != NO_CHILD
        fillers = np.where(linked, np.searchsorted(children, rows[:, CHILD]), len(children))
        if strongest and tier >= level:
            totals = k * rows[:, WEIGHT] * np.append(below, 1.0)[fillers]
            children, below = nodes, strongest_in(cells, totals, len(nodes)).reshape(-1, 1, 1)
            continue
        weights = rows[:, WEIGHT] / (k if width == 1 and target is None else 1)
        _, tall, wide = below.shape
        constant = np.full((1, tall * wide), 1 / tall)
        mixing = sparse.csr_array(
            (weights, (cells, fillers)), shape=(len(nodes) * height * width, len(children) + 1)
        )
        blocks = mixing @ np.vstack([below.reshape(-1, tall * wide), constant])
        blocks = blocks.reshape(len(nodes), height, width, tall, wide).transpose(0, 1, 3, 2, 4)
        children, below = nodes, blocks.reshape(len(nodes), height * tall, width * wide)
    matrix: Floats = below[0]
    return matrix


def finest_level(k: int, side: int) -> int:
    """The deepest level, from 1, that has at most `side` cells."""
    return max(1, (side.bit_length() - 1) // (k.bit_length() - 1))


def strongest_in(groups: Ints, values: Floats, count: int) -> Floats:
    """The value of the greatest magnitude in each of `count` groups; 0 for an empty one."""
    highest, lowest = np.zeros((2, count))
    with np.errstate(invalid="ignore"):
        np.maximum.at(highest, groups, values)
        np.minimum.at(lowest, groups, values)
    return np.where(highest >= -lowest, highest, lowest)

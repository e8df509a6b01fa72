"""Parts of a K2 adjacency matrix at a resolution that fits a picture, straight from the genes."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from neat_k2.encoding.genes import CHILD, ELEMENT, NO_CHILD, NODE, WEIGHT, Floats, Genes, Ints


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


def pooled(
    genes: Genes, level: int, target: list[int] | None = None, strongest: bool = False
) -> Floats:
    """The total weight from each cell of `level` onto the mean neuron of each cell of `level`.

    That is the adjacency matrix itself once `level` reaches the genes' depth. `target`, the
    column that one neuron takes at each level, asks for the weights onto that neuron alone.
    `strongest` counts every weight between two cells as the strongest of them, so that none cancel.
    Repeated rows, as in a center's root, still add up.
    """
    k, table = genes.k, genes.table
    tiers: list[tuple[Floats, Floats]] = []
    nodes = np.array([genes.root])
    while len(nodes) or len(tiers) < level:
        rows = table[np.isin(table[:, NODE], nodes)]
        if target is not None:
            rows = rows[rows[:, ELEMENT] % k == target[len(tiers)]]
        tiers.append((nodes, rows))
        nodes = np.unique(rows[rows[:, CHILD] != NO_CHILD, CHILD])

    # From the leaves up, so that a shared node is expanded once a level.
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


def forward_only(genes: Genes) -> Genes:
    """The genes of the weights that count between neurons of a feed-forward network."""
    table = genes.table
    row, column = np.divmod(table[:, ELEMENT], genes.k)
    on_diagonal = (row == column) & (table[:, CHILD] != NO_CHILD)
    # Every node gets a twin to use on the diagonal, which keeps only what lies above it.
    offset = max(genes.node_ids) + 1
    twins = table.copy()
    twins[:, NODE] += offset
    twins[on_diagonal, CHILD] += offset
    twins = twins[on_diagonal | (row < column)]
    return Genes(genes.k, np.vstack([table, twins]), genes.root + offset)

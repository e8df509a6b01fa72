"""The mean of K2 genomes, as genes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from neat_k2.encoding.expansion import (
    ON,
    rows_of,
    side_of_diagonal,
    side_of_root,
    split_constant,
)
from neat_k2.encoding.genes import (
    CHILD,
    COLUMNS,
    ELEMENT,
    FIRST_ROOT,
    NO_CHILD,
    NODE,
    STEP,
    WEIGHT,
    Floats,
    Genes,
    Ints,
    families_of,
)

SMALL_TREE = 20_000  # a tree of up to this many rows is kept, even if the members have fewer
MAX_MERGED_ROWS = 2_000_000  # bounds the time that is spent on trying to make a tree


def mean_genes(members: Sequence[Genes], feed_forward: bool) -> Genes:
    """Genes that expand to the mean of the members' matrices.

    Members of one structure are averaged cell by cell. Those means are merged into one ordinary
    tree of genes if that is small. Otherwise a cell of the root has a link for each, which add up.
    """
    means, fractions = [], []
    for first, *others in ([members[place] for place in family] for family in families_of(members)):
        # Averaging the differences from one member makes the mean of equal values exact.
        moves = sum(genes.table - first.table for genes in others)
        means.append(first.with_table(first.table + moves / (1 + len(others))))
        fractions.append((1 + len(others)) / len(members))
    if len(means) == 1:
        return means[0]
    k = members[0].k
    table = _side_by_side(means, fractions)
    in_root = table[:, NODE] == FIRST_ROOT
    constants = table[in_root & (table[:, CHILD] == NO_CHILD)]
    table = np.concatenate(
        (_summed(constants, k)[0], table[~in_root | (table[:, CHILD] != NO_CHILD)])
    )
    table = table[np.lexsort((table[:, ELEMENT], table[:, NODE]))]
    tree = _as_tree(table, k, feed_forward) if repeats_cells(table, k) else None
    return Genes(k, table if tree is None else tree)


def repeats_cells(table: Floats, k: int) -> bool:
    """Whether a cell has several rows, as only a center's can."""
    return not np.diff(_cells(table, k)).all()


def _side_by_side(members: Sequence[Genes], fractions: Sequence[float]) -> Floats:
    """The members' scaled root rows under one root, and their other nodes renumbered."""
    table = np.concatenate([genes.table for genes in members])
    owners = np.repeat(np.arange(len(members)), [len(genes.table) for genes in members])
    in_root = table[:, NODE] == np.array([genes.root for genes in members])[owners]
    linked = table[:, CHILD] != NO_CHILD
    nested = np.unique(table[linked, CHILD])
    firsts = owners * len(nested) + FIRST_ROOT + 1
    table[:, NODE] = np.where(in_root, FIRST_ROOT, firsts + np.searchsorted(nested, table[:, NODE]))
    table[linked, CHILD] = firsts[linked] + np.searchsorted(nested, table[linked, CHILD])
    table[in_root, WEIGHT] *= np.array(fractions)[owners[in_root]]
    return table


def _cells(rows: Floats, k: int) -> Ints:
    return (rows[:, NODE] * k * k + rows[:, ELEMENT]).astype(np.int64)


def _summed(rows: Floats, k: int) -> tuple[Floats, Ints]:
    """A constant for each distinct cell, with the mean step size, and where each row went."""
    cells, places = np.unique(_cells(rows, k), return_inverse=True)
    summed = np.zeros((len(cells), COLUMNS))
    summed[:, NODE], summed[:, ELEMENT] = np.divmod(cells, k * k)
    summed[:, CHILD] = NO_CHILD
    summed[:, WEIGHT] = np.bincount(places, rows[:, WEIGHT])
    summed[:, STEP] = np.bincount(places, rows[:, STEP]) / np.bincount(places)
    return summed, places


def _as_tree(table: Floats, k: int, feed_forward: bool) -> Floats | None:
    """The same matrix with no cell repeated, or None if that is large or would not be exact."""
    # To be added to a link, a constant becomes a link to an extra node that expands as a 1 does.
    uniform_id = table[:, (NODE, CHILD)].max() + 1
    one = np.array([uniform_id, 0, NO_CHILD, 1.0, table[:, STEP].mean(), 0.0])
    genes = np.concatenate((table, split_constant(one, k)))
    nodes = genes[:, NODE].copy()

    room, work = max(len(table), SMALL_TREE), len(table) + MAX_MERGED_ROWS
    rows = table[table[:, NODE] == FIRST_ROOT]
    sides = np.full(FIRST_ROOT + 1, side_of_root(feed_forward))  # of the diagonal, by node id
    levels = []
    while len(rows):
        cells, places = _summed(rows, k)
        is_link = rows[:, CHILD] != NO_CHILD
        linked = np.bincount(places, is_link) > 0
        row, column = np.divmod(cells[:, ELEMENT].astype(int), k)
        side = side_of_diagonal(sides[cells[:, NODE].astype(int)], row, column, linked)
        if ((side == ON)[places] & ~is_link).any():
            return None  # a constant on the diagonal never counts, but part of a split one would
        cells[linked, CHILD] = len(sides) + np.arange(linked.sum())
        cells[linked, WEIGHT] = 1.0
        sides = np.append(sides, side[linked])
        levels.append(cells)

        descends = linked[places]
        parents, targets = rows[descends], cells[places[descends], CHILD]
        children = np.where(is_link[descends], parents[:, CHILD], uniform_id)
        sizes = np.searchsorted(nodes, children, "right") - np.searchsorted(nodes, children)
        room, work = room - len(cells), work - sizes.sum()
        if min(room - linked.sum(), work) < 0:
            return None
        found, owners = rows_of(genes, children)
        rows = genes[found]
        rows[:, NODE] = targets[owners]
        rows[:, WEIGHT] *= parents[owners, WEIGHT]
    return np.concatenate(levels)

"""The mean of K2 genomes, as genes."""

from __future__ import annotations

from collections import Counter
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
)

SMALL_TREE = 20_000  # a tree of up to this many rows is kept, even if the members have fewer
MAX_MERGED_ROWS = 2_000_000  # bounds the time that is spent on trying to make a tree
MEMBER_IDS = 2**16  # where members are kept apart, each one's nodes get a range of this many ids


def mean_genes(members: Sequence[Genes], feed_forward: bool) -> Genes:
    """Genes that expand to the mean of the members' matrices.

    The members are merged into one ordinary tree of genes if that is small. Otherwise they are kept
    apart: a cell of the root has a link for each member, and those links add up.
    """
    copies = Counter(genes.table.tobytes() for genes in members)
    distinct = {genes.table.tobytes(): genes for genes in members}
    if len(distinct) == 1:
        return members[0]
    first, links = members[0].table, members[0].table[:, CHILD] != NO_CHILD
    if all(
        np.array_equal(genes.table[:, :WEIGHT], first[:, :WEIGHT])
        and np.array_equal(genes.table[links, WEIGHT], first[links, WEIGHT])
        for genes in distinct.values()
    ):  # only constants differ, and the matrix is linear in those
        moves = sum(genes.table - first for genes in members)
        return members[0].with_table(first + moves / len(members))
    fractions = [copies[contents] / len(members) for contents in distinct]
    k = members[0].k
    table = _side_by_side(list(distinct.values()), fractions)
    in_root = table[:, NODE] == FIRST_ROOT
    constants = table[in_root & (table[:, CHILD] == NO_CHILD)]
    table = np.concatenate(
        (_summed(constants, k)[0], table[~in_root | (table[:, CHILD] != NO_CHILD)])
    )
    table = table[np.lexsort((table[:, ELEMENT], table[:, NODE]))]
    cells = _cells(table, k)
    tree = None if np.diff(cells).all() else _as_tree(table, k, feed_forward)
    return Genes(k, table if tree is None else tree)


def terms_of(genes: Genes) -> list[Genes]:
    """Genes that add up to a center's: its members again if it kept them apart, or else itself."""
    table = genes.table
    in_root, linked = table[:, NODE] == genes.root, table[:, CHILD] != NO_CHILD
    members = np.where(in_root, table[:, CHILD], table[:, NODE]) // MEMBER_IDS
    crosses = linked & (table[:, CHILD] // MEMBER_IDS != members)
    if crosses.any() or np.diff(_cells(table, genes.k)).all():
        return [genes]
    table = table.copy()
    table[:, NODE] = np.where(in_root, -1, table[:, NODE] % MEMBER_IDS)
    table[linked, CHILD] %= MEMBER_IDS
    order = members.argsort(kind="stable")
    parts = np.split(table[order], np.flatnonzero(np.diff(members[order])) + 1)
    return [Genes(genes.k, part, -1) for part in parts]


def _side_by_side(members: Sequence[Genes], fractions: Sequence[float]) -> Floats:
    """The members' scaled root rows under one root, and their other nodes renumbered.

    Each member has a range of ids, in which a node keeps one place, so that `terms_of` can give
    back genes that line up.
    """
    table = np.concatenate([genes.table for genes in members])
    owners = np.repeat(np.arange(len(members)), [len(genes.table) for genes in members])
    in_root = table[:, NODE] == np.array([genes.root for genes in members])[owners]
    linked = table[:, CHILD] != NO_CHILD
    nested = np.unique(table[linked, CHILD])
    span = max(MEMBER_IDS, len(nested) + 2)
    firsts = owners * span + FIRST_ROOT + 1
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

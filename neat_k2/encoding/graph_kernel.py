"""The graph of a gene table, as the arrays that other kernels walk."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import CHILD, ELEMENT, NODE, Floats, Ints
from neat_k2.jit import helper

# The columns of a table of *places*, which has a row for each row of the genes: the LEVEL of its
# cell, or 0 if the root cannot reach it; its SOURCE and TARGET cells of the substrate, on one
# longest path from the root; and for a link to a node that has rows, how many links lead there.
LEVEL, SOURCE, TARGET, CHILD_USES = range(4)


@helper
def first_row(table: Floats, count: int, node: float, element: float) -> int:
    """The first of the table's `count` rows that is not before this cell."""
    low, high = 0, count
    while low < high:
        middle = (low + high) >> 1
        if table[middle, NODE] < node or (
            table[middle, NODE] == node and table[middle, ELEMENT] < element
        ):
            low = middle + 1
        else:
            high = middle
    return low


@helper
def number_nodes(table: Floats, count: int) -> tuple[int, Ints, Ints]:
    """Number the nodes that have rows, from 0 for the root.

    Returns how many there are, and each row's node and child. The child is -1 for a constant, and
    the number of nodes for an empty child.
    """
    owners = np.empty(count, np.int64)
    children = np.empty(count, np.int64)
    ids = np.empty(count)
    nodes = 0
    for row in range(count):
        if row == 0 or table[row, NODE] != table[row - 1, NODE]:
            ids[nodes] = table[row, NODE]
            nodes += 1
        owners[row] = nodes - 1
    found = 0
    for row in range(count):
        child = table[row, CHILD]
        children[row] = -1
        if child < 0:
            continue
        # A link's child is nearly always the last link's, or the node after it.
        if found + 1 < nodes and ids[found + 1] == child:
            found += 1
        elif ids[found] != child:
            found, high = 0, nodes - 1
            while found < high:
                middle = (found + high) >> 1
                found, high = (middle + 1, high) if ids[middle] < child else (found, middle)
        children[row] = found if ids[found] == child else nodes
    return nodes, owners, children


@helper
def locate_rows(table: Floats, count: int, bits: int) -> Ints:
    """The places of the table's first `count` rows."""
    nodes, owners, children = number_nodes(table, count)
    places = np.zeros((nodes + 1, 4), np.int64)
    places[0, LEVEL] = 1
    rows = np.empty((count, 4), np.int64)
    changed = True
    while changed:
        changed = False
        for node in range(nodes + 1):
            places[node, CHILD_USES] = 0
        for row in range(count):
            node, child, element = owners[row], children[row], int(table[row, ELEMENT])
            level = rows[row, LEVEL] = places[node, LEVEL]
            rows[row, SOURCE] = places[node, SOURCE] << bits | element >> bits
            rows[row, TARGET] = places[node, TARGET] << bits | element & (1 << bits) - 1
            if child >= 0 and level > 0:
                places[child, CHILD_USES] += 1
                if places[child, LEVEL] <= level:
                    places[child, LEVEL] = level + 1
                    places[child, SOURCE] = rows[row, SOURCE]
                    places[child, TARGET] = rows[row, TARGET]
                    changed = changed or child < node
    for row in range(count):
        child = children[row]
        rows[row, CHILD_USES] = places[child, CHILD_USES] if 0 <= child < nodes else 0
    return rows

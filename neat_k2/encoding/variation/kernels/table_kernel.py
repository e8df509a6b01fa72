"""Edits to the first `count` rows of a gene table that has room to grow."""

from __future__ import annotations

from neat_k2.encoding import genes
from neat_k2.encoding.genes import CHILD, COLUMNS, DORMANT, ELEMENT, NO_CHILD, NODE, Floats
from neat_k2.jit import helper

# A cell with this step is dropped after the mutations, with any node that only it led to.
REMOVED = -1.0
_child_id = helper(genes.child_id)


@helper
def insert_rows(table: Floats, count: int, start: int, stop: int, node: float) -> int:
    """Open the rows from `start` up to `stop` as constants of a node, and return the new count."""
    for row in range(count - 1, start - 1, -1):
        for column in range(COLUMNS):
            table[row + stop - start, column] = table[row, column]
    for row in range(start, stop):
        table[row, NODE], table[row, CHILD], table[row, DORMANT] = node, NO_CHILD, 0.0
    return count + stop - start


@helper
def new_id(table: Floats, count: int, root: int, row: int, bits: int) -> float:
    """An unused id for a new child of this row's cell."""
    node = float(_child_id(root, int(table[row, NODE]), int(table[row, ELEMENT]), 1 << bits))
    taken = True
    while taken:
        taken = False
        for other in range(count):
            if table[other, NODE] == node or table[other, CHILD] == node:
                node, taken = node + 1.0, True
    return node

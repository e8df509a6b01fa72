"""Turn the rows of K2 tables into columns, reading each table from memory once."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding.genes import (
    CHILD,
    DORMANT,
    ELEMENT,
    NO_CHILD,
    NODE,
    STEP,
    WEIGHT,
    Floats,
    Ints,
)
from neat_k2.jit import kernel


@kernel
def append(table: Floats, values: Floats, starts: Ints, counts: Ints, seen: Ints) -> int:
    """Add each column of a table to a row of `values`, which holds `counts` so far.

    Nodes, children and dormant constants go in as runs, from the rows in `starts`. `seen` is a hash
    table, longer than any table and zeros at first. Returns the number of distinct children.
    """
    first, first_link = counts[WEIGHT], counts[CHILD]
    # Unsigned, so that no index is checked for counting from the end.
    cell, nodes, links = np.uint64(first), np.uint64(counts[NODE]), np.uint64(first_link)
    node = child = dormant = math.nan
    for row in range(len(table)):
        values[ELEMENT, cell], values[WEIGHT, cell] = table[row, ELEMENT], table[row, WEIGHT]
        values[STEP, cell] = table[row, STEP]
        # Written every time and kept only if new, which spares the processor a guess.
        values[NODE, nodes], starts[NODE, nodes] = table[row, NODE], cell
        values[CHILD, links], starts[CHILD, links] = table[row, CHILD], cell
        nodes += np.uint64(table[row, NODE] != node)
        links += np.uint64(table[row, CHILD] != child)
        node, child, under = table[row, NODE], table[row, CHILD], table[row, DORMANT]
        if under != dormant or math.copysign(1.0, under) != math.copysign(1.0, dormant):
            values[DORMANT, counts[DORMANT]], starts[DORMANT, counts[DORMANT]] = under, cell
            counts[DORMANT] += 1
        cell, dormant = cell + np.uint64(1), under
    counts[ELEMENT] = counts[WEIGHT] = counts[STEP] = cell
    counts[NODE], counts[CHILD] = nodes, links

    children, stamp = 0, first + 1 << 32  # lesser entries are an earlier table's, so count as free
    for run in range(first_link, counts[CHILD]):
        below = int(values[CHILD, run])
        if below != NO_CHILD:
            bucket = below * 0x2545F4914F6CDD1D >> 32 & len(seen) - 1
            while seen[bucket] >= stamp and seen[bucket] != stamp + below:
                bucket = bucket + 1 & len(seen) - 1
            children += seen[bucket] < stamp
            seen[bucket] = stamp + below
    return children

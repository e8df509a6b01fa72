"""Kernels that turn K2 genes into a forest, and add up its trees.

`forest.py` describes the arrays. A kernel that runs out of room returns 0 and is called again.
"""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import CHILD, ELEMENT, NO_CHILD, NODE, WEIGHT, Floats, Ints
from neat_k2.jit import kernel
from neat_k2.measures.forest import (
    BELOW,
    DRIVEN,
    EXPANDED,
    FREE,
    LINK,
    MEAN,
    NORM,
    PLACE,
    REPEATED_CELL,
    ROOT_STATE,
    SHARED,
    SILENT,
    VALUE,
    Ints32,
)

# What makes a block: its gene, which of its rows count, which of its columns are driven, whether
# it lies on the diagonal, and its level. EARLIER is the last block made from the same gene.
GENE, ROWS, COLUMNS, DIAGONAL, LEVEL, EARLIER = range(6)
# A gene is known by its first row, or is one of these.
UNIFORM, EMPTY = -1, -2


@kernel
def find_children(table: Floats, ends: Ints, slots: Ints, genes: Ints32) -> int:
    """Write the gene that each row links to, and count the genomes' distinct children.

    `slots` is a zeroed hash table of (genome's end, node id, gene), over twice any genome's size.
    """
    first = distinct = 0
    for end in ends:
        for column in range(NODE, CHILD + 1, CHILD - NODE):
            last, slot = float(NO_CHILD), 0
            for row in range(first, end):
                node = table[row, column]
                if node != last and node != NO_CHILD:
                    last, name = node, int(node)
                    slot = name * 2654435761 >> 16 & len(slots) - 1
                    while slots[slot, 0] == end and slots[slot, 1] >> 1 != name:
                        slot = slot + 1 & len(slots) - 1
                    if slots[slot, 0] != end:
                        slots[slot, 0], slots[slot, 1] = end, name << 1
                        slots[slot, 2] = row if column == NODE else EMPTY
                    if column == CHILD:  # the lowest bit marks a node that has been counted
                        distinct += 1 - (slots[slot, 1] & 1)
                        slots[slot, 1] |= 1
                genes[row] = UNIFORM if node == NO_CHILD else slots[slot, 2]
        first = end
    return distinct


@kernel
def express(
    table: Floats,
    genes: Ints32,
    spans: Ints,
    states: Ints,
    bits: int,
    feed_forward: bool,
    root_blocks: Ints32,
    starts: Ints,
    places: Ints32,
    amounts: Floats,
    facts: Floats,
) -> int:
    """Make a block for each gene and each way in which the substrate masks it.

    `spans` holds each genome's first row, the row after its root, and the row after its last.
    The first is replaced by the genome's count of cells. `root_blocks` starts as zeros, and its
    rows below the root serve to hold each gene's latest block.
    """
    k = 1 << bits
    blocks = np.empty((len(facts), 6), np.int64)
    count, cell = 1, 0
    for genome in range(len(spans)):
        first, last, end = spans[genome, 0], spans[genome, 1], spans[genome, 2]
        root_blocks[UNIFORM] = 0
        # The root takes the place of block 0 while it is read.
        block, first_block, following = 0, count, count
        rows = ROOT_STATE if feed_forward else DRIVEN
        columns, diagonal, level = ROOT_STATE, feed_forward, 1
        while True:
            if cell + last - first > len(places):
                return 0
            previous = -1
            for row in range(first, last):
                element, gene, weight = row + k * k, UNIFORM, 1 / k
                if row >= 0:
                    element, gene, weight = int(table[row, ELEMENT]), genes[row], table[row, WEIGHT]
                source, target = element >> bits, element & (k - 1)
                sub_rows = DRIVEN if diagonal and source < target else states[rows, source]
                sub_columns = states[columns, target]
                on_diagonal = diagonal and source == target and gene != UNIFORM
                child = 0
                if gene == EMPTY or sub_columns == DRIVEN or (sub_rows == FREE and not on_diagonal):
                    child = SILENT
                elif gene != UNIFORM or sub_rows != DRIVEN or sub_columns != FREE:
                    child = root_blocks[gene]
                    while child and not (
                        blocks[child, LEVEL] == level
                        and blocks[child, ROWS] == sub_rows
                        and blocks[child, COLUMNS] == sub_columns
                        and blocks[child, DIAGONAL] == on_diagonal
                    ):
                        child = blocks[child, EARLIER] if blocks[child, LEVEL] == level else 0
                    if child:
                        facts[child, SHARED] = 1.0
                    elif count == len(facts):
                        return 0
                    else:
                        child, count = count, count + 1
                        blocks[child, GENE], blocks[child, EARLIER] = gene, root_blocks[gene]
                        blocks[child, ROWS], blocks[child, COLUMNS] = sub_rows, sub_columns
                        blocks[child, DIAGONAL], blocks[child, LEVEL] = on_diagonal, level
                        root_blocks[gene], facts[child, SHARED] = child, facts[block, SHARED]
                if block == 0:
                    root_blocks[row] = child
                elif element == previous:
                    return REPEATED_CELL
                elif child != SILENT:
                    places[cell, PLACE], places[cell, BELOW] = element, child
                    amounts[cell, VALUE], amounts[cell, LINK] = weight, weight if child else 0.0
                    cell += 1
                previous = element
            starts[following] = cell
            if following == count:
                break
            block, following = following, following + 1
            rows, columns = blocks[block, ROWS], blocks[block, COLUMNS]
            diagonal, level = blocks[block, DIAGONAL] != 0, blocks[block, LEVEL] + 1
            first = last = blocks[block, GENE]
            if first == UNIFORM:
                first, last = -k * k, 0
            else:
                while last < end and table[last, NODE] == table[first, NODE]:
                    last += 1

        for block in range(count - 1, first_block - 1, -1):
            total = norm = expanded = 0.0
            for own in range(starts[block], starts[block + 1]):
                child = places[own, BELOW]
                if child:
                    amounts[own, VALUE] *= facts[child, MEAN]
                    norm += amounts[own, LINK] * amounts[own, LINK] * facts[child, NORM]
                total += amounts[own, VALUE]
                norm += amounts[own, VALUE] * amounts[own, VALUE]
                expanded += 1 + facts[child, EXPANDED]
            mean = total / k
            facts[block, MEAN], facts[block, NORM] = mean, norm - mean * mean
            facts[block, EXPANDED] = expanded
        spans[genome, 0] = cell - starts[first_block]
    return count


@kernel
def merge(
    starts: Ints,
    places: Ints32,
    amounts: Floats,
    blocks: Ints,
    weights: Floats,
    trees: Ints,
    values: Floats,
    children: Ints32,
) -> int:
    """Add each weighted block, fully expanded, to the dense tree whose number is in `trees`."""
    count = trees[-1] + 1
    pending = np.empty((len(values), 2), np.int64)
    factors = np.empty(len(values), np.float64)
    for link in range(len(blocks)):
        pending[0, 0], pending[0, 1], factors[0] = blocks[link], trees[link], weights[link]
        waiting = 1
        while waiting:
            waiting -= 1
            block, tree, factor = pending[waiting, 0], pending[waiting, 1], factors[waiting]
            for cell in range(starts[block], starts[block + 1]):
                element = places[cell, PLACE]
                values[tree, element] += factor * amounts[cell, VALUE]
                if places[cell, BELOW]:
                    if not children[tree, element]:
                        if count == len(values):
                            return 0
                        children[tree, element], count = count, count + 1
                    pending[waiting, 0] = places[cell, BELOW]
                    pending[waiting, 1] = children[tree, element]
                    factors[waiting] = factor * amounts[cell, LINK]
                    waiting += 1
    return int(count)

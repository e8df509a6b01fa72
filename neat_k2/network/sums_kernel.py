"""Compiling K2 genes, part one: find the sums that the outputs need, without building the matrix.

Each is an *item*, which is found once and then reused, however many others ask for it:

- an OUTPUT, which reads one neuron;
- a NEURON, which stands for a whole uniform block;
- the MEAN of a block of sources, which is what a constant weighs;
- a node gene's term: what it gives to one target neuron when it lies over one block of sources.
"""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.expansion import ABOVE, BELOW, ON, side_of_diagonal
from neat_k2.encoding.genes import CODE_BITS, ELEMENT, WEIGHT, Floats, Ints
from neat_k2.encoding.graph_kernel import number_nodes
from neat_k2.jit import helper, inlined, signed
from neat_k2.network import blocks_kernel as b
from neat_k2.network.program import Indices

# An item's KIND is its node's number, or one of these. TARGET holds the digits of the target's code
# that are still to be read. Its edges stop at END, and USES counts the edges that lead to it.
MEAN, NEURON, OUTPUT = -1, -2, -3
KIND, BLOCK, TARGET, SIDE, END, USES, FUNCTION, NAME = range(8)
# An edge's SOURCE is an item, or -1 less the slot of an input or the bias. Its weight is a factor
# times the constant in row GENE of the table, counted from 1; GENE is 0 where it has none.
SOURCE, GENE = range(2)

_side_of_diagonal = inlined(side_of_diagonal)


@helper
def _index_columns(table: Floats, bits: int) -> tuple[Ints, Ints, Ints]:
    """Sort the cells by node and column. Returns each column's start, the cells as (row, child,
    table row), and for each node a mask of the target's digits that it can tell apart."""
    k, count = 1 << bits, len(table)
    nodes, owners, children = number_nodes(table, count)
    starts, masks = np.empty((nodes + 1) * k + 2, np.int64), np.empty(nodes + 1, np.int64)
    for column in range(len(starts)):  # np.zeros is slow to compile
        starts[column] = 0
    for node in range(len(masks)):
        masks[node] = 0
    for row in range(count):
        starts[owners[row] * k + (signed(table[row, ELEMENT]) & k - 1) + 2] += 1
    for column in range(2, len(starts)):
        starts[column] += starts[column - 1]
    cells = np.empty((count, 3), np.int64)
    for row in range(count):
        element = signed(table[row, ELEMENT])
        column = owners[row] * k + (element & k - 1) + 1
        cell = starts[column]
        starts[column] += 1
        cells[cell, 0], cells[cell, 1], cells[cell, 2] = element >> bits, children[row], row
    changed = True
    while changed:
        changed = False
        for row in range(count - 1, -1, -1):
            mask = k - 1 << CODE_BITS - bits
            if children[row] >= 0:
                mask |= masks[children[row]] >> bits
            if mask > masks[owners[row]]:
                masks[owners[row]], changed = mask, True
    return starts, cells, masks


@inlined
def _find(items: Ints, buckets: Indices, new: int) -> int:
    """The first item that equals the one written at `new`, by a hash table of items."""
    key = items[new, KIND] << 34 ^ items[new, BLOCK] << 2 ^ items[new, SIDE] + 1
    target = items[new, TARGET]
    mixed = key * 0x2545F4914F6CDD1D ^ (target ^ target >> 31) * 0x1B873593CC9E2D51
    bucket = (mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D >> 32
    while True:
        bucket = bucket + 1 & len(buckets) - 1
        item = signed(buckets[bucket])
        if item == 0:
            buckets[bucket] = new
            return new
        differs = 0
        for column in range(END):
            differs |= items[item, column] ^ items[new, column]
        if differs == 0:
            return item


@helper
def find_sums(
    table: Floats,
    driven: Ints,
    marks: Ints,
    output_codes: Ints,
    bits: int,
    feed_forward: bool,
    capacity: int,
) -> tuple[int, Ints, Ints, Floats]:
    """Returns the number of items, the items (outputs first), their edges and the edges' factors.

    There is room for `capacity` items, a power of two that is more than the outputs. The number is
    0 if that was too few.
    """
    k, top_digit = 1 << bits, CODE_BITS - bits
    starts, cells, masks = _index_columns(table, bits)
    blocks, lists = b.start_blocks(capacity // 2 + k + 2, len(masks), len(driven), len(marks))
    items = np.empty((capacity, NAME + 1), np.int64)
    buckets = np.empty(2 * capacity, np.uint32)
    for bucket in range(len(buckets)):
        buckets[bucket] = 0
    edges = np.empty((4 * capacity, 2), np.int64)
    factors = np.empty(len(edges))
    count, item, edge = len(output_codes), 0, 0
    for output in range(count):
        items[output, KIND], items[output, BLOCK] = OUTPUT, b.ROOT
        items[output, TARGET], items[output, SIDE] = output_codes[output], ABOVE

    while item < count:
        start = items[item, KIND], items[item, BLOCK], items[item, TARGET], items[item, SIDE]
        kind, block, target, side = start
        items[item, FUNCTION], items[item, NAME] = blocks[block, b.FUNCTION], 0
        first, last = 0, k if kind == MEAN else 1
        if kind == NEURON:  # it sums the root's term, over all sources
            target, shift = blocks[block, b.CODE], CODE_BITS - blocks[block, b.LEVEL] * bits
            items[item, NAME] = (target | 1 << CODE_BITS) >> shift
            kind = len(masks) - 1 if block == b.UNFED else 0  # the last node is empty
            start = kind, signed(b.ROOT), target, signed(ON if feed_forward else ABOVE)
        if kind >= 0:
            column = kind * k + (target >> top_digit)
            first, last = starts[column], starts[column + 1]
        if count + last - first > capacity or edge + last - first > len(edges) or lists[b.IS_FULL]:
            return 0, items, edges, factors

        for cell in range(first, last):
            kind, block, target, side = start
            factor, gene, choices = 1.0, 0, 1
            # Go down a level at a time, for as long as there is only one way to go.
            while choices == 1:
                column = target >> top_digit
                target = target << bits & (1 << CODE_BITS) - 1
                if kind == OUTPUT:
                    part = column
                elif kind == MEAN:
                    part, factor = cell, 1.0 / k
                else:
                    part, kind, row = cells[cell, 0], cells[cell, 1], cells[cell, 2]
                    side = _side_of_diagonal(side, part, column, kind >= 0)
                    if kind >= 0:
                        factor, target = factor * table[row, WEIGHT], target & masks[kind]
                    else:
                        gene = row + 1
                if blocks[block, b.PARTS] == b.UNOPENED:
                    b.divide(block, blocks, lists, starts, cells, driven, marks, bits)
                if blocks[block, b.PARTS] >= 0:
                    block = blocks[block, b.PARTS] + part
                if side == BELOW and blocks[block, b.PIN] == blocks[block, b.PIN_END]:
                    choices = 0
                elif kind >= 0:
                    column = kind * k + (target >> top_digit)
                    cell, choices = starts[column], starts[column + 1] - starts[column]
                elif kind == MEAN or blocks[block, b.PARTS] == b.UNIFORM:
                    choices, target = k, 0
            if choices == 0:
                continue

            if kind < 0 and blocks[block, b.PARTS] == b.DRIVEN:
                source = -1 - driven[blocks[block, b.PIN], 2]
            else:
                if kind < 0 and blocks[block, b.PARTS] == b.UNIFORM:
                    kind = NEURON
                    if not blocks[block, b.FED] and blocks[block, b.FUNCTION] == b.UNMARKED:
                        block = b.UNFED
                items[count, KIND], items[count, BLOCK], items[count, TARGET] = kind, block, target
                items[count, SIDE], items[count, USES] = side, 0
                source = _find(items, buckets, count)
                count += source == count
                items[source, USES] += 1
            edges[edge, SOURCE], edges[edge, GENE], factors[edge] = source, gene, factor
            edge += 1
        items[item, END] = edge
        item += 1
    return 0 if lists[b.IS_FULL] else count, items, edges, factors

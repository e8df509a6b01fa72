"""Compiling K2 genes, part one: find the sums that the outputs need.

The matrix of weights may be far too large to build. So this starts from the outputs, and follows
the genes back to the inputs by the rules of `encoding/expansion.py`. Each value that it meets is an
*item*, which is listed once however many others use it. An item is one of these:

- an OUTPUT, which reads one neuron;
- a NEURON, which stands for all those of a block that cannot differ;
- the MEAN of a block of sources, which is what a constant multiplies;
- a node gene's term: what it adds to one target neuron from one block of sources.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from neat_k2.encoding.expansion import ABOVE, BELOW, side_of_diagonal, side_of_root
from neat_k2.encoding.genes import CODE_BITS, ELEMENT, WEIGHT, Floats, Ints
from neat_k2.encoding.graph_kernel import number_nodes
from neat_k2.jit import helper, inlined, kernel, signed
from neat_k2.network import blocks_kernel as b
from neat_k2.network.program import Indices

# An item's kind is its node's number, or one of these.
MEAN, NEURON, OUTPUT = -1, -2, -3
# Two numbers identify an item. KEY packs its kind, its block and its side of the diagonal. TARGET
# has the digits of the target's code that are still to be read, or for a neuron its name.
KEY, TARGET = range(2)
# The facts about an item: where its edges END, how many edges lead to it, and a neuron's FUNCTION.
END, USES, FUNCTION = range(3)
NOT_A_NEURON = -2
# An edge's SOURCE is an item, or for an input or the bias -1 - slot. Its weight is in a ROW
# of the table, or is 1 / k for a part of a mean.
SOURCE, ROW = range(2)
PART_OF_MEAN = -1

Smalls = NDArray[np.int32]
_side_of_diagonal, _side_of_root = inlined(side_of_diagonal), inlined(side_of_root)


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
def _key(kind: int, block: int, side: int) -> int:
    return kind << 34 | block << 2 | side - BELOW


@inlined
def _find(items: Ints, buckets: Indices, key: int, target: int, new: int) -> int:
    """The item with this key and target, from a hash table. If there is none, it becomes `new`."""
    mixed = key * 0x2545F4914F6CDD1D ^ (target ^ target >> 31) * 0x1B873593CC9E2D51
    bucket = (mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D >> 32
    while True:
        bucket = bucket + 1 & len(buckets) - 1
        item = signed(buckets[bucket])
        if item == 0:
            buckets[bucket], items[new, KEY], items[new, TARGET] = new, key, target
            return new
        if items[item, KEY] == key and items[item, TARGET] == target:
            return item


@kernel
def find_sums(
    table: Floats,
    driven: Ints,
    marks: Ints,
    output_codes: Ints,
    bits: int,
    feed_forward: bool,
    capacity: int,
) -> tuple[int, Ints, Smalls, Smalls]:
    """Returns the number of items, the items (outputs first), their facts, and their edges.

    There is room for the outputs and `capacity` more, a power of two. If that is too few, the
    number is 0.
    """
    k, top_digit, count = 1 << bits, CODE_BITS - bits, len(output_codes)
    starts, cells, masks = _index_columns(table, bits)
    blocks, lists = b.start_blocks(capacity // 2 + k + 2, len(masks), len(driven), len(marks))
    items, buckets = np.empty((count + capacity, 2), np.int64), np.empty(2 * capacity, np.uint32)
    facts = np.empty((len(items), 3), np.int32)
    edges = np.empty((count + 4 * capacity, 2), np.int32)
    for bucket in range(len(buckets)):
        buckets[bucket] = 0
    for output in range(count):
        items[output, KEY] = _key(signed(OUTPUT), signed(b.ROOT), signed(ABOVE))
        items[output, TARGET] = output_codes[output]

    item, edge, root_side = 0, 0, _side_of_root(feed_forward)
    while item < count:
        key, target = items[item, KEY], items[item, TARGET]
        kind, block, side = key >> 34, key >> 2 & 0xFFFFFFFF, (key & 3) + BELOW
        facts[item, FUNCTION] = blocks[block, b.FUNCTION] if kind == NEURON else NOT_A_NEURON
        first, last = 0, k if kind == MEAN else 1
        if kind == NEURON:  # it sums the root's term, over all sources
            kind = len(masks) - 1 if block == b.UNFED else 0  # the last node is empty
            block, target, side = signed(b.ROOT), blocks[block, b.CODE], root_side
        if kind >= 0:
            column = kind * k + (target >> top_digit)
            first, last = starts[column], starts[column + 1]
        is_full = count + last - first > len(items) or edge + last - first > len(edges)
        if is_full or lists[b.IS_FULL]:
            return 0, items, facts, edges

        start = kind, block, target, side
        for cell in range(first, last):
            kind, block, target, side = start
            row, choices = PART_OF_MEAN, 1
            # A chain of lone links of weight 1 needs no items, so go straight to its end.
            while choices == 1:
                column = target >> top_digit
                part = column if kind == OUTPUT else cell
                target = target << bits & (1 << CODE_BITS) - 1
                if kind >= 0:
                    part, kind, row = cells[cell, 0], cells[cell, 1], cells[cell, 2]
                    side = _side_of_diagonal(side, part, column, kind >= 0)
                if blocks[block, b.PARTS] == b.UNOPENED:
                    b.divide(block, blocks, lists, starts, cells, driven, marks, bits)
                if blocks[block, b.PARTS] >= 0:
                    block = blocks[block, b.PARTS] + part
                if side == BELOW and blocks[block, b.PIN] == blocks[block, b.PIN_END]:
                    choices = 0
                elif kind >= 0:
                    target &= masks[kind]
                    column = kind * k + (target >> top_digit)
                    cell, choices = starts[column], starts[column + 1] - starts[column]
                    if table[row, WEIGHT] != 1.0:
                        break
                elif kind == MEAN or blocks[block, b.PARTS] == b.UNIFORM:
                    choices, target = k, 0
            if choices == 0:
                continue

            if kind < 0 and blocks[block, b.PARTS] == b.DRIVEN:
                source = -1 - driven[blocks[block, b.PIN], 2]
            else:
                if kind < 0 and blocks[block, b.PARTS] == b.UNIFORM:
                    if not blocks[block, b.FED] and blocks[block, b.FUNCTION] == b.UNMARKED:
                        block = b.UNFED
                    shift = CODE_BITS - blocks[block, b.LEVEL] * bits
                    kind, target = NEURON, (blocks[block, b.CODE] | 1 << CODE_BITS) >> shift
                facts[count, USES] = 0
                source = _find(items, buckets, _key(kind, block, side), target, count)
                count += source == count
                facts[source, USES] += 1
            edges[edge, SOURCE], edges[edge, ROW] = source, row
            edge += 1
        facts[item, END] = edge
        item += 1
    return 0 if lists[b.IS_FULL] else count, items, facts, edges

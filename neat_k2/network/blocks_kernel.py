"""Divide the substrate into blocks of neurons, only as finely as some genes need.

A *block* is a cell of any level. It is divided into its k parts when it is first needed. But if
nothing can tell its neurons apart, it stays one UNIFORM neuron, or one DRIVEN by an input or the
bias. A *mark* is a cell that has an activation function of its own.
"""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import CODE_BITS, Ints
from neat_k2.jit import helper

# A block's PARTS is its first part, or one of the three states below. FED is whether any weight
# ends in it. Three pairs of columns give what lies within it, as ranges: the rows of `driven`, the
# rows of `marks`, and the entries of `lists` for the node genes whose columns divide it.
CODE, LEVEL, PARTS, FED, FUNCTION, PIN, PIN_END, MARK, MARK_END, NODES, NODES_END = range(11)
UNOPENED, DRIVEN, UNIFORM = -1, -2, -3
ROOT, UNFED = 0, 1  # UNFED stands for every unmarked neuron that has no incoming weight
UNMARKED = -1

# `lists` starts with these counters. Then it holds, for each node, the last block that listed it.
BLOCK_COUNT, LIST_END, IS_FULL, LAST_LISTED = range(4)


@helper
def start_blocks(capacity: int, nodes: int, pins: int, marks: int) -> tuple[Ints, Ints]:
    """The blocks, of which only the root's is in use, and their lists."""
    blocks = np.empty((capacity, NODES_END + 1), np.int64)
    first = LAST_LISTED + nodes
    lists = np.empty(first + 2 * capacity, np.int64)
    for entry in range(first + 1):
        lists[entry] = 0
    lists[BLOCK_COUNT], lists[LIST_END] = 2, first + 1
    for column in range(NODES_END + 1):
        blocks[ROOT, column] = blocks[UNFED, column] = 0
    blocks[ROOT, PARTS], blocks[UNFED, PARTS] = UNOPENED, UNIFORM
    blocks[ROOT, FUNCTION] = blocks[UNFED, FUNCTION] = UNMARKED
    blocks[ROOT, PIN_END], blocks[ROOT, MARK_END] = pins, marks
    blocks[ROOT, NODES], blocks[ROOT, NODES_END] = first, first + 1
    return blocks, lists


@helper
def divide(
    block: int,
    blocks: Ints,
    lists: Ints,
    starts: Ints,
    cells: Ints,
    driven: Ints,
    marks: Ints,
    bits: int,
) -> None:
    """Open a block. With no room left, set IS_FULL and call it UNIFORM, so that walks end safely.

    `driven` has a row (code, level, slot) for each input and the bias, and `marks` a row (code,
    level, function) for each cell with an activation of its own. Both are sorted.
    """
    k, level, first_part = 1 << bits, blocks[block, LEVEL] + 1, lists[BLOCK_COUNT]
    if first_part + k > len(blocks):
        blocks[block, PARTS], lists[IS_FULL] = UNIFORM, 1
        return
    blocks[block, PARTS], lists[BLOCK_COUNT] = first_part, first_part + k
    size = 1 << CODE_BITS - level * bits
    pin, mark, end = blocks[block, PIN], blocks[block, MARK], lists[LIST_END]
    for column in range(k):
        part, code = blocks[first_part + column], blocks[block, CODE] + column * size
        part[CODE], part[LEVEL], part[PIN], part[MARK], part[NODES] = code, level, pin, mark, end
        part[FED], part[FUNCTION] = blocks[block, FED], blocks[block, FUNCTION]
        while pin < blocks[block, PIN_END] and driven[pin, 0] < code + size:
            pin += 1
        while mark < blocks[block, MARK_END] and marks[mark, 0] < code + size:
            if marks[mark, 1] == level:
                part[FUNCTION], part[MARK] = marks[mark, 2], mark + 1
            mark += 1
        for entry in range(blocks[block, NODES], blocks[block, NODES_END]):
            start = lists[entry] * k + column
            for cell in range(starts[start], starts[start + 1]):
                child = cells[cell, 1]
                if child < 0:
                    part[FED] = 1
                elif end == len(lists):
                    lists[IS_FULL] = 1
                elif lists[LAST_LISTED + child] != first_part + column:
                    lists[LAST_LISTED + child], lists[end] = first_part + column, child
                    end += 1
        part[PARTS], part[PIN_END], part[MARK_END], part[NODES_END] = UNOPENED, pin, mark, end
        if pin > part[PIN]:
            if level >= driven[part[PIN], 1]:
                part[PARTS] = DRIVEN
        elif mark == part[MARK] and end == part[NODES]:
            part[PARTS] = UNIFORM
    lists[LIST_END] = end

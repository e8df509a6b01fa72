"""Kernels that lay K2 genomes over one another as a bundle, which `bundle.py` describes.

A kernel that runs out of room returns 0 and is called again.
"""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.expansion import ABOVE, BELOW, ON, side_of_diagonal
from neat_k2.encoding.genes import CHILD, ELEMENT, NODE, STEP, WEIGHT, Floats, Ints
from neat_k2.jit import inlined, kernel
from neat_k2.measures.bundle import (
    CHILD_BLOCK,
    DRIVEN,
    EXPANDED,
    FREE,
    MASK,
    MEAN,
    NO_GENE,
    NORM,
    OWNER,
    PLACE,
    ROOT,
    ROOT_STATE,
    SLOT,
    UNIFORM_GENE,
)

# One node gene can give several blocks, since different weights count in different places. A block
# is set by its gene, the states of its source ROWS and target COLUMNS, whether it lies on the
# DIAGONAL, and its LEVEL. EARLIER is the block last made from the same gene, and LANES use it.
GENE, ROWS, COLUMNS, DIAGONAL, LEVEL, EARLIER, LANES = range(7)
# A slot describes a row of weights: its cell as node · 2¹⁶ + element, the child that it links to,
# the lanes that have it, and the slot that came after it in the last genome.
CELL, TARGET, HOLDERS, NEXT = range(4)
_side = inlined(side_of_diagonal)


@kernel
def overlay(
    table: Floats, root: int, lane: int, count: int, buckets: Ints, slots: Ints, weights: Floats
) -> tuple[int, float]:
    """Put a genome's weights in its lane, adding to the `count` slots any that it needs.

    The root becomes node −1. `buckets` is a hash table of slots, over twice as long as they are.
    Returns the new count, and the sum of the step sizes.
    """
    # Unsigned indices are quicker: numba then need not check whether they are negative.
    last, steps = np.uint64(0), 0.0
    for row in range(len(table)):
        node = -1 if table[row, NODE] == root else int(table[row, NODE])
        cell, child = (node << 16) + int(table[row, ELEMENT]), int(table[row, CHILD])
        # Relatives list the same cells in the same order, which spares most of the hashing.
        slot = np.uint64(slots[last, NEXT])
        if not slot or slots[slot, CELL] != cell or slots[slot, TARGET] != child:
            bucket = (cell * 40503 + child) * 0x2545F4914F6CDD1D >> 32 & len(buckets) - 1
            slot = np.uint64(buckets[bucket])
            while slot and (slots[slot, CELL] != cell or slots[slot, TARGET] != child):
                bucket = bucket + 1 & len(buckets) - 1
                slot = np.uint64(buckets[bucket])
            if not slot:
                if count == len(slots):
                    return 0, 0.0
                slot, count = np.uint64(count), count + 1
                buckets[bucket], slots[slot, CELL], slots[slot, TARGET] = slot, cell, child
                slots[slot, HOLDERS] = slots[slot, NEXT] = 0
                for each in range(weights.shape[1]):
                    weights[slot, each] = 0.0
            slots[last, NEXT] = slot
        slots[slot, HOLDERS] |= 1 << lane
        weights[slot, lane] += table[row, WEIGHT]
        last, steps = slot, steps + table[row, STEP]
    return count, steps


@kernel
def express(
    rows: Ints, states: Ints, bits: int, feed_forward: bool, latest: Ints, starts: Ints, cells: Ints
) -> int:
    """Make a block for each gene, level and way in which the substrate masks it.

    `rows` holds sorted cells with their nodes; a cell links to a gene, which is its node's first
    row. `latest`, each gene's last block, starts as zeros.
    """
    k = 1 << bits
    blocks = np.empty((len(starts), 7), np.int64)
    blocks[ROOT, GENE] = 0 if len(rows) and rows[0, OWNER] == -1 else len(rows)
    blocks[ROOT, ROWS], blocks[ROOT, COLUMNS] = ROOT_STATE if feed_forward else DRIVEN, ROOT_STATE
    blocks[ROOT, DIAGONAL], blocks[ROOT, LEVEL], blocks[ROOT, LANES] = feed_forward, 0, -1
    starts[0] = starts[ROOT] = cell = 0
    block, count = ROOT, ROOT + 1
    while block < count:
        diagonal, level = blocks[block, DIAGONAL] != 0, blocks[block, LEVEL] + 1
        first = last = blocks[block, GENE]
        if first == UNIFORM_GENE:
            first, last = -k * k, 0
        else:
            while last < len(rows) and rows[last, OWNER] == rows[first, OWNER]:
                last += 1
        for row in range(first, last):
            element, gene, slot, mask = row + k * k, UNIFORM_GENE, 0, blocks[block, LANES]
            if row >= 0:
                element, gene, slot = rows[row, PLACE], rows[row, CHILD_BLOCK], rows[row, SLOT]
                mask &= rows[row, MASK]
            source, target = element >> bits, element & (k - 1)
            side = _side(ON if diagonal else BELOW, source, target, gene != UNIFORM_GENE)
            # Above the diagonal every row counts, as if all were driven.
            counted = DRIVEN if side == ABOVE else states[blocks[block, ROWS], source]
            driven = states[blocks[block, COLUMNS], target]
            on_diagonal = side == ON
            if not mask or gene == NO_GENE or driven == DRIVEN:
                continue
            if counted == FREE and not on_diagonal:
                continue
            if cell == len(cells) or count == len(starts) - 1:
                return 0
            child = 0
            if gene != UNIFORM_GENE or counted != DRIVEN or driven != FREE:
                child = latest[gene]
                while child and not (
                    blocks[child, LEVEL] == level
                    and blocks[child, ROWS] == counted
                    and blocks[child, COLUMNS] == driven
                    and blocks[child, DIAGONAL] == on_diagonal
                ):
                    child = blocks[child, EARLIER] if blocks[child, LEVEL] == level else 0
                if not child:
                    child, count = count, count + 1
                    blocks[child, GENE], blocks[child, LEVEL], blocks[child, LANES] = gene, level, 0
                    blocks[child, ROWS], blocks[child, COLUMNS] = counted, driven
                    blocks[child, DIAGONAL], blocks[child, EARLIER] = on_diagonal, latest[gene]
                    latest[gene] = child
                blocks[child, LANES] |= mask
            cells[cell, PLACE], cells[cell, CHILD_BLOCK] = element, child
            cells[cell, SLOT], cells[cell, MASK] = slot, mask
            cell += 1
        block += 1
        starts[block] = cell
    return count


@kernel
def summarise(starts: Ints, cells: Ints, weights: Floats, facts: Floats, k: int) -> None:
    """Fill in every block's facts, children first."""
    width = weights.shape[1]
    for lane in range(width):
        facts[MEAN, 0, lane], facts[NORM, 0, lane], facts[EXPANDED, 0, lane] = 1.0, 1.0, 0.0
    for block in range(len(starts) - 2, 0, -1):
        for lane in range(width):
            facts[MEAN, block, lane] = facts[NORM, block, lane] = facts[EXPANDED, block, lane] = 0.0
        for cell in range(starts[block], starts[block + 1]):
            child, slot, part = cells[cell, CHILD_BLOCK], cells[cell, SLOT], 1 / k
            for lane in range(width):
                facts[MEAN, block, lane] += part * weights[slot, lane] * facts[MEAN, child, lane]
            for lane in range(width):
                weight = weights[slot, lane]
                facts[NORM, block, lane] += weight * weight * facts[NORM, child, lane]
            for lane in range(width):
                held = weights[slot, lane] != 0
                facts[EXPANDED, block, lane] += held * (1.0 + facts[EXPANDED, child, lane])

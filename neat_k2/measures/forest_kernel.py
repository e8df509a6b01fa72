"""Kernels that turn K2 genes into a forest, merge its trees and compare them.

`forest.py` describes the arrays. A kernel that runs out of room returns 0 and is called again.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from neat_k2.encoding.genes import CHILD, ELEMENT, NO_CHILD, NODE, WEIGHT, Floats, Ints
from neat_k2.jit import kernel
from neat_k2.measures.forest import (
    DRIVEN,
    EXPANDED,
    FREE,
    LINKED_NORM,
    MEAN,
    NORM,
    ROOT_STATE,
    SHARED,
    SILENT,
    TWO_LINKS,
)

Children = NDArray[np.int32]

# What makes a block: its gene, which of its rows count, which of its columns are driven, whether
# it lies on the diagonal, and its level. EARLIER is the last block made from the same gene.
GENE, ROWS, COLUMNS, DIAGONAL, LEVEL, EARLIER = range(6)
UNIFORM = -1


@kernel
def express(
    table: Floats,
    starts: Ints,
    states: Ints,
    bits: int,
    feed_forward: bool,
    root_blocks: Ints,
    counts: Ints,
    cells: Floats,
    children: Children,
    facts: Floats,
) -> int:
    """Make a block for each gene and each way in which the substrate masks it.

    `starts` holds each genome's first row, the row after its root, and its last row plus one.
    """
    k = 1 << bits
    blocks = np.empty((len(facts), 6), np.int64)
    latest = np.empty(len(table) + 1, np.int64)
    for row in range(len(latest)):
        latest[row] = 0
    count = 1
    for genome in range(len(starts)):
        end, first_block = starts[genome, 2], count
        latest[UNIFORM] = 0
        # The root takes the place of block 0 while it is read.
        block, following = 0, count
        first, last = starts[genome, 0], starts[genome, 1]
        rows = ROOT_STATE if feed_forward else DRIVEN
        columns, diagonal, level = ROOT_STATE, feed_forward, 0
        named, gene_of_named = -1.0, 0
        while True:
            for row in range(first, last):
                if first < 0:
                    element, name, weight = row + k * k, float(NO_CHILD), 1 / k
                else:
                    element, name = int(table[row, ELEMENT]), table[row, CHILD]
                    weight = table[row, WEIGHT]
                source, target = element >> bits, element & (k - 1)
                sub_rows = DRIVEN if diagonal and source < target else states[rows, source]
                sub_columns = states[columns, target]
                on_diagonal = diagonal and source == target and name != NO_CHILD
                child = 0
                if sub_columns == DRIVEN or (sub_rows == FREE and not on_diagonal):
                    child = SILENT
                elif name != NO_CHILD or sub_rows != DRIVEN or sub_columns != FREE:
                    if name != NO_CHILD and name != named:
                        low, high = starts[genome, 1], end
                        while low < high:
                            middle = (low + high) >> 1
                            if table[middle, NODE] < name:
                                low = middle + 1
                            else:
                                high = middle
                        named = name
                        gene_of_named = low if low < end and table[low, NODE] == name else end
                    gene = UNIFORM if name == NO_CHILD else gene_of_named
                    child = SILENT if gene == end else latest[gene]
                    while child > 0 and not (
                        blocks[child, LEVEL] == level + 1
                        and blocks[child, ROWS] == sub_rows
                        and blocks[child, COLUMNS] == sub_columns
                        and blocks[child, DIAGONAL] == on_diagonal
                    ):
                        child = blocks[child, EARLIER] if blocks[child, LEVEL] > level else 0
                    if child > 0:
                        facts[child, SHARED] = 1.0
                    elif child == 0:
                        if count == len(facts):
                            return 0
                        child, count = count, count + 1
                        blocks[child, GENE], blocks[child, LEVEL] = gene, level + 1
                        blocks[child, ROWS], blocks[child, COLUMNS] = sub_rows, sub_columns
                        blocks[child, DIAGONAL], blocks[child, EARLIER] = on_diagonal, latest[gene]
                        latest[gene], facts[child, SHARED] = child, facts[block, SHARED]
                if block == 0:
                    root_blocks[row] = child
                elif child == 0:
                    cells[block, 0, element] += weight
                elif child > 0:
                    if children[block, element] not in (0, child):
                        return TWO_LINKS
                    children[block, element] = child
                    cells[block, 1, element] += weight
            if following == count:
                break
            block, following = following, following + 1
            rows, columns = blocks[block, ROWS], blocks[block, COLUMNS]
            diagonal, level = blocks[block, DIAGONAL] != 0, blocks[block, LEVEL]
            first = last = blocks[block, GENE]
            if first == UNIFORM:
                first, last = -k * k, 0
            else:
                while last < end and table[last, NODE] == table[first, NODE]:
                    last += 1
        counts[genome] = count - first_block
    return count


@kernel
def summarise(cells: Floats, children: Children, facts: Floats, k: int) -> None:
    """Take each block's mean out of its cells and fill in its facts, children first."""
    for block in range(len(facts) - 1, 0, -1):
        linked, expanded = 0.0, 1.0
        for element in range(k * k):
            child, weight = children[block, element], cells[block, 1, element]
            if child:
                cells[block, 0, element] += weight * facts[child, MEAN]
                if facts[child, NORM] == 0 or weight == 0:
                    children[block, element], cells[block, 1, element] = 0, 0.0
                else:
                    linked += weight * weight * facts[child, NORM]
                    expanded += facts[child, EXPANDED]
        # Counting from the first cell leaves a uniform block with no detail at all.
        anchor, excess, norm = cells[block, 0, 0], 0.0, 0.0
        for element in range(k * k):
            excess += cells[block, 0, element] - anchor
        average = anchor + excess / (k * k)
        for element in range(k * k):
            detail = cells[block, 0, element] - average
            cells[block, 0, element] = detail
            norm += detail * detail
        facts[block, MEAN], facts[block, NORM] = average * k, norm + linked
        facts[block, LINKED_NORM], facts[block, EXPANDED] = linked, expanded


@kernel
def merge(
    cells: Floats,
    children: Children,
    blocks: Ints,
    weights: Floats,
    sums: Ints,
    sum_cells: Floats,
    sum_children: Children,
) -> int:
    """Add each weighted block, fully expanded, to the tree that starts at its place in `sums`."""
    count = sums[-1] + 1
    pending = np.empty((len(sum_cells), 2), np.int64)
    factors = np.empty(len(sum_cells), np.float64)
    for start in range(len(blocks)):
        pending[0, 0], pending[0, 1], factors[0] = blocks[start], sums[start], weights[start]
        waiting = 1
        while waiting:
            waiting -= 1
            block, total, factor = pending[waiting, 0], pending[waiting, 1], factors[waiting]
            for element in range(children.shape[1]):
                sum_cells[total, 0, element] += factor * cells[block, 0, element]
                if children[block, element]:
                    if not sum_children[total, element]:
                        if count == len(sum_cells):
                            return 0
                        sum_children[total, element], sum_cells[total, 1, element] = count, 1.0
                        count += 1
                    pending[waiting, 0] = children[block, element]
                    pending[waiting, 1] = sum_children[total, element]
                    factors[waiting] = factor * cells[block, 1, element]
                    waiting += 1
    return int(count)


@kernel
def compare(
    cells: Floats,
    children: Children,
    facts: Floats,
    links: Ints,
    weights: Floats,
    other_cells: Floats,
    other_children: Children,
    other_facts: Floats,
    other_links: Ints,
    other_weights: Floats,
    totals: Floats,
    room: int,
) -> int:
    """Add to `totals` the weighted squared distances between pairs of blocks.

    A row of `links` is (block, row of totals, first partner, last partner plus one), and a row of
    `other_links` is (block, column of totals). For weights w, v and blocks a, b,
        |wa − vb|² = (w − v)(w|a|² − v|b|²) + wv|a − b|²,
    which subtracts before it squares, so that near clones keep their precision.
    """
    pairs = np.empty((room, 3), np.int64)
    factors = np.empty(room, np.float64)
    latest = np.empty(len(facts), np.int64)
    for block in range(len(facts)):
        latest[block] = 0
    for link in range(len(links)):
        for partner in range(links[link, 2], links[link, 3]):
            pairs[1, 0], pairs[1, 1], factors[1] = links[link, 0], other_links[partner, 0], 1.0
            # Breadth first, so that every path to a pair is summed before the pair is read.
            at, count, total = 1, 2, 0.0
            while at < count:
                a, b, factor = pairs[at, 0], pairs[at, 1], factors[at]
                at, latest[a] = at + 1, 0
                even = odd = 0.0
                for element in range(0, children.shape[1], 2):
                    even += (cells[a, 0, element] - other_cells[b, 0, element]) ** 2
                    odd += (cells[a, 0, element + 1] - other_cells[b, 0, element + 1]) ** 2
                if facts[a, EXPANDED] == 1 or other_facts[b, EXPANDED] == 1:
                    even += facts[a, LINKED_NORM] + other_facts[b, LINKED_NORM]
                else:
                    pair, last_c, last_d = 0, 0, 0
                    for element in range(children.shape[1]):
                        c, d = children[a, element], other_children[b, element]
                        w, v = cells[a, 1, element], other_cells[b, 1, element]
                        odd += (w - v) * (w * facts[c, NORM] - v * other_facts[d, NORM])
                        if c == 0 or d == 0:
                            continue
                        if c != last_c or d != last_d:
                            last_c, last_d = c, d
                            recurs = facts[c, SHARED] != 0 and other_facts[d, SHARED] != 0
                            pair = latest[c] if recurs else 0
                            while pair and pairs[pair, 1] != d:
                                pair = pairs[pair, 2]
                            if pair == 0:
                                if count == room:
                                    return 0
                                pair, count = count, count + 1
                                pairs[pair, 0], pairs[pair, 1], pairs[pair, 2] = c, d, latest[c]
                                factors[pair] = 0.0
                                if recurs:
                                    latest[c] = pair
                        factors[pair] += factor * w * v
                total += factor * (even + odd)
            weight = weights[link] * other_weights[partner]
            totals[links[link, 1], other_links[partner, 1]] += weight * total
    return 1

"""Kernels that make, add up and multiply the blocks that `matrices.py` describes."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.expansion import ABOVE, BELOW, ON, side_of_diagonal
from neat_k2.encoding.genes import CHILD, ELEMENT, NO_CHILD, NODE, Floats, Ints
from neat_k2.encoding.graph_kernel import first_row
from neat_k2.errors import LimitError
from neat_k2.jit import inlined, kernel, signed
from neat_k2.measures.matrices import DRIVEN, FREE, MEAN, NORM, ROOT_STATE, TREE_CELLS, Matrices

MAX_ITEMS = 2**25  # one genome's cells, or one product's pairs of blocks; about 1 GB
TOO_LARGE = "Measuring these genomes would take over 1 GB. Use a smaller k or max_depth."
BUCKETS = 2**16
_side = inlined(side_of_diagonal)


@kernel
def express(
    table: Floats, root: int, one: Floats, states: Ints, bits: int, feed_forward: bool
) -> tuple[Ints, Ints, Ints, Ints]:
    """Make a block for each node gene, level and way in which the substrate masks it.

    Returns how many cells each has, and each cell's element, child and row of the table, or -1 for
    a row of `one`. The root is block 0 here, and a child of 0 marks a constant.
    """
    # A block's name is its level and node, the states of its source rows and target columns, and
    # whether it lies on the diagonal. With it go the node's first row, and that row's last block.
    blocks = [((0, root, ROOT_STATE if feed_forward else DRIVEN, ROOT_STATE, feed_forward), 0, 0)]
    latest, sizes = np.zeros(len(table) + 1, np.int64), []
    elements: list[int] = []
    children, origins = [], []
    for (level, node, rows, columns, diagonal), first, _ in blocks:
        own, before = one if node == NO_CHILD else table, len(elements)
        if before > MAX_ITEMS:
            raise LimitError(TOO_LARGE)
        for row in range(first, len(own)):
            if own[row, NODE] != node:
                break
            element, link = signed(own[row, ELEMENT]), signed(own[row, CHILD])
            source, target = element >> bits, element & (1 << bits) - 1
            side = _side(ON if diagonal else BELOW, source, target, link != NO_CHILD)
            # Above the diagonal every row counts, as if all were driven.
            counted = DRIVEN if side == ABOVE else states[rows, source]
            driven = states[columns, target]
            if driven == DRIVEN or (counted == FREE and side != ON):
                continue
            child = 0
            if link != NO_CHILD or counted != DRIVEN or driven != FREE:
                start = first_row(table, len(table), own[row, CHILD], 0.0)  # 0 for a constant
                name, child = (level + 1, link, counted, driven, side == ON), latest[start]
                while child and blocks[child][0] != name:
                    child = blocks[child][2] if blocks[child][0][0] > level else 0
                if not child:
                    blocks.append((name, start, latest[start]))
                    latest[start] = child = len(blocks) - 1
            elements.append(element)
            children.append(child)
            origins.append(-1 if node == NO_CHILD else row)
        sizes.append(len(elements) - before)
    return np.array(sizes), np.array(elements), np.array(children), np.array(origins)


@kernel
def summarise(starts: Ints, elements: Ints, children: Ints, weights: Floats, k: int) -> Floats:
    """Every block's facts, worked out from the children up."""
    facts = np.empty((3, len(starts) - 1))
    facts[MEAN, 0], facts[NORM, 0], facts[TREE_CELLS, 0] = 1.0, 1.0, 0.0
    for block in range(len(starts) - 2, 0, -1):
        total, norm, size = 0.0, 0.0, float(k * k)
        for cell in range(starts[block], starts[block + 1]):
            child, weight = children[cell], weights[cell]
            total += weight * facts[MEAN, child]
            norm += weight * weight * facts[NORM, child]
            size += facts[TREE_CELLS, child]
        facts[MEAN, block], facts[NORM, block], facts[TREE_CELLS, block] = total / k, norm, size
    return facts


@kernel
def merge(matrices: Matrices, roots: Ints, k: int, most: int) -> tuple[int, Floats, Ints]:
    """Add up roots in a tree with k×k cells a block, until it has over `most` cells.

    Returns how many were added, and each cell's constant and child.
    """
    starts, elements, links, weights, _ = matrices
    constants, children, count = [0.0] * (2 * k * k), [0] * (2 * k * k), 0
    while count < len(roots) and len(constants) <= most:
        waiting = [(roots[count], 1, 1.0)]  # a block, its place in the tree, and its factor
        count += 1
        while waiting:
            block, tree, factor = waiting.pop()
            for cell in range(starts[block], starts[block + 1]):
                place = tree * k * k + elements[cell]
                if not links[cell]:
                    constants[place] += factor * weights[cell]
                    continue
                if not children[place]:
                    children[place] = len(children) // (k * k)
                    for _ in range(k * k):
                        constants.append(0.0)
                        children.append(0)
                waiting.append((links[cell], children[place], factor * weights[cell]))
    return count, np.array(constants), np.array(children)


@kernel
def products(ours: Matrices, roots: Ints, theirs: Matrices, others: Ints) -> Floats:
    """The inner product of each of our `roots` with the sum of their `others`.

    Pairs of blocks are read breadth first. So each is read once, and its factor has by then summed
    the weights of all the paths to it.
    """
    starts, elements, children, weights, facts = ours
    their_starts, their_elements, their_children, their_weights, their_facts = theirs
    # A hash table of the unread pairs. Each pair also names the one before it in its bucket.
    found, buckets = np.zeros(len(roots)), np.zeros(BUCKETS, np.int32)
    for index in range(len(roots)):
        for root in others:
            pairs, factors, total = [(roots[index], root, 0)], [1.0], 0.0
            for number, (block, other, _) in enumerate(pairs):
                if len(pairs) > MAX_ITEMS:
                    raise LimitError(TOO_LARGE)
                buckets[(block * 40503 + other) % BUCKETS] = 0
                first, end = their_starts[other], their_starts[other + 1]
                for cell in range(starts[block], starts[block + 1]):
                    while first < end and their_elements[first] < elements[cell]:
                        first += 1
                    for match in range(first, end):
                        if their_elements[match] != elements[cell]:
                            break
                        a, b = children[cell], their_children[match]
                        weight = factors[number] * weights[cell] * their_weights[match]
                        if not (a and b):  # a constant times a block is that times its mean
                            total += weight * facts[MEAN, a] * their_facts[MEAN, b]
                            continue
                        bucket = (a * 40503 + b) % BUCKETS
                        pair = last = signed(buckets[bucket])
                        while pair and (pairs[pair][0] != a or pairs[pair][1] != b):
                            pair = pairs[pair][2]
                        if pair > number:
                            factors[pair] += weight
                        else:
                            buckets[bucket] = len(pairs)
                            pairs.append((a, b, last))
                            factors.append(weight)
            found[index] += total
    return found

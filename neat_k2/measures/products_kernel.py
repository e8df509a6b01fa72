"""Kernels that add up and multiply the lanes of bundles, which `bundle.py` describes.

Both leave out the means of the root's cells. A kernel that runs out of room returns 0.
Unsigned indices are quicker: numba then need not check whether they are negative.
"""

from __future__ import annotations

from numpy import uint64

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.jit import kernel, summing_kernel
from neat_k2.measures.bundle import CHILD_BLOCK, MASK, MEAN, PLACE, ROOT, SLOT

# A pair of blocks, the lanes in which it occurs, and the pair before it in its hash bucket.
OURS, THEIRS, LANES, EARLIER = range(4)


@summing_kernel
def merge(
    starts: Ints,
    cells: Ints,
    weights: Floats,
    mask: int,
    pairs: Ints,
    factors: Floats,
    constants: Floats,
    children: Ints,
    count: int,
) -> int:
    """Add the lanes in `mask`, times `factors[0]`, to a dense tree that has `count` blocks."""
    width, waiting = weights.shape[1], 1
    block, tree = ROOT, ROOT
    while True:
        for cell in range(starts[block], starts[block + 1]):
            element, slot = uint64(cells[cell, PLACE]), uint64(cells[cell, SLOT])
            child = cells[cell, CHILD_BLOCK]
            if not mask & cells[cell, MASK]:
                continue
            if child:
                if count == len(children) or waiting == len(pairs):
                    return 0
                if not children[tree, element]:
                    children[tree, element], count = count, count + 1
                pairs[waiting, OURS], pairs[waiting, THEIRS] = child, children[tree, element]
                pairs[waiting, LANES] = mask & cells[cell, MASK]
                for lane in range(width):
                    factors[waiting, lane] = factors[0, lane] * weights[slot, lane]
                waiting += 1
            elif block != ROOT:
                total = 0.0
                for lane in range(width):
                    total += factors[0, lane] * weights[slot, lane]
                constants[tree, element] += total
        waiting -= 1
        if not waiting:
            return count
        block, tree, mask = pairs[waiting, OURS], pairs[waiting, THEIRS], pairs[waiting, LANES]
        for lane in range(width):
            factors[0, lane] = factors[waiting, lane]


@kernel
def multiply(
    starts: Ints,
    cells: Ints,
    weights: Floats,
    facts: Floats,
    probe_starts: Ints,
    probe_cells: Ints,
    probe_weights: Floats,
    probe_facts: Floats,
    probe_lanes: Ints,
    buckets: Ints,
    pairs: Ints,
    factors: Floats,
    products: Floats,
) -> int:
    """Add to a row of `products` the inner product of one lane of the probe with each of ours.

    Pairs of blocks are read breadth first, so that a pair's factors have summed the weights of all
    paths to it by then. `buckets`, a hash table of the unread pairs, starts and ends as zeros.
    """
    width, last_bucket = weights.shape[1], len(buckets) - 1
    for row in range(len(probe_lanes)):
        probe = uint64(probe_lanes[row])
        pairs[0, OURS], pairs[0, THEIRS], pairs[0, LANES] = ROOT, ROOT, -1
        for lane in range(width):
            factors[0, lane] = 1.0
        pair, count = 0, 1
        while pair < count:
            block, other, mask = pairs[pair, OURS], pairs[pair, THEIRS], pairs[pair, LANES]
            buckets[block * 40503 + other & last_bucket] = 0
            first, end = uint64(starts[block]), uint64(starts[block + 1])
            for theirs in range(uint64(probe_starts[other]), uint64(probe_starts[other + 1])):
                if not probe_cells[theirs, MASK] >> probe_lanes[row] & 1:
                    continue
                element, below = probe_cells[theirs, PLACE], probe_cells[theirs, CHILD_BLOCK]
                weight = probe_weights[uint64(probe_cells[theirs, SLOT]), probe]
                mean = weight * probe_facts[MEAN, uint64(below), probe] * (1.0 if pair else -1.0)
                while first < end and cells[first, PLACE] < element:
                    first += uint64(1)
                for cell in range(first, end):
                    if cells[cell, PLACE] != element:
                        break
                    child, slot = cells[cell, CHILD_BLOCK], uint64(cells[cell, SLOT])
                    lanes, linked = mask & cells[cell, MASK], child != 0 and below != 0
                    # Below the root, a constant times a block is the constant times its mean.
                    # In the root, the product of two links' means is subtracted instead.
                    if lanes and linked == (pair == 0):
                        for lane in range(width):
                            ours = weights[slot, lane] * facts[MEAN, uint64(child), lane]
                            products[row, lane] += mean * factors[uint64(pair), lane] * ours
                    if lanes and linked:
                        bucket = child * 40503 + below & last_bucket
                        found = buckets[bucket]
                        while found and (
                            pairs[found, OURS] != child or pairs[found, THEIRS] != below
                        ):
                            found = pairs[found, EARLIER]
                        if not found:
                            if count == len(pairs):
                                return 0
                            found, count = count, count + 1
                            pairs[found, OURS], pairs[found, THEIRS] = child, below
                            pairs[found, LANES], pairs[found, EARLIER] = 0, buckets[bucket]
                            buckets[bucket] = found
                            for lane in range(width):
                                factors[found, lane] = 0.0
                        pairs[found, LANES] |= lanes
                        for lane in range(width):
                            factors[found, lane] += (
                                weight * factors[pair, lane] * weights[slot, lane]
                            )
            pair += 1
    return 1

"""Kernels for inner products of blocks: one block with a whole bundle of them at a time.

`bundle.py` describes the arrays. A kernel that runs out of room returns 0 and is called again.
"""

from __future__ import annotations

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.jit import kernel
from neat_k2.measures.forest import BELOW, LINK, MEAN, PLACE, SHARED, VALUE, Ints32

# A joint: the last lane that uses it, whether its blocks are shared, and that lane's queue.
LANE, IS_SHARED, QUEUED = range(3)
# A slot: the next slot of the same cell, and the joint that it links to.
NEXT, JOINT = range(2)
# A pair of a block and a joint, and the block's pair before it.
BLOCK, PARTNER, EARLIER = range(3)


@kernel
def gather(
    starts: Ints,
    places: Ints32,
    amounts: Floats,
    facts: Floats,
    elements: Ints,
    blocks: Ints,
    joint_of: Ints32,
    joints: Ints32,
    heads: Ints32,
    means: Floats,
    slots: Ints32,
    lanes: Floats,
) -> int:
    """Lay each block's graph over the others', a lane each. `joint_of` starts and ends as zeros."""
    width = len(blocks)
    joint_count = slot_count = 1
    for element in range(heads.shape[1]):
        heads[0, element] = 0
    for lane in range(width):
        # Joint 0 stands for the root, where this lane has one link.
        joint, first, last, at, queued = 0, -1, 0, 0, 0
        while True:
            for cell in range(first, last):
                if joint_count == len(joints) or slot_count == len(slots):
                    return 0
                element, child, value, weight = elements[lane], blocks[lane], 0.0, 1.0
                if cell >= 0:
                    element, child = places[cell, PLACE], places[cell, BELOW]
                    value, weight = amounts[cell, VALUE], amounts[cell, LINK]
                below, shared = joint_of[child], facts[child, SHARED] != 0
                slot = head = heads[joint, element]
                while slot and child and slots[slot, JOINT]:
                    other = slots[slot, JOINT]
                    vacant = joints[other, LANE] != lane and joints[other, IS_SHARED] == shared
                    if other == below or (vacant and not below):
                        break
                    slot = slots[slot, NEXT]
                if not slot:
                    slot, slot_count = slot_count, slot_count + 1
                    slots[slot, NEXT] = slots[slot, JOINT] = 0
                    for each in range(width):
                        lanes[slot, VALUE, each] = lanes[slot, LINK, each] = 0.0
                    if head:
                        slots[slot, NEXT], slots[head, NEXT] = slots[head, NEXT], slot
                    else:
                        heads[joint, element] = head = slot
                lanes[head, VALUE, lane] = value
                if not child:
                    continue
                if not below:
                    below = slots[slot, JOINT]
                    if not below:
                        below, joint_count = joint_count, joint_count + 1
                        for each in range(heads.shape[1]):
                            heads[below, each] = 0
                        for each in range(width):
                            means[below, each] = 0.0
                    joints[below, LANE], joints[below, IS_SHARED] = lane, shared
                    joint_of[child], means[below, lane] = below, facts[child, MEAN]
                    joints[queued, QUEUED], queued = child, queued + 1
                slots[slot, JOINT], lanes[slot, LINK, lane] = below, weight
            if at == queued:
                break
            block, at = joints[at, QUEUED], at + 1
            joint, first, last = joint_of[block], starts[block], starts[block + 1]
        for at in range(queued):
            joint_of[joints[at, QUEUED]] = 0
    return 1


@kernel
def multiply(
    starts: Ints,
    places: Ints32,
    amounts: Floats,
    facts: Floats,
    elements: Ints,
    blocks: Ints,
    latest: Ints32,
    joints: Ints32,
    heads: Ints32,
    means: Floats,
    slots: Ints32,
    lanes: Floats,
    pairs: Ints32,
    factors: Floats,
    products: Floats,
) -> int:
    """Add to a row of `products` the inner product of a block's detail with each lane's.

    A pair's factors are the summed weights of the paths to it. Pairs that can recur wait in a
    queue, where their paths are summed; the rest go on a stack, at the same arrays' other end.
    `latest`, each block's last queued pair, starts and ends as zeros.
    """
    width, room = products.shape[1], len(pairs)
    for link in range(len(blocks)):
        for lane in range(width):
            factors[0, lane] = 1.0  # row 0 is the pair being read
        read, queued, top, joint, first, last = 1, 1, room, 0, -1, 0
        while True:
            for cell in range(first, last):
                element, child, value, weight = elements[link], blocks[link], 0.0, 1.0
                if cell >= 0:
                    element, child = places[cell, PLACE], places[cell, BELOW]
                    value, weight = amounts[cell, VALUE], amounts[cell, LINK]
                slot = heads[joint, element]
                if slot:
                    for lane in range(width):
                        products[link, lane] += value * factors[0, lane] * lanes[slot, VALUE, lane]
                while slot and child:
                    below = slots[slot, JOINT]
                    if below:
                        recurs = joints[below, IS_SHARED] != 0 and facts[child, SHARED] != 0
                        pair = latest[child] if recurs else 0
                        while pair and pairs[pair, PARTNER] != below:
                            pair = pairs[pair, EARLIER]
                        if pair:
                            for lane in range(width):
                                factors[pair, lane] += (
                                    weight * factors[0, lane] * lanes[slot, LINK, lane]
                                )
                        elif queued == top:
                            return 0
                        else:
                            if recurs:
                                pair, queued = queued, queued + 1
                                pairs[pair, EARLIER], latest[child] = latest[child], pair
                            else:
                                pair = top = top - 1
                            pairs[pair, BLOCK], pairs[pair, PARTNER] = child, below
                            for lane in range(width):
                                factors[pair, lane] = (
                                    weight * factors[0, lane] * lanes[slot, LINK, lane]
                                )
                    slot = slots[slot, NEXT]
            if top < room:
                pair, top = top, top + 1
            elif read < queued:
                pair, read = read, read + 1
                latest[pairs[pair, BLOCK]] = 0
            else:
                break
            block, joint = pairs[pair, BLOCK], pairs[pair, PARTNER]
            first, last, mean = starts[block], starts[block + 1], facts[block, MEAN]
            for lane in range(width):
                factors[0, lane] = factors[pair, lane]
                products[link, lane] -= mean * factors[pair, lane] * means[joint, lane]
    return 1

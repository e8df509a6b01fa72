"""Compile K2 genes to a program, without building the matrix.

The walk starts at the outputs and asks only for what they need. It asks for three kinds of item,
and remembers each, so that a shared child is multiplied once for each block of sources:

- a term: what one node gene, laid over one block of sources, gives to one target neuron;
- the mean of a block of sources, which is what a constant weighs;
- a neuron, which stands for a whole block that no cell and no pin divides.
"""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import ELEMENT, WEIGHT, Floats, Ints
from neat_k2.encoding.graph_kernel import number_nodes
from neat_k2.encoding.zorder import CODE_BITS
from neat_k2.jit import helper, kernel, signed
from neat_k2.network.functions import IDENTITY
from neat_k2.network.program import CONNECTED, DISCONNECTED, END, FUNCTION, OUT_OF_ROOM, Indices

MAX_FRAMES = 1 << 16

# A block of neurons. PARTS is the first of its k sub-blocks; LOW to HIGH are the driven cells in
# it; FIRST to LAST list the nodes whose columns divide it; FED is whether any cell targets it.
CODE, LEVEL, PARTS, LOW, HIGH, FIRST, LAST, FED = range(8)
UNOPENED, DRIVEN, UNIFORM = -1, -2, -3
UNFED = 1  # the one block that stands for every neuron with no incoming weight

# Which sources count: all, the driven ones, or as the feed-forward rule says on the diagonal.
ALL, DRIVEN_ONLY, DIAGONAL = range(3)
MEAN, NEURON = -1, -2  # items that are not a node's term

# An item under construction. Its edges so far lie on the pending stack from BASE.
ITEM, KIND, BLOCK, TARGET, MODE, CURSOR, STOP, BASE = range(8)


@helper
def _index_columns(table: Floats, bits: int) -> tuple[Ints, Ints, Floats, Ints]:
    """Sort the cells by node and column. Returns each column's start, the cells as (row, child),
    their weights, and for each node a mask of the target's digits that it can tell apart."""
    k, count = 1 << bits, len(table)
    nodes, owners, children = number_nodes(table, count)
    starts = np.zeros((nodes + 1) * k + 2, np.int64)
    for row in range(count):
        starts[owners[row] * k + (int(table[row, ELEMENT]) & k - 1) + 2] += 1
    for column in range(2, len(starts)):
        starts[column] += starts[column - 1]
    cells = np.empty((count, 2), np.int64)
    weights = np.empty(count)
    for row in range(count):
        element = int(table[row, ELEMENT])
        column = owners[row] * k + (element & k - 1) + 1
        cell = starts[column]
        starts[column] += 1
        cells[cell, 0], cells[cell, 1] = element >> bits, children[row]
        weights[cell] = table[row, WEIGHT]
    masks = np.zeros(nodes + 1, np.int64)
    changed = True
    while changed:
        changed = False
        for row in range(count - 1, -1, -1):
            mask = k - 1 << CODE_BITS - bits
            if children[row] >= 0:
                mask |= masks[children[row]] >> bits
            if mask > masks[owners[row]]:
                masks[owners[row]], changed = mask, True
    return starts, cells, weights, masks


@helper
def _open(
    block: int,
    blocks: Ints,
    lists: Ints,
    used: Ints,
    starts: Ints,
    cells: Ints,
    driven: Ints,
    bits: int,
) -> bool:
    """Divide a block into its k parts; False when there is no room.

    `used` counts the blocks and the list entries taken, then holds each node's last part.
    """
    k, level = 1 << bits, blocks[block, LEVEL] + 1
    if used[0] + k > len(blocks):
        return False
    blocks[block, PARTS] = used[0]
    size = 1 << CODE_BITS - level * bits
    high = blocks[block, LOW]
    for column in range(k):
        part = used[0]
        used[0] += 1
        code, low, first, fed = (
            blocks[block, CODE] + column * size,
            high,
            used[1],
            blocks[block, FED],
        )
        while high < blocks[block, HIGH] and driven[high, 0] < code + size:
            high += 1
        for entry in range(blocks[block, FIRST], blocks[block, LAST]):
            start = lists[entry] * k + column
            for cell in range(starts[start], starts[start + 1]):
                child = cells[cell, 1]
                if child < 0:
                    fed = 1
                elif used[2 + child] != part:
                    if used[1] == len(lists):
                        return False
                    used[2 + child], lists[used[1]] = part, child
                    used[1] += 1
        parts = UNOPENED
        if high > low and level >= driven[low, 1]:
            parts = DRIVEN
        elif high == low and used[1] == first:
            parts = UNIFORM
        blocks[part, CODE], blocks[part, LEVEL], blocks[part, PARTS] = code, level, parts
        blocks[part, LOW], blocks[part, HIGH], blocks[part, FED] = low, high, fed
        blocks[part, FIRST], blocks[part, LAST] = first, used[1]
    return True


@kernel
def compile_genes(
    table: Floats,
    driven: Ints,
    output_codes: Ints,
    bits: int,
    feed_forward: bool,
    activation: int,
    capacity: int,
) -> tuple[int, Indices, Indices, Floats, Ints]:
    """Returns a status, the program's three arrays, and each operation's neuron name or 0.

    `capacity`, a power of two, bounds the items. The status says when it is too small.
    """
    k, first_slot, outputs = 1 << bits, len(driven), len(output_codes)
    starts, cells, cell_weights, masks = _index_columns(table, bits)
    used = np.zeros(len(masks) + 2, np.int64)
    blocks = np.empty((capacity // 2 + k + 2, 8), np.int64)
    lists = np.empty(capacity, np.int64)
    for field in range(8):
        blocks[0, field] = blocks[UNFED, field] = 0
    blocks[0, PARTS], blocks[0, HIGH], blocks[0, LAST], lists[0] = UNOPENED, first_slot, 1, 0
    blocks[UNFED, PARTS], used[0], used[1] = UNIFORM, 2, 1

    buckets = np.zeros(2 * capacity, np.uint32)  # an item's number, from 1
    items = np.empty((capacity, 3), np.int64)  # the two words of its key, then its slot or -1
    scales = np.empty(capacity)  # an item with one edge is just a slot times a scale
    frames = np.empty((min(capacity, MAX_FRAMES), 8), np.int64)
    coefficients = np.empty(len(frames))
    pending_slots = np.empty(capacity, np.int64)
    pending_weights = np.empty(capacity)
    queue = np.empty(capacity, np.int64)  # recurrent neurons whose sums are still to be built
    output_items = np.empty(outputs, np.int64)
    operations = np.empty((capacity + outputs, 2), np.uint32)
    sources = np.empty(4 * capacity + outputs, np.uint32)
    weights = np.empty(len(sources))
    names = np.empty(len(operations), np.int64)
    count = edges = depth = pending = queued = served = asked = item_count = 0
    status = DISCONNECTED

    while status != OUT_OF_ROOM:
        # Choose the next item to ask for, or finish the one on top of the stack.
        top, coefficient, target, mode, item, slot, scale = depth - 1, 1.0, 0, ALL, 0, -1, 1.0
        kind, block = 0, signed(0)  # a literal 0 would compile `_open` a second time
        if depth == 0 and asked < outputs:
            code = output_codes[asked]
            while blocks[block, PARTS] != UNIFORM:
                if blocks[block, PARTS] == UNOPENED and not _open(
                    block, blocks, lists, used, starts, cells, driven, bits
                ):
                    status = OUT_OF_ROOM
                    break
                digit = code >> CODE_BITS - (blocks[block, LEVEL] + 1) * bits & k - 1
                block = blocks[block, PARTS] + digit
            kind = MEAN
        elif depth == 0:
            if served == queued:
                break
            item, kind = queue[served], NEURON
            block = items[item, 0] >> 2 & 0xFFFFFFFF
            served += 1
        elif frames[top, CURSOR] < frames[top, STOP]:
            cell, block, mode = frames[top, CURSOR], frames[top, BLOCK], frames[top, MODE]
            frames[top, CURSOR] += 1
            if frames[top, KIND] == MEAN:
                row, kind, coefficient = cell, MEAN, 1.0 / k
            else:
                row, kind, coefficient = cells[cell, 0], cells[cell, 1], cell_weights[cell]
                column = frames[top, TARGET] >> CODE_BITS - bits
                if kind >= 0:
                    target = frames[top, TARGET] << bits & masks[kind]
                if mode == DIAGONAL and (row != column or kind == MEAN):
                    mode = ALL if row < column else DRIVEN_ONLY
            if blocks[block, PARTS] == UNOPENED and not _open(
                block, blocks, lists, used, starts, cells, driven, bits
            ):
                status = OUT_OF_ROOM
                break
            if blocks[block, PARTS] >= 0:
                block = blocks[block, PARTS] + row
            if mode == DRIVEN_ONLY and blocks[block, LOW] == blocks[block, HIGH]:
                continue
            if kind == MEAN and blocks[block, PARTS] == DRIVEN:
                slot = driven[blocks[block, LOW], 2]
        else:
            depth -= 1
            base, item, coefficient = frames[top, BASE], frames[top, ITEM], coefficients[top]
            is_neuron = frames[top, KIND] == NEURON
            if is_neuron or pending > base + 1:
                if count == capacity or edges + pending - base > 4 * capacity:
                    status = OUT_OF_ROOM
                    break
                for entry in range(base, pending):
                    sources[edges], weights[edges] = pending_slots[entry], pending_weights[entry]
                    if pending_slots[entry] < first_slot - 1 and pending_weights[entry] != 0.0:
                        status = CONNECTED
                    edges += 1
                operations[count, END] = edges
                operations[count, FUNCTION] = activation if is_neuron else IDENTITY
                names[count] = 0
                if is_neuron:
                    block = items[item, 0] >> 2 & 0xFFFFFFFF
                    shift = CODE_BITS - blocks[block, LEVEL] * bits
                    names[count] = (blocks[block, CODE] | 1 << CODE_BITS) >> shift
                slot = first_slot + count
                count += 1
            elif pending > base:
                slot, scale = pending_slots[base], pending_weights[base]
            pending = base
            if is_neuron and not feed_forward:
                sources[operations[items[item, 2] - first_slot, END] - 1] = slot
                continue
            items[item, 2], scales[item] = slot, scale

        if top == depth - 1 and slot < 0 and status != OUT_OF_ROOM:
            build = item != 0
            if not build:
                if blocks[block, PARTS] == UNIFORM:
                    block = block if blocks[block, FED] else UNFED
                    kind = NEURON if kind == MEAN else kind
                key = kind + 2 << 34 | block << 2 | mode
                mixed = key * 0x2545F4914F6CDD1D ^ (target ^ target >> 31) * 0x1B873593CC9E2D51
                bucket = (mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D >> 32 & 2 * capacity - 1
                item = signed(buckets[bucket])
                while item != 0 and (items[item, 0] != key or items[item, 1] != target):
                    bucket = bucket + 1 & 2 * capacity - 1
                    item = signed(buckets[bucket])
                if item == 0:
                    item = item_count = item_count + 1
                    if item == capacity or count == capacity or edges == 4 * capacity:
                        status = OUT_OF_ROOM
                        break
                    buckets[bucket], items[item, 0], items[item, 1] = item, key, target
                    build = feed_forward or kind != NEURON
                    if not build:
                        # Others read last step's value, from an operation that runs first.
                        weights[edges], names[count] = 1.0, 0
                        edges += 1
                        operations[count, END], operations[count, FUNCTION] = edges, IDENTITY
                        items[item, 2], scales[item], queue[queued] = first_slot + count, 1.0, item
                        count += 1
                        queued += 1
                if depth == 0:
                    output_items[asked] = item
                    asked += 1
            if build:
                if depth == len(frames):
                    status = OUT_OF_ROOM
                    break
                cursor, stop = 0, k
                if kind == NEURON:
                    target, mode = blocks[block, CODE], DIAGONAL if feed_forward else ALL
                if kind != MEAN:
                    start = max(kind, 0) * k + (target >> CODE_BITS - bits)
                    cursor, stop = starts[start], starts[start + 1]
                if kind == NEURON:
                    stop, block = cursor if block == UNFED else stop, 0
                frames[depth, ITEM], frames[depth, KIND], frames[depth, BLOCK] = item, kind, block
                frames[depth, TARGET], frames[depth, MODE] = target, mode
                frames[depth, CURSOR], frames[depth, STOP] = cursor, stop
                frames[depth, BASE], coefficients[depth] = pending, coefficient
                depth += 1
                continue
            slot, scale = items[item, 2], scales[item]

        # Hand the answer to the item that asked for it.
        if depth > 0 and slot >= 0:
            if pending > frames[depth - 1, BASE] and pending_slots[pending - 1] == slot:
                pending_weights[pending - 1] += coefficient * scale
            elif pending == capacity:
                status = OUT_OF_ROOM
            else:
                pending_slots[pending], pending_weights[pending] = slot, coefficient * scale
                pending += 1

    if status == OUT_OF_ROOM:
        count = edges = outputs = 0
    for output in range(outputs):
        slot = items[output_items[output], 2]
        if not feed_forward:
            slot = signed(sources[operations[slot - first_slot, END] - 1])
        sources[edges], weights[edges], names[count] = slot, 1.0, 0
        edges += 1
        operations[count, END], operations[count, FUNCTION] = edges, IDENTITY
        count += 1
    return (
        status,
        operations[:count].copy(),
        sources[:edges].copy(),
        weights[:edges].copy(),
        names[:count].copy(),
    )

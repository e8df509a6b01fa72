"""Turn a K2 program back into plain connections between neurons."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.jit import kernel, signed
from neat_k2.network.program import END, FUNCTION, Indices

UNNAMED = -(2**62)


@kernel
def flatten(
    operations: Indices,
    sources: Indices,
    weights: Floats,
    names: Ints,
    inputs: int,
    outputs: int,
    capacity: int,
) -> tuple[int, Ints, Ints, Floats, Ints, Ints, Floats]:
    """Multiply out the reused sums, under neat-python's node keys.

    Returns the number of connections (-1 if over `capacity`), the nodes' keys, functions and
    biases, and the connections' sources, targets and weights.
    """
    first_slot, body = inputs + 1, len(operations) - outputs
    keys = np.empty(first_slot + body, np.int64)
    for slot in range(len(keys)):
        keys[slot] = -1 - slot if slot < inputs else UNNAMED
    nodes = np.empty(len(operations), np.int64)
    node_slots = np.empty(len(operations), np.int64)
    for output in range(outputs - 1, -1, -1):
        slot = signed(sources[len(sources) - outputs + output])
        nodes[output], node_slots[output], keys[slot] = output, slot, output
    node_count = outputs
    for slot in range(first_slot, len(keys)):
        if names[slot - first_slot] > 0 and keys[slot] == UNNAMED:
            nodes[node_count] = keys[slot] = outputs - 1 + names[slot - first_slot]
            node_slots[node_count] = slot
            node_count += 1

    # Shortcut each sum that comes down to a single slot: it is that slot times a scale.
    only, scales = np.empty(len(keys), np.int64), np.empty(len(keys))
    edge = 0
    for slot in range(len(keys)):
        only[slot], scales[slot] = slot, 1.0
    for slot in range(first_slot, len(keys)):
        end = signed(operations[slot - first_slot, END])
        if keys[slot] == UNNAMED:
            first, scale = only[sources[edge]], 0.0
            while edge < end and only[sources[edge]] == first:
                scale += weights[edge] * scales[sources[edge]]
                edge += 1
            if edge == end:
                only[slot], scales[slot] = first, scale
        edge = end

    biases, functions = np.empty(node_count), np.empty(node_count, np.int64)
    from_keys = np.empty(capacity, np.int64)
    to_keys = np.empty(capacity, np.int64)
    products = np.empty(capacity)
    latest = np.zeros(len(keys), np.int64)  # one past each slot's latest connection
    stack = np.empty(len(sources), np.int64)
    factors = np.empty(len(sources))
    count = 0
    for node in range(node_count):
        first, height, biases[node] = count, 1, 0.0
        functions[node] = operations[node_slots[node] - first_slot, FUNCTION]
        stack[0], factors[0] = node_slots[node], 1.0
        while height > 0 and count >= 0:
            height -= 1
            operation, factor = stack[height] - first_slot, factors[height]
            start = signed(operations[operation - 1, END]) if operation > 0 else 0
            for edge in range(start, signed(operations[operation, END])):
                slot, product = only[sources[edge]], factor * weights[edge] * scales[sources[edge]]
                if slot == inputs:
                    biases[node] += product
                elif keys[slot] == UNNAMED:
                    stack[height], factors[height] = slot, product
                    height += 1
                elif latest[slot] > first:
                    products[latest[slot] - 1] += product
                elif count == capacity:
                    count = -1
                    break
                else:
                    from_keys[count], to_keys[count] = keys[slot], nodes[node]
                    products[count] = product
                    count += 1
                    latest[slot] = count
    edges = from_keys[:count], to_keys[:count], products[:count]
    return (count, nodes[:node_count], functions, biases, *edges)

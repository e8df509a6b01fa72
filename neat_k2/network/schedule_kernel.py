"""Compiling K2 genes, part two: put the items of `sums_kernel` in order, as operations.

A sum becomes an operation only if enough others reuse it. Any other is written out where it is
used, so that a neuron of a feature map is one operation with an edge for each weight of its filter.
"""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import CHILD, NO_CHILD, WEIGHT, Floats, Ints
from neat_k2.jit import helper, kernel, signed
from neat_k2.network import program as p
from neat_k2.network.blocks_kernel import UNMARKED
from neat_k2.network.functions import IDENTITY
from neat_k2.network.sums_kernel import (
    END,
    FUNCTION,
    NOT_A_NEURON,
    PART_OF_MEAN,
    ROW,
    SOURCE,
    TARGET,
    USES,
    Smalls,
)
from neat_k2.network.templates import Template

# The plan for an item: the edges that it gives when written out, and the operation that others read
# it from (or NONE). NEXT and PARENT are the walk's: the edge to take next, and where to go back to.
SIZE, OPERATION, NEXT, PARENT = range(4)
NONE = -1
OPERATION_COST = 2  # in edges


@helper
def _plan(
    facts: Smalls, edges: Smalls, count: int, outputs: int, feed_forward: bool, inline: bool
) -> tuple[Smalls, p.Indices, int, int]:
    """Returns the plans, each operation's item, and the numbers of operations and of edges."""
    plans = np.empty((count, PARENT + 1), np.int32)
    order = np.empty(count if feed_forward else 2 * count, np.uint32)
    operations = 0
    for item in range(count):
        plans[item, SIZE], plans[item, OPERATION], plans[item, PARENT] = 0, NONE, NONE
        plans[item, NEXT] = facts[item - 1, END] if item > 0 else 0
        if facts[item, FUNCTION] != NOT_A_NEURON and not feed_forward:
            # Others read its value of the last tick, from a copy that is made first.
            plans[item, OPERATION], order[operations] = operations, item
            operations += 1
    total = operations
    for root in range(outputs, count):
        if facts[root, FUNCTION] == NOT_A_NEURON or plans[root, PARENT] != NONE:
            continue
        item, plans[root, PARENT] = root, count
        while item != count:
            if plans[item, NEXT] < facts[item, END]:
                source = edges[plans[item, NEXT], SOURCE]
                if source < 0 or plans[source, OPERATION] != NONE:
                    plans[item, SIZE] += 1
                elif plans[source, PARENT] != NONE:
                    plans[item, SIZE] += plans[source, SIZE]
                else:
                    plans[source, PARENT], item = item, source
                    continue
                plans[item, NEXT] += 1
                continue
            saving = (facts[item, USES] - 1) * (plans[item, SIZE] - 1)
            worth_it = saving > OPERATION_COST if inline else plans[item, SIZE] > 1
            if facts[item, FUNCTION] != NOT_A_NEURON or worth_it:
                if plans[item, OPERATION] == NONE:
                    plans[item, OPERATION] = operations
                order[operations], total = item, total + plans[item, SIZE]
                operations += 1
            item = plans[item, PARENT]
    for output in range(outputs):
        order[operations + output] = output
    return plans, order, operations + outputs, total + outputs


@kernel
def schedule(
    count: int,
    items: Ints,
    facts: Smalls,
    edges: Smalls,
    table: Floats,
    k: int,
    first_slot: int,
    outputs: int,
    feed_forward: bool,
    activation: int,
    inline: bool,
) -> tuple[p.Indices, p.Indices, Floats, p.Indices, Ints]:
    """Returns the arrays of a `Template`."""
    plans, order, length, total = _plan(facts, edges, count, outputs, feed_forward, inline)
    operations, names = np.empty((length, 2), np.uint32), np.empty(length, np.int64)
    sources, constants = np.empty(total, np.uint32), np.empty(total, np.uint32)
    products = np.empty(total)
    # For each item being written out: the item, its next edge, and the constant and factor so far.
    stack, scales = np.empty((128, 3), np.int64), np.empty(128)
    for operation in range(length - outputs):  # NEXT now holds the operation that computes it
        plans[order[operation], NEXT] = operation
    out = 0
    for operation in range(length):
        item = signed(order[operation])
        operations[operation, p.FUNCTION], names[operation], depth = IDENTITY, 0, NONE
        if item < outputs or plans[item, NEXT] != operation:  # it copies a neuron
            neuron = edges[item, SOURCE] if item < outputs else item
            sources[out], constants[out], products[out] = first_slot + plans[neuron, NEXT], 0, 1.0
            out += 1
        else:
            depth, stack[0, 0], stack[0, 1], stack[0, 2] = 0, item, facts[item - 1, END], 0
            scales[0] = 1.0
            if facts[item, FUNCTION] != NOT_A_NEURON:
                own, names[operation] = facts[item, FUNCTION], items[item, TARGET]
                operations[operation, p.FUNCTION] = activation if own == UNMARKED else own
        while depth >= 0:
            edge = stack[depth, 1]
            if edge == facts[stack[depth, 0], END]:
                depth -= 1
                continue
            stack[depth, 1] += 1
            source, row = edges[edge, SOURCE], edges[edge, ROW]
            constant, scale = stack[depth, 2], scales[depth]
            if row == PART_OF_MEAN:
                scale /= k
            elif table[row, CHILD] == NO_CHILD:
                constant = row + 1
            else:
                scale *= table[row, WEIGHT]
            if source < 0 or plans[source, OPERATION] != NONE:
                sources[out] = -1 - source if source < 0 else first_slot + plans[source, OPERATION]
                constants[out], products[out] = constant, scale
                out += 1
            elif plans[source, SIZE] > 0:
                depth += 1
                stack[depth, 0], stack[depth, 1] = source, facts[source - 1, END]
                stack[depth, 2], scales[depth] = constant, scale
        operations[operation, p.END] = out
    return operations, sources, products, constants, names


@kernel
def fill(template: Template, table: Floats, inputs: int, weights: Floats) -> bool:
    """Write a template's weights for this table, and say whether any input has one."""
    _, sources, factors, constants, _ = template
    connected = False
    for edge in range(len(weights)):
        row = signed(constants[edge]) - 1
        weights[edge] = factors[edge] * table[row, WEIGHT] if row >= 0 else factors[edge]
        connected |= (sources[edge] < inputs) & (weights[edge] != 0.0)
    return connected

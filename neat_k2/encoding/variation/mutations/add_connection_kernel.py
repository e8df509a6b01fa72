"""`conn_add_prob`: a small weight between two sites, with any nodes that lead to its cell."""

from __future__ import annotations

from neat_k2.encoding.genes import (
    CHILD,
    CODE_BITS,
    ELEMENT,
    NO_CHILD,
    NODE,
    STEP,
    WEIGHT,
    Ints,
)
from neat_k2.encoding.graph_kernel import first_row
from neat_k2.encoding.variation.kernels.random_kernel import below, initial_weight
from neat_k2.encoding.variation.kernels.rules import BIASES, WEIGHTS
from neat_k2.encoding.variation.kernels.table_kernel import insert_rows, new_id
from neat_k2.encoding.variation.mutations.child_kernel import Child
from neat_k2.encoding.variation.sites import CODE, SOURCE_LEVEL, TARGET_LEVEL
from neat_k2.jit import helper, kernel


@kernel
def add_connection(child: Child) -> int:
    return join(child, child.free[:0])


@helper
def _connect(child: Child, count: int, source: int, target: int, size: float) -> int:
    """Set the cell between two sites if it is empty, adding any nodes that lead to it."""
    table, root, sites, rules = child.table, child.root, child.sites, child.rules[0]
    bits, k, node = rules.bits, 1 << rules.bits, float(root)
    depth = max(sites[source, SOURCE_LEVEL], sites[target, TARGET_LEVEL])
    family = BIASES if source == rules.bias_site else WEIGHTS
    for level in range(1, depth + 1):
        shift = CODE_BITS - level * bits
        element = float(
            (sites[source, CODE] >> shift & k - 1) * k + (sites[target, CODE] >> shift & k - 1)
        )
        row = first_row(table, count, node, element)
        if row == count or table[row, NODE] != node or table[row, ELEMENT] != element:
            count = insert_rows(table, count, row, row + 1, node)
            table[row, ELEMENT] = element
            table[row, STEP] = rules.mutate_power[family] * rules.weight_scale
            if level == depth:
                child.state[0] += 1
                table[row, WEIGHT] = size * initial_weight(rules, family, child.state[0])
            else:
                table[row, WEIGHT], table[row, CHILD] = 1.0, new_id(table, count, root, row, bits)
                table[row, STEP] *= rules.scaffold_step
        node = table[row, CHILD]
        if node == NO_CHILD:
            break
    return count


@helper
def join(child: Child, free: Ints) -> int:
    """Add one connection. Given `free` sites, add a neuron: an output, a bias and a few inputs."""
    count, live, sites = child.used, child.live, child.sites
    rules, state = child.rules[0], child.state
    driven = rules.bias_site + 1
    first_output = rules.first_output_site
    outputs = len(sites) - first_output
    feed_forward = rules.feed_forward
    new, connections = -1, 1
    if len(free) > 0:
        new = free[below(state, len(free))]
        connections = 2 + min(driven - 1 + len(live), rules.new_neuron_inputs)
    for connection in range(connections):
        source = below(state, driven + len(live) + (0 if feed_forward else min(outputs, driven)))
        if source >= driven + len(live):
            source = first_output + below(state, outputs)
        elif source >= driven:
            source = live[source - driven]
        target = below(state, len(live) + outputs)
        target = live[target] if target < len(live) else first_output + target - len(live)
        size = rules.new_connection_size
        if new >= 0 and connection == 0:
            source, target, size = new, first_output + below(state, outputs), rules.new_neuron_size
        elif new >= 0:
            source, target, size = driven - 1 if connection == 1 else source, new, 1.0
        if feed_forward and source >= driven:
            if target < source:
                source, target = target, source
            if sites[source, CODE] >= sites[target, CODE]:
                continue
        count = _connect(child, count, source, target, size)
    return count

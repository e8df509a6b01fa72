"""Mutations of the network: connections and hidden neurons, wherever their cells lie."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding import rules as r
from neat_k2.encoding.genes import CHILD, ELEMENT, NO_CHILD, NODE, STEP, WEIGHT, Floats, Ints
from neat_k2.encoding.graph_kernel import LEVEL, SOURCE, TARGET, first_row
from neat_k2.encoding.random_kernel import below, draws
from neat_k2.encoding.sites import CODE, SOURCE_LEVEL, TARGET_LEVEL
from neat_k2.encoding.table_kernel import REMOVED, insert_rows, new_id
from neat_k2.encoding.zorder import CODE_BITS
from neat_k2.jit import helper

MAX_NEW_INPUTS = 8
# New weights start small where they could undo what the network already does.
NEW_CONNECTION_SIZE = 0.4
NEW_NEURON_SIZE = 0.25
# Only weights within this many of their own steps from 0 are deleted: much goes while the steps
# are large, and little once they have settled.
WEAK_CELL_STEPS, WEAK_NEURON_STEPS = 1.7, 4.0


@helper
def initial_weight(rules: Floats, family: int, counter: int) -> float:
    """A fresh weight or bias, as the `*_init_*` keys say."""
    fraction, unit, _ = draws(counter)
    if rules[family, r.INIT_UNIFORM]:
        unit = 4.0 * fraction - 2.0
    weight: float = rules[family, r.INIT_MEAN] + rules[family, r.INIT_STDEV] * unit
    return weight * float(rules[r.LAYOUT, r.WEIGHT_SCALE])


@helper
def _connect(
    table: Floats,
    count: int,
    root: int,
    sites: Ints,
    source: int,
    target: int,
    size: float,
    rules: Floats,
    state: Ints,
) -> int:
    """Set the cell between two sites if it is empty, adding any nodes that lead to it."""
    bits = int(rules[r.LAYOUT, r.BITS])
    k, node = 1 << bits, float(root)
    depth = max(sites[source, SOURCE_LEVEL], sites[target, TARGET_LEVEL])
    family = r.BIASES if source == rules[r.LAYOUT, r.INPUTS] else r.WEIGHTS
    for level in range(1, depth + 1):
        shift = CODE_BITS - level * bits
        element = float(
            (sites[source, CODE] >> shift & k - 1) * k + (sites[target, CODE] >> shift & k - 1)
        )
        row = first_row(table, count, node, element)
        if row == count or table[row, NODE] != node or table[row, ELEMENT] != element:
            count = insert_rows(table, count, row, row + 1, node)
            table[row, ELEMENT] = element
            table[row, STEP] = rules[family, r.POWER] * rules[r.LAYOUT, r.WEIGHT_SCALE]
            if level == depth:
                state[0] += 1
                table[row, WEIGHT] = size * initial_weight(rules, family, state[0])
            else:
                table[row, WEIGHT], table[row, CHILD] = 1.0, new_id(table, count, root, row, bits)
                table[row, STEP] *= r.SCAFFOLD_STEP
        node = table[row, CHILD]
        if node == NO_CHILD:
            break
    return count


@helper
def add_connections(
    table: Floats,
    count: int,
    root: int,
    sites: Ints,
    live: Ints,
    free: Ints,
    rules: Floats,
    state: Ints,
) -> int:
    """Add one connection; or, given `free` sites, a neuron with one out, a bias and a few in."""
    driven = int(rules[r.LAYOUT, r.INPUTS]) + 1
    first_output = driven + int(rules[r.LAYOUT, r.HIDDEN_CELLS])
    outputs = len(sites) - first_output
    feed_forward = rules[r.LAYOUT, r.FEED_FORWARD] != 0.0
    new, connections = -1, 1
    if len(free) > 0:
        new = free[below(state, len(free))]
        connections = 2 + min(driven - 1 + len(live), MAX_NEW_INPUTS)
    for connection in range(connections):
        source = below(state, driven + len(live) + (0 if feed_forward else min(outputs, driven)))
        if source >= driven + len(live):
            source = first_output + below(state, outputs)
        elif source >= driven:
            source = live[source - driven]
        target = below(state, len(live) + outputs)
        target = live[target] if target < len(live) else first_output + target - len(live)
        size = NEW_CONNECTION_SIZE
        if new >= 0 and connection == 0:
            source, target, size = new, first_output + below(state, outputs), NEW_NEURON_SIZE
        elif new >= 0:
            source, target, size = driven - 1 if connection == 1 else source, new, 1.0
        if feed_forward and source >= driven:
            if target < source:
                source, target = target, source
            if sites[source, CODE] >= sites[target, CODE]:
                continue
        count = _connect(table, count, root, sites, source, target, size, rules, state)
    return count


@helper
def delete_connection(table: Floats, count: int, state: Ints) -> None:
    """Clear the weakest of three cells, if it is weak."""
    weakest = below(state, count)
    for _ in range(2):
        row = below(state, count)
        if abs(table[row, WEIGHT]) < abs(table[weakest, WEIGHT]):
            weakest = row
    if abs(table[weakest, WEIGHT]) < WEAK_CELL_STEPS * table[weakest, STEP]:
        table[weakest, STEP] = REMOVED


@helper
def order_hidden(places: Ints, sites: Ints, rules: Floats) -> tuple[int, Ints]:
    """How many hidden cells feed something, and the sites of all of them, those first."""
    first, cells = int(rules[r.LAYOUT, r.INPUTS]) + 1, int(rules[r.LAYOUT, r.HIDDEN_CELLS])
    level = int(rules[r.LAYOUT, r.HIDDEN_LEVEL])
    shift = CODE_BITS - level * int(rules[r.LAYOUT, r.BITS])
    order = np.empty(cells, np.int64)
    for cell in range(cells):
        order[cell] = first + cell
    live, last = 0, -1
    for row in range(len(places)):
        if places[row, LEVEL] == level and places[row, SOURCE] != last:
            last = places[row, SOURCE]
            for cell in range(live, cells):
                if sites[order[cell], CODE] >> shift == last:
                    order[live], order[cell] = order[cell], order[live]
                    live += 1
                    break
    return live, order


@helper
def delete_neuron(
    table: Floats, places: Ints, sites: Ints, hidden: Ints, live: int, rules: Floats, state: Ints
) -> None:
    """Clear the cells of one hidden neuron if it is weak, and of those that feed nothing."""
    level = int(rules[r.LAYOUT, r.HIDDEN_LEVEL])
    shift = CODE_BITS - level * int(rules[r.LAYOUT, r.BITS])
    victim = sites[hidden[below(state, live)], CODE] >> shift
    for row in range(len(places)):
        outgoing = places[row, LEVEL] == level and places[row, SOURCE] == victim
        if outgoing and abs(table[row, WEIGHT]) > WEAK_NEURON_STEPS * table[row, STEP]:
            victim = -1
    for row in range(len(places)):
        if places[row, LEVEL] == level:
            unused = places[row, SOURCE] == victim or places[row, TARGET] == victim
            for cell in range(live, len(hidden)):
                unused = unused or places[row, TARGET] == sites[hidden[cell], CODE] >> shift
            if unused:
                table[row, STEP] = REMOVED

"""One round of mutation: structure as the `node_*` and `conn_*` keys say, then every weight."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding import rules as r
from neat_k2.encoding import structure_kernel as structure
from neat_k2.encoding.genes import (
    CHILD,
    COLUMNS,
    ELEMENT,
    NO_CHILD,
    NODE,
    STEP,
    WEIGHT,
    Floats,
    Ints,
)
from neat_k2.encoding.graph_kernel import LEVEL, SOURCE, survey
from neat_k2.encoding.random_kernel import below, draws, uniform
from neat_k2.encoding.sites import CODE, SOURCE_LEVEL
from neat_k2.encoding.structure_kernel import REMOVED
from neat_k2.encoding.zorder import CODE_BITS
from neat_k2.jit import helper, kernel

MAX_NEW_INPUTS = 8


@helper
def _add_connections(
    table: Floats,
    count: int,
    root: int,
    sites: Ints,
    live: Ints,
    new: int,
    rules: Floats,
    state: Ints,
) -> int:
    """Add one connection; or, for the site of a `new` neuron, one out, its bias and a few in."""
    driven = int(rules[r.LAYOUT, r.INPUTS]) + 1
    first_output = driven + int(rules[r.LAYOUT, r.HIDDEN_CELLS])
    outputs = len(sites) - first_output
    feed_forward = rules[r.LAYOUT, r.FEED_FORWARD] != 0.0
    connections = 1 if new < 0 else 2 + min(driven - 1 + len(live), MAX_NEW_INPUTS)
    for connection in range(connections):
        source = below(state, driven + len(live) + (0 if feed_forward else min(outputs, driven)))
        if source >= driven + len(live):
            source = first_output + below(state, outputs)
        elif source >= driven:
            source = live[source - driven]
        target = below(state, len(live) + outputs)
        target = live[target] if target < len(live) else first_output + target - len(live)
        size = rules[r.KNOBS2, 1]
        if new >= 0 and connection == 0:
            source, target, size = new, first_output + below(state, outputs), rules[r.KNOBS, 5]
        elif new >= 0:
            source, target, size = driven - 1 if connection == 1 else source, new, 1.0
        if feed_forward and source >= driven:
            if target < source:
                source, target = target, source
            if sites[source, CODE] >= sites[target, CODE]:
                continue
        count = structure.connect(table, count, root, sites, source, target, size, rules, state)
    return count


@helper
def _restructure(
    table: Floats, count: int, root: int, sites: Ints, rules: Floats, state: Ints
) -> int:
    total, chosen = 0.0, 0
    for change in range(4):
        total += rules[r.CHANCES, change]
    draw = uniform(state) * max(1.0, total)
    for change in range(4):
        chance = rules[r.CHANCES, change]
        if 0.0 <= draw < chance if rules[r.OPTIONS, r.ONE_AT_A_TIME] else uniform(state) < chance:
            chosen |= 1 << change
        draw -= chance

    if chosen >> r.DELETE_CONNECTION & 1 and count > 0:
        weakest = below(state, count)
        for _ in range(2):
            row = below(state, count)
            weakest = row if abs(table[row, WEIGHT]) < abs(table[weakest, WEIGHT]) else weakest
        if rules[r.KNOBS2, 5] * abs(table[weakest, WEIGHT]) < table[weakest, STEP]:
            table[weakest, STEP] = REMOVED
    if chosen & ~(1 << r.DELETE_CONNECTION) == 0:
        return count

    # Deleting moves no row, so one survey serves until something is added.
    places = survey(table, count, int(rules[r.LAYOUT, r.BITS]))
    live, hidden = structure.order_hidden(count, places, sites, rules)
    nested_pins, full = rules[r.LAYOUT, r.PIN_LEVEL] > 1, live == len(hidden)
    if chosen >> r.DELETE_NODE & 1:
        if count > 0 and table[count - 1, NODE] != root and uniform(state) < 0.75:
            structure.simplify(table, count, places, rules, state)
        elif live > 0:
            structure.remove_neuron(table, count, places, sites[hidden[below(state, live)]], rules)
    if chosen >> r.ADD_NODE & 1:
        if full or uniform(state) < (0.75 if nested_pins else 0.02):
            grow = uniform(state) < (0.1 if full or nested_pins else 1.0)
            count = structure.refine(table, count, root, places, sites, grow, rules, state)
        else:
            new = hidden[live + below(state, len(hidden) - live)]
            count = _add_connections(table, count, root, sites, hidden[:live], new, rules, state)
    if chosen >> r.ADD_CONNECTION & 1:
        none = np.int64(-1)
        count = _add_connections(table, count, root, sites, hidden[:live], none, rules, state)  # type: ignore[arg-type]
    return count


@kernel
def mutate(parent: Floats, root: int, sites: Ints, rules: Floats, seed: int) -> Floats:
    """A mutated copy of a table."""
    state = np.empty(1, np.int64)
    state[0] = seed
    bits = int(rules[r.LAYOUT, r.BITS])
    room = (1 << 2 * bits) + (MAX_NEW_INPUTS + 3) * (CODE_BITS // bits)
    table = np.empty((len(parent) + room, COLUMNS))
    for row in range(len(parent)):
        for column in range(COLUMNS):
            table[row, column] = parent[row, column]
    count = _restructure(table, len(parent), root, sites, rules, state)

    for row in range(count):
        if table[row, STEP] == REMOVED:
            table[row, CHILD] = NO_CHILD
    places = survey(table, count, bits)
    kept = 0
    for row in range(count):
        kept += places[row, LEVEL] > 0 and table[row, STEP] != REMOVED
    child = np.empty((kept, COLUMNS))

    bias_level = sites[int(rules[r.LAYOUT, r.INPUTS]), SOURCE_LEVEL]
    bias_cell = sites[int(rules[r.LAYOUT, r.INPUTS]), CODE] >> CODE_BITS - bias_level * bits
    small = min(1.0, (rules[r.KNOBS2, 0] / max(kept, 1)) ** 0.25)
    adaptation = rules[r.OPTIONS, r.STEP_ADAPTATION] * small
    counter = state[0] + 1
    draw, first, second = draws(counter)
    shared_drift = adaptation * (rules[r.KNOBS, 0] * first + rules[r.KNOBS2, 3])
    own_drift = adaptation * rules[r.KNOBS, 1]
    gain = math.exp(rules[r.KNOBS, 6] * second * small)
    echo = draw < rules[r.KNOBS2, 7]
    replacing = rules[r.KNOBS, 2] * 10.0 / max(kept, 1)
    kept = 0
    for row in range(count):
        level = places[row, LEVEL]
        if level == 0 or table[row, STEP] == REMOVED:
            continue
        from_bias = (
            level >= bias_level and places[row, SOURCE] >> (level - bias_level) * bits == bias_cell
        )
        family = r.BIASES if from_bias else r.WEIGHTS
        weight, step = table[row, WEIGHT], table[row, STEP]
        own = (
            -1 - int(table[row, ELEMENT])
            if echo and level > 1 and count < rules[r.KNOBS2, 6]
            else row
        )
        draw, drift, noise = draws(counter + (1 << 20) + own)
        rate, power = rules[family, r.MUTATE_RATE], rules[family, r.POWER]
        if draw < rate:
            step *= math.exp(shared_drift + own_drift * drift)
            floor = rules[r.KNOBS2, 2] * power * rules[r.LAYOUT, r.WEIGHT_SCALE]
            step = min(max(step, floor), rules[r.KNOBS, 7] * power)
            weight += step * noise
        elif draw < rate + rules[family, r.REPLACE_RATE] * replacing:
            weight = structure.initial_weight(rules, family, state)
        if level == 1 and rate > 0:
            weight *= gain
        for column in range(COLUMNS):
            child[kept, column] = table[row, column]
        child[kept, WEIGHT] = min(max(weight, rules[family, r.LOWEST]), rules[family, r.HIGHEST])
        child[kept, STEP] = step
        kept += 1
    return child

"""One round of mutation: structure as the `node_*` and `conn_*` keys say, then every weight."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding import rules as r
from neat_k2.encoding import structure_kernel as structure
from neat_k2.encoding.genes import CHILD, COLUMNS, NO_CHILD, STEP, WEIGHT, Floats, Ints
from neat_k2.encoding.graph_kernel import LEVEL, SOURCE, survey
from neat_k2.encoding.random_kernel import below, normal_pair, uniform
from neat_k2.encoding.sites import CODE, SOURCE_LEVEL
from neat_k2.encoding.zorder import CODE_BITS
from neat_k2.jit import helper, kernel

MAX_NEW_INPUTS = 8


@helper
def _restructure(
    change: int, table: Floats, count: int, root: int, sites: Ints, rules: Floats, state: Ints
) -> int:
    if change == r.DELETE_CONNECTION:
        weakest = -1
        for _ in range(int(rules[r.KNOBS, 4]) if count > 0 else 0):
            row = below(state, count)
            if weakest < 0 or abs(table[row, WEIGHT]) < abs(table[weakest, WEIGHT]):
                weakest = row
        if weakest >= 0:
            table[weakest, WEIGHT] = 0.0
        return count

    places = survey(table, count, int(rules[r.LAYOUT, r.BITS]))
    live, hidden = structure.order_hidden(count, places, sites, rules)
    driven = int(rules[r.LAYOUT, r.INPUTS]) + 1
    first_output = driven + len(hidden)
    outputs = len(sites) - first_output
    nested = count > 0 and table[count - 1, 0] != root
    on_genes = nested and uniform(state) < 0.75
    if change == r.DELETE_NODE:
        if on_genes:
            structure.simplify(table, count, places, rules, state)
        elif live > 0:
            structure.remove_neuron(table, count, places, sites[hidden[below(state, live)]], rules)
        return count
    full = live == len(hidden)
    if change == r.ADD_NODE and (on_genes or full):
        return structure.refine(table, count, root, places, sites, full, rules, state)

    # One new connection, or those of a new neuron: one out, then its bias and a few in.
    new, connections = -1, 1
    if change == r.ADD_NODE:
        new = hidden[live + below(state, len(hidden) - live)]
        connections = 2 + min(driven - 1 + live, int(rules[r.KNOBS2, 0]))
    feed_forward = rules[r.LAYOUT, r.FEED_FORWARD] != 0.0
    for connection in range(connections):
        source = below(state, driven + live + (0 if feed_forward else min(outputs, driven)))
        if source >= driven + live:
            source = first_output + below(state, outputs)
        elif source >= driven:
            source = hidden[source - driven]
        target = below(state, live + outputs)
        target = hidden[target] if target < live else first_output + target - live
        size = rules[r.KNOBS2, 1]
        if new >= 0 and connection == 0:
            source, target, size = new, first_output + below(state, outputs), rules[r.KNOBS, 5]
        elif new >= 0:
            source, target, size = driven - 1 if connection == 1 else source, new, 1.0
        if feed_forward and source >= driven:
            if target < first_output and target < source:
                source, target = target, source
            if sites[source, CODE] >= sites[target, CODE]:
                continue
        count = structure.connect(table, count, root, sites, source, target, size, rules, state)
    return count


@kernel
def mutate(parent: Floats, root: int, sites: Ints, rules: Floats, seed: int) -> Floats:
    """A mutated copy of a table."""
    state = np.empty(1, np.int64)
    state[0] = seed
    bits, count = int(rules[r.LAYOUT, r.BITS]), len(parent)
    room = (1 << 2 * bits) + (MAX_NEW_INPUTS + 3) * (CODE_BITS // bits)
    table = np.empty((count + room, COLUMNS))
    for row in range(count):
        for column in range(COLUMNS):
            table[row, column] = parent[row, column]

    total = 0.0
    for change in range(4):
        total += rules[r.CHANCES, change]
    draw = uniform(state) * max(1.0, total)
    for change in range(4):
        chance = rules[r.CHANCES, change]
        if 0.0 <= draw < chance if rules[r.OPTIONS, r.ONE_AT_A_TIME] else uniform(state) < chance:
            count = _restructure(change, table, count, root, sites, rules, state)
        draw -= chance

    for row in range(count):
        if table[row, WEIGHT] == 0.0:
            table[row, CHILD] = NO_CHILD
    places = survey(table, count, bits)
    kept = 0
    for row in range(count):
        kept += places[row, LEVEL] > 0 and table[row, WEIGHT] != 0.0
    child = np.empty((kept, COLUMNS))

    bias = sites[int(rules[r.LAYOUT, r.INPUTS])]
    adaptation = rules[r.OPTIONS, r.STEP_ADAPTATION]
    shared_drift = adaptation * rules[r.KNOBS, 0] * normal_pair(state)[0]
    own_drift = adaptation * rules[r.KNOBS, 1]
    share = 1.0
    if uniform(state) < rules[r.KNOBS, 3]:
        share = max(kept, 1) ** -uniform(state)
    replacing = rules[r.KNOBS, 2] * 10.0 / max(kept, 1)
    kept = 0
    for row in range(count):
        level = places[row, LEVEL]
        if level == 0 or table[row, WEIGHT] == 0.0:
            continue
        family, below_bias = r.WEIGHTS, (level - bias[SOURCE_LEVEL]) * bits
        if below_bias >= 0 and places[row, SOURCE] >> below_bias == (
            bias[CODE] >> CODE_BITS - bias[SOURCE_LEVEL] * bits
        ):
            family = r.BIASES
        weight, step, draw = table[row, WEIGHT], table[row, STEP], uniform(state)
        rate = rules[family, r.MUTATE_RATE] * share
        if draw < rate:
            drift, noise = normal_pair(state)
            power = rules[family, r.POWER]
            step *= math.exp(shared_drift + own_drift * drift)
            step = min(max(step, 1e-4 * power), rules[r.KNOBS, 7] * power)
            weight += step * noise
        elif draw < rate + rules[family, r.REPLACE_RATE] * replacing:
            weight = structure.initial_weight(rules, family, state)
        for column in range(COLUMNS):
            child[kept, column] = table[row, column]
        child[kept, WEIGHT] = min(max(weight, rules[family, r.LOWEST]), rules[family, r.HIGHEST])
        child[kept, STEP] = step
        kept += 1
    return child

"""One round of mutation: structure as the `node_*` and `conn_*` keys say, then every weight."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding import neuron_kernel as neurons
from neat_k2.encoding import node_kernel as nodes
from neat_k2.encoding import rules as r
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
from neat_k2.encoding.graph_kernel import LEVEL, SHARERS, SOURCE, survey
from neat_k2.encoding.random_kernel import draws, uniform
from neat_k2.encoding.sites import CODE, SOURCE_LEVEL
from neat_k2.encoding.table_kernel import REMOVED
from neat_k2.encoding.zorder import CODE_BITS
from neat_k2.jit import helper, kernel

# Growth past the pins multiplies neurons, so it is rare: among added nodes while hidden cells are
# free, and among refinements otherwise.
IDLE_GROWTH, GROWTH = 0.02, 0.1
# Additions are mostly harmless and deletions mostly not, so genes would pile up without end. Past
# this many weights, the chance of an addition falls with size.
FREE_GROWTH = 256
COMPACT_NODES_A_LEVEL = 4


@helper
def _choose_changes(count: int, rules: Floats, state: Ints) -> int:
    """A bit for each structural change that this child gets."""
    total, chosen = 0.0, 0
    for change in range(4):
        total += rules[r.CHANCES, change]
    draw = uniform(state) * max(1.0, total)
    for change in range(4):
        chance = rules[r.CHANCES, change]
        if count > FREE_GROWTH and (change == r.ADD_NODE or change == r.ADD_CONNECTION):
            chance *= FREE_GROWTH / count
        if 0.0 <= draw < chance if rules[r.OPTIONS, r.ONE_AT_A_TIME] else uniform(state) < chance:
            chosen |= 1 << change
        draw -= chance
    return chosen


@helper
def _restructure(
    table: Floats, count: int, root: int, sites: Ints, rules: Floats, state: Ints
) -> int:
    chosen = _choose_changes(count, rules, state)
    if chosen >> r.DELETE_CONNECTION & 1 and count > 0:
        neurons.delete_connection(table, count, state)
    if chosen & ~(1 << r.DELETE_CONNECTION) == 0:
        return count

    # Deleting moves no row, so one survey serves until something is added.
    places = survey(table, count, int(rules[r.LAYOUT, r.BITS]))
    live, hidden = neurons.order_hidden(places, sites, rules)
    if chosen >> r.DELETE_NODE & 1:
        linked = count > 0 and table[count - 1, NODE] != root
        if linked and uniform(state) < rules[r.OPERATORS, r.SIMPLIFY_CHANCE]:
            nodes.simplify(table, places, rules, state)
        elif live > 0:
            neurons.delete_neuron(table, places, sites, hidden, live, rules, state)
    in_use, free = hidden[:live], hidden[live:]
    if chosen >> r.ADD_NODE & 1:
        nested, full = rules[r.LAYOUT, r.PIN_LEVEL] > 1, len(free) == 0
        if full or uniform(state) < (
            rules[r.OPERATORS, r.REFINE_CHANCE] if nested else IDLE_GROWTH
        ):
            grow = uniform(state) < GROWTH or not (full or nested)
            count = nodes.refine(table, root, places, sites, grow, rules, state)
        else:
            count = neurons.add_connections(table, count, root, sites, in_use, free, rules, state)
    if chosen >> r.ADD_CONNECTION & 1:
        count = neurons.add_connections(table, count, root, sites, in_use, free[:0], rules, state)
    return count


@helper
def _survivors(table: Floats, count: int, bits: int) -> tuple[Floats, Ints]:
    """The rows that stay, and their survey: not removed, reachable, and not links to nothing."""
    for row in range(count):
        if table[row, STEP] == REMOVED:
            table[row, CHILD] = NO_CHILD
    places = survey(table, count, bits)
    kept = 0
    for row in range(count):
        if table[row, STEP] == REMOVED or (
            table[row, CHILD] != NO_CHILD and not places[row, SHARERS]
        ):
            places[row, LEVEL] = 0
        kept += places[row, LEVEL] > 0
    child = np.empty((kept, COLUMNS))
    kept = 0
    for row in range(count):
        if places[row, LEVEL] > 0:
            for column in range(COLUMNS):
                child[kept, column] = table[row, column]
            places[kept, LEVEL], places[kept, SOURCE] = places[row, LEVEL], places[row, SOURCE]
            kept += 1
    return child, places


@helper
def _perturb(table: Floats, places: Ints, sites: Ints, rules: Floats, state: Ints) -> None:
    """Log-normal self-adaptation of each step (Schwefel), and then a step of that size."""
    bits, bias = int(rules[r.LAYOUT, r.BITS]), int(rules[r.LAYOUT, r.INPUTS])
    bias_level = sites[bias, SOURCE_LEVEL]
    bias_cell = sites[bias, CODE] >> CODE_BITS - bias_level * bits
    count = max(len(table), 1)
    fewness = min(1.0, r.FEW_WEIGHTS / count)
    pace = math.sqrt(math.sqrt(fewness))
    counter = state[0] + 2**32  # clear of the numbers that `state` gives
    draw, drift, noise = draws(counter)
    shared_drift = pace * rules[r.STEPS, r.SHARED_DRIFT] * drift
    column_drift = pace * rules[r.STEPS, r.COLUMN_DRIFT]
    own_drift = pace * rules[r.STEPS, r.OWN_DRIFT]
    gain = math.exp(fewness * rules[r.OPERATORS, r.GAIN_SPREAD] * noise)
    # A pattern that repeats at every scale improves only when all of its levels move together.
    compact = count <= COMPACT_NODES_A_LEVEL * rules[r.LAYOUT, r.PIN_LEVEL] * (1 << 2 * bits)
    echo = compact and draw < rules[r.OPERATORS, r.ECHO_CHANCE]
    for row in range(len(table)):
        level, weight, step = places[row, LEVEL], table[row, WEIGHT], table[row, STEP]
        from_bias = (
            level >= bias_level and places[row, SOURCE] >> (level - bias_level) * bits == bias_cell
        )
        family = r.BIASES if from_bias else r.WEIGHTS
        rate, power = rules[family, r.MUTATE_RATE], rules[family, r.POWER]
        offset = -1 - int(table[row, ELEMENT]) if echo and level > 1 else 1 + row
        draw, drift, noise = draws(counter + offset)
        if draw < rate:
            column = int(table[row, ELEMENT]) & (1 << bits) - 1
            drift = own_drift * drift + column_drift * draws(counter + 2**31 + column)[1]
            step *= math.exp(shared_drift + drift)
            step = max(step, power * rules[r.STEPS, r.LEAST_STEP])
            step = min(step, power * rules[r.STEPS, r.GREATEST_STEP])
            weight += step * noise
        elif draw < rate + rules[family, r.REPLACE_RATE] / count:
            # The rate is for each child: replacing a tenth of a thousand would leave nothing.
            weight = neurons.initial_weight(rules, family, counter + 2**30 + offset)
        if level == 1 and rate * power > 0.0:
            weight *= gain
            step *= gain if own_drift > 0.0 else 1.0  # or large weights would hardly move
        # Single precision is far finer than the steps, and takes half the room in a run file.
        if rate > 0.0 and abs(weight) < min(1e38, step * 1e5) and step > 1e-30:
            weight = np.float32(weight)
        table[row, WEIGHT] = min(max(weight, rules[family, r.LOWEST]), rules[family, r.HIGHEST])
        table[row, STEP] = np.float32(step) if rate * own_drift > 0.0 and step < 1e38 else step


@kernel
def mutate(parent: Floats, root: int, sites: Ints, rules: Floats, seed: int) -> Floats:
    """A mutated copy of a table."""
    state = np.empty(1, np.int64)
    state[0] = seed
    bits = int(rules[r.LAYOUT, r.BITS])
    room = (1 << 2 * bits) + (neurons.MAX_NEW_INPUTS + 3) * (CODE_BITS // bits)
    table = np.empty((len(parent) + room, COLUMNS))
    for row in range(len(parent)):
        for column in range(COLUMNS):
            table[row, column] = parent[row, column]
    count = _restructure(table, len(parent), root, sites, rules, state)
    child, places = _survivors(table, count, bits)
    _perturb(child, places, sites, rules, state)
    return child

"""`node_delete_prob`: remove a weak hidden neuron, or do without a node gene."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import (
    CHILD,
    CODE_BITS,
    DORMANT,
    ELEMENT,
    NO_CHILD,
    NODE,
    STEP,
    WEIGHT,
    Floats,
    Ints,
)
from neat_k2.encoding.graph_kernel import LEVEL, SOURCE, TARGET, first_row
from neat_k2.encoding.variation.kernels.random_kernel import below, uniform
from neat_k2.encoding.variation.kernels.rules import WEIGHTS, PackedRules, Rules
from neat_k2.encoding.variation.kernels.table_kernel import REMOVED
from neat_k2.encoding.variation.mutations.child_kernel import Child
from neat_k2.encoding.variation.sites import CODE
from neat_k2.jit import helper, kernel


def delete_node(child: Child) -> None:
    hidden = child.live, child.free
    _delete(child.table, child.root, child.places, child.sites, *hidden, child.rules, child.state)


@helper
def _simplify(table: Floats, places: Ints, rules: Rules, state: Ints) -> None:
    """Point a link at another node of its child's level, or collapse it to its child's mean."""
    count, k = len(places), 1 << rules.bits
    for _ in range(min(count, rules.attempts)):
        row, other = below(state, count), below(state, count)
        child, level = table[row, CHILD], places[row, LEVEL]
        if child == NO_CHILD or table[row, STEP] == REMOVED:
            continue
        sibling = places[other, LEVEL] == level + 1 and table[other, NODE] != child
        if sibling and rules.link_sharing:
            table[row, CHILD] = table[other, NODE]
            return
        total, leaf, columns, used = 0.0, True, 0, np.zeros(k, np.int64)
        for cell in range(
            first_row(table, count, child, 0.0), first_row(table, count, child + 1.0, 0.0)
        ):
            column = int(table[cell, ELEMENT]) & k - 1
            total += table[cell, WEIGHT]
            columns += 1 - used[column]
            used[column] = 1
            leaf = leaf and table[cell, CHILD] == NO_CHILD
        if leaf and (level >= rules.pin_level or uniform(state) < rules.collapse_chance):
            table[row, WEIGHT] *= total / max(columns, 1)
            table[row, STEP] = rules.mutate_power[WEIGHTS] * rules.weight_scale
            table[row, CHILD], table[row, DORMANT] = NO_CHILD, 0.0
            return


@helper
def _delete_neuron(
    table: Floats, places: Ints, sites: Ints, live: Ints, free: Ints, rules: Rules, state: Ints
) -> None:
    """Clear the cells of one hidden neuron if it is weak, and of those that feed nothing."""
    level = rules.hidden_level
    shift = CODE_BITS - level * rules.bits
    victim = sites[live[below(state, len(live))], CODE] >> shift
    for row in range(len(places)):
        outgoing = places[row, LEVEL] == level and places[row, SOURCE] == victim
        if outgoing and abs(table[row, WEIGHT]) > rules.weak_neuron_steps * table[row, STEP]:
            victim = -1
    for row in range(len(places)):
        if places[row, LEVEL] == level:
            unused = places[row, SOURCE] == victim or places[row, TARGET] == victim
            for site in free:
                unused = unused or places[row, TARGET] == sites[site, CODE] >> shift
            if unused:
                table[row, STEP] = REMOVED


@kernel
def _delete(
    table: Floats,
    root: int,
    places: Ints,
    sites: Ints,
    live: Ints,
    free: Ints,
    packed: PackedRules,
    state: Ints,
) -> None:
    rules = packed[0]
    has_links = len(places) > 0 and table[len(places) - 1, NODE] != root
    if has_links and uniform(state) < rules.simplify_chance:
        _simplify(table, places, rules, state)
    elif len(live) > 0:
        _delete_neuron(table, places, sites, live, free, rules, state)

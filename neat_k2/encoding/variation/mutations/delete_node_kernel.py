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
from neat_k2.encoding.variation.kernels.rules import WEIGHTS, Rules
from neat_k2.encoding.variation.kernels.table_kernel import REMOVED
from neat_k2.encoding.variation.mutations.child_kernel import Child
from neat_k2.encoding.variation.sites import CODE
from neat_k2.jit import helper, kernel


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
def _delete_neuron(child: Child) -> None:
    """Clear the cells of one hidden neuron if it is weak, and of those that feed nothing."""
    table, places, sites, rules = child.table, child.places, child.sites, child.rules[0]
    level, shift = rules.hidden_level, CODE_BITS - rules.hidden_level * rules.bits
    victim = sites[child.live[below(child.state, len(child.live))], CODE] >> shift
    for row in range(len(places)):
        outgoing = places[row, LEVEL] == level and places[row, SOURCE] == victim
        if outgoing and abs(table[row, WEIGHT]) > rules.weak_neuron_steps * table[row, STEP]:
            victim = -1
    for row in range(len(places)):
        if places[row, LEVEL] == level:
            unused = places[row, SOURCE] == victim or places[row, TARGET] == victim
            for site in child.free:
                unused = unused or places[row, TARGET] == sites[site, CODE] >> shift
            if unused:
                table[row, STEP] = REMOVED


@kernel
def delete_node(child: Child) -> int:
    has_links = child.used > 0 and child.table[child.used - 1, NODE] != child.root
    if has_links and uniform(child.state) < child.rules[0].simplify_chance:
        _simplify(child.table, child.places, child.rules[0], child.state)
    elif len(child.live) > 0:
        _delete_neuron(child)
    return child.used

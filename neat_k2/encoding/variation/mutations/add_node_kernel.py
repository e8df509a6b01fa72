"""`node_add_prob`: a hidden neuron, or a node gene that changes no output.

A new link only ever leads one level down, so no cycle can form.
"""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import (
    CHILD,
    CODE_BITS,
    COLUMNS,
    DORMANT,
    ELEMENT,
    NO_CHILD,
    STEP,
    WEIGHT,
    Floats,
    Ints,
)
from neat_k2.encoding.graph_kernel import CHILD_USES, LEVEL, SOURCE, TARGET, first_row
from neat_k2.encoding.variation.kernels.random_kernel import below, uniform
from neat_k2.encoding.variation.kernels.rules import Rules
from neat_k2.encoding.variation.kernels.table_kernel import REMOVED, insert_rows, new_id
from neat_k2.encoding.variation.mutations.add_connection_kernel import join
from neat_k2.encoding.variation.mutations.child_kernel import Child
from neat_k2.encoding.variation.sites import CODE, SOURCE_LEVEL, TARGET_LEVEL
from neat_k2.jit import helper, kernel


@helper
def _split(table: Floats, root: int, row: int, places: Ints, sites: Ints, rules: Rules) -> int:
    """Link a constant's cell to a new child that gives every neuron the same sum.

    A child of the root leaves out what cannot matter: all rows but one where a single input fills
    the source cell, and the columns that no output reads. A split that is too large is not made.
    """
    bits, driven = rules.bits, rules.bias_site + 1
    first_output = rules.first_output_site
    count, k = len(places), 1 << bits
    read = np.zeros(k, np.int64)
    rows, columns, all_read = k, 0, not rules.feed_forward
    for site in range(len(sites) if places[row, LEVEL] == 1 else 0):
        cell, digit = divmod(sites[site, CODE] >> CODE_BITS - 2 * bits, k)
        if site < driven and cell == places[row, SOURCE] and sites[site, SOURCE_LEVEL] == 1:
            rows = 1
        elif site >= driven and cell == places[row, TARGET]:
            all_read = all_read or site < first_output
            columns += 1 - read[digit]
            read[digit] = 1
    all_read = all_read or columns == 0
    size = rows * (k if all_read else columns)
    if size == 1 or size > max(count, rules.small_split):
        return count

    child = new_id(table, count, root, row, bits)
    constant, step = table[row, WEIGHT], table[row, STEP]
    table[row, CHILD], table[row, DORMANT], table[row, WEIGHT] = child, constant, 1.0
    table[row, STEP] = step * rules.scaffold_step
    position = first_row(table, count, child, 0.0)
    count = insert_rows(table, count, position, position + size, child)
    for element in range(rows * k):
        if all_read or read[element & k - 1]:
            table[position, ELEMENT] = element
            table[position, WEIGHT], table[position, STEP] = constant / rows, step / rows
            position += 1
    return count


@helper
def _copy_child(table: Floats, count: int, root: int, row: int, bits: int) -> int:
    """Give a link its own copy of its child."""
    reused, child = table[row, CHILD], new_id(table, count, root, row, bits)
    table[row, CHILD] = child
    size = first_row(table, count, reused + 1.0, 0.0) - first_row(table, count, reused, 0.0)
    position = first_row(table, count, child, 0.0)
    count = insert_rows(table, count, position, position + size, child)
    original = first_row(table, count, reused, 0.0)
    for cell in range(size):
        for column in range(ELEMENT, COLUMNS):
            table[position + cell, column] = table[original + cell, column]
    return count


@kernel
def add_node(child: Child) -> int:
    """Add a neuron, split a constant, or give a link its own copy of a child."""
    table, places, root, sites = child.table, child.places, child.root, child.sites
    free, rules, state = len(child.free), child.rules[0], child.state
    nested = rules.pin_level > 1
    if free and uniform(state) >= (rules.refine_chance if nested else rules.flat_refine_chance):
        return join(child, child.free)
    # Mostly split only constants that cover several pins. Other splits add hidden neurons.
    grow = uniform(state) < rules.growth_chance or (free > 0 and not nested)
    count = len(places)
    pooling = max(sites[0, SOURCE_LEVEL], sites[len(sites) - 1, TARGET_LEVEL])
    for _ in range(min(count, rules.attempts)):
        row = below(state, count)
        level = places[row, LEVEL]
        if level == 0 or table[row, STEP] == REMOVED or level >= rules.max_depth:
            continue
        if table[row, CHILD] == NO_CHILD:
            if grow or level < pooling:
                return _split(table, root, row, places, sites, rules)
        elif places[row, CHILD_USES] > 1:
            return _copy_child(table, count, root, row, rules.bits)
    return count

"""Mutations of structure. Each edits the first `count` rows of a roomy table in place.

A cell is removed by setting its step to REMOVED; `mutation_kernel` then drops it, and every node that
the root no longer reaches. Links only ever lead one level down, so no cycle can form.
"""

from __future__ import annotations

import numpy as np

from neat_k2.encoding import genes
from neat_k2.encoding import rules as r
from neat_k2.encoding.genes import (
    CHILD,
    COLUMNS,
    DORMANT,
    ELEMENT,
    NO_CHILD,
    NODE,
    STEP,
    WEIGHT,
    Floats,
    Ints,
)
from neat_k2.encoding.graph_kernel import LEVEL, PARENTS, SOURCE, TARGET, first_row
from neat_k2.encoding.random_kernel import below, draws, uniform
from neat_k2.encoding.sites import CODE, SOURCE_LEVEL, TARGET_LEVEL
from neat_k2.encoding.zorder import CODE_BITS
from neat_k2.jit import helper

REMOVED = -1.0
ATTEMPTS = 32
MIN_SPLIT_CELLS = 64
SCAFFOLD_STEP = 0.05
_child_id = helper(genes.child_id)


@helper
def initial_weight(rules: Floats, family: int, state: Ints) -> float:
    """A fresh weight or bias, as the `*_init_*` keys say."""
    state[0] += 1
    fraction, unit, _ = draws(state[0])
    if rules[family, r.INIT_UNIFORM]:
        unit = 4.0 * fraction - 2.0
    weight: float = rules[family, r.INIT_MEAN] + rules[family, r.INIT_STDEV] * unit
    return weight * float(rules[r.LAYOUT, r.WEIGHT_SCALE])


@helper
def _insert(table: Floats, count: int, position: int, rows: int, node: float) -> int:
    """Open empty rows for a node, and return the new count."""
    for row in range(count - 1, position - 1, -1):
        for column in range(COLUMNS):
            table[row + rows, column] = table[row, column]
    for row in range(position, position + rows):
        table[row, NODE], table[row, CHILD], table[row, DORMANT] = node, NO_CHILD, 0.0
    return count + rows


@helper
def _new_id(table: Floats, count: int, root: int, row: int, bits: int) -> float:
    node = float(_child_id(root, int(table[row, NODE]), int(table[row, ELEMENT]), 1 << bits))
    taken = True
    while taken:
        taken = False
        for other in range(count):
            if table[other, NODE] == node or table[other, CHILD] == node:
                node, taken = node + 1.0, True
    return node


@helper
def connect(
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
    """Set the empty cell between two sites, with any nodes that lead to it."""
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
            count = _insert(table, count, row, np.int64(1), node)  # type: ignore[arg-type]
            table[row, ELEMENT] = element
            table[row, STEP] = rules[family, r.POWER] * rules[r.LAYOUT, r.WEIGHT_SCALE]
            if level == depth:
                table[row, WEIGHT] = size * initial_weight(rules, family, state)
            else:
                table[row, WEIGHT], table[row, CHILD] = 1.0, _new_id(table, count, root, row, bits)
                table[row, STEP] *= SCAFFOLD_STEP
        node = table[row, CHILD]
        if node == NO_CHILD:
            break
    return count


@helper
def order_hidden(count: int, places: Ints, sites: Ints, rules: Floats) -> tuple[int, Ints]:
    """How many hidden cells feed something, and the sites of all of them, those first."""
    first, cells = int(rules[r.LAYOUT, r.INPUTS]) + 1, int(rules[r.LAYOUT, r.HIDDEN_CELLS])
    level = int(rules[r.LAYOUT, r.HIDDEN_LEVEL])
    shift = CODE_BITS - level * int(rules[r.LAYOUT, r.BITS])
    order = np.empty(cells, np.int64)
    for cell in range(cells):
        order[cell] = first + cell
    live, last = 0, -1
    for row in range(count):
        if places[row, LEVEL] == level and places[row, SOURCE] != last:
            last = places[row, SOURCE]
            for cell in range(live, cells):
                if sites[order[cell], CODE] >> shift == last:
                    order[live], order[cell] = order[cell], order[live]
                    live += 1
                    break
    return live, order


@helper
def split(
    table: Floats, count: int, root: int, row: int, places: Ints, sites: Ints, rules: Floats
) -> int:
    """Link a constant's cell to a new child that gives every neuron the same sum.

    In the root, the child leaves out what cannot matter: all rows but one under a driven cell, and
    the columns that no output reads. A split that would more than double the genes is not made.
    """
    bits, driven = int(rules[r.LAYOUT, r.BITS]), int(rules[r.LAYOUT, r.INPUTS]) + 1
    first_output = driven + int(rules[r.LAYOUT, r.HIDDEN_CELLS])
    k = rows = 1 << bits
    read = np.zeros(k, np.int64)
    columns, all_read = 0, not rules[r.LAYOUT, r.FEED_FORWARD]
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
    if size == 1 or size > max(count, MIN_SPLIT_CELLS):
        return count

    child = _new_id(table, count, root, row, bits)
    constant, step = table[row, WEIGHT], table[row, STEP]
    table[row, CHILD], table[row, DORMANT], table[row, WEIGHT] = child, constant, 1.0
    table[row, STEP] = step * SCAFFOLD_STEP
    position = first_row(table, count, child, 0.0)
    count = _insert(table, count, position, size, child)
    for element in range(rows * k):
        if all_read or read[element & k - 1]:
            table[position, ELEMENT] = element
            table[position, WEIGHT], table[position, STEP] = constant / rows, step / rows
            position += 1
    return count


@helper
def unshare(table: Floats, count: int, root: int, row: int, bits: int) -> int:
    """Give a link its own copy of its child."""
    shared, child = table[row, CHILD], _new_id(table, count, root, row, bits)
    table[row, CHILD] = child
    size = first_row(table, count, shared + 1.0, 0.0) - first_row(table, count, shared, 0.0)
    position = first_row(table, count, child, 0.0)
    count = _insert(table, count, position, size, child)
    original = first_row(table, count, shared, 0.0)
    for cell in range(size):
        for column in range(ELEMENT, COLUMNS):
            table[position + cell, column] = table[original + cell, column]
    return count


@helper
def refine(
    table: Floats,
    count: int,
    root: int,
    places: Ints,
    sites: Ints,
    grow: bool,
    rules: Floats,
    state: Ints,
) -> int:
    """Add a node gene without changing the outputs: split a constant or unshare a child.

    Unless `grow` is set, only constants that pool several pins are split.
    """
    bits = int(rules[r.LAYOUT, r.BITS])
    pooling = max(sites[0, SOURCE_LEVEL], sites[len(sites) - 1, TARGET_LEVEL])
    for _ in range(min(count, ATTEMPTS)):
        row = below(state, count)
        level, child = places[row, LEVEL], table[row, CHILD]
        if level == 0 or table[row, STEP] == REMOVED or level >= rules[r.LAYOUT, r.MAX_DEPTH]:
            continue
        if child != NO_CHILD:
            cell = first_row(table, count, child, 0.0)
            if cell < count and table[cell, NODE] == child and places[cell, PARENTS] > 1:
                return unshare(table, count, root, row, bits)
        elif grow or level < pooling:
            return split(table, count, root, row, places, sites, rules)
    return count


@helper
def simplify(table: Floats, count: int, places: Ints, rules: Floats, state: Ints) -> None:
    """Lose a node gene: point a link at another node of its child's level, or collapse it."""
    k = 1 << int(rules[r.LAYOUT, r.BITS])
    for _ in range(min(count, ATTEMPTS)):
        row, other = below(state, count), below(state, count)
        child = table[row, CHILD]
        if child == NO_CHILD or table[row, STEP] == REMOVED:
            continue
        if rules[r.OPTIONS, r.LINK_SHARING] and places[other, LEVEL] == places[row, LEVEL] + 1:
            if table[other, NODE] != child:
                table[row, CHILD] = table[other, NODE]
                return
            continue
        total, leaf, used = 0.0, True, np.zeros(k, np.int64)
        for cell in range(
            first_row(table, count, child, 0.0), first_row(table, count, child + 1.0, 0.0)
        ):
            total += table[cell, WEIGHT]
            used[int(table[cell, ELEMENT]) & k - 1] = 1
            leaf = leaf and table[cell, CHILD] == NO_CHILD
        if leaf and (places[row, LEVEL] >= rules[r.LAYOUT, r.PIN_LEVEL] or uniform(state) < 0.25):
            columns = 0
            for column in range(k):
                columns += used[column]
            table[row, WEIGHT] *= total / max(columns, 1)
            table[row, STEP] = rules[r.WEIGHTS, r.POWER] * rules[r.LAYOUT, r.WEIGHT_SCALE]
            table[row, CHILD], table[row, DORMANT] = NO_CHILD, 0.0
            return


@helper
def remove_neuron(table: Floats, count: int, places: Ints, site: Ints, rules: Floats) -> None:
    """Remove every cell to or from a hidden neuron."""
    level = int(rules[r.LAYOUT, r.HIDDEN_LEVEL])
    cell = site[CODE] >> CODE_BITS - level * int(rules[r.LAYOUT, r.BITS])
    for row in range(count):
        if places[row, LEVEL] == level and (
            places[row, SOURCE] == cell or places[row, TARGET] == cell
        ):
            table[row, STEP] = REMOVED

"""Mutations of the gene graph. A new link only ever leads one level down, so no cycle can form."""

from __future__ import annotations

import numpy as np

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
from neat_k2.encoding.graph_kernel import LEVEL, SHARERS, SOURCE, TARGET, first_row
from neat_k2.encoding.random_kernel import below, uniform
from neat_k2.encoding.sites import CODE, SOURCE_LEVEL, TARGET_LEVEL
from neat_k2.encoding.table_kernel import REMOVED, insert_rows, new_id
from neat_k2.encoding.zorder import CODE_BITS
from neat_k2.jit import helper

ATTEMPTS = 32
SMALL_SPLIT = 64
COLLAPSE_CHANCE = 0.25  # for a child that tells pins apart


@helper
def _split(table: Floats, root: int, row: int, places: Ints, sites: Ints, rules: Floats) -> int:
    """Link a constant's cell to a new child that gives every neuron the same sum.

    In the root, the child leaves out what cannot matter: all rows but one under a driven cell, and
    the columns that no output reads. A large split that would double the genes is not made.
    """
    bits, driven = int(rules[r.LAYOUT, r.BITS]), int(rules[r.LAYOUT, r.INPUTS]) + 1
    first_output = driven + int(rules[r.LAYOUT, r.HIDDEN_CELLS])
    count, k = len(places), 1 << bits
    read = np.zeros(k, np.int64)
    rows, columns, all_read = k, 0, not rules[r.LAYOUT, r.FEED_FORWARD]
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
    if size == 1 or size > max(count, SMALL_SPLIT):
        return count

    child = new_id(table, count, root, row, bits)
    constant, step = table[row, WEIGHT], table[row, STEP]
    table[row, CHILD], table[row, DORMANT], table[row, WEIGHT] = child, constant, 1.0
    table[row, STEP] = step * r.SCAFFOLD_STEP
    position = first_row(table, count, child, 0.0)
    count = insert_rows(table, count, position, position + size, child)
    for element in range(rows * k):
        if all_read or read[element & k - 1]:
            table[position, ELEMENT] = element
            table[position, WEIGHT], table[position, STEP] = constant / rows, step / rows
            position += 1
    return count


@helper
def _unshare(table: Floats, count: int, root: int, row: int, bits: int) -> int:
    """Give a link its own copy of its child."""
    shared, child = table[row, CHILD], new_id(table, count, root, row, bits)
    table[row, CHILD] = child
    size = first_row(table, count, shared + 1.0, 0.0) - first_row(table, count, shared, 0.0)
    position = first_row(table, count, child, 0.0)
    count = insert_rows(table, count, position, position + size, child)
    original = first_row(table, count, shared, 0.0)
    for cell in range(size):
        for column in range(ELEMENT, COLUMNS):
            table[position + cell, column] = table[original + cell, column]
    return count


@helper
def refine(
    table: Floats, root: int, places: Ints, sites: Ints, grow: bool, rules: Floats, state: Ints
) -> int:
    """Add a node gene without changing the outputs: split a constant, or unshare a child.

    Unless `grow` is set, only constants that pool several pins are split. Returns the new count.
    """
    count = len(places)
    pooling = max(sites[0, SOURCE_LEVEL], sites[len(sites) - 1, TARGET_LEVEL])
    for _ in range(min(count, ATTEMPTS)):
        row = below(state, count)
        level = places[row, LEVEL]
        if level == 0 or table[row, STEP] == REMOVED or level >= rules[r.LAYOUT, r.MAX_DEPTH]:
            continue
        if table[row, CHILD] == NO_CHILD:
            if grow or level < pooling:
                return _split(table, root, row, places, sites, rules)
        elif places[row, SHARERS] > 1:
            return _unshare(table, count, root, row, int(rules[r.LAYOUT, r.BITS]))
    return count


@helper
def simplify(table: Floats, places: Ints, rules: Floats, state: Ints) -> None:
    """Point a link at another node of its child's level, or collapse it to its child's mean."""
    count, k = len(places), 1 << int(rules[r.LAYOUT, r.BITS])
    for _ in range(min(count, ATTEMPTS)):
        row, other = below(state, count), below(state, count)
        child, level = table[row, CHILD], places[row, LEVEL]
        if child == NO_CHILD or table[row, STEP] == REMOVED:
            continue
        sibling = places[other, LEVEL] == level + 1 and table[other, NODE] != child
        if sibling and rules[r.OPTIONS, r.LINK_SHARING]:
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
        if leaf and (level >= rules[r.LAYOUT, r.PIN_LEVEL] or uniform(state) < COLLAPSE_CHANCE):
            table[row, WEIGHT] *= total / max(columns, 1)
            table[row, STEP] = rules[r.WEIGHTS, r.POWER] * rules[r.LAYOUT, r.WEIGHT_SCALE]
            table[row, CHILD], table[row, DORMANT] = NO_CHILD, 0.0
            return

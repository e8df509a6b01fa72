"""A child while its structure changes, and the draw of which changes it gets."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neat_k2.encoding.genes import CODE_BITS, COLUMNS, Floats, Ints
from neat_k2.encoding.graph_kernel import LEVEL, SOURCE, locate_rows
from neat_k2.encoding.variation.kernels.random_kernel import uniform
from neat_k2.encoding.variation.kernels.rules import PackedRules
from neat_k2.encoding.variation.sites import CODE
from neat_k2.jit import kernel


class Child(NamedTuple):
    """A child while its structure changes: all that a mutation is given."""

    table: Floats  # a copy of the parent's, with room to grow
    places: Ints  # where each of the parent's rows lies
    live: Ints  # the sites of the hidden neurons that feed something,
    free: Ints  # and those of the others
    used: int  # how many rows of the table are in use
    root: int
    sites: Ints
    rules: PackedRules
    state: Ints  # of the random generator


@kernel
def prepare(parent: Floats, sites: Ints, packed: PackedRules) -> tuple[Floats, Ints, Ints, Ints]:
    """The first four fields of a `Child`."""
    rules = packed[0]
    # Room for a whole node, and for a path of nodes down to each new connection.
    room = (1 << 2 * rules.bits) + (rules.new_neuron_inputs + 3) * (CODE_BITS // rules.bits)
    table = np.empty((len(parent) + room, COLUMNS))
    for row in range(len(parent)):
        for column in range(COLUMNS):
            table[row, column] = parent[row, column]
    places = locate_rows(table, len(parent), rules.bits)

    shift = CODE_BITS - rules.hidden_level * rules.bits
    hidden = np.empty(rules.first_output_site - rules.bias_site - 1, np.int64)
    for cell in range(len(hidden)):
        hidden[cell] = rules.bias_site + 1 + cell
    live, last = 0, -1
    for row in range(len(places)):
        if places[row, LEVEL] == rules.hidden_level and places[row, SOURCE] != last:
            last = places[row, SOURCE]
            for cell in range(live, len(hidden)):
                if sites[hidden[cell], CODE] >> shift == last:
                    hidden[live], hidden[cell] = hidden[cell], hidden[live]
                    live += 1
                    break
    return table, places, hidden[:live], hidden[live:]


@kernel
def choose(
    chances: Floats,
    adds: NDArray[np.bool_],
    only_one: bool,
    size: int,
    packed: PackedRules,
    state: Ints,
) -> int:
    """A bit for each mutation that a child of `size` weights gets.

    Adding is mostly harmless and deleting mostly not, so genes would pile up without end. The
    chance of adding is therefore scaled by min(1, free_growth / size).
    """
    rules = packed[0]
    total, chosen = 0.0, 0
    for chance in chances:
        total += chance
    draw = uniform(state) * max(1.0, total)
    for bit in range(len(chances)):
        chance = chances[bit]
        if adds[bit] and size > rules.free_growth:
            chance *= rules.free_growth / size
        if 0.0 <= draw < chance if only_one else uniform(state) < chance:
            chosen |= 1 << bit
        draw -= chance
    return chosen

"""`weight_*` and `bias_*`: move every weight by its own step, which evolves with it."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding.genes import (
    CHILD,
    CODE_BITS,
    COLUMNS,
    ELEMENT,
    NO_CHILD,
    STEP,
    WEIGHT,
    Floats,
    Ints,
)
from neat_k2.encoding.graph_kernel import CHILD_USES, LEVEL, SOURCE, locate_rows
from neat_k2.encoding.variation.kernels.random_kernel import draws, initial_weight
from neat_k2.encoding.variation.kernels.rules import BIASES, WEIGHTS, PackedRules, Rules
from neat_k2.encoding.variation.kernels.table_kernel import REMOVED
from neat_k2.encoding.variation.sites import CODE, SOURCE_LEVEL
from neat_k2.jit import helper, kernel


@helper
def _survivors(table: Floats, count: int, bits: int) -> tuple[Floats, Ints]:
    """Drop the removed rows, what only they led to, and links to nothing. Also returns places."""
    for row in range(count):
        if table[row, STEP] == REMOVED:
            table[row, CHILD] = NO_CHILD
    places = locate_rows(table, count, bits)
    kept = 0
    for row in range(count):
        if table[row, STEP] == REMOVED or (
            table[row, CHILD] != NO_CHILD and not places[row, CHILD_USES]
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
def _perturb(table: Floats, places: Ints, sites: Ints, rules: Rules, state: Ints) -> None:
    """Schwefel's log-normal self-adaptation, with a standard normal draw for each N:

    step ← step × exp(genome_drift × N + column_drift × N + own_drift × N)
    weight ← weight + step × N
    """
    bits, bias = rules.bits, rules.bias_site
    bias_level = sites[bias, SOURCE_LEVEL]
    bias_cell = sites[bias, CODE] >> CODE_BITS - bias_level * bits
    count = max(len(table), 1)
    fewness = min(1.0, rules.few_weights / count)
    pace = math.sqrt(math.sqrt(fewness))
    counter = state[0] + 2**32  # far from the counters that the other mutations used
    _, drift, noise = draws(counter)
    genome_drift = pace * (rules.step_adaptation * rules.genome_drift) * drift
    column_drift = pace * (rules.step_adaptation * rules.column_drift)
    own_drift = pace * (rules.step_adaptation * rules.own_drift)
    least_step = math.sqrt(rules.weight_scale) * rules.least_step
    gain = math.exp(fewness * rules.gain_spread * noise)
    for row in range(len(table)):
        level, weight, step = places[row, LEVEL], table[row, WEIGHT], table[row, STEP]
        from_bias = (
            level >= bias_level and places[row, SOURCE] >> (level - bias_level) * bits == bias_cell
        )
        family = BIASES if from_bias else WEIGHTS
        rate, power = rules.mutate_rate[family], rules.mutate_power[family]
        offset = 1 + row
        draw, drift, noise = draws(counter + offset)
        if draw < rate:
            column = int(table[row, ELEMENT]) & (1 << bits) - 1
            drift = own_drift * drift + column_drift * draws(counter + 2**31 + column)[1]
            step *= math.exp(genome_drift + drift)
            step = max(step, power * least_step)
            step = min(step, power * rules.greatest_step)
            weight += step * noise
        elif draw < rate + rules.replace_rate[family] / count:
            # The rate is per child, as replacing a tenth of a thousand weights would ruin it.
            weight = initial_weight(rules, family, counter + 2**30 + offset)
        if level == 1 and rate * power > 0.0:
            weight *= gain
            step *= gain if own_drift > 0.0 else 1.0  # or large weights would hardly move
        # Single precision is far finer than the steps, and takes half the room in a run file.
        if rate > 0.0 and abs(weight) < min(1e38, step * 1e5) and step > 1e-30:
            weight = np.float32(weight)
        table[row, WEIGHT] = min(max(weight, rules.min_value[family]), rules.max_value[family])
        table[row, STEP] = np.float32(step) if rate * own_drift > 0.0 and step < 1e38 else step


@kernel
def finish(table: Floats, count: int, sites: Ints, packed: PackedRules, state: Ints) -> Floats:
    """A new table of the rows that stay, with their weights mutated."""
    rules = packed[0]
    child, places = _survivors(table, count, rules.bits)
    _perturb(child, places, sites, rules, state)
    return child

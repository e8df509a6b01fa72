"""Compile K2 genes to a program: find the sums, put them in order, and fill in the weights."""

from __future__ import annotations

from typing import Any

from neat_k2.encoding.genes import WEIGHT, Floats, Ints
from neat_k2.jit import kernel, signed
from neat_k2.network.program import Indices
from neat_k2.network.schedule_kernel import schedule
from neat_k2.network.sums_kernel import find_sums


@kernel
def make_template(
    table: Floats,
    driven: Ints,
    marks: Ints,
    output_codes: Ints,
    bits: int,
    feed_forward: bool,
    activation: int,
    inline: bool,
    capacity: int,
) -> tuple[Any, ...]:
    """The arrays of a `Template`. They are empty if `capacity` was too small."""
    count, items, facts, edges = find_sums(
        table, driven, marks, output_codes, bits, feed_forward, capacity
    )
    outputs = len(output_codes) if count else signed(0)
    return schedule(
        count,
        items,
        facts,
        edges,
        table,
        1 << bits,
        len(driven),
        outputs,
        feed_forward,
        activation,
        inline,
    )


@kernel
def fill(
    table: Floats,
    sources: Indices,
    factors: Floats,
    constants: Indices,
    inputs: int,
    weights: Floats,
) -> bool:
    """Write a template's weights for this table, and say whether any input has one."""
    connected = False
    for edge in range(len(weights)):
        row = signed(constants[edge]) - 1
        weights[edge] = factors[edge] * table[row, WEIGHT] if row >= 0 else factors[edge]
        connected |= (sources[edge] < inputs) & (weights[edge] != 0.0)
    return connected

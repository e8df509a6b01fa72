"""Kernels that run a program on one row at a time."""

from __future__ import annotations

from typing import Any

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.jit import inlined, kernel, signed
from neat_k2.network.functions import IDENTITY, PRODUCT
from neat_k2.network.functions_kernel import activate, aggregate
from neat_k2.network.lanes import load, plus, store, times, zero_for
from neat_k2.network.program import END, FUNCTION, Indices, Program


@inlined
def weighted_sum(edge: int, end: int, sources: Indices, weights: Floats, values: Floats) -> Any:
    """The sum of these edges' terms. The values, and the weights too, may come in lanes."""
    total = zero_for(values)
    while edge + 4 <= end:  # four at a time, so that most additions need not wait for the last
        a = times(load(weights, edge), load(values, load(sources, edge)))
        b = times(load(weights, edge + 1), load(values, load(sources, edge + 1)))
        c = times(load(weights, edge + 2), load(values, load(sources, edge + 2)))
        d = times(load(weights, edge + 3), load(values, load(sources, edge + 3)))
        total = plus(total, plus(plus(a, b), plus(c, d)))
        edge += 4
    while edge < end:
        total = plus(total, times(load(weights, edge), load(values, load(sources, edge))))
        edge += 1
    return total


@kernel
def tick(operations: Indices, sources: Indices, weights: Floats, values: Floats) -> None:
    """Run every operation once, on the inputs at the start of `values`."""
    first_slot, edge = len(values) - len(operations), signed(0)
    for operation in range(len(operations)):
        end = signed(operations[operation, END])
        function = signed(operations[operation, FUNCTION])
        if function >= PRODUCT:
            total = aggregate(function, edge, end, sources, weights, values)
        else:
            total = weighted_sum(edge, end, sources, weights, values)
            if function != IDENTITY:
                total = activate(function, total)
        store(values, first_slot + operation, total)
        edge = end


@kernel
def tick_rows(program: Program, values: Floats, rows: Floats, outputs: Floats) -> None:
    """Take one tick for each row in turn."""
    first_output = len(values) - outputs.shape[1]
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            values[column] = rows[row, column]
        tick(program.operations, program.sources, program.weights, values)
        for column in range(outputs.shape[1]):
            outputs[row, column] = values[first_output + column]


@kernel
def tick_group(
    program: Program, values: Floats, starts: Ints, members: Ints, rows: Floats, outputs: Floats
) -> None:
    """Run chosen programs, laid end to end; `starts` holds each one's first operation and edge."""
    (operations, sources, weights), bias = program, rows.shape[1]
    for row in range(len(members)):
        member = members[row]
        first, last = starts[member, 0], starts[member + 1, 0]
        own = values[first + member * (bias + 1) : last + (member + 1) * (bias + 1)]
        for column in range(bias):
            own[column] = rows[row, column]
        own[bias] = 1.0
        edge = starts[member, 1]
        tick(operations[first:last], sources[edge:], weights[edge:], own)
        for column in range(outputs.shape[1]):
            outputs[row, column] = own[len(own) - outputs.shape[1] + column]

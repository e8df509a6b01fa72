"""Kernels that run a program on many rows, or many sets of weights, side by side.

Each gets one *lane* of the processor's vectors. The results are exactly those of `tick`.
"""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.jit import helper, inlined, kernel, signed
from neat_k2.network.functions import Function
from neat_k2.network.functions_kernel import activate, clamped, relu, sigmoid, tanh
from neat_k2.network.lanes import store
from neat_k2.network.program import END, FUNCTION, LANES, Indices
from neat_k2.network.run_kernel import weighted_sum

MAX_VECTORS = 2**19  # 128 MB
CACHE_LINE = 64  # bytes
STRIP = 64  # inputs that are moved into lanes together, few enough to stay in the cache


@inlined
def _tick(operations: Indices, sources: Indices, weights: Floats, values: Floats) -> None:
    first_slot, edge = len(values) - len(operations), signed(0)
    for operation in range(len(operations)):
        end, slot = signed(operations[operation, END]), first_slot + operation
        store(values, slot, weighted_sum(edge, end, sources, weights, values))
        _activate_lanes(signed(operations[operation, FUNCTION]), values[slot])
        edge = end


@inlined
def _activate_lanes(function: int, sums: Floats) -> None:
    # A loop of its own lets the compiler use vector instructions for each common function.
    if function == Function.SIGMOID:
        for lane in range(LANES):
            sums[lane] = sigmoid(sums[lane])
    elif function == Function.TANH:
        for lane in range(LANES):
            sums[lane] = tanh(sums[lane])
    elif function == Function.RELU:
        for lane in range(LANES):
            sums[lane] = relu(sums[lane])
    elif function == Function.CLAMPED:
        for lane in range(LANES):
            sums[lane] = clamped(sums[lane])
    elif function != Function.IDENTITY:
        for lane in range(len(sums)):
            sums[lane] = activate(function, sums[lane])


@helper
def _suits_lanes(operations: Indices, vectors: int) -> bool:
    for operation in range(len(operations)):
        if operations[operation, FUNCTION] >= Function.PRODUCT:
            return False
    return vectors <= MAX_VECTORS


@helper
def _vectors(count: int, ones: int) -> Floats:
    """Room for `count` vectors, with the one at `ones` filled with 1."""
    room = np.empty((count + 1) * LANES)
    # A value that lies across two lines of the cache takes twice as long to load.
    start = -signed(room.ctypes.data) % CACHE_LINE // 8
    vectors = room[start : start + count * LANES].reshape((count, LANES))
    for lane in range(LANES):
        vectors[ones, lane] = 1.0
    return vectors


@kernel
def run_rows(
    operations: Indices, sources: Indices, weights: Floats, rows: Floats, outputs: Floats
) -> bool:
    """Run a feed-forward program with a row in each lane. False if it does not suit lanes."""
    slots = rows.shape[1] + 1 + len(operations)
    if not _suits_lanes(operations, slots):
        return False
    values = _vectors(slots, rows.shape[1])
    first_output, last_row = len(values) - outputs.shape[1], len(rows) - 1
    for start in range(0, len(rows), LANES):
        for first in range(0, rows.shape[1], STRIP):
            for lane in range(LANES):
                row = min(start + lane, last_row)
                for column in range(first, min(first + STRIP, rows.shape[1])):
                    values[column, lane] = rows[row, column]
        _tick(operations, sources, weights, values)
        for lane in range(min(LANES, len(rows) - start)):
            for column in range(outputs.shape[1]):
                outputs[start + lane, column] = values[first_output + column, lane]
    return True


@kernel
def run_weights(
    operations: Indices, sources: Indices, variants: Floats, rows: Floats, outputs: Floats
) -> bool:
    """Run the rows in turn from a zero state, with one variant of the weights in each lane."""
    inputs = rows.shape[1]
    slots = inputs + 1 + len(operations)
    if not _suits_lanes(operations, slots + len(sources)):
        return False
    values, weights = _vectors(slots, inputs), _vectors(len(sources) + 1, len(sources))
    first_output = slots - outputs.shape[2]
    for start in range(0, len(variants), LANES):
        count = min(LANES, len(variants) - start)
        for edge in range(len(sources)):
            for lane in range(LANES):
                weights[edge, lane] = variants[start + min(lane, count - 1), edge]
        for slot in range(inputs + 1, len(values)):
            for lane in range(LANES):
                values[slot, lane] = 0.0
        for row in range(len(rows)):
            for column in range(inputs):
                value = rows[row, column]
                for lane in range(LANES):
                    values[column, lane] = value
            _tick(operations, sources, weights, values)
            for column in range(outputs.shape[2]):
                for lane in range(count):
                    outputs[start + lane, row, column] = values[first_output + column, lane]
    return True

"""Kernels that run a program. The functions follow neat-python's definitions, for NaN too."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.jit import helper, kernel, signed
from neat_k2.network import functions as f
from neat_k2.network.program import END, FUNCTION, Indices

MIN_LANES, LANES = 8, 32
MAX_LANE_OPERATIONS = 2**17  # 32 MB of values
SELU_SCALE = 1.0507009873554805
SELU_ALPHA = 1.6732632423543772


@helper
def _clamp(z: float, bound: float) -> float:
    z = z if z < bound else bound
    return z if z > -bound else -bound


@helper
def _activate(function: int, z: float) -> float:
    if function == f.SIGMOID:
        return 1.0 / (1.0 + math.exp(-_clamp(5.0 * z, 60.0)))
    if function == f.TANH:
        return math.tanh(_clamp(2.5 * z, 60.0))
    if function == f.RELU:
        return z if z > 0.0 else 0.0
    if function == f.SIN:
        return math.sin(_clamp(5.0 * z, 60.0))
    if function == f.GAUSS:
        z = _clamp(z, 3.4)
        return math.exp(-5.0 * (z * z))
    if function == f.ELU:
        return z if z > 0.0 else math.exp(z) - 1.0
    if function == f.LELU:
        return z if z > 0.0 else 0.005 * z
    if function == f.SELU:
        return SELU_SCALE * z if z > 0.0 else SELU_SCALE * SELU_ALPHA * (math.exp(z) - 1.0)
    if function == f.SOFTPLUS:
        return 0.2 * math.log(1.0 + math.exp(_clamp(5.0 * z, 60.0)))
    if function == f.CLAMPED:
        return _clamp(z, 1.0)
    if function == f.INV:
        return 0.0 if z == 0.0 else 1.0 / z
    if function == f.LOG:
        return math.log(z if z > 1e-7 else 1e-7)
    if function == f.EXP:
        return math.exp(_clamp(z, 60.0))
    if function == f.ABS:
        return abs(z)
    if function == f.HAT:
        return 1.0 - abs(z) if abs(z) < 1.0 else 0.0
    return z * z if function == f.SQUARE else z * z * z


@helper
def _select(terms: Floats, rank: int) -> float:
    """The term of this rank, by Hoare's quickselect; np.median takes seconds to compile."""
    low, high = 0, len(terms) - 1
    while low < high:
        pivot, left, right = terms[rank], low, high
        while left <= right:
            while terms[left] < pivot:
                left += 1
            while pivot < terms[right]:
                right -= 1
            if left <= right:
                terms[left], terms[right] = terms[right], terms[left]
                left += 1
                right -= 1
        if right < rank:
            low = left
        if rank < left:
            high = right
    return float(terms[rank])


@helper
def _aggregate(
    function: int, first: int, end: int, sources: Indices, weights: Floats, values: Floats
) -> float:
    count = end - first
    if function == f.MEDIAN:
        terms = np.empty(count)
        for edge in range(first, end):
            terms[edge - first] = weights[edge] * values[sources[edge]]
        return (_select(terms, (count - 1) // 2) + _select(terms, count // 2)) / 2.0
    result: float = weights[first] * values[sources[first]]
    for edge in range(first + 1, end):
        term = weights[edge] * values[sources[edge]]
        if function == f.PRODUCT:
            result *= term
        elif function == f.MEAN:
            result += term
        elif function == f.MAX:
            result = term if term > result else result
        elif function == f.MIN:
            result = term if term < result else result
        elif abs(term) > abs(result):
            result = term
    return result / count if function == f.MEAN else result


@kernel
def step(operations: Indices, sources: Indices, weights: Floats, values: Floats) -> None:
    """Run every operation once, on the inputs at the start of `values`."""
    # Unsigned indices spare the test for negative ones, which is a third of the time here.
    one, two, three, four = np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(4)
    slot = np.uint64(len(values) - len(operations))
    edge = np.uint64(0)
    for operation in range(len(operations)):
        end = np.uint64(operations[operation, END])
        function = signed(operations[operation, FUNCTION])
        if function >= f.PRODUCT:
            total = _aggregate(function, signed(edge), signed(end), sources, weights, values)
            edge = end
        else:
            total = 0.0
            while edge + four <= end:
                total += (
                    weights[edge] * values[sources[edge]]
                    + weights[edge + one] * values[sources[edge + one]]
                ) + (
                    weights[edge + two] * values[sources[edge + two]]
                    + weights[edge + three] * values[sources[edge + three]]
                )
                edge += four
            while edge < end:
                total += weights[edge] * values[sources[edge]]
                edge += one
            if function != f.IDENTITY:
                total = _activate(function, total)
        values[slot] = total
        slot += one


@kernel
def step_rows(
    operations: Indices,
    sources: Indices,
    weights: Floats,
    values: Floats,
    rows: Floats,
    outputs: Floats,
) -> None:
    """Take one step for each row in turn."""
    first_output = len(values) - outputs.shape[1]
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            values[column] = rows[row, column]
        step(operations, sources, weights, values)
        for column in range(outputs.shape[1]):
            outputs[row, column] = values[first_output + column]


@kernel
def run_in_lanes(
    operations: Indices, sources: Indices, weights: Floats, rows: Floats, outputs: Floats
) -> bool:
    """Run a feed-forward program on many rows at once, adding in the same order as `step`.

    Returns False, having done nothing, where that would not pay or an operation is not a sum.
    """
    if len(rows) < MIN_LANES or len(operations) > MAX_LANE_OPERATIONS:
        return False
    for operation in range(len(operations)):
        if operations[operation, FUNCTION] >= f.PRODUCT:
            return False
    bias = rows.shape[1]
    slots = bias + 1 + len(operations)
    lanes = min(LANES, len(rows))
    values = np.empty((slots, lanes))
    total = np.empty(lanes)
    for start in range(0, len(rows), lanes):
        start = min(start, len(rows) - lanes)  # the last block overlaps, so that all are full
        for lane in range(lanes):
            for column in range(bias):
                values[column, lane] = rows[start + lane, column]
            values[bias, lane] = 1.0
        edge = 0
        for operation in range(len(operations)):
            end = signed(operations[operation, END])
            function = signed(operations[operation, FUNCTION])
            for lane in range(lanes):
                total[lane] = 0.0
            while edge + 4 <= end:
                a, b, c, d = sources[edge], sources[edge + 1], sources[edge + 2], sources[edge + 3]
                p, q, r, s = weights[edge], weights[edge + 1], weights[edge + 2], weights[edge + 3]
                for lane in range(lanes):
                    total[lane] += (p * values[a, lane] + q * values[b, lane]) + (
                        r * values[c, lane] + s * values[d, lane]
                    )
                edge += 4
            while edge < end:
                a, p = sources[edge], weights[edge]
                for lane in range(lanes):
                    total[lane] += p * values[a, lane]
                edge += 1
            if function != f.IDENTITY:
                for lane in range(lanes):
                    total[lane] = _activate(function, total[lane])
            slot = np.uint64(bias + 1 + operation)
            for lane in range(lanes):
                values[slot, lane] = total[lane]
        for lane in range(lanes):
            for column in range(outputs.shape[1]):
                outputs[start + lane, column] = values[slots - outputs.shape[1] + column, lane]
    return True


@kernel
def step_group(
    operations: Indices,
    sources: Indices,
    weights: Floats,
    values: Floats,
    starts: Ints,
    members: Ints,
    rows: Floats,
    outputs: Floats,
) -> None:
    """Step chosen programs, laid end to end; `starts` holds each one's first operation and edge."""
    bias = rows.shape[1]
    for row in range(len(members)):
        member = members[row]
        first, last = starts[member, 0], starts[member + 1, 0]
        own = values[first + member * (bias + 1) : last + (member + 1) * (bias + 1)]
        for column in range(bias):
            own[column] = rows[row, column]
        own[bias] = 1.0
        edge = starts[member, 1]
        step(operations[first:last], sources[edge:], weights[edge:], own)
        for column in range(outputs.shape[1]):
            outputs[row, column] = own[len(own) - outputs.shape[1] + column]

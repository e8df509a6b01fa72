"""The activations and aggregations. They follow neat-python's definitions, for NaN too."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.jit import helper, inlined
from neat_k2.network.functions import Function
from neat_k2.network.lanes import double_from_exponent
from neat_k2.network.program import Indices

SELU_SCALE = 1.0507009873554805
SELU_ALPHA = 1.6732632423543772
# ln 2 in two parts. The first has so few digits that a whole number times it is exact.
LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
# Adding this rounds to a whole number, and leaves a double's exponent for it in the last bits.
ROUNDER = 1.5 * 2**52 + 1023


@inlined
def _clamp(z: float, bound: float) -> float:
    z = z if z < bound else bound
    return z if z > -bound else -bound


@inlined
def _exponential(x: float) -> tuple[float, float, float]:
    """Three parts, with exp(x) = power * (even + odd) / (even - odd) to the last digit or two.

    Unlike `math.exp` this is plain arithmetic, which the processor does on many values at once.
    The fraction is the [6/6] Padé approximant of what the nearest power of two leaves.
    """
    rounded = x * (1 / LN2_HIGH) + ROUNDER
    n = rounded - ROUNDER
    r = x - n * LN2_HIGH - n * LN2_LOW
    r2 = r * r
    even = (1.0 + r2 * (5 / 44)) + r2 * r2 * (1 / 792 + r2 * (1 / 665280))
    odd = r * ((0.5 + r2 * (1 / 66)) + r2 * r2 * (1 / 15840))
    return double_from_exponent(rounded), even, odd


@inlined
def sigmoid(z: float) -> float:
    power, even, odd = _exponential(-_clamp(5.0 * z, 60.0))
    return 1.0 / (1.0 + power * (even + odd) / (even - odd))


@inlined
def tanh(z: float) -> float:
    x = _clamp(2.5 * z, 60.0)
    power, even, odd = _exponential(2.0 * abs(x))
    less, more = power - 1.0, power + 1.0
    # Near 1, find the distance from 1. It then reaches exactly 1 where `math.tanh` does, and
    # outputs that tie in neat.nn tie here too.
    is_near_one = abs(x) > 1.0
    top = 2.0 * (even - odd) if is_near_one else less * even + more * odd
    part = top / (more * even + less * odd)
    return math.copysign(1.0 - part if is_near_one else part, x)


@inlined
def relu(z: float) -> float:
    return z if z > 0.0 else 0.0


@inlined
def clamped(z: float) -> float:
    return _clamp(z, 1.0)


@helper
def activate(function: int, z: float) -> float:
    if function == Function.SIGMOID:
        return sigmoid(z)
    if function == Function.TANH:
        return tanh(z)
    if function == Function.RELU:
        return relu(z)
    if function == Function.SIN:
        return math.sin(_clamp(5.0 * z, 60.0))
    if function == Function.GAUSS:
        z = _clamp(z, 3.4)
        return math.exp(-5.0 * (z * z))
    if function == Function.ELU:
        return z if z > 0.0 else math.exp(z) - 1.0
    if function == Function.LELU:
        return z if z > 0.0 else 0.005 * z
    if function == Function.SELU:
        return SELU_SCALE * z if z > 0.0 else SELU_SCALE * SELU_ALPHA * (math.exp(z) - 1.0)
    if function == Function.SOFTPLUS:
        return 0.2 * math.log(1.0 + math.exp(_clamp(5.0 * z, 60.0)))
    if function == Function.CLAMPED:
        return clamped(z)
    if function == Function.INV:
        return 0.0 if z == 0.0 else 1.0 / z
    if function == Function.LOG:
        return math.log(z if z > 1e-7 else 1e-7)
    if function == Function.EXP:
        return math.exp(_clamp(z, 60.0))
    if function == Function.ABS:
        return abs(z)
    if function == Function.HAT:
        return 1.0 - abs(z) if abs(z) < 1.0 else 0.0
    return z * z if function == Function.SQUARE else z * z * z


@helper
def aggregate(
    function: int, first: int, end: int, sources: Indices, weights: Floats, values: Floats
) -> float:
    count = end - first
    if function == Function.MEDIAN:
        terms = np.empty(count)
        for edge in range(first, end):  # an insertion sort, as numpy's take seconds to compile
            term, place = weights[edge] * values[sources[edge]], edge - first
            while place and terms[place - 1] > term:
                terms[place], place = terms[place - 1], place - 1
            terms[place] = term
        return float(terms[(count - 1) // 2] + terms[count // 2]) / 2.0
    result: float = weights[first] * values[sources[first]]
    for edge in range(first + 1, end):
        term = weights[edge] * values[sources[edge]]
        if function == Function.PRODUCT:
            result *= term
        elif function == Function.MEAN:
            result += term
        elif function == Function.MAX:
            result = term if term > result else result
        elif function == Function.MIN:
            result = term if term < result else result
        elif abs(term) > abs(result):
            result = term
    return result / count if function == Function.MEAN else result

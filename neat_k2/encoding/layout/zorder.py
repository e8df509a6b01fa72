"""Z-order codes: a point's path through ever smaller halves of the cube, highest bit first."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import CODE_BITS, Floats, Ints


def axis_bits(dimensions: int, start: int, stop: int) -> list[int]:
    """How many of the bits from `start` up to `stop` halve each axis."""
    return [
        sum(bit % dimensions == axis for bit in range(start, stop)) for axis in range(dimensions)
    ]


def interleave(cells: Ints, start: int, stop: int) -> Ints:
    """Codes whose bits from `start` up to `stop` spell each row's whole-number coordinates."""
    dimensions = cells.shape[1]
    remaining = axis_bits(dimensions, start, stop)
    codes = np.zeros(len(cells), np.int64)
    for bit in range(start, stop):
        axis = bit % dimensions
        remaining[axis] -= 1
        codes |= (cells[:, axis] >> remaining[axis] & 1) << (CODE_BITS - 1 - bit)
    return codes


def encode(points: Floats) -> Ints:
    """The code of each point of [-1, 1]^dimensions; a border belongs to the upper cell."""
    halves = 1 << np.array(axis_bits(points.shape[1], 0, CODE_BITS), np.int64) - 1
    # Scaling by a power of two is exact, where adding 1 first would round.
    cells = np.floor(points * halves).astype(np.int64) + halves
    return interleave(np.minimum(cells, 2 * halves - 1), 0, CODE_BITS)


def centres(codes: Ints, bit_count: int, dimensions: int) -> Floats:
    """The centre of the cell that the first `bit_count` bits of each code name."""
    points = np.zeros((len(codes), dimensions))
    for bit in range(bit_count):
        upper = codes >> (CODE_BITS - 1 - bit) & 1
        points[:, bit % dimensions] += (upper - 0.5) / 2 ** (bit // dimensions)
    return points

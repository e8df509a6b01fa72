"""How a compiled episode runs a network. Compiled, an episode takes microseconds."""

from __future__ import annotations

import zlib
from pathlib import Path

import numba
import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.network import run_kernel
from neat_k2.network.program import Program

# numba notices changes only to a function's own file, so the cache's name covers these too.
_NETWORK = Path(run_kernel.__file__).parent
_SOURCES = [__file__, "run_kernel.py", "functions.py", "functions_kernel.py", "lanes.py"]
_DIGEST = zlib.crc32(b"".join((_NETWORK / source).read_bytes() for source in _SOURCES))

#: A network in play: its program's three arrays, its values, and a table for the inputs it sees.
Player = tuple


def new_player(program: Program, seen: Floats) -> Player:
    """A network with nothing in its memory. `seen` may have no rows, and then none are kept."""
    num_inputs = seen.shape[1]
    values = np.zeros(num_inputs + 1 + len(program.operations))
    values[num_inputs] = 1.0
    return (*program, values, seen)


def episode(function):
    """Compile `function(player, world, seed)`, which returns the score and the ticks played."""
    function.__qualname__ += f"_{_DIGEST:08x}"
    return numba.njit(cache=True, error_model="numpy")(function)


helper = numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)


@helper
def think(player, tick, inputs):
    """Run the network on a tuple of floats, or an array."""
    operations, sources, weights, values, seen = player
    for column in range(len(inputs)):
        values[column] = inputs[column]
    if tick < len(seen):
        for column in range(len(inputs)):
            seen[tick, column] = inputs[column]
    run_kernel.tick(operations, sources, weights, values)


@helper
def output(player, index, count):
    """One of `count` outputs, held within -1 and 1. NaN counts as -1."""
    value = player[3][len(player[3]) - count + index]
    return min(value, 1.0) if value > -1.0 else -1.0


@helper
def button(player, count):
    """The first of the largest outputs, as `outputs.index(max(outputs))` gives it."""
    values = player[3]
    first, best = len(values) - count, 0
    for index in range(1, count):
        if values[first + index] > values[first + best]:
            best = index
    return best


@helper
def between(low, high):
    return low + (high - low) * np.random.random()

"""Compile flat genes: one matrix without links, with a cell for each pin and each neuron.

The kernels for nested genes give the same network. But most runs need only this one, which numba
compiles in a tenth of the time.
"""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.expansion import ABOVE, side_of_diagonal, side_of_root
from neat_k2.encoding.genes import CHILD, CODE_BITS, ELEMENT, NO_CHILD, WEIGHT, Floats, Ints
from neat_k2.jit import inlined, kernel, signed
from neat_k2.network import program as p
from neat_k2.network.functions import IDENTITY
from neat_k2.network.program import CONNECTED, DISCONNECTED, HAS_LINKS

# For each cell: the slot that others READ, its FUNCTION, the FIRST row of its weights, and the cell
# that it is the SAME as. All the neurons that nothing feeds are the same as an extra cell, k.
READ, FUNCTION, FIRST, SAME = range(4)
NONE, NEEDED = -1, -2

_side_of_diagonal, _side_of_root = inlined(side_of_diagonal), inlined(side_of_root)


@kernel
def compile_flat(
    table: Floats,
    driven: Ints,
    marks: Ints,
    output_codes: Ints,
    bits: int,
    feed_forward: bool,
    activation: int,
) -> tuple[int, p.Indices, p.Indices, Floats, p.Indices, Ints]:
    """Returns a status, and the arrays of a `Compiled`."""
    k, shift, first_slot, status = 1 << bits, CODE_BITS - bits, len(driven), DISCONNECTED
    cells = np.empty((k + 1, SAME + 1), np.int64)
    for cell in range(k + 1):
        cells[cell, READ] = cells[cell, FIRST] = NONE
        cells[cell, FUNCTION], cells[cell, SAME] = activation, k
    for pin in range(first_slot):
        cell = driven[pin, 0] >> shift
        cells[cell, READ], cells[cell, SAME] = driven[pin, 2], cell
    for mark in range(len(marks)):
        cell = marks[mark, 0] >> shift
        cells[cell, FUNCTION], cells[cell, SAME] = marks[mark, 2], cell
    # For each row that counts: its source, and the next row that has the same target.
    rows = np.empty((len(table), 2), np.int64)
    for row in range(len(table) - 1, -1, -1):
        if table[row, CHILD] != NO_CHILD:
            status = HAS_LINKS
        source, target = signed(table[row, ELEMENT]) >> bits, signed(table[row, ELEMENT]) & k - 1
        side = _side_of_diagonal(_side_of_root(feed_forward), source, target, False)
        cells[target, SAME] = target
        if side == ABOVE or cells[source, READ] >= 0:
            rows[row, 0], rows[row, 1], cells[target, FIRST] = source, cells[target, FIRST], row

    # Find the neurons that the outputs need.
    outputs = len(output_codes)
    needed, count = np.empty(outputs + len(table), np.int64), outputs
    for output in range(outputs):
        needed[output] = output_codes[output] >> shift
    index = neurons = 0
    while index < count:
        cell = cells[needed[index], SAME]
        index += 1
        if cells[cell, READ] == NONE:
            cells[cell, READ], row = NEEDED, cells[cell, FIRST]
            neurons += 1
            while row != NONE:
                needed[count], row = rows[row, 0], rows[row, 1]
                count += 1

    # A recurrent neuron is read from a copy of its last value, which is made first.
    copies = 0 if feed_forward else neurons
    length, edges = copies + neurons + outputs, copies + count
    operations, sources = np.empty((length, 2), np.uint32), np.empty(edges, np.uint32)
    weights, constants = np.empty(edges), np.empty(edges, np.uint32)
    names = np.empty(length, np.int64)
    neuron = 0
    for place in range(k + 1):
        cell = place - 1 if place else k
        if cells[cell, READ] == NEEDED:
            cells[cell, READ], needed[neuron] = first_slot + neuron, cell
            neuron += 1
    edge = 0
    for operation in range(length):
        neuron = operation - copies
        if 0 <= neuron < neurons:
            cell = needed[neuron]
            function, row = cells[cell, FUNCTION], cells[cell, FIRST]
            name = k + cell if cell < k else 1
            while row != NONE:
                source = cells[cells[rows[row, 0], SAME], READ]
                sources[edge], weights[edge], constants[edge] = source, table[row, WEIGHT], row + 1
                if source < first_slot - 1 and table[row, WEIGHT] != 0.0 and status != HAS_LINKS:
                    status = CONNECTED
                row, edge = rows[row, 1], edge + 1
        else:
            source = first_slot + operation
            if neuron >= neurons:
                source = cells[cells[output_codes[neuron - neurons] >> shift, SAME], READ]
            sources[edge], weights[edge], constants[edge] = source + copies, 1.0, 0
            function, name, edge = IDENTITY, 0, edge + 1
        operations[operation, p.END], operations[operation, p.FUNCTION] = edge, function
        names[operation] = name
    return status, operations, sources, weights, constants, names

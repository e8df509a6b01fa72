"""Templates: the programs of K2 genes, without their constants.

Relatives mostly differ only in their constants, and a large program is slow to compile. So recent
templates are kept, and a relative only needs its own constants filled in.
"""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple

from neat_k2.encoding.genes import Floats, Genes, Ints
from neat_k2.encoding.layout import Substrate
from neat_k2.errors import LimitError
from neat_k2.jit import lazy_module
from neat_k2.network.program import Indices

MAX_SUMS = 2**22
MAX_RECENT, MAX_RECENT_BYTES = 256, 2**26
_sums = lazy_module("neat_k2.network.sums_kernel")
_schedule = lazy_module("neat_k2.network.schedule_kernel")


class Template(NamedTuple):
    """A program without its constants. Genes that differ only in those have the same one."""

    operations: Indices
    sources: Indices
    factors: Floats  # an edge's weight is its factor, times its constant if it has one
    constants: Indices  # 1 + the table's row that holds each edge's constant, or 0
    names: Ints  # for a neuron's operation, k**level + its cell's index; else 0


RECENT = OrderedDict[Hashable, tuple[Template, int]]()  # with their bytes, in order of last use
_RECENT_LOCK = threading.Lock()


def template_of(
    genes: Genes, substrate: Substrate, marks: Ints, activation: int, inline: bool
) -> Template:
    """Compile the genes, unless some of the same structure were compiled lately.

    `marks` has a row (code, level, function) for each cell with an activation of its own.
    """
    key = substrate, marks.tobytes(), activation, inline, genes.structure
    with _RECENT_LOCK:
        if entry := RECENT.get(key):
            RECENT.move_to_end(key)
            return entry[0]
    template = _compile(genes, substrate, marks, activation, inline)
    with _RECENT_LOCK:
        RECENT[key] = template, genes.table.nbytes + sum(array.nbytes for array in template)
        while len(RECENT) > MAX_RECENT or sum(n for _, n in RECENT.values()) > MAX_RECENT_BYTES:
            RECENT.popitem(last=False)
    return template


def _compile(
    genes: Genes, substrate: Substrate, marks: Ints, activation: int, inline: bool
) -> Template:
    table, bits, feed_forward = genes.table, substrate.bits, substrate.feed_forward
    pins = substrate.num_inputs + substrate.num_outputs
    # The kernel works in arrays of a fixed size. Guess that, and try again if it was too small.
    guess = len(table) + 4 * substrate.pin_level * pins + substrate.k
    capacity = min(1 << guess.bit_length(), MAX_SUMS // 4)
    while True:
        count, *sums = _sums.find_sums(
            table, substrate.driven, marks, substrate.output_codes, bits, feed_forward, capacity
        )
        if count:
            layout = substrate.k, len(substrate.driven), substrate.num_outputs, feed_forward
            return Template(*_schedule.schedule(count, *sums, table, *layout, activation, inline))
        if capacity == MAX_SUMS:
            raise LimitError(
                f"This genome's network needs over {MAX_SUMS:,} distinct neurons and sums, which "
                f"is the limit. It is {genes.depth} deep: lower max_depth, or use fewer pins."
            )
        capacity = min(4 * capacity, MAX_SUMS)

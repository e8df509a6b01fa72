"""Templates: the programs of nested K2 genes, without their constants."""

from __future__ import annotations

import threading
from collections.abc import Hashable
from typing import NamedTuple

from neat_k2.encoding.genes import CHILD, NO_CHILD, WEIGHT, Floats, Genes, Ints
from neat_k2.encoding.layout import Substrate
from neat_k2.errors import LimitError
from neat_k2.jit import lazy_module
from neat_k2.network.program import Indices

MAX_SUMS = 2**22
MAX_RECENT, MAX_RECENT_BYTES = 256, 2**26
_kernel = lazy_module("neat_k2.network.compile_kernel")


class Template(NamedTuple):
    """A program without its constants. Genes that differ only in those have the same one."""

    operations: Indices
    sources: Indices
    factors: Floats  # an edge's weight is its factor, times its constant if it has one
    constants: Indices  # 1 + the table's row that holds each edge's constant, or 0
    names: Ints  # for a neuron's operation, k**level + its cell's index; else 0


class _RecentTemplates:
    """Relatives mostly differ only in their constants, and a large template is slow to make."""

    def __init__(self) -> None:
        self._templates: dict[Hashable, tuple[Template, int]] = {}
        self._bytes = 0
        self._lock = threading.Lock()

    def clear(self) -> None:
        with self._lock:
            self._templates, self._bytes = {}, 0

    def get(self, genes: Genes, substrate: Substrate, marks: Ints, activation: int) -> Template:
        table = genes.table
        link_weights = table[:, WEIGHT][table[:, CHILD] != NO_CHILD].tobytes()
        key = substrate, marks.tobytes(), activation, table[:, :WEIGHT].tobytes(), link_weights
        if (entry := self._templates.get(key)) is None:
            template = make_template(genes, substrate, marks, activation)
            entry = template, table.nbytes + sum(array.nbytes for array in template)
        if entry[1] > MAX_RECENT_BYTES:
            return entry[0]
        with self._lock:  # the dict is in order of last use
            if self._templates.pop(key, None) is None:
                self._bytes += entry[1]
            while self._templates and (
                self._bytes > MAX_RECENT_BYTES or len(self._templates) >= MAX_RECENT
            ):
                self._bytes -= self._templates.pop(next(iter(self._templates)))[1]
            self._templates[key] = entry
        return entry[0]


RECENT = _RecentTemplates()


def make_template(
    genes: Genes, substrate: Substrate, marks: Ints, activation: int, inline: bool = True
) -> Template:
    """`marks` has a row (code, level, function) for each cell with an activation of its own."""
    pins = substrate.num_inputs + substrate.num_outputs
    guess = len(genes.table) + 4 * substrate.pin_level * pins + substrate.k
    capacity = min(1 << guess.bit_length(), MAX_SUMS // 4)
    while True:
        arrays = _kernel.make_template(
            genes.table,
            substrate.driven,
            marks,
            substrate.output_codes,
            substrate.bits,
            substrate.feed_forward,
            activation,
            inline,
            capacity,
        )
        if len(arrays[0]):
            return Template(*arrays)
        if capacity == MAX_SUMS:
            raise LimitError(
                f"This genome's network needs over {MAX_SUMS:,} distinct neurons and sums, which "
                f"is the limit. It is {genes.depth} deep: lower max_depth, or use fewer pins."
            )
        capacity = min(4 * capacity, MAX_SUMS)

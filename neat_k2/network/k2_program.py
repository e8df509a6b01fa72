"""Programs for K2 genes."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from neat_k2.encoding.genes import CHILD, NO_CHILD, WEIGHT, Activations, Floats, Genes, Ints
from neat_k2.encoding.kinds import K2Base, is_k2_config
from neat_k2.encoding.substrate import Substrate
from neat_k2.encoding.transfer import check_transfer
from neat_k2.errors import GenomeError, LimitError
from neat_k2.jit import lazy_module
from neat_k2.network.functions import CODES, IDENTITY
from neat_k2.network.program import Indices, Program

MAX_SUMS = 2**22
MAX_RECENT, MAX_RECENT_BYTES = 256, 2**26
_kernel = lazy_module("neat_k2.network.compile_kernel")


class Template(NamedTuple):
    """A program without its constants. Genes that differ only in those have the same one."""

    operations: Indices
    sources: Indices
    factors: Floats  # an edge's weight is its factor, times its constant if it has one
    constants: Ints  # 1 + the table's row that holds each edge's constant, or 0
    names: Ints  # for a neuron's operation, k**level + its cell's index; else 0


class _RecentTemplates:
    """Relatives mostly differ only in their constants, and a large template is slow to make."""

    def __init__(self) -> None:
        self._templates: dict[Hashable, tuple[Template, int]] = {}
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, genes: Genes, substrate: Substrate, functions: tuple[int, ...]) -> Template:
        table = genes.table
        link_weights = table[:, WEIGHT][table[:, CHILD] != NO_CHILD].tobytes()
        key = substrate, genes.activations, functions, table[:, :WEIGHT].tobytes(), link_weights
        with self._lock:
            if (entry := self._templates.pop(key, None)) is None:
                template = _make_template(genes, substrate, functions)
                entry = template, table.nbytes + sum(array.nbytes for array in template)
                self._bytes += entry[1]
            while self._templates and (
                self._bytes > MAX_RECENT_BYTES or len(self._templates) >= MAX_RECENT
            ):
                self._bytes -= self._templates.pop(next(iter(self._templates)))[1]
            self._templates[key] = entry
        return entry[0]


_recent = _RecentTemplates()


def substrate_of(config: Any) -> Substrate:
    """The substrate of a `neat.Config` or of its genome config."""
    settings = getattr(config, "genome_config", config)
    if not is_k2_config(settings):
        raise GenomeError(
            "This is a K2 genome, but the config is not a K2 config. "
            "Load it with neat_k2.load_config(path)."
        )
    return settings.substrate


def substrate_for(genome: K2Base, config: Any) -> Substrate:
    """The config's substrate, once it is known to suit this K2 genome."""
    substrate = substrate_of(config)
    if genome.substrate is not substrate:
        check_transfer(genome.substrate, substrate)
    return substrate


def compile_genes(
    genes: Genes, substrate: Substrate, activation: str, code_of: Callable[[str], int]
) -> tuple[Program, Template]:
    """The program that runs these genes. `code_of` numbers each activation's name."""
    if genes.k != substrate.k:
        raise substrate.mismatch(genes.k)
    functions = (code_of(activation), *[code_of(name) for _, _, name in genes.activations])
    make = _make_template if substrate.pin_level == 1 else _recent.get
    template = make(genes, substrate, functions)
    operations, sources, factors, constants, _ = template
    weights = np.empty(len(sources))
    connected = _kernel.fill(
        genes.table, sources, factors, constants, substrate.num_inputs, weights
    )
    genes.connected_on = substrate, connected
    return Program(operations, sources, weights), template


def flat_program(genes: Genes, substrate: Substrate, activation: str) -> tuple[Program, Ints]:
    """The program of genes without links on a flat layout, and the table's row behind each edge.

    An edge's weight is exactly its row's. The row is -1 for an edge that only copies a value.
    Activations are taken by their stock names; for the user's own, tanh stands in.
    """
    program, template = compile_genes(genes, substrate, activation, _stock_code)
    return program, template.constants - 1


def genes_connect(genes: Genes, substrate: Substrate) -> bool:
    """Whether the network runs and an input reaches an output; free once it is compiled."""
    if genes.connected_on[0] is not substrate:
        try:
            compile_genes(genes, substrate, "", lambda _: IDENTITY)
        except LimitError:  # watching must not stop a run whose fitness function copes with it
            genes.connected_on = (substrate, False)
    return genes.connected_on[1]


def _stock_code(name: str) -> int:
    return CODES.get(name, CODES["tanh"])


def _make_template(genes: Genes, substrate: Substrate, functions: tuple[int, ...]) -> Template:
    marks = _marks(genes.activations, functions[1:], substrate)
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
            functions[0],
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


@functools.lru_cache
def _marks(activations: Activations, functions: tuple[int, ...], substrate: Substrate) -> Ints:
    marks = [
        (cell << substrate.shift(level), level, function)
        for (level, cell, _), function in zip(activations, functions, strict=True)
    ]
    return np.array(sorted(marks), np.int64).reshape(-1, 3)

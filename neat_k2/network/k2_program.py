"""Programs for K2 genes."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.genes import Activations, Genes, Ints
from neat_k2.encoding.kinds import K2Base, is_k2_config
from neat_k2.encoding.layout import Substrate, check_transfer
from neat_k2.errors import GenomeError, LimitError
from neat_k2.jit import lazy_module
from neat_k2.network.functions import CODES, IDENTITY
from neat_k2.network.program import Indices, Program
from neat_k2.network.templates import template_of

_kernel = lazy_module("neat_k2.network.schedule_kernel")
_NO_MARKS = np.empty((0, 3), np.int64)


class Compiled(NamedTuple):
    """A program, and where in the genes its parts came from."""

    program: Program
    constants: Indices  # 1 + the table's row that holds each edge's constant, or 0
    names: Ints  # for a neuron's operation, k**level + its cell's index; else 0


def substrate_of(config: object) -> Substrate:
    """The substrate of a `neat.Config` or of its genome config."""
    settings = getattr(config, "genome_config", config)
    if not is_k2_config(settings):
        raise GenomeError(
            "This is a K2 genome, but the config is not a K2 config. "
            "Load it with neat_k2.load_config(path)."
        )
    return settings.substrate


def substrate_for(genome: K2Base, config: object) -> Substrate:
    """The config's substrate, once it is known to suit this K2 genome."""
    substrate = substrate_of(config)
    if genome.substrate is not substrate:
        check_transfer(genome.substrate, substrate)
    return substrate


def compile_genes(
    genes: Genes,
    substrate: Substrate,
    activation: str,
    code_of: Callable[[str], int],
    inline: bool = True,
) -> Compiled:
    """The program that runs these genes. `code_of` numbers each activation's name.

    With `inline`, a sum that few others use is written out where it is used. That runs faster, but
    multiplies reused weights out into more distinct ones.
    """
    if genes.k != substrate.k:
        raise substrate.mismatch(genes.k)
    own, default = genes.activations, code_of(activation)
    marks = _marks(own, tuple(code_of(name) for *_, name in own), substrate) if own else _NO_MARKS
    template = template_of(genes, substrate, marks, default, inline)
    operations, sources, _, constants, names = template
    weights = np.empty(len(sources))
    connected = _kernel.fill(template, genes.table, substrate.num_inputs, weights)
    genes.connected_on = substrate, connected
    return Compiled(Program(operations, sources, weights), constants, names)


def flat_program(genes: Genes, substrate: Substrate, activation: str) -> tuple[Program, Ints]:
    """The program of genes without links on a flat layout, and the table's row behind each edge.

    An edge's weight is exactly its row's. The row is -1 for an edge that only copies a value.
    Activations are taken by their stock names; for the user's own, tanh stands in.
    """
    program, constants, _ = compile_genes(genes, substrate, activation, _stock_code)
    return program, constants.astype(np.int64) - 1


def genes_connect(genes: Genes, substrate: Substrate) -> bool:
    """Whether the network runs and an input reaches an output. Compiling it notes the answer."""
    if genes.connected_on[0] is not substrate:
        try:
            compile_genes(genes, substrate, "", lambda _: IDENTITY)
        except LimitError:  # the fitness function may cope with that, so measuring must too
            genes.connected_on = (substrate, False)
    return genes.connected_on[1]


def _stock_code(name: str) -> int:
    return CODES.get(name, CODES["tanh"])


@functools.lru_cache
def _marks(activations: Activations, functions: tuple[int, ...], substrate: Substrate) -> Ints:
    marks = [
        (cell << substrate.shift(level), level, function)
        for (level, cell, _), function in zip(activations, functions, strict=True)
    ]
    return np.array(sorted(marks), np.int64).reshape(-1, 3)

"""Programs for K2 genes."""

from __future__ import annotations

from typing import Any

from neat_k2.encoding.genes import Genes, Ints
from neat_k2.encoding.substrate import Substrate
from neat_k2.encoding.transfer import check_transfer
from neat_k2.errors import GenomeError, LimitError
from neat_k2.jit import lazy_module
from neat_k2.network.functions import IDENTITY
from neat_k2.network.program import CONNECTED, OUT_OF_ROOM, Program

MAX_SUMS = 2**22
_kernel = lazy_module("neat_k2.network.compile_kernel")


def substrate_of(config: Any) -> Substrate:
    """The substrate of a `neat.Config` or of its genome config."""
    try:
        substrate: Substrate = getattr(config, "genome_config", config).substrate
    except AttributeError:
        raise GenomeError(
            "This is a K2 genome, but the config is not a K2 config. "
            "Load it with neat_k2.load_config(path)."
        ) from None
    return substrate


def substrate_for(genome: Any, config: Any) -> Substrate:
    """The config's substrate, once it is known to suit this K2 genome."""
    substrate = substrate_of(config)
    if genome.substrate is not substrate:
        check_transfer(genome.substrate, substrate)
    return substrate


def compile_genes(genes: Genes, substrate: Substrate, activation: int) -> tuple[Program, Ints]:
    """The program that runs these genes, and the name of the neuron that each operation is."""
    if genes.k != substrate.k:
        raise substrate.mismatch(genes.k)
    pins = substrate.num_inputs + substrate.num_outputs
    guess = len(genes.table) + 4 * substrate.pin_level * pins
    capacity = min(1 << guess.bit_length(), MAX_SUMS // 4)
    while True:
        status, operations, sources, weights, names = _kernel.compile_genes(
            genes.table,
            substrate.driven,
            substrate.output_codes,
            substrate.bits,
            substrate.feed_forward,
            activation,
            capacity,
        )
        if status != OUT_OF_ROOM:
            genes.connected_on = (substrate, status == CONNECTED)
            return Program(operations, sources, weights), names
        if capacity == MAX_SUMS:
            raise LimitError(
                f"This genome's network needs over {MAX_SUMS:,} distinct neurons and sums, which "
                f"is the limit. It is {genes.depth} deep: lower max_depth, or use fewer pins."
            )
        capacity = min(4 * capacity, MAX_SUMS)


def genes_connect(genes: Genes, substrate: Substrate) -> bool:
    """Whether the network runs and an input reaches an output; free once it is compiled."""
    if genes.connected_on[0] is not substrate:
        try:
            compile_genes(genes, substrate, IDENTITY)
        except LimitError:  # watching must not stop a run whose fitness function copes with it
            genes.connected_on = (substrate, False)
    return genes.connected_on[1]

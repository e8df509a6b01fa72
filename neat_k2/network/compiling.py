"""The program of a genome of any kind."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import Ints
from neat_k2.encoding.kinds import Config, Genome, functions_used, is_k2
from neat_k2.network.direct_program import ACTIVATION_CODES, compile_direct
from neat_k2.network.k2_program import compile_genes, substrate_for
from neat_k2.network.program import Program

NOT_A_NEURON = -1


def program_of(genome: Genome, config: Config) -> Program | None:
    """The genome's program, or None if it uses one of the user's own functions."""
    compiled = _compile(genome, config)
    return compiled and compiled[0]


def compile_genome(
    genome: Genome, config: Config, inline: bool = True
) -> tuple[Program, Ints] | None:
    """`program_of`, with the key in `genome.nodes` of the neuron that each operation computes."""
    if (compiled := _compile(genome, config, inline)) is None:
        return None
    program, neurons = compiled
    keys = np.full(len(program.operations), NOT_A_NEURON)
    pins = config.genome_config.num_inputs + 1
    if isinstance(neurons, dict):
        for key, slot in neurons.items():
            if slot >= pins:
                keys[slot - pins] = key
    else:
        outputs = config.genome_config.num_outputs
        keys[neurons > 0] = neurons[neurons > 0] + outputs - 1
        # Where several outputs read one neuron, it takes the first one's key.
        operations, first = np.unique(program.sources[-outputs:] - pins, return_index=True)
        keys[operations] = first
    return program, keys


def _compile(
    genome: Genome, config: Config, inline: bool = True
) -> tuple[Program, Ints | dict[int, int]] | None:
    if not is_k2(genome):
        return compile_direct(genome, config.genome_config)
    substrate, function_of = substrate_for(genome, config), config.genome_config.activation_defs.get
    genes, activation, used = genome.genes, genome.activation, functions_used(genome, "activation")
    try:
        codes = {name: ACTIVATION_CODES[function_of(name)] for name in used}
    except KeyError:
        return None
    program, _, names = compile_genes(genes, substrate, activation, codes.__getitem__, inline)
    return program, names

"""K2 genomes whose few reused nodes describe a dense matrix between two images."""

from itertools import pairwise
from typing import Any

import numpy as np

import neat_k2
from benchmarks.contestants import CONTESTANTS
from neat_k2.network.templates import RECENT

K = 4
INPUTS_TO_OUTPUTS = 3  # the root cell from the first quarter of the neurons to the last


def first_build(genome: Any, config: Any) -> None:
    """Compile a genome as if none of its relatives had been compiled before."""
    RECENT.clear()
    neat_k2.Network.create(genome, config)


def image_settings(side: int) -> dict[str, object]:
    """Config keys for a square image of inputs and another of outputs."""
    shape = f"{side} {side}"
    pins = {"num_inputs": side**2, "num_outputs": side**2}
    return {**pins, "input_shape": shape, "output_shape": shape}


def dense_genome(side: int) -> tuple[Any, Any]:
    """A genome and its config; each level has two nodes, whose every cell links to the next two."""
    linear = {"activation_default": "identity", "activation_options": "identity"}
    config = CONTESTANTS["k2"].config({**image_settings(side), **linear})
    random = np.random.default_rng(0)
    levels = [[2], *([2 * level + 1, 2 * level + 2] for level in range(1, side.bit_length() - 1))]
    nodes = {node: random.normal(0, 0.5, (K, K)) for level in levels for node in level}
    links = [(1, 2, INPUTS_TO_OUTPUTS, 1.0)]
    for parents, children in pairwise(levels):
        for parent in parents:
            chosen = random.permutation(np.resize(children, K * K)).tolist()
            links += [(parent, c, cell, random.normal(0, 0.5)) for cell, c in enumerate(chosen)]
    return neat_k2.K2Genome.from_genes({1: np.zeros((K, K)), **nodes}, links, config), config


def product_genome(side: int) -> tuple[Any, Any]:
    """A genome and its config; each level has one node, whose every cell links to the next."""
    config, random = CONTESTANTS["k2"].config(image_settings(side)), np.random.default_rng(0)
    last = config.genome_config.substrate.input_level
    nodes = {node: np.zeros((K, K)) for node in range(1, last)}
    nodes[last] = random.normal(0, 0.5, (K, K))
    links = [(1, 2, INPUTS_TO_OUTPUTS, 1.0)]
    links += [
        (n, n + 1, cell, random.normal(0, 0.5)) for n in range(2, last) for cell in range(K * K)
    ]
    return neat_k2.K2Genome.from_genes(nodes, links, config), config

"""Read the neurons at any places of a K2 network."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from neat_k2.encoding.genes import Ints
from neat_k2.encoding.kinds import Config, K2Base, K2ConfigBase
from neat_k2.encoding.layout import Substrate
from neat_k2.network.k2_program import substrate_for
from neat_k2.network.network import Network, compile_network


class _Settings(K2ConfigBase):
    def __init__(self, original: Any, substrate: Substrate) -> None:
        self._substrate, self.output_keys = substrate, list(range(substrate.num_outputs))
        self.input_keys, self.feed_forward = original.input_keys, original.feed_forward
        self.activation_defs = original.activation_defs
        self.aggregation_function_defs = original.aggregation_defs

    @property
    def substrate(self) -> Substrate:
        return self._substrate


def probe(genome: K2Base, config: Config, codes: Ints) -> Network:
    """The genome's network, with the neurons at these Z-order codes as its outputs."""
    substrate = object.__new__(Substrate)
    vars(substrate).update(vars(substrate_for(genome, config)))
    substrate.output_codes, substrate.num_outputs = codes, len(codes)
    moved = K2Base()
    moved.genes, moved.activation, moved.substrate = genome.genes, genome.activation, substrate
    settings = _Settings(config.genome_config, substrate)
    return compile_network(moved, SimpleNamespace(genome_config=settings))

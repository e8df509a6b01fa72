"""Any genome's network as a plain weighted graph, for pictures and comparisons."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from neat_k2.encoding.genes import CHILD, NO_CHILD, STEP, WEIGHT, Floats, Genes, Ints
from neat_k2.encoding.kinds import Config, Genome, GenomeConfig, K2Base, is_k2
from neat_k2.encoding.layout import Substrate
from neat_k2.network.k2_program import substrate_for, substrate_of
from neat_k2.network.network import Network, compile_network
from neat_k2.network.view import NeatView, Neuron, flatten


@dataclass(frozen=True)
class NetworkWiring:
    """Neurons and enabled connections under neat-python's keys: inputs from -1, outputs from 0.

    `steps` holds each weight's mutation standard deviation. For K2 that is the step of the cell
    that sets the weight, scaled by the links above it.
    """

    input_keys: list[int]
    output_keys: list[int]
    nodes: dict[int, Neuron]
    sources: Ints
    targets: Ints
    weights: Floats
    steps: Floats
    feed_forward: bool
    _genome: Genome
    _genome_config: GenomeConfig

    def every_neuron_an_output(self) -> tuple[Any, Any]:
        """A genome and config for the same network, whose outputs are all of `nodes` in order."""
        own, settings = self._genome, self._genome_config
        genome = NeatView(own.genes, substrate_of(settings), own.activation) if is_k2(own) else own
        every_node_an_output = SimpleNamespace(
            num_inputs=len(self.input_keys),
            num_outputs=len(self.nodes),
            input_keys=self.input_keys,
            output_keys=list(self.nodes),
            feed_forward=self.feed_forward,
            activation_defs=settings.activation_defs,
            aggregation_function_defs=settings.aggregation_function_defs,
        )
        return genome, SimpleNamespace(genome_config=every_node_an_output)

    def trace(self, rows: Iterable[Sequence[float]]) -> list[dict[int, float]]:
        """The value of every input and neuron, for each row of inputs in turn."""
        network = compile_network(*self.every_neuron_an_output())
        keys = [*self.input_keys, *self.nodes]
        return [
            dict(zip(keys, [*map(float, np.ravel(row)), *network.activate(row)], strict=True))
            for row in rows
        ]


def wiring(genome: Genome, config: Config) -> NetworkWiring:
    """The graph of a genome. For K2 it holds the distinguishable neurons that reach an output."""
    settings = config.genome_config
    if is_k2(genome):
        substrate = substrate_for(genome, config)
        flat = flatten(genome.genes, substrate, genome.activation)
        nodes = {
            key: Neuron(key, bias, 1.0, name, "sum")
            for key, bias, name in zip(flat.keys, flat.biases, flat.activations, strict=True)
        }
        sources, targets = np.array([flat.sources, flat.targets], np.int64)
        weights = np.array(flat.weights, float)
        steps = np.array(flatten(steps_as_weights(genome.genes), substrate).weights, float)
    else:
        nodes = {
            key: Neuron(
                key,
                getattr(gene, "bias", 0.0),
                getattr(gene, "response", 1.0),
                getattr(gene, "activation", ""),
                getattr(gene, "aggregation", "sum"),
            )
            for key, gene in genome.nodes.items()
        }
        enabled = [gene for gene in genome.connections.values() if gene.enabled]
        sources, targets = np.array([gene.key for gene in enabled], np.int64).reshape(-1, 2).T
        weights = np.array([gene.weight for gene in enabled], float)
        fixed = getattr(settings, "weight_mutate_power", 0.0)
        steps = np.array([getattr(gene, "step", fixed) for gene in enabled], float)
    pins = list(settings.input_keys), list(settings.output_keys)
    graph = nodes, sources, targets, weights, steps
    return NetworkWiring(pins[0], pins[1], *graph, settings.feed_forward, genome, settings)


def with_outputs_at(genome: K2Base, config: Config, codes: Ints) -> Network:
    """The genome's network, with the neurons at these Z-order codes as its outputs."""
    substrate = object.__new__(Substrate)  # copy.copy would give the one that `lay_out` caches
    vars(substrate).update(vars(substrate_for(genome, config)))
    substrate.output_codes, substrate.num_outputs = codes, len(codes)
    moved, settings = K2Base(), copy.copy(config.genome_config)
    vars(moved).update(vars(genome), substrate=substrate)
    vars(settings).update(substrate=substrate, output_keys=list(range(len(codes))))
    return compile_network(moved, SimpleNamespace(genome_config=settings))


def steps_as_weights(genes: Genes) -> Genes:
    """Genes that expand to each weight's mutation step size, in place of the weight."""
    table = genes.table.copy()
    constant = table[:, CHILD] == NO_CHILD
    table[:, WEIGHT] = np.where(constant, table[:, STEP], np.abs(table[:, WEIGHT]))
    return genes.with_table(table)

"""Build a K2 genome from plain genes: a cell of the substrate for each neuron, and one for each
connection. Nothing is reused, so evolution can go on changing each weight by itself."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from neat_k2.encoding.genes import COLUMNS, FIRST_ROOT, NO_CHILD, Genes, child_id
from neat_k2.encoding.kinds import Config, GenomeConfig, K2Base
from neat_k2.encoding.layout import Substrate
from neat_k2.encoding.variation.sites import CODE, Sites
from neat_k2.encoding.variation.tuning import Tuning
from neat_k2.errors import GenomeError
from neat_k2.network.k2_program import substrate_for
from neat_k2.plugin.conversion.graph import (
    Gene,
    PlainGenes,
    check_functions,
    default_function,
    is_built_in,
)

_ZERO_AT_ZERO = {"tanh", "sin", "relu", "elu", "lelu", "selu", "identity", "clamped"}


class _Neuron(NamedTuple):
    """`activation(bias + Σ weight × source)`. The bias and each weight come with their step."""

    activation: str
    bias: tuple[float, float]
    weights: dict[int, tuple[float, float]]


def keeps_genes(genome: K2Base, config: Config, new: Substrate) -> bool:
    """Whether the genes give the same outputs as they are, and so keep their reuse."""
    old = substrate_for(genome, config)
    return (
        old.k == new.k
        and np.array_equal(old.driven, new.driven)
        and np.array_equal(old.output_codes, new.output_codes[: old.num_outputs])
        and (old.num_outputs == new.num_outputs or new.output_shape is None)
    )


def to_k2(key: Any, graph: PlainGenes, old: GenomeConfig, config: Config) -> K2Base:
    """A genome of the config's class, with the neurons that lead to an output."""
    settings: Any = config.genome_config
    substrate, outputs = settings.substrate, settings.output_keys
    neurons = _summing_neurons(graph, old, settings)
    names = Counter(neuron.activation for neuron in neurons.values())
    check_functions(names, "activation", old.activation_defs, settings.activation_defs)
    if substrate.feed_forward:
        neurons = _with_outputs_last(neurons, outputs)
        order = TopologicalSorter({key: neurons[key].weights for key in sorted(neurons)})
        hidden = [node for node in order.static_order() if node >= len(outputs)]
    else:
        hidden = sorted(neurons.keys() - set(outputs))

    sites = Sites(substrate, len(hidden), None)
    free = sites.hidden
    if substrate.feed_forward:
        free = free[free[:, CODE] < substrate.output_codes.min()]
    if len(free) < len(hidden):
        raise GenomeError(
            f"The genome has {len(hidden)} hidden neuron(s), but the new layout has room for "
            f"{len(free)} ahead of its outputs. Leave out output_locations, or move them last."
        )
    site_of = dict(zip(settings.input_keys, sites.inputs.tolist(), strict=True))
    site_of |= dict(zip(outputs, sites.outputs.tolist(), strict=True))
    site_of |= dict(zip(hidden, free.tolist(), strict=False))

    tree = _Tree(substrate, settings.weight_mutate_power * Tuning().scaffold_step)
    for node, neuron in neurons.items():
        tree.join(sites.bias[0].tolist(), site_of[node], *neuron.bias)
        for source, (weight, step) in neuron.weights.items():
            tree.join(site_of[source], site_of[node], weight, step)
    usual = default_function(settings, "activation")
    usual = usual if names[usual] == max(names.values()) else names.most_common(1)[0][0]
    exceptions = [
        (level, code >> substrate.shift(level), neuron.activation)
        for node, neuron in neurons.items()
        for code, _, level in [site_of[node]]
        if neuron.activation != usual
    ]
    genes = tree.genes().with_activations(exceptions)
    genome: K2Base = config.genome_type.assemble(key, genes, usual, substrate)
    return genome


def _summing_neurons(graph: PlainGenes, old: GenomeConfig, new: GenomeConfig) -> dict[int, _Neuron]:
    """The outputs and all that leads to them, with each response folded into its weights."""
    incoming: dict[int, dict[int, Gene]] = {node: {} for node in graph.nodes}
    for (source, target), gene in graph.connections.items():
        if gene["enabled"]:
            incoming[target][source] = gene
    # In a recurrent network of neat-python's, a node with no incoming connection stays 0.
    idle = set() if new.feed_forward else {node for node in incoming if not incoming[node]}
    neurons: dict[int, _Neuron] = {}
    waiting = list(new.output_keys)
    for node in waiting:
        if node in neurons:
            continue
        gene, edges = graph.nodes[node], incoming[node]
        activation, bias = gene["activation"], gene["bias"]
        if node in idle:
            fits = activation in _ZERO_AT_ZERO and is_built_in(activation, old.activation_defs)
            activation, bias, gain = activation if fits else "clamped", 0.0, 0.0
        else:
            gain = gene["response"] * _as_sum(node, gene["aggregation"], len(edges), old)
            if not edges and gene["aggregation"] == "product":
                bias += gene["response"]
        weights = {
            source: (gain * edge["weight"], abs(gain) * edge.get("step", new.weight_mutate_power))
            for source, edge in edges.items()
            if source not in idle
        }
        neurons[node] = _Neuron(
            activation, (bias, gene.get("bias_step", new.bias_mutate_power)), weights
        )
        waiting += [source for source in weights if source >= 0]
    return neurons


def _as_sum(node: int, aggregation: str, count: int, old: GenomeConfig) -> float:
    """The factor that turns a sum of this many terms into their aggregation."""
    if is_built_in(aggregation, old.aggregation_function_defs):
        if aggregation == "sum" or count <= 1:
            return 1.0
        if aggregation == "mean" or (aggregation == "median" and count == 2):
            return 1 / count
    raise GenomeError(
        f"Node {node} takes the {aggregation!r} of its inputs, and a K2 neuron can only sum them. "
        "Keep this genome's own kind: load_config(path, neat.DefaultGenome)."
    )


def _with_outputs_last(neurons: dict[int, _Neuron], outputs: Iterable[int]) -> dict[int, _Neuron]:
    """A feed-forward K2 output comes last, so what it used to feed reads a hidden twin of it."""
    read = {source for neuron in neurons.values() for source in neuron.weights}
    twins = {output: max(neurons) + 1 + output for output in outputs if output in read}
    neurons = neurons | {twin: neurons[output] for output, twin in twins.items()}
    return {
        node: neuron._replace(
            weights={twins.get(source, source): pair for source, pair in neuron.weights.items()}
        )
        for node, neuron in neurons.items()
    }


class _Tree:
    """Genes in the making, in which no node has two parents."""

    def __init__(self, substrate: Substrate, link_step: float) -> None:
        self._substrate, self._link_step = substrate, link_step
        self._cells: dict[tuple[int, int], tuple[int, float, float]] = {}
        self._nodes = {FIRST_ROOT}

    def join(self, source: list[int], target: list[int], weight: float, step: float) -> None:
        """Add a weight between two sites, and links of weight 1 down to its cell."""
        (source_code, source_level, _), (target_code, _, target_level) = source, target
        k, node, depth = self._substrate.k, FIRST_ROOT, max(source_level, target_level)
        for level in range(1, depth + 1):
            shift = self._substrate.shift(level)
            cell = node, (source_code >> shift) % k * k + (target_code >> shift) % k
            if level == depth:
                self._cells[cell] = NO_CHILD, weight, step
            elif cell not in self._cells:
                child = child_id(FIRST_ROOT, *cell, k)
                while child in self._nodes:
                    child += 1
                self._nodes.add(child)
                self._cells[cell] = child, 1.0, self._link_step
            node = self._cells[cell][0]

    def genes(self) -> Genes:
        rows = [(*cell, *self._cells[cell], 0.0) for cell in sorted(self._cells)]
        table = np.array(rows, float).reshape(-1, COLUMNS)
        if not np.isfinite(table).all():
            raise GenomeError("The genome has a weight that is NaN or infinite. Convert another.")
        return Genes(self._substrate.k, table)

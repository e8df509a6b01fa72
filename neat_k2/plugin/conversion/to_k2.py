"""Build a K2 genome from plain genes.

Each neuron gets a cell of the substrate, and each connection an entry of a node gene. No node gene
is reused, so evolution can go on changing each weight by itself.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from graphlib import TopologicalSorter
from typing import Any, NamedTuple, cast

import numpy as np

from neat_k2 import host
from neat_k2.encoding.genes import NO_CHILD, Genes
from neat_k2.encoding.kinds import Config, GenomeConfig, K2Base
from neat_k2.encoding.layout import Substrate
from neat_k2.encoding.tree import Tree
from neat_k2.encoding.variation.sites import CODE, Sites
from neat_k2.encoding.variation.tuning import Tuning
from neat_k2.errors import GenomeError
from neat_k2.network.k2_program import substrate_for
from neat_k2.plugin.config.k2 import K2GenomeConfig
from neat_k2.plugin.conversion.graph import Gene, PlainGenes, check_functions

_ZERO_AT_ZERO = {"tanh", "sin", "relu", "elu", "lelu", "selu", "identity", "clamped"}


class _Neuron(NamedTuple):
    """`activation(bias + Σ weight × source)`. The bias and each weight come with their step."""

    activation: str
    bias: tuple[float, float]
    weights: dict[int, tuple[float, float]]


def keeps_genes(genome: K2Base, config: Config, new: Substrate) -> bool:
    """Whether these genes give the same outputs on the new substrate, and so need no rebuilding."""
    old = substrate_for(genome, config)
    return (
        old.k == new.k
        and np.array_equal(old.driven, new.driven)
        and np.array_equal(old.output_codes, new.output_codes[: old.num_outputs])
        and (old.num_outputs == new.num_outputs or new.output_shape is None)
    )


def to_k2(key: Any, graph: PlainGenes, old: GenomeConfig, config: Config) -> K2Base:
    """A genome of the config's class, with the neurons that lead to an output."""
    settings = cast(K2GenomeConfig, config.genome_config)
    substrate, outputs = settings.substrate, settings.output_keys
    neurons = _summing_neurons(graph, old, config.genome_config)
    names = Counter(neuron.activation for neuron in neurons.values())
    check_functions(names, "activation", old, config.genome_config)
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

    tree = Tree(substrate, link=(1.0, settings.weight_mutate_power * Tuning().scaffold_step))
    for node, neuron in neurons.items():
        incoming = [(site_of[source], weight) for source, weight in neuron.weights.items()]
        target, _, target_level = site_of[node]
        for (source, source_level, _), weight in [(sites.bias[0].tolist(), neuron.bias), *incoming]:
            level = max(source_level, target_level)
            shift = substrate.shift(level)
            tree.place(source >> shift, target >> shift, level, (NO_CHILD, *weight))
    table = np.pad(tree.rows(), ((0, 0), (0, 1)))  # the last column: no dormant constants
    if not np.isfinite(table).all():
        raise GenomeError("The genome has a weight that is NaN or infinite. Convert another.")

    usual = host.default_function(settings, "activation")
    usual = usual if names[usual] == max(names.values()) else names.most_common(1)[0][0]
    exceptions = [
        (level, code >> substrate.shift(level), neuron.activation)
        for node, neuron in neurons.items()
        for code, _, level in [site_of[node]]
        if neuron.activation != usual
    ]
    genes = Genes(substrate.k, table).with_activations(exceptions)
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
            fits = activation in _ZERO_AT_ZERO and host.is_built_in(old, "activation", activation)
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
    if host.is_built_in(old, "aggregation", aggregation):
        if aggregation == "sum" or count <= 1:
            return 1.0
        if aggregation == "mean" or (aggregation == "median" and count == 2):
            return 1 / count
    raise GenomeError(
        f"Node {node} takes the {aggregation!r} of its inputs, and a K2 neuron can only sum them. "
        "Keep this genome's own kind: load_config(path, neat.DefaultGenome)."
    )


def _with_outputs_last(neurons: dict[int, _Neuron], outputs: Iterable[int]) -> dict[int, _Neuron]:
    """A feed-forward K2 output can feed nothing, so neurons that read one get a hidden copy."""
    read = {source for neuron in neurons.values() for source in neuron.weights}
    twins = {output: max(neurons) + 1 + output for output in outputs if output in read}
    neurons = neurons | {twin: neurons[output] for output, twin in twins.items()}
    return {
        node: neuron._replace(
            weights={twins.get(source, source): pair for source, pair in neuron.weights.items()}
        )
        for node, neuron in neurons.items()
    }

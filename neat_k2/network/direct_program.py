"""Programs for direct genomes, such as neat-python's own, with the same results as `neat.nn`."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from neat_k2.encoding.kinds import DirectGenome, GenomeConfig
from neat_k2.errors import GenomeError
from neat_k2.host import STOCK_FUNCTIONS
from neat_k2.network.functions import ACTIVATIONS, AGGREGATIONS, CODES, IDENTITY, PRODUCT
from neat_k2.network.program import Program

Incoming = dict[int, list[tuple[int, float]]]

# By function and not by name, as a user may register their own "sigmoid".
ACTIVATION_CODES = {STOCK_FUNCTIONS[name]: CODES[name] for name in ACTIVATIONS}
_AGGREGATION_CODES = {STOCK_FUNCTIONS[name]: CODES[name] for name in AGGREGATIONS}
_AGGREGATION_CODES[STOCK_FUNCTIONS["sum"]] = IDENTITY


def feeding_outputs(genome: DirectGenome, genome_config: GenomeConfig) -> Incoming:
    """The enabled incoming connections of each output, and of each node that leads to one."""
    incoming: Incoming = defaultdict(list)
    for (source, target), gene in genome.connections.items():
        if gene.enabled:
            incoming[target].append((source, gene.weight))
    needed = {key: incoming[key] for key in genome_config.output_keys}
    waiting = list(needed)
    for node in waiting:
        for source, _ in needed[node]:
            if source >= 0 and source not in needed:
                needed[source] = incoming[source]
                waiting.append(source)
    return needed


def compile_direct(
    genome: DirectGenome, genome_config: GenomeConfig
) -> tuple[Program, dict[int, int]] | None:
    """The genome's program and each node's slot, or None if it uses a function of the user's."""
    incoming = feeding_outputs(genome, genome_config)
    bias_slot = len(genome_config.input_keys)
    slots = dict(zip(genome_config.input_keys, range(bias_slot), strict=True))
    operations: list[int] = []
    sources: list[int] = []
    weights: list[float] = []

    def close(function: int) -> int:
        """Make one operation of the edges that were added since the last. Returns its slot."""
        operations.extend((len(sources), function))
        return bias_slot + len(operations) // 2

    if genome_config.feed_forward:
        order = in_order(incoming)
        results = slots
    else:
        # Each node is read from a copy of its last value. As in RecurrentNetwork, one with no
        # incoming connection stays 0.
        order = [node for node, edges in incoming.items() if edges]
        results = {}
        for node in incoming:
            if incoming[node]:
                sources.append(0)  # pointed at the node's own operation below
                weights.append(1.0)
            slots[node] = close(IDENTITY)

    try:
        for node in order:
            gene, edges = genome.nodes[node], incoming[node]
            activation = ACTIVATION_CODES.get(genome_config.activation_defs.get(gene.activation))
            aggregation = _AGGREGATION_CODES.get(
                genome_config.aggregation_function_defs.get(gene.aggregation)
            )
            if activation is None or aggregation is None:
                return None
            sources += [slots[source] for source, _ in edges]
            weights += [weight for _, weight in edges]
            bias = gene.bias
            if not edges:
                bias += gene.response * (aggregation == PRODUCT)
            elif aggregation != IDENTITY or gene.response != 1.0:
                sources.append(close(aggregation))
                weights.append(gene.response)
            sources.append(bias_slot)
            weights.append(bias)
            results[node] = close(activation)
    except KeyError as missing:
        raise GenomeError(
            f"Genome {genome.key} uses node {missing}, which is neither one of its nodes nor one "
            "of the config's inputs. Pass the config that evolved the genome."
        ) from None

    if not genome_config.feed_forward:
        sources[: len(order)] = [results[node] for node in order]
    for key in genome_config.output_keys:
        if key in results:
            sources.append(results[key])
            weights.append(1.0)
        close(IDENTITY)
    program = Program(
        np.array(operations, np.uint32).reshape(-1, 2),
        np.array(sources, np.uint32),
        np.array(weights, float),
    )
    return program, results


def in_order(incoming: Incoming) -> list[int]:
    """The nodes, each after its sources. graphlib does this too, at four times the cost."""
    waits = dict.fromkeys(incoming, 0)
    feeds = defaultdict(list)
    for node, edges in incoming.items():
        for source, _ in edges:
            if source >= 0:
                waits[node] += 1
                feeds[source].append(node)
    order = [node for node, count in waits.items() if count == 0]
    for source in order:
        for node in feeds[source]:
            waits[node] -= 1
            if waits[node] == 0:
                order.append(node)
    if len(order) < len(incoming):
        raise GenomeError(
            f"Nodes {sorted(set(incoming) - set(order))} lie on or behind a cycle, but the config "
            "says feed_forward = True. Set feed_forward = False to run a recurrent network."
        )
    return order

"""Build a stock or adaptive genome from plain genes."""

from __future__ import annotations

import hashlib
import itertools
import random
from typing import Any

from neat_k2.encoding.kinds import Config, DirectGenome, GenomeConfig
from neat_k2.host import gene_attributes
from neat_k2.plugin.conversion.graph import Gene, PlainGenes, check_functions


def to_direct(key: Any, graph: PlainGenes, old: GenomeConfig, config: Config) -> DirectGenome:
    """A genome of the config's class. Attributes that the graph lacks start as the config says."""
    settings: Any = config.genome_config
    for kind, defs in (
        ("activation", "activation_defs"),
        ("aggregation", "aggregation_function_defs"),
    ):
        names = (node[kind] for node in graph.nodes.values())
        check_functions(names, kind, getattr(old, defs), getattr(settings, defs))
    genome: DirectGenome = config.genome_type(key)
    state = random.getstate()  # converting must not change a seeded run
    try:
        for node, values in graph.nodes.items():
            genome.nodes[node] = _filled(settings.node_gene_type(node), values, settings)
        for pair, values in graph.connections.items():
            gene = settings.connection_gene_type(pair, innovation=_innovation(pair))
            genome.connections[pair] = _filled(gene, values, settings)
    finally:
        random.setstate(state)
    # The config numbers new nodes, and must not give out a key that this genome already has.
    unused = max(max(graph.nodes), settings.num_outputs + settings.num_hidden - 1) + 1
    if settings.node_indexer is not None:
        unused = max(unused, next(settings.node_indexer))
    settings.node_indexer = itertools.count(unused)
    return genome


def _filled(gene: Any, values: Gene, settings: Any) -> Any:
    for attribute in gene_attributes(gene):
        name = attribute.name
        setattr(gene, name, values[name] if name in values else attribute.init_value(settings))
    return gene


def _innovation(pair: tuple[int, int]) -> int:
    """The same number for a pair in every converted genome, so that crossover lines them up.

    It is negative, and so differs from all that neat-python counts out in the new run.
    """
    return -1 - int.from_bytes(hashlib.blake2b(repr(pair).encode(), digest_size=6).digest(), "big")

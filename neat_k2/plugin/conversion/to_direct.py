"""Build a stock or adaptive genome from plain genes."""

from __future__ import annotations

from typing import Any

from neat.genes import BaseGene
from neat.genome import DefaultGenomeConfig

from neat_k2 import host
from neat_k2.encoding.kinds import Config, DirectGenome, GenomeConfig
from neat_k2.plugin.conversion.graph import Gene, PlainGenes, check_functions


def to_direct(key: Any, graph: PlainGenes, old: GenomeConfig, config: Config) -> DirectGenome:
    """A genome of the config's class. Attributes that the graph lacks start as the config says."""
    settings: DefaultGenomeConfig = config.genome_config
    for kind in ("activation", "aggregation"):
        check_functions((node[kind] for node in graph.nodes.values()), kind, old, settings)
    genome: DirectGenome = config.genome_type(key)
    with host.generators_restored():
        for node, values in graph.nodes.items():
            genome.nodes[node] = _filled(settings.node_gene_type(node), values, settings)
        for pair, values in graph.connections.items():
            gene = settings.connection_gene_type(pair, innovation=host.innovation_of(*pair))
            genome.connections[pair] = _filled(gene, values, settings)
    last = max(*graph.nodes, settings.num_outputs + settings.num_hidden - 1)
    host.number_new_nodes_from(settings, last + 1)
    return genome


def _filled(gene: BaseGene, values: Gene, settings: GenomeConfig) -> BaseGene:
    for attribute in host.gene_attributes(gene):
        name = attribute.name
        setattr(gene, name, values[name] if name in values else attribute.init_value(settings))
    return gene

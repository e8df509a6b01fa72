"""Bind genomes' plain data to classes. Only the classes listed here are ever built from a file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import neat
from neat.attributes import FloatAttribute
from neat.iznn import IZGenome

from neat_k2 import host
from neat_k2.errors import GenomeError
from neat_k2.history.blocks import GenomeData
from neat_k2.plugin.adaptive_genome import AdaptiveGenome
from neat_k2.plugin.k2_genome import K2Genome

# Subclasses come before their bases.
KINDS: dict[str, Any] = {
    "k2": K2Genome,
    "adaptive": AdaptiveGenome,
    "izhikevich": IZGenome,
    "direct": neat.DefaultGenome,
}


def kind_of(cls: type) -> str:
    """The name of the built-in class that a genome class is, or extends."""
    for kind, base in KINDS.items():
        if issubclass(cls, base):
            return kind
    raise GenomeError(
        f"Cannot save {cls.__name__} genomes: the class must be, or extend, "
        "neat.DefaultGenome or neat_k2.K2Genome."
    )


def build_genome(key: int, data: GenomeData, config: neat.Config) -> Any:
    """A genome of the config's class, with every attribute in `data`."""
    settings = config.genome_config
    if (data.genes is not None) != issubclass(config.genome_type, K2Genome):
        raise GenomeError(f"These genes are not those of a {config.genome_type.__name__}.")
    if data.genes is not None:
        # Kernels trust their genes, and a file can hold anything.
        if data.genes.k != settings.substrate.k:
            raise settings.substrate.mismatch(data.genes.k)
        data.genes.check()
        deepest = settings.substrate.deepest_level
        if len(data.genes.node_ids) > deepest and data.genes.depth > deepest:
            raise GenomeError(f"The genes are {data.genes.depth:,} deep; the limit is {deepest}.")
        activation = data.attributes["activation"]
        genome = config.genome_type.assemble(key, data.genes, activation, settings.substrate)
        genome.mate_share = data.mate_share
    else:
        genome = config.genome_type(key)
        genome.nodes = _genes(settings.node_gene_type, data.nodes, settings)
        genome.connections = _genes(settings.connection_gene_type, data.connections, settings)
        for ends, connection in genome.connections.items():
            if not hasattr(connection, "innovation"):
                connection.innovation = _innovation(*ends)
    vars(genome).update(data.attributes)
    return genome


def _innovation(source: int, target: int) -> int:
    """neat-python 0.92 has none. This is alike in every genome, and no later one is negative."""
    return -1 - ((source + 2**31) << 31 | target)


def _genes(cls: Any, rows: Sequence[Mapping[str, Any]], settings: Any) -> dict[Any, Any]:
    # The class may need what the run's genes lacked, such as neat-python 2's time_constant.
    means = {
        each.name: getattr(settings, each.init_mean_name)
        for each in host.gene_attributes(cls)
        if isinstance(each, FloatAttribute)
    }
    genes = {}
    for row in rows:
        gene = genes[row["key"]] = object.__new__(cls)
        vars(gene).update(means, **row)
    return genes

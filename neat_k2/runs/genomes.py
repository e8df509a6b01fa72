"""Turn plain data back into genomes. Only the classes listed here are ever built from a file."""

from __future__ import annotations

from typing import Any

import neat
from neat.iznn import IZGenome

from neat_k2 import host
from neat_k2.encoding.kinds import Genome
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


def build_genome(key: int, data: GenomeData, config: neat.Config) -> Genome:
    """A genome of the config's class, with every attribute in `data`."""
    settings = config.genome_config
    if (data.genes is not None) != issubclass(config.genome_type, K2Genome):
        raise GenomeError(f"These genes are not those of a {config.genome_type.__name__}.")
    if data.genes is not None:
        # Compiled code does not check its indices, and a file can hold anything.
        if data.genes.k != settings.substrate.k:
            raise settings.substrate.mismatch(data.genes.k)
        data.genes.check()
        deepest = settings.substrate.deepest_level
        if len(data.genes.node_ids) > deepest and data.genes.depth > deepest:
            raise GenomeError(f"The genes are {data.genes.depth:,} deep; the limit is {deepest}.")
        activation = data.attributes["activation"]
        genome: Genome = config.genome_type.assemble(
            key, data.genes, activation, settings.substrate
        )
        vars(genome).update(mate_share=data.mate_share)
    else:
        genome = direct = config.genome_type(key)
        direct.nodes = host.restored_genes(settings.node_gene_type, data.nodes, settings)
        gene_type = settings.connection_gene_type
        direct.connections = host.restored_genes(gene_type, data.connections, settings)
    vars(genome).update(data.attributes)
    return genome

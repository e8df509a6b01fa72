"""The form that every conversion passes through: plain genes, as neat-python would hold them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from neat_k2 import host
from neat_k2.encoding.kinds import Config, Genome, GenomeConfig, is_k2
from neat_k2.errors import GenomeError
from neat_k2.network.compiling import program_of
from neat_k2.network.k2_program import substrate_for
from neat_k2.network.view import NeatView, flatten
from neat_k2.network.wiring import steps_as_weights

Gene = dict[str, Any]  # by the names of neat-python's attributes, such as "bias"


class PlainGenes(NamedTuple):
    """Node genes by key, and connection genes by (source, target)."""

    nodes: dict[int, Gene]
    connections: dict[tuple[int, int], Gene]


def graph_of(genome: Genome, config: Config) -> PlainGenes:
    """The genes with which neat-python's own networks would give this genome's outputs."""
    if not is_k2(genome):
        try:
            program_of(genome, config)  # which refuses a genome that does not suit the config
        except AttributeError as error:
            raise GenomeError(
                f"Only genomes that neat.nn runs can be converted: {error}."
            ) from None
        return PlainGenes(_attributes(genome.nodes), _attributes(genome.connections))
    substrate = substrate_for(genome, config)
    view = NeatView(genome.genes, substrate, genome.activation)
    nodes = {key: node._asdict() | {"aggregation": "sum"} for key, node in view.nodes.items()}
    connections = {key: connection._asdict() for key, connection in view.connections.items()}
    steps = flatten(steps_as_weights(genome.genes), substrate).weights
    for gene, step in zip(connections.values(), steps, strict=False):  # the view may add some
        gene["step"] = step
    return PlainGenes(nodes, connections)


def check_functions(names: Iterable[str], kind: str, old: GenomeConfig, new: GenomeConfig) -> None:
    """Refuse functions of the user's own that one config has and the other lacks."""
    for name in sorted(set(names)):
        alike = host.is_built_in(old, kind, name) == host.is_built_in(new, kind, name)
        if not alike or name not in host.functions_of(new, kind):
            raise GenomeError(
                f"The genome uses the {kind} {name!r}, which the two configs do not both define "
                f"in the same way. Call genome_config.add_{kind}({name!r}, function) on each."
            )


def _attributes(genes: dict[Any, Any]) -> dict[Any, Gene]:
    return {
        key: {each.name: getattr(gene, each.name) for each in host.gene_attributes(gene)}
        for key, gene in genes.items()
    }

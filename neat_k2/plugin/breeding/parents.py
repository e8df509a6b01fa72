"""How recombination reads and writes the genes of each kind of genome."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

import neat
import numpy as np

from neat_k2 import host
from neat_k2.encoding.genes import Floats, Ints
from neat_k2.encoding.kinds import Config
from neat_k2.plugin.breeding.mixing import GenePool, Mixture, cell_names, mix_rows
from neat_k2.plugin.k2_genome import genes_of

STEP_ATTRIBUTES = ("step", "bias_step")


class K2Parents:
    """K2 genomes that breed. Their genes are the rows of their tables."""

    def __init__(self, genomes: Sequence[Any], config: Config) -> None:
        self.config = config
        self.genomes = genomes
        self.lengths = [len(genes_of(genome).table) for genome in genomes]

    @cached_property
    def pool(self) -> GenePool:
        return GenePool(cell_names(self._table, self.genomes[0].genes.k), self.lengths)

    @cached_property
    def _table(self) -> Floats:
        return np.concatenate([genome.genes.table for genome in self.genomes])

    def cross(self, children: Sequence[Any], couples: Ints) -> list[dict[int, float]]:
        """Cross each couple, which is its lead's place and its mate's, and give their shares."""
        shares = []
        for child, (first, second) in zip(children, couples.tolist(), strict=True):
            lead, mate = self.genomes[first], self.genomes[second]
            _cross(child, lead, mate, self.config)
            part = child.mate_share if first != second else 0.0
            shares.append({lead.key: 1 - part} | ({mate.key: part} if part else {}))
        return shares

    def fill(self, children: Sequence[Any], leads: Sequence[Any], mixture: Mixture) -> None:
        rows, end = mix_rows(self._table, mixture), 0
        for child, lead in zip(children, leads, strict=True):
            _cross(child, lead, lead, self.config)  # for all that it inherits besides genes
            start, end = end, end + len(lead.genes.table)
            child.genes = lead.genes.with_table(rows[start:end].copy())


class DirectParents:
    """Direct genomes that breed. Their genes are their nodes and connections, matched by key."""

    def __init__(self, genomes: Sequence[Any], config: Config) -> None:
        self.config = config
        self.genomes = genomes
        self._genes = [gene for genome in genomes for gene in _genes_of(genome)]
        names: dict[Any, int] = {}
        numbers = [names.setdefault(gene.key, len(names)) for gene in self._genes]
        self.lengths = [len(genome.nodes) + len(genome.connections) for genome in genomes]
        self.pool = GenePool(np.array(numbers, np.int64), self.lengths)

    def cross(self, children: Sequence[Any], couples: Ints) -> list[dict[int, float]]:
        """The same as for K2, but the shares must be read from the children's weights."""
        found = []
        for child, (first, second) in zip(children, couples.tolist(), strict=True):
            lead = self.genomes[first]
            self._cross(child, lead, self.genomes[second])
            own = child.nodes | child.connections
            found += [_weight(own.get(gene.key, gene)) for gene in _genes_of(lead)]
        mixture = self.pool.sexual(couples).explaining(self._weights, np.array(found, float))
        keys = np.array([genome.key for genome in self.genomes])
        return self.pool.shares(mixture, couples[:, 0], keys)

    @cached_property
    def _weights(self) -> Floats:
        return np.array([_weight(gene) for gene in self._genes], float)

    def _cross(self, child: Any, lead: Any, mate: Any) -> None:
        # neat-python looks for a cycle at every connection, which is quadratic. A child with only
        # its lead's connections cannot have one, so only other children need that search.
        settings = self.config.genome_config
        feed_forward, settings.feed_forward = settings.feed_forward, False
        try:
            _cross(child, lead, mate, self.config)
        finally:
            settings.feed_forward = feed_forward
        if feed_forward and not child.connections.keys() <= lead.connections.keys():
            child.nodes, child.connections = {}, {}
            _cross(child, lead, mate, self.config)

    def fill(self, children: Sequence[Any], leads: Sequence[Any], mixture: Mixture) -> None:
        genes = [self._genes[source].copy() for source in mixture.heaviest().tolist()]
        blended = mixture.portions.max(axis=0) < 1
        for name, values in self._varying.items() if blended.any() else ():
            mixed = (mixture.mix_steps if name in STEP_ATTRIBUTES else mixture.mix)(values)
            for column in np.flatnonzero(blended & ~np.isnan(mixed)).tolist():
                setattr(genes[column], name, mixed.item(column))
        remaining = iter(genes)
        for child, lead in zip(children, leads, strict=True):
            if type(child).configure_crossover is not neat.DefaultGenome.configure_crossover:
                self._cross(child, lead, lead)  # for all that a subclass inherits besides genes
            child.nodes = {gene.key: gene for gene in islice(remaining, len(lead.nodes))}
            child.connections = {g.key: g for g in islice(remaining, len(lead.connections))}
            for key, gene in lead.connections.items():
                child.connections[key].innovation = gene.innovation

    @cached_property
    def _varying(self) -> dict[str, Floats]:
        """Each float attribute whose value differs among the genes; NaN where a gene lacks it."""
        examples = {type(gene): gene for gene in self._genes}.values()
        columns = {
            attribute.name: np.array([getattr(g, attribute.name, np.nan) for g in self._genes])
            for gene in examples
            for attribute in host.gene_attributes(gene)
            if isinstance(getattr(gene, attribute.name), float)
        }
        return {name: x for name, x in columns.items() if np.nanmin(x) < np.nanmax(x)}


Parents = K2Parents | DirectParents


def _cross(child: Any, lead: Any, mate: Any, config: Config) -> None:
    # The lead goes second, since crossover takes its structure from that parent on a tie.
    host.cross(child, mate, lead, config)


def _genes_of(genome: Any) -> chain[Any]:
    return chain(genome.nodes.values(), genome.connections.values())


def _weight(gene: Any) -> Any:
    return gene.weight if type(gene.key) is tuple else getattr(gene, "bias", 0.0)

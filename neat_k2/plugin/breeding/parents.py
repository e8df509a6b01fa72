"""How recombination reads and writes the genes of each kind of genome."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

import neat
import numpy as np

from neat_k2.encoding.genes import Floats, Genes, Ints
from neat_k2.encoding.recombination import GenePool, Recipe, cell_names, mix_rows
from neat_k2.measures.fitness import HOST_MINIMISES

STEP_ATTRIBUTES = ("step", "bias_step")


class K2Parents:
    """K2 genomes that breed. Their genes are the rows of their tables."""

    def __init__(self, genomes: Sequence[Any], config: neat.Config) -> None:
        self._config = config
        self._genomes = genomes
        self.lengths = [len(genome.genes.table) for genome in genomes]

    @cached_property
    def pool(self) -> GenePool:
        return GenePool(cell_names(self._table, self._genomes[0].genes.k), self.lengths)

    @cached_property
    def _table(self) -> Floats:
        return np.concatenate([genome.genes.table for genome in self._genomes])

    def cross(self, children: Sequence[Any], couples: Ints) -> list[dict[int, float]]:
        """Cross each couple, which is its lead's place and its mate's, and give their shares."""
        shares = []
        for child, (first, second) in zip(children, couples.tolist(), strict=True):
            lead, mate = self._genomes[first], self._genomes[second]
            _cross(child, lead, mate, self._config)
            part = child.mate_share if first != second else 0.0
            shares.append({lead.key: 1 - part} | ({mate.key: part} if part else {}))
        return shares

    def fill(self, children: Sequence[Any], leads: Sequence[Any], recipe: Recipe) -> None:
        rows, end = mix_rows(self._table, recipe), 0
        for child, lead in zip(children, leads, strict=True):
            _cross(child, lead, lead, self._config)  # for all that it inherits besides genes
            start, end = end, end + len(lead.genes.table)
            child.genes = Genes(lead.genes.k, rows[start:end].copy(), lead.genes.root)


class DirectParents:
    """Direct genomes that breed. Their genes are their nodes and connections, matched by key."""

    def __init__(self, genomes: Sequence[Any], config: neat.Config) -> None:
        self._config = config
        self._genomes = genomes
        self._genes = [gene for genome in genomes for gene in _genes_of(genome)]
        names: dict[Any, int] = {}
        numbers = [names.setdefault(gene.key, len(names)) for gene in self._genes]
        self.lengths = [len(genome.nodes) + len(genome.connections) for genome in genomes]
        self.pool = GenePool(np.array(numbers, np.int64), self.lengths)

    def cross(self, children: Sequence[Any], couples: Ints) -> list[dict[int, float]]:
        """The same as for K2, but the shares must be read from the children's weights."""
        found = []
        for child, (first, second) in zip(children, couples.tolist(), strict=True):
            lead = self._genomes[first]
            self._cross(child, lead, self._genomes[second])
            own = child.nodes | child.connections
            found += [_weight(own.get(gene.key, gene)) for gene in _genes_of(lead)]
        recipe = self.pool.sexual(couples).explaining(self._weights, np.array(found, float))
        keys = np.array([genome.key for genome in self._genomes])
        return self.pool.shares(recipe, couples[:, 0], keys)

    @cached_property
    def _weights(self) -> Floats:
        return np.array([_weight(gene) for gene in self._genes], float)

    def _cross(self, child: Any, lead: Any, mate: Any) -> None:
        # neat-python looks for a cycle at every connection, which is quadratic. A child with only
        # its lead's connections cannot have one, so only other children need that search.
        settings = self._config.genome_config
        feed_forward, settings.feed_forward = settings.feed_forward, False
        try:
            _cross(child, lead, mate, self._config)
        finally:
            settings.feed_forward = feed_forward
        if feed_forward and not child.connections.keys() <= lead.connections.keys():
            child.nodes, child.connections = {}, {}
            _cross(child, lead, mate, self._config)

    def fill(self, children: Sequence[Any], leads: Sequence[Any], recipe: Recipe) -> None:
        genes = [self._genes[source].copy() for source in recipe.heaviest().tolist()]
        blended = recipe.portions.max(axis=0) < 1
        for name, values in self._varying.items() if blended.any() else ():
            mixed = (recipe.mix_steps if name in STEP_ATTRIBUTES else recipe.mix)(values)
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
            for attribute in gene._gene_attributes
            if isinstance(getattr(gene, attribute.name), float)
        }
        return {name: x for name, x in columns.items() if np.nanmin(x) < np.nanmax(x)}


def _cross(child: Any, lead: Any, mate: Any, config: neat.Config) -> None:
    criterion = {"fitness_criterion": config.fitness_criterion} if HOST_MINIMISES else {}
    # The lead goes second, since crossover takes its structure from that parent on a tie.
    child.configure_crossover(mate, lead, config.genome_config, **criterion)


def _genes_of(genome: Any) -> chain[Any]:
    return chain(genome.nodes.values(), genome.connections.values())


def _weight(gene: Any) -> Any:
    return gene.weight if type(gene.key) is tuple else getattr(gene, "bias", 0.0)

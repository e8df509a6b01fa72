"""How recombination reads and writes the genes of each kind of genome."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

import neat
import numpy as np

from neat_k2.encoding.genes import WEIGHT, Floats, Genes
from neat_k2.encoding.recombination import GenePool, Recipe, cell_names, mix_rows
from neat_k2.measures.fitness import HOST_MINIMISES

STEP_ATTRIBUTES = ("step", "bias_step")


class K2Parents:
    """K2 genomes that breed. Their genes are the rows of their tables."""

    def __init__(self, genomes: Sequence[Any], config: neat.Config) -> None:
        self._config = config
        self._table = np.concatenate([genome.genes.table for genome in genomes])
        lengths = [len(genome.genes.table) for genome in genomes]
        self.pool = GenePool(cell_names(self._table, genomes[0].genes.k), lengths)
        self.weights: Floats = self._table[:, WEIGHT]

    def cross(self, child: Any, lead: Any, mate: Any) -> None:
        _cross(child, lead, mate, self._config)

    def weights_of(self, children: Sequence[Any], leads: Sequence[Any]) -> Floats:
        """The crossed children's weights, in the order of their leads' genes."""
        tables = [
            (child if len(child.genes.table) == len(lead.genes.table) else lead).genes.table
            for child, lead in zip(children, leads, strict=True)
        ]
        return np.concatenate(tables)[:, WEIGHT]

    def fill(self, children: Sequence[Any], leads: Sequence[Any], recipe: Recipe) -> None:
        rows, end = mix_rows(self._table, recipe), 0
        for child, lead in zip(children, leads, strict=True):
            self.cross(child, lead, lead)  # for all that it inherits besides genes
            start, end = end, end + len(lead.genes.table)
            child.genes = Genes(lead.genes.k, rows[start:end].copy(), lead.genes.root)


class DirectParents:
    """Direct genomes that breed. Their genes are their nodes and connections, matched by key."""

    def __init__(self, genomes: Sequence[Any], config: neat.Config) -> None:
        self._config = config
        self._genes = [gene for genome in genomes for gene in _genes_of(genome)]
        names: dict[Any, int] = {}
        numbers = [names.setdefault(gene.key, len(names)) for gene in self._genes]
        lengths = [len(genome.nodes) + len(genome.connections) for genome in genomes]
        self.pool = GenePool(np.array(numbers, np.int64), lengths)

    @cached_property
    def weights(self) -> Floats:
        return np.array([_weight(gene) for gene in self._genes], float)

    def cross(self, child: Any, lead: Any, mate: Any) -> None:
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

    def weights_of(self, children: Sequence[Any], leads: Sequence[Any]) -> Floats:
        """The crossed children's weights, in the order of their leads' genes."""
        weights = []
        for child, lead in zip(children, leads, strict=True):
            own = child.nodes | child.connections
            weights += [_weight(own.get(gene.key, gene)) for gene in _genes_of(lead)]
        return np.array(weights, float)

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
                self.cross(child, lead, lead)  # for all that a subclass inherits besides genes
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

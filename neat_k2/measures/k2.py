"""K2 genomes in weight space: an axis for each entry of the expressed matrix."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from neat_k2.encoding.genes import ELEMENT, NODE, STEP, WEIGHT, Ints
from neat_k2.encoding.substrate import Substrate
from neat_k2.errors import GenomeError
from neat_k2.measures.forest import MEAN, SILENT, Links, express, find_children
from neat_k2.measures.k2_center import mean_genes
from neat_k2.measures.k2_points import K2Points
from neat_k2.measures.points import SparsePoints
from neat_k2.measures.space import CENTER_KEY
from neat_k2.network.k2_program import genes_connect


class K2Sample:
    """K2 genomes, laid out on one substrate."""

    fixed_volatility = False

    def __init__(self, genomes: Sequence[Any], substrate: Substrate) -> None:
        self._genomes = genomes
        self._substrate = substrate
        self._genes = [genome.genes for genome in genomes]
        for k in {genes.k for genes in self._genes} - {substrate.k}:
            raise GenomeError(
                f"A genome has k = {k}, but the config lays out k = {substrate.k}. "
                "Use the config that evolved the genomes."
            )
        self._table = np.concatenate([genes.table for genes in self._genes])
        self._lengths = np.array([len(genes.table) for genes in self._genes])
        self._children, self._nested_nodes = find_children(self._table, self._lengths)

    @cached_property
    def points(self) -> K2Points:
        table, count, k = self._table, len(self._genes), self._substrate.k
        ends = np.cumsum(self._lengths)
        firsts = ends - self._lengths
        roots = np.repeat([float(genes.root) for genes in self._genes], self._lengths)
        rows = np.flatnonzero(table[:, NODE] == roots)
        root_lengths = np.searchsorted(rows, ends) - np.searchsorted(rows, firsts)
        spans = np.column_stack((firsts, firsts + root_lengths, ends))
        forest, root_blocks, sizes = express(table, self._children, spans, self._substrate)

        heard = root_blocks[rows] != SILENT
        owners, rows = np.repeat(np.arange(count), root_lengths)[heard], rows[heard]
        blocks, weights = root_blocks[rows].astype(np.int64), table[rows, WEIGHT]
        elements: Ints = table[rows, ELEMENT].astype(np.int64)
        means = np.where(blocks > 0, weights * forest.facts[blocks, MEAN], weights)
        linked = np.flatnonzero(blocks)
        links = Links(forest, elements, owners, blocks, weights)
        links = links.where(linked[np.argsort(elements[linked], kind="stable")])
        # A center may repeat a root cell, and then the cell is the sum of those rows.
        distinct = np.flatnonzero(np.diff(owners * k * k + elements, prepend=-1))
        if len(distinct) < len(rows):
            owners, elements = owners[distinct], elements[distinct]
            means = np.add.reduceat(means, distinct)
        return K2Points(SparsePoints.gather(count, owners, elements, means), links, sizes)

    def mean_volatility(self) -> float:
        return float(self._table[:, STEP].sum()) / len(self._genes)

    def mean_size(self) -> tuple[float, float]:
        return 1 + self._nested_nodes / len(self._genes), len(self._table) / len(self._genes)

    def count_dead(self) -> int:
        return sum([not genes_connect(genes, self._substrate) for genes in self._genes])

    def center(self) -> Any:
        genes = mean_genes(self._genes, self._substrate.feed_forward)
        activation = Counter(genome.activation for genome in self._genomes).most_common(1)[0][0]
        return type(self._genomes[0]).assemble(CENTER_KEY, genes, activation, self._substrate)

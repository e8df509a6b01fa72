"""K2 genomes in weight space: an axis for each entry of the expressed matrix."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from neat_k2.encoding.genes import STEP, node_counts
from neat_k2.encoding.kinds import K2Base
from neat_k2.encoding.layout import Substrate
from neat_k2.measures.k2_center import mean_genes
from neat_k2.measures.k2_points import K2Points
from neat_k2.measures.points import CENTER_KEY
from neat_k2.network.k2_program import genes_connect


class K2Sample:
    """K2 genomes, laid out on one substrate."""

    fixed_volatility = False

    def __init__(self, genomes: Sequence[Any], substrate: Substrate) -> None:
        self._genomes = genomes
        self._substrate = substrate
        self._genes = [genome.genes for genome in genomes]
        for k in {genes.k for genes in self._genes} - {substrate.k}:
            raise substrate.mismatch(k)

    @cached_property
    def points(self) -> K2Points:
        return K2Points(self._genes, self._substrate)

    def mean_volatility(self) -> float:
        steps = np.concatenate([genes.table[:, STEP] for genes in self._genes])
        return float(steps.sum()) / len(self._genes)

    def mean_size(self) -> tuple[float, float]:
        count, weights = len(self._genes), sum([len(genes.table) for genes in self._genes])
        families = self.points.families
        nodes = node_counts([self._genes[family[0]] for family in families])
        return float(np.dot(nodes, list(map(len, families)))) / count, weights / count

    def count_dead(self) -> int:
        return sum([not genes_connect(genes, self._substrate) for genes in self._genes])

    def center(self) -> K2Base:
        genes = mean_genes(self._genes, self._substrate.feed_forward)
        activation = Counter(genome.activation for genome in self._genomes).most_common(1)[0][0]
        usual = Counter(each.activations for each in self._genes).most_common(1)[0][0]
        genes = genes.with_activations(usual)
        kind = type(self._genomes[0])
        center: K2Base = kind.assemble(CENTER_KEY, genes, activation, self._substrate)
        return center

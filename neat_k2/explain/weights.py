"""Any genome's weights as one vector, from which genomes with fewer of them are built."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neat_k2.encoding.expansion import reachable
from neat_k2.encoding.genes import CHILD, ELEMENT, NO_CHILD, NODE, WEIGHT, Floats, Genes
from neat_k2.encoding.kinds import Config, DirectGenome, Genome, K2Base
from neat_k2.network.k2_program import substrate_for

Mask = NDArray[np.bool_]


class DirectWeights:
    """The enabled connections' weights, and then the nodes' biases."""

    building_work = 2000  # for each weight, in multiplications: compiling these runs in Python

    def __init__(self, genome: DirectGenome, config: Config) -> None:
        self._genome, self._outputs = genome, config.genome_config.output_keys
        # Copies, into which each trial's values are written.
        edges = (genome.connections[pair] for pair in sorted(genome.connections))
        self._edges = [copy.copy(gene) for gene in edges if gene.enabled]
        self._nodes = [copy.copy(gene) for gene in genome.nodes.values()]
        self.values = np.array([e.weight for e in self._edges] + [n.bias for n in self._nodes])
        self.is_bias: Mask = np.arange(len(self.values)) >= len(self._edges)

    def build(self, values: Floats, kept: Mask) -> Genome:
        """A genome with the `kept` values. The next call overwrites its genes. Biases all stay."""
        genome = type(self._genome)(self._genome.key)  # type: ignore[call-arg]
        for edge, weight, is_kept in zip(self._edges, values.tolist(), kept.tolist(), strict=False):
            if is_kept:
                edge.weight = weight
                genome.connections[edge.key] = edge
        needed = {*self._outputs, *(key for pair in genome.connections for key in pair)}
        for node, bias in zip(self._nodes, values[self.is_bias].tolist(), strict=True):
            if node.key in needed:
                node.bias = bias
                genome.nodes[node.key] = node
        return genome


class K2Weights:
    """The cells of the genes, so that a weight which is reused stays one weight."""

    building_work = 200

    def __init__(self, genome: K2Base, config: Config) -> None:
        self._genome, self._substrate = genome, substrate_for(genome, config)
        self.values = genome.genes.table[:, WEIGHT].copy()
        self.is_bias = self._bias_cells()

    def build(self, values: Floats, kept: Mask) -> Genome:
        old = self._genome.genes
        table = old.table[kept]
        table[:, WEIGHT] = values[kept]
        # Without their `design`, which no longer describes them.
        genes = Genes(old.k, reachable(table, old.root), old.root, old.activations)
        kind: Any = type(self._genome)
        key, activation = self._genome.key, self._genome.activation
        genome: Genome = kind.assemble(key, genes, activation, self._substrate)
        return genome

    def _bias_cells(self) -> Mask:
        """The cells whose source lies within the bias's own cell."""
        genes, substrate = self._genome.genes, self._substrate
        table, nodes = genes.table, np.array([genes.root])
        found = np.zeros(len(table), bool)
        for level in range(1, genes.depth + 1):
            cells = np.isin(table[:, NODE], nodes)
            if level <= substrate.bias_level:
                digit = (substrate.bias_code >> substrate.shift(level)) % genes.k
                cells &= table[:, ELEMENT] // genes.k == digit
            found |= cells & (level >= substrate.bias_level)
            nodes = table[cells & (table[:, CHILD] != NO_CHILD), CHILD]
        return found

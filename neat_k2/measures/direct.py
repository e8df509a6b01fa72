"""Direct genomes in weight space: an axis for each connection and each node's bias."""

from __future__ import annotations

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from statistics import fmean
from typing import Any, cast

import numpy as np

from neat_k2.encoding.genes import Ints
from neat_k2.encoding.kinds import DirectGenome, Genome, GenomeConfig
from neat_k2.errors import LimitError
from neat_k2.host import gene_attributes
from neat_k2.measures.points import CENTER_KEY, SparsePoints
from neat_k2.network.direct_program import feeding_outputs

Edge = tuple[int, int]

# A connection's axis is source * KEY_SPAN + target. A bias counts as one from BIAS_SOURCE.
KEY_SPAN = 2**32
MAX_KEY = 2**31 - 2
BIAS_SOURCE = -MAX_KEY - 1


class DirectSample:
    """`DefaultGenome`s, or genomes of any subclass."""

    def __init__(
        self, genomes: Sequence[DirectGenome], config: GenomeConfig, by_rank: bool
    ) -> None:
        self._config = config
        self._genomes = [_ranked(g, config) for g in genomes] if by_rank else genomes
        self._connections = [_weighted_connections(genome) for genome in self._genomes]
        self._all_connections = list(chain.from_iterable(self._connections))
        self._all_nodes = [node for genome in self._genomes for node in genome.nodes.values()]
        self.fixed_volatility = not any(hasattr(n, "bias_step") for n in self._all_nodes[:1])

    @cached_property
    def points(self) -> SparsePoints:
        connections, nodes = self._all_connections, self._all_nodes
        ends = np.fromiter(chain.from_iterable([gene.key for gene in connections]), np.int64)
        node_keys = np.array([node.key for node in nodes], np.int64)
        if max(np.abs(ends).max(initial=0), np.abs(node_keys).max(initial=0)) > MAX_KEY:
            raise LimitError(f"Node keys past {MAX_KEY:,} cannot be measured; renumber the nodes.")
        axes = np.concatenate(
            (ends[::2] * KEY_SPAN + ends[1::2], BIAS_SOURCE * KEY_SPAN + node_keys)
        )
        values = [gene.weight for gene in connections]
        values += [getattr(node, "bias", 0.0) for node in nodes]
        count = len(self._genomes)
        sizes = [*map(len, self._connections), *[len(genome.nodes) for genome in self._genomes]]
        owners: Ints = np.repeat(np.arange(2 * count) % count, sizes)
        distinct, columns = np.unique(axes, return_inverse=True)
        return SparsePoints(count, distinct, owners, columns, np.array(values, float))

    def mean_volatility(self) -> float:
        connections, nodes = self._all_connections, self._all_nodes
        if self.fixed_volatility:
            total = len(connections) * self._config.weight_mutate_power
            total += len(nodes) * getattr(self._config, "bias_mutate_power", 0.0)
        else:
            total = sum([gene.step for gene in connections]) + sum([n.bias_step for n in nodes])
        return float(total / len(self._genomes))

    def mean_size(self) -> tuple[float, float]:
        count = len(self._genomes)
        return len(self._all_nodes) / count, len(self._all_connections) / count

    def count_dead(self) -> int:
        return sum(not _connects(genome, self._config) for genome in self._genomes)

    def center(self) -> DirectGenome:
        """Their mean, with the `prevalence` and `left_out` that docs/measures.md describes."""
        means = self.points.survey().center
        mean_of = {
            divmod(axis, KEY_SPAN): value
            for axis, value in zip(means.axes.tolist(), means.values.tolist(), strict=True)
        }
        nodes, connections = _by_key(self._all_nodes), _by_key(self._all_connections)
        center = _blank(self._genomes[0], CENTER_KEY)
        for key, genes in nodes.items():
            center.nodes[key] = _typical(genes, "bias", mean_of[BIAS_SOURCE, key])
        for edge, genes in connections.items():
            center.connections[edge] = _typical(genes, "weight", mean_of[edge])
        count = len(self._genomes)
        center.prevalence = {edge: len(genes) / count for edge, genes in connections.items()}
        commonest = sorted(connections, key=lambda e: (-len(connections[e]), -abs(mean_of[e]), e))
        center.left_out = _closing_cycles(commonest) if self._config.feed_forward else frozenset()
        for edge, gene in center.connections.items():
            gene.enabled = edge not in center.left_out
        return cast(DirectGenome, center)


def left_out_of(genome: Genome) -> frozenset[Edge]:
    """The connections that a center has disabled only so that it has no cycles and can run."""
    return frozenset(getattr(genome, "left_out", ()))


def _weighted_connections(genome: DirectGenome) -> list[Any]:
    """The connections that count in weight space: the enabled ones, and a center's `left_out`."""
    genes = [gene for gene in genome.connections.values() if gene.enabled]
    resting = map(genome.connections.get, sorted(left_out_of(genome)))
    return genes + [gene for gene in resting if gene is not None and not gene.enabled]


def _connects(genome: DirectGenome, config: GenomeConfig) -> bool:
    """Whether any path leads from an input to an output. Mostly one connection does."""
    pairs = (pair for pair, gene in genome.connections.items() if gene.enabled)
    if any(source < 0 and target in config.output_keys for source, target in pairs):
        return True
    return any(key < 0 for edges in feeding_outputs(genome, config).values() for key, _ in edges)


def _blank(genome: Any, key: int) -> Any:
    """A genome with no genes, which keeps whatever a subclass adds."""
    blank = copy.copy(genome)
    blank.key, blank.fitness, blank.nodes, blank.connections = key, None, {}, {}
    vars(blank).pop("scores", None)
    return blank


def _ranked(genome: DirectGenome, config: GenomeConfig) -> Any:
    """A copy whose hidden nodes are numbered in order, straight after the outputs."""
    hidden = sorted(genome.nodes.keys() - set(config.output_keys))
    rank = {key: place for place, key in enumerate(hidden, config.num_outputs)}
    ranked = _blank(genome, genome.key)
    for node in map(copy.copy, genome.nodes.values()):
        node.key = rank.get(node.key, node.key)
        ranked.nodes[node.key] = node
    for gene in map(copy.copy, _weighted_connections(genome)):
        gene.key, gene.enabled = tuple(rank.get(end, end) for end in gene.key), True
        ranked.connections[gene.key] = gene
    return ranked


def _by_key(genes: Iterable[Any]) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for gene in genes:
        groups[gene.key].append(gene)
    return groups


def _typical(genes: list[Any], coordinate: str, mean: float) -> Any:
    """A gene whose other attributes are the mean, or else the commonest, among its holders."""
    typical = copy.copy(genes[0])
    for name in {attribute.name for attribute in gene_attributes(typical)} - {"enabled"}:
        if name == coordinate:
            setattr(typical, name, mean)
        elif len(genes) > 1:
            # Genes pickled by an older neat-python lack the attributes added since.
            values = [getattr(gene, name) for gene in genes if hasattr(gene, name)]
            if values and values.count(values[0]) < len(values):
                averages = isinstance(values[0], float)
                usual = fmean(values) if averages else Counter(values).most_common(1)[0][0]
                setattr(typical, name, usual)
    return typical


def _closing_cycles(edges: Iterable[Edge]) -> frozenset[Edge]:
    """The edges that would close a cycle among those kept before them."""
    targets: dict[int, list[int]] = {}
    closing = set()
    for source, target in edges:
        if source < 0:
            continue
        reached, pending = {target}, [target]
        while pending and source not in reached:
            fresh = set(targets.get(pending.pop(), ())) - reached
            reached |= fresh
            pending += fresh
        if source in reached:
            closing.add((source, target))
        else:
            targets.setdefault(source, []).append(target)
    return frozenset(closing)

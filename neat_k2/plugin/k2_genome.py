"""The K2 Graph as a neat-python genome."""

from __future__ import annotations

import functools
import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO, cast

import neat
import numpy as np
from numpy.typing import ArrayLike

from neat_k2 import host
from neat_k2.encoding.describe import describe
from neat_k2.encoding.expansion import adjacency
from neat_k2.encoding.genes import COLUMNS, Activations, Floats, Genes, LinkGene
from neat_k2.encoding.kinds import Config, K2Base
from neat_k2.encoding.layout import Substrate
from neat_k2.errors import GenomeError, LimitError
from neat_k2.network.k2_program import substrate_for, substrate_of
from neat_k2.network.read_only import Lacking, refuse_change
from neat_k2.network.view import Connection, NeatView, Neuron
from neat_k2.plugin.config.k2 import K2GenomeConfig

PICKLE_FORMAT = 2
# A view lists every connection, and can be a hundred times the size of the genes. So only the last
# few are kept, which is enough for neat.nn, as it reads one genome at a time.
_view = functools.lru_cache(maxsize=4)(NeatView)


class K2Genome(K2Base):
    """A genome whose node genes are k×k matrices, joined by links from their cells.

        config = neat_k2.load_config("config-feedforward")
        winner = neat.Population(config).run(eval_genomes, 300)
        net = neat.nn.FeedForwardNetwork.create(winner, config)  # or neat_k2.Network.create

    The encoding is Stefano Palmieri's K2 Graph.
    """

    mate_share = 0.0  # the less fit parent's share in this genome

    def __init__(self, key: Any) -> None:
        self.key = key
        self.fitness: float | None = None

    @classmethod
    def parse_config(cls, param_dict: dict[str, str]) -> K2GenomeConfig:
        return K2GenomeConfig(param_dict)

    @classmethod
    def write_config(cls, f: TextIO, config: K2GenomeConfig) -> None:
        config.save(f)

    @classmethod
    def assemble(cls, key: Any, genes: Genes, activation: str, substrate: Substrate) -> K2Genome:
        """A genome from finished parts."""
        genome = cls(key)
        genome.genes, genome.activation, genome.substrate = genes, activation, substrate
        return genome

    @classmethod
    def from_genes(
        cls,
        nodes: Mapping[int, ArrayLike],
        links: Iterable[Sequence[float]],
        config: Config | K2GenomeConfig,
        key: Any = 0,
        activations: Iterable[Sequence[Any]] = (),
    ) -> K2Genome:
        """A genome from `{id: k×k matrix}` and `[(parent, child, element, weight)]`.

        `activations` lists `(level, cell, name)` for cells whose neurons have their own function.
        """
        settings = settings_of(config)
        substrate = settings.substrate
        genes = Genes.from_matrices(substrate.k, nodes, links, settings.weight_mutate_power)
        genes = genes.with_activations(activations)
        if genes.depth > substrate.deepest_level:
            raise LimitError(
                f"These genes are {genes.depth} deep; with k = {substrate.k} the limit is "
                f"{substrate.deepest_level}. Shorten the longest chain of links."
            )
        return cls.assemble(key, genes, host.default_function(settings, "activation"), substrate)

    def configure_new(self, config: K2GenomeConfig) -> None:
        config = settings_of(config)
        self.substrate = config.substrate
        self.genes = config.variation.found(random)
        self.activation = config.activation_default
        if self.activation.lower() in ("none", "random"):
            self.activation = random.choice(config.activation_options)

    def configure_crossover(
        self,
        genome1: K2Genome,
        genome2: K2Genome,
        config: K2GenomeConfig,
        fitness_criterion: str = "max",
    ) -> None:
        first, second = genome1.fitness or 0.0, genome2.fitness or 0.0
        # `second != second` holds for a NaN, which counts as the less fit.
        better = first < second if fitness_criterion == "min" else first > second
        fitter, mate = (genome1, genome2) if better or second != second else (genome2, genome1)
        variation = settings_of(config).variation
        self.genes, self.mate_share = variation.cross(genes_of(fitter), genes_of(mate), random)
        self.activation = fitter.activation
        self.substrate = variation.substrate

    def mutate(self, config: K2GenomeConfig) -> None:
        self.genes = settings_of(config).variation.mutate(self.genes, random)

    def distance(self, other: K2Genome, config: K2GenomeConfig) -> float:
        """The distance that speciation compares with `compatibility_threshold`."""
        theirs, variation = genes_of(other), settings_of(config).variation
        return variation.distance(self.genes, theirs, self.activation != other.activation)

    @property
    def node_genes(self) -> dict[int, Floats]:
        """A copy of each node's k×k constants, by id."""
        return self.genes.matrices()

    @property
    def link_genes(self) -> list[LinkGene]:
        """The links, each with `parent`, `child`, `element`, `weight`, `innovation` and `step`."""
        return self.genes.links()

    @property
    def activations(self) -> Activations:
        """`(level, cell, name)` for the cells whose neurons do not use `activation`."""
        return self.genes.activations

    @property
    def depth(self) -> int:
        """The number of nodes on the longest path from the root."""
        return self.genes.depth

    def adjacency(self, depth: int | None = None) -> Floats:
        """The dense matrix at the genome's depth, or a greater one; row is source."""
        return adjacency(self.genes, depth)

    @property
    def nodes(self) -> Mapping[int, Neuron]:
        """The network's neurons, read-only, as neat-python's own code expects them."""
        return _view(self.genes, self.substrate, self.activation, self.key).nodes

    @nodes.setter
    def nodes(self, _: object) -> None:
        refuse_change()

    @property
    def connections(self) -> Mapping[tuple[int, int], Connection]:
        """The network's connections, read-only, as neat-python's own code expects them."""
        return _view(self.genes, self.substrate, self.activation, self.key).connections

    @connections.setter
    def connections(self, _: object) -> None:
        refuse_change()

    def get_pruned_copy(self, genome_config: K2GenomeConfig) -> K2Genome:
        """A copy, laid out for this config. `nodes` and `connections` are always pruned."""
        return self.assemble(None, self.genes, self.activation, substrate_for(self, genome_config))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.key}, fitness {self.fitness}>"

    def __str__(self) -> str:
        nodes, weights = self.size()
        return (
            f"Key: {self.key}\nFitness: {self.fitness}\nActivation: {self.activation}\n"
            f"Genes: k = {self.genes.k}, depth {self.depth}, {nodes} node gene(s), "
            f"{weights} weight(s)\n{describe(self.genes, self.substrate)}"
        )

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        if "genes" in state:
            # Plain bytes open under any version of numpy.
            genes = self.genes
            cells = genes.table.astype("<f8", copy=False).tobytes()
            state["genes"] = (genes.k, cells, genes.root, genes.activations, genes.design)
        return {"format": PICKLE_FORMAT, "attributes": state}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > PICKLE_FORMAT:
            raise GenomeError(
                f"This genome was saved in format {state['format']}, and this neat-k2 reads up to "
                f"format {PICKLE_FORMAT}. Upgrade neat-k2."
            )
        vars(self).update(state["attributes"])
        if "genes" in state["attributes"]:
            k, cells, *rest = state["attributes"]["genes"]  # in format 1, the rest is the root
            table = np.frombuffer(cells, "<f8").astype(float).reshape(-1, COLUMNS)
            self.genes = Genes(k, table, *rest)


# Explain what is missing: the parts of a blank genome, and the methods of a stock one.
for _name in ("genes", "activation", "substrate"):
    _advice = "Call genome.configure_new(config.genome_config), or use K2Genome.from_genes."
    setattr(K2Genome, _name, Lacking(f"This K2Genome has no {_name} yet. {_advice}"))
for _name in dir(neat.DefaultGenome):
    if not hasattr(K2Genome, _name) and not _name.startswith("_"):
        _advice = "Use mutate, or pass edited node_genes and link_genes to K2Genome.from_genes."
        setattr(K2Genome, _name, Lacking(f"Only stock genomes have {_name}. {_advice}"))


def genes_of(member: object) -> Genes:
    """The genes of a member of a K2 population, which the user may have put there."""
    if not isinstance(member, K2Base):
        raise GenomeError(
            f"A population of K2 genomes holds a {type(member).__name__}, which cannot breed with "
            "them. Change it with neat_k2.convert(genome, its_config, config) first."
        )
    return member.genes


def settings_of(config: Config | K2GenomeConfig) -> K2GenomeConfig:
    """The genome's section, given that or the whole config, which people often pass instead."""
    if isinstance(config, K2GenomeConfig):
        return config
    substrate_of(config)  # refuses a config of another kind
    return cast(K2GenomeConfig, config.genome_config)

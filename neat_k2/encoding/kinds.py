"""The kinds of genome, and the one test that tells them apart.

A *K2* genome is an instance of `K2Base`. Any other is *direct*: it lists its nodes and connections
one by one, as neat-python's own genomes do. The real classes are in `plugin/` and in neat-python,
so the lower layers use these types for them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from neat_k2.encoding.genes import Genes
    from neat_k2.encoding.layout import Substrate


class K2Base:
    """What every layer may know of a `K2Genome`."""

    key: Any
    fitness: float | None
    genes: Genes
    activation: str
    substrate: Substrate

    def size(self) -> tuple[int, int]:
        """The numbers of node genes and of mutable weights (constants and links)."""
        return len(self.genes.node_ids), len(self.genes.table)


class DirectGenome(Protocol):
    """`neat.DefaultGenome`, or a class like it."""

    key: Any
    fitness: float | None
    nodes: dict[int, Any]
    connections: dict[tuple[int, int], Any]

    def size(self) -> tuple[int, int]: ...


Genome = K2Base | DirectGenome


class GenomeConfig(Protocol):
    """The genome's section of a config, of either kind."""

    num_inputs: int
    num_outputs: int
    input_keys: list[int]
    output_keys: list[int]
    feed_forward: bool
    activation_defs: Any
    aggregation_function_defs: Any
    weight_mutate_power: float
    bias_mutate_power: float


class K2ConfigBase:
    """What every layer may know of a K2 genome's section of a config."""

    aggregation_defs: Any

    @property
    def substrate(self) -> Substrate:
        """Where the inputs and outputs lie."""
        raise NotImplementedError


class Config(Protocol):
    """A `neat.Config`."""

    genome_type: Any
    genome_config: GenomeConfig
    reproduction_config: Any
    species_set_config: Any
    stagnation_config: Any
    pop_size: int
    fitness_criterion: str
    fitness_threshold: float
    no_fitness_termination: bool


def is_k2(genome: object) -> TypeIs[K2Base]:
    """Whether this is a K2 genome."""
    return isinstance(genome, K2Base)


def is_genome(value: object) -> TypeIs[Genome]:
    """Whether this is a genome of either kind. Direct ones have no base class in common."""
    return is_k2(value) or hasattr(value, "connections")


def functions_used(genome: Genome, role: str) -> set[str]:
    """The names of its "activation" or "aggregation" functions."""
    if not is_k2(genome):
        return {getattr(node, role, "") for node in genome.nodes.values()}
    if role == "aggregation":
        return {"sum"}
    return {genome.activation, *[name for _, _, name in genome.genes.activations]}


def is_k2_config(genome_config: object) -> TypeIs[K2ConfigBase]:
    """Whether this genome section is for K2 genomes."""
    return isinstance(genome_config, K2ConfigBase)

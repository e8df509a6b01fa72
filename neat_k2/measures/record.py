"""What is known about one generation."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class GenerationRecord:
    """The measures of one evaluated generation, as plain values.

    Fitness figures cover the finite fitnesses only, and are None if there are none.
    """

    generation: int
    population_size: int
    best_key: int | None
    best_fitness: float | None
    mean_fitness: float | None
    median_fitness: float | None
    stdev_fitness: float | None
    non_finite: int
    """How many genomes have a NaN or infinite fitness."""
    diversity: float
    normalized_diversity: float
    inertia: float
    leap: float | None
    """None when the generation before was not measured."""
    heading: float | None
    """None unless the center moved in this generation and in the one before."""
    volatility: float
    fixed_volatility: bool
    """Whether the step sizes are the config's constants, so that volatility only follows size."""
    mean_nodes: float
    mean_weights: float
    dead_share: float
    """The fraction of networks with no path from an input to an output."""
    species_sizes: dict[int, int] = field(default_factory=dict)
    species_stagnation: dict[int, int] = field(default_factory=dict)
    """The generations since each species last improved."""
    reading: str = ""
    """The run's verdict so far, in one line; empty if there is nothing to say."""

    # Run files of format 1 lack the fields below, which then read as these defaults.
    mean_parameters: float | None = None
    """Weights and biases. `mean_weights` counts a K2 genome's biases, but not a direct one's."""
    worst_fitness: float | None = None
    tied_share: float | None = None
    """The fraction of the other genomes that have exactly the commonest fitness."""
    inputs_source: str = ""
    """What the networks were tried on: "given", "seen" or "probes"; empty if they cannot run."""
    input_size: float | None = None
    """The root mean square of the largest input; None for probes."""
    behavior_diversity: float | None = None
    """The mean distance of a network's outputs from the mean outputs."""
    constant_share: float | None = None
    """The fraction of networks whose outputs, or whose largest output, ignore the inputs."""
    saturated_share: float | None = None
    """The fraction of tries in which a small change to the inputs moved no output."""
    noise_share: float | None = None
    """The fraction of the fitness variance that is luck; None if no genome was evaluated again."""
    estimated_fitness: float | None = None
    """What the run's winner can be expected to score on a fresh evaluation."""
    assured_fitness: float | None = None
    """That estimate, less a margin for luck. Without luck, both are the best fitness so far."""
    retests: int = 0
    """The evaluations that were spent on testing genomes again."""
    seconds: float | None = field(default=None, compare=False)
    """The time that it took to breed and evaluate the generation."""

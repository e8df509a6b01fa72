"""What is known about one generation."""

from __future__ import annotations

import math
from dataclasses import dataclass, field


@dataclass(frozen=True)
class GenerationRecord:
    """The measures of one evaluated generation, as plain values.

    Fitness figures cover the finite fitnesses only, and are None if there are none. The measures
    of weights are NaN or None where the genomes are not known.
    """

    generation: int
    population_size: int
    best_key: int | None = None
    best_fitness: float | None = None
    mean_fitness: float | None = None
    median_fitness: float | None = None
    stdev_fitness: float | None = None
    non_finite: int = 0
    """How many genomes have a NaN or infinite fitness."""
    diversity: float = math.nan
    normalized_diversity: float = math.nan
    inertia: float = math.nan
    leap: float | None = None
    """None when the generation before was not measured."""
    heading: float | None = None
    """None unless the center moved in this generation and in the one before."""
    volatility: float = math.nan
    fixed_volatility: bool = True
    """Whether the step sizes are the config's constants, so that volatility only follows size."""
    mean_nodes: float = math.nan
    mean_weights: float = math.nan
    dead_share: float = math.nan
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

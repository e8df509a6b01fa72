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
    """The share of networks with no path from an input to an output."""
    species_sizes: dict[int, int] = field(default_factory=dict)
    species_stagnation: dict[int, int] = field(default_factory=dict)
    """The generations since each species last improved."""
    reading: str = ""
    """Starts with "exploring", "zeroing in" or "stalled"; empty if the figures support none."""

"""Order fitnesses as the installed neat-python does."""

from __future__ import annotations

import inspect
import math
from typing import Any

import neat

# From version 2.1, `fitness_criterion = min` minimises; before that it only decides when to stop.
HOST_MINIMISES = (
    "fitness_criterion" in inspect.signature(neat.DefaultGenome.configure_crossover).parameters
)


def direction(config: Any) -> float:
    """1 if a higher fitness is better, else -1."""
    return -1.0 if HOST_MINIMISES and config.fitness_criterion == "min" else 1.0


def merit(fitness: float | None, sign: float) -> float:
    """A number that is higher for a better fitness, and lowest for NaN or none."""
    return -math.inf if fitness is None or math.isnan(fitness) else sign * fitness

"""Rank fitnesses and sum them up, whether higher or lower is better.

`sign` is always 1 if a higher fitness is better, and -1 if a lower one is.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any


def merit(fitness: float | None, sign: float) -> float:
    """A number that is higher for a better fitness, and lowest of all for NaN or no fitness."""
    return -math.inf if fitness is None or math.isnan(fitness) else sign * fitness


def fitness_figures(fitnesses: Mapping[int, float], sign: float) -> dict[str, Any]:
    """The fields of a `GenerationRecord` that follow from each genome's fitness, by key."""
    finite = {key: fitness for key, fitness in fitnesses.items() if math.isfinite(fitness)}
    counts = {"population_size": len(fitnesses), "non_finite": len(fitnesses) - len(finite)}
    if not finite:
        return counts
    ordered, count = sorted(finite.values()), len(finite)
    best_key = (max if sign > 0 else min)(finite, key=finite.__getitem__)
    # Scaling by a power of two is exact, and keeps the sums of huge fitnesses finite.
    scale = math.ldexp(1.0, math.frexp(max(-ordered[0], ordered[-1]))[1] - 1)
    scaled = [fitness / scale for fitness in ordered]
    mean = min(max(math.fsum(scaled) / count, scaled[0]), scaled[-1])  # exact if all are equal
    return counts | {
        "best_key": best_key,
        "best_fitness": finite[best_key],
        "worst_fitness": ordered[0 if sign > 0 else -1],
        "mean_fitness": mean * scale,
        "median_fitness": (scaled[count // 2] + scaled[(count - 1) // 2]) / 2 * scale,
        "stdev_fitness": math.dist(scaled, [mean] * count) / math.sqrt(count) * scale,
        "tied_share": (max(Counter(ordered).values()) - 1) / max(count - 1, 1),
    }

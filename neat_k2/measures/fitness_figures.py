"""The figures of a record that come from the fitnesses alone."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

_NAMES = ("best_key", "best_fitness", "mean_fitness", "median_fitness", "stdev_fitness")


def fitness_figures(finite: Mapping[int, float], sign: float) -> dict[str, Any]:
    """From the finite fitnesses, by key. `sign` is -1 if less is better."""
    if not finite:
        return dict.fromkeys(_NAMES)
    ordered, count = sorted(finite.values()), len(finite)
    best_key = (max if sign > 0 else min)(finite, key=finite.__getitem__)
    # Scaling by a power of two is exact, and keeps the sums of huge fitnesses finite.
    scale = math.ldexp(1.0, math.frexp(max(-ordered[0], ordered[-1]))[1] - 1)
    scaled = [fitness / scale for fitness in ordered]
    mean = min(max(math.fsum(scaled) / count, scaled[0]), scaled[-1])  # exact if all are equal
    return {
        "best_key": best_key,
        "best_fitness": finite[best_key],
        "worst_fitness": ordered[0 if sign > 0 else -1],
        "mean_fitness": mean * scale,
        "median_fitness": (scaled[count // 2] + scaled[(count - 1) // 2]) / 2 * scale,
        "stdev_fitness": math.dist(scaled, [mean] * count) / math.sqrt(count) * scale,
        "tied_share": (max(Counter(ordered).values()) - 1) / max(count - 1, 1),
    }

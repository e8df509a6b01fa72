"""Order fitnesses, whether higher or lower is better."""

from __future__ import annotations

import math


def merit(fitness: float | None, sign: float) -> float:
    """Higher for a better fitness, and lowest for NaN or none. `sign` is `host.direction`'s."""
    return -math.inf if fitness is None or math.isnan(fitness) else sign * fitness

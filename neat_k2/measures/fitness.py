"""Order fitnesses, whether higher or lower is better."""

from __future__ import annotations

import math

from neat_k2.host import CAN_MINIMISE as HOST_MINIMISES
from neat_k2.host import direction

__all__ = ["HOST_MINIMISES", "direction", "merit"]


def merit(fitness: float | None, sign: float) -> float:
    """Higher for a better fitness, and lowest for NaN or none. `sign` is `host.direction`'s."""
    return -math.inf if fitness is None or math.isnan(fitness) else sign * fitness

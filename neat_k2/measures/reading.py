"""Say in plain words what a run's figures show."""

from __future__ import annotations

import math
from collections import deque
from statistics import fmean
from typing import Any

from neat_k2.encoding.kinds import is_k2_config
from neat_k2.measures.fitness import direction, merit
from neat_k2.measures.record import GenerationRecord

# A trend is a change of TREND between the first and last EDGE generations of the WINDOW.
WINDOW, EDGE, TREND = 10, 3, 0.1
PATIENCE = 15
CREEP = 1e-3
MANY = 0.25
LOW, COLLAPSED = 0.5, 0.1


class Story:
    """As much of a run's records as the reading of its latest generation depends on."""

    def __init__(self) -> None:
        self.recent: deque[GenerationRecord] = deque(maxlen=WINDOW)
        self._first = self._best = -math.inf
        self._improved: int | None = None
        self._peak_diversity = self._peak_step = 0.0

    def add(self, record: GenerationRecord, config: Any) -> None:
        """Take in the next generation, or the last one again."""
        recent = self.recent
        if recent and recent[-1].generation == record.generation:
            recent.pop()
        if recent and recent[-1].generation != record.generation - 1:
            recent.clear()
        recent.append(record)

        best = merit(record.best_fitness, direction(config))
        if self._improved is None or self._best == -math.inf < best:
            self._first, self._best, self._improved = best, best, record.generation
        # Self-adaptive weights gain a last decimal place for ever, and that is not progress.
        elif best - self._best > CREEP * min(abs(best), best - self._first) and best > self._best:
            self._best, self._improved = best, record.generation
        self._peak_diversity = max(self._peak_diversity, record.normalized_diversity)
        self._peak_step = max(self._peak_step, _mean_step(record, config))

    def reading(self, config: Any) -> str:
        """Exploring, zeroing in, or stalled and why; empty where the figures support none."""
        now = self.recent[-1]
        idle = 0 if self._improved is None else now.generation - self._improved
        if idle >= PATIENCE:
            causes = "; ".join(self._causes_of_stall(now, config))
            return f"stalled for {idle} generations" + (f": {causes}" if causes else "")
        if len(self.recent) < WINDOW:
            return ""
        spread = _trend([record.normalized_diversity for record in self.recent])
        if spread > TREND:
            return f"exploring: diversity up {spread:.0%}"
        if spread < -TREND and not now.fixed_volatility:
            steps = _trend([_mean_step(record, config) for record in self.recent])
            if steps < -TREND:
                return f"zeroing in: diversity down {-spread:.0%}, step sizes down {-steps:.0%}"
            if _mean_step(now, config) < LOW * self._peak_step:
                return f"zeroing in: diversity down {-spread:.0%}, step sizes low"
        return ""

    def _causes_of_stall(self, now: GenerationRecord, config: Any) -> list[str]:
        causes = []
        if now.dead_share >= MANY:
            causes.append(f"{now.dead_share:.0%} of networks have no path from input to output")
        if now.non_finite >= MANY * now.population_size:
            causes.append(f"{now.non_finite} fitnesses are NaN or infinite")
        if now.stdev_fitness == 0 and now.population_size - now.non_finite > 1:
            causes.append("every network has the same fitness")
        if now.normalized_diversity < COLLAPSED * self._peak_diversity:
            causes.append("diversity has collapsed")
        if not now.fixed_volatility and 0 < _mean_step(now, config) < COLLAPSED * self._peak_step:
            causes.append("step sizes have collapsed")
        limit = getattr(config.stagnation_config, "max_stagnation", None)
        protected = getattr(config.stagnation_config, "species_elitism", 0)
        idle = now.species_stagnation.values()
        if limit is not None and 0 < len(idle) <= protected and min(idle) >= limit:
            causes.append("only species_elitism keeps the stagnant species alive")
        return causes


def _trend(values: list[float]) -> float:
    before, after = fmean(values[:EDGE]), fmean(values[-EDGE:])
    return after / before - 1 if before > 0 else 0.0


def _mean_step(record: GenerationRecord, config: Any) -> float:
    """Volatility for each weight, which unlike the sum does not follow the networks' size."""
    biases = 0.0 if is_k2_config(config.genome_config) else record.mean_nodes
    return record.volatility / (record.mean_weights + biases or 1.0)

"""Say in plain words what the recent generations' figures show."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from neat_k2.measures.record import GenerationRecord

WINDOW = 10
"""Trends compare the first and last `EDGE` of this many generations."""
EDGE = 3
TREND = 0.1
PATIENCE = 15
MANY = 0.25
COLLAPSED = 0.1


def read(recent: Sequence[GenerationRecord], idle: int, peak_diversity: float, config: Any) -> str:
    """The reading of the last record, `idle` generations after the best fitness last improved."""
    now = recent[-1]
    if idle >= PATIENCE:
        causes = "; ".join(_causes_of_stall(now, peak_diversity, config))
        return f"stalled for {idle} generations" + (f": {causes}" if causes else "")
    if len(recent) < WINDOW:
        return ""
    spread = _trend([record.normalized_diversity for record in recent])
    if spread > TREND:
        return f"exploring: diversity up {spread:.0%} in {WINDOW} generations"
    if spread < -TREND and not now.fixed_volatility:
        steps = _trend([_mean_step(record) for record in recent])
        low = _mean_step(now) < _founding_step(config) / 2
        if steps < -TREND or (low and steps <= 0):
            return f"zeroing in: diversity down {-spread:.0%}, step sizes down {abs(steps):.0%}"
    return ""


def _trend(values: list[float]) -> float:
    before, after = fmean(values[:EDGE]), fmean(values[-EDGE:])
    return after / before - 1 if before > 0 else 0.0


def _mean_step(record: GenerationRecord) -> float:
    return record.volatility / max(record.mean_weights, 1.0)


def _founding_step(config: Any) -> float:
    return float(config.genome_config.weight_mutate_power)


def _causes_of_stall(now: GenerationRecord, peak_diversity: float, config: Any) -> list[str]:
    causes = []
    if now.dead_share >= MANY:
        causes.append(f"{now.dead_share:.0%} of networks have no path from input to output")
    if now.non_finite >= MANY * now.population_size:
        causes.append(f"{now.non_finite} fitnesses are NaN or infinite")
    if now.stdev_fitness == 0 and now.population_size - now.non_finite > 1:
        causes.append("every network has the same fitness")
    if now.normalized_diversity <= COLLAPSED * peak_diversity:
        causes.append("diversity has collapsed")
    if not now.fixed_volatility and 0 < _mean_step(now) < COLLAPSED**2 * _founding_step(config):
        causes.append("step sizes have collapsed")
    limit = getattr(config.stagnation_config, "max_stagnation", None)
    protected = getattr(config.stagnation_config, "species_elitism", 0)
    idle = now.species_stagnation.values()
    if limit is not None and 0 < len(idle) <= protected and min(idle) >= limit:
        causes.append("only species_elitism keeps the stagnant species alive")
    return causes

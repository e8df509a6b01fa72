"""A genome that lives on is evaluated again, and a noisy task then gives it several fitnesses."""

from __future__ import annotations

import math
from collections.abc import Callable

from neat_k2.history.facts import GenomeInfo
from neat_k2.measures.estimate import Estimate
from neat_k2.runs.run import Run


def fitness_in(run: Run, info: GenomeInfo, generation: int) -> float:
    """The fitness that a genome had in one of the generations that it lived."""
    lived_on = info.last_generation > generation
    return run.fitnesses(info.key)[generation] if lived_on else info.fitness


def in_words(estimate: Estimate, figure: Callable[[float], str] = "{:.6g}".format) -> str:
    """'0.93', or '0.93 ± 0.05' where fitness has luck in it."""
    error = estimate.standard_error
    if not error or not math.isfinite(estimate.fitness):
        return figure(estimate.fitness)
    # Digits past the second of the error say nothing.
    places = 1 - math.floor(math.log10(error))
    return f"{figure(round(estimate.fitness, places))} ± {round(error, places):g}"

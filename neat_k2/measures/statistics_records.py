"""Records for a run that only a `neat.StatisticsReporter` watched."""

from __future__ import annotations

import math
from typing import Any

from neat_k2.measures.fitness_figures import fitness_figures
from neat_k2.measures.luck import Luck
from neat_k2.measures.record import GenerationRecord

_UNKNOWN: dict[str, Any] = {
    **dict.fromkeys(("diversity", "normalized_diversity", "inertia", "volatility"), math.nan),
    **dict.fromkeys(("mean_nodes", "mean_weights", "dead_share"), math.nan),
    "leap": None,
    "heading": None,
    "fixed_volatility": True,
}


def records_of(reporter: Any, sign: float | None = None, first: int = 0) -> list[GenerationRecord]:
    """A record for each generation, numbered from `first`. `sign` is -1 if less is better.

    Such a reporter knows fitnesses and species. The other measures are NaN or None.
    """
    generations = [
        {key: float(fitness) for members in species.values() for key, fitness in members.items()}
        for species in reporter.generation_statistics
    ]
    if sign is None:
        pairs = zip(reporter.most_fit_genomes, generations, strict=False)
        sign = -1.0 if any(best.fitness < max(each.values()) for best, each in pairs) else 1.0
    records: list[GenerationRecord] = []
    luck = Luck()
    for species, fitnesses in zip(reporter.generation_statistics, generations, strict=True):
        finite = {key: fitness for key, fitness in fitnesses.items() if math.isfinite(fitness)}
        figures = fitness_figures(finite, sign)
        records.append(
            GenerationRecord(
                generation=first + len(records),
                population_size=len(fitnesses),
                non_finite=len(fitnesses) - len(finite),
                species_sizes={key: len(members) for key, members in species.items()},
                **figures,
                **luck.add(finite, figures, sign),
                **_UNKNOWN,
            )
        )
    return records

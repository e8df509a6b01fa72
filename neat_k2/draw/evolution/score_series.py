"""A named score over the generations of a run."""

from __future__ import annotations

import math
import numbers

from neat_k2.runs.run import Run


def best_scores(run: Run, name: str) -> dict[int, float]:
    """In each generation, the score of the fittest genome that has one as a finite number.

    Fitness does the choosing, so that a score on held-out cases is not biased upwards.
    """
    found = {}
    for record in run.generations:
        members = run.members(record.generation)
        scores = run.scores_in(record.generation)
        values = (scores[key].get(name) for key in members if key in scores)
        usable = (float(v) for v in values if isinstance(v, numbers.Real) and math.isfinite(v))
        if (value := next(usable, None)) is not None:
            found[record.generation] = value
    return found

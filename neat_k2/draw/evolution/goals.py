"""What counted as solved in a recorded run, by its own config, and when the run got there."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from neat_k2.measures.record import GenerationRecord
from neat_k2.runs.run import Run


@dataclass(frozen=True)
class Goal:
    """A run's `fitness_threshold`. Runs with the same one have equal goals."""

    figure: str  # of a generation's fitnesses: "best", "mean" or "worst"
    threshold: float
    reached: int | None = field(compare=False)  # an index into the run's records
    ends_run: bool = field(compare=False)

    @property
    def may_be_placeholder(self) -> bool:
        """neat-python demands a threshold even where it ignores it, so people write any number."""
        return self.reached == 0 and not self.ends_run


def goal_of(run: Run) -> Goal | None:
    """None if the run has no threshold."""
    config, records = run.config, run.generations
    threshold, ends_run = config.fitness_threshold, not config.no_fitness_termination
    lowest = "best" if run.setup.minimises else "worst"
    figure = {"max": "best", "min": lowest}.get(config.fitness_criterion, "mean")
    # The records leave out infinite fitnesses, which can end a run too.
    ended = len(records) - 1 if run.status == "solved" else None
    if ended is None and not math.isfinite(threshold):
        return None
    passing = (n for n, record in enumerate(records) if _passes(run, record, figure, threshold))
    return Goal(figure, threshold, next(passing, ended), ends_run)


def _passes(run: Run, record: GenerationRecord, figure: str, threshold: float) -> bool:
    best, mean = record.best_fitness, record.mean_fitness
    if best is None or mean is None:
        return False
    if figure == "best":
        return best <= threshold if run.setup.minimises else best >= threshold
    if record.non_finite:  # the record's mean leaves those out, and neat-python's does not
        return False
    if figure == "mean" or best < threshold:
        return mean >= threshold
    worst = run.members(record.generation)[-1]
    return run.fitnesses(worst)[record.generation] >= threshold

"""What repeated evaluations say about a genome's true fitness."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

# A genome must lead by this many standard errors to count as better, or as past a threshold.
CAUTION = 1.645  # one-sided, 95%
# With fewer evaluations than this, a genome's results may agree by chance. It is then taken to have
# at least as much luck as the run's other genomes.
ENOUGH_EVALUATIONS = 10
FEWEST_EVALUATIONS = 5  # a noisy fitness cannot pass a threshold on fewer than this


class Estimate(NamedTuple):
    """A genome's expected fitness on a fresh evaluation."""

    fitness: float
    standard_error: float | None
    """0 if fitness repeats exactly, and None if no genome of the run was evaluated twice."""
    evaluations: int

    def assured(self, sign: float) -> float:
        """The fitness that the evidence supports; `sign` is -1 if less is better."""
        return self.fitness - sign * CAUTION * (self.standard_error or 0.0)

    def reaches(self, threshold: float, sign: float) -> bool:
        """Whether the evidence shows that the fitness is as good as the threshold."""
        tested = not self.standard_error or self.evaluations >= FEWEST_EVALUATIONS
        return tested and sign * self.assured(sign) >= sign * threshold

    def in_words(self, figure: Callable[[float], str] = "{:.6g}".format) -> str:
        """'0.93', or '0.93 ± 0.05' where fitness has luck in it."""
        error = self.standard_error
        if not error or not math.isfinite(self.fitness):
            return figure(self.fitness)
        # Digits past the second of the error say nothing.
        places = 1 - math.floor(math.log10(error))
        return f"{figure(round(self.fitness, places))} ± {round(error, places):g}"


def noise_of(samples: Iterable[Sequence[float]]) -> float | None:
    """The standard deviation of one evaluation, pooled over genomes that had several."""
    squares, freedom = 0.0, 0
    for sample in samples:
        if len(sample) > 1 and all(map(math.isfinite, sample)):
            squares += _scatter(sample)
            freedom += len(sample) - 1
    return math.sqrt(squares / freedom) if freedom else None


def estimate(sample: Sequence[float], noise: float | None) -> Estimate:
    """The estimate from one genome's evaluations, given the run's `noise_of`."""
    count = len(sample)
    if not noise or not all(map(math.isfinite, sample)):
        return Estimate(sample[-1], noise, count)
    variance = _scatter(sample) / max(count - 1, 1)
    if count < ENOUGH_EVALUATIONS:
        variance = max(variance, noise**2)
    return Estimate(math.fsum(sample) / count, math.sqrt(variance / count), count)


def _scatter(sample: Sequence[float]) -> float:
    """The sum of squares about the mean, exactly 0 for equal values."""
    offsets = [value - sample[0] for value in sample]
    mean = math.fsum(offsets) / len(offsets)
    return math.fsum((offset - mean) * (offset - mean) for offset in offsets)

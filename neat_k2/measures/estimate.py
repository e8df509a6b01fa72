"""What repeated evaluations say about a genome's true fitness."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

# A genome must lead by this many standard errors to count as better, or as past a threshold.
CAUTION = 1.645  # one-sided, 95%
# A genome's own scatter is pooled with the run's, which counts as this many evaluations.
POOLED_EVALUATIONS = 2


class Estimate(NamedTuple):
    """A genome's expected fitness on a fresh evaluation."""

    fitness: float
    standard_error: float | None
    """0 if fitness repeats exactly, and None if no genome of the run was evaluated twice."""
    evaluations: int

    def assured(self, sign: float) -> float:
        """The fitness that the evidence supports; `sign` is -1 if less is better."""
        return self.fitness - sign * CAUTION * (self.standard_error or 0.0)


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
    variance = (_scatter(sample) + POOLED_EVALUATIONS * noise**2) / (count - 1 + POOLED_EVALUATIONS)
    return Estimate(math.fsum(sample) / count, math.sqrt(variance / count), count)


def most_assured(samples: Mapping[int, Sequence[float]], sign: float) -> tuple[int, Estimate]:
    """The key and estimate of the genome with the best supported fitness; of equals, the first.

    The best of many single evaluations is mostly luck. So under noise only the evaluations after a
    genome's first count, since the first is what got it chosen for more.
    """
    noise = noise_of(samples.values())
    if noise:
        samples = {key: sample[1:] for key, sample in samples.items() if len(sample) > 1}
    estimates = {key: estimate(sample, noise) for key, sample in samples.items()}
    merits = [sign * each.assured(sign) for each in estimates.values()]
    key = list(estimates)[int(np.argmax(np.nan_to_num(merits, nan=-math.inf)))]
    return key, estimates[key]


def _scatter(sample: Sequence[float]) -> float:
    """The sum of squares about the mean, exactly 0 for equal values."""
    offsets = [value - sample[0] for value in sample]
    mean = math.fsum(offsets) / len(offsets)
    return math.fsum((offset - mean) * (offset - mean) for offset in offsets)

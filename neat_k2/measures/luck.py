"""How much of a run's fitness is luck, going by the genomes that were evaluated again."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

from neat_k2.measures.estimate import Estimate, most_assured
from neat_k2.measures.fitness import merit
from neat_k2.measures.story import WINDOW

ROUNDING = 1e-9  # sums taken in another order differ by less than this fraction
DOUBT = 0.05  # the chance that an assured fitness is more than the truth


@dataclass
class Luck:
    """Follows each genome's evaluations. Its fields are plain data, which a checkpoint can hold."""

    samples: dict[int, list[float]] = field(default_factory=dict)
    """The evaluations of the last generation's genomes, and of the best supported one."""
    leads: dict[int, float] = field(default_factory=dict)
    """How far each of them last lay from its generation's mean."""
    evidence: list[tuple[int, float, float, float]] = field(default_factory=list)
    """For the latest generations with repeats: their count, and three sums of squares."""
    candidates: int = 0
    """How many genomes have been evaluated more than once."""
    champion: int | None = None
    best: float | None = None
    """The best single fitness so far."""

    def add(
        self,
        fitnesses: Mapping[int, float],
        retests: Mapping[int, Sequence[float]],
        mean: float | None,
        stdev: float | None,
    ) -> None:
        """Take in a generation's finite fitnesses, and any further evaluations made with them."""
        mean, stdev = mean or 0.0, stdev or 0.0
        survivors = self.samples.keys() & fitnesses.keys()
        again = [(key, fitnesses[key], fitnesses[key] - mean) for key in survivors]
        for key in fitnesses.keys() - self.samples.keys():
            self.samples[key], self.leads[key] = [fitnesses[key]], fitnesses[key] - mean
        # Nothing was chosen for a re-test's own luck, so its lead counts as an ordinary one.
        again += [(key, value, stdev) for key, values in retests.items() for value in values]
        count, changes, leads = 0, 0.0, 0.0
        for key, value, lead in sorted(again, key=lambda repeat: repeat[0]):
            if not math.isfinite(value):
                continue
            sample = self.samples.setdefault(key, [])
            if sample:
                if math.isclose(value, sample[-1], rel_tol=ROUNDING):
                    value = sample[-1]
                count, changes = count + 1, changes + (value - sample[-1]) * (value - sample[-1])
                leads += self.leads[key] * self.leads[key]
                self.candidates += len(sample) == 1
            sample.append(value)
            self.leads[key] = lead
        if count:
            self.evidence = [*self.evidence, (count, changes, leads, count * stdev * stdev)][
                -WINDOW:
            ]
        kept = self.samples.keys() & {*fitnesses, *retests, self.champion}
        self.samples = {key: self.samples[key] for key in sorted(kept)}
        self.leads = {key: self.leads[key] for key in self.samples}

    def figures(self, best: float | None, champion: Estimate | None, sign: float) -> dict[str, Any]:
        """A record's fields, given its best fitness and the champion of a `neat_k2.Population`."""
        self.best = estimated = assured = max(self.best, best, key=lambda each: merit(each, sign))
        noise_share = self._noise_share()
        if champion is not None and champion.standard_error:
            estimated, assured = champion.fitness, champion.assured(sign)
        elif noise_share:
            estimated, assured = self._best_supported(sign)
        return {
            "noise_share": noise_share,
            "estimated_fitness": estimated,
            "assured_fitness": assured,
        }

    def _noise_share(self) -> float | None:
        """The fraction f of the fitness variance that is luck.

        Genomes are evaluated again because they did well, so their fitness tends to fall back.
        For normal fitnesses of variance 1, one that lay z from the mean changes by a mean square
        of 2f + (z² − 1)f². This solves that for f.
        """
        if not self.evidence:
            return None
        _, changes, leads, variances = map(sum, zip(*self.evidence, strict=True))
        if not changes:
            return 0.0
        if not changes < variances + leads:
            return 1.0
        change, excess = changes / variances, leads / variances - 1
        return float(change / (1 + math.sqrt(1 + excess * change)))

    def _best_supported(self, sign: float) -> tuple[float | None, float | None]:
        """The estimated and the assured fitness of the genome with the best evidence."""
        tested = {key: sample for key, sample in self.samples.items() if len(sample) > 1}
        if not tested:
            return None, None
        self.champion, best = most_assured(tested, sign)
        # The best of many candidates is likely to be a lucky one, so it needs a wider margin.
        margin = NormalDist().inv_cdf(1 - DOUBT / self.candidates) * (best.standard_error or 0.0)
        return best.fitness, best.fitness - sign * margin

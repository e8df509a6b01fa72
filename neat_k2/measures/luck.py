"""How much of a run's fitness is luck, going by the genomes that were evaluated again."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from neat_k2.measures.estimate import Estimate, estimate
from neat_k2.measures.fitness import merit
from neat_k2.measures.story import WINDOW

ROUNDING = 1e-9  # sums taken in another order differ by less than this fraction
SLIGHT = 0.01  # with a noise_share below this, one evaluation of a genome is trusted
LUCKIEST = 4.0  # in standard deviations: only one evaluation in 30,000 is luckier than this
FEWEST_FRESH = 3  # no fitness is assured on fewer `fresh` scores than this


@dataclass
class Luck:
    """Follows the evaluations of a run. Its fields are plain data, which a checkpoint can hold."""

    last: dict[int, tuple[float, float]] = field(default_factory=dict)
    """Each recent genome's last fitness, and how far that lay from its generation's mean."""
    evidence: list[tuple[int, float, float, float]] = field(default_factory=list)
    """For each recent generation that evaluated a genome again, the sums that `_noise` needs."""
    winner: int | None = None
    """The key of the last generation's best genome."""
    fresh: list[float] = field(default_factory=list)
    """What the latest generations' best genomes scored the next time, which is a fair test."""
    best: float | None = None
    """The best single fitness so far."""

    def add(
        self,
        fitnesses: Mapping[int, float],
        figures: Mapping[str, Any],
        sign: float,
        retests: Mapping[int, Sequence[float]] | None = None,
        champion: Estimate | None = None,
    ) -> dict[str, Any]:
        """Take in a generation's fitnesses and `fitness_figures`; return a record's fields of luck.

        `retests` and `champion` are those of a `neat_k2.Population`.
        """
        fitnesses = {key: value for key, value in fitnesses.items() if math.isfinite(value)}
        mean, stdev = figures.get("mean_fitness") or 0.0, figures.get("stdev_fitness") or 0.0
        self._compare(fitnesses, retests or {}, mean, stdev)
        if self.winner is not None and self.winner in fitnesses:
            self.fresh = [*self.fresh, fitnesses[self.winner]][-WINDOW:]
        self.winner = figures.get("best_key")
        self.best = max(self.best, figures.get("best_fitness"), key=lambda each: merit(each, sign))

        noise_share, noise = self._noise()
        estimated = assured = self.best
        if champion is not None and champion.standard_error:
            estimated, bound = champion.fitness, champion.assured(sign)
            assured = bound if champion.reaches(bound, sign) else None
        elif noise_share and noise_share < SLIGHT and self.best is not None:
            assured = self.best - sign * LUCKIEST * noise
        elif noise_share:
            typical = estimate(self.fresh, noise) if self.fresh else None
            estimated = typical.fitness if typical else None
            assured = typical.assured(sign) if typical and len(self.fresh) >= FEWEST_FRESH else None
        return {
            "noise_share": noise_share,
            "estimated_fitness": estimated,
            "assured_fitness": assured if assured is not None and math.isfinite(assured) else None,
        }

    def _compare(
        self,
        fitnesses: Mapping[int, float],
        retests: Mapping[int, Sequence[float]],
        mean: float,
        stdev: float,
    ) -> None:
        """Compare each new evaluation with the same genome's previous one."""
        now = {key: (fitness, fitness - mean) for key, fitness in fitnesses.items()}
        pairs = [(self.last[key], now[key][0]) for key in sorted(self.last.keys() & now.keys())]
        for key, values in retests.items():
            for value in filter(math.isfinite, values):
                if before := now.get(key) or self.last.get(key):
                    pairs.append((before, value))
                # A re-test was not picked for being high, so assume a usual distance from the mean.
                now[key] = value, stdev
        self.last = now
        if pairs:
            moves = [b - a for (a, _), b in pairs if not math.isclose(a, b, rel_tol=ROUNDING)]
            changes = sum(move * move for move in moves)
            leads = sum(lead * lead for (_, lead), _ in pairs)
            sums = len(pairs), changes, leads, len(pairs) * stdev * stdev
            self.evidence = [*self.evidence, sums][-WINDOW:]

    def _noise(self) -> tuple[float | None, float]:
        """The fraction f of the fitness variance that is luck, and luck's standard deviation.

        Genomes are evaluated again because they did well, so their fitness tends to fall back.
        For normal fitnesses of variance 1, one that lay z from the mean changes by a mean square
        of 2f + (z² − 1)f². This solves that for f.
        """
        if not self.evidence:
            return None, 0.0
        count, changes, leads, variances = map(sum, zip(*self.evidence, strict=True))
        if not changes:
            return 0.0, 0.0
        noise = math.sqrt(changes / count / 2)
        if not (variances and changes < variances + leads):
            return 1.0, noise
        change, excess = changes / variances, leads / variances - 1
        return change / (1 + math.sqrt(max(1 + excess * change, 0.0))), noise

"""Collect the outcomes of one generation's evaluations."""

from __future__ import annotations

import warnings
from contextlib import AbstractContextManager

from neat_k2.encoding.kinds import Config
from neat_k2.errors import EvaluationError
from neat_k2.network import input_log
from neat_k2.plugin.evaluation.chunk import Chunk, Outcome


class Results(AbstractContextManager["Results"]):
    """Gives one generation's outcomes to their genomes, as they arrive."""

    def __init__(
        self, config: Config, count: int, failed_fitness: float | None, progress: bool | None
    ) -> None:
        from tqdm import tqdm

        hidden = None if progress is None else not progress
        self._bar = tqdm(
            total=count, desc="Evaluating", unit="genome", delay=1, leave=False, disable=hidden
        )
        self._config = config
        self._failed_fitness = failed_fitness
        self._failures: list[str] = []
        self.seconds = 0.0

    def __exit__(self, *exception: object) -> None:
        self._bar.close()
        if self._failures:
            others = (
                f" So do {len(self._failures) - 1} more that failed." if self._failures[1:] else ""
            )
            outcome = f"It gets the fitness {self._failed_fitness:g}."
            warnings.warn(f"{self._failures[0]} {outcome}{others}", RuntimeWarning, 3)

    def add(self, chunk: Chunk, outcomes: list[Outcome]) -> None:
        for genome, outcome in zip(chunk.genomes, outcomes, strict=False):
            fitness = outcome.fitness
            if outcome.input_log is not None:
                input_log.attach(self._config, {genome.key: outcome.input_log})
            if outcome.problem:
                failure = f"Genome {genome.key}: the fitness function {outcome.problem}."
                if self._failed_fitness is None:
                    error = EvaluationError(failure)
                    vars(error)["genome"] = genome
                    raise error from _Traceback(f"\n{outcome.trace}") if outcome.trace else None
                fitness = self._failed_fitness
                self._failures.append(failure)
            genome.fitness = fitness
            if outcome.scores is not None:
                vars(genome)["scores"] = outcome.scores
            self.seconds += outcome.seconds
        self._bar.update(len(outcomes))


class _Traceback(Exception):
    """Shows where the fitness function failed, wherever it ran."""

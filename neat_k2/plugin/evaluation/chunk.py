"""The work that an Evaluator sends to a worker, and what comes back."""

from __future__ import annotations

import contextlib
import hashlib
import math
import random
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from neat_k2.encoding.kinds import Config, Genome
from neat_k2.host import generators_restored
from neat_k2.network import input_log
from neat_k2.network.row_sample import RowSample
from neat_k2.plugin import scores

FitnessFunction = Callable[[Any, Any], float]

# The global generators belong to the whole process, so its threads take turns with them.
_GENERATORS = threading.RLock()
# A local worker takes this lock for good once its script is killed, to start no more evaluations.
MAY_START = threading.Lock()


class Outcome(NamedTuple):
    """One evaluation. A failure travels as text, since not every exception can be pickled."""

    fitness: float
    scores: dict[str, Any] | None
    seconds: float
    problem: str | None = None
    trace: str = ""
    input_log: RowSample | None = None


@dataclass
class Chunk:
    """Some genomes to evaluate. Dask would search a plain list of them, which is slow."""

    function: FitnessFunction
    config: Config
    genomes: list[Genome]
    seeds: list[int] | None
    input_logs: dict[Any, RowSample]  # for the few genomes whose inputs are being noted
    stop_at_failure: bool = True

    def run(self) -> list[Outcome]:
        outcomes = []
        input_log.attach(self.config, self.input_logs)
        with scores.collecting(), contextlib.ExitStack() as stack:
            if self.seeds is not None:
                stack.enter_context(_GENERATORS)
                stack.enter_context(generators_restored())
            for index, genome in enumerate(self.genomes):
                if self.seeds is not None:
                    # Both use one algorithm, so with one seed they could give the same numbers.
                    random.seed(self.seeds[index])
                    np.random.seed(self.seeds[index] >> 32)
                outcomes.append(self._evaluate(genome))
                if outcomes[-1].problem and self.stop_at_failure:
                    break
        return outcomes

    def split(self, size: int) -> list[Chunk]:
        chunks = []
        for start in range(0, len(self.genomes), size):
            genomes = self.genomes[start : start + size]
            seeds = self.seeds and self.seeds[start : start + size]
            logs = {g.key: self.input_logs[g.key] for g in genomes if g.key in self.input_logs}
            chunks.append(replace(self, genomes=genomes, seeds=seeds, input_logs=logs))
        return chunks

    def _evaluate(self, genome: Genome) -> Outcome:
        with MAY_START:
            start = time.perf_counter()
        fitness, problem, trace = math.nan, None, ""
        try:
            result = self.function(genome, self.config)
        except Exception as error:
            problem, trace = f"raised {type(error).__name__}: {error}", traceback.format_exc()
        else:
            with contextlib.suppress(TypeError, ValueError):
                fitness = float(result)
            if math.isnan(fitness):
                problem = f"returned {result!r:.60}; it must return the fitness, as one number"
        named, log = getattr(genome, "scores", None), self.input_logs.get(genome.key)
        return Outcome(fitness, named, time.perf_counter() - start, problem, trace, log)


def seeds_for(labels: list[object]) -> list[int]:
    """A 64-bit seed for each label, from the state of `random`, which stays as it is.

    That state differs in every generation, follows from the run's seed, and is in checkpoints.
    """
    state = hashlib.blake2b(repr(random.getstate()).encode()).digest()
    return [
        int.from_bytes(hashlib.blake2b(state + str(label).encode()).digest()[:8], "big")
        for label in labels
    ]

"""The work that an Evaluator sends to a worker, and what comes back."""

from __future__ import annotations

import contextlib
import copy
import hashlib
import math
import random
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from neat_k2.plugin.evaluation.dask import give_dask_its_own_generator

FitnessFunction = Callable[[Any, Any], float]

# The global generators belong to the whole process, so its threads take turns with them.
_GENERATORS = threading.RLock()


class Outcome(NamedTuple):
    """One evaluation. A failure travels as text, since not every exception can be pickled."""

    fitness: float
    scores: dict[str, Any] | None
    seconds: float
    problem: str | None = None
    trace: str = ""


@dataclass
class Chunk:
    """Some genomes to evaluate. One opaque object, which Dask does not search for futures."""

    function: FitnessFunction
    config: Any
    genomes: list[Any]
    seeds: list[int] | None
    stop_at_failure: bool = True

    def run(self) -> list[Outcome]:
        outcomes = []
        with contextlib.ExitStack() as stack:
            if self.seeds is not None:
                stack.enter_context(_GENERATORS)
                give_dask_its_own_generator()
                stack.enter_context(generators_restored())
            for index, genome in enumerate(self.genomes):
                if self.seeds is not None:
                    # Both are Mersenne Twisters: equal seeds could give them equal streams.
                    random.seed(self.seeds[index])
                    np.random.seed(self.seeds[index] >> 32)
                outcomes.append(self._evaluate(genome))
                if outcomes[-1].problem and self.stop_at_failure:
                    break
        return outcomes

    def split(self, size: int) -> list[Chunk]:
        return [
            Chunk(
                self.function,
                self.config,
                self.genomes[start : start + size],
                self.seeds and self.seeds[start : start + size],
                self.stop_at_failure,
            )
            for start in range(0, len(self.genomes), size)
        ]

    def _evaluate(self, genome: Any) -> Outcome:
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
        scores = getattr(genome, "scores", None)
        return Outcome(fitness, scores, time.perf_counter() - start, problem, trace)


@contextlib.contextmanager
def generators_restored() -> Iterator[None]:
    """Leave `random` and `numpy.random` as they were found."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def seeds_for(labels: list[object]) -> list[int]:
    """A 64-bit seed for each label, from the state of `random`, which stays as it is.

    That state differs in every generation, follows from the run's seed, and is in checkpoints.
    """
    state = hashlib.blake2b(repr(random.getstate()).encode()).digest()
    return [
        int.from_bytes(hashlib.blake2b(state + str(label).encode()).digest()[:8], "big")
        for label in labels
    ]


def portable(config: Any) -> Any:
    """A copy of the config without its breeding state.

    Pickling a stock genome config advances its node counter, which would change the run. So does
    `copy.copy`, which goes through the same hook.
    """
    original = config.genome_config
    genome_config = object.__new__(type(original))
    vars(genome_config).update(vars(original), node_indexer=None, innovation_tracker=None)
    config = copy.copy(config)
    config.genome_config = genome_config
    return config

"""Follow one search: what its winner is truly worth, against the evaluations spent."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from benchmarks.suite.task import Task
from neat_k2.network.program import Program


@dataclass
class Curve:
    """One run. `scores` has an entry for each checkpoint, None while there is no winner yet."""

    scores: list[float | None] = field(default_factory=list)
    #: Processor time up to each checkpoint, without the time for the fresh scores.
    seconds: list[float] = field(default_factory=list)
    weights: int = 0
    #: Whether neat-python gave up before the budget was spent.
    abandoned: bool = False


class BudgetSpent(Exception):
    pass


class Meter:
    """Counts evaluations, and scores a search's winners as it passes each checkpoint.

    Each of `winners` gives the network that one rule would return now, or None.
    """

    def __init__(self, task: Task, budget: int, *winners: Callable[[], Program | None]) -> None:
        self.curves = [Curve() for _ in winners]
        self._task, self._winners = task, winners
        self._waiting = [checkpoint for checkpoint in task.checkpoints if checkpoint <= budget]
        self._spent = 0
        self._known: dict[bytes, float] = {}
        self._started = time.process_time()

    def spend(self, count: int) -> None:
        """Call this before evaluating. Raises BudgetSpent if so many would exceed the budget."""
        self._spent += count
        while self._waiting and self._waiting[0] < self._spent:
            self._pass_checkpoint()
        if not self._waiting:
            raise BudgetSpent

    def abandon(self) -> None:
        """The search can go no further, so its winner stands to the end."""
        while self._waiting:
            self._pass_checkpoint()
        for curve in self.curves:
            curve.abandoned = True

    def _pass_checkpoint(self) -> None:
        del self._waiting[0]
        paused = time.process_time()
        for curve, winner in zip(self.curves, self._winners, strict=True):
            program = winner()
            curve.scores.append(None if program is None else self._fresh_score(program))
            curve.seconds.append(paused - self._started)
            curve.weights = 0 if program is None else _count_weights(program)
        self._started += time.process_time() - paused

    def _fresh_score(self, program: Program) -> float:
        key = b"".join(array.tobytes() for array in program)
        if key not in self._known:
            self._known[key] = self._task.fresh_score(program)
        return self._known[key]


def _count_weights(program: Program) -> int:
    """Weights and biases that reach an output. A weight of exactly 1 only copies a value."""
    return int(np.count_nonzero((program.weights != 0.0) & (program.weights != 1.0)))

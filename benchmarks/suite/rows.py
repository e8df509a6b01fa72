"""The suite's rows: a task at a population, and the searches that meet on it."""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np

from benchmarks.contestants import Settings
from benchmarks.suite.fixed_net import FixedNet
from benchmarks.suite.gymnasium_tasks import GYMNASIUM
from benchmarks.suite.held_out import HELD_OUT
from benchmarks.suite.searches import PEERS, SEARCHES, Curves, Neat
from benchmarks.suite.tuning import TUNING

GROUPS = {"tuning": TUNING, "held-out": HELD_OUT, "gymnasium": GYMNASIUM}
TASKS = TUNING | HELD_OUT | GYMNASIUM


class Entrant(NamedTuple):
    """A search on a task. `population` is 0 for a search that chooses its own."""

    task: str
    search: str
    population: int

    def run(self, budget: int, overrides: Settings, seed: int) -> Curves:
        settings = {"pop_size": self.population, **overrides}
        return SEARCHES[self.search].run(TASKS[self.task](seed), budget, seed, settings)


class Row(NamedTuple):
    task: str
    population: int

    def entrant(self, search: str) -> Entrant:
        return Entrant(self.task, search, self.population * isinstance(SEARCHES[search], Neat))

    @property
    def peers(self) -> list[Entrant]:
        return [self.entrant(name) for name in PEERS if name != "ars" or self.task in GYMNASIUM]


def rows_of(task: str) -> list[Row]:
    return [Row(task, population) for population in TASKS[task].populations]


@functools.cache
def idle_score(name: str) -> float:
    """The fresh score of a network whose weights are all 0."""
    task = TASKS[name]()
    net = FixedNet(task, 0)
    return task.fresh_score(net.program(np.zeros(net.size)))

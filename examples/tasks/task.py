"""What every task offers, and the common case of fitting a table of examples."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import neat_k2

Floats = NDArray[np.float64]
Genomes = Sequence[tuple[int, Any]]


class Task(ABC):
    """A problem, with its cases drawn from a seed. Higher fitness is better."""

    #: The config keys that the task needs: pins, activation, `feed_forward` and the threshold.
    settings: dict[str, object]

    @abstractmethod
    def evaluate(self, genomes: Genomes, config: Any) -> None:
        """Set each genome's fitness; pass this method to `Population.run`."""

    def report(self, genome: Any, config: Any) -> dict[str, float]:
        """Score a finished genome on cases that evolution never saw."""
        return {}

    def enlargements(self) -> dict[str, Task]:
        """Larger versions, by name, on which a K2 genome can run with no more evolution."""
        return {}


class TableTask(Task):
    """A task whose fitness follows from the network's outputs on fixed rows of inputs."""

    inputs: Floats
    #: Rows that evolution never sees, if the task has any.
    fresh: Floats | None = None

    @abstractmethod
    def fitness(self, outputs: Floats) -> float:
        """The fitness of these outputs, one row for each row of `inputs`."""

    def scores(self, outputs: Floats) -> dict[str, float]:
        """Named scores of these outputs, one row for each row of `fresh`."""
        return {}

    def evaluate(self, genomes: Genomes, config: Any) -> None:
        for _, genome in genomes:
            genome.fitness = self.fitness(_outputs(genome, config, self.inputs))

    def report(self, genome: Any, config: Any) -> dict[str, float]:
        return {} if self.fresh is None else self.scores(_outputs(genome, config, self.fresh))


def _outputs(genome: Any, config: Any, rows: Floats) -> Floats:
    return neat_k2.Network.create(genome, config).activate_batch(rows)

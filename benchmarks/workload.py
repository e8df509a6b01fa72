"""A population that evolves on a cheap fitness, as the thing that the speed rows time."""

from __future__ import annotations

import contextlib
import math
import random
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import neat_k2
from benchmarks.contestants import CONTESTANTS, Settings
from examples.tasks.task import Genomes


class Size(NamedTuple):
    """Pins and population, with the generations to evolve first and to time in each round."""

    inputs: int
    outputs: int
    population: int
    warm_up: int
    generations: int

    def __str__(self) -> str:
        return f"{self.inputs} × {self.outputs}, population {self.population:,}"

    def timed_for(self, name: str) -> Size:
        """K2's generations are short, and only long rounds meet a run file's periodic writes."""
        quick = CONTESTANTS[name].genome == "K2Genome"
        return self._replace(generations=30) if quick else self

    @property
    def settings(self) -> Settings:
        pins = {"num_inputs": self.inputs, "num_outputs": self.outputs}
        return {**pins, "pop_size": self.population, "no_fitness_termination": True}


SIZES = (Size(2, 1, 150, 10, 10), Size(8, 4, 150, 5, 4), Size(64, 10, 150, 1, 1))
LARGEST = Size(784, 10, 50, 0, 1)
QUICK = Size(3, 2, 20, 0, 10)


class Fit:
    """Fitness is closeness to random targets on random rows, which keeps networks connected.

    Each method reaches the same fitness through another part of the interface.
    """

    def __init__(self, size: Size, rows: int = 4) -> None:
        generator = np.random.default_rng(0)
        self.input_array = generator.uniform(-1, 1, (rows, size.inputs))
        self.target_array = generator.random((rows, size.outputs))
        self.inputs, self.targets = self.input_array.tolist(), self.target_array.tolist()

    def row_by_row(self, create: Callable[[Any, Any], Any], genome: Any, config: Any) -> float:
        outputs = map(create(genome, config).activate, self.inputs)
        return -math.hypot(*map(math.dist, outputs, self.targets))

    def batch(self, genome: Any, config: Any) -> float:
        outputs = neat_k2.Network.create(genome, config).activate_batch(self.input_array)
        return -float(np.linalg.norm(outputs - self.target_array))

    def group(self, genomes: Genomes, config: Any) -> None:
        networks = neat_k2.NetworkGroup.create(genomes, config)
        squares = np.zeros((len(genomes), self.target_array.shape[1]))
        for row, target in zip(self.input_array, self.target_array, strict=True):
            squares += np.square(networks.activate(np.tile(row, (len(genomes), 1))) - target)
        for (_, genome), total in zip(genomes, squares.sum(axis=1).tolist(), strict=True):
            genome.fitness = -math.sqrt(total)


def in_turn(function: Callable[[Any, Any], float]) -> Callable[[Genomes, Any], None]:
    """The usual fitness function: a loop over the genomes."""

    def evaluate(genomes: Genomes, config: Any) -> None:
        for _, genome in genomes:
            genome.fitness = function(genome, config)

    return evaluate


def usual_fitness(name: str, size: Size, feed_forward: bool = True) -> Callable[..., None]:
    """Four activations of each genome: through `Network` for K2, and `neat.nn` for the others."""
    contestant, fit = CONTESTANTS[name], Fit(size)
    stock = contestant.host.nn
    kind = stock.FeedForwardNetwork if feed_forward else stock.RecurrentNetwork
    create = neat_k2.Network.create if contestant.genome == "K2Genome" else kind.create
    return in_turn(lambda genome, config: fit.row_by_row(create, genome, config))


class _Enough(Exception):
    pass


class Evolution:
    """A sampler that evolves its population a little further, and gives the time a generation."""

    def __init__(
        self,
        name: str,
        size: Size,
        evaluate: Callable[[Genomes, Any], None],
        clock: Callable[[], float] = time.process_time,
        **settings: object,
    ) -> None:
        self.population = CONTESTANTS[name].population({**size.settings, **settings}, seed=0)
        self._size, self._evaluate, self._clock = size, evaluate, clock
        # A random stream of its own, so that two runs from one seed stay alike while taking turns.
        self._random_state = random.getstate()

    def watch(self, path: object) -> None:
        """Add the reporter and the record."""
        self.population.add_reporter(neat_k2.EvolutionReporter(quiet=True))
        neat_k2.record(self.population, path)

    def warm_up(self) -> Evolution:
        self._advance(self._size.warm_up)
        return self

    def __call__(self) -> float:
        count = self._size.generations
        # A recorder reopens its file as a run starts, which would weigh on short generations.
        lead_in = int(count > 1)
        starts = self._advance(lead_in + count)
        return (starts[-1] - starts[lead_in]) / count

    def _advance(self, generations: int) -> list[float]:
        """The clock at the start of each evaluation, and of the one that would come next."""
        starts: list[float] = []

        def evaluate(genomes: Genomes, config: Any) -> None:
            starts.append(self._clock())
            if len(starts) > generations:
                raise _Enough
            self._evaluate(genomes, config)

        random.setstate(self._random_state)
        with contextlib.suppress(_Enough):
            self.population.run(evaluate, generations + 1)
        self._random_state = random.getstate()
        return starts

"""What every task of the suite offers, and the three ways in which users score a network."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

import neat_k2
from benchmarks.suite.player import new_player
from neat_k2.encoding.genes import Floats
from neat_k2.network.program import Program
from neat_k2.network.row_sample import RowSample

FRESH_EPISODES = 100  # numbered from 0; a search draws its own from above them
MAX_TICKS = 1000

Logs = Sequence[RowSample | None]


class Task(ABC):
    """A problem, with the luck of one run drawn from a seed. Higher scores are better."""

    title: str
    num_inputs: int
    num_outputs: int
    #: Changes to base.ini, from `styles`.
    style: Mapping[str, object] = {}
    #: Whether only the largest output counts.
    buttons = False
    #: Whether a whole generation plays one episode, as birds that share a window do.
    together = False
    #: The counts of evaluations at which a search's winner is scored. The last is the budget.
    checkpoints = (45, 90, 180, 300, 450, 600, 900, 1200, 1650, 2250, 3000, 3750, 4500)
    populations = (30, 150)

    def __init__(self, seed: int = 0, show_inputs: bool = True) -> None:
        self.random = np.random.default_rng([seed, 1])
        self.show_inputs = show_inputs
        self.feed_forward = bool(self.style.get("feed_forward", True))
        self.activation = str(self.style.get("activation_default", "sigmoid"))
        pins = {"num_inputs": self.num_inputs, "num_outputs": self.num_outputs}
        self.settings = {**self.style, **pins, "fitness_threshold": math.inf}

    @abstractmethod
    def score(self, program: Program, episode: int) -> float:
        """The fitness that one episode gives. The same episode always gives the same."""

    @abstractmethod
    def watch(self, program: Program, episode: int) -> tuple[float, Floats]:
        """That fitness, and the rows of inputs that the network saw, in order."""

    def inputs_seen(self, program: Program, episode: int) -> Floats:
        return self.watch(program, episode)[1]

    @abstractmethod
    def fresh_score(self, program: Program) -> float:
        """The true worth of a network, on cases that no search sees."""

    def draw_episodes(self, count: int) -> list[int]:
        """The episodes of the next generation."""
        drawn = self.random.integers(FRESH_EPISODES, 2**31, 1 if self.together else count).tolist()
        return drawn * count if self.together else drawn

    def scores(self, programs: Sequence[Program], logs: Logs = ()) -> list[float]:
        """The fitnesses of one generation. A program with a log leaves its inputs there."""
        scores = []
        for program, episode, log in zip_longest(programs, self.draw_episodes(len(programs)), logs):
            if log is None:
                scores.append(self.score(program, episode))
            else:
                score, rows = self.watch(program, episode)
                scores.append(score)
                log.add_rows(rows)
        return scores

    def evaluate(self, genomes: Sequence[tuple[int, Any]], config: Any) -> None:
        """The fitness function. It shows the search what `Network.activate` would, or nothing."""
        networks = [neat_k2.Network.create(genome, config) for _, genome in genomes]
        logs = [network.input_log for network in networks] if self.show_inputs else []
        scores = self.scores([network.program for network in networks], logs)
        for (_, genome), score in zip(genomes, scores, strict=True):
            genome.fitness = score


class Game(Task):
    """One random episode is one evaluation."""

    #: A static method, compiled by `player.episode`.
    play: Callable[..., tuple[float, int]]
    #: Whatever else `play` needs.
    world: Any = 0

    def __init__(self, seed: int = 0, show_inputs: bool = True) -> None:
        super().__init__(seed, show_inputs)
        self._no_rows = np.empty((0, self.num_inputs))

    def score(self, program: Program, episode: int) -> float:
        return self.play(new_player(program, self._no_rows), self.world, episode)[0]

    def watch(self, program: Program, episode: int) -> tuple[float, Floats]:
        seen = np.empty((MAX_TICKS, self.num_inputs))
        score, ticks = self.play(new_player(program, seen), self.world, episode)
        return score, seen[:ticks]

    def fresh_score(self, program: Program) -> float:
        return float(np.mean([self.score(program, episode) for episode in range(FRESH_EPISODES)]))


class Duel(Game):
    """Each network plays another of its generation. The fresh score is against a scripted rival.

    `play`'s world is the rival and whether the script plays in its place.
    """

    def __init__(self, seed: int = 0, show_inputs: bool = True) -> None:
        super().__init__(seed, show_inputs)
        nobody = Program(np.empty((0, 2), np.uint32), np.empty(0, np.uint32), np.empty(0))
        self.world = self._script = new_player(nobody, self._no_rows), True
        self._rivals: Sequence[Program] = ()

    def scores(self, programs: Sequence[Program], logs: Logs = ()) -> list[float]:
        self._rivals = programs
        return super().scores(programs, logs)

    def score(self, program: Program, episode: int) -> float:
        self._meet(episode)
        return super().score(program, episode)

    def watch(self, program: Program, episode: int) -> tuple[float, Floats]:
        self._meet(episode)
        return super().watch(program, episode)

    def _meet(self, episode: int) -> None:
        if episode < FRESH_EPISODES or not self._rivals:
            self.world = self._script
        else:
            self.world = new_player(self._rivals[episode % len(self._rivals)], self._no_rows), False


class Fit(Task):
    """Fitness is 1 less the mean squared error on a table."""

    inputs: Floats
    targets: Floats

    def outputs(self, program: Program, rows: Floats) -> Floats:
        network = neat_k2.Network(program, self.num_inputs, self.num_outputs, True)
        return network.activate_batch(rows)

    def score(self, program: Program, episode: int) -> float:
        errors = (self.outputs(program, self.inputs) - self.targets).ravel()
        return 1.0 - float(errors @ errors) / len(errors)

    def watch(self, program: Program, episode: int) -> tuple[float, Floats]:
        return self.score(program, episode), self.inputs

    def fresh_score(self, program: Program) -> float:
        """With no luck and no other rows, the fitness is the truth."""
        return self.score(program, 0)


class Classification(Fit):
    """Two thirds of the rows train, as they come. The fresh score is the accuracy on the rest."""

    #: A static method that returns the rows and their labels.
    load: Callable[[], tuple[Floats, Any]]

    def __init__(self, seed: int = 0, show_inputs: bool = True) -> None:
        super().__init__(seed, show_inputs)
        rows, labels = self.load()
        training, test = np.split(self.random.permutation(len(rows)), [len(rows) * 2 // 3])
        self.inputs, self.targets = rows[training], np.eye(self.num_outputs)[labels[training]]
        self.test_rows, self.test_labels = rows[test], labels[test]

    def fresh_score(self, program: Program) -> float:
        chosen = self.outputs(program, self.test_rows).argmax(axis=1)
        return float(np.mean(chosen == self.test_labels))

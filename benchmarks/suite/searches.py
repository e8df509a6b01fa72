"""Who competes on the suite. Each search spends a budget on a task, and returns its curves."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import neat_k2
from benchmarks.contestants import CONTESTANTS, Settings
from benchmarks.suite.curve import BudgetSpent, Curve, Meter
from benchmarks.suite.fixed_net import FixedNet
from benchmarks.suite.task import Task
from neat_k2.network.program import Program

#: A run's curves, by the rule that picks the winner; "" where a search has only one rule.
Curves = dict[str, Curve]

# neat-python's tanh is 2.5 times as steep as numpy's, so this is the usual 0.5. Dividing it by the
# size of the inputs, for all weights or for the first layer's, did no better on the tuning tasks.
SIGMA = 0.2


@dataclass(frozen=True)
class Neat:
    """A population of neat-python's, of stock or K2 genomes."""

    title: str
    contestant: str
    show_inputs: bool = True
    changes: Settings = field(default_factory=dict)

    def run(self, task: Task, budget: int, seed: int, overrides: Settings) -> Curves:
        with CONTESTANTS[self.contestant].tuned({**self.changes, **overrides}):
            return {"": self._evolve(task, budget, seed, {**task.settings, **overrides})}

    def _evolve(self, task: Task, budget: int, seed: int, settings: Settings) -> Curve:
        contestant = CONTESTANTS[self.contestant]
        task.show_inputs = self.show_inputs
        population = contestant.population(settings, seed)
        # Network runs 0.92's genomes too, given the installed version's form of the same config.
        runnable = CONTESTANTS["neat"].config(settings) if contestant.old else population.config

        def winner() -> Program | None:
            champion = getattr(population, "champion", None)
            genome = champion[0] if champion else population.best_genome
            return None if genome is None else neat_k2.Network.create(genome, runnable).program

        def evaluate(genomes: Any, _: Any) -> None:
            meter.spend(len(genomes))
            task.evaluate(genomes, runnable)

        meter = Meter(task, budget, winner)
        try:
            population.run(evaluate, budget)
        except BudgetSpent:
            pass
        except RuntimeError as error:
            # neat-python 2.0 gives up when it cannot fit its species into the population.
            if contestant.genome != "DefaultGenome" or "min_species_size" not in str(error):
                raise
            meter.abandon()
        return meter.curves[0]


@dataclass(frozen=True)
class Cma:
    """pycma on a fixed net. A run has two winners: its distribution's mean, and its best ever."""

    title: str
    hidden: int
    population: int | None = None

    def run(self, task: Task, budget: int, seed: int, overrides: Settings) -> Curves:
        import cma

        net = FixedNet(task, self.hidden)
        options = {"seed": seed + 1, "verbose": -9, "verb_log": 0}  # seed 0 would mean the clock
        if self.population:
            options["popsize"] = self.population

        def best() -> Program | None:
            return None if strategy.best.x is None else net.program(strategy.best.x)

        meter = Meter(task, budget, lambda: net.program(strategy.mean), best)
        strategy = cma.CMAEvolutionStrategy(np.zeros(net.size), SIGMA, options)
        with contextlib.suppress(BudgetSpent):
            while True:
                vectors = strategy.ask()
                meter.spend(len(vectors))
                scores = task.scores([net.program(vector) for vector in vectors])
                strategy.tell(vectors, [-score for score in scores])
        return dict(zip(("mean", "best"), meter.curves, strict=True))


@dataclass(frozen=True)
class Ars:
    """Augmented random search on a linear policy with normalised inputs (Mania et al. 2018)."""

    title: str
    directions: int = 8
    kept: int = 4
    spread: float = 0.025
    rate: float = 0.01

    def run(self, task: Task, budget: int, seed: int, overrides: Settings) -> Curves:
        net, generator = FixedNet(task, 0, "clamped"), np.random.default_rng(seed)
        policy = np.zeros((task.num_outputs, task.num_inputs))
        mean, deviation = np.zeros(task.num_inputs), np.ones(task.num_inputs)
        moments = np.zeros((3, task.num_inputs))  # the inputs' count, sum, and sum of squares

        def on_raw_inputs(matrix: Any) -> Program:
            scaled = matrix / deviation
            return net.program(np.column_stack([scaled, -scaled @ mean]).ravel())

        def score(matrix: Any) -> float:
            fitness, rows = task.watch(on_raw_inputs(matrix), *task.draw_episodes(1))
            moments[:] += [np.sum(rows**power, axis=0) for power in range(3)]
            return fitness

        meter = Meter(task, budget, lambda: on_raw_inputs(policy))
        with contextlib.suppress(BudgetSpent):
            while True:
                meter.spend(2 * self.directions)
                changes = generator.normal(size=(self.directions, *policy.shape))
                signs = self.spread, -self.spread
                pairs = np.array(
                    [[score(policy + s * change) for s in signs] for change in changes]
                )
                best = np.argsort(-pairs.max(axis=1))[: self.kept]
                gains = (pairs[best, 0] - pairs[best, 1]) / (pairs[best].std() or 1.0)
                policy += self.rate / self.kept * np.tensordot(gains, changes[best], 1)
                mean = moments[1] / moments[0]
                variance = moments[2] / moments[0] - mean**2
                # An input that has never changed is left out, and not magnified.
                deviation = np.sqrt(np.where(variance > 1e-12, variance, np.inf))
        return {"": meter.curves[0]}


WAYS_TO_USE = {
    "k2": Neat("K2", "k2"),
    "k2-fitness-alone": Neat("K2, from fitness alone", "k2", show_inputs=False),
    "k2-neat-population": Neat("K2 in `neat.Population`", "k2-neat-population"),
    "k2-crossover": Neat("K2, `recombination = crossover`", "k2-crossover"),
}
ABLATIONS = {
    "no-model": Neat("The model", "k2", changes={"ascents": 0, "sure_ascents": 0}),
    "no-rivals": Neat("The rivals", "k2", changes={"first_rivals": 0}),
    "no-sizing": Neat("Sizing changes by their effect", "k2", changes={"damping": 1e4}),
    "no-spread": Neat("Spreading children as the parents", "k2", changes={"parent_spread": 0}),
    "no-patience": Neat(
        "The slower center under luck", "k2", changes={"lucky_rate": 1, "lucky_slope": 0}
    ),
}
OURS = WAYS_TO_USE | ABLATIONS
PEERS = {
    "neat": Neat("neat-python 2.0", "neat"),
    "neat-0.92": Neat("neat-python 0.92", "neat-0.92"),
    "cma-linear": Cma("pycma, linear", 0),
    "cma-linear-50": Cma("pycma at 50, linear", 0, 50),
    "cma-hidden": Cma("pycma, 8 hidden", 8),
    "cma-hidden-50": Cma("pycma at 50, 8 hidden", 8, 50),
    "ars": Ars("Augmented random search"),
}
SEARCHES = OURS | PEERS

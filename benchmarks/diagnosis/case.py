"""One run of a suite task that has been made healthy, and then perhaps given one fault."""

from __future__ import annotations

import dataclasses
import functools
import math
import statistics
from typing import Any, NamedTuple

import neat
import numpy as np

import neat_k2
from benchmarks.contestants import BASE_CONFIG
from benchmarks.suite import styles
from benchmarks.suite.held_out import HELD_OUT
from benchmarks.suite.task import Fit, Task
from benchmarks.suite.tuning import TUNING
from neat_k2.encoding.genes import Floats
from neat_k2.network.functions import IDENTITY
from neat_k2.network.program import END, Program

POPULATION = 50
EPISODES = (100, 101)  # the same in every evaluation, so that a healthy run has no luck
KINDS = {"stock": neat.DefaultGenome, "adaptive": neat_k2.AdaptiveGenome, "K2": neat_k2.K2Genome}


@dataclasses.dataclass(frozen=True)
class Case:
    """The defaults are healthy. Sizes of fitness are in units of the task's `Scale`."""

    task: str
    kind: str
    seed: int
    generations: int
    keys: tuple[tuple[str, Any], ...] = ()
    """Changes to the config."""
    input_size: float = 1.0
    noise: float = 0.0
    all_or_nothing: bool = False
    """Whether fitness only says if the goal was reached."""
    cost_of_acting: float = 0.0
    """Charged for how much a network's action varies."""
    failure: float | None = None
    """What a network gets for a score that is no better than the founders' median."""
    ceiling: float = math.inf
    threshold: float = math.inf


class Scale(NamedTuple):
    """A task's scores: 0 is the founders' median, and 1 is within reach of a healthy stock run."""

    zero: float = 0.0
    unit: float = 1.0


class Result(NamedTuple):
    records: list[neat_k2.GenerationRecord]
    config: Any
    score: float
    """The true score of the genome that `run` returned."""


@functools.cache
def scale_of(task: str, generations: int) -> Scale:
    cases = [Case(task, "stock", -seed, generations) for seed in (1, 2, 3)]
    results = [_evolve(case, Scale()) for case in cases]
    zero = statistics.median(result.records[0].median_fitness for result in results)
    return Scale(zero, 0.97 * (max(result.score for result in results) - zero))


@functools.cache
def run(case: Case) -> Result:
    return _evolve(case, scale_of(case.task, case.generations))


def _evolve(case: Case, scale: Scale) -> Result:
    task, rows = _task(case.task)
    spread = np.where(rows.std(axis=0) > 0, rows.std(axis=0), 1.0)
    # Healthy inputs are centered. Large ones are also off center, as pixels are.
    gain = case.input_size / spread / 2
    shift = -gain * rows.mean(axis=0) + (case.input_size > 1) * case.input_size
    shown = rows[:: max(len(rows) // 32, 1)] * gain + shift
    episodes = EPISODES[:1] if isinstance(task, Fit) else EPISODES
    luck = np.random.default_rng(abs(case.seed))

    def true_score(network: neat_k2.Network) -> float:
        program, scores = _behind_sensors(network.program, gain, shift), []
        for episode in episodes:
            if network.input_log is None:
                scores.append(task.score(program, episode))
            else:
                score, seen = task.watch(program, episode)
                network.input_log.add_rows(seen * gain + shift)
                scores.append(score)
        return min((statistics.fmean(scores) - scale.zero) / scale.unit, case.ceiling)

    def evaluate(genomes: list[tuple[int, Any]], config: Any) -> None:
        for _, genome in genomes:
            network = neat_k2.Network.create(genome, config)
            fitness = true_score(network)
            if case.all_or_nothing:
                fitness = float(fitness >= 1.0)
            if case.cost_of_acting:
                outputs = network.activate_batch(shown)
                pressed = outputs.argmax(axis=1)[:, None] == np.arange(task.num_outputs)
                actions = pressed if task.num_outputs > 1 else outputs
                fitness -= case.cost_of_acting * float(actions.std(axis=0).mean())
            if case.failure is not None and fitness <= 0.1:
                fitness = case.failure
            genome.fitness = fitness + case.noise * luck.normal()

    keys = {"num_inputs": task.num_inputs, "num_outputs": task.num_outputs, "seed": case.seed}
    keys |= {} if isinstance(task, Fit) else styles.TUTORIAL
    keys |= {"pop_size": POPULATION, "fitness_threshold": case.threshold, **dict(case.keys)}
    config = neat_k2.load_config(BASE_CONFIG, KINDS[case.kind], **keys)
    population, reporter = neat.Population(config), neat_k2.EvolutionReporter(quiet=True)
    population.add_reporter(reporter)
    winner = population.run(evaluate, case.generations)
    return Result(reporter.history, config, true_score(neat_k2.Network.create(winner, config)))


@functools.cache
def _task(name: str) -> tuple[Task, Floats]:
    """The task, and the raw inputs that it shows to some networks that act at random."""
    task, random = (TUNING | HELD_OUT)[name](), np.random.default_rng(0)
    inputs, outputs = task.num_inputs, task.num_outputs
    ends = [((inputs + 1) * (output + 1), IDENTITY) for output in range(outputs)]
    wiring = np.array(ends, np.uint32), np.tile(np.arange(inputs + 1, dtype=np.uint32), outputs)
    programs = [Program(*wiring, random.normal(size=len(wiring[1]))) for _ in range(40)]
    return task, np.concatenate([task.inputs_seen(p, 100 + n) for n, p in enumerate(programs)])


def _behind_sensors(program: Program, gain: Floats, shift: Floats) -> Program:
    """The same network, after operations that scale and shift each input."""
    count = len(gain)
    first = np.column_stack((2 * np.arange(1, count + 1), np.full(count, IDENTITY)))
    operations = np.concatenate((first, program.operations)).astype(np.uint32)
    operations[count:, END] += 2 * count
    old = program.sources
    moved = np.where(old == count, old, old + count + (old < count))
    sources = np.concatenate((np.column_stack((np.arange(count), [count] * count)).ravel(), moved))
    weights = np.concatenate((np.column_stack((gain, shift)).ravel(), program.weights))
    return Program(operations, sources.astype(np.uint32), weights)

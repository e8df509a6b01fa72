"""Noisy XOR with its usual threshold of 3.9, which luck alone reaches in the first generation."""

from __future__ import annotations

import statistics

import neat_k2
from benchmarks.contestants import CONTESTANTS
from benchmarks.suite.fits import NoisyXor
from benchmarks.timing import Line

SOUND = 3.7
SEEDS, GENERATIONS, TARGET = 20, 100, 18


def measure(quick: bool) -> list[Line]:
    seeds, generations = (1, 2) if quick else (SEEDS, GENERATIONS)
    lines = []
    for name in ("k2", "k2-neat-population", "neat"):
        runs = [_run(name, seed, generations) for seed in range(seeds)]
        truths, claims, evaluations = zip(*runs, strict=True)
        sound = sum(truth > SOUND for truth in truths)
        line = {
            "search": CONTESTANTS[name].title,
            f"winners truly over {SOUND}": f"{sound} of {seeds}",
            "true score": statistics.median(truths),
            "its `fitness`": statistics.median(claims),
            "evaluations": float(statistics.median(evaluations)),
        }
        lines.append(line | {"target": TARGET, "met": sound >= TARGET} if name == "k2" else line)
    return lines


def _run(name: str, seed: int, generations: int) -> tuple[float, float, int]:
    task, sizes = NoisyXor(seed), []

    def evaluate(genomes, config) -> None:
        sizes.append(len(genomes))
        task.evaluate(genomes, config)

    population = CONTESTANTS[name].population({**task.settings, "fitness_threshold": 3.9}, seed)
    winner = population.run(evaluate, generations)
    program = neat_k2.Network.create(winner, population.config).program
    return task.fresh_score(program), winner.fitness, sum(sizes)

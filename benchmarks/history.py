"""Record a million genomes: the recorder's memory, the file's size, and how soon it answers."""

from __future__ import annotations

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
from tqdm import tqdm

import neat_k2
from benchmarks.contestants import CONTESTANTS
from benchmarks.timing import Line, duration

XOR = (((0.0, 0.0), 0.0), ((0.0, 1.0), 1.0), ((1.0, 0.0), 1.0), ((1.0, 1.0), 0.0))
POPULATION = 500
SPECIES = 6
# Weights past these cost fitness, which keeps the genomes XOR-sized long after XOR is solved.
FREE_WEIGHTS = 24
GROWTH_MEGABYTES = 10
INSTANT_SECONDS = 0.1


def build_run(path: Path, genomes: int = 1_000_000, contestant: str = "k2") -> list[int]:
    """Evolve on XOR until so many genomes are recorded; returns the memory at each generation."""
    size = min(POPULATION, genomes // 20)
    settings = {"num_inputs": 2, "num_outputs": 1, "pop_size": size, "no_fitness_termination": True}
    population = CONTESTANTS[contestant].population(settings, seed=0)
    ancestors, memory = population.reproduction.ancestors, []

    def evaluate(members: list[tuple[int, Any]], config: Any) -> None:
        # neat-python keeps every genome's parents; that growth is not the recorder's.
        for key in ancestors.keys() - population.population.keys():
            del ancestors[key]
        for _, genome in members:
            activate = neat_k2.Network.create(genome, config).activate
            error = sum((activate(row)[0] - wanted) ** 2 for row, wanted in XOR)
            genome.fitness = 4 - error - 0.01 * max(0, genome.size()[1] - FREE_WEIGHTS)
        # Speciation would take most of the time if the species were left to multiply.
        crowded = len(population.species.species) > SPECIES
        config.species_set_config.compatibility_threshold *= 1.05 if crowded else 0.99
        memory.append(psutil.Process().memory_info().rss)
        progress.update(max(population.population) - progress.n)

    neat_k2.record(population, path, node_names={-1: "a", -2: "b", 0: "a xor b"})
    with tqdm(total=genomes, unit="genome", disable=None, leave=False) as progress:
        while max(population.population) < genomes + size:
            population.run(evaluate, max(1, (genomes - max(population.population)) // size))
    return memory


def measure(quick: bool) -> list[Line]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "million.k2run")
        return lines(path, build_run(path, 400 if quick else 1_000_000))


def lines(path: Path, memory: list[int]) -> list[Line]:
    with neat_k2.open_run(path) as run:
        count, records = run.genome_count, run.generations
        newest = max(run.members(records[-1].generation))
    weights = statistics.mean(record.mean_weights for record in records)
    early, late = memory[len(memory) // 10] / 1e6, memory[-1] / 1e6
    each = path.stat().st_size / count
    ancestors = _timed(path, lambda run: run.infos(run.ancestors(newest, 10)))
    return [
        {
            "work": f"The process's memory, a tenth of the way and after {count:,} K2 genomes",
            "figure": f"{early:.0f} MB and {late:.0f} MB",
            "target": f"grows ≤ {GROWTH_MEGABYTES} MB",
            "met": late - early <= GROWTH_MEGABYTES,
        },
        {
            "work": f"The file, for each genome ({weights:.0f} weights on average)",
            "figure": f"{each:.0f} bytes",
            "target": "< 1,000 bytes",
            "met": each < 1000,
        },
        {
            "work": "Open it and read 10 generations of a genome's ancestors",
            "figure": duration(ancestors),
            "target": f"≤ {duration([INSTANT_SECONDS])}",
            "met": statistics.median(ancestors) <= INSTANT_SECONDS,
        },
        {
            "work": f"Open it and read {len(records):,} generations' measures and a main line",
            "figure": duration(_timed(path, lambda run: (run.generations, run.main_line(newest)))),
            "met": None,
        },
    ]


def _timed(path: Path, query: Callable[[neat_k2.Run], object]) -> list[float]:
    samples = []
    for _ in range(5):
        started = time.process_time()
        with neat_k2.open_run(path) as run:
            query(run)
        samples.append(time.process_time() - started)
    return samples


if __name__ == "__main__":  # python -m benchmarks.history FILE keeps the file, to explore
    print(*lines(Path(sys.argv[1]), build_run(Path(sys.argv[1]))), sep="\n")

"""Small real runs for the heredity and evolution pictures, each made once in a test session."""

import functools
import itertools
import math
import tempfile
from pathlib import Path

import neat

import neat_k2
from tests.history import support

KINDS = {
    "stock": (neat.DefaultGenome, {"compatibility_threshold": 2.0}),
    "k2": (neat_k2.K2Genome, {}),
    "panmictic": (
        neat_k2.AdaptiveGenome,
        {
            "reproduction": neat_k2.K2Reproduction,
            "recombination": "panmictic",
            "survival_threshold": 0.6,
            "compatibility_threshold": 100,
            "num_inputs": 6,
            "num_outputs": 4,
        },
    ),
}
_FOLDER = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)


def total_weight(genomes, config):
    """A fitness that keeps rising, and needs no network."""
    for _, genome in genomes:
        if hasattr(genome, "genes"):
            genome.fitness = float(genome.genes.table[:, 3].sum())
        else:
            genome.fitness = float(sum(gene.weight for gene in genome.connections.values()))


def all_zero(genomes, config):
    for _, genome in genomes:
        genome.fitness = 0.0


def fading():
    """Every genome does worse each time that it is evaluated, so the best is a founder."""
    generations = itertools.count()

    def evaluate(genomes, config):
        loss = 100 * next(generations)
        for key, genome in genomes:
            genome.fitness = 999.0 - key - loss

    return evaluate


def noisy_run(path):
    """Its best genome is 1, whose fitness falls from 998 to 898."""
    return record_run(path, 2, fitness=fading(), compatibility_threshold=99, elitism=2)


def unruly(genomes, config):
    """Some fitnesses are NaN, infinite or nearly the largest float."""
    total_weight(genomes, config)
    for key, genome in genomes:
        genome.fitness = {3: math.nan, 5: -math.inf, 7: -1.7e308}.get(key % 10, genome.fitness)


def new_population(kind="stock", **keys):
    genome, settings = KINDS[kind]
    return support.new_population(genome, **{"pop_size": 30} | settings | keys)


def record_run(path, generations, kind="stock", fitness=total_weight, names=None, **keys):
    population = new_population(kind, **keys)
    with neat_k2.record(population, path, node_names=names):
        population.run(fitness, generations)
    return path


def run_file(kind="stock"):
    return _run_file(kind)


@functools.cache
def _run_file(kind):
    return record_run(Path(_FOLDER.name, f"{kind}.k2run"), 40 if kind == "stock" else 16, kind)

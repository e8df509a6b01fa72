"""Past each stated limit, a request is refused before it can fill a small machine's memory."""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import neat
import numpy as np
import pytest

import neat_k2
from neat_k2.errors import ConfigError, LimitError
from tests.support import ROOT, make_config

MEMORY = 2 * 2**30


def tower(config, depth):
    """A few hundred weights that stand for a dense matrix of 4^depth rows."""
    nodes = {node: np.full((4, 4), float(node == depth)) for node in range(1, depth + 1)}
    links = [
        (n, n + 1, cell, random.uniform(0.5, 1.5)) for n in range(1, depth) for cell in range(16)
    ]
    return neat_k2.K2Genome.from_genes(nodes, links, config)


def try_the_limits(folder):
    for keys in (
        {"k": 2**40},
        {"max_depth": 10**6},
        {"num_inputs": 2**18 + 1},
        {"num_outputs": 10**12},
        {"num_hidden": 10**6},
        {"dimensions": 10**6},
        {"input_shape": (10**6, 10**6)},
    ):
        with pytest.raises(ConfigError, match=next(iter(keys))):
            make_config(**keys)

    config = make_config(k=4, feed_forward=False)
    with pytest.raises(LimitError, match="31 deep"):
        tower(config, 31)
    neat_k2.save_genome(tower(config, 30), config, folder / "tower.json")
    genome, _ = neat_k2.load_genome(folder / "tower.json")
    for network in (neat_k2.Network, neat.nn.RecurrentNetwork):
        with pytest.raises(LimitError, match="neurons"):
            network.create(genome, config)
    with pytest.raises(LimitError, match="rows"):
        genome.adjacency()

    population = neat.Population(make_config(k=4, feed_forward=False, pop_size=1))
    population.population[1].genes = genome.genes
    population.add_reporter(reporter := neat_k2.EvolutionReporter(quiet=True))
    population.run(lambda genomes, _: setattr(genomes[0][1], "fitness", 9.0), 1)
    assert reporter.history[0].dead_share == 1

    # These work on the genes, and so need no limit.
    assert 0 < neat_k2.diversity([genome, tower(config, 30)], config) < np.inf
    picture = neat_k2.draw.save(neat_k2.draw.adjacency(genome, config), folder / "tower.png")
    assert picture.stat().st_size < 10**6


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_input_past_the_limits_is_refused_under_a_memory_cap():
    command = [sys.executable, "-m", __name__]
    # Each BLAS thread reserves address space that it never uses.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "refused\n"), done.stderr


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    with tempfile.TemporaryDirectory() as scratch:
        try_the_limits(Path(scratch))
    print("refused")

"""Balance two poles on one cart for 100,000 steps, and keep the run's whole history.

The task steps all 150 networks in one call, with `neat_k2.NetworkGroup`.
"""

import sys
from pathlib import Path

from tasks.double_pole import DoublePole

import neat_k2

INPUTS = ["cart", "long pole", "short pole", "cart speed", "long pole speed", "short pole speed"]


def main(generations=200):
    config = neat_k2.load_config(Path(__file__).with_suffix(".ini"))
    population = neat_k2.Population(config)
    population.add_reporter(neat_k2.EvolutionReporter())
    names = dict(zip(config.genome_config.input_keys, INPUTS, strict=True)) | {0: "force"}
    neat_k2.record(population, "double_pole.k2run", node_names=names)
    winner = population.run(DoublePole().evaluate, generations)

    print(f"The best network balanced for {winner.fitness:,.0f} steps.")
    print("See where it came from: neat-k2 view double_pole.k2run")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

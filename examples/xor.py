"""XOR as a neat-python user would write it. Only the line that loads the config is new."""

import sys
from pathlib import Path

import neat

import neat_k2

CASES = [((0, 0), 0), ((0, 1), 1), ((1, 0), 1), ((1, 1), 0)]


def eval_genomes(genomes, config):
    for _, genome in genomes:
        net = neat.nn.FeedForwardNetwork.create(genome, config)
        genome.fitness = 4 - sum((net.activate(bits)[0] - wanted) ** 2 for bits, wanted in CASES)


def main(generations=300):
    config = neat_k2.load_config(Path(__file__).with_suffix(".ini"))  # was neat.Config(...)
    population = neat.Population(config)
    population.add_reporter(neat.StdOutReporter(False))
    winner = population.run(eval_genomes, generations)

    print(winner)
    net = neat.nn.FeedForwardNetwork.create(winner, config)
    for bits, wanted in CASES:
        print(f"{bits} gives {net.activate(bits)[0]:.2f}, and should give {wanted}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

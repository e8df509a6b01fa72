"""Evolve a classifier of 8 × 8 handwritten digits. Needs `pip install scikit-learn`.

The task runs each network on all 600 training images in one call, with `activate_batch`.
"""

import sys
from pathlib import Path

import neat
from tasks.digits import Digits

import neat_k2


def main(generations=300):
    config = neat_k2.load_config(Path(__file__).with_suffix(".ini"))
    population = neat.Population(config)
    population.add_reporter(neat_k2.EvolutionReporter())
    task = Digits()
    winner = population.run(task.evaluate, generations)

    accuracy = task.report(winner, config)["test accuracy"]
    print(f"{accuracy:.1%} of {len(task.fresh):,} unseen digits are named correctly.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

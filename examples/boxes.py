"""Evolve a network that finds a box in an 11 × 11 image, then run it on much larger images."""

import sys
from pathlib import Path

import neat
from tasks.boxes import Boxes

import neat_k2

CONFIG = Path(__file__).with_suffix(".ini")


def main(generations=250):
    population = neat.Population(neat_k2.load_config(CONFIG))
    population.add_reporter(neat_k2.EvolutionReporter())
    winner = population.run(Boxes().evaluate, generations)

    # The genes describe regions of space, not pixels: another config lays them out more finely.
    for scale in (1, 2, 4):
        task = Boxes(scale=scale)
        config = neat_k2.load_config(CONFIG, **task.settings)
        error = task.report(winner, config)["cells off"]
        print(f"{task.settings['num_inputs']:,} pixels: {error:.2f} cells off on fresh cases")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

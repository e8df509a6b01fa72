"""Evolve a player that catches a falling ball, from 84 × 84 raw pixels on a textured wall.

The pixels go in as they are, from 0 to 255. The config only says what shape they have.
"""

import sys
from pathlib import Path

from tasks.catch import FRESH_GAMES, Catch

import neat_k2


def main(generations=60):
    config = neat_k2.load_config(Path(__file__).with_suffix(".ini"))
    population = neat_k2.Population(config)
    population.add_reporter(neat_k2.EvolutionReporter())
    task = Catch()
    winner = population.run(task.evaluate, generations)
    print(f"It catches {task.report(winner, config)['right']:.0%} of {FRESH_GAMES} fresh balls.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

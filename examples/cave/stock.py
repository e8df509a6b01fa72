"""Where the story starts: a plain neat-python script, which leaves a checkpoint."""

import sys
from pathlib import Path

import game
import neat


def eval_genomes(genomes, config):
    for _, genome in genomes:
        genome.fitness = game.fly(neat.nn.FeedForwardNetwork.create(genome, config))


def main(generations=10):
    parts = neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
    config = neat.Config(neat.DefaultGenome, *parts, Path(__file__).with_name("config.ini"))
    population = neat.Population(config)
    winner = population.run(eval_genomes, generations)
    checkpointer = neat.Checkpointer(None, filename_prefix="neat-checkpoint-")
    checkpointer.save_checkpoint(config, population.population, population.species, generations)
    print(f"The best flight so far was {winner.fitness:,} pixels.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

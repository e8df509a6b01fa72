"""From the checkpoint of stock.py to pilot.js, which index.html plays. See docs/whole-way.md."""

import sys
from pathlib import Path
from statistics import mean

import game

import neat_k2


def eval_genomes(genomes, config):
    for _, genome in genomes:
        genome.fitness = game.fly(neat_k2.Network.create(genome, config))


def fresh_score(genome, config):
    return mean(game.fly(neat_k2.Network.create(genome, config)) for _ in range(100))


def main(checkpoint="neat-checkpoint-10", generations=60):
    config = neat_k2.load_config(Path(__file__).with_name("config.ini"))
    population = neat_k2.restore_checkpoint(checkpoint, config)
    population.add_reporter(neat_k2.EvolutionReporter())
    with neat_k2.record(population, "cave.k2run", node_names=game.NAMES):
        winner = population.run(eval_genomes, int(generations))
    print(f"The winner should fly {winner.fitness:,.0f} pixels.")
    print(f"In 100 new caves it flies {fresh_score(winner, config):,.0f}.")

    with neat_k2.open_run("cave.k2run") as run:
        pilot = neat_k2.simplify(winner, config, run.inputs)
    print(f"{len(winner.connections)} connections became {len(pilot.connections)}.")
    print(f"The simpler pilot flies {fresh_score(pilot, config):,.0f}.")

    neat_k2.save_genome(pilot, config, "pilot.json")
    neat_k2.export_network(pilot, config, "pilot.js", node_names=game.NAMES)


if __name__ == "__main__":
    main(*sys.argv[1:])

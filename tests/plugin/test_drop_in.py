"""neat-python's own tools, unchanged, on K2 genomes."""

import json
import pickle
import subprocess
import sys

import neat
import pytest

from neat_k2 import K2Genome, host
from tests.support import ROOT, XOR_CASES, checkpoint_before, eval_xor, make_config

SPAWNED_RUN = """
import json, multiprocessing, pickle, sys, neat
from tests.support import XOR_CASES, xor_fitness

multiprocessing.set_start_method("spawn")
with open(sys.argv[1], "rb") as file:
    config, winner = pickle.load(file)
net = neat.nn.FeedForwardNetwork.create(winner, config)
evaluator = neat.ParallelEvaluator(1, xor_fitness)
best = neat.Population(config).run(evaluator.evaluate, 3)
print(json.dumps([[net.activate(x) for x, _ in XOR_CASES], best.key, best.fitness]))
"""


def endless_config(**keys):
    return make_config(pop_size=60, fitness_threshold=5, **keys)


def genes_of(population):
    return {key: genome.genes.table.tolist() for key, genome in population.population.items()}


def test_the_stock_reporters_work(capsys):
    population = neat.Population(endless_config())
    statistics = neat.StatisticsReporter()
    population.add_reporter(statistics)
    population.add_reporter(neat.StdOutReporter(True))
    winner = population.run(eval_xor, 3)
    assert f"size: {winner.size()}" in capsys.readouterr().out
    assert statistics.best_genome().genes.table.tolist() == winner.genes.table.tolist()
    assert [sum(sizes) for sizes in statistics.get_species_sizes()] == [60] * 3


def test_the_stock_checkpointer_restores_the_genomes_and_the_run_goes_on(tmp_path):
    population = neat.Population(endless_config())
    population.add_reporter(neat.Checkpointer(1, filename_prefix=str(tmp_path / "at-")))
    population.run(eval_xor, 1)
    evaluated = genes_of(population)
    best = population.run(eval_xor, 1)
    restored = neat.Checkpointer.restore_checkpoint(checkpoint_before(2, tmp_path / "at-"))
    assert genes_of(restored) == (evaluated if host.SAVES_EVALUATED else genes_of(population))
    assert restored.run(eval_xor, 2).fitness >= best.fitness


@pytest.mark.parametrize("reset", [True, False])
def test_extinction(reset):
    config = endless_config(
        max_stagnation=0, species_elitism=0, reset_on_extinction=reset, recombination="crossover"
    )
    population = neat.Population(config)
    if reset:
        population.run(eval_xor, 2)
        assert list(population.population) == list(range(121, 181))
        assert {type(genome) for genome in population.population.values()} == {K2Genome}
    else:
        with pytest.raises(neat.CompleteExtinctionException):
            population.run(eval_xor, 2)


def test_one_seed_gives_one_run():
    def run(seed):
        population = neat.Population(endless_config(seed=seed))
        population.run(eval_xor, 3)
        return genes_of(population)

    assert run(1) == run(1) != run(2)


def test_a_new_process_runs_the_pickled_winner_and_repeats_the_run_in_parallel(tmp_path):
    config = endless_config(seed=1)
    winner = neat.Population(config).run(eval_xor, 3)
    (tmp_path / "saved").write_bytes(pickle.dumps((config, winner)))
    command = [sys.executable, "-c", SPAWNED_RUN, tmp_path / "saved"]
    output = subprocess.check_output(command, cwd=ROOT, text=True, timeout=120)
    net = neat.nn.FeedForwardNetwork.create(winner, config)
    outputs = [net.activate(inputs) for inputs, _ in XOR_CASES]
    assert json.loads(output) == [outputs, winner.key, winner.fitness]

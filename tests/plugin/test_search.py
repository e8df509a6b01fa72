"""The defaults solve tasks, with budgets many times what a run needs."""

import neat
import pytest

from examples.tasks.mirror import Mirror
from tests.support import eval_xor, make_config


@pytest.mark.parametrize("seed", range(20))
def test_xor_is_solved_from_a_stock_config_and_fitness_function(seed):
    population = neat.Population(make_config(seed=seed))
    assert population.run(eval_xor, 100).fitness >= 3.9
    assert len(population.species.species) <= 15


def test_mirroring_256_bits_is_solved_and_holds_on_fresh_rows():
    task = Mirror(bits=256)
    config = make_config(seed=0, **task.settings)
    winner = neat.Population(config).run(task.evaluate, 200)
    assert winner.fitness >= 0.97
    assert task.report(winner, config)["fresh error"] < 0.05
    assert winner.size()[1] < 10_000  # of 65,536 connections

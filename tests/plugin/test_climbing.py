"""The strategy for designed genomes, through `neat.Population`."""

import neat
import numpy as np
import pytest

import neat_k2
from neat_k2 import Network
from neat_k2.encoding.design import Model
from neat_k2.encoding.design.parts import Dense
from tests.support import checkpoint_before, make_config

ROWS = np.random.default_rng(0).normal(size=(60, 70))
WANTED = 1 / (1 + np.exp(-ROWS[:, :2] + ROWS[:, 40:42]))
FROZEN = dict.fromkeys(
    ["conn_add_prob", "conn_delete_prob", "node_add_prob", "node_delete_prob"], 0
)
NO_REMOVAL = {"conn_delete_prob": 0, "node_delete_prob": 0}


def config_of(**keys):
    usual = {"num_inputs": 70, "num_outputs": 2, "pop_size": 40, "fitness_threshold": 1, "seed": 0}
    return make_config(**usual | keys)


def evaluator(rows=ROWS, sign=1):
    def evaluate(genomes, config):
        for _, genome in genomes:
            errors = Network.create(genome, config).activate_batch(rows) - WANTED
            genome.fitness = -sign * float(np.mean(errors**2))

    return evaluate


def tables(population):
    return {key: genome.genes.table.tolist() for key, genome in population.population.items()}


@pytest.mark.parametrize("units", [1, 255, 10 ** np.linspace(-0.5, 4, 70)])
def test_inputs_of_any_size_are_learnt(units):
    winner = neat.Population(config_of(**FROZEN)).run(evaluator((ROWS + 2) * units), 40)
    assert -winner.fitness < WANTED.var() / 2


@pytest.mark.parametrize(
    "keys",
    [
        {"pop_size": 3, "elitism": 1},
        {"pop_size": 8},
        {"feed_forward": False, "num_hidden": 3},
        {"initial_connection": "unconnected"},
        {"initial_connection": "partial_direct 0.3", "input_shape": (7, 10)},
        {
            "activation_default": "random",
            "activation_options": "exp inv relu",
            "activation_mutate_rate": 0.3,
        },
        {"bias_min_value": 0, "bias_max_value": 0, "weight_max_value": 0.01, "max_depth": 6},
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_any_config_runs_and_keeps_to_its_limits(keys):
    population = neat.Population(config := config_of(**keys))
    population.run(evaluator(), 6)
    settings = config.genome_config
    assert len(population.population) == config.pop_size
    for genome in population.population.values():
        model = Model.read(genome.genes, settings.substrate)
        assert model.weights[~model.design.is_bias].max(initial=0) <= settings.weight_max_value
        assert model.weights[model.design.is_bias].max() <= settings.bias_max_value
        assert genome.depth <= (settings.max_depth or 15)
    assert any(genome.connections for genome in population.population.values())


def test_a_center_lies_toward_its_parents_by_their_shares():
    population = neat.Population(config := config_of(**FROZEN))
    population.run(evaluator(), 2)
    before = dict(population.population)
    population.run(evaluator(), 1)
    old, new = (
        each[sorted(each)[config.reproduction_config.elitism]]
        for each in (before, population.population)
    )
    shares = population.reproduction.shares[new.key]
    assert sum(shares.values()) == pytest.approx(1)

    def weights(genome):
        return Model.read(genome.genes, genome.substrate)[(Dense(),)].ravel()

    blend = sum(share * weights(before[key]) for key, share in shares.items())
    assert np.corrcoef(blend - weights(old), weights(new) - weights(old))[0, 1] > 0.999


def test_a_restored_run_goes_on_as_the_first_did(tmp_path):
    population = neat.Population(config_of())
    population.add_reporter(neat.Checkpointer(1, filename_prefix=str(tmp_path / "at-")))
    population.run(evaluator(), 5)
    restored = neat_k2.restore_checkpoint(checkpoint_before(3, tmp_path / "at-"))
    restored.run(evaluator(), 2)
    assert tables(restored) == tables(population)


def test_fitness_that_is_flat_or_not_a_number_leaves_the_weights_finite():
    def evaluate(genomes, config):
        for key, genome in genomes:
            Network.create(genome, config).activate([np.inf if key % 2 else 0.0] * 70)
            genome.fitness = [0.0, 0.0, np.nan, -np.inf, -1e300][key % 5]

    population = neat.Population(config_of())
    population.run(evaluate, 8)
    assert all(np.isfinite(g.genes.table).all() for g in population.population.values())


def test_the_last_digits_of_a_fitness_earn_no_new_parts():
    def heads_after(scale):
        population, ordinary = (
            neat.Population(config_of(fitness_threshold=2, **NO_REMOVAL)),
            evaluator(),
        )

        def evaluate(genomes, config):
            ordinary(genomes, config)
            for _, genome in genomes:
                genome.fitness *= scale if population.generation > 1 else 1

        population.run(evaluate, 3)
        before = head_count(population)
        population.run(evaluate, 30)
        return head_count(population) - before

    def head_count(population):
        center = min(key for key, each in population.population.items() if each.fitness is None)
        genome = population.population[center]
        return len(Model.read(genome.genes, genome.substrate).design.heads)

    assert heads_after(1e-9) == 0 < heads_after(1)

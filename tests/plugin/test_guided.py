"""Guided breeding, the default for small K2 networks."""

import math
import random

import neat
import numpy as np
import pytest

from neat_k2 import K2Genome, Network, Population
from neat_k2.encoding.genes import WEIGHT
from neat_k2.plugin.breeding.guided.builder import Builder, Center
from neat_k2.plugin.breeding.guided.inputs import Inputs
from neat_k2.plugin.breeding.guided.model import GENERATION_VARIANCE, FitnessModel, _utilities
from neat_k2.plugin.breeding.guided.tuning import GuidedTuning
from neat_k2.plugin.breeding.guided.wiring import Wiring
from neat_k2.plugin.breeding.vectors import weights_of, with_weights
from tests.support import eval_xor, make_config, xor_fitness

ROWS = np.random.default_rng(0).normal(size=(40, 3))
LABELS = (ROWS @ [1.0, -1.0, 0.5] > 0)[:, None]


def config_of(**keys):
    return make_config(**{"pop_size": 30, "seed": 1, "no_fitness_termination": True} | keys)


def fitting(rows, targets):
    def evaluate(genomes, config):
        for _, genome in genomes:
            outputs = Network.create(genome, config).activate_batch(rows)
            genome.fitness = -float(np.mean((outputs - targets) ** 2))

    return evaluate


def hidden_counts(population):
    outputs = population.config.genome_config.num_outputs
    return {len(genome.nodes) - outputs for genome in population.population.values()}


@pytest.mark.parametrize("feed_forward", [True, False])
def test_sums_are_what_the_outputs_activate(feed_forward):
    keys = {"activation_default": "tanh", "activation_options": "tanh"}
    config = config_of(num_inputs=3, num_outputs=2, feed_forward=feed_forward, **keys)
    for genome in list(neat.Population(config).population.values())[:8]:
        sums = Wiring(genome).sums(weights_of(genome), ROWS).reshape(-1, 2)
        assert np.tanh(2.5 * sums) == pytest.approx(
            Network.create(genome, config).activate_batch(ROWS)
        )


def test_the_model_is_plain_gaussian_process_regression():
    rng = np.random.default_rng(1)
    points, ages = rng.normal(size=(50, 4)), np.arange(50) % 2
    merits = -np.sum((points - 0.3) ** 2, axis=1)
    model, probes = FitnessModel(points, merits, ages, 0.06, 1.5), rng.normal(size=(5, 4))

    def likeness(rows):
        return np.exp(-np.sum((rows[:, None] - points) ** 2, axis=2) / model._width)

    covariance = likeness(points) + 1 + GENERATION_VARIANCE * (ages[:, None] == ages)
    alphas = np.linalg.solve(covariance + model.noise * np.eye(50), _utilities(merits))
    assert model.predict(probes) == pytest.approx(likeness(probes) @ alphas)
    nudged = model.predict(probes[0] + 1e-6 * np.eye(4)) - model.predict(probes[:1])
    assert model.slope(probes[0]) == pytest.approx(nudged / 1e-6, abs=1e-4)
    shuffled = FitnessModel(points, rng.permutation(merits), 0 * ages, 0.06, 1.5)
    assert model.noise <= 0.25 < shuffled.noise


def test_new_neurons_change_nothing_and_are_pruned_while_idle():
    config, rng, inputs = config_of(num_inputs=3), np.random.default_rng(0), Inputs(3)
    inputs.add(ROWS * 100 + 50)
    builder = Builder(config.genome_config, inputs, GuidedTuning())
    genome = min(neat.Population(config).population.values(), key=lambda each: each.size())
    before = Center(Wiring(genome), weights_of(genome))
    grown = builder.grow(before, 3, 0.0, rng)
    child = with_weights(grown.wiring.model, 1, grown.weights, np.ones(len(grown.weights)))
    assert len(child.nodes) == len(genome.nodes) + 3
    assert grown.wiring.sums(grown.weights, ROWS) == pytest.approx(
        before.wiring.sums(before.weights, ROWS)
    )
    assert builder.prune(grown, ROWS, 1e-9).weights == pytest.approx(before.weights)


@pytest.mark.parametrize(
    ("scales", "offsets"), [(1, 0), (1000, 5000), (1e-4, 0), ([0.1, 300, 5], [2, 700, 0])]
)
def test_raw_inputs_need_no_scaling(scales, offsets):
    population = neat.Population(config_of(num_inputs=3))
    assert population.run(fitting(ROWS * scales + offsets, LABELS), 40).fitness > -0.08


def test_outputs_can_be_large():
    keys = {"activation_default": "identity", "activation_options": "identity"}
    targets = ROWS @ [[20.0], [-15.0], [10.0]] + 25
    winner = neat.Population(config_of(num_inputs=3, **keys)).run(fitting(ROWS, targets), 50)
    assert -winner.fitness < 0.01 * targets.var()


def test_a_sample_stands_in_for_inputs_that_cannot_be_seen():
    raw = ROWS * 1000

    def elsewhere(genomes, config):
        fitting(raw, LABELS)(genomes, unwatched)

    unwatched = config_of(num_inputs=3)
    assert Population(config_of(num_inputs=3), inputs=raw).run(elsewhere, 40).fitness > -0.08
    blind = Population(config_of(num_inputs=3))
    blind.run(elsewhere, 2)
    assert max(map(len, blind.reproduction.shares.values())) == 2  # plain crossover


def test_shares_name_the_best_of_the_last_generation():
    population = neat.Population(config_of(elitism=1, compatibility_threshold=99, node_add_prob=0))
    population.run(eval_xor, 1)
    before = {key: genome for key, genome in population.population.items() if key > 30}
    population.run(eval_xor, 1)
    ranked = sorted(before, key=lambda key: (before[key].fitness, key), reverse=True)
    for key in range(max(before) + 1, max(population.population) + 1):
        shares = population.reproduction.shares[key]
        assert list(shares) == ranked[:6]
        assert sum(shares.values()) == pytest.approx(1)
        assert list(shares.values()) == sorted(shares.values(), reverse=True)


def test_the_configs_limits_hold():
    limits = {"weight_min_value": -1, "bias_min_value": -1}
    limits |= {"weight_max_value": 1, "bias_max_value": 1}
    population = neat.Population(
        config_of(num_hidden=3, node_add_prob=0, node_delete_prob=0, **limits)
    )
    for _ in range(8):
        population.run(eval_xor, 1)
        assert hidden_counts(population) == {3}
        weights = [g.genes.table[:, WEIGHT] for g in population.population.values()]
        assert np.abs(np.concatenate(weights)).max() <= 1


def test_networks_stop_growing_with_the_fitness():
    population = neat.Population(config_of(pop_size=150))
    population.run(eval_xor, 60)
    assert max(hidden_counts(population)) <= 12


def test_a_fitter_migrant_takes_over():
    winner = neat.Population(config_of(pop_size=150)).run(eval_xor, 10)
    population = neat.Population(config_of(seed=2))
    population.run(eval_xor, 1)
    winner.key = 10**6
    population.population[winner.key] = winner
    population.species.speciate(population.config, population.population, 1)

    def favouring(genomes, config):
        for key, genome in genomes:
            genome.fitness = xor_fitness(genome, config) + (key == winner.key)

    population.run(favouring, 1)
    center = min(key for key in population.population if population.population[key].fitness is None)
    assert population.reproduction.ancestors[center] == (winner.key,)
    config = population.config
    assert xor_fitness(population.population[center], config) == pytest.approx(
        xor_fitness(winner, config), abs=1e-4
    )


def test_a_subclass_keeps_its_own_mutation():
    class Counting(K2Genome):
        mutated = 0

        def mutate(self, config):
            Counting.mutated += 1
            super().mutate(config)

    neat.Population(make_config(Counting, pop_size=10, elitism=0)).run(eval_xor, 1)
    assert Counting.mutated == 10


@pytest.mark.parametrize(
    "keys",
    [
        {"pop_size": 2, "elitism": 1},
        {"pop_size": 5, "elitism": 0},
        {"initial_connection": "unconnected", "conn_add_prob": 0, "node_add_prob": 0},
        {"initial_connection": "fs_neat_nohidden", "conn_add_prob": 0},
        {"feed_forward": False, "activation_default": "cube", "activation_options": "cube"},
        {"activation_default": "random", "activation_options": "inv log exp gauss relu"},
        {"max_stagnation": 1, "species_elitism": 0},
    ],
)
@pytest.mark.parametrize("fitness", ["constant", "wild", "outputs"])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_odd_configs_and_fitnesses_breed_finite_genomes(keys, fitness):
    def evaluate(genomes, config):
        for _, genome in genomes:
            output = Network.create(genome, config).activate_batch([[0, 7], [1e6, 7], [3, 7]])[
                -1, 0
            ]
            wild = random.choice([math.nan, math.inf, -math.inf, 1e308, -1e308, 0])
            genome.fitness = {"constant": 1, "wild": wild, "outputs": float(output)}[fitness]

    population = Population(config_of(**{"pop_size": 12} | keys))
    population.run(evaluate, 12)
    for genome in population.population.values():
        genome.genes.check()

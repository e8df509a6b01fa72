"""Guided breeding, the default for small K2 networks."""

import math
import pickle
import random
from collections import Counter

import neat
import numpy as np
import pytest

from neat_k2 import K2Genome, Network, Population, restore_checkpoint
from neat_k2.encoding.genes import WEIGHT
from neat_k2.network.input_log import seen_inputs
from neat_k2.plugin.breeding.guided import Guided
from neat_k2.plugin.breeding.guided.ascent import even_moves
from neat_k2.plugin.breeding.guided.builder import Builder, FlatNetwork
from neat_k2.plugin.breeding.guided.inputs import Inputs
from neat_k2.plugin.breeding.guided.model import FitnessModel, _utilities
from neat_k2.plugin.breeding.guided.progress import Repeats
from neat_k2.plugin.breeding.guided.search import Occasion, Search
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
    model, probes = FitnessModel(points, merits, ages, 0.06, 1.5, 0.03), rng.normal(size=(5, 4))

    def likeness(rows):
        return np.exp(-np.sum((rows[:, None] - points) ** 2, axis=2) / model._width)

    covariance = likeness(points) + 1 + 0.03 * (ages[:, None] == ages)
    alphas = np.linalg.solve(covariance + model.noise * np.eye(50), _utilities(merits))
    assert model.predict(probes) == pytest.approx(likeness(probes) @ alphas)
    nudged = model.predict(probes[0] + 1e-6 * np.eye(4)) - model.predict(probes[:1])
    assert model.slope(probes[0]) == pytest.approx(nudged / 1e-6, abs=1e-4)
    shuffled = FitnessModel(points, rng.permutation(merits), 0 * ages, 0.06, 1.5, 0.03)
    assert model.noise <= 0.25 < shuffled.noise


def test_a_random_mixture_of_the_moves_changes_the_sums_by_about_one():
    config, rng = config_of(num_inputs=3, num_outputs=2), np.random.default_rng(0)
    genome = max(neat.Population(config).population.values(), key=lambda each: each.size())
    wiring, weights = center = FlatNetwork(Wiring(genome), 0.3 * weights_of(genome))
    moves = even_moves(center, np.eye(len(weights)), ROWS, 1.2)
    changes = 1e-3 * rng.normal(size=(2000, len(moves))) @ moves
    effects = wiring.sums(weights + changes, ROWS) - wiring.sums(weights, ROWS)
    assert np.sqrt(np.mean(effects**2)) == pytest.approx(1e-3, rel=0.05)


def test_new_neurons_change_nothing_and_are_pruned_while_idle():
    config, rng, inputs = config_of(num_inputs=3), np.random.default_rng(0), Inputs(3)
    inputs.add(ROWS * 100 + 50, 0.1)
    builder = Builder(config.genome_config, inputs, GuidedTuning())
    genome = min(neat.Population(config).population.values(), key=lambda each: each.size())
    before = FlatNetwork(Wiring(genome), weights_of(genome))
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


def out_of_sight(rows):
    """A fitness function whose networks run where breeding cannot see their inputs."""
    unwatched = config_of(num_inputs=3)
    return lambda genomes, _: fitting(rows, LABELS)(genomes, unwatched)


def test_inputs_that_cannot_be_seen_are_taken_to_be_ordinary():
    assert Population(config_of(num_inputs=3)).run(out_of_sight(ROWS), 40).fitness > -0.08


def test_a_sample_stands_in_for_inputs_that_cannot_be_seen():
    raw = ROWS * [0.1, 300, 5] + [2, 700, 0]
    helped = Population(config_of(num_inputs=3), inputs=raw).run(out_of_sight(raw), 40)
    blind = Population(config_of(num_inputs=3)).run(out_of_sight(raw), 40)
    assert helped.fitness > -0.08 > blind.fitness


def test_a_checkpoint_keeps_the_sample(tmp_path):
    raw = ROWS * 300
    population = Population(config_of(num_inputs=3), inputs=np.tile(raw, (100, 1)))
    evaluate = out_of_sight(raw)
    population.add_reporter(neat.Checkpointer(1, None, str(tmp_path / "at-")))
    winner = population.run(evaluate, 6)
    restored = restore_checkpoint(tmp_path / "at-3")
    assert restored.run(evaluate, 3).fitness == winner.fitness


def test_a_long_sample_is_thinned_without_losing_a_kind_of_row():
    kinds = ROWS[:4]
    population = Population(config_of(num_inputs=3), inputs=np.tile(kinds, (900, 1)))
    seen, reporter = [], neat.reporting.BaseReporter()
    reporter.post_evaluate = lambda config, *_: seen.append(seen_inputs(config).rows)
    population.add_reporter(reporter)
    population.run(out_of_sight(ROWS), 1)
    assert len(np.unique(seen[0], axis=0)) == len(kinds)


def test_a_sample_of_images_keeps_checkpoints_small():
    config = config_of(num_inputs=84 * 84, input_shape=(84, 84), pop_size=2)
    population = Population(config, inputs=np.zeros((900, 84, 84), np.uint8))
    assert len(pickle.dumps(population.species)) < 20e6


def children_by_line(population):
    """The keys of the unevaluated children of the rivals, and those of the center."""
    young = [key for key, genome in population.population.items() if genome.fitness is None]
    mated = [key for key in young if len(population.reproduction.shares[key]) <= 2]
    return mated, [key for key in young if key not in mated]


@pytest.mark.parametrize("luck", [0, 1])
def test_shares_name_the_best_of_the_last_generation(luck):
    def evaluate(genomes, config):
        for _, genome in genomes:
            genome.fitness = xor_fitness(genome, config) + luck * random.random()

    population = neat.Population(config_of(elitism=3, compatibility_threshold=99, node_add_prob=0))
    population.run(evaluate, 1)
    before = {key: population.population[key] for key in children_by_line(population)[1]}
    population.run(evaluate, 1)
    ranked = sorted(before, key=lambda key: (before[key].fitness, key), reverse=True)
    best = ranked[: math.ceil(0.2 * len(ranked))]
    falling = np.log((len(best) + 1) / np.arange(1, len(best) + 1))
    expected = Counter(dict(zip(best, (0.4 if luck else 1) * falling / falling.sum(), strict=True)))
    expected += {min(before): 0.6 * luck}  # with luck, the last center is the main parent
    children = children_by_line(population)[1]
    assert len(children) > 10
    for key in children:
        shares = population.reproduction.shares[key]
        assert shares == pytest.approx(dict(expected))
        assert list(shares.values()) == sorted(shares.values(), reverse=True)


@pytest.mark.parametrize("favor", [1, -1])
def test_rivals_keep_places_only_while_they_win(favor):
    population = neat.Population(config_of(pop_size=100))

    def evaluate(genomes, config):
        for key, genome in genomes:
            is_rival = len(population.reproduction.shares[key]) <= 2
            genome.fitness = xor_fitness(genome, config) + 10 * favor * is_rival

    population.run(evaluate, 1)
    assert 25 <= len(children_by_line(population)[0]) <= 35
    population.run(evaluate, 10)
    mated, guided = map(len, children_by_line(population))
    assert mated > guided > 25 if favor > 0 else mated == 0


def test_winning_rivals_leave_the_center_a_place_in_a_tiny_population(monkeypatch):
    monkeypatch.setattr(Guided, "tuning", GuidedTuning(first_rivals=0.65, rival_rate=0))
    population = neat.Population(config_of(pop_size=4, elitism=0, compatibility_threshold=99))
    population.run(eval_xor, 8)
    assert len(population.population) == 4


def test_one_repeated_score_does_not_rule_out_luck():
    repeats, others = Repeats(GuidedTuning()), {key: float(key) for key in range(1, 20)}
    answers = []
    for elite in [0, 9, 9, 9, 9, 9, 9]:
        repeats.note(others | {0: elite})
        answers.append(repeats.matters)
    assert answers == [True] * 6 + [False]


def test_the_slope_points_uphill_despite_one_huge_penalty():
    config, rng = config_of(num_inputs=3), np.random.default_rng(0)
    genome = neat.Population(config).population[1]
    center, tuning = FlatNetwork(Wiring(genome), weights_of(genome)), GuidedTuning()
    now = Occasion(Builder(config.genome_config, Inputs(3), tuning), ROWS, True, tuning, rng)
    changes = rng.normal(size=(2000, len(center.weights)))
    uphill = rng.normal(size=len(center.weights))
    merits = np.append(-1e200, changes[1:] @ uphill)
    slope = Search(center, now).slope(center.weights + changes, merits)
    assert np.corrcoef(slope, uphill)[0, 1] > 0.95


def test_the_configs_limits_hold():
    limits = {"weight_min_value": -1, "bias_min_value": -1}
    limits |= {"weight_max_value": 1, "bias_max_value": 1}
    population = neat.Population(
        config_of(num_hidden=3, node_add_prob=0, node_delete_prob=0, conn_delete_prob=0, **limits)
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
    ancestors = population.reproduction.ancestors
    center, *siblings = [
        key for key in population.population if ancestors.get(key) == (winner.key,)
    ]
    assert len(siblings) > 10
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

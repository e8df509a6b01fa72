import random

import neat
import numpy as np
import pytest

import neat_k2
from neat_k2.errors import InputError
from neat_k2.measures.behavior import behavior_of
from tests.support import eval_xor, make_config

ROWS = np.random.default_rng(0).uniform(-1, 1, (20, 2))
KINDS = [neat.DefaultGenome, neat_k2.K2Genome]


def founders(kind=neat.DefaultGenome, **keys):
    config = make_config(kind, pop_size=12, seed=1, **keys)
    return list(neat.Population(config).population.values()), config


def watched(kind, evaluate, inputs=None, **keys):
    population = neat.Population(make_config(kind, pop_size=12, fitness_threshold=99, **keys))
    population.add_reporter(reporter := neat_k2.EvolutionReporter(quiet=True, inputs=inputs))
    population.run(evaluate, 2)
    return reporter.history[-1]


def on_pixels(genomes, config):
    for _, genome in genomes:
        genome.fitness = neat_k2.Network.create(genome, config).activate_batch(500 * ROWS).sum()


@pytest.mark.parametrize("kind", KINDS)
def test_the_measures_match_plain_activation(kind):
    genomes, config = founders(kind, num_outputs=3, compatibility_threshold=99)
    networks = [neat.nn.FeedForwardNetwork.create(genome, config) for genome in genomes]
    outputs = np.array([list(map(network.activate, ROWS / 3)) for network in networks])
    distances = np.linalg.norm(outputs - outputs.mean(axis=0), axis=(1, 2)) / len(ROWS) ** 0.5
    found = behavior_of(genomes, config, ROWS / 3)
    assert found.behavior_diversity == pytest.approx(distances.mean())
    assert found.constant_share == np.mean([len(set(each.argmax(axis=1))) == 1 for each in outputs])
    assert behavior_of(genomes[:1] * 5, config, ROWS).behavior_diversity == 0


def test_large_inputs_saturate():
    genomes, config = founders()
    small, large = (behavior_of(genomes, config, size * ROWS) for size in (1, 1000))
    assert small.saturated_share < 0.5 < 0.9 < large.saturated_share


def test_a_recurrent_network_that_only_changes_with_time_is_constant():
    genomes, config = founders(feed_forward=False, activation_default="sin")
    assert behavior_of(genomes, config, ROWS).constant_share == 0
    for genome in genomes:
        genome.connections = {(0, 0): genome.connections[0, 0]}
    assert behavior_of(genomes, config, ROWS).constant_share == 1


def test_inputs_are_given_or_else_seen_or_else_probes():
    given, seen = (watched(neat.DefaultGenome, on_pixels, rows) for rows in (ROWS, None))
    assert (given.inputs_source, seen.inputs_source) == ("given", "seen")
    assert given.input_size < 1 < 100 < seen.input_size
    assert watched(neat_k2.K2Genome, eval_xor).inputs_source == "seen"
    probed = watched(neat.DefaultGenome, eval_xor)
    assert (probed.inputs_source, probed.input_size) == ("probes", None)


@pytest.mark.parametrize(
    ("inputs", "words"),
    [([[1, 2, 3]], "rows of 2"), ([[1, 2], [1, 2]], "two different"), ([[0, np.nan]], "NaN")],
)
def test_unusable_inputs_are_refused(inputs, words):
    with pytest.raises(InputError, match=words):
        watched(neat.DefaultGenome, eval_xor, inputs)


def test_a_user_s_function_may_draw_random_numbers_or_fail():
    genomes, config = founders()
    config.genome_config.add_activation("shaky", lambda z: z + random.random() + np.random.rand())
    config.genome_config.add_activation("picky", lambda z: 1 / 0)
    for genome, name in zip(genomes, ["shaky", "picky"] * 6, strict=True):
        genome.nodes[0].activation = name
    before = random.getstate(), np.random.get_state()[2]
    assert behavior_of(genomes, config, None).behavior_diversity > 0
    assert behavior_of(genomes[1::2], config, None) is None
    assert (random.getstate(), np.random.get_state()[2]) == before

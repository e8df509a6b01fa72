import random

import neat
import numpy as np
import pytest

from neat_k2 import AdaptiveGenome, K2Genome, Network, convert
from neat_k2.errors import GenomeError
from tests.support import make_config
from tests.varied import varied_genome

STOCK = neat.DefaultGenome
KINDS = [STOCK, AdaptiveGenome, K2Genome]
KEYS = {
    "num_inputs": 3,
    "num_outputs": 2,
    "activation_options": "sigmoid tanh relu gauss clamped",
    "activation_mutate_rate": 0.2,
    "node_add_prob": 0.5,
}
DIRECT_KEYS = {
    "aggregation_options": "sum mean",
    "aggregation_mutate_rate": 0.1,
    "response_init_stdev": 0.5,
    "enabled_mutate_rate": 0.1,
}
each_mode = pytest.mark.parametrize("feed_forward", [True, False])


def config_for(kind, **keys):
    return make_config(kind, **KEYS | ({} if kind is K2Genome else DIRECT_KEYS) | keys)


def outputs(genome, config, rows):
    return Network.create(genome, config).activate_batch(rows)


def assert_same(genome, config, converted, new_config):
    """Also through neat.nn, and whatever the new inputs are."""
    old, new = config.genome_config, new_config.genome_config
    rows = np.random.default_rng(0).normal(size=(8, new.num_inputs))
    expected = outputs(genome, config, rows[:, : old.num_inputs])
    kind = neat.nn.FeedForwardNetwork if new.feed_forward else neat.nn.RecurrentNetwork
    plain = kind.create(converted, new_config)
    for found in outputs(converted, new_config, rows), np.array([*map(plain.activate, rows)]):
        np.testing.assert_allclose(found[:, : old.num_outputs], expected, atol=1e-9)


@each_mode
@pytest.mark.parametrize("more", [{}, {"num_inputs": 5, "num_outputs": 3}], ids=["same", "more"])
@pytest.mark.parametrize("new_kind", KINDS)
@pytest.mark.parametrize("kind", KINDS)
def test_the_outputs_stay_the_same(kind, new_kind, more, feed_forward):
    config = config_for(kind, feed_forward=feed_forward)
    new_config = config_for(new_kind, feed_forward=feed_forward, **more)
    for mutations in range(0, 60, 10):
        genome = varied_genome(config, mutations)
        genome.fitness = 1.5
        state = random.getstate()
        converted = convert(genome, config, new_config)
        assert random.getstate() == state
        assert (type(converted), converted.key, converted.fitness) == (new_kind, genome.key, 1.5)
        assert_same(genome, config, converted, new_config)


@each_mode
@pytest.mark.parametrize(
    "layout",
    [{}, {"k": 2}, {"k": 8}, {"num_inputs": 70}, {"num_inputs": 6, "input_shape": (2, 3)}],
    ids=str,
)
def test_many_hidden_neurons_fit_any_layout(layout, feed_forward):
    config = config_for(STOCK, feed_forward=feed_forward, num_hidden=20, node_delete_prob=0)
    new_config = config_for(K2Genome, feed_forward=feed_forward, **layout)
    genome = varied_genome(config, 30)
    converted = convert(genome, config, new_config)
    converted.genes.check()
    assert_same(genome, config, converted, new_config)


def test_a_small_genome_lies_in_the_root():
    config, new_config = config_for(STOCK, num_hidden=3), config_for(K2Genome)
    assert convert(varied_genome(config, 5), config, new_config).depth == 1


def test_an_output_may_feed_a_hidden_neuron():
    config, new_config = config_for(STOCK, num_hidden=1), config_for(K2Genome)
    genome = varied_genome(config, 0)
    [hidden] = genome.nodes.keys() - {0, 1}
    genome.connections[1, hidden] = gene = genome.connections.pop((hidden, 1))
    gene.key = 1, hidden
    assert_same(genome, config, convert(genome, config, new_config), new_config)


@each_mode
@pytest.mark.parametrize("aggregation", ["sum", "product", "max"])
@pytest.mark.parametrize("new_kind", KINDS)
def test_an_output_with_no_connection(new_kind, aggregation, feed_forward):
    keys = {"initial_connection": "unconnected", "feed_forward": feed_forward}
    config, new_config = config_for(STOCK, **keys), config_for(new_kind, num_inputs=4, **keys)
    genome = varied_genome(config, 0)
    genome.nodes[0].aggregation = aggregation
    converted = convert(genome, config, new_config)
    expected = outputs(genome, config, np.ones((2, 3)))
    np.testing.assert_allclose(outputs(converted, new_config, np.ones((2, 4))), expected)


@pytest.mark.parametrize("new_shape", [(6, 7), (5, 6, 2)])
def test_a_pixel_keeps_its_place(new_shape):
    config = config_for(K2Genome, num_inputs=30, input_shape=(5, 6))
    new_config = config_for(K2Genome, num_inputs=int(np.prod(new_shape)), input_shape=new_shape)
    genome = varied_genome(config)
    images = np.random.default_rng(0).normal(size=(4, *new_shape))
    expected = outputs(genome, config, images.reshape(4, *new_shape[:2], -1)[:, :5, :6, 0])
    found = outputs(convert(genome, config, new_config), new_config, images)
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_genes_that_already_fit_keep_their_reuse():
    keys = {"num_inputs": 144, "input_shape": (12, 12)}
    config, new_config = config_for(K2Genome, **keys), config_for(K2Genome, num_outputs=3, **keys)
    genome = varied_genome(config)
    converted = convert(genome, config, new_config)
    assert converted.size() == genome.size()
    assert_same(genome, config, converted, new_config)


@pytest.mark.parametrize("new_kind", KINDS)
@pytest.mark.parametrize("kind", [STOCK, K2Genome])
def test_converted_genomes_go_on_evolving(kind, new_kind):
    """They breed with new founders, and come to use a new input."""
    config, new_config = config_for(kind), config_for(new_kind, num_inputs=4, pop_size=20)
    population = neat.Population(new_config)
    for key in list(population.population)[:10]:
        genome = convert(varied_genome(config), config, new_config)
        genome.key, population.population[key] = key, genome
    population.species.speciate(new_config, population.population, 0)

    def evaluate(genomes, config):
        for _, genome in genomes:
            genome.fitness = random.random()

    population.run(evaluate, 5)
    genome = convert(varied_genome(config, 0), config, new_config)
    effects = []
    for _ in range(5):
        genome.mutate(new_config.genome_config)
        effects.append(np.ptp(outputs(genome, new_config, [[0, 0, 0, -1], [0, 0, 0, 1]]), axis=0))
    assert np.max(effects) > 0


def test_step_sizes_carry_over():
    config, k2_config = config_for(AdaptiveGenome, response_init_stdev=0), config_for(K2Genome)
    genome = varied_genome(config, 0)
    genome.connections[-2, 1].step = 0.125
    back = convert(convert(genome, config, k2_config), k2_config, config)
    assert back.connections[-2, 1].step == 0.125


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"num_inputs": 2}, "can gain inputs, but not lose them"),
        ({"num_outputs": 1}, "can gain outputs, but not lose them"),
        ({"feed_forward": False}, "delays its signal"),
        ({"output_locations": "-1,-1 -1,-0.9", "input_locations": "0,0 0,1 1,0"}, "has room for 0"),
    ],
)
def test_another_config_is_refused_with_the_reason(keys, reason):
    config = config_for(STOCK, num_hidden=2)
    with pytest.raises(GenomeError, match=reason):
        convert(varied_genome(config, 0), config, config_for(K2Genome, **keys))


def test_another_aggregation_is_refused():
    config = config_for(STOCK)
    genome = varied_genome(config, 0)
    genome.nodes[1].aggregation = "max"
    with pytest.raises(GenomeError, match="Node 1 takes the 'max' of its inputs"):
        convert(genome, config, config_for(K2Genome))
    with pytest.raises(GenomeError, match="Pass the config that evolved it"):
        convert(genome, config_for(K2Genome), config)


@pytest.mark.parametrize("new_kind", KINDS)
def test_a_function_of_the_users_own_must_be_in_both_configs(new_kind):
    def halve(z):
        return z / 2

    config, new_config = config_for(STOCK), config_for(new_kind)
    config.genome_config.add_activation("halve", halve)
    genome = varied_genome(config, 0)
    genome.nodes[0].activation = "halve"
    with pytest.raises(GenomeError, match=r"add_activation\('halve', function\)"):
        convert(genome, config, new_config)
    new_config.genome_config.add_activation("halve", halve)
    assert_same(genome, config, convert(genome, config, new_config), new_config)

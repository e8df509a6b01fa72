"""Stock genomes against neat-python's own networks, and what a caller may pass."""

import copy
import math
import pickle

import neat
import numpy as np
import pytest

from neat_k2 import Network, NetworkGroup
from neat_k2.errors import GenomeError, InputError
from neat_k2.network.functions import ACTIVATIONS, AGGREGATIONS
from tests.support import make_config


def stock_genomes(mutations=25, count=12, **keys):
    keys = {"num_inputs": 4, "num_outputs": 3, "pop_size": count, "node_add_prob": 0.6} | keys
    config = make_config(neat.DefaultGenome, **keys)
    genomes = list(neat.Population(config).population.values())
    for genome in genomes * mutations:
        genome.mutate(config.genome_config)
    return genomes, config


def neat_network(genome, config):
    recurrent = not config.genome_config.feed_forward
    return (neat.nn.RecurrentNetwork if recurrent else neat.nn.FeedForwardNetwork).create(
        genome, config
    )


@pytest.mark.parametrize("feed_forward", [True, False])
@pytest.mark.parametrize("aggregation", ["sum", *AGGREGATIONS])
def test_stock_genomes_give_neat_pythons_results(feed_forward, aggregation):
    genomes, config = stock_genomes(
        feed_forward=feed_forward,
        activation_options="sigmoid tanh relu gauss",
        activation_mutate_rate=0.2,
        aggregation_options=f"sum {aggregation}",
        aggregation_mutate_rate=0.3,
        response_mutate_rate=0.05,
        response_mutate_power=0.5,
        enabled_mutate_rate=0.05,
    )
    rows = np.random.normal(size=(40, 4))
    for genome in genomes:
        theirs = neat_network(genome, config)
        expected = [theirs.activate(row) for row in rows[:10].tolist()]
        outputs = Network.create(genome, config).activate_batch(rows)
        np.testing.assert_allclose(outputs[:10], expected, rtol=1e-8, atol=1e-10)
        network = Network.create(genome, config)
        assert outputs.tolist() == [network.activate(row) for row in rows]


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_each_activation_matches_even_at_the_extremes(name):
    keys = {
        "num_inputs": 1,
        "num_outputs": 1,
        "activation_default": name,
        "activation_options": name,
    }
    [genome, _], config = stock_genomes(0, 2, **keys)
    genome.nodes[0].bias, genome.connections[-1, 0].weight = 0.0, 1.0
    values = [0.0, 1e-9, 0.3, -0.3, 1.0, -2.5, 3.5, 70.0, -70.0, math.inf, -math.inf, math.nan]
    expected = [config.genome_config.activation_defs.get(name)(z) for z in values]
    outputs = Network.create(genome, config).activate_batch(values)
    np.testing.assert_allclose(outputs[:, 0], expected, rtol=1e-13)


def test_every_stock_function_has_a_kernel():
    assert set(ACTIVATIONS) == set(neat.activations.ActivationFunctionSet().functions)
    assert {"sum", *AGGREGATIONS} == set(neat.aggregations.AggregationFunctionSet().functions)


def l2_norm(terms):
    return math.hypot(*terms)


@pytest.mark.parametrize("own_function", [False, True])
def test_a_group_steps_and_resets_chosen_members(own_function):
    genomes, config = stock_genomes(10, 5, feed_forward=False)
    if own_function:
        config.genome_config.add_aggregation("l2", l2_norm)
        genomes[0].nodes[0].aggregation = "l2"
    group = NetworkGroup.create(enumerate(genomes), config)
    networks = [neat_network(genome, config) for genome in genomes]
    for members in (None, [4, 0], np.array([True, False, True, True, False]), [], None):
        chosen = range(5) if members is None else np.arange(5)[members]
        rows = np.random.normal(size=(len(chosen), 4))
        expected = [
            networks[member].activate(row) for member, row in zip(chosen, rows, strict=True)
        ]
        np.testing.assert_allclose(group.activate(rows, members), np.reshape(expected, (-1, 3)))
        group.reset(2)
        networks[2].reset()
    with pytest.raises(InputError, match="one row for each of 5"):
        group.activate(np.zeros((4, 4)))
    with pytest.raises(InputError, match="indices or a mask"):
        group.activate(np.zeros((1, 4)), [5])


def test_inputs_come_in_many_forms():
    [genome, _], config = stock_genomes(3, 2)
    network = Network.create(genome, config)
    expected = network.activate([1.0, 0.0, 0.0, 1.0])
    frozen = np.array([1.0, 0, 0, 1])
    frozen.flags.writeable = False
    for row in (
        (1, 0, False, True),
        [[1, 0], [0, 1]],
        np.eye(2, dtype=np.uint8),
        frozen,
        frozen.astype("f4"),
    ):
        assert network.activate(row) == expected
        assert network.activate_batch([row]).tolist() == [expected]
    assert network.activate_batch([]).shape == (0, 3)


@pytest.mark.parametrize(
    "row",
    [
        [1, 2, 3],
        np.zeros(1),
        np.zeros(5),
        1.0,
        [1, 2, 3, None],
        ["1", "2", "3", "4"],
        [[1, 2], 3, 4, 5],
    ],
)
def test_wrong_inputs_are_refused(row):
    [genome, _], config = stock_genomes(0, 2)
    network = Network.create(genome, config)
    with pytest.raises(InputError, match=r"Expected 4 inputs|must be numbers"):
        network.activate(row)
    with pytest.raises(InputError, match=r"rows of 4 inputs|must be numbers"):
        network.activate_batch([row])


def test_a_copied_network_keeps_its_state_to_itself():
    [genome, _], config = stock_genomes(5, 2, feed_forward=False)
    network, row = Network.create(genome, config), [0.1, 0.2, 0.3, 0.4]
    network.activate(row)
    copies = [pickle.loads(pickle.dumps(network)), copy.deepcopy(network)]
    assert [other.activate(row) for other in copies] == [network.activate(row)] * 2


def test_a_genome_that_does_not_suit_the_config_is_refused():
    [genome, _], config = stock_genomes(0, 2, feed_forward=False)
    with pytest.raises(GenomeError, match="feed_forward = False"):
        Network.create(genome, stock_genomes(0, 2)[1])
    with pytest.raises(GenomeError, match="uses node -3"):
        Network.create(genome, stock_genomes(0, 2, num_inputs=2, feed_forward=False)[1])
    with pytest.raises(GenomeError, match=r"and then its neat\.Config"):
        Network.create(config, genome)

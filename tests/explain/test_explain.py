import itertools

import neat
import numpy as np
import pytest

from neat_k2 import AdaptiveGenome, K2Genome, Network, convert, importance, simplify
from neat_k2.errors import InputError
from neat_k2.explain import input_importance, simplification
from tests.support import XOR_CASES, make_config
from tests.varied import varied_genome

ROWS = np.random.default_rng(0).normal(size=(200, 4)) * [1, 10, 100, 1]


def linear(weights, **keys):
    """A K2 genome whose one output is the weighted sum of its inputs."""
    keys |= {"activation_default": "identity", "activation_options": "identity"}
    keys["num_inputs"] = len(weights)
    stock = make_config(neat.DefaultGenome, **{k: v for k, v in keys.items() if k != "input_shape"})
    genome, config = varied_genome(stock, 0), make_config(**keys)
    for (source, _), gene in genome.connections.items():
        gene.weight = float(weights[-1 - source])
    return convert(genome, stock, config), config


def outputs(genome, config, rows):
    return Network.create(genome, config).activate_batch(rows)


def test_importance_is_the_mean_over_all_pairs_of_rows():
    config = make_config(num_inputs=4, num_outputs=2)
    genome, rows = varied_genome(config), ROWS[:7] / [1, 10, 100, 1]
    expected = np.zeros(4)
    for (row, donor), column in itertools.product(itertools.permutations(rows, 2), range(4)):
        before, after = outputs(genome, config, [row, np.where(np.arange(4) == column, donor, row)])
        expected[column] += np.abs(after - before).mean() / (7 * 6)
    assert expected.any()
    np.testing.assert_allclose(importance(genome, config, rows), expected, atol=1e-12)


def test_importance_does_not_depend_on_units():
    moves = importance(*linear([2, 0.2, -0.01, 0]), ROWS)
    np.testing.assert_allclose(moves / moves[0], [1, 1, 0.5, 0], rtol=0.15)


@pytest.mark.parametrize("most_work", [1e10, 5e5], ids=["pixels", "patches"])
def test_importance_finds_the_place_in_an_image(most_work, monkeypatch):
    monkeypatch.setattr(input_importance, "MOST_WORK", most_work)
    weights = np.zeros((12, 10, 3))
    weights[9, 2, 1] = 1
    images = np.random.default_rng(0).random((40, 12, 10, 3))
    moves = importance(*linear(weights.ravel(), input_shape=weights.shape), images)
    assert moves[9, 2, 1] == moves.max() == pytest.approx(1 / 3, rel=0.3)
    assert (np.count_nonzero(moves) == 1) == (most_work == 1e10)
    assert not moves[:6].any() and not moves[:, 6:].any()


def test_simplify_merges_inputs_that_say_the_same():
    """No weight is small, so only a refit can do this."""
    genome, config = linear([1, 2, 3, 4])
    rows = ROWS[:, :1] * [1, 2, -1, 0] + [0, 0, 0, 5]
    simple = simplify(genome, config, rows)
    assert len(simple.connections) == 1
    np.testing.assert_allclose(
        outputs(simple, config, rows), outputs(genome, config, rows), atol=0.05
    )


@pytest.mark.parametrize("feed_forward", [True, False])
@pytest.mark.parametrize("kind", [K2Genome, neat.DefaultGenome, AdaptiveGenome])
def test_simplify_keeps_within_the_tolerance(kind, feed_forward, monkeypatch):
    monkeypatch.setattr(simplification, "MOST_ROWS", 200)
    monkeypatch.setattr(simplification, "MOST_WORK", 2e9)
    keys = (
        {}
        if kind is K2Genome
        else {"aggregation_options": "sum max", "aggregation_mutate_rate": 0.1}
    )
    config = make_config(
        kind, num_inputs=4, num_outputs=3, num_hidden=2, feed_forward=feed_forward, **keys
    )
    genome, rows = varied_genome(config, 5), ROWS / 10
    before, text = outputs(genome, config, rows), str(genome)
    counts = []
    for tolerance in (0, 0.01, 0.2):
        simple = simplify(genome, config, rows, tolerance)
        after = outputs(simple, config, rows)
        assert type(simple) is kind and simple.fitness is None
        assert np.mean(after.argmax(axis=1) != before.argmax(axis=1)) <= tolerance
        assert np.abs(after - before).mean(axis=0).max() <= tolerance + 1e-9
        counts.append(len(simple.connections))
    assert len(genome.connections) >= counts[0] > counts[1] > counts[2]
    assert str(genome) == text
    plain = (neat.nn.FeedForwardNetwork if feed_forward else neat.nn.RecurrentNetwork).create(
        simple, config
    )
    np.testing.assert_allclose([plain.activate(row) for row in rows], after, atol=1e-9)
    simple.mutate(config.genome_config)


def test_simplify_a_nested_genome_on_a_small_budget(monkeypatch):
    monkeypatch.setattr(simplification, "MOST_WORK", 2e7)
    weights = np.random.default_rng(0).normal(size=90) * 1e-4
    weights[:10] = 1
    genome, config = linear(weights, input_shape=(9, 10))
    rows = np.random.default_rng(0).normal(size=(50, 90))
    simple = simplify(genome, config, rows)
    simple.genes.check()
    assert 10 <= len(simple.connections) < 45


def test_simplify_a_constant_network_and_the_users_own_function():
    config = make_config(neat.DefaultGenome)
    config.genome_config.add_activation("sigmoid", lambda z: 0.25)
    simple = simplify(varied_genome(config), config, [inputs for inputs, _ in XOR_CASES])
    assert (simple.connections, list(simple.nodes)) == ({}, [0])


@pytest.mark.parametrize("explain", [importance, simplify])
@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (None, "no inputs to try"),
        ([[0, 1]], "at least two rows"),
        ([[0, 1, 2]] * 2, "Expected rows of 2"),
        ([[0, 1], [0, np.nan]], "NaN"),
    ],
)
def test_bad_inputs(explain, inputs, message):
    with pytest.raises(InputError, match=message):
        explain(*linear([1, 1]), inputs)

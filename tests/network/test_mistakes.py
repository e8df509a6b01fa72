"""Slips that are easy to make get a clear error, and never a wrong result."""

import signal

import neat
import numpy as np
import pytest

from neat_k2 import K2Genome, Network, NetworkGroup
from neat_k2.errors import GenomeError, InputError
from neat_k2.runs.suitability import check_computes_alike
from tests.support import make_config


def founders(genome_type=K2Genome, **keys):
    config = make_config(genome_type, pop_size=4, **keys)
    return list(neat.Population(config, seed=1).population.values()), config


@pytest.mark.parametrize("mask", [[1, 1, 1, 1], [0, 0, 0, 0], [1, 0, 1, 1]])
def test_a_mask_of_whole_numbers_is_not_taken_for_indices(mask):
    genomes, config = founders()
    group, rows, mask = NetworkGroup.create(genomes, config), np.ones((4, 2)), np.array(mask)
    for use in (lambda: group.activate(rows, mask), lambda: group.reset(mask.astype(np.uint8))):
        with pytest.raises(InputError, match="True and False"):
            use()
    everyone = group.activate(rows)
    assert group.activate(rows[mask == 1], mask == 1).tolist() == everyone[mask == 1].tolist()
    pair = NetworkGroup.create(genomes[:2], config)
    assert pair.activate(rows[:2], [1, 0]).tolist() == everyone[[1, 0]].tolist()


@pytest.mark.parametrize("feed_forward", [True, False])
def test_a_k2_genome_runs_only_as_it_evolved_feed_forward_or_recurrent(feed_forward):
    (genome, *_), _ = founders(feed_forward=feed_forward)
    other = make_config(feed_forward=not feed_forward)
    with pytest.raises(GenomeError, match=f"Set feed_forward = {feed_forward}"):
        Network.create(genome, other)
    with pytest.raises(GenomeError, match=f"Set feed_forward = {feed_forward}"):
        neat.nn.RecurrentNetwork.create(genome, other)


def test_neat_nn_never_uses_the_connections_of_a_smaller_image():
    (genome, *_), _ = founders(num_inputs=64, input_shape=(8, 8))
    large = make_config(num_inputs=256, input_shape=(16, 16))
    with pytest.raises(GenomeError, match="get_pruned_copy"):
        neat.nn.FeedForwardNetwork.create(genome, large)
    network = neat.nn.FeedForwardNetwork.create(genome.get_pruned_copy(large.genome_config), large)
    image = np.random.default_rng(0).normal(0, 0.2, 256)
    assert network.activate(image) == pytest.approx(Network.create(genome, large).activate(image))


@pytest.mark.parametrize("genome_type", [K2Genome, neat.DefaultGenome])
@pytest.mark.parametrize("change", [{"feed_forward": False}, {"num_inputs": 1}, {"num_outputs": 2}])
def test_configs_that_change_what_a_genome_computes_are_told_apart(genome_type, change):
    own = make_config(genome_type)
    check_computes_alike(own, make_config(genome_type, pop_size=9, weight_max_value=1))
    with pytest.raises(GenomeError, match=next(iter(change))):
        check_computes_alike(own, make_config(genome_type, **change))


def test_placing_one_pin_does_not_excuse_moving_the_others():
    (genome, *_), config = founders(num_inputs=64, input_shape=(4, 16))
    bias = config.genome_config.substrate.bias_location.tolist()
    with pytest.raises(GenomeError, match="input_shape = 16 x 4"):
        Network.create(genome, make_config(num_inputs=64, input_shape=(16, 4), bias_location=bias))


@pytest.mark.parametrize("genome_type", [K2Genome, neat.DefaultGenome])
def test_a_function_that_the_config_lacks_is_named(genome_type):
    (genome, *_), config = founders(genome_type)
    (genome if genome_type is K2Genome else genome.nodes[0]).activation = "mine"
    with pytest.raises(GenomeError, match=r"'mine'.*add_activation"):
        Network.create(genome, config)


def test_editing_a_k2_genome_as_a_stock_one_says_what_to_do():
    (genome, *_), config = founders()
    connection = next(iter(genome.connections.values()))
    edits = [(connection, "enabled"), (connection, "weight"), (genome.nodes[0], "activation")]
    for part, name in [*edits, (genome, "nodes"), (genome, "connections")]:
        with pytest.raises(GenomeError, match="from_genes"):
            setattr(part, name, None)
    with pytest.raises(ValueError, match="read-only"):
        genome.genes.table[0] = 0
    with pytest.raises(GenomeError, match="Only stock genomes have mutate_add_node"):
        genome.mutate_add_node(config.genome_config)
    with pytest.raises(GenomeError, match="configure_new"):
        Network.create(K2Genome(1), config)


def test_a_k2_genome_takes_the_whole_config_but_no_stock_mate():
    (genome, mate, *_), config = founders()
    child = K2Genome(9)
    child.configure_crossover(genome, mate, config)
    child.mutate(config)
    assert child.distance(genome, config) == child.distance(genome, config.genome_config) > 0
    (stock, *_), stock_config = founders(neat.DefaultGenome)
    with pytest.raises(GenomeError, match="holds a DefaultGenome"):
        genome.distance(stock, config.genome_config)
    with pytest.raises(GenomeError, match="holds a DefaultGenome"):
        child.configure_crossover(genome, stock, config.genome_config)
    with pytest.raises(GenomeError, match="not a K2 config"):
        child.mutate(stock_config)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer that interrupts")
def test_ctrl_c_in_a_kernel_stays_a_keyboard_interrupt():
    config = make_config(k=2, feed_forward=False)
    nodes = {level: np.ones((2, 2)) for level in range(13)}
    links = [(level, level + 1, cell, 1.0) for level in range(12) for cell in range(4)]
    genomes = [
        K2Genome.from_genes(nodes, [(0, 1, 0, float(weight)), *links[1:]], config)
        for weight in range(50)
    ]
    Network.create(genomes.pop(), config)
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        for _ in range(3):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.002)
                while True:
                    Network.create(genomes.pop(), config)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)

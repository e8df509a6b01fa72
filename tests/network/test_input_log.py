import copy
import gc
import json
import multiprocessing
import pickle
import random
import tempfile

import neat
import numpy as np
import pytest
from neat.export import export_network_json

from neat_k2 import K2Genome, Network, NetworkGroup
from neat_k2.network.input_log import attach, listen, logs_of, seen_inputs, watch
from neat_k2.network.network import compile_network
from neat_k2.network.row_sample import RowSample
from tests.support import make_config

ROWS = np.random.default_rng(0).normal(0, 100, (200, 3))


def founders(genome_type=K2Genome, **settings):
    random.seed(1)
    settings = {"initial_connection": "full_direct", "pop_size": 6} | settings
    config = make_config(genome_type, num_inputs=3, num_outputs=2, **settings)
    return config, list(neat.Population(config).population.values())


def one_by_one(genome, config):
    network = Network.create(genome, config)
    return sum(network.activate(row)[0] for row in ROWS.tolist())


def in_batches(genome, config):
    return sum(Network.create(genome, config).activate_batch(r).sum() for r in (ROWS[:7], ROWS[7:]))


def in_neat_nn(genome, config):
    forward = config.genome_config.feed_forward
    kind = neat.nn.FeedForwardNetwork if forward else neat.nn.RecurrentNetwork
    network = kind.create(genome, config)
    return sum(network.activate(row)[0] for row in ROWS.tolist())


def logged(config, genomes, function):
    listen(config, genomes[1:4])
    for genome in genomes:
        function(genome, config)
    return seen_inputs(config)


def assert_same(seen, expected):
    for ours, theirs in zip(seen[:3], expected[:3], strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("count", [1, 31, 32, 62, 63, 1000])
@pytest.mark.parametrize("offset", [0, 5, 2**31 + 14])
def test_a_sample_is_evenly_spread_however_the_rows_came(count, offset):
    rows = np.arange(count, dtype=float)[:, None]
    singly, batched = RowSample(1, offset), RowSample(1, offset)
    for row in rows:
        singly.add(row)
    for batch in np.array_split(rows, 7):
        batched.add_rows(batch)
    stride = next(2**n for n in range(20) if count <= 31 * 2**n)
    expected = rows[offset % stride :: stride].tolist()
    assert singly.rows().tolist() == batched.rows().tolist() == expected


@pytest.mark.parametrize("feed_forward", [True, False])
def test_every_route_logs_the_same_rows(feed_forward):
    config, genomes = founders(feed_forward=feed_forward)
    expected = logged(config, genomes, one_by_one)
    assert expected.activations == 200
    assert expected.owners.tolist() == [g.key for g in genomes[1:4] for _ in range(25)]
    assert len(np.unique(expected.rows, axis=0)) == 75
    assert np.isin(expected.rows, ROWS.astype(np.float32)).all()
    assert_same(logged(config, genomes, in_batches), expected)
    assert_same(through_taps := logged(config, genomes, in_neat_nn), expected)
    assert through_taps.tapped and not expected.tapped

    listen(config, genomes[1:4])
    group = NetworkGroup.create(genomes, config)
    for row in ROWS:
        group.activate([row] * 2, [3, 0])
        group.activate([row] * 2, [1, 2])
    assert_same(seen_inputs(config), expected)


@pytest.mark.parametrize(
    ("genome_type", "function"), [(K2Genome, in_neat_nn), (neat.DefaultGenome, one_by_one)]
)
def test_worker_processes_log_too_and_leave_no_files(genome_type, function, tmp_path, monkeypatch):
    config, genomes = founders(genome_type)
    expected = logged(config, genomes, function)
    with multiprocessing.Pool(2) as pool:
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
        listen(config, genomes[1:4])
        pool.starmap(function, [(genome, config) for genome in genomes], chunksize=1)
    assert_same(seen_inputs(config), expected)
    assert seen_inputs(config).tapped == (function is in_neat_nn)
    listen(config, [])
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_logs_travel_to_another_machine_and_back():
    config, genomes = founders()
    expected = logged(config, genomes, in_neat_nn)
    listen(config, genomes[1:4])
    far_config, logs = pickle.loads(pickle.dumps((config, logs_of(config, genomes))))
    attach(far_config, logs)
    for genome in genomes:
        in_neat_nn(genome, far_config)
    attach(config, pickle.loads(pickle.dumps(logs)))
    assert_same(seen_inputs(config), expected)


def test_neat_nn_shows_the_connected_inputs_across_several_neurons():
    config, _ = founders()
    root = np.zeros((config.genome_config.substrate.k,) * 2)
    root[0, -1], root[2, -2] = 0.3, -7.0
    genome = K2Genome.from_genes({1: root}, [], config)
    listen(config, [genome])
    network = neat.nn.FeedForwardNetwork.create(genome, config)
    for row in ([1, 2, 3], [np.nan, 5, 6], [7, 8, 1e300], [4, np.inf, 6]):
        network.activate(row)
    np.testing.assert_array_equal(seen_inputs(config).rows, [[1, np.nan, 3], [4, np.nan, 6]])


def test_no_pickle_names_the_logs_classes_and_no_copied_network_logs():
    config, genomes = founders()
    listen(config, genomes)
    network = neat.nn.FeedForwardNetwork.create(genomes[0], config)
    fast, group = Network.create(genomes[0], config), NetworkGroup.create(genomes, config)
    saved = pickle.dumps((config, network, fast, group, genomes[0].nodes))
    assert b"taps" not in saved and b"row_sample" not in saved and b"network.input_log" not in saved
    copy.deepcopy(network).activate([1, 2, 3])
    assert seen_inputs(config) is None
    nodes = json.loads(export_network_json(network))["nodes"]
    sums = [node["aggregation"] for node in nodes if node["type"] != "input"]
    assert sums == [{"name": "sum", "custom": False}] * len(network.node_evals)


def test_a_pickled_config_goes_on_logging_where_it_was():
    config, genomes = founders()
    expected = logged(config, genomes, one_by_one)
    listen(config, genomes[1:4])
    for rows in (ROWS[:0], ROWS[:45], ROWS[45:]):
        for genome in genomes:
            Network.create(genome, config).activate_batch(rows)
        config = pickle.loads(pickle.dumps(config))
    assert_same(seen_inputs(config), expected)


def test_watching_never_changes_what_breeding_sees():
    config, genomes = founders(reproduction=neat.DefaultReproduction)
    for genome in genomes[:2]:
        watch(config, [genome])
        one_by_one(genome, config)
        assert seen_inputs(config) is seen_inputs(copy.deepcopy(config)) is None
        assert set(seen_inputs(config, watching=True).owners) == {genome.key}
    expected = logged(config, genomes, one_by_one)
    watch(config, genomes)
    compile_network(genomes[1], config).activate_batch(ROWS)
    assert_same(seen_inputs(config), expected)
    assert_same(seen_inputs(config, watching=True), expected)

"""A K2 genome under a config that is not the one that evolved it."""

import pickle

import neat
import numpy as np
import pytest

import neat_k2
from neat_k2 import Network, NetworkGroup
from neat_k2.errors import GenomeError, InputError
from neat_k2.network.wiring import wiring
from tests.support import make_config

FLAT = {"num_inputs": 64, "num_outputs": 4}
IMAGE = FLAT | {"input_shape": (4, 16)}


def founder(**keys):
    config = make_config(pop_size=2, **keys)
    genome = neat.Population(config, seed=1).population[1]
    return pickle.loads(pickle.dumps(genome)), config


@pytest.mark.parametrize(
    ("own", "other", "message"),
    [
        (IMAGE, FLAT, "with input_shape = 4 x 16, but this config has no input_shape"),
        (FLAT, IMAGE, "with no input_shape, but this config has input_shape = 4 x 16"),
        (IMAGE, IMAGE | {"input_shape": (16, 4)}, "has input_shape = 16 x 4"),
        (FLAT, FLAT | {"num_inputs": 65}, "has num_inputs = 65"),
        ({}, {"num_inputs": 3, "k": 16}, r"has num_inputs = 3, .* the genome\.$"),
        ({}, {"num_inputs": 3}, r"has num_inputs = 3 and k = 32, .* the genome\.$"),
        ({}, {"num_outputs": 2, "k": 16}, "has num_outputs = 2"),
        ({}, {"num_hidden": 5}, "has num_hidden = 5 and k = 32, .* or set k = 16"),
    ],
)
def test_a_layout_that_shuffles_the_pins_is_refused_everywhere(own, other, message, tmp_path):
    genome, config = founder(**own)
    wrong, path = make_config(**other), tmp_path / "saved.json"
    neat_k2.save_genome(genome, config, path)
    for use in (
        lambda: Network.create(genome, wrong),
        lambda: wiring(genome, wrong),
        lambda: neat_k2.save_genome(genome, wrong, path),
        lambda: neat_k2.load_genome(path, wrong),
    ):
        with pytest.raises(GenomeError, match=message):
            use()


@pytest.mark.parametrize(
    ("own", "other", "widen"),
    [
        ({}, {"num_hidden": 5, "k": 16}, lambda row: row),
        (FLAT, FLAT | {"num_inputs": 256}, lambda row: row.repeat(4)),
        (FLAT | {"num_inputs": 60}, FLAT, lambda row: np.pad(row, (0, 4))),
        (
            IMAGE,
            IMAGE | {"num_inputs": 256, "input_shape": (8, 32)},
            lambda row: np.kron(row.reshape(4, 16), np.ones((2, 2))),
        ),
    ],
)
def test_a_layout_that_keeps_their_places_gives_the_same_outputs(own, other, widen):
    genome, config = founder(**own)
    row = np.random.default_rng(0).normal(0, 0.1, config.genome_config.num_inputs)
    outputs = Network.create(genome, make_config(**other)).activate(widen(row))
    assert outputs == pytest.approx(Network.create(genome, config).activate(row))


def test_explicit_locations_are_taken_as_meant():
    genome, config = founder()
    swapped = config.genome_config.substrate.input_locations[::-1].tolist()
    net = Network.create(genome, make_config(input_locations=swapped))
    assert net.activate([0.1, 0.2]) == pytest.approx(
        Network.create(genome, config).activate([0.2, 0.1])
    )


def test_a_transposed_image_is_refused():
    genome, config = founder(**IMAGE)
    net = pickle.loads(pickle.dumps(Network.create(genome, config)))
    image = np.random.default_rng(0).normal(0, 0.1, (4, 16))
    for same in (image, image[None], image[..., None], image.reshape(1, 64), image.tolist()):
        assert net.activate(same) == net.activate(image.ravel())
    for use in (
        lambda: net.activate(image.T),
        lambda: net.activate_batch([image.T]),
        lambda: NetworkGroup.create([genome], config).activate([image.T]),
    ):
        with pytest.raises(InputError, match=r"shape \(16, 4\), but .* is \(4, 16\)"):
            use()

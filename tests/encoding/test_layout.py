import pickle

import numpy as np
import pytest

from neat_k2.encoding.layout import lay_out
from neat_k2.errors import SettingError
from tests import reference


@pytest.mark.parametrize("seed", range(20))
def test_codes_name_the_cell_that_holds_each_pin(seed):
    _, substrate = reference.random_genome(np.random.default_rng(seed))
    for level in (1, 3):
        cells = [reference.neuron_at(p, substrate.k, level) for p in substrate.input_locations]
        assert (substrate.input_codes >> substrate.shift(level)).tolist() == cells
    centres = substrate.centres(2)
    assert [reference.neuron_at(p, substrate.k, 2) for p in centres] == list(range(len(centres)))


def test_a_point_just_below_a_border_is_in_the_lower_cell():
    pins = {"input_locations": ((-1e-30,), (0.0,)), "output_locations": ((1.0,),)}
    substrate = lay_out(2, 1, k=2, bias_location=(-1.0,), **pins)
    assert (substrate.input_codes >> substrate.shift(1)).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("keys", "k", "inputs", "bias", "outputs"),
    [
        ({"num_inputs": 2, "num_outputs": 1}, 16, [0, 1], 2, [15]),
        ({"num_inputs": 4, "num_outputs": 2}, 32, [0, 1, 2, 3], 4, [30, 31]),
        ({"num_inputs": 3, "num_outputs": 2, "k": 4}, 4, [0, 1, 2], 7, [12, 13]),
        (
            {"num_inputs": 6, "num_outputs": 1, "input_shape": (2, 3)},
            4,
            [0, 1, 4, 2, 3, 6],
            28,
            [60],
        ),
    ],
)
def test_default_layouts_stay_as_stored_genomes_expect(keys, k, inputs, bias, outputs):
    substrate = lay_out(**keys)
    shift = substrate.shift(substrate.pin_level)
    assert substrate.k == k
    assert (substrate.input_codes >> shift).tolist() == inputs
    assert substrate.bias_code >> shift == bias
    assert (substrate.output_codes >> shift).tolist() == outputs


@pytest.mark.parametrize("k", [2, 4, 8, 16])
@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("shape", [(7,), (5, 9), (3, 6, 6), (6, 6, 3), (1, 4)])
def test_any_shape_fits_any_substrate(k, dimensions, shape):
    count = int(np.prod(shape))
    substrate = lay_out(
        count, count, k=k, dimensions=dimensions, input_shape=shape, output_shape=shape
    )
    assert (
        len(set((substrate.input_codes >> substrate.shift(substrate.input_level)).tolist()))
        == count
    )
    assert substrate.input_codes.max() < substrate.bias_code < substrate.output_codes.min()


def test_doubling_an_image_splits_each_pixels_cell():
    small, large = (lay_out(n * n, 1, input_shape=(n, n)) for n in (11, 22))
    shift = small.shift(small.input_level)
    enlarged = (small.input_codes >> shift).reshape(11, 11).repeat(2, 0).repeat(2, 1)
    assert (large.input_codes >> shift).tolist() == enlarged.ravel().tolist()


def test_a_large_substrate_pickles_small():
    substrate = lay_out(50_000, 3)
    saved = pickle.dumps(substrate)
    assert len(saved) < 300
    assert np.array_equal(pickle.loads(saved).input_codes, substrate.input_codes)


@pytest.mark.parametrize(
    ("keys", "key", "message"),
    [
        ({"k": 6}, "k", "power of two"),
        ({"k": 512}, "k", "to 256"),
        ({"dimensions": 0}, "dimensions", "out of range"),
        ({"input_shape": (3, 3)}, "input_shape", "9 values, but num_inputs is 2"),
        ({"input_locations": ((0, 0),)}, "input_locations", "num_inputs is 2"),
        ({"input_locations": ((0, 0), (0, 0))}, "input_locations", "input 1 and input 2"),
        ({"input_locations": ((0, 0), (0,))}, "input_locations", "1 coordinates"),
        ({"bias_location": (0, 2)}, "bias_location", "outside"),
    ],
)
def test_impossible_layouts_name_their_key(keys, key, message):
    with pytest.raises(SettingError, match=message) as raised:
        lay_out(2, 1, **keys)
    assert raised.value.key == key

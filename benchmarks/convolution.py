"""A batch through a genome with feature maps, beside the same layers in numpy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import neat_k2
from benchmarks.contestants import CONTESTANTS
from benchmarks.shared_nodes import first_build
from benchmarks.timing import Line, duration, fastest, race, repeated, speed_up
from neat_k2.encoding.design import Model
from neat_k2.encoding.design.design import OUTPUT_BIAS, design_of
from neat_k2.encoding.design.parts import Bias, Dense, Maps

OUTPUTS, ROWS = 10, 256
TARGET = 0.5  # at most twice numpy's time
# An image's shape, and each layer's window, stride and number of maps.
CASES = (
    ((12, 12, 1), (Maps(3, 1, 4),)),
    ((28, 28, 1), (Maps(5, 2, 8), Maps(5, 3, 8))),
    ((32, 32, 3), (Maps(3, 1, 16), Maps(3, 2, 16))),
    ((84, 84, 4), (Maps(8, 4, 16), Maps(4, 2, 16))),
)


def measure(quick: bool) -> list[Line]:
    return [_line(*CASES[0], rounds=1)] if quick else [_line(*case, rounds=5) for case in CASES]


def _line(shape: tuple[int, ...], layers: tuple[Maps, ...], rounds: int) -> Line:
    relu = {"activation_default": "relu", "activation_options": "relu"}
    pins = {"num_inputs": np.prod(shape), "num_outputs": OUTPUTS, "input_shape": shape}
    config, random = CONTESTANTS["k2"].config(pins | relu), np.random.default_rng(0)
    substrate, head = config.genome_config.substrate, (*layers, Dense())
    design = design_of(substrate, (head,))
    weights = random.normal(0, 0.2, design.size)
    model = Model(design, weights, {})
    genome = neat_k2.K2Genome.assemble(1, model.genes(0.1), "relu", substrate)
    images = random.random((ROWS, *shape))
    maps = [
        (model[path].T.reshape(part.channels, part.window, part.window, -1), part.stride, path)
        for path, part in zip(design.maps, layers, strict=True)
    ]
    last = model[head]

    def in_numpy(convolve: Callable[..., Any]) -> Any:
        values = images
        for filters, stride, path in maps:
            values = convolve(values, filters, stride)
            values += model[(*path, Bias())]
            np.maximum(values, 0, out=values)
        return values.reshape(ROWS, -1) @ last.reshape(-1, OUTPUTS)

    network = neat_k2.Network.create(genome, config)
    biases = weights[design.slices[OUTPUT_BIAS]]
    for convolve in CONVOLUTIONS:
        expected = np.maximum(in_numpy(convolve) + biases, 0)
        np.testing.assert_allclose(network.activate_batch(images), expected, atol=1e-9)
    peers = {convolve.__name__: repeated(in_numpy, convolve) for convolve in CONVOLUTIONS}
    ours = {
        "first build": repeated(first_build, genome, config),
        "a relative's build": repeated(neat_k2.Network.create, genome, config),
        "batch": repeated(network.activate_batch, images),
    }
    samples = race(ours | peers, rounds)
    best = samples[fastest({name: samples[name] for name in peers})]
    return {
        "image": " × ".join(map(str, shape)),
        "connections": f"{len(network.program.sources):,}",
        **{name: duration(samples[name]) for name in ours},
        "numpy": duration(best),
        **speed_up(best, samples["batch"], TARGET),
    }


def _one_product(images: Any, filters: Any, stride: int) -> Any:
    """Copy out every window, and multiply once."""
    windows = sliding_window_view(images, filters.shape[1:], (1, 2, 3))[:, ::stride, ::stride, 0]
    return np.tensordot(windows, filters, ((3, 4, 5), (1, 2, 3)))


def _few_images_at_a_time(images: Any, filters: Any, stride: int) -> Any:
    """The same in pieces, whose windows stay in the processor's cache."""
    pieces = np.array_split(images, min(len(images), 1 + images.size // 2**13))
    return np.concatenate([_one_product(piece, filters, stride) for piece in pieces])


def _images_last(images: Any, filters: Any, stride: int) -> Any:
    """With the images as the last axis, windows are copied in long runs."""
    turned = np.ascontiguousarray(images.transpose(1, 2, 3, 0))
    windows = sliding_window_view(turned, filters.shape[1:], (0, 1, 2))[::stride, ::stride, 0]
    flat = filters.reshape(len(filters), -1)
    rows = [flat @ np.moveaxis(row, 1, -1).reshape(len(row), -1, len(images)) for row in windows]
    return np.array(rows).transpose(3, 0, 1, 2)


CONVOLUTIONS = (_one_product, _few_images_at_a_time, _images_last)

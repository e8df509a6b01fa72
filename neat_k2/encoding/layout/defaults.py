"""Default layouts: where the pins go when the config does not say.

Files store genes but not the pins' places, so a change here would alter every stored network.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np

from neat_k2.encoding.genes import CODE_BITS, Floats
from neat_k2.encoding.layout import zorder
from neat_k2.encoding.layout.substrate import Substrate
from neat_k2.errors import SettingError

Point = tuple[float, ...]
Shape = tuple[int, ...]

MAX_K = 256
MAX_DIMENSIONS = 16
MAX_PINS = 2**18
MAX_HIDDEN = 1024
# Up to these, the layout is *flat*: each pin has a cell of the root to itself, so each weight is
# one constant. Larger layouts are *nested*, with k = 4.
FEW_PINS = 56
FEW_WEIGHTS = 200
FREE_ROOT_CELLS = 12
NESTED_K = 4


@functools.lru_cache(maxsize=16)
def lay_out(
    num_inputs: int,
    num_outputs: int,
    feed_forward: bool = True,
    num_hidden: int = 0,
    k: int | None = None,
    dimensions: int | None = None,
    input_shape: Shape | None = None,
    output_shape: Shape | None = None,
    input_locations: tuple[Point, ...] | None = None,
    output_locations: tuple[Point, ...] | None = None,
    bias_location: Point | None = None,
) -> Substrate:
    """The substrate that a config describes; what it leaves out is filled in."""
    recipe = {key: value for key, value in locals().items() if value is not None}
    _check_range("num_inputs", num_inputs, 1, MAX_PINS)
    _check_range("num_outputs", num_outputs, 1, MAX_PINS)
    _check_range("num_hidden", num_hidden, 0, MAX_HIDDEN)
    _check_shape("input", input_shape, num_inputs)
    _check_shape("output", output_shape, num_outputs)
    if dimensions is None:
        given = [*(input_locations or ())[:1], *(output_locations or ())[:1], bias_location]
        dimensions = next((len(point) for point in given if point), 2)
    _check_range("dimensions", dimensions, 1, MAX_DIMENSIONS)
    shaped = input_shape is not None or output_shape is not None
    if k is None:
        k = NESTED_K if shaped else _default_k(num_inputs, num_outputs, num_hidden)
    if not 2 <= k <= MAX_K or k & (k - 1):
        raise SettingError("k", f"{k} is not a power of two from 2 to {MAX_K}. Try 4, 8 or 16.")

    bits = k.bit_length() - 1
    if not shaped and num_inputs + 1 + num_hidden + num_outputs < k:
        cells = np.arange(k, dtype=np.int64) << CODE_BITS - bits
        points = zorder.centres(cells, bits, dimensions)
        inputs, bias, outputs = points[:num_inputs], points[[num_inputs]], points[-num_outputs:]
    else:
        inputs = _fill_region(0, input_shape or (num_inputs,), bits, dimensions)
        bias = _fill_region(1, (1,), bits, dimensions)
        outputs = _fill_region(-1, output_shape or (num_outputs,), bits, dimensions)

    return Substrate(
        k,
        _explicit("input_locations", input_locations, inputs),
        _explicit("bias_location", None if bias_location is None else [bias_location], bias)[0],
        _explicit("output_locations", output_locations, outputs),
        feed_forward,
        input_shape,
        output_shape,
        recipe,
    )


def spatial_axes(shape: Shape, dimensions: int) -> list[int]:
    """The axes of a shape that span the substrate: its longest, so not a colour channel."""
    longest = sorted(range(len(shape)), key=lambda axis: -shape[axis])[:dimensions]
    return sorted(axis for axis in longest if shape[axis] > 1)


def region_level(bits: int) -> int:
    """The first level with four cells: a *region* each for inputs, bias, hidden and outputs."""
    return math.ceil(2 / bits)


def _default_k(num_inputs: int, num_outputs: int, num_hidden: int) -> int:
    pins = num_inputs + 1 + num_outputs
    cells = pins + num_hidden + FREE_ROOT_CELLS
    if pins > FEW_PINS or num_inputs * num_outputs > FEW_WEIGHTS or cells > MAX_K:
        return NESTED_K
    return max(16, 1 << (cells - 1).bit_length())


def _fill_region(region: int, shape: Shape, bits: int, dimensions: int) -> Floats:
    """Pack values into one corner of a region, on the coarsest grid that holds them.

    Packing keeps neighbours equally far apart, and doubling an image splits each pixel's cell.
    """
    start = stop = region_level(bits) * bits
    count = math.prod(shape)
    codes = np.full(count, region % 2**start << CODE_BITS - start, np.int64)
    indices = np.indices(shape, np.int64).reshape(len(shape), count)
    axes = spatial_axes(shape, dimensions)
    if len(axes) < 2:
        axes = []
    else:
        needed = [(shape[axis] - 1).bit_length() for axis in axes]
        while any(np.less(zorder.axis_bits(dimensions, start, stop)[: len(axes)], needed)):
            stop += bits
        _check_fits(stop, dimensions)
        cells = np.zeros((count, dimensions), np.int64)
        cells[:, : len(axes)] = indices[axes].T
        codes |= zorder.interleave(cells, start, stop)
    rest = [axis for axis in range(len(shape)) if axis not in axes]
    if rest:
        sizes = [shape[axis] for axis in rest]
        stop += math.ceil((math.prod(sizes) - 1).bit_length() / bits) * bits
        _check_fits(stop, dimensions)
        codes |= np.ravel_multi_index(tuple(indices[rest]), sizes) << CODE_BITS - stop
    return zorder.centres(codes, stop, dimensions)


def _explicit(key: str, points: Sequence[Point] | None, default: Floats) -> Floats:
    if points is None:
        return default
    count, dimensions = default.shape
    if len(points) != count:
        counter = key.replace("_locations", "s")
        raise SettingError(
            key,
            f"lists {len(points)} points, but num_{counter} is {count}. "
            "Put commas within a point and spaces between points, as in -1,-0.5 -1,0.5.",
        )
    for point in points:
        text = ",".join(f"{coordinate:g}" for coordinate in point)
        if len(point) != dimensions:
            raise SettingError(
                key,
                f"the point {text} has {len(point)} coordinates, but the substrate has "
                f"{dimensions} dimensions. Give every point {dimensions}, or change dimensions.",
            )
        if not all(-1 <= coordinate <= 1 for coordinate in point):
            raise SettingError(key, f"the point {text} is outside the substrate. Use -1 to 1.")
    return np.array(points, float)


def _check_range(key: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise SettingError(key, f"{value:,} is out of range. Use a value from {low} to {high:,}.")


def _check_shape(side: str, shape: Shape | None, count: int) -> None:
    if shape is not None and (min(shape, default=0) < 1 or math.prod(shape) != count):
        raise SettingError(
            f"{side}_shape",
            f"{' x '.join(map(str, shape))} holds {math.prod(shape):,} values, but num_{side}s is "
            f"{count:,}. Change one so that they agree.",
        )


def _check_fits(bit_count: int, dimensions: int) -> None:
    if bit_count > CODE_BITS - dimensions:
        raise SettingError("dimensions", f"the shapes do not fit in {dimensions}. Use 2 or 3.")

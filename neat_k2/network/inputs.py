"""Turn what users pass as inputs into the one kind of array for which the kernels are compiled."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.layout import Shape
from neat_k2.errors import InputError


def as_row(inputs: ArrayLike, width: int, input_shape: Shape) -> Floats:
    """One row of inputs."""
    row = _as_numbers(inputs)
    if row.size != width:
        raise InputError(
            f"Expected {width} inputs, got {row.size}. Pass as many as num_inputs "
            "in the config, or use activate_batch for several rows."
        )
    _check_image(row.shape, input_shape)
    return row.ravel()


def as_rows(rows: ArrayLike, width: int, input_shape: Shape) -> Floats:
    """A table of rows of inputs."""
    table = _as_numbers(rows)
    if table.ndim == 2 and table.shape[1] == width:
        return table
    if table.ndim == 0 or table.size != len(table) * width:
        raise InputError(
            f"Expected rows of {width} inputs, got an array of shape {table.shape}. "
            "Pass a list of rows, each as long as num_inputs in the config."
        )
    _check_image(table.shape[1:], input_shape)
    return table.reshape(len(table), width)


def thinned(rows: Floats, most: int) -> Floats:
    """A copy of up to so many rows, in order. Every nth could be of one class, so chance picks."""
    chosen = np.random.default_rng(0).choice(len(rows), min(most, len(rows)), False)
    return rows[np.sort(chosen)]


def _check_image(given: tuple[int, ...], input_shape: Shape) -> None:
    """An image with other axes has the right number of pixels, but all in the wrong places."""
    if input_shape is None or given == input_shape:
        return
    axes, expected = ([size for size in shape if size > 1] for shape in (given, input_shape))
    if len(axes) > 1 and len(expected) > 1 and axes != expected:
        raise InputError(
            f"The image has shape {given}, but the config's input_shape is {input_shape}. "
            "Transpose the image, or change input_shape."
        )


def _as_numbers(inputs: ArrayLike) -> Floats:
    try:
        array = np.asarray(inputs)
        if array.dtype.kind == "O":  # float() refuses None, which numpy would turn into NaN
            array = np.array([float(item) for item in array.flat]).reshape(array.shape)
        array = array.astype(float, order="C", casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"Inputs must be numbers, in rows of equal length: {error}") from None
    return array if array.flags.writeable else array.copy()

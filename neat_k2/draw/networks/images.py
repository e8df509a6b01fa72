"""Values and weights as images: their shape, pooling and colour scale."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from scipy import sparse

from neat_k2.draw import style
from neat_k2.draw.networks.diagram import largest
from neat_k2.encoding.genes import Floats
from neat_k2.errors import DrawError


def shrink(matrix: Any, height: int, width: int) -> Floats:
    """A dense matrix within this size, by the means of blocks whose sides are powers of two."""

    def averaging(count: int, most: int) -> sparse.csr_array:
        blocks = np.arange(count) >> ((count - 1) // most).bit_length()
        return sparse.csr_array((1 / np.bincount(blocks)[blocks], (blocks, np.arange(count))))

    rows, columns = map(averaging, matrix.shape, (height, width))
    small: Floats = (rows @ sparse.csr_array(matrix) @ columns.T).toarray()
    return small


def pin_shape(config: Any, role: str) -> tuple[int, ...] | None:
    """The shape that the config gives the inputs or outputs, if it is that of an image."""
    shape = getattr(getattr(config.genome_config, "substrate", None), f"{role}_shape", None)
    return shape if shape is not None and len(shape) > 1 else None


def checked_shape(shape: tuple[int, ...] | None, config: Any) -> tuple[int, ...] | None:
    """The inputs' shape as an image: the caller's, or else the config's."""
    if shape is None:
        return pin_shape(config, "input")
    count = config.genome_config.num_inputs
    if len(shape) < 2 or min(shape) < 1 or math.prod(shape) != count:
        raise DrawError(
            f"The input shape {'×'.join(map(str, shape))} does not fit: give two or more sides "
            f"whose product is the number of inputs, {count:,}."
        )
    return tuple(shape)


def colour_limit(values: Floats) -> float:
    """The end of a colour scale that a few outliers do not wash out."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return largest(np.quantile(sizes, [0.99]) if len(sizes) > 200 else sizes)


def as_image(values: Floats, shape: tuple[int, ...] | None) -> Floats:
    """Values in their shape, with a third axis side by side; without one, wrapped into a square."""
    if shape is None:
        width = len(values) if len(values) <= 16 else math.isqrt(len(values) - 1) + 1
        return np.append(values, np.zeros(-len(values) % width)).reshape(-1, width)
    block = values.reshape(shape)
    if block.ndim > 2 and shape[-1] < shape[0]:  # channels last
        block = np.moveaxis(block, -1, 0)
    return np.hstack(list(block.reshape(-1, *block.shape[-2:])))


def show_signed(
    ax: Axes, values: Floats, limit: float, aspect: Literal["auto", "equal"] = "equal"
) -> AxesImage:
    """Draw a framed heat map with no ticks, white at 0."""
    image = ax.imshow(
        values, style.SIGN_MAP, vmin=-limit, vmax=limit, aspect=aspect, interpolation="none"
    )
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color=style.FAINT)
    return image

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
from neat_k2.encoding.expansion import strongest_in
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, is_k2_config
from neat_k2.errors import DrawError


def shrink(matrix: Any, height: int, width: int) -> Floats:
    """A dense matrix within this size: the strongest value of each block, with its sign.

    In a mean, opposite signs would cancel and a lone weight would fade. Sides are powers of two.
    """
    cells = sparse.coo_array(matrix)
    tall, wide = cells.shape
    down, across = ((tall - 1) // height).bit_length(), ((wide - 1) // width).bit_length()
    shape = ((tall - 1 >> down) + 1, (wide - 1 >> across) + 1)
    blocks = np.ravel_multi_index((cells.row >> down, cells.col >> across), shape)
    return strongest_in(blocks, cells.data, math.prod(shape)).reshape(shape)


def shrink_image(image: Floats, pixels: int) -> Floats:
    """`shrink` to at most this many pixels, by square blocks so that the shape is kept."""
    height, width = image.shape
    while height * width > pixels:
        height, width = (height + 1) // 2, (width + 1) // 2
    return shrink(image, height, width)


def pin_shape(config: Config, role: str) -> tuple[int, ...] | None:
    """The shape that the config gives the inputs or outputs, if it is that of an image."""
    settings = config.genome_config
    shape = getattr(settings.substrate, f"{role}_shape", None) if is_k2_config(settings) else None
    return shape if shape is not None and len(shape) > 1 else None


def checked_shape(shape: tuple[int, ...] | None, config: Config) -> tuple[int, ...] | None:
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

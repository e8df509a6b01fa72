"""Values and weights as images: their shape, size and colour scale, alone or as tiles."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from scipy import sparse

from neat_k2.draw import style
from neat_k2.encoding.expansion import strongest_in
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, is_k2_config
from neat_k2.errors import DrawError


def shrink(matrix: Any, height: int, width: int) -> Floats:
    """A dense matrix within this size: the strongest value of each block, with its sign.

    In a mean, opposite signs would cancel and a lone weight would fade. A block's sides are
    powers of two, as those of K2's cells are.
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
    return style.largest(np.quantile(sizes, [0.99]) if len(sizes) > 200 else sizes)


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


def as_tiles(values: Floats, leading: int) -> Floats:
    """Two axes for each tile, after the leading ones. Volumes have their slices side by side."""
    if values.ndim == leading + 1:
        return values[..., None, :]
    tiles = np.moveaxis(values, -2, leading)
    return tiles.reshape(*tiles.shape[: leading + 1], -1)


def mosaic(tiles: Floats) -> Floats:
    """Tiles `[row, column, y, x]` as one image, with gaps of NaN between them."""
    zoom = max(1, 24 // max(tiles.shape[2:]))
    tiles = tiles.repeat(zoom, 2).repeat(zoom, 3)
    gap = max(1, min(tiles.shape[2:]) // 6)
    spaced = np.pad(tiles, ((0, 0), (0, 0), (0, gap), (0, gap)), constant_values=np.nan)
    return spaced.swapaxes(1, 2).reshape(len(tiles) * spaced.shape[2], -1)[:-gap, :-gap]


def in_grid(tiles: Floats) -> Floats:
    """Tiles `[tile, y, x]` in rows and columns that make about a square."""
    count, tall, wide = tiles.shape
    down = min(count, max(1, round(math.sqrt(count * wide / tall))))
    across = math.ceil(count / down)
    spare = np.full((-count % across, tall, wide), np.nan)
    return np.concatenate([tiles, spare]).reshape(-1, across, tall, wide)


def show_mosaic(ax: Axes, image: Floats, limit: float) -> AxesImage:
    """Draw a mosaic with its gaps left blank. One of long sequences is stretched to fit."""
    shown = show_signed(ax, image, limit, "auto" if image.shape[1] > 20 * len(image) else "equal")
    shown.set_cmap(style.SIGN_MAP.with_extremes(bad="none"))
    ax.spines[:].set_visible(False)
    return shown

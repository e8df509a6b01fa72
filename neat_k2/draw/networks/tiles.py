"""Filters and responses as tiles of one image."""

from __future__ import annotations

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from neat_k2.draw import style
from neat_k2.draw.networks.images import show_signed
from neat_k2.encoding.genes import Floats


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

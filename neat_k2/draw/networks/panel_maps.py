"""Several networks of many pins side by side, as maps of their weights from the inputs."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from neat_k2.draw import style
from neat_k2.draw.networks.diagram import Diagram, NodeNames, k2_genes, names_of
from neat_k2.draw.networks.images import (
    as_image,
    as_tiles,
    colour_limit,
    in_grid,
    mosaic,
    show_mosaic,
    show_signed,
    shrink,
    shrink_image,
)
from neat_k2.draw.networks.layers import layers_of, receptive_field
from neat_k2.draw.networks.sheets import Sheets
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome

MAX_PINS = 24
TILES_WIDTH = 1.6  # inches, for which their names are sized
_TALLEST = 2.2  # about the most that a grid of tiles is taller than wide
_MAP_SIDE = 128
_GAP = 0.06  # of a tile's width


def draw_maps(
    genomes: Sequence[Genome],
    config: Config,
    diagrams: Sequence[Diagram | None],
    axes: Sequence[Axes],
    node_names: NodeNames,
    shape: tuple[int, ...] | None,
) -> str:
    """Draw each network on its axes, with tiles if the inputs have a shape. Returns a caption."""
    targets = list(config.genome_config.output_keys)
    pairs = list(zip(genomes, diagrams, strict=True))
    whole: list[Any]
    if len(targets) > MAX_PINS:
        shape, names, subject = None, [], "the inputs (columns) to the outputs (rows)"
        # If one network must be drawn from its genes, all are, to keep them on one scale.
        pooled = any(diagram is None for diagram in diagrams)
        layers = [layers_of(g, config, None if pooled else diagram) for g, diagram in pairs]
        whole = [each.between(each.groups[0], each.groups[-1]).T for each in layers]
    else:
        pooled, hidden = False, _best_fed(diagrams, max(4, len(targets) // 3))
        names = list(names_of(targets, hidden, node_names).values())
        also = f" and {style.counted(len(hidden), 'hidden neuron')}" * bool(hidden)
        subject = f"the inputs to each output{also}, a {'tile' if shape else 'row'} each"
        whole = [
            np.array([receptive_field(g, config, diagram, key) for key in targets + hidden])
            for g, diagram in pairs
        ]
    images = [_reduced(fields, shape) for fields in whole]
    limits = [colour_limit(image) for image in images if image.any()] or [1.0]
    one_scale = max(limits) <= 6 * min(limits)
    for ax, image in zip(axes, images, strict=True):
        limit = max(limits) if one_scale else colour_limit(image)
        (_draw_tiles if shape else _draw_rows)(ax, image, limit, names)
        if not one_scale and image.any():
            ax.set_xlabel(f"darkest {style.number(limit, 2)}", size=7, color=style.MUTED)
    pooled |= images[0].size < math.prod(whole[0].shape)
    what = "The locally strongest weights" if pooled else "Weights"
    scale = f"the darkest is {style.number(max(limits))}" if one_scale else "each has its own scale"
    return f"{what} from {subject}. Blue is positive and orange negative; {scale}."


def draw_filters(
    genomes: Sequence[Genome], networks: Sequence[Sheets | None], axes: Sequence[Axes]
) -> str:
    """Draw the filters of each network's first feature maps. Returns a caption."""
    firsts = [each.maps[0].filters if each and each.maps else None for each in networks]
    limit = colour_limit(np.concatenate([f for f in firsts if f is not None], axis=None))
    for ax, genome, filters in zip(axes, genomes, firsts, strict=True):
        if filters is None:
            # A center of genomes with different structures has no design to draw.
            words = "no feature maps" if k2_genes(genome).design else "mixed structures"
            ax.text(0.5, 0.5, words, ha="center", size=8, color=style.MUTED)
            ax.set_axis_off()
        else:
            tiles = as_tiles(filters, 2)
            image = mosaic(tiles if len(tiles) > 1 else in_grid(tiles[0]))
            show_mosaic(ax, image, limit)
            ax.set_xlim(-0.15 * image.shape[1], 1.15 * image.shape[1])  # apart from its neighbours
    return (
        "The filters of the first feature maps. Blue is positive and orange negative; "
        f"the darkest is {style.number(limit)}."
    )


def _best_fed(diagrams: Sequence[Diagram | None], most: int) -> list[int]:
    """The hidden neurons that take the most weight from the inputs, over all the networks."""
    totals: Counter[int] = Counter()
    for diagram in diagrams:
        if diagram is None:
            return []
        fed = (diagram.sources < 0) & np.isin(diagram.targets, diagram.hidden)
        keys, places = np.unique(diagram.targets[fed], return_inverse=True)
        sums = np.bincount(places, np.abs(diagram.weights[fed]))
        totals.update(dict(zip(keys.tolist(), sums.tolist(), strict=True)))
    return sorted(key for key, _ in totals.most_common(most))


def _reduced(fields: Any, shape: tuple[int, ...] | None) -> Floats:
    """One map that fits a panel, or with a shape, a stack of tiles that do."""
    if shape is None:
        return shrink(fields, _MAP_SIDE, _MAP_SIDE)
    pixels = _MAP_SIDE**2 // len(fields)
    return np.array([shrink_image(as_image(field, shape), pixels) for field in fields])


def _draw_rows(ax: Axes, image: Floats, limit: float, names: list[str]) -> None:
    show_signed(ax, image, limit, aspect="auto")
    for row in range(1, len(names)):
        ax.axhline(row - 0.5, color=style.FAINT, lw=0.5)
    cell = ax.get_subplotspec()
    if names and (cell is None or cell.is_first_col()):
        size = min(7, 0.8 * ax.bbox.height * 72 / ax.figure.dpi / len(names))
        ax.set_yticks(range(len(names)), map(style.plot_text, names), size=size, color=style.INK)
        ax.tick_params(length=0)


def _draw_tiles(ax: Axes, tiles: Floats, limit: float, names: list[str]) -> None:
    """A grid of framed and named tiles, each 1 wide."""
    count, tall = len(tiles), tiles.shape[1] / tiles.shape[2]
    across = min(count, math.ceil(math.sqrt(count * tall / _TALLEST)))
    points = TILES_WIDTH * 72 / across / (1 + 2 * _GAP)
    size = float(np.clip(points / 4, 4, 7))
    row_height = tall + _GAP + 1.3 * size / points
    for place, (tile, name) in enumerate(zip(tiles, names, strict=True)):
        left, bottom = place % across * (1 + _GAP), (place // across + 1) * row_height
        show_signed(ax, tile, limit).set_extent((left, left + 1, bottom, bottom - tall))
        frame = Rectangle((left, bottom - tall), 1, tall, fill=False, clip_on=False)
        ax.add_patch(frame).set(edgecolor=style.MUTED, linewidth=0.5)
        words = style.plot_text(style.shortened(name, max(6, int(points / size * 1.7))))
        ax.text(left + 0.5, bottom - tall - 0.02, words, size=size, ha="center", va="bottom")
    # The margins keep one panel's tiles apart from the next one's.
    ax.set_xlim(-_GAP * across / 2, across * (1 + _GAP) - _GAP + _GAP * across / 2)
    ax.set_ylim(math.ceil(count / across) * row_height, 0)
    ax.spines[:].set_visible(False)
    ax.set_anchor("N")

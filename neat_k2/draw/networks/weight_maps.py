"""A network's weights as heat maps: the picture that stays readable at any size."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase, SubFigure
from matplotlib.ticker import MaxNLocator

from neat_k2.draw import style
from neat_k2.draw.figure import room_or_new, styled
from neat_k2.draw.networks.diagram import (
    Diagram,
    NodeNames,
    diagram_of,
    name_of,
    names_of,
    title_of,
)
from neat_k2.draw.networks.images import (
    as_image,
    as_tiles,
    checked_shape,
    colour_limit,
    mosaic,
    pin_shape,
    show_mosaic,
    show_signed,
    shrink,
)
from neat_k2.draw.networks.layers import DrawnLayer, layers_of, receptive_field
from neat_k2.draw.networks.sheets import INPUTS, Sheets, sheets_of
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome

MAX_FIELDS = 16
_MAX_TICKS = 32
_MAP_SIDE = 600


@styled()
def weights(
    genome: Genome,
    config: Config,
    ax: Axes | None = None,
    *,
    node_names: NodeNames = None,
    input_shape: tuple[int, ...] | None = None,
    volatility: bool = False,
) -> Figure | SubFigure:
    """The weight matrix, layer by layer; for image inputs, also what each output sees.

    A network with feature maps shows their filters, and the weights from there to the outputs.
    `input_shape` gives the image's shape where the config does not, as for stock genomes.
    `volatility=True` maps each weight's mutation step size in its place.
    """
    if not volatility and (sheets := sheets_of(genome, config)) and sheets.maps:
        return _filters(genome, config, sheets, ax, node_names)
    diagram = diagram_of(genome, config)
    shape = checked_shape(input_shape, config)
    layers = layers_of(genome, config, diagram)
    if volatility:
        layers = replace(layers, matrix=layers.matrix * 0 if layers.steps is None else layers.steps)
    names = names_of(config.genome_config.output_keys, (), node_names)
    names |= diagram.names(node_names) if diagram else {}
    targets = layers.groups[1:]
    sources = [g for g in layers.groups if g.role == "input" or layers.matrix[g.places].nnz]
    blocks = [
        [shrink(layers.between(s, t).T, _MAP_SIDE // 2, _MAP_SIDE) for s in sources]
        for t in targets
    ]
    widths, heights = ([_extent(group) for group in side] for side in (sources, targets))
    width = min(9.0, 2.4 + 1.5 * sum(widths))
    if widths == heights:
        width = min(width, 6.2)
    height = min(6.0, 1.3 + 0.9 * sum(heights))
    fields = _fields(genome, config, diagram, shape) if shape and not volatility else {}
    rows = math.ceil(len(fields) / 8)
    below = 1.3 * rows + 0.3 * bool(rows)
    figure = room_or_new(ax, max(width, 7.0 if fields else 4.0), height + below)
    figure.suptitle(title_of(genome), x=0.01, ha="left")
    top: FigureBase = figure
    if fields:
        parts = figure.add_gridspec(2, height_ratios=[height, below])
        top, bottom = figure.add_subfigure(parts[0]), figure.add_subfigure(parts[1])
        _draw_fields(bottom, fields, names, rows)

    grid = top.subplots(
        len(targets), len(sources), squeeze=False, width_ratios=widths, height_ratios=heights
    )
    limit = colour_limit(np.concatenate([block.ravel() for row in blocks for block in row]))
    for (row, column), panel in np.ndenumerate(grid):
        source, target = sources[column], targets[row]
        image = show_signed(panel, blocks[row][column], limit, aspect="auto")
        image.set_extent((-0.5, len(source.places) - 0.5, len(target.places) - 0.5, -0.5))
        if volatility:
            image.set(cmap=style.SIZE_MAP, clim=(0, limit))
        if row == len(targets) - 1:
            _label(panel.xaxis, "from", source, names, config)
        if column == 0:
            _label(panel.yaxis, "to", target, names, config)
    top.align_labels()
    label = "mutation step size" if volatility else "weight"
    widest, tallest = (max(len(group.places) for group in side) for side in (sources, targets))
    if layers.pool > 1 or widest > _MAP_SIDE or tallest > _MAP_SIDE // 2:
        label += ", greatest in each pixel"
    extend = "max" if volatility else "both"
    top.colorbar(image, ax=grid, label=label, extend=extend, aspect=7 * height)
    return figure


def _filters(
    genome: Genome, config: Config, sheets: Sheets, place: Axes | None, node_names: NodeNames
) -> Figure | SubFigure:
    tiles = [as_tiles(s.filters, 2) for s in sheets.hidden if s.filters is not None]
    turned = [len(each) > each.shape[1] for each in tiles]
    tiles = [t.swapaxes(0, 1) if turn else t for t, turn in zip(tiles, turned, strict=True)]
    images = [mosaic(each) for each in tiles]
    heads = [head for head in sheets.heads if head.relation is None]
    widths = [min(5.6, 0.6 * each.shape[1]) for each in tiles]
    heights = [
        float(np.clip(width * len(image) / image.shape[1], 0.6, 3.2))
        for width, image in zip(widths, images, strict=True)
    ]
    heights += [float(np.clip(0.13 * head.weights.shape[1], 0.6, 1.6)) for head in heads]
    figure = room_or_new(place, 7.0, 0.4 + sum(heights) + 0.8 * len(heights))
    figure.suptitle(title_of(genome), x=0.01, ha="left")
    axes = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    for ax, sheet, image, turn, height in zip(
        axes, sheets.maps, images, turned, heights, strict=False
    ):
        shown = show_mosaic(ax, image, colour_limit(image))
        ax.set_xlabel(f"a {'row' if turn else 'column'} for each map's filter")
        ax.set_title(f"{sheet.title}: {sheet.note}", loc="left", size=9)
        figure.colorbar(
            shown, ax=ax, label="weight", extend="both", aspect=9 * height, panchor=(0, 0.5)
        )
    for ax, head in zip(axes[len(images) :], heads, strict=True):
        image = shrink(head.weights.T, _MAP_SIDE // 2, _MAP_SIDE)
        shown = show_signed(ax, image, colour_limit(image), aspect="auto")
        source = "the inputs" if head.source == INPUTS else sheets.hidden[head.source].title.lower()
        ax.set_title(f"To the outputs, from {source}", loc="left", size=9)
        ax.set_xlabel(f"{style.counted(len(head.weights), 'source')}, by position and then map")
        if (count := config.genome_config.num_outputs) <= MAX_FIELDS:
            names = [style.plot_text(name_of(key, node_names)) for key in range(count)]
            ax.set_yticks(range(count), names, size=7)
        figure.colorbar(shown, ax=ax, label="weight", extend="both", aspect=12)
    return figure


def _extent(group: DrawnLayer) -> float:
    return float(np.clip(len(group.places) ** 0.5 / 2, 0.5, 4))


def _label(axis: Any, word: str, group: DrawnLayer, names: dict[int, str], config: Config) -> None:
    across = word == "from"
    in_z_order = group.role != "hidden" and pin_shape(config, group.role) is not None
    joint = "\n" if len(group.places) < 16 else " "
    axis.set_label_text(f"{word}{joint}{group.title}" + ", in Z-order" * in_z_order)
    if 0 < len(group.keys) <= (_MAX_TICKS if across else _MAX_TICKS * 3 // 4):
        labels = [style.plot_text(names[key]) for key in group.keys]
        axis.set_ticks(range(len(labels)), labels, rotation=90 * across, fontsize=7)
    elif group.keys and group.role != "hidden" and not in_z_order:
        axis.set_major_locator(MaxNLocator(6, steps=(1, 2, 5, 10), integer=True))


def _fields(
    genome: Genome, config: Config, diagram: Diagram | None, shape: tuple[int, ...]
) -> dict[int, Floats]:
    """For some outputs and hidden neurons, by key, their weights from the inputs as an image."""
    count = config.genome_config.num_outputs
    keys = np.unique(np.linspace(0, count - 1, min(count, MAX_FIELDS)).round()).astype(int).tolist()
    if diagram is not None:
        seeing = np.intersect1d(diagram.hidden, diagram.targets[diagram.sources < 0])
        keys += seeing[: MAX_FIELDS - len(keys)].tolist()
    return {key: as_image(receptive_field(genome, config, diagram, key), shape) for key in keys}


def _draw_fields(
    figure: FigureBase, fields: dict[int, Floats], names: dict[int, str], rows: int
) -> None:
    figure.suptitle("Direct weights from the input image to a neuron", x=0.01, ha="left", size=9)
    grid = figure.subplots(rows, math.ceil(len(fields) / rows), squeeze=False)
    limit = colour_limit(np.concatenate(list(fields.values()), axis=None))
    for ax, (key, field) in zip(grid.flat, fields.items(), strict=False):
        image = show_signed(ax, field, limit)
        ax.set_title(style.plot_text(names[key]), fontsize=8, pad=3)
    for ax in grid.flat[len(fields) :]:
        ax.set_axis_off()
    figure.colorbar(image, ax=grid, label="weight", extend="both", aspect=9 * rows)

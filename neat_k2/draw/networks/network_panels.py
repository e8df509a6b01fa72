"""Several networks side by side, in one layout and on one scale."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from neat_k2.draw import style
from neat_k2.draw.figure import styled
from neat_k2.draw.networks import network_layout
from neat_k2.draw.networks.diagram import Diagram, NodeNames, diagram_of, largest, name_of
from neat_k2.draw.networks.images import (
    as_image,
    colour_limit,
    pin_shape,
    show_signed,
    shrink,
)
from neat_k2.draw.networks.layers import layers_of, receptive_field
from neat_k2.encoding.genes import Floats
from neat_k2.errors import DrawError

CUT = 0.06  # of a network's strongest weight
MAX_CONNECTIONS = 60
MAX_PINS = 24
_MAP_SIDE = 128
_TILE_SIDE = 20


@styled()
def draw_panels(
    genomes: Sequence[Any],
    config: Any,
    axes: Sequence[Axes],
    node_names: NodeNames = None,
    dropped: int = 0,
) -> str:
    """Draw each genome on its axes, and return a caption that says how to read them.

    A neuron has the same place in every panel. A center's rare connections are weak ones, so one
    cut by strength drops both. Networks with many pins are drawn as weight maps. `dropped`
    counts the connections that the caller has already removed.
    """
    if len(genomes) != len(axes):
        raise DrawError(f"There are {len(genomes)} networks but {len(axes)} axes; pass one each.")
    if not len(genomes):
        return ""
    diagrams = [diagram_of(genome, config) for genome in genomes]
    listed = [diagram for diagram in diagrams if diagram is not None]
    shown = [d.strongest(MAX_CONNECTIONS, CUT).without_idle_pins(MAX_PINS) for d in listed]
    inputs = {key for diagram in shown for key in diagram.inputs}
    outputs = {key for diagram in shown for key in diagram.outputs}
    if len(listed) < len(diagrams) or max(len(inputs), len(outputs)) > MAX_PINS:
        return _draw_maps(genomes, config, diagrams, axes) + _left_out(dropped)

    layout = network_layout.shared_layout(shown)
    limit = largest(np.concatenate([diagram.weights for diagram in shown]))
    for ax, diagram in zip(axes, shown, strict=True):
        width, height = np.array(ax.bbox.size) * 72 / ax.figure.dpi
        diameter = float(np.clip(0.6 * min(height / layout.rows, width / layout.columns), 2.5, 8))
        lines = network_layout.draw_connections(ax, layout, diagram)
        network_layout.paint(lines, diagram.weights, limit, widest=2.6)
        network_layout.draw_neurons(ax, layout, diagram, diameter)
        # Names go on the outer edges of a grid, where they take no room from the networks.
        cell = ax.get_subplotspec()
        pins = [
            *(inputs if cell is None or cell.is_first_col() else ()),
            *(outputs if cell is None or cell.is_last_col() or ax is axes[-1] else ()),
        ]
        names = {key: name_of(key, node_names) for key in sorted(pins)}
        network_layout.label_pins(ax, layout, names, diameter, min(7, height / layout.rows))
    dropped += sum(len(a.weights) - len(b.weights) for a, b in zip(listed, shown, strict=True))
    return (
        "Inputs are squares and outputs diamonds. Blue weights are positive and orange negative; "
        f"the widest is {style.number(limit)}.{_left_out(dropped)}"
    )


def _left_out(count: int) -> str:
    return f" Left out: {style.counted(count, 'weak or rare connection')}." if count else ""


def _draw_maps(
    genomes: Sequence[Any], config: Any, diagrams: Sequence[Diagram | None], axes: Sequence[Axes]
) -> str:
    shape = pin_shape(config, "input")
    targets = list(config.genome_config.output_keys)
    maps: list[Any]
    pooled = False
    pairs = list(zip(genomes, diagrams, strict=True))
    if len(targets) > MAX_PINS:
        shape, subject = None, "the inputs (columns) to the outputs (rows)"
        # One way for all, or the maps would not be on one scale.
        pooled = any(diagram is None for diagram in diagrams)
        layers = [layers_of(g, config, None if pooled else diagram) for g, diagram in pairs]
        maps = [each.between(each.groups[0], each.groups[-1]).T for each in layers]
    else:
        hidden = _best_fed(diagrams, max(4, len(targets) // 3))
        subject = "each output" + f", then {style.counted(len(hidden), 'hidden neuron')}" * bool(
            hidden
        )
        subject = f"the inputs to {subject}, a {'tile' if shape else 'row'} each"
        fields = [
            [receptive_field(g, config, d, key) for key in targets + hidden] for g, d in pairs
        ]
        pooled = bool(shape) and max(as_image(fields[0][0], shape).shape) > _TILE_SIDE
        maps = [_mosaic(rows, shape) if shape else np.array(rows) for rows in fields]
    images = [shrink(matrix, _MAP_SIDE, _MAP_SIDE) for matrix in maps]
    limits = [colour_limit(image) for image in images if image.any()] or [1.0]
    one_scale = max(limits) <= 6 * min(limits)
    for ax, image in zip(axes, images, strict=True):
        limit = max(limits) if one_scale else colour_limit(image)
        show_signed(ax, image, limit, aspect="equal" if shape else "auto")
        if not one_scale and image.any():
            backing = {"facecolor": "white", "linewidth": 0, "pad": 1}
            words = f"±{style.number(limit, 2)}"
            ax.text(0.98, 0.02, words, size=7, ha="right", transform=ax.transAxes, bbox=backing)
    pooled |= images[0].shape != maps[0].shape
    what = "The locally strongest weights" if pooled else "Weights"
    scale = f"the darkest is {style.number(max(limits))}" if one_scale else "each has its own scale"
    return f"{what} from {subject}. Blue is positive and orange negative; {scale}."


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


def _mosaic(fields: list[Floats], shape: tuple[int, ...]) -> Floats:
    across = math.isqrt(len(fields) - 1) + 1
    tiles = [np.pad(shrink(as_image(field, shape), _TILE_SIDE, _TILE_SIDE), 1) for field in fields]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % across)
    return np.block([tiles[start : start + across] for start in range(0, len(tiles), across)])

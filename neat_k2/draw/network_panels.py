"""Several networks side by side, in one layout and on one scale."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from neat_k2.draw import network_layout, style
from neat_k2.draw.diagram import Diagram, NodeNames, diagram_of, largest, name_of
from neat_k2.draw.figure import styled
from neat_k2.draw.layers import (
    as_image,
    colour_limit,
    layers_of,
    pin_shape,
    receptive_field,
    shrink,
)
from neat_k2.draw.weight_maps import show_signed
from neat_k2.errors import DrawError

CUT = 0.06  # of a network's strongest weight
MAX_CONNECTIONS = 60
MAX_PINS = 24
_MAP_SIDE = 128


@styled()
def draw_panels(
    genomes: Sequence[Any], config: Any, axes: Sequence[Axes], node_names: NodeNames = None
) -> str:
    """Draw each genome on its axes, and return a caption that says how to read them.

    A neuron has the same place in every panel. A center's rare connections are weak ones, so one
    cut by strength drops both. Networks with many pins are drawn as weight maps.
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
        return _draw_maps(genomes, config, diagrams, axes)

    layout = network_layout.shared_layout(shown)
    limit = largest(np.concatenate([diagram.weights for diagram in shown]))
    for ax, diagram in zip(axes, shown, strict=True):
        width, height = ax.bbox.size * 72 / ax.figure.dpi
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
    left_out = sum(len(a.weights) - len(b.weights) for a, b in zip(listed, shown, strict=True))
    return (
        "Inputs are squares and outputs diamonds. Blue weights are positive and orange negative; "
        f"the widest is {style.number(limit)}."
        + (f" Left out: {style.counted(left_out, 'weak or rare connection')}." if left_out else "")
    )


def _draw_maps(
    genomes: Sequence[Any], config: Any, diagrams: list[Diagram | None], axes: Sequence[Axes]
) -> str:
    shape = pin_shape(config, "input")
    outputs = config.genome_config.num_outputs
    maps = []
    for genome, diagram in zip(genomes, diagrams, strict=True):
        if shape is not None:
            maps.append(as_image(receptive_field(genome, config, diagram, outputs // 2), shape))
        else:
            layers = layers_of(genome, config, diagram)
            direct = layers.between(layers.groups[:1], layers.groups[-1:])
            maps.append(shrink(direct, _MAP_SIDE, _MAP_SIDE))
    limit = colour_limit(np.concatenate([image.ravel() for image in maps]))
    for ax, image in zip(axes, maps, strict=True):
        show_signed(ax, image, limit, aspect="auto" if shape is None else "equal")
    subject = "inputs (rows) to outputs (columns)"
    if shape is not None:
        subject = f"each input to output {outputs // 2}"
    return (
        f"Maps of the direct weights from {subject}. Blue is positive and orange negative; "
        f"the darkest is {style.number(limit)} or more."
    )

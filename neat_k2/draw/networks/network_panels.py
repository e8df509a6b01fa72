"""Several networks side by side, in one layout and on one scale."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from neat_k2.draw import style
from neat_k2.draw.figure import styled
from neat_k2.draw.networks import network_layout
from neat_k2.draw.networks.diagram import NodeNames, diagram_of, name_of
from neat_k2.draw.networks.images import checked_shape
from neat_k2.draw.networks.panel_maps import MAX_PINS, draw_filters, draw_maps
from neat_k2.draw.networks.sheets import sheets_of
from neat_k2.encoding.kinds import Config, Genome

CUT = 0.06  # of a network's strongest weight
MAX_CONNECTIONS = 60


@styled()
def draw_panels(
    genomes: Sequence[Genome],
    config: Config,
    axes: Sequence[Axes],
    node_names: NodeNames = None,
    dropped: int = 0,
    input_shape: tuple[int, ...] | None = None,
) -> str:
    """Draw each genome on its axes, and return a caption that says how to read them.

    A neuron has the same place in every panel, and weak connections are left out. Networks with
    many inputs or outputs are drawn as weight maps. `dropped` counts the connections that the
    caller has already removed.
    """
    shape = checked_shape(input_shape, config)
    sheets = [sheets_of(genome, config) for genome in genomes]
    if any(each and each.maps for each in sheets):
        return draw_filters(genomes, sheets, axes) + _left_out(dropped)
    diagrams = [diagram_of(genome, config) for genome in genomes]
    listed = [diagram for diagram in diagrams if diagram is not None]
    shown = [d.strongest(MAX_CONNECTIONS, CUT).without_idle_pins(MAX_PINS) for d in listed]
    inputs = {key for diagram in shown for key in diagram.inputs}
    outputs = {key for diagram in shown for key in diagram.outputs}
    # An image's many weights are each weak, so the strongest few would miss what a network sees.
    sees_image = shape and any(len(d.without_idle_pins(0).inputs) > MAX_PINS for d in listed)
    if sees_image or len(listed) < len(diagrams) or max(len(inputs), len(outputs)) > MAX_PINS:
        return draw_maps(genomes, config, diagrams, axes, node_names, shape) + _left_out(dropped)

    layout = network_layout.common_layout(shown)
    limit = style.largest(np.concatenate([diagram.weights for diagram in shown]))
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
        network_layout.label_pins(ax, layout, names, diameter, min(7, 0.8 * height / layout.rows))
    dropped += sum(len(a.weights) - len(b.weights) for a, b in zip(listed, shown, strict=True))
    return (
        "Inputs are squares and outputs diamonds. Blue weights are positive and orange negative; "
        f"the widest is {style.number(limit)}.{_left_out(dropped)}"
    )


def _left_out(count: int) -> str:
    return f" Left out: {style.counted(count, 'weak or rare connection')}." if count else ""

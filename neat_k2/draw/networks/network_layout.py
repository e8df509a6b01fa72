"""One layered layout for several networks, and the drawing of a network in it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection

from neat_k2.draw import style
from neat_k2.draw.networks.diagram import Diagram, hidden_layers
from neat_k2.encoding.genes import Floats

MARKERS = {"input": "s", "hidden": "o", "output": "D"}
_SWEEPS = 8
_ALONG = np.linspace(0, 1, 17)[:, None]


@dataclass(frozen=True)
class Layout:
    """Places in the unit square: inputs at x = 0, outputs at x = 1."""

    places: dict[int, tuple[float, float]]
    columns: int
    rows: int


def common_layout(diagrams: Sequence[Diagram]) -> Layout:
    """Place every neuron of these networks once, near the mean height of its neighbours."""
    inputs = sorted({key for d in diagrams for key in d.inputs}, reverse=True)
    outputs = sorted({key for d in diagrams for key in d.outputs})
    hidden = sorted({key for d in diagrams for key in d.hidden})
    pairs = np.array(sorted({pair for d in diagrams for pair in d.pairs}), np.int64).reshape(-1, 2)
    depths = hidden_layers(hidden, pairs[:, 0], pairs[:, 1])
    layers = [[key for key in hidden if depths[key] == n] for n in sorted(set(depths.values()))]
    neighbours: dict[int, list[int]] = {key: [key] for key in hidden}
    for source, target in pairs.tolist():
        neighbours.get(source, []).append(target)
        neighbours.get(target, []).append(source)
    columns = [inputs, *layers, outputs]
    heights = {key: y for column in columns for key, y in _spread(column).items()}
    for layer in layers * _SWEEPS:
        layer.sort(key=lambda key: float(np.mean([heights[n] for n in neighbours[key]])))
        heights.update(_spread(layer))
    # Staggered, so that a chain of neurons does not hide the connections that pass it by.
    for number, layer in enumerate(layers if len(layers) > 1 else []):
        for key in layer:
            heights[key] += (0.22, -0.22, 0.1, -0.1)[number % 4] / len(layer)
    places = {
        key: (number / (len(columns) - 1), heights[key])
        for number, column in enumerate(columns)
        for key in column
    }
    return Layout(places, len(columns), max(1, *map(len, columns)))


def draw_connections(ax: Axes, layout: Layout, diagram: Diagram) -> LineCollection:
    """Add the connections, unpainted, and fit the axes to the layout."""
    curves = [_curve(layout, source, target) for source, target in diagram.pairs]
    lines = LineCollection(curves, capstyle="round", zorder=1, clip_on=False)
    ax.add_collection(lines)
    ax.set(xlim=(-0.08, 1.08), ylim=(-0.03, 1.03))
    ax.set_axis_off()
    return lines


def paint(lines: LineCollection, values: Floats, limit: float, widest: float) -> None:
    """Colour connections by sign, and widen them by strength."""
    fractions = [style.fraction_of(value, limit) for value in values.tolist()]
    signs = [style.sign_colour(value) if value else style.FAINT for value in values.tolist()]
    colours = zip(signs, fractions, strict=True)
    lines.set_color([(colour, 0.4 + 0.5 * part**0.5) for colour, part in colours])
    lines.set_linewidth([0.45 + widest * part for part in fractions])


def draw_neurons(
    ax: Axes, layout: Layout, diagram: Diagram, diameter: float
) -> list[tuple[list[int], PathCollection]]:
    """Add the neurons, this many points across. Returns each role's keys and markers."""
    drawn = []
    for role, keys in zip(MARKERS, (diagram.inputs, diagram.hidden, diagram.outputs), strict=True):
        x, y = np.array([layout.places[key] for key in keys]).reshape(-1, 2).T
        markers = ax.scatter(x, y, diameter**2, marker=MARKERS[role], zorder=2, clip_on=False)
        markers.set(facecolor=style.ROLE_FILLS[role], edgecolor=style.INK, linewidth=0.6)
        drawn.append((keys, markers))
    return drawn


def label_pins(ax: Axes, layout: Layout, names: Mapping[int, str], gap: float, size: float) -> None:
    """Write input names to the left of their neurons, and output names to the right."""
    for key, name in names.items():
        offset, align = (-gap, "right") if key < 0 else (gap, "left")
        ax.annotate(
            style.plot_text(name),
            layout.places[key],
            (offset, 0),
            textcoords="offset points",
            ha=align,
            va="center",
            fontsize=size,
        )


def _spread(keys: list[int]) -> dict[int, float]:
    return {key: 1 - (row + 0.5) / len(keys) for row, key in enumerate(keys)}


def _curve(layout: Layout, source: int, target: int) -> Floats:
    start, end = np.array(layout.places[source]), np.array(layout.places[target])
    reach = end - start
    if source == target:
        size = min(0.14, 0.9 / layout.rows)
        first, second = start + np.array([-size, size]), start + np.array([size, size])
    elif reach[0] > 0:
        passes_level = reach[0] * (layout.columns - 1) > 1.5 and abs(reach[1]) < 0.05
        pull = np.array([reach[0] * 0.35, 0.0])
        lift = np.array([0.0, 0.5 * min(reach[0], 0.6) / layout.rows * passes_level])
        first, second = start + pull + lift, end - pull + lift
    else:  # a recurrent connection bows aside, to the other side from its reverse
        bow = np.array([-reach[1], reach[0]]) * 0.22
        first, second = start + reach / 4 + bow, end - reach / 4 + bow
    t, s = _ALONG, 1 - _ALONG
    curve: Floats = s**3 * start + 3 * s**2 * t * first + 3 * s * t**2 * second + t**3 * end
    return curve

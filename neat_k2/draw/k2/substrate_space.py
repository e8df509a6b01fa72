"""The K2 substrate in space: its neurons, their Z-order curve and the pins."""

from __future__ import annotations

from typing import Any

import neat
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy
from mpl_toolkits.mplot3d.art3d import Line3DCollection  # type: ignore[import-untyped]
from scipy.spatial import KDTree

from neat_k2.draw import style
from neat_k2.draw.figure import axes_or_new, styled
from neat_k2.draw.k2.root_cells import k2_substrate
from neat_k2.draw.networks.diagram import NodeNames, k2_genes, name_of, title_of
from neat_k2.draw.networks.layers import bias_cells, expressed
from neat_k2.draw.networks.network_layout import MARKERS, paint
from neat_k2.encoding.expansion import finest_level
from neat_k2.encoding.genes import Floats, Genes
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.encoding.layout import Substrate
from neat_k2.errors import DrawError

MAX_NEURONS = 16384
_USUAL_NEURONS = {1: 64, 2: 256, 3: 64}
_WIRED_CELLS = 256
_MAX_WIRES = 64
_MAX_NAMES = 24
_PIN_LOOKS = {
    "input": (MARKERS["input"], style.MUTED),
    "bias": ("^", style.GAINED),
    "output": (MARKERS["output"], style.HIGHLIGHT),
}


@styled()
def substrate(
    genome: Genome | neat.Config,
    config: Config | None = None,
    ax: Axes | None = None,
    *,
    node_names: NodeNames = None,
    level: int | None = None,
) -> Axes:
    """The neurons in space, the Z-order curve through them, the pins and the strongest weights.

    `substrate(config)` draws the layout alone. `level` picks the k^level neurons to show.
    Three dimensions or more give a 3-D picture of the first three.
    """
    if isinstance(genome, neat.Config):
        genome, config = None, genome
    genes = None if genome is None else k2_genes(genome, "a substrate")
    space = k2_substrate(genome, config)
    solid = space.dimensions > 2
    depth = space.pin_level if genes is None else space.depth_for(genes.depth)
    if level is None:
        level = min(depth, finest_level(space.k, _USUAL_NEURONS[min(space.dimensions, 3)]))
    deepest = finest_level(space.k, MAX_NEURONS)
    if not 1 <= level <= deepest:
        raise DrawError(
            f"With k = {space.k}, the level to draw is from 1 to {deepest}: not {level}."
        )
    if ax is not None and solid != (ax.name == "3d"):
        raise DrawError(f"This substrate needs axes with projection={'3d' if solid else None!r}.")
    tall = 6.4 if space.dimensions > 1 else 2.8
    ax = axes_or_new(ax, 5.8, tall, **({"projection": "3d"} if solid else {}))

    neurons = _in_view(space.centres(level))
    dot = float(np.clip(40 / len(neurons) ** 0.5, 0.6, 5))
    handles = ax.plot(*neurons.T, color="#b4b4b4", linewidth=0.7, zorder=1, label="Z-order curve")
    handles += ax.plot(
        *neurons.T, "o", color="#9a9a9a", markersize=dot, mew=0, zorder=1, label="neuron"
    )
    if genes is not None:
        handles += _draw_wires(ax, genes, space, min(level, finest_level(space.k, _WIRED_CELLS)))
    handles += _draw_pins(ax, space, node_names)

    for number, x in enumerate("xyz"[: neurons.shape[1]]):
        ax.set(**{f"{x}lim": (-1, 1), f"{x}ticks": (-1, 0, 1), f"{x}label": f"axis {number}"})
    if space.dimensions == 1:
        ax.set(yticks=[], ylabel="", ylim=(-0.3, 0.6))
    elif solid:
        _tidy_box(ax)
    else:
        ax.set_aspect("equal")
        ax.spines[:].set_visible(True)
    heading = "Substrate" if genome is None else title_of(genome)
    detail = f"k = {space.k}, level {level} of {max(depth, level)}: {len(neurons):,} neurons"
    if space.dimensions > 3:
        detail += f"; 3 of {space.dimensions} dimensions"
    ax.set_title(f"{heading}\n{detail}")
    below = {1: -0.3, 2: -0.1}.get(space.dimensions, 0.0)
    ax.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, below), ncols=4)
    return ax


def _in_view(points: Floats) -> Floats:
    """Points with two or three coordinates."""
    return points[:, :3] if points.shape[1] > 1 else np.hstack([points, np.zeros_like(points)])


def _draw_pins(ax: Axes, space: Substrate, node_names: NodeNames) -> list[Line2D]:
    places = space.input_locations, space.bias_location[None], space.output_locations
    handles = []
    for (role, (marker, colour)), located in zip(_PIN_LOOKS.items(), places, strict=True):
        points = _in_view(located)
        few = len(points) <= _MAX_NAMES
        spots = np.unique(points, axis=0)  # pins that differ only in unseen dimensions coincide
        gap = np.median(KDTree(spots).query(spots[:256], [2])[0])
        size = float(np.clip((95 if role == "input" else 70) * gap, 3 if few else 0.8, 7))
        look: dict[str, Any] = {"marker": marker, "color": colour, "linestyle": ""}
        edge = 0.6 if size > 4 else 0
        many = len(points) > 2000
        ax.plot(*points.T, ms=size, mec=style.INK, mew=edge, zorder=4, rasterized=many, **look)
        name = role if role == "bias" else style.counted(len(points), role)
        handles.append(Line2D([], [], label=name, **look))
        for point in spots if few and role != "bias" and size > 6 else ():
            here = np.flatnonzero((points == point).all(axis=1))
            keys = -here - 1 if role == "input" else here
            words = "\n".join(style.plot_text(name_of(key, node_names)) for key in keys.tolist())
            write: Any = ax.text  # which takes two coordinates or three
            text = write(*point, words, size=8, ha="center", va="bottom", zorder=5)
            text.set_transform(offset_copy(ax.transData, ax.figure.figure, y=7, units="points"))
            text.set_bbox({"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.5})
    return handles


def _draw_wires(ax: Axes, genes: Genes, space: Substrate, level: int) -> list[Line2D]:
    matrix, _ = expressed(genes, space, level)
    # The bias drives a whole region; its weights are drawn from the pin.
    bias, region = space.bias_code >> space.shift(level), bias_cells(space, level)
    matrix[region], matrix[bias] = 0, matrix[region].sum(axis=0)
    order = np.argsort(-np.abs(matrix), axis=None, kind="stable")[:_MAX_WIRES]
    sources, targets = np.unravel_index(order[matrix.flat[order] != 0], matrix.shape)
    if not len(sources):
        return []
    centres = space.centres(level)
    codes = np.concatenate([space.input_codes, [space.bias_code], space.output_codes])
    pins = np.vstack([space.input_locations, space.bias_location, space.output_locations])
    cells = codes >> space.shift(level)
    alone = np.bincount(cells)[cells] == 1
    centres[cells[alone]] = pins[alone]
    centres = _in_view(centres)
    start, end = centres[sources][:, None], centres[targets][:, None]
    along = np.linspace(0, 1, 21)[:, None]
    curves = start + (end - start) * along
    bow = 0.5 * along * (1 - along) * (end - start)  # so that wires on one line stay apart
    curves[..., 0] -= bow[..., 1]
    curves[..., 1] += bow[..., 0] if space.dimensions > 1 else 2 * np.abs(bow[..., 0])
    lines = (Line3DCollection if space.dimensions > 2 else LineCollection)(list(curves), zorder=2)
    values = matrix[sources, targets]
    paint(lines, values, style.largest(values), widest=2.2 if len(values) < 40 else 0.7)
    ax.add_collection(lines, autolim=False)
    count = np.count_nonzero(matrix)
    handles = [
        Line2D([], [], color=style.POSITIVE, label="positive weight"),
        Line2D([], [], color=style.NEGATIVE, label="negative weight"),
    ]
    if count > len(values):
        handles.append(Line2D([], [], linestyle="", label=f"strongest {len(values)} of {count:,}"))
    return handles


def _tidy_box(ax: Any) -> None:
    ax.set_box_aspect((1, 1, 1), zoom=0.92)
    ax.view_init(elev=18, azim=-66)
    ax.computed_zorder = False
    for axis in (ax.xaxis, ax.yaxis, ax.zaxis):
        axis.set_pane_color("#fafafa")

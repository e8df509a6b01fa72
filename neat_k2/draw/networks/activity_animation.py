"""An animation of a network's activity over a sequence of inputs."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure, SubFigure
from numpy.typing import ArrayLike

from neat_k2.draw import style
from neat_k2.draw.figure import Animation, laid_out_once, room_or_new, styled
from neat_k2.draw.networks import network_layout
from neat_k2.draw.networks.diagram import Diagram, NodeNames, diagram_of, names_of, title_of
from neat_k2.draw.networks.images import (
    as_image,
    as_tiles,
    checked_shape,
    in_grid,
    mosaic,
    pin_shape,
    show_mosaic,
    show_signed,
)
from neat_k2.draw.networks.network_graph import MAX_IDLE_PINS, fits
from neat_k2.draw.networks.sheets import responses, sheets_of
from neat_k2.draw.networks.tracing import checked_rows, trace
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.encoding.layout import Shape
from neat_k2.errors import DrawError

Frames = list[dict[int, float]]
Painter = Callable[[int], None]
_MAX_BARS = 24
_MAX_ACROSS = 4


@styled()
def activity(
    genome: Genome,
    config: Config,
    inputs: ArrayLike,
    ax: Axes | None = None,
    *,
    node_names: NodeNames = None,
    input_shape: tuple[int, ...] | None = None,
    fps: float = 2,
) -> Animation:
    """One frame for each row of inputs; a recurrent network keeps its state from row to row.

    Neurons are coloured by value and connections by the signal that they carry. A large network
    shows its inputs, hidden neurons and outputs as maps.
    """
    if not 0.01 <= fps <= 50:
        raise DrawError(f"fps must be from 0.01 to 50, not {fps}.")
    if sheets := sheets_of(genome, config):
        rows = checked_rows(inputs, config, False, sheets.neurons)
        *hidden, outputs = responses(sheets, config, rows)
        panels = [
            _Panel(sheet.title, np.array([mosaic(in_grid(tiles)) for tiles in as_tiles(values, 2)]))
            for sheet, values in zip(sheets.hidden, hidden, strict=True)
        ]
        count = len(rows)
        panels = _with_pins(panels, rows, outputs, config, node_names, input_shape)
        figure, paint = _as_panels(ax, panels)
    else:
        whole = diagram_of(genome, config)
        frames = trace(genome, config, whole, inputs)
        count, shown = len(frames), whole and whole.without_idle_pins(MAX_IDLE_PINS)
        checked_shape(input_shape, config)
        if shown and fits(shown):
            figure, paint = _as_graph(ax, shown, frames, node_names)
        else:
            figure, paint = _as_panels(ax, _layers(whole, frames, config, node_names, input_shape))
    heading = figure.suptitle("", x=0.01, ha="left")

    def show(tick: int) -> Any:
        heading.set_text(f"{title_of(genome)}: tick {tick + 1} of {count}")
        paint(tick)

    show(0)
    page: Any = laid_out_once(figure) if ax is None else figure.figure
    return Animation(page, show, count, interval=1000 / fps)


def _as_graph(
    place: Axes | None, diagram: Diagram, frames: Frames, node_names: NodeNames
) -> tuple[Figure | SubFigure, Painter]:
    layout = network_layout.common_layout([diagram])
    width = float(np.clip(2.5 + 0.9 * layout.columns, 6.0, 10))
    height = float(np.clip(1.2 + 0.42 * layout.rows, 3.4, 8))
    figure = room_or_new(place, width, height)
    ax = figure.add_subplot()
    diameter = min(24, 42 * (height - 1) / layout.rows, 36 * (width - 2) / layout.columns)
    lines = network_layout.draw_connections(ax, layout, diagram)
    markers = network_layout.draw_neurons(ax, layout, diagram, diameter)
    pins = [*diagram.inputs, *diagram.outputs]
    network_layout.label_pins(ax, layout, names_of(pins, [], node_names), diameter * 0.85, 9)
    figures = {
        key: ax.text(*layout.places[key], "", size=7, ha="center", va="center")
        for key in (diagram.keys if diameter > 18 else ())
    }
    limit = style.largest(frame[key] for frame in frames for key in diagram.keys)
    signals = _signals(diagram, frames)
    scale = ScalarMappable(Normalize(-limit, limit), style.SIGN_MAP)
    figure.colorbar(scale, ax=ax, label="neuron's value", shrink=0.7)
    widest = style.largest(signals)
    note = f"Lines: weight × source, blue if positive; the widest is {style.number(widest)}."
    figure.supxlabel(note, size=8, color=style.MUTED)

    def paint(tick: int) -> None:
        fills = {key: style.value_colour(frames[tick][key], limit) for key in diagram.keys}
        network_layout.paint(lines, signals[tick], widest, widest=4)
        for keys, points in markers:
            points.set_facecolor([fills[key] for key in keys])
        for key, text in figures.items():
            value = style.number(round(frames[tick][key], 2), 2)
            text.set(text=value, color=style.ink_on(fills[key]))

    return figure, paint


def _signals(diagram: Diagram, frames: Frames) -> Any:
    """What each connection carries in each frame. In a recurrent network, that is a tick old."""
    late = not diagram.whole.feed_forward
    heard = [
        [(before if late and key >= 0 else now).get(key, 0.0) for key in diagram.sources.tolist()]
        for before, now in zip([{}, *frames], frames, strict=False)
    ]
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array(heard) * diagram.weights


class _Panel(NamedTuple):
    """Some neurons' values in each frame: an image, or a row with a name for each."""

    title: str
    frames: Floats
    names: list[str] | None = None


def _panel(noun: str, values: Floats, shape: Shape, names: Iterable[str]) -> _Panel:
    title = style.counted(values.shape[1], noun)
    if shape is None and values.shape[1] <= _MAX_BARS:
        return _Panel(title, values, list(names))
    return _Panel(title, np.array([as_image(row, shape) for row in values]))


def _with_pins(
    hidden: list[_Panel],
    inputs: Floats,
    outputs: Floats,
    config: Config,
    names: NodeNames,
    shape: Shape,
) -> list[_Panel]:
    settings = config.genome_config
    first = names_of(settings.input_keys, (), names).values()
    last = names_of(settings.output_keys, (), names).values()
    return [
        _panel("input", inputs, checked_shape(shape, config), first),
        *hidden,
        _panel("output", outputs, pin_shape(config, "output"), last),
    ]


def _layers(
    diagram: Diagram | None, frames: Frames, config: Config, names: NodeNames, shape: Shape
) -> list[_Panel]:
    settings, keys = config.genome_config, diagram.hidden if diagram else []
    inputs, hidden, outputs = (
        np.array([[frame[key] for key in group] for frame in frames])
        for group in (settings.input_keys, keys, settings.output_keys)
    )
    captions = names_of((), keys, names).values()
    panels = [_panel("hidden neuron", hidden, None, captions)] if keys else []
    return _with_pins(panels, inputs, outputs, config, names, shape)


def _as_panels(place: Axes | None, panels: list[_Panel]) -> tuple[Figure | SubFigure, Painter]:
    down = math.ceil(len(panels) / _MAX_ACROSS)
    across = math.ceil(len(panels) / down)
    figure = room_or_new(place, min(3.2 * across, 11), 3.4 * down)
    painters = []
    for index, (title, frames, names) in enumerate(panels):
        ax = figure.add_subplot(down, across, index + 1)
        ax.set_title(title)
        painters.append(_image(ax, frames) if names is None else _bars(ax, frames, names))

    def paint(tick: int) -> None:
        for painter in painters:
            painter(tick)

    return figure, paint


def _image(ax: Axes, frames: Floats) -> Painter:
    show = show_mosaic if np.isnan(frames[0]).any() else show_signed
    image = show(ax, frames[0], style.largest(frames))
    ax.figure.colorbar(image, ax=ax, location="bottom", label="value", shrink=0.8)
    return lambda tick: image.set_data(frames[tick])


def _bars(ax: Axes, values: Any, names: list[str]) -> Painter:
    limit = style.largest(values)
    bars = ax.barh(range(len(names)), 0, tick_label=[style.plot_text(name) for name in names])
    ax.set(xlim=(-limit if (values < 0).any() else 0, limit), xlabel="value")
    ax.invert_yaxis()

    def paint(tick: int) -> None:
        for bar, value in zip(bars, np.nan_to_num(values[tick]).clip(-limit, limit), strict=True):
            bar.set(width=value, color=style.sign_colour(value))

    return paint

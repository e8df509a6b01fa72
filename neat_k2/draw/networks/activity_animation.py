"""An animation of a network's activity over a sequence of inputs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure, SubFigure
from numpy.typing import ArrayLike

from neat_k2.draw import style
from neat_k2.draw.figure import Animation, room_or_new, styled
from neat_k2.draw.networks import network_layout
from neat_k2.draw.networks.diagram import (
    Diagram,
    NodeNames,
    diagram_of,
    largest,
    names_of,
    title_of,
)
from neat_k2.draw.networks.images import (
    as_image,
    checked_shape,
    pin_shape,
    show_signed,
)
from neat_k2.draw.networks.network_graph import MAX_IDLE_PINS, fits
from neat_k2.draw.networks.tracing import trace
from neat_k2.errors import DrawError

Frames = list[dict[int, float]]
Painter = Callable[[int], None]
_MAX_BARS = 24


@styled()
def activity(
    genome: Any,
    config: Any,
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
    whole = diagram_of(genome, config)
    shape = checked_shape(input_shape, config)
    frames = trace(genome, config, whole, inputs)
    shown = whole and whole.without_idle_pins(MAX_IDLE_PINS)
    if shown and fits(shown):
        figure, paint = _as_graph(ax, shown, frames, node_names)
    else:
        figure, paint = _as_maps(ax, genome, config, whole, frames, node_names, shape)
    heading = figure.suptitle("", x=0.01, ha="left")

    def show(step: int) -> Any:
        heading.set_text(f"{title_of(genome)}: step {step + 1} of {len(frames)}")
        paint(step)

    show(0)
    page: Any = figure.figure
    if ax is None:  # lay out once, or the panels would shift from frame to frame
        page.draw_without_rendering()
        page.set_layout_engine("none")
    return Animation(page, show, len(frames), interval=1000 / fps)


def _as_graph(
    place: Axes | None, diagram: Diagram, frames: Frames, node_names: NodeNames
) -> tuple[Figure | SubFigure, Painter]:
    layout = network_layout.shared_layout([diagram])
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
    limit = largest(frame[key] for frame in frames for key in diagram.keys)
    signals = _signals(diagram, frames)
    scale = ScalarMappable(Normalize(-limit, limit), style.SIGN_MAP)
    figure.colorbar(scale, ax=ax, label="neuron's value", shrink=0.7)
    note = (
        f"Lines: weight × source, blue if positive; the widest is {style.number(largest(signals))}."
    )
    figure.supxlabel(note, size=8, color=style.MUTED)

    def paint(step: int) -> None:
        fills = {key: style.value_colour(frames[step][key], limit) for key in diagram.keys}
        network_layout.paint(lines, signals[step], largest(signals), widest=4)
        for keys, points in markers:
            points.set_facecolor([fills[key] for key in keys])
        for key, text in figures.items():
            value = style.number(round(frames[step][key], 2), 2)
            text.set(text=value, color=style.ink_on(fills[key]))

    return figure, paint


def _signals(diagram: Diagram, frames: Frames) -> Any:
    """What each connection carries in each frame. Recurrent neurons are heard one step late."""
    late = not diagram.whole.feed_forward
    heard = [
        [(before if late and key >= 0 else now).get(key, 0.0) for key in diagram.sources.tolist()]
        for before, now in zip([{}, *frames], frames, strict=False)
    ]
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array(heard) * diagram.weights


def _as_maps(
    place: Axes | None,
    genome: Any,
    config: Any,
    diagram: Diagram | None,
    frames: Frames,
    node_names: NodeNames,
    shape: tuple[int, ...] | None,
) -> tuple[Figure | SubFigure, Painter]:
    settings = config.genome_config
    groups = {
        "input": (settings.input_keys, shape),
        "hidden neuron": (diagram.hidden if diagram else [], None),
        "output": (settings.output_keys, pin_shape(config, "output")),
    }
    groups = {noun: group for noun, group in groups.items() if group[0]}
    figure = room_or_new(place, 3.2 * len(groups), 3.4)
    painters = []
    for ax, (noun, (keys, form)) in zip(
        figure.subplots(1, len(groups)), groups.items(), strict=True
    ):
        values = np.array([[frame[key] for key in keys] for frame in frames])
        ax.set_title(style.counted(len(keys), noun))
        if form is None and len(keys) <= _MAX_BARS:
            hidden = keys if noun == "hidden neuron" else ()
            names = names_of(keys, hidden, node_names)
            painters.append(_bars(ax, values, [names[key] for key in keys]))
        else:
            painters.append(_image(ax, values, form))

    def paint(step: int) -> None:
        for painter in painters:
            painter(step)

    return figure, paint


def _image(ax: Axes, values: Any, shape: tuple[int, ...] | None) -> Painter:
    image = show_signed(ax, as_image(values[0], shape), largest(values))
    ax.figure.colorbar(image, ax=ax, location="bottom", label="value", shrink=0.8)
    return lambda step: image.set_data(as_image(values[step], shape))


def _bars(ax: Axes, values: Any, names: list[str]) -> Painter:
    limit = largest(values)
    bars = ax.barh(range(len(names)), 0, tick_label=[style.plot_text(name) for name in names])
    ax.set(xlim=(-limit if (values < 0).any() else 0, limit), xlabel="value")
    ax.invert_yaxis()

    def paint(step: int) -> None:
        for bar, value in zip(bars, np.nan_to_num(values[step]).clip(-limit, limit), strict=True):
            bar.set(width=value, color=style.sign_colour(value))

    return paint

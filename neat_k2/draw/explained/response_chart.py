"""A network's outputs, or the action that it chooses, as one or two of its inputs vary."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from neat_k2.draw import style
from neat_k2.draw.figure import axes_or_new, room_or_new, styled
from neat_k2.draw.networks.diagram import NodeNames, name_of, title_of
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.errors import DrawError
from neat_k2.explain.sweep import SETTLING_TICKS, Sweep, sweep

MOST_OUTPUTS = 12
MOST_DOTS = 400
_COLOURS = (*style.SERIES[:6], *style.SPECIES[2:8])
_PALE = 0.55


@styled()
def response(
    genome: Genome,
    config: Config,
    inputs: ArrayLike,
    ax: Axes | None = None,
    *,
    over: int | str | Sequence[int | str] | None = None,
    at: ArrayLike | None = None,
    show: str | None = None,
    node_names: NodeNames = None,
) -> Axes | Figure | SubFigure:
    """What the network does as the inputs in `over` go through their range in the sample.

    `over` holds one or two inputs, by key or name; by default, the two that matter most. The rest
    stay as in the row `at`, or else at their medians. `show` is "action", for the largest output,
    or "outputs"; by default it is the first when two inputs vary and there are several outputs.
    """
    if show not in (None, "action", "outputs"):
        raise DrawError(f'show is "action" or "outputs", not {show!r}.')
    swept = sweep(genome, config, inputs, _places(over, config, node_names), at)
    count = swept.outputs.shape[-1]
    if show == "action" and count == 1:
        raise DrawError('One output leaves no action to choose. Use show="outputs".')
    title = style.plot_text(title_of(genome))
    picture: Axes | Figure | SubFigure
    if len(swept.places) == 1:
        picture = _curves(swept, show, node_names, axes_or_new(ax, 6.0, 3.6))
    elif count == 1:
        picture = axes_or_new(ax, 5.6, 4.4)
        image = _heat_map(swept, 0, picture)
        picture.figure.colorbar(image, ax=picture, label=_name(0, node_names), aspect=25)
    elif show == "outputs":
        return _panels(swept, node_names, title, ax)
    else:
        picture = _action_map(swept, node_names, axes_or_new(ax, 5.8, 4.4))
    picture.set_xlabel(_name(-1 - swept.places[0], node_names))
    if len(swept.places) == 2:
        picture.set_ylabel(_name(-1 - swept.places[1], node_names))
    picture.set_title(title, pad=17)
    place = (0, 1), (0, 5), "axes fraction", "offset points"
    picture.annotate(_conditions(swept), *place, fontsize=8, color=style.MUTED)
    return picture


def _places(over: Any, config: Config, node_names: NodeNames) -> list[int] | None:
    if over is None:
        return None
    wanted: list[Any] = [over] if isinstance(over, int | np.integer | str) else list(over)
    keys = config.genome_config.input_keys
    named = {str(name): key for key, name in (node_names or {}).items() if key < 0}
    found = [named.get(each, each) for each in wanted]
    if not 1 <= len(found) <= 2 or len(set(found)) < len(found) or not set(found) <= set(keys):
        names = f", or by name: {', '.join(list(named)[:12])}" if named else ""
        raise DrawError(
            f"Cannot draw over {over!r}. Give one or two inputs, "
            f"by key from -1 to {keys[-1]}{names}."
        )
    return [-1 - int(key) for key in found]


def _name(key: int, node_names: NodeNames) -> str:
    return style.plot_text(name_of(key, node_names))


def _conditions(swept: Sweep) -> str:
    marks = "dots" if len(swept.places) == 2 else "ticks"
    notes = [f"{marks}: the sample"]
    if swept.rows.shape[1] > len(swept.places):
        notes.append(f"other inputs {'at their medians' if swept.at_medians else 'as given'}")
    if swept.recurrent:
        notes.append(f"held for {SETTLING_TICKS} ticks")
    return "; ".join(notes)


def _liveliest(swept: Sweep) -> list[int]:
    """The outputs to draw: all, or those that move most."""
    spans = np.ptp(swept.outputs.reshape(-1, swept.outputs.shape[-1]), axis=0)
    return sorted(np.argsort(-spans, kind="stable")[:MOST_OUTPUTS].tolist())


def _left_out(swept: Sweep) -> str:
    count = swept.outputs.shape[-1]
    return f"{MOST_OUTPUTS} of {count:,} outputs" if count > MOST_OUTPUTS else ""


def _curves(swept: Sweep, show: str | None, node_names: NodeNames, ax: Axes) -> Axes:
    [x], shown = swept.axes, _liveliest(swept)
    for output, colour in zip(shown, _COLOURS, strict=False):
        ax.plot(x, swept.outputs[:, output], color=colour, label=_name(output, node_names))
        if show == "action":
            chosen = swept.outputs.argmax(axis=1) == output
            shade: dict[str, Any] = {"color": colour, "alpha": 0.15, "linewidth": 0}
            ax.fill_between(x, 0, 1, chosen, transform=ax.get_xaxis_transform(), **shade)
    seen = swept.rows[:MOST_DOTS, swept.places[0]]
    ticks: dict[str, Any] = {"color": style.INK, "alpha": 0.3, "linewidth": 0.6}
    ax.vlines(seen, 0, 0.03, transform=ax.get_xaxis_transform(), **ticks)
    ax.margins(0, 0.07)
    if len(shown) == 1:
        ax.set_ylabel(_name(0, node_names))
    else:
        ax.set_ylabel("output" + "; shaded by the largest" * (show == "action"))
        # Listed, since matplotlib would leave out a name that starts with "_".
        labels = [_name(output, node_names) for output in shown]
        ax.legend(ax.lines, labels, title=_left_out(swept), loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _action_map(swept: Sweep, node_names: NodeNames, ax: Axes) -> Axes:
    chosen = swept.outputs.argmax(axis=2)
    counts = np.bincount(chosen.ravel(), minlength=swept.outputs.shape[-1])
    # An action keeps its colour from picture to picture, unless there are too many.
    shown = sorted(np.argsort(-counts, kind="stable")[:MOST_OUTPUTS].tolist())
    numbers = np.full(len(counts), len(shown))
    numbers[shown] = range(len(shown))
    colours = [*_COLOURS[: len(shown)], style.FAINT]
    limits = {"vmin": -0.5, "vmax": len(shown) + 0.5}
    _show(numbers[chosen], swept, ax, cmap=ListedColormap(colours), alpha=_PALE, **limits)
    labels = {
        numbers[output]: _name(output, node_names) for output in np.flatnonzero(counts).tolist()
    }
    if len(shown) in labels:
        labels[len(shown)] = "others"
    patches = [Patch(facecolor=colours[number], alpha=_PALE) for number in labels]
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "alignment": "left"}
    ax.legend(patches, labels.values(), title="largest output", **beside)
    return ax


def _heat_map(swept: Sweep, output: int, ax: Axes) -> Any:
    """All of a sweep's outputs are on one scale."""
    limit = style.largest(swept.outputs)
    if swept.outputs.min() < 0:
        scale = {"cmap": style.SIGN_MAP, "vmin": -limit, "vmax": limit}
    else:
        scale = {"cmap": style.SIZE_MAP, "vmin": 0, "vmax": limit}
    return _show(swept.outputs[..., output], swept, ax, **scale)


def _panels(swept: Sweep, node_names: NodeNames, title: str, ax: Axes | None) -> Figure | SubFigure:
    shown = _liveliest(swept)
    columns = min(len(shown), 4 if len(shown) > 6 else 2 if len(shown) == 4 else 3)
    rows = math.ceil(len(shown) / columns)
    room = room_or_new(ax, 1.0 + 2.6 * columns, 0.9 + 2.3 * rows)
    panels = [room.add_subplot(rows, columns, 1 + place) for place in range(len(shown))]
    for place, (output, panel) in enumerate(zip(shown, panels, strict=True)):
        image = _heat_map(swept, output, panel)
        panel.set_title(_name(output, node_names), fontsize=9)
        if place + columns >= len(shown):
            panel.set_xlabel(_name(-1 - swept.places[0], node_names))
        if place % columns == 0:
            panel.set_ylabel(_name(-1 - swept.places[1], node_names))
    room.colorbar(image, ax=panels, label="output", aspect=15 * rows)
    notes = "; ".join(filter(None, [_left_out(swept), _conditions(swept)]))
    room.suptitle(f"{title}\n{notes}", x=0.01, ha="left", fontsize=10)
    return room


def _show(picture: Any, swept: Sweep, ax: Axes, **scale: Any) -> Any:
    x, y = swept.axes
    extent = x[0], x[-1], y[0], y[-1]
    image = ax.imshow(
        picture.T, extent=extent, origin="lower", aspect="auto", interpolation="nearest", **scale
    )
    seen = swept.rows[:MOST_DOTS, swept.places].T
    ax.scatter(seen[0], seen[1], s=7, c=style.INK, edgecolors="white", linewidths=0.4, alpha=0.7)
    ax.set(xlim=extent[:2], ylim=extent[2:])
    ax.spines[:].set_visible(True)
    return image

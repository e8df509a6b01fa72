"""How much each input matters, as bars or as an image."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from neat_k2 import explain
from neat_k2.draw import style
from neat_k2.draw.figure import axes_or_new, styled
from neat_k2.draw.networks.diagram import NodeNames, name_of, title_of
from neat_k2.draw.networks.images import checked_shape
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome

MOST_BARS = 30
_MEANING = "mean change of an output when the input is shuffled"


@styled()
def importance(
    genome: Genome,
    config: Config,
    inputs: ArrayLike,
    ax: Axes | None = None,
    *,
    node_names: NodeNames = None,
    input_shape: tuple[int, ...] | None = None,
) -> Axes:
    """`neat_k2.importance`, as an image if the inputs have a shape, and otherwise as bars."""
    moves = explain.importance(genome, config, inputs)
    moves = moves.reshape(checked_shape(input_shape, config) or moves.shape)
    moves = moves.squeeze() if moves.size > 1 else moves.ravel()
    if moves.ndim > 1:
        ax = _image(moves, ax)
    elif len(moves) > MOST_BARS and not any(key < 0 for key in node_names or ()):
        ax = _profile(moves, ax)
    else:
        ax = _bars(moves, node_names, ax)
    finding = "which inputs matter" if moves.any() else "no input moves the outputs"
    ax.set_title(style.plot_text(f"{title_of(genome)}: {finding}"))
    return ax


def _bars(moves: Floats, node_names: NodeNames, ax: Axes | None) -> Axes:
    shown = np.argsort(-moves, kind="stable")[:MOST_BARS].tolist()
    ax = axes_or_new(ax, 5.6, 1.0 + 0.24 * len(shown))
    bars = ax.barh(range(len(shown)), moves[shown], 0.7, color=style.POSITIVE)
    ax.bar_label(bars, [style.number(moves[at], 2) for at in shown], padding=3, fontsize=8)
    names = [style.plot_text(name_of(-1 - at, node_names)) for at in shown]
    ax.set_yticks(range(len(shown)), names, color=style.INK, fontsize=9)
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=(0, 1.15 * moves.max() or 1), ylim=(len(shown) - 0.4, -0.6))
    rest = len(moves) - len(shown)
    ax.set_xlabel(_MEANING + f"\n({style.counted(rest, 'weaker input')} not shown)" * (rest > 0))
    return ax


def _profile(moves: Floats, ax: Axes | None) -> Axes:
    ax = axes_or_new(ax, 7.0, 3.0)
    ax.stairs(moves, np.arange(len(moves) + 1) - 0.5, fill=True, color=style.POSITIVE)
    ax.set(
        xlabel="input", ylabel=_MEANING.replace(" when", "\nwhen"), xlim=(-0.5, len(moves) - 0.5)
    )
    return ax


def _image(moves: Floats, ax: Axes | None) -> Axes:
    channels = tuple(np.argsort(moves.shape, kind="stable")[:-2].tolist())  # the shortest axes
    picture = moves.mean(axis=channels)
    ax = axes_or_new(ax, 5.4, float(np.clip(4.2 * picture.shape[0] / picture.shape[1], 2.6, 6.0)))
    image = ax.imshow(
        picture, style.SIZE_MAP, vmin=0, vmax=picture.max() or 1, interpolation="none"
    )
    label = _MEANING.replace(" when", "\nwhen") + ",\naveraged over channels" * bool(channels)
    ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.04, 1)), label=label)
    ax.set(xlabel="column", ylabel="row")
    ax.spines[:].set_visible(True)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
    return ax

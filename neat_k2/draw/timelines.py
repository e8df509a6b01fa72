"""What the charts over generations have in common."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from neat_k2.draw import style
from neat_k2.encoding.genes import Floats
from neat_k2.measures.record import GenerationRecord

Item = TypeVar("Item")

_LARGEST = 1e150  # matplotlib overflows while it looks for ticks near the largest float
_OUTLYING = 3


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` evenly spaced items: always the last, and the first if there is room."""
    places = np.linspace(len(items) - 1, 0, min(most, len(items))).round().astype(int)
    return [items[place] for place in places[::-1]]


def plottable(values: ArrayLike) -> Floats:
    """The values, with NaN for those that no axis can hold."""
    floats = np.asarray(values, float)
    return np.where(np.abs(floats) < _LARGEST, floats, np.nan)


def series(records: Sequence[GenerationRecord], name: str) -> Floats:
    """One measure of every record, with NaN where there is none to plot."""
    return plottable([getattr(record, name) for record in records])


def plot_line(ax: Axes, x: Floats, y: Floats, **options: Any) -> None:
    """A line, with a dot for each value that has no neighbour to be joined to."""
    present = np.pad(np.isfinite(y), 1)
    alone = present[1:-1] & ~present[:-2] & ~present[2:]
    marker = "o" if alone.any() else None
    ax.plot(x, y, marker=marker, markersize=3, markevery=alone.tolist(), **{"lw": 1.3, **options})


def from_zero(ax: Axes, headroom: float = 1.08) -> None:
    """Start the y axis at 0, with room above the highest value for its line or dot."""
    ax.set_ylim(0, headroom * max(ax.dataLim.y1, 0) or 1)


def whole_ticks(ax: Axes) -> None:
    """Keep the x axis from marking generation 2.5."""
    ax.xaxis.set_major_locator(
        MaxNLocator("auto", steps=(1, 2, 5, 10), integer=True, min_n_ticks=1)
    )


def fitness_timeline(ax: Axes, records: Sequence[GenerationRecord], spread: bool) -> None:
    """Each generation's best and median fitness, and with `spread` its mean and deviation."""
    x, best, median = (series(records, n) for n in ("generation", "best_fitness", "median_fitness"))
    plot_line(ax, x, best, color=style.POSITIVE, lw=1.8, label="best", zorder=3)
    plot_line(ax, x, median, color=style.MUTED if spread else style.FAINT, lw=1, label="median")
    lucky = series(records, "noise_share") > 0
    if lucky.any():
        tested = np.where(lucky, series(records, "estimated_fitness"), np.nan)
        plot_line(ax, x, tested, color=style.GAINED, lw=1.8, label="best, re-tested", zorder=4)
    whole_ticks(ax)
    if not spread:
        return
    low, high = ax.get_ylim()
    mean, stdev = series(records, "mean_fitness"), series(records, "stdev_fitness")
    plot_line(ax, x, mean, color=style.NEGATIVE, lw=1, label="mean ± deviation")
    ax.fill_between(x, mean - stdev, mean + stdev, color=style.NEGATIVE, alpha=0.12, lw=0)
    # A few very bad genomes drag the mean far down. Let it leave the chart, not flatten the rest.
    reach = (_OUTLYING - 1) / 2 * (high - low)
    ax.set_ylim(max(ax.get_ylim()[0], low - reach), min(ax.get_ylim()[1], high + reach))

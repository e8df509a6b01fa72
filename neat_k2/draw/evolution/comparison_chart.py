"""Groups of runs side by side, with medians and bands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from neat_k2.draw import style
from neat_k2.draw.evolution.comparison import FITNESS, Comparison, RunGroup, Runs
from neat_k2.draw.evolution.comparison_table import cells_of, notes_on
from neat_k2.draw.evolution.trials import held
from neat_k2.draw.figure import new_figure, styled
from neat_k2.draw.timelines import evenly, from_zero, plot_line, whole_ticks
from neat_k2.errors import LimitError

MAX_GROUPS, MAX_FIGURES = 14, 11
_COLOURS = (*style.SERIES, *style.SPECIES[1:])
_MAX_POINTS = 600
_MAX_NAME = 28
_USUAL = {"diversity": "normalized_diversity", "size": "mean_parameters"}
_CAPTION = (
    "Lines are medians and bands the middle half of the runs. A run that has stopped keeps its "
    "fitness and scores; dots mean that an unsolved run has stopped, and might have done better. "
    "Other measures are of the runs still going. Ticks mark where unsolved runs stopped."
)


def compare(
    runs: Runs,
    *,
    x: str = "evaluations",
    y: str | Sequence[str] | None = None,
    threshold: float | None = None,
    minimize: bool | None = None,
) -> Figure:
    """Fitness, the fraction of runs solved, diversity and size, for each group of runs.

        draw.compare({"K2": ["k2-1.k2run", "k2-2.k2run"], "stock": "stock-seeds.k2run"})

    A run is an open run, a reporter or its history; a path stands for all the runs in its file.
    `x` is "evaluations", "generations" or "time". `y` names other things to plot: "fitness", fields
    of a `GenerationRecord`, or scores. A run is solved when its best fitness, or the first `y` if
    that is a score, reaches `threshold`; by default, when it meets its config's threshold. Luck
    does not count. Histories need `threshold`, and `minimize=True` if less is better.
    """
    return chart_of(Comparison(runs, x, y, threshold, minimize), usual=y is None)


@styled()
def chart_of(comparison: Comparison, usual: bool) -> Figure:
    """A panel for each of the comparison's figures; `usual` adds diversity and size."""
    groups = comparison.groups
    if len(groups) > MAX_GROUPS or len(comparison.figures) > MAX_FIGURES:
        raise LimitError(
            f"A chart holds up to {MAX_GROUPS} groups and {MAX_FIGURES} panels. Put the seeds of "
            "one experiment in one group: {name: runs}, or NAME=PATTERN on the command line."
        )
    first, *others = comparison.figures
    panels: list[tuple[str, str | None]] = [(first, first)]
    if usual or comparison.goal:
        panels.append(("solved", None))
    panels += _USUAL.items() if usual else [(name, name) for name in others]
    rows = (len(panels) + 1) // 2
    heights = (0.22 * (len(groups) + 1), 2.6, *[2] * (rows - 1))
    figure = new_figure(8.2, sum(heights) + 0.5 * rows + 0.8)
    grid = figure.add_gridspec(rows + 1, 2, height_ratios=heights)
    _draw_table(figure.add_subplot(grid[0, :], label="table"), comparison)
    end = max(clock[-1] for group in groups for clock in group.clocks)
    for place, (label, name) in enumerate(panels):
        alone = place == len(panels) - 1 and place % 2 == 0
        ax = figure.add_subplot(grid[1 + place // 2, slice(None) if alone else place % 2])
        ax.set(label=label, xlabel=comparison.unit, xlim=(0, 1.02 * end or 1), axisbelow=True)
        ax.grid(axis="y")
        if comparison.unit != "seconds":
            whole_ticks(ax)
            ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        ax.locator_params(axis="x", nbins=5)
        if name is None:
            _draw_solved(ax, comparison)
        else:
            _draw_figure(ax, comparison, name)
    caption = f"{notes_on(comparison)} {_CAPTION}"
    figure.supxlabel(caption, x=0.01, ha="left", size=8, color=style.MUTED, wrap=True)
    return figure


def _draw_figure(ax: Axes, comparison: Comparison, name: str) -> None:
    kept = name == FITNESS or comparison.is_score(name)
    for group, colour in zip(comparison.groups, _COLOURS, strict=False):
        _draw_band(ax, group, [comparison.values(t, name) for t in group.trials], kept, colour)
    ax.set_title(style.plot_text(comparison.title(name)))
    if not ax.lines:
        ax.text(0.5, 0.5, "not recorded", transform=ax.transAxes, ha="center", color=style.MUTED)
    elif not kept and "fitness" not in name and name != "heading":
        from_zero(ax)
        if name.endswith("_share"):
            ax.yaxis.set_major_formatter(PercentFormatter(1))


def _draw_band(ax: Axes, group: RunGroup, runs: list[Any], kept: bool, colour: str) -> None:
    """The median and quartiles of the runs. With `kept`, one that stops keeps its last value."""
    ends = np.array([clock[-1] for clock in group.clocks])
    every = np.unique(np.concatenate(group.clocks))
    times = np.union1d(evenly(every.tolist(), _MAX_POINTS), ends)
    values = np.array([held(*run, times) for run in zip(group.clocks, runs, strict=True)])
    if kept and group.outcomes:
        ends = ends[[not each.solved for each in group.outcomes]]
    elif not kept:
        stopped = times > ends[:, None]
        values[stopped | (stopped.mean(axis=0) > 0.5)] = np.nan
    present = np.isfinite(values).any(axis=0)
    if not present.any():
        return
    times, certain_until = times[present], ends.min(initial=np.inf)
    low, median, high = np.nanpercentile(values[:, present], (25, 50, 75), axis=0)
    ax.fill_between(times, low, high, color=colour, alpha=0.16, lw=0)
    certain, doubtful = times <= certain_until, times >= certain_until
    plot_line(ax, times[certain], median[certain], color=colour, lw=1.6)
    ax.plot(times[doubtful], median[doubtful], color=colour, lw=1.4, ls=":")


def _draw_solved(ax: Axes, comparison: Comparison) -> None:
    for group, colour in zip(comparison.groups, _COLOURS, strict=False):
        if group.outcomes is None:
            continue
        solved = np.sort([each.time for each in group.outcomes if each.solved])
        stopped = np.array([each.time for each in group.outcomes if not each.solved])
        times = np.r_[0, solved, max(clock[-1] for clock in group.clocks)]
        fractions = np.r_[np.arange(len(solved) + 1), len(solved)] / len(group.outcomes)
        ax.step(times, fractions, where="post", color=colour, lw=1.6)
        ax.plot(stopped, held(times, fractions, stopped), "|", color=colour, ms=8, mew=1.3)
    goal = f" ({comparison.goal})" * bool(comparison.goal)
    ax.set(title=style.plot_text(f"Runs solved{goal}"), ylim=(-0.04, 1.04))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    if not ax.lines:
        hint = "These runs set no goal to reach.\nPass a threshold to see this."
        ax.text(0.5, 0.5, hint, transform=ax.transAxes, ha="center", color=style.MUTED)


def _draw_table(ax: Axes, comparison: Comparison) -> None:
    """The legend, with each group's results up to those of the first figure."""
    rows = [row[: 6 if comparison.groups[1:] else 4] for row in cells_of(comparison)]
    for row in rows:
        row[0] = row[0] if len(row[0]) <= _MAX_NAME else f"…{row[0][1 - _MAX_NAME :]}"
    widths = np.array([max(map(len, column)) + 2 for column in zip(*rows, strict=True)])
    places = [0.045, *(0.045 + 0.955 * np.cumsum(widths) / widths.sum())[1:]]
    ax.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
    ax.set_axis_off()
    look: dict[str, Any] = {"va": "center", "size": min(9, 950 / widths.sum())}
    for y, row in enumerate(rows):
        for column, (place, text) in enumerate(zip(places, row, strict=True)):
            side, colour = "right" if column else "left", style.INK if y else style.MUTED
            ax.text(place, y, style.plot_text(text), ha=side, color=colour, **look)
    for y, colour in zip(range(1, len(rows)), _COLOURS, strict=False):
        ax.plot((0, 0.03), (y, y), color=colour, lw=3)
    ax.axhline(0.5, color=style.FAINT, lw=0.6)

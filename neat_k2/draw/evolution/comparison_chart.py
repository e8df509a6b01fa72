"""Groups of runs side by side, with medians and bands."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from neat_k2.draw import style
from neat_k2.draw.evolution.trials import (
    Outcome,
    Trial,
    held,
    median_to_solve,
    read_groups,
    real_goals,
)
from neat_k2.draw.figure import new_figure, styled
from neat_k2.draw.run_source import HistorySource
from neat_k2.draw.timelines import evenly, from_zero, plot_line, series, whole_ticks
from neat_k2.encoding.genes import Floats
from neat_k2.errors import DrawError, LimitError

Runs = HistorySource | Iterable[HistorySource]

MAX_GROUPS = 14
UNITS = ("evaluations", "generations")
_MAX_POINTS = 600
_MAX_NAME = 36
_CAPTION = (
    "Lines are medians and bands the middle half of the runs. A run that has stopped keeps its "
    "best fitness; dots mean that an unsolved run has stopped, and might have done better. "
    "Diversity and size are of the runs still going: dotted once one has stopped, and ending when "
    "most have. Ticks mark where unsolved runs stopped."
)


@dataclass(frozen=True)
class _Group:
    name: str
    colour: str
    trials: list[Trial]
    clocks: list[Floats]
    bests: list[Floats]
    outcomes: list[Outcome] | None

    @property
    def ends(self) -> Floats:
        return np.array([clock[-1] for clock in self.clocks])

    @property
    def times(self) -> Floats:
        every = np.unique(np.concatenate(self.clocks))
        return np.union1d(evenly(every.tolist(), _MAX_POINTS), self.ends)


def compare(
    runs: Mapping[str, Runs] | Iterable[Runs],
    *,
    x: str = "evaluations",
    threshold: float | None = None,
    minimize: bool | None = None,
) -> Figure:
    """Fitness, the share of runs solved, diversity and size, for each group of runs.

        draw.compare({"K2": ["k2-1.k2run", "k2-2.k2run"], "stock": "stock-seeds.k2run"})

    A run is an open run, a reporter or its history; a path stands for all the runs in its file.
    `x` is "evaluations" or "generations". A run is solved when its best fitness reaches
    `threshold`, or by default when it meets its config's `fitness_criterion` and
    `fitness_threshold`. Histories need `threshold`, and `minimize=True` if less is better.
    """
    if x not in UNITS:
        raise DrawError(f"Runs are compared by 'evaluations' or 'generations', not by {x!r}.")
    groups = _groups(read_groups(runs), x, threshold, minimize)
    with styled():
        table_height = 0.22 * (len(groups) + 1)
        figure = new_figure(8.2, 6.2 + table_height)
        mosaic: Any = [["table", "table"], ["fitness", "solved"], ["diversity", "size"]]
        axes = figure.subplot_mosaic(mosaic, height_ratios=(table_height, 2.6, 2))
        _draw_table(axes.pop("table"), groups, x)
        for group in groups:
            _draw_fitness(axes["fitness"], group)
            _draw_solved(axes["solved"], group)
            _draw_measure(axes["diversity"], group, "normalized_diversity")
            _draw_measure(axes["size"], group, "mean_weights")
        solved = _solved_title(groups, threshold)
        titles = ("Best fitness so far", solved, "Normalized diversity", "Mean weights")
        end = max(group.ends.max() for group in groups)
        for ax, title in zip(axes.values(), titles, strict=True):
            ax.set(title=title, xlabel=x, xlim=(0, 1.02 * end or 1), axisbelow=True)
            ax.grid(axis="y")
            whole_ticks(ax)
            ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
            ax.locator_params(axis="x", nbins=5)
        axes["solved"].set_ylim(-0.04, 1.04)
        axes["solved"].yaxis.set_major_formatter(PercentFormatter(1))
        if all(group.outcomes is None for group in groups):
            hint = "These runs set no goal to reach.\nPass a threshold to see this."
            axes["solved"].text(0.51 * end, 0.5, hint, ha="center", color=style.MUTED)
        for name in ("diversity", "size"):
            from_zero(axes[name])
        figure.supxlabel(_CAPTION, x=0.01, ha="left", size=8, color=style.MUTED, wrap=True)
        return figure


def _groups(
    named: dict[str, list[Trial]], unit: str, threshold: float | None, minimize: bool | None
) -> list[_Group]:
    if len(named) > MAX_GROUPS:
        raise LimitError(
            f"A comparison holds up to {MAX_GROUPS} groups, not {len(named)}. Put the seeds of one "
            "experiment in one group: {name: runs}, or NAME=PATTERN on the command line."
        )
    if minimize is None:
        senses = {trial.minimises for trials in named.values() for trial in trials} - {None}
        if len(senses) > 1:
            raise DrawError("Some of these runs minimise fitness and some maximise it.")
        minimize = True in senses
    palette = (*style.SERIES, *style.SPECIES[1:])
    goals = real_goals(trial for trials in named.values() for trial in trials)
    groups = []
    for (name, trials), colour in zip(named.items(), palette, strict=False):
        known = threshold is not None or all(trial.goal in goals for trial in trials)
        outcomes = [trial.outcome(unit, threshold, minimize) for trial in trials] if known else None
        clocks = [trial.clock(unit) for trial in trials]
        bests = [trial.best_so_far(minimize) for trial in trials]
        groups.append(_Group(name, colour, trials, clocks, bests, outcomes))
    return groups


def _solved_title(groups: list[_Group], threshold: float | None) -> str:
    if threshold is not None:
        return f"Runs solved (best fitness {style.number(threshold, 6)})"
    goals = real_goals(trial for group in groups for trial in group.trials)
    if len(goals) != 1:
        return "Runs solved" + " (each by its own threshold)" * bool(goals)
    (goal,) = goals
    return f"Runs solved ({goal.figure} fitness {style.number(goal.threshold, 6)})"


def _draw_fitness(ax: Axes, group: _Group) -> None:
    times = group.times
    values = np.array([held(*run, times) for run in zip(group.clocks, group.bests, strict=True)])
    unsolved = [not each.solved for each in group.outcomes] if group.outcomes else slice(None)
    _draw_band(ax, group, values, group.ends[unsolved].min(initial=np.inf))


def _draw_measure(ax: Axes, group: _Group, measure: str) -> None:
    times = group.times
    runs = zip(group.clocks, group.trials, strict=True)
    values = np.array([held(clock, series(trial.records, measure), times) for clock, trial in runs])
    stopped = times > group.ends[:, None]
    values[stopped | (stopped.mean(axis=0) > 0.5)] = np.nan
    _draw_band(ax, group, values, group.ends.min())


def _draw_band(ax: Axes, group: _Group, values: Floats, certain_until: float) -> None:
    """The median and quartiles of a row of values for each run."""
    present = np.isfinite(values).any(axis=0)
    if not present.any():
        return
    times = group.times[present]
    low, median, high = np.nanpercentile(values[:, present], (25, 50, 75), axis=0)
    ax.fill_between(times, low, high, color=group.colour, alpha=0.16, lw=0)
    certain, doubtful = times <= certain_until, times >= certain_until
    plot_line(ax, times[certain], median[certain], color=group.colour, lw=1.6)
    ax.plot(times[doubtful], median[doubtful], color=group.colour, lw=1.4, ls=":")


def _draw_solved(ax: Axes, group: _Group) -> None:
    if group.outcomes is None:
        return
    solved = np.sort([each.time for each in group.outcomes if each.solved])
    stopped = np.array([each.time for each in group.outcomes if not each.solved])
    times = np.r_[0, solved, group.ends.max()]
    shares = np.r_[np.arange(len(solved) + 1), len(solved)] / len(group.outcomes)
    ax.step(times, shares, where="post", color=group.colour, lw=1.6)
    ax.plot(stopped, held(times, shares, stopped), "|", color=group.colour, ms=8, mew=1.3)


def _draw_table(ax: Axes, groups: list[_Group], unit: str) -> None:
    """The legend, with each group's results."""
    rows = [("", "solved", f"median {unit} to solve", "median best fitness")]
    rows += [_summary(group) for group in groups]
    ax.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
    ax.set_axis_off()
    for y, row in enumerate(rows):
        for place, text in zip((0.045, 0.5, 0.79, 1), row, strict=True):
            side = "left" if place < 0.5 else "right"
            colour = style.INK if y else style.MUTED
            ax.text(place, y, style.plot_text(text), ha=side, va="center", color=colour)
    for y, group in enumerate(groups, 1):
        ax.plot((0, 0.03), (y, y), color=group.colour, lw=3)
    ax.axhline(0.5, color=style.FAINT, lw=0.6)


def _summary(group: _Group) -> tuple[str, str, str, str]:
    name = group.name if len(group.name) <= _MAX_NAME else f"…{group.name[1 - _MAX_NAME :]}"
    finals = [best[-1] for best in group.bests if np.isfinite(best[-1])]
    fitness = style.fitness(float(np.median(finals)) if finals else None)
    if group.outcomes is None:
        return name, f"? of {len(group.trials)}", "", fitness
    solved = sum(outcome.solved for outcome in group.outcomes)
    median = median_to_solve(group.outcomes)
    time = f"{'' if median.solved else 'at least '}{median.time:,.1f}".removesuffix(".0")
    return name, f"{solved} of {len(group.trials)}", time, fitness

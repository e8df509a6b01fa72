"""A whole run on one page."""

from __future__ import annotations

import itertools
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter
from neat import StatisticsReporter

from neat_k2.draw import style
from neat_k2.draw.evolution.muller import draw_muller
from neat_k2.draw.figure import new_figure, styled
from neat_k2.draw.run_source import HistorySource, opened, records_in
from neat_k2.draw.timelines import fitness_timeline, from_zero, plot_line, series, whole_ticks
from neat_k2.encoding.genes import Floats
from neat_k2.measures.diagnosis import verdict
from neat_k2.measures.record import GenerationRecord
from neat_k2.plugin.reporter import EvolutionReporter

Records = list[GenerationRecord]

# A row's panels, its height, and the measure without which it is left out.
_ROWS = (
    (("fitness", "fitness"), 1.5, None),
    (("behavior", "signs"), 1, "behavior_diversity"),
    (("diversity", "volatility"), 1, "diversity"),
    (("leap", "heading"), 1, "leap"),
    (("size", "dead"), 1, "mean_weights"),
)
_INPUTS = {"given": "the given inputs", "seen": "inputs seen", "probes": "random probes"}
_MAX_BOLD_RESTARTS = 12
_LINE_LENGTH = 118
_SPIKE = 20  # times the median, past which an axis turns logarithmic


def overview(source: HistorySource | StatisticsReporter, *, title: str | None = None) -> Figure:
    """The run's verdict, and then its fitness, behavior, diversity, size and species.

        draw.save(draw.overview("xor.k2run"), "overview.svg")

    `source` is a run, a run file's path, an `EvolutionReporter` or its `history`, or a
    `neat.StatisticsReporter`, which knows only fitness and species. The figure's axes are labelled
    "fitness", "diversity" and so on.
    """
    parents: dict[int, int | None] = {}
    records = records_in(source)
    if records is None:
        with opened(source) as run:
            records, found = run.generations, run.verdict
            parents = {key: species.parent for key, species in run.species.items()}
            heading = f"{run.path.name}: {style.counted(len(records), 'generation')}"
            # The verdict says whether it was truly solved.
            heading += f", {run.status}" * (run.status != "solved")
    else:
        found = source.verdict if isinstance(source, EvolutionReporter) else verdict(records)
        heading = style.counted(len(records), "generation")
    one_species = len({key for record in records for key in record.species_sizes}) == 1
    rows = [row for row in _ROWS if not row[2] or np.isfinite(series(records, row[2])).any()]
    rows.append((("species", "species"), 0.2 if one_species else 1.5, None))
    lines = [textwrap.wrap(line, _LINE_LENGTH) for line in str(found).split("\n")]
    top = 0.15 + 0.17 * sum(map(len, lines))
    below = sum(0.5 + 1.1 * height for _, height, _ in rows)
    with styled():
        figure = new_figure(8.2, 0.5 + top + below)
        figure.suptitle(style.plot_text(heading if title is None else title), x=0.01, ha="left")
        halves = figure.add_gridspec(2, height_ratios=(top, below))
        words, charts = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
        _write_verdict(words, lines)
        mosaic: Any = [list(panels) for panels, _, _ in rows]
        axes = charts.subplot_mosaic(mosaic, sharex=True, height_ratios=[row[1] for row in rows])
        _draw_measures(axes, records)
        draw_muller(axes["species"], records, parents)
        _mark_restarts(axes, records)
        _legend(axes["fitness"])
        descent = "; each grows out of the one it split from" if any(parents.values()) else ""
        axes["species"].set(title=f"Species in the population{descent}", xlabel="generation")
        if one_species:
            axes["species"].set(title="One species throughout", yticks=[])
        first, last = records[0].generation, records[-1].generation
        axes["species"].set_xlim((first, last) if last > first else (first - 0.5, last + 0.5))
        whole_ticks(axes["species"])
        for name, ax in axes.items():
            ax.tick_params(labelbottom=True)
            ax.set_axisbelow(True)
            ax.grid(name != "species", axis="y")
        return figure


def _write_verdict(room: SubFigure, paragraphs: list[list[str]]) -> None:
    """The headline, and then the findings in colour."""
    count, done = sum(map(len, paragraphs)), 0
    for lines in paragraphs:
        colour, text = style.NEGATIVE if done else style.INK, style.plot_text("\n".join(lines))
        room.text(0.01, 1 - done / (count + 0.5), text, va="top", color=colour)
        done += len(lines)


def _draw_measures(axes: Mapping[str, Axes], records: Records) -> None:
    x, last = series(records, "generation"), records[-1]
    fitness_timeline(axes["fitness"], records, spread=True)
    axes["fitness"].set_title("Fitness")

    fixed = "fixed steps, so it follows size" if last.fixed_volatility else "sum of step sizes"
    inputs = _INPUTS.get(last.inputs_source, "sample inputs")
    for panel, measure, title in (
        ("behavior", "behavior_diversity", f"Behavior diversity, on {inputs}"),
        ("diversity", "normalized_diversity", "Normalized diversity: mean distance to center"),
        ("volatility", "volatility", f"Volatility: {fixed}"),
        ("leap", "leap", "Leap: how far the center moved"),
        ("heading", "heading", "Heading: 1 keeps on, −1 turns back"),
    ):
        if panel in axes:
            values = series(records, measure)
            if panel == "behavior":  # values on other inputs do not compare
                values[[each.inputs_source != last.inputs_source for each in records]] = np.nan
            plot_line(axes[panel], x, values, color=style.POSITIVE, lw=1.1, clip_on=False)
            axes[panel].set_title(title)
            from_zero(axes[panel])
            if panel == "behavior":
                _tame_spikes(axes[panel], values[values > 0])
    if "heading" in axes:
        axes["heading"].axhline(0, color=style.MUTED, lw=0.6)
        axes["heading"].set(ylim=(-1.05, 1.05), yticks=(-1, 0, 1))
    if "signs" in axes:
        _draw_fractions(axes["signs"], records)
    if "size" in axes:
        _draw_size(axes["size"], records)
        _draw_failures(axes["dead"], records)


def _tame_spikes(ax: Axes, values: Floats) -> None:
    """One network with unbounded outputs can dwarf all that the others do."""
    if values.size and values.max() > _SPIKE * (usual := np.median(values)):
        ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(usual)))


def _draw_fractions(ax: Axes, records: Records) -> None:
    for measure, label, colour in (
        ("constant_share", "one action", style.POSITIVE),
        ("saturated_share", "saturated", style.NEGATIVE),
        ("noise_share", "luck", style.GAINED),
    ):
        values = series(records, measure)
        if measure != "noise_share" or (values > 0).any():
            plot_line(ax, series(records, "generation"), values, color=colour, lw=1.1, label=label)
    ax.set(title="Warning signs", ylim=(-0.03, 1.03), yticks=(0, 0.5, 1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(ax)


def _mark_restarts(axes: Mapping[str, Axes], records: Records) -> None:
    """A dashed line through the panels wherever no species lived on, as after an extinction."""
    restarts = [
        after.generation
        for before, after in itertools.pairwise(records)
        if before.species_sizes and before.species_sizes.keys().isdisjoint(after.species_sizes)
    ]
    if not restarts:
        return
    look: dict[str, Any] = {"color": style.INK, "lw": 0.8, "ls": (0, (3, 2)), "clip_on": False}
    look["alpha"] = 1 if len(restarts) <= _MAX_BOLD_RESTARTS else 0.3
    for ax in axes.values():
        ax.vlines(restarts, 0, 1, transform=ax.get_xaxis_transform(), **look)
    axes["fitness"].plot([], [], label="restart after extinction", **look)


def _draw_size(ax: Axes, records: Records) -> None:
    x, weights, nodes = (series(records, n) for n in ("generation", "mean_weights", "mean_nodes"))
    ax.set_title("Mean size")
    plot_line(ax, x, weights, color=style.POSITIVE, label="weights")
    # Beside thousands of weights, the node genes would lie flat on the axis.
    apart = bool(np.nanmax(weights) > 10 * np.nanmax(nodes))
    other: Any = ax.twinx() if apart else ax
    plot_line(other, x, nodes, color=style.NEGATIVE, label="node genes" + " (right)" * apart)
    from_zero(ax)
    if apart:
        from_zero(other, headroom=2)
        other.tick_params(axis="y", colors=style.NEGATIVE)
    _legend(ax, [ax.lines[0], other.lines[-1]])


def _draw_failures(ax: Axes, records: Records) -> None:
    x, dead = series(records, "generation"), series(records, "dead_share")
    non_finite = series(records, "non_finite") / np.maximum(series(records, "population_size"), 1)
    plot_line(ax, x, dead, color=style.POSITIVE, lw=1.1, label="no path", clip_on=False)
    ax.fill_between(x, dead, color=style.POSITIVE, alpha=0.12, lw=0)
    ax.set_title("Dead networks" + ("" if non_finite.any() else ": no path to an output"))
    if non_finite.any():
        plot_line(ax, x, non_finite, color=style.NEGATIVE, lw=1.1, label="NaN or ∞ fitness")
        _legend(ax)
    elif not (dead > 0).any():
        ax.text(0.5, 0.25, "none", transform=ax.transAxes, ha="center", color=style.MUTED)
    ax.set_ylim(0, min(1.02, max(0.1, 1.1 * np.nanmax(dead), 1.1 * non_finite.max())))
    ax.yaxis.set_major_locator(MaxNLocator(4, steps=(1, 2, 5, 10)))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _legend(ax: Axes, lines: list[Line2D] | None = None) -> None:
    """On the title's line, where it covers no data."""
    spacing = {"borderaxespad": 0.1, "handlelength": 1.2, "columnspacing": 1, "handletextpad": 0.5}
    handles = lines or list(ax.lines)
    ax.legend(handles=handles, loc="lower right", bbox_to_anchor=(1, 1), ncols=5, **spacing)

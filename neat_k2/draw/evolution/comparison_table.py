"""A comparison's figures, as a table for a paper."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from neat_k2.draw import style
from neat_k2.draw.evolution.comparison import Comparison, RunEnding, RunGroup, Runs
from neat_k2.errors import DrawError
from neat_k2.history.export import csv_cell

CONFIDENCE = 0.95
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": "$<$", ">": "$>$", "≥": r"$\geq$", "−": "$-$", "|": r"\textbar{}"}
_LATEX |= {mark: f"\\{mark}" for mark in "&%$#_{}"} | {"[": "{[}", "]": "{]}"}


class Summary(NamedTuple):
    """One figure of one group. NaN stands for a value that is not known."""

    median: float = math.nan
    low: float = math.nan
    high: float = math.nan
    """With `low`, an interval for the median; infinite if unsolved runs leave it open."""
    p: float = math.nan
    """From a rank test against the first group."""
    at_least: bool = False
    """Whether unsolved runs could make the median larger."""


class Row(NamedTuple):
    group: RunGroup
    to_solve: Summary
    finals: list[Summary]


def compare_table(
    runs: Runs,
    format: str = "markdown",
    *,
    x: str = "evaluations",
    y: str | Sequence[str] | None = None,
    threshold: float | None = None,
    minimize: bool | None = None,
) -> str:
    """Each group's medians, their intervals and a rank test, as "markdown", "csv" or "latex".

        print(draw.compare_table({"K2": "k2.k2run", "stock": "stock.k2run"}))

    The other arguments are those of `compare`.
    """
    if format not in WRITERS:
        raise DrawError(f"A table's format is 'markdown', 'csv' or 'latex', not {format!r}.")
    return WRITERS[format](Comparison(runs, x, y, threshold, minimize))


def rows_of(comparison: Comparison) -> list[Row]:
    def finals(group: RunGroup, figure: str) -> list[float]:
        runs = (comparison.values(trial, figure) for trial in group.trials)
        return [known[-1] for values in runs if len(known := values[np.isfinite(values)])]

    rows, first = [], comparison.groups[0]
    for group in comparison.groups:
        other = None if group is first else first
        summaries = [
            _summary(finals(group, figure), finals(other, figure) if other else [])
            for figure in comparison.figures
        ]
        to_solve = _to_solve(group.outcomes, other.outcomes if other else None)
        rows.append(Row(group, to_solve, summaries))
    return rows


def cells_of(comparison: Comparison) -> list[list[str]]:
    """The headings, and then a row of text for each group."""
    rows = rows_of(comparison)
    columns = [("", [row.group.name for row in rows]), ("solved", list(map(_solved, rows)))]
    figures = [(f"{comparison.unit} to solve", [row.to_solve for row in rows], _time)]
    for index, figure in enumerate(comparison.figures):
        title = comparison.title(figure)
        heading = title if comparison.is_score(figure) else title[0].lower() + title[1:]
        finals = [row.finals[index] for row in rows]
        figures.append((heading.removesuffix(" so far"), finals, style.fitness))
    for heading, summaries, number in figures:
        columns.append((heading, [_with_interval(each, number) for each in summaries]))
        if len(rows) > 1:
            columns.append(("p", [_p(each.p) for each in summaries]))
    table = [[heading, *cells] for heading, cells in columns]
    return [list(row) for row in zip(*table, strict=True)]


def notes_on(comparison: Comparison) -> str:
    """How to read the table."""
    notes = [
        f"Medians over all runs, with {CONFIDENCE:.0%} intervals (the range, for under 6 runs)."
    ]
    if len(comparison.groups) > 1:
        notes.append("p: Mann-Whitney against the first group, with unsolved runs ranked last.")
    _, unconfirmed, untested = np.sum([group.tally for group in comparison.groups], axis=0)
    if unconfirmed:
        notes.append("Unconfirmed: crossed the threshold, but no re-test bears that out.")
    if untested:
        notes.append("Untested: no genome was evaluated twice, so luck would not show.")
    return " ".join(notes)


def _summary(values: Sequence[float], others: Sequence[float]) -> Summary:
    if not values:
        return Summary()
    ordered = np.sort(values)
    # Each run is as likely to lie below the true median as above it, so the binomial distribution
    # says how many of the most extreme runs the interval can leave out.
    skipped = max(int(stats.binom.ppf((1 - CONFIDENCE) / 2, len(values), 0.5)) - 1, 0)
    p = math.nan
    if others:
        ranks = stats.rankdata([*values, *others])
        ours, theirs = np.split(ranks, [len(values)])
        p = float(stats.mannwhitneyu(ours, theirs).pvalue) if np.ptp(ranks) else 1.0
    return Summary(float(np.median(values)), ordered[skipped], ordered[-1 - skipped], float(p))


def _to_solve(outcomes: list[RunEnding] | None, others: list[RunEnding] | None) -> Summary:
    """An unsolved run needs at least the time that it took, and perhaps for ever."""

    def at_most(group: list[RunEnding] | None) -> list[float]:
        return [each.time if each.solved else math.inf for each in group or ()]

    if not outcomes:
        return Summary()
    least = _summary([each.time for each in outcomes], [])
    most = _summary(at_most(outcomes), at_most(others))
    return Summary(least.median, least.low, most.high, most.p, least.median != most.median)


def _solved(row: Row) -> str:
    solved, unconfirmed, untested = row.group.tally
    text = f"{'?' if row.group.outcomes is None else solved} of {len(row.group.trials)}"
    if unconfirmed or untested:
        return f"{text}, {unconfirmed + untested} {'untested' if untested else 'unconfirmed'}"
    return text


def _with_interval(summary: Summary, number: Callable[[float], str]) -> str:
    if math.isnan(summary.median):
        return ""
    text = "at least " * summary.at_least + number(summary.median)
    if summary.low == summary.high or summary.at_least:
        return text
    high = "unsolved" if summary.high == math.inf else number(summary.high)
    return f"{text} ({number(summary.low)} to {high})"


def _time(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:,.0f}"


def _p(value: float) -> str:
    return "" if math.isnan(value) else "< 0.001" if value < 0.001 else f"{value:.2g}"


def _markdown(comparison: Comparison) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\|*_`\[\]&~$]|<(?! ))", r"\\\1", style.printable(text))

    rows = [list(map(escaped, row)) for row in cells_of(comparison)]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows]
    return "\n".join([*lines, "", notes_on(comparison), ""])


def _latex(comparison: Comparison) -> str:
    def escaped(text: str) -> str:
        return "".join(_LATEX.get(mark, mark) for mark in style.printable(text))

    # The braces keep a name that starts with * from joining the \\ of the row before.
    heading, *rows = ("{}" + " & ".join(map(escaped, r)) + r" \\" for r in cells_of(comparison))
    start = r"\begin{tabular}{l" + "r" * heading.count(" & ") + "}"
    lines = [f"% {notes_on(comparison)}", start, r"\hline", heading, r"\hline", *rows, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _csv(comparison: Comparison) -> str:
    """Plain numbers, one in each cell."""

    to_solve, text = f"{comparison.unit}_to_solve", io.StringIO()
    heading = ["group", "runs", "solved", "unconfirmed", "untested"]
    heading += [f"{to_solve}_{part}" for part in Summary._fields]
    heading += [f"{name}_{part}" for name in comparison.figures for part in Summary._fields[:-1]]
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(csv_cell, heading))
    for row in rows_of(comparison):
        counts = [None] * 3 if row.group.outcomes is None else row.group.tally
        finals = [part for summary in row.finals for part in summary[:-1]]
        cells = [row.group.name, len(row.group.trials), *counts, *row.to_solve, *finals]
        writer.writerow(csv_cell(cell) if cell == cell else None for cell in cells)  # not NaN
    return text.getvalue()


WRITERS = {"markdown": _markdown, "csv": _csv, "latex": _latex}

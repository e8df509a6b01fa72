"""The suite's figures in words, and a row as one line for the terminal."""

from __future__ import annotations

import statistics

import numpy as np

from benchmarks.markdown import number
from benchmarks.suite.comparison import Bar, evaluations_to
from benchmarks.suite.records import Record
from benchmarks.suite.rows import Row


def needed(record: Record, bar: Bar) -> str:
    evaluations = evaluations_to(record, bar.goal)
    return "never" if evaluations is None else f"{evaluations:,.0f}"


def final(record: Record) -> str:
    """The median of the final scores, and their quartiles."""
    low, median, high = map(number, np.quantile(record.finals, [0.25, 0.5, 0.75]))
    return f"{median} ({low} to {high})" if len(record.seeds) > 1 else median


def progress(row: Row, bar: Bar | None, ours: Record | None, curves: bool) -> str:
    text = f"{row.task:14}{row.population:4}"
    if ours:
        if bar:
            text += f"{bar.lead(ours):6.2f}× {needed(ours, bar):>6}"
        weights, seconds = statistics.median(ours.weights), statistics.median(ours.seconds)
        text += f"  {final(ours):26} {weights:3.0f} weights {seconds:4.1f} s"
    if bar:
        text += f" | {number(bar.goal)} at {bar.evaluations:,.0f} by {bar.quickest.title}"
        text += f"; best {final(bar.best)}"
    for record in filter(None, [ours, bar and bar.quickest] if curves else []):
        medians = zip(record.checkpoints, np.median(record.table, axis=0), strict=True)
        text += "\n    " + " ".join(f"{count}:{number(score)}" for count, score in medians)
    return text

"""The suite's figures as text: a line for the terminal, and tables for the page."""

from __future__ import annotations

import statistics

import numpy as np

from benchmarks.suite.comparison import Bar, evaluations_to
from benchmarks.suite.records import Record
from benchmarks.suite.rows import Row


def progress(row: Row, bar: Bar | None, ours: Record | None, curves: bool) -> str:
    text = f"{row.task:12}{row.population:4}"
    if ours:
        if bar:
            text += f"{bar.lead(ours):6.2f}× {_needed(ours, bar):>6}"
        weights, seconds = statistics.median(ours.weights), statistics.median(ours.seconds)
        text += f"  {_final(ours):26} {weights:3.0f} weights {seconds:4.1f} s"
    if bar:
        text += f" | {_score(bar.goal)} at {bar.evaluations:,.0f} by {bar.quickest.title}"
        text += f"; best {_final(bar.best)}"
    for record in filter(None, [ours, bar and bar.quickest] if curves else []):
        medians = zip(record.checkpoints, np.median(record.table, axis=0), strict=True)
        text += "\n    " + " ".join(f"{count}:{_score(score)}" for count, score in medians)
    return text


def _needed(record: Record, bar: Bar) -> str:
    needed = evaluations_to(record, bar.goal)
    return "never" if needed is None else f"{needed:,.0f}"


def _score(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _final(record: Record) -> str:
    low, median, high = map(_score, np.quantile(record.finals, [0.25, 0.5, 0.75]))
    return f"{median} ({low} to {high})"

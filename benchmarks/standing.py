"""Summarise a contestant's runs on a search row, and judge them against peers and the target."""

from __future__ import annotations

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.search_rows import SearchRow

TO_SOLUTION = ("evaluations", "generations")
HIGHER_IS_BETTER = ("test accuracy",)


@dataclass(frozen=True)
class Standing:
    """One contestant's runs. Unsolved runs rank last, so a median can be only a lower bound."""

    row: SearchRow
    generations: int
    first_seed: int
    #: For each run, 1 if it solved the task, and the row's figure.
    solves: Sequence[int]
    figures: Sequence[float]
    #: The medians of the best fitness and of the task's other scores.
    medians: Mapping[str, float]

    @staticmethod
    def entry(
        row: SearchRow, generations: int, runs: Sequence[Mapping[str, Any]]
    ) -> dict[str, Any]:
        """What the tables need of these runs: every field but `row`."""
        others = [{"fitness": run["fitness"], **run["scores"]} for run in runs]
        keys = sorted(others[0].keys() - {row.figure})
        return {
            "generations": generations,
            "first_seed": runs[0]["seed"],
            "solves": [int(run["solved"]) for run in runs],
            "figures": [round({**run, **run["scores"]}[row.figure], 5) for run in runs],
            "medians": {key: round(statistics.median(o[key] for o in others), 6) for key in keys},
        }

    @property
    def solved(self) -> int:
        return sum(self.solves)

    @property
    def seeds(self) -> int:
        return len(self.solves)

    def quantile(self, fraction: float) -> tuple[float, bool]:
        """The figure at this fraction of the sorted runs, and whether it is only a lower bound."""
        failures = [self.row.figure in TO_SOLUTION and not solved for solved in self.solves]
        ranked = sorted(zip(failures, self.figures, strict=True))
        place = fraction * (len(ranked) - 1)
        (_, below), (unsolved, above) = ranked[math.floor(place)], ranked[math.ceil(place)]
        if unsolved:  # a run that died out early must not look quick
            above = max(self.figures)
            below = above if ranked[math.floor(place)][0] else below
        return below + (above - below) * (place % 1), unsolved

    def text(self, fraction: float = 0.5) -> str:
        value, unsolved = self.quantile(fraction)
        return "> " * unsolved + format_figure(self.row.figure, value)

    def others(self) -> str:
        return ", ".join(f"{key} {format_figure(key, m)}" for key, m in self.medians.items())

    def advantage(self, peer: Standing) -> str:
        """How many times better this median is than the peer's; for accuracy, in error rates."""
        (ours, we_failed), (theirs, they_failed) = self.quantile(0.5), peer.quantile(0.5)
        if self.row.figure in HIGHER_IS_BETTER:
            ours, theirs = 1 - ours, 1 - theirs
        if (we_failed and they_failed) or ours == 0:
            return "–"
        return "< " * we_failed + "> " * they_failed + f"{theirs / ours:.3g}×"

    def meets_target(self, peer: Standing | None) -> bool | None:
        """None when the row has no target, or its target needs a peer that has not run."""
        target = self.row.target
        if target is None:
            return None
        bound = target.bound
        if target.fraction_of_peer is not None:
            if peer is None:
                return None
            bound = target.fraction_of_peer * peer.quantile(0.5)[0]
        if self.solved < target.solved * self.seeds:
            return False
        if bound is None:
            return True
        value, unsolved = self.quantile(0.5)
        within = value >= bound if self.row.figure in HIGHER_IS_BETTER else value <= bound
        return within and not unsolved


def format_figure(name: str, value: float) -> str:
    if name in HIGHER_IS_BETTER:
        return f"{value:.1%}"
    return f"{value:,.0f}" if name in TO_SOLUTION or abs(value) >= 100 else f"{value:.3g}"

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
    runs: Sequence[Mapping[str, Any]]

    @property
    def solved(self) -> int:
        return sum(run["solved"] for run in self.runs)

    def quantile(self, share: float) -> tuple[float, bool]:
        """The figure at this share of the sorted runs, and whether it is only a lower bound."""
        figure = self.row.figure
        if figure in TO_SOLUTION:
            ranked = sorted((not run["solved"], run[figure]) for run in self.runs)
        else:
            ranked = sorted((False, run["scores"][figure]) for run in self.runs)
        place = share * (len(ranked) - 1)
        (_, below), (unsolved, above) = ranked[math.floor(place)], ranked[math.ceil(place)]
        if unsolved:  # a run that died out early must not look quick
            above = max(run[figure] for run in self.runs)
            below = above if ranked[math.floor(place)][0] else below
        return below + (above - below) * (place % 1), unsolved

    def text(self, share: float = 0.5) -> str:
        value, unsolved = self.quantile(share)
        return "> " * unsolved + format_figure(self.row.figure, value)

    def others(self) -> str:
        """The medians of the best fitness and of the task's other scores."""
        medians = {"fitness": statistics.median(run["fitness"] for run in self.runs)}
        for key in self.runs[0]["scores"].keys() - {self.row.figure}:
            medians[key] = statistics.median(run["scores"][key] for run in self.runs)
        return ", ".join(f"{key} {format_figure(key, medians[key])}" for key in sorted(medians))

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
        if target.share_of_peer is not None:
            if peer is None:
                return None
            bound = target.share_of_peer * peer.quantile(0.5)[0]
        if self.solved < target.solved * len(self.runs):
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

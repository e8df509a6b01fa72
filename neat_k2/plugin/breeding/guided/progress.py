"""Whether a search still gains, and whether there is luck in the fitness."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.plugin.breeding.guided.tuning import GuidedTuning


class Progress:
    """Counts the generations since the best quarter of one set a clear record."""

    def __init__(self) -> None:
        self.generations = self.waited = 0
        self._first = self._record = math.nan

    def note(self, merits: Floats, tuning: GuidedTuning) -> None:
        """Take in a generation's merits, the best first."""
        level = float(merits[: len(merits) // 4 + 1].mean())
        if not self.generations:
            self._first = self._record = level
        self.generations += 1
        self.waited += 1
        polish = tuning.negligible * (self._record - self._first)
        margin = max(tuning.least_gain * _spread(merits), polish)
        if level > self._record + margin:
            self._record, self.waited = level, 0


class Repeats:
    """Compares the merits of networks that were evaluated in two generations running."""

    def __init__(self, tuning: GuidedTuning) -> None:
        self._little = tuning.little_luck
        self._checks = deque[bool](maxlen=tuning.quiet_checks)  # whether each showed luck
        self.last: dict[int, float] = {}
        self.untested = 0  # generations in which no network was evaluated again

    @property
    def matters(self) -> bool:
        """Whether there is luck to allow for. Until that is known, there may be."""
        return any(self._checks) or not self._checks

    def note(self, merits: Mapping[int, float]) -> None:
        """Take in a generation's merits, by key."""
        changes = [abs(merit - self.last[key]) for key, merit in merits.items() if key in self.last]
        self.untested = 0 if changes else self.untested + 1
        if changes:
            self._checks.append(max(changes) > self._little * _spread(np.array([*merits.values()])))
        self.last = dict(merits)


def _spread(merits: Floats) -> float:
    """A standard deviation that no outlier can sway."""
    ordered, tail = np.sort(merits), int(0.16 * len(merits))
    return float(ordered[-1 - tail] - ordered[tail]) / 2

"""A row's figure: how many times sooner we reach the best peer's final score."""

from __future__ import annotations

import math
import statistics
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from benchmarks.suite.records import Record, Records
from benchmarks.suite.rows import Row
from benchmarks.suite.searches import PEERS

#: The goal lies this fraction of the best peer's gain below its final score, since otherwise luck
#: would decide when a curve that has levelled off reaches it.
TOLERANCE = 0.05
#: A search that never reaches the goal counts as needing this many times its budget.
NEVER = 2
#: A row is slow if it needs over this many times the peer's evaluations.
SLOW = 1.5


def crossing(places: Sequence[float], scores: Sequence[float], goal: float) -> float | None:
    """Where a curve reaches the goal. Between two places it is straight on a log scale.

    The nearest curve that never falls stands in for it, so that one lucky point does not count.
    """
    known = np.isfinite(scores)
    places, rising = np.array(places)[known], isotonic_regression(np.array(scores)[known]).x
    index = int(np.searchsorted(rising, goal))
    if index == len(rising):
        return None
    pair = slice(max(index - 1, 0), index + 1)
    return math.exp(np.interp(goal, rising[pair], np.log(places[pair])))


def evaluations_to(record: Record, goal: float) -> float | None:
    """The evaluations after which the median over the seeds reaches the goal."""
    return crossing(record.checkpoints, np.median(record.table, axis=0), goal)


def goal_below(final: float, idle: float) -> float:
    return final - TOLERANCE * abs(final - idle)


class Bar(NamedTuple):
    """What the peers set on a row. `quickest` is the first to the goal, and often also `best`."""

    best: Record
    goal: float
    quickest: Record
    evaluations: float

    def lead(self, ours: Record) -> float:
        """The peer's evaluations over ours; above 1, we are sooner."""
        needed = evaluations_to(ours, self.goal) or NEVER * ours.checkpoints[-1]
        return self.evaluations / needed


def bar_of(row: Row, records: Records, searches: Collection[str] = PEERS) -> Bar | None:
    entrants = [entrant for entrant in row.peers if entrant.search in searches]
    peers = [record for entrant in entrants for record in records.get(entrant, [])]
    if not peers:
        return None
    best = max(peers, key=lambda record: np.median(record.finals))
    goal = goal_below(float(np.median(best.finals)), best.idle)
    needs = [evaluations_to(record, goal) or math.inf for record in peers]
    return Bar(best, goal, peers[needs.index(min(needs))], min(needs))


def overall(pairs: Sequence[tuple[Bar, Record]]) -> tuple[float, int, int]:
    """The leads' geometric mean, the slow rows, and the rows that never reach the goal."""
    leads = [bar.lead(ours) for bar, ours in pairs]
    never = sum(evaluations_to(ours, bar.goal) is None for bar, ours in pairs)
    return statistics.geometric_mean(leads), sum(lead < 1 / SLOW for lead in leads), never

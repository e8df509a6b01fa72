"""What a comparison shows, whether as a chart or as a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from neat_k2.draw import style
from neat_k2.draw.evolution.trials import ComparedRun, read_groups
from neat_k2.draw.run_source import HistorySource
from neat_k2.draw.timelines import series
from neat_k2.encoding.genes import Floats
from neat_k2.errors import DrawError
from neat_k2.measures.labels import LABELS

Runs = Mapping[str, Any] | Iterable[HistorySource | Iterable[HistorySource]] | HistorySource

UNITS = {"evaluations": "evaluations", "generations": "generations", "time": "seconds"}
FITNESS = "fitness"
# A K2 genome counts its biases as weights, so to compare sizes every kind must count them.
_SAME_FOR_ALL = {"mean_weights": "mean_parameters"}


class RunEnding(NamedTuple):
    """When a run was solved, or else when it stopped unsolved."""

    time: float
    solved: bool
    unconfirmed: bool = False
    """It crossed the threshold, and no second evaluation bears that out."""


@dataclass(frozen=True)
class RunGroup:
    name: str
    trials: list[ComparedRun]
    clocks: list[Floats]
    outcomes: list[RunEnding] | None
    """None if nothing says what counts as solved."""

    @property
    def tally(self) -> tuple[int, int, int]:
        """How many runs were solved, unsolved though past the threshold, and solved untested."""
        kinds = Counter((each.solved, each.unconfirmed) for each in self.outcomes or ())
        return kinds[True, False] + kinds[True, True], kinds[False, True], kinds[True, True]


class Comparison:
    """Groups of runs along one axis. The arguments are those of `draw.compare`."""

    def __init__(
        self,
        runs: Runs,
        x: str,
        y: str | Sequence[str] | None,
        threshold: float | None,
        minimize: bool | None,
    ) -> None:
        if x not in UNITS:
            raise DrawError(f"Runs line up by 'evaluations', 'generations' or 'time', not {x!r}.")
        self.unit, self._x, self._threshold = UNITS[x], x, threshold
        self.figures = [y] if isinstance(y, str) else list(dict.fromkeys(y or [FITNESS]))
        named = read_groups(runs, self.figures)
        trials = [trial for group in named.values() for trial in group]
        self._scores = sorted({name for trial in trials for name in trial.scores})
        for name in set(self.figures) - {FITNESS, *LABELS, *self._scores}:
            raise DrawError(
                f"There is no measure or score {name!r}. Choose from: "
                f"{', '.join([*self._scores, FITNESS, *LABELS])}."
            )
        if minimize is None:
            senses = {trial.minimises for trial in trials} - {None}
            if len(senses) > 1:
                raise DrawError("Some of these runs minimise fitness and some maximise it.")
            minimize = True in senses
        self._minimize = minimize
        self.lucky = any(trial.lucky for trial in trials)
        self._repeatable = any(trial.lucky is False for trial in trials)
        # A threshold that stopped no run, and that all its runs met from the start, is no goal.
        self._goals = {t.goal for t in trials if t.goal and not t.goal.may_be_placeholder}
        self.groups = [self._group(name, group) for name, group in named.items()]

    def is_score(self, figure: str) -> bool:
        return figure in self._scores and figure != FITNESS

    def title(self, figure: str) -> str:
        if figure == FITNESS:
            return "Best fitness, re-tested" if self.lucky else "Best fitness so far"
        return figure if self.is_score(figure) else LABELS[_SAME_FOR_ALL.get(figure, figure)]

    def values(self, trial: ComparedRun, figure: str) -> Floats:
        """The fitness, a score or a measure, in each of a run's generations."""
        if figure == FITNESS:
            return trial.fitness(self._minimize)
        if self.is_score(figure):
            return trial.score(figure)
        return series(trial.records, _SAME_FOR_ALL.get(figure, figure))

    @property
    def goal(self) -> str:
        """What counts as solved, in words; empty if nothing does."""
        if self._threshold is not None:
            judged = self.figures[0] if self.is_score(self.figures[0]) else "best fitness"
            return f"{judged} {style.number(self._threshold, 6)}"
        if len(self._goals) != 1:
            return "each by its own threshold" * bool(self._goals)
        (goal,) = self._goals
        return f"{goal.figure} fitness {style.number(goal.threshold, 6)}"

    def _group(self, name: str, trials: list[ComparedRun]) -> RunGroup:
        clocks = [trial.clock(self._x) for trial in trials]
        if self._threshold is None and not all(trial.goal in self._goals for trial in trials):
            return RunGroup(name, trials, clocks, None)
        return RunGroup(name, trials, clocks, list(map(self._outcome, trials, clocks)))

    def _outcome(self, trial: ComparedRun, clock: Floats) -> RunEnding:
        sign, goal, threshold = -1.0 if self._minimize else 1.0, trial.goal, self._threshold
        if threshold is not None:
            by_score = self.is_score(self.figures[0])
            values = trial.score(self.figures[0]) if by_score else trial.best_so_far(self._minimize)
            reached = next(iter(np.flatnonzero(sign * values >= sign * threshold).tolist()), None)
            trusted = by_score
        else:
            assert goal is not None
            # A whole generation's mean or worst fitness owes little to one genome's luck.
            reached, threshold, trusted = goal.reached, goal.threshold, goal.figure != "best"
        if reached is not None and (trusted or trial.lucky is False):
            return RunEnding(clock[reached], True)
        # A run that evaluated no genome twice cannot show whether it had luck, so the other runs
        # decide. If they cannot either, it counts with a warning, unless it had one generation.
        if reached is not None and not self.lucky and (self._repeatable or len(clock) > 1):
            return RunEnding(clock[reached], True, unconfirmed=not self._repeatable)
        if trial.lucky and not trusted:
            passes = sign * trial.fitness(self._minimize, "assured_fitness") >= sign * threshold
            if passes[-1]:  # from when it stayed so, since more evaluations may take it back
                return RunEnding(clock[np.flatnonzero(~passes).max(initial=-1) + 1], True)
        return RunEnding(clock[-1], False, unconfirmed=reached is not None)

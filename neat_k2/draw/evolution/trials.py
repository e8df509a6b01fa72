"""Summarise groups of runs whose lengths and outcomes differ."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from neat_k2.draw.evolution.goals import Goal, goal_of
from neat_k2.draw.progress import progress
from neat_k2.draw.run_source import history_of, opened
from neat_k2.draw.timelines import series
from neat_k2.encoding.genes import Floats
from neat_k2.errors import DrawError
from neat_k2.measures.record import GenerationRecord
from neat_k2.runs.run import Run, open_run


@dataclass(frozen=True)
class Trial:
    """One run. `goal` and `minimises` are None for a bare history, which does not know."""

    records: list[GenerationRecord]
    goal: Goal | None = None
    minimises: bool | None = None

    def clock(self, unit: str) -> Floats:
        """The evaluations made by the end of each generation, or its number."""
        if unit == "generations":
            return series(self.records, "generation")
        sizes = series(self.records, "population_size")
        # A history that starts at a checkpoint lacks the generations before it.
        return np.cumsum(sizes) + self.records[0].generation * float(sizes[0])

    def best_so_far(self, minimises: bool) -> Floats:
        best: Floats = (np.fmin if minimises else np.fmax).accumulate(
            series(self.records, "best_fitness")
        )
        return best

    def outcome(self, unit: str, threshold: float | None, minimises: bool) -> Outcome:
        """When the run first reached `threshold`, or without one, its own goal."""
        clock = self.clock(unit)
        if threshold is None:
            reached = self.goal.reached if self.goal else None
        else:
            best = self.best_so_far(minimises)
            passing = np.flatnonzero(best <= threshold if minimises else best >= threshold)
            reached = int(passing[0]) if len(passing) else None
        return Outcome(clock[-1], False) if reached is None else Outcome(clock[reached], True)


class Outcome(NamedTuple):
    """When a run was solved, or else when it stopped unsolved."""

    time: float
    solved: bool


def median_to_solve(outcomes: Sequence[Outcome]) -> Outcome:
    """The median over all runs. It is only a lower bound, not `solved`, if the unsolved sway it."""
    at_least = float(np.median([outcome.time for outcome in outcomes]))
    at_most = np.median([outcome.time if outcome.solved else np.inf for outcome in outcomes])
    return Outcome(at_least, bool(at_least == at_most))


def real_goals(trials: Iterable[Trial]) -> set[Goal]:
    """The runs' goals, but for any that stopped no run and that all its runs met from the start."""
    return {trial.goal for trial in trials if trial.goal and not trial.goal.may_be_placeholder}


def held(clock: Floats, values: Floats, times: Floats) -> Floats:
    """The latest value at each of `times`; NaN before the first."""
    return np.append(np.nan, values)[np.searchsorted(clock, times, side="right")]


def read_groups(runs: Any) -> dict[str, list[Trial]]:
    """Named groups of trials, from `{name: run or runs}` or a list with a group for each item."""
    if isinstance(runs, Mapping):
        named = [(str(name), group) for name, group in runs.items()]
    else:
        items = [runs] if _is_one(runs) else list(runs)
        named = list(zip(_names(items), items, strict=True))
    if not named:
        raise DrawError("There are no runs to compare.")
    groups = {}
    for name, group in named:
        sources = [group] if _is_one(group) else list(group)
        trials = (_trials(source) for source in progress(sources, f"Reading {name}"))
        groups[name] = [trial for each in trials for trial in each]
        if not groups[name]:
            raise DrawError(f"The group {name!r} has no run with a finished generation.")
    return groups


def _is_one(source: object) -> bool:
    if isinstance(source, str) or not isinstance(source, Iterable):
        return True
    return isinstance(source, Sequence) and bool(source) and isinstance(source[0], GenerationRecord)


def _names(items: list[Any]) -> list[str]:
    """The files' names, without folders and endings if that keeps them apart."""
    paths = [item.path if isinstance(item, Run) else item for item in items]
    long = [os.fspath(path) if isinstance(path, str | os.PathLike) else "" for path in paths]
    short = [Path(path).stem for path in long]
    for names in (short, long):
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"{number}. {name or 'run'}" for number, name in enumerate(short, 1)]


def _trials(source: object) -> list[Trial]:
    if (records := history_of(source)) is not None:
        return [Trial(records)]
    if not isinstance(source, str | os.PathLike):
        with opened(source) as run:
            return [Trial(run.generations, goal_of(run), run.setup.minimises)]
    with open_run(source) as run:
        catalog = run.catalog
    # Branches share their early generations, so only the newest of a family counts as a trial.
    roots: dict[int | None, int] = {}
    newest = {}
    for entry in catalog:
        roots[entry.id] = roots.get(entry.parent, entry.id)
        if entry.generations:
            newest[roots[entry.id]] = entry.id
    trials = []
    for number in newest.values():
        with open_run(source, number) as run:
            trials += _trials(run)
    return trials

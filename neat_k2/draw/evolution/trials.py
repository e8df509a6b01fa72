"""Read groups of runs for a comparison."""

from __future__ import annotations

import dataclasses
import math
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from neat_k2.draw.evolution.goals import Goal, goal_of
from neat_k2.draw.progress import progress
from neat_k2.draw.run_source import opened, records_in
from neat_k2.draw.timelines import series
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import is_k2_config
from neat_k2.errors import DrawError
from neat_k2.measures.record import GenerationRecord
from neat_k2.runs.run import Run, open_run


@dataclasses.dataclass(frozen=True)
class ComparedRun:
    """One run. `goal` and `minimises` are None for a bare history, which does not know."""

    records: list[GenerationRecord]
    goal: Goal | None = None
    minimises: bool | None = None
    scores: Mapping[str, Mapping[int, float]] = dataclasses.field(default_factory=dict)
    """Each of the run's named scores; by generation for those that were asked for."""

    @property
    def lucky(self) -> bool | None:
        """Whether a genome's fitness varies; None if none was evaluated twice."""
        known = [each.noise_share for each in self.records if each.noise_share is not None]
        return any(known) if known else None

    def clock(self, unit: str) -> Floats:
        """Each generation's number, or the evaluations or seconds spent by its end."""
        if unit == "generations":
            return series(self.records, "generation")
        if unit == "time":
            seconds = series(self.records, "seconds")
            if np.isnan(seconds).any():
                raise DrawError(
                    "Some of these runs have no times, since they were imported or made by an "
                    "earlier neat-k2. Compare them by evaluations."
                )
            return np.cumsum(seconds)
        # A history may start at a checkpoint, or skip generations. Those cost as much as the next.
        spans = np.diff(series(self.records, "generation"), prepend=-1)
        sizes = series(self.records, "population_size") + series(self.records, "retests")
        return np.cumsum(spans * sizes)

    def fitness(self, minimises: bool, figure: str = "estimated_fitness") -> Floats:
        """The best fitness so far; or, if fitness has luck in it, this field of the records."""
        if self.lucky:
            tested = series(self.records, "noise_share") > 0
            return np.where(tested, series(self.records, figure), np.nan)
        return self.best_so_far(minimises)

    def best_so_far(self, minimises: bool) -> Floats:
        better = np.fmin if minimises else np.fmax
        best: Floats = better.accumulate(series(self.records, "best_fitness"))
        return best

    def score(self, name: str) -> Floats:
        """A named score, which stands until a later generation has one."""
        found = self.scores.get(name, {})
        generations = series(self.records, "generation")
        return held(np.array(list(found)), np.array(list(found.values())), generations)


def held(clock: Floats, values: Floats, times: Floats) -> Floats:
    """The latest value at each of `times`; NaN before the first."""
    return np.append(np.nan, values)[np.searchsorted(clock, times, side="right")]


def read_groups(runs: Any, scores: Sequence[str] = ()) -> dict[str, list[ComparedRun]]:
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
        trials = (_trials(source, scores) for source in progress(sources, f"Reading {name}"))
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


def _trials(source: object, scores: Sequence[str]) -> list[ComparedRun]:
    if (records := records_in(source)) is not None:
        return [ComparedRun(records)]
    if not isinstance(source, str | os.PathLike):
        with opened(source) as run:
            named = {n: _best_scores(run, n) if n in scores else {} for n in run.score_names}
            return [ComparedRun(_completed(run), goal_of(run), run.setup.minimises, named)]
    with open_run(source) as run:
        catalog = run.catalog
    # Branches of one run are not independent tries, so only the newest of them counts.
    roots: dict[int | None, int] = {}
    newest = {}
    for entry in catalog:
        roots[entry.id] = roots.get(entry.parent, entry.id)
        if entry.generations:
            newest[roots[entry.id]] = entry.id
    trials = []
    for number in newest.values():
        with open_run(source, number) as run:
            trials += _trials(run, scores)
    return trials


def _completed(run: Run) -> list[GenerationRecord]:
    """The run's records, with what those of format 1 lack worked out from the file."""
    direct = not is_k2_config(run.config.genome_config)
    records = [
        dataclasses.replace(each, mean_parameters=each.mean_weights + direct * each.mean_nodes)
        if each.mean_parameters is None
        else each
        for each in run.generations
    ]
    if records[-1].noise_share is None and run.noise is not None:
        champion, spread = run.estimate(run.champion_key), records[-1].stdev_fitness or 0.0
        records[-1] = dataclasses.replace(
            records[-1],
            noise_share=run.noise and (run.noise / max(spread, run.noise)) ** 2,
            estimated_fitness=champion.fitness,
            assured_fitness=champion.assured(run.setup.sign),
        )
    return records


def _best_scores(run: Run, name: str) -> dict[int, float]:
    """In each generation, the score of the fittest genome that has one as a finite number.

    Fitness does the choosing, so that a score on held-out cases is not biased upwards.
    """
    found = {}
    for record in run.generations:
        members = run.members(record.generation)
        scores = run.scores_in(record.generation)
        values = (scores[key].get(name) for key in members if key in scores)
        usable = (float(v) for v in values if isinstance(v, numbers.Real) and math.isfinite(v))
        if (value := next(usable, None)) is not None:
            found[record.generation] = value
    return found

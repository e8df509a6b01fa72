"""The curves that have been measured, in files with a line for each search on each task."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.suite.rows import TASKS, Entrant, idle_score
from benchmarks.suite.searches import OURS, SEARCHES, Curves
from neat_k2.encoding.genes import Floats

FOLDER = Path(__file__).with_name("results")


@dataclass
class Record:
    """An entrant's runs, under one rule for picking the winner. Each list has an item a run."""

    entrant: Entrant
    rule: str
    seeds: list[int]
    scores: list[list[float | None]]
    seconds: list[float]
    weights: list[int]
    abandoned: int
    #: The task's score for a network of zeros, kept so that the tables need run nothing.
    idle: float

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [SEARCHES[self.entrant.search].title, self.rule]))

    @property
    def checkpoints(self) -> tuple[int, ...]:
        return TASKS[self.entrant.task].checkpoints[: len(self.scores[0])]

    @property
    def finals(self) -> Floats:
        return self.table[:, -1]

    @property
    def table(self) -> Floats:
        """A row for each run. Having no winner yet is worse than any score."""
        return np.nan_to_num(np.array(self.scores, float), nan=-np.inf)


Records = dict[Entrant, list[Record]]


def summarise(entrant: Entrant, runs: Mapping[int, Curves]) -> list[Record]:
    """A record for each rule, from the runs by seed."""
    records, idle = [], _short(idle_score(entrant.task), 6)
    for rule in next(iter(runs.values())):
        curves = [run[rule] for run in runs.values()]
        scores = [[_short(score, 4) for score in curve.scores] for curve in curves]
        seconds = [_short(curve.seconds[-1], 2) for curve in curves]
        weights = [curve.weights for curve in curves]
        abandoned = sum(curve.abandoned for curve in curves)
        records.append(Record(entrant, rule, list(runs), scores, seconds, weights, abandoned, idle))
    return records


def extend(records: list[Record], more: list[Record]) -> None:
    for record, new in zip(records, more, strict=True):
        for name in ("seeds", "scores", "seconds", "weights", "abandoned"):
            setattr(record, name, getattr(record, name) + getattr(new, name))


def load(folder: Path) -> Records:
    records: Records = {}
    for path in sorted(folder.glob("*.jsonl")):
        for line in path.read_text(encoding="utf-8").splitlines():
            fields = json.loads(line)
            entrant = Entrant(*fields.pop("entrant"))
            records.setdefault(entrant, []).append(Record(entrant, **fields))
    return records


def save(folder: Path, entrant: Entrant, new: list[Record]) -> None:
    """Replace one entrant's records, and keep the others'."""
    ours = entrant.search in OURS
    records = load(folder) | {entrant: new}
    lines = [
        json.dumps(vars(record), separators=(",", ":")) + "\n"
        for key in sorted(records)
        for record in records[key]
        if (key.search in OURS) == ours
    ]
    folder.mkdir(exist_ok=True)
    draft = folder / "draft.tmp"
    draft.write_text("".join(lines), encoding="utf-8")
    draft.replace(folder / ("ours.jsonl" if ours else "peers.jsonl"))


def _short(value: float | None, digits: int) -> float | None:
    return None if value is None else float(f"{value:.{digits}g}")

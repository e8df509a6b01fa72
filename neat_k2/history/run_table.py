"""The table that lists a file's runs."""

from __future__ import annotations

import sqlite3
import time
from pathlib import Path
from typing import NamedTuple

from neat_k2.history import liveness
from neat_k2.history.checksums import checksum
from neat_k2.history.facts import KILLED, RUNNING, Bookmark


class RunRow(NamedTuple):
    """A run. A branch begins with its `parent`'s rounds, up to `parent_round`."""

    id: int
    parent: int | None
    parent_round: int | None
    rounds: int
    status: str
    started: float
    updated: float

    def lock(self, path: Path) -> Path:
        """The file that this run's writer locks."""
        return liveness.lock_file(path, self.id, self.started)

    def is_dead(self, path: Path) -> bool:
        """Whether its writer has gone without noting how it ended."""
        return self.status == RUNNING and not liveness.is_claimed(self.lock(path))


def read_runs(database: sqlite3.Connection, only: int | None = None) -> dict[int, RunRow]:
    """The runs by id, or `only` one; ValueError if a row is damaged."""
    runs = {}
    where = "" if only is None else f"WHERE id = {only:d}"
    for row in database.execute(f"SELECT * FROM runs {where} ORDER BY id").fetchall():
        run, stored = RunRow(*row[:7]), row[7:]
        if stored not in ((), (None,), (checksum([run]),)):  # format 1 has none
            raise ValueError(f"run {run.id} fails its checksum")
        runs[run.id] = run
    return runs


def write_run(database: sqlite3.Connection, run: RunRow) -> None:
    """Add a run, or replace its row."""
    row = (*run, checksum([run]))
    database.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)


def new_run(database: sqlite3.Connection, parent: Bookmark | None) -> RunRow:
    """The row for the file's next run, which may branch from a place in another."""
    (last,) = database.execute("SELECT coalesce(max(id), 0) FROM runs").fetchone()
    run, number = (parent.run, parent.round) if parent else (None, None)
    now = time.time()
    return RunRow(last + 1, run, number, number or 0, RUNNING, now, now)


def note_kills(database: sqlite3.Connection, path: Path) -> None:
    """Mark as killed the runs whose writers have gone.

    Call it within a transaction. Writers start a run within one too, so none is caught halfway.
    """
    for run in read_runs(database).values():
        if run.is_dead(path):
            write_run(database, run._replace(status=KILLED))
    liveness.sweep(path)

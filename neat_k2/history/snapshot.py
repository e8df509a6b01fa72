"""One run's rows in a run file, which for a branch include some of its parents' rows."""

from __future__ import annotations

import json
import operator
import os
import threading
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from neat_k2.errors import RunFileError
from neat_k2.history import database as files
from neat_k2.history import wal
from neat_k2.history.facts import KILLED, RUNNING, Setup
from neat_k2.history.liveness import is_claimed, lock_file
from neat_k2.history.values import from_json

AnySnapshot = TypeVar("AnySnapshot", bound="Snapshot")


class Snapshot:
    """A run as it stood when it was opened or last refreshed. Threads may share one."""

    id: int
    """The run's number within its file, from 1."""
    status: str
    """One of running, solved, finished, extinct, interrupted, failed and killed."""
    runs: list[int]
    """The ids of all the runs in the file."""

    def __init__(
        self, path: str | os.PathLike[str], run: int | None = None, *, last_step: int | None = None
    ) -> None:
        self.path = Path(path)
        self._database = wal.connect_reader(self.path)
        self._close = weakref.finalize(self, wal.close_reader, self._database, self.path.absolute())
        self._lock = threading.RLock()
        self._last_step = last_step
        self._chain = ""
        try:
            with files.decoding(self.path):
                self.id = self._choose(run)
            self.refresh()
        except BaseException:
            self.close()
            raise

    def __enter__(self: AnySnapshot) -> AnySnapshot:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<run {self.id} of {self.path}, {self.status}>"

    def close(self) -> None:
        """Let go of the file."""
        with self._lock:
            self._close()

    def refresh(self) -> bool:
        """Catch up with a run in progress, and say whether it has changed."""
        with self._lock, files.decoding(self.path):
            rows = self._runs("parent, parent_step, steps")
            runs = {row[0]: (*row[2:], row[1]) for row in rows}
            run, (*_, steps, status) = self.id, runs[self.id]
            # A branch sees each run that it descends from up to the step where they parted.
            links = [(run, self._last_step or steps)]
            while runs[run][0] is not None:
                run, step = runs.pop(run)[:2]
                links.append((run, step))
            chain = ", ".join(f"({run:d}, {step:d})" for run, step in links)
            changed = chain != self._chain or status != self.status
            self._chain, self.status, self.runs = chain, status, [row[0] for row in rows]
            self.setup = self._setup()
            return changed

    def _runs(self, columns: str) -> list[Any]:
        """Each run's id, its status and these columns. A killed writer could not note its end."""
        running = self._query("SELECT id, steps, started FROM runs WHERE status = ?", RUNNING)
        # A run that has ended or moved on since then was not killed.
        dead = {
            (run, RUNNING, steps)
            for run, steps, started in running
            if not is_claimed(lock_file(self.path, run, started))
        }
        rows = self._query(f"SELECT id, status, steps, {columns} FROM runs r ORDER BY id")
        return [(row[0], KILLED if row[:3] in dead else row[1], *row[3:]) for row in rows]

    def _setup(self) -> Setup:
        return Setup(**from_json(max(self._select("step, setup", "setups"))[1]))

    def _choose(self, run: int | None) -> int:
        # A script that was started again and stopped at once should not hide the last real run.
        rows = sorted(self._runs("steps, updated"), key=lambda row: row[3])
        rows.sort(key=lambda row: bool(row[2]) or row[1] == RUNNING)
        ids: list[int] = [row[0] for row in rows]
        if not ids:
            raise RunFileError(f"{self.path} is empty: no run was recorded in it.")
        if run is not None and run not in ids:
            raise RunFileError(f"{self.path} has no run {run!r}; its runs are 1 to {max(ids)}.")
        return ids[-1] if run is None else int(run)

    @property
    def _name(self) -> str:
        return f"Run {self.id} of {self.path}"

    def _genomes(self, columns: str, keys: Iterable[int]) -> dict[int, tuple[Any, ...]]:
        """Columns of the genomes table by key, in the order given; every key must be there."""
        keys = list(keys)
        rows = {row[0]: row[1:] for row in self._by_key(f"t.key, {columns}", "genomes", keys)}
        for key in keys:
            if whole_number(key) not in rows:
                raise RunFileError(
                    f"{self._name} has no genome {key!r}. "
                    "`neat-k2 info` shows the best genome's key and the file's other runs."
                )
        return {int(key): rows[key] for key in keys}

    def _by_key(self, columns: str, table: str, keys: Iterable[int], tail: str = "") -> list[Any]:
        wanted = json.dumps(list(set(map(whole_number, keys))))
        return self._select(
            columns, table, f"t.key IN (SELECT value FROM json_each(?)) {tail}", wanted
        )

    def _select(
        self, columns: str, table: str, where: str = "1", *values: object, join: str = ""
    ) -> list[Any]:
        """Rows of a table that belong to this run, or to its parents from before it branched."""
        return self._query(
            f"WITH chain (link, last_step) AS (VALUES {self._chain}) SELECT {columns} FROM chain"
            f" CROSS JOIN {table} t{join} WHERE t.run = link AND +t.step <= last_step AND {where}",
            *values,
        )

    def _query(self, statement: str, *values: object) -> list[Any]:
        with self._lock, files.explained(self.path):
            return self._database.execute(statement, values).fetchall()


def whole_number(number: Any) -> int | None:
    """`number` as SQLite can hold it; None, which matches nothing, if it is no such number."""
    try:
        whole = operator.index(number)
    except TypeError:
        return None
    return whole if whole.bit_length() < 64 else None

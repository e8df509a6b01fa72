"""One run's rows in a run file, which for a branch include some of its parents' rows."""

from __future__ import annotations

import json
import operator
import os
import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from neat_k2.errors import RunFileError
from neat_k2.history import checksums
from neat_k2.history.database import transaction, version_of
from neat_k2.history.facts import KILLED, RUNNING, Setup
from neat_k2.history.file_errors import decoding
from neat_k2.history.read_file import ReadFile
from neat_k2.history.run_table import RunRow, read_runs
from neat_k2.history.schema import ROUND_TABLES
from neat_k2.history.values import from_json

AnyRows = TypeVar("AnyRows", bound="RunRows")
Result = TypeVar("Result")

# Checking these tables for more genomes than this would delay the first answer by over a second.
CHECKED_GENOMES = 300_000
_LARGE_TABLES = ("genomes", "broods", "scores")


class RunRows:
    """A run as it stood when it was opened or last refreshed. Threads may use one together.

    Each table is `checked` for damage when it is first read.
    """

    id: int
    """The run's number within its file, from 1."""
    status: str
    """One of running, solved, finished, extinct, interrupted, failed, killed and imported."""
    runs: list[int]
    """The ids of all the runs in the file."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        run: int | None = None,
        *,
        last_round: int | None = None,
        checked: bool = True,
    ) -> None:
        self.path = Path(path)
        self._absolute_path = self.path.absolute()
        self._file = ReadFile(self.path)
        self._close = weakref.finalize(self, self._file.close)
        self._lock = threading.RLock()
        self._last_round = last_round
        self._checked = checked
        self._links: list[tuple[int, int]] = []
        self._verified: dict[tuple[str, int], int] = {}  # the last round, by table and run
        self._memo: dict[str, Any] = {}
        try:
            self.id = self._choose(run)
            self.refresh()
        except BaseException:
            self.close()
            raise

    def __enter__(self: AnyRows) -> AnyRows:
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
        with self._lock, decoding(self.path):
            runs = self._runs()
            self._version = self._read(lambda database: version_of(database, self.path))
            self._row = run = runs[self.id]
            ids = list(runs)
            # A branch also has the rounds of each run that it came from, up to where they parted.
            links = [(run.id, self._last_round or run.rounds)]
            while run.parent is not None:
                links.append((run.parent, run.parent_round or 0))
                run = runs.pop(run.parent)
            changed = links != self._links or self._row.status != self.status
            self._links, self.status, self.runs = links, self._row.status, ids
            if changed:
                self._memo = {}
            self.setup = self._setups()[-1][1]
            return changed

    def check(self, *, quickly: bool = False) -> None:
        """Raise RunFileError if any of the run's rows is damaged, however large the run is.

        `quickly` leaves out the tables that are too large to be checked when they are read.
        """
        for table in ROUND_TABLES:
            if not quickly or self._is_quick_to_check(table):
                self._verify(table)

    @property
    def genome_count(self) -> int:
        """The number of genomes ever born in the run."""
        return self._once("count", lambda: int(self._select("total(births)", "steps")[0][0]))

    def _once(self, name: str, compute: Callable[[], Result]) -> Result:
        """What `compute` gave the first time, until the run changes."""
        with self._lock:
            if name not in self._memo:
                self._memo[name] = compute()
            result: Result = self._memo[name]
            return result

    def _runs(self) -> dict[int, RunRow]:
        """The file's runs, by id. A killed writer could not note its end."""
        dead = [run for run in self._read(read_runs).values() if run.is_dead(self._absolute_path)]
        # Read again, since a run that has ended or moved on meanwhile was not killed.
        runs = self._read(read_runs).values()
        return {run.id: run._replace(status=KILLED) if run in dead else run for run in runs}

    def _setups(self) -> list[tuple[int, Setup]]:
        """Each setup, in order, after the first round that had it."""

        def read() -> list[tuple[int, Setup]]:
            rows = sorted(self._select("step, setup", "setups"))
            with decoding(self.path):
                return [(number, Setup(**from_json(text))) for number, text in rows]

        return self._once("setups", read)

    def _choose(self, run: int | None) -> int:
        runs = self._runs()
        if not runs:
            raise RunFileError(f"{self.path} is empty: no run was recorded in it.")
        if run is not None and run not in runs:
            raise RunFileError(f"{self.path} has no run {run!r}; its runs are 1 to {max(runs)}.")

        def standing(row: RunRow) -> tuple[bool, float, int]:
            # A script that was started again and stopped at once should not hide a real run.
            real = row.rounds > (row.parent_round or 0) or row.status == RUNNING
            return real, row.updated, row.id

        with decoding(self.path):
            return max(runs.values(), key=standing).id if run is None else int(run)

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
                    "`neat-k2 info` shows the champion's key and the file's other runs."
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
        if ROUND_TABLES[table] > self._version:
            return []
        if self._checked and self._is_quick_to_check(table):
            self._verify(table)
        chain = ", ".join(f"({run:d}, {last:d})" for run, last in self._links)
        return self._query(
            f"WITH chain (link, last_step) AS (VALUES {chain}) SELECT {columns} FROM chain"
            f" CROSS JOIN {table} t{join} WHERE t.run = link AND +t.step <= last_step AND {where}",
            *values,
        )

    def _is_quick_to_check(self, table: str) -> bool:
        return table not in _LARGE_TABLES or self.genome_count <= CHECKED_GENOMES

    def _verify(self, table: str) -> None:
        def verify(database: sqlite3.Connection) -> None:
            with transaction(database, "DEFERRED"):
                checksums.verify(database, table, run, first, last)

        for run, last in self._links if self._version > 1 else ():
            if (first := self._verified.get((table, run), -1) + 1) <= last:
                self._read(verify)
                self._verified[table, run] = last

    def _query(self, statement: str, *values: object) -> list[Any]:
        return self._read(lambda database: database.execute(statement, values).fetchall())

    def _read(self, query: Callable[[sqlite3.Connection], Result]) -> Result:
        with self._lock, decoding(self.path):
            return self._file.read(query)


def whole_number(number: Any) -> int | None:
    """`number` as SQLite can hold it; None, which matches nothing, if it is no such number."""
    try:
        whole = operator.index(number)
    except TypeError:
        return None
    return whole if whole.bit_length() < 64 else None

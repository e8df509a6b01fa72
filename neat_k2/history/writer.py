"""Append to a run file, one transaction for each evaluated generation."""

from __future__ import annotations

import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from neat_k2.encoding.genes import Floats
from neat_k2.history import liveness, rounds
from neat_k2.history.facts import RUNNING, Bookmark, Setup
from neat_k2.history.file_errors import decoding
from neat_k2.history.rounds import Round, Scores
from neat_k2.history.run_table import RunRow, new_run, note_kills, read_runs, write_run
from neat_k2.history.written_file import WrittenFile


class Writer:
    """Adds one run to a file, or carries on from `resume` if the file holds that place.

    `genes` is about how many genes a generation has. `place` is the last round that was written.
    """

    def __init__(self, path: Path, setup: Setup, resume: Bookmark | None, genes: int) -> None:
        self._file = WrittenFile(path, self._is_ours)
        self._unsaved_setup: Setup | None = setup
        self._setup = setup
        self._attempt: Bookmark | None = None
        self._run: RunRow | None = None  # the one that was last claimed
        try:
            self._file.create(genes)
            with self._transaction() as database, decoding(path):
                note_kills(database, path)
                if resume is None or not _holds(database, resume):
                    run = self._add_run(database, None)
                    rounds.add_setup(database, run.id, 0, setup)
                    resume, self._unsaved_setup = Bookmark(run.id, 0, ""), None
        finally:
            self._file.close()
        self.place = resume

    @property
    def path(self) -> Path:
        """Where the file is now; it may have been renamed during the run."""
        return self._file.path

    def use(self, setup: Setup) -> None:
        """Note the setup of the rounds to come, if it has changed."""
        if setup != self._setup:
            self._setup = self._unsaved_setup = setup

    def begin(self) -> None:
        """Show the run as running from now on, since its next round may take hours."""
        if not (self._file.claim and self._file.is_open):
            with self._transaction() as database:
                run = self._own_run(database)
                write_run(database, run._replace(status=RUNNING, updated=time.time()))

    def append(self, facts: Round, inputs: Floats | None = None) -> None:
        """Write a round, and perhaps a new sample of inputs."""
        with self._transaction() as database:
            run, number = self._own_run(database), self.place.round + 1
            self._attempt = place = Bookmark(run.id, number, secrets.token_hex(8))
            if self._unsaved_setup:
                rounds.add_setup(database, run.id, number, self._unsaved_setup)
            rounds.add_round(database, place, facts)
            if inputs is not None:
                rounds.set_inputs(database, run.id, inputs)
            write_run(database, run._replace(rounds=number, status=RUNNING, updated=time.time()))
        self.place, self._unsaved_setup, self._attempt = place, None, None

    def add_scores(self, scores: Scores) -> None:
        """Write scores that genomes were given after the latest round was written."""
        at_rest = not self._file.is_open
        try:
            with self._transaction() as database, decoding(self.path):
                rounds.add_late_scores(database, self.place.run, self.place.round, scores)
        finally:
            if at_rest:
                self._file.close()

    def finish(self, status: str, inputs: Floats | None = None) -> None:
        """Note how the run stopped, if it had begun, and leave one self-contained file."""
        try:
            if self._file.claim and (self.place.round or self._file.is_open or self.path.exists()):
                with self._transaction() as database:
                    run = self._own_run(database)
                    write_run(database, run._replace(status=status))
                    if inputs is not None:
                        rounds.set_inputs(database, run.id, inputs)
        finally:
            self._drop_claim()
            self._file.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._file.transaction() as database:
            # Ctrl-C during a commit is raised just after it, with the round safely written.
            if self._attempt and _holds(database, self._attempt):
                self.place = self._attempt
            yield database

    def _own_run(self, database: sqlite3.Connection) -> RunRow:
        """Claim the run that ends at `place`, or branch if another writer has taken it."""
        with decoding(self.path):
            run = self._last_claimed(database) or read_runs(database)[self.place.run]
        if run.rounds == self.place.round and self._claim(run):
            return run
        return self._add_run(database, self.place)

    def _last_claimed(self, database: sqlite3.Connection) -> RunRow | None:
        """None if there is none, or if the file holds another run under its id."""
        run = self._run and read_runs(database, self._run.id).get(self._run.id)
        return run if run and self._run and run.started == self._run.started else None

    def _is_ours(self, database: sqlite3.Connection) -> bool:
        with decoding(self.path):
            place = self.place
            return _holds(database, place) if place.round else bool(self._last_claimed(database))

    def _add_run(self, database: sqlite3.Connection, parent: Bookmark | None) -> RunRow:
        run = new_run(database, parent)
        write_run(database, run)
        self._claim(run)
        return run

    def _claim(self, run: RunRow) -> bool:
        """Mark a run as ours and live, unless it is another writer's."""
        lock, claim = run.lock(self.path), self._file.claim
        if not (claim and claim.lock == lock and lock.exists()):
            if liveness.is_claimed(lock):
                return False
            self._drop_claim()
            self._run, self._file.claim = run, liveness.Claim(lock)
        return True

    def _drop_claim(self) -> None:
        claim, self._file.claim = self._file.claim, None
        if claim is not None:
            claim.release()


def add_scores(path: Path, run: RunRow, scores: Scores) -> None:
    """Add scores to the last round of a run that a reader has opened."""

    def is_there(database: sqlite3.Connection) -> bool:
        found = read_runs(database, run.id).get(run.id)
        return found is not None and found.started == run.started

    file = WrittenFile(path, is_there)
    try:
        with decoding(path), file.transaction() as database:
            rounds.add_late_scores(database, run.id, run.rounds, scores)
    finally:
        file.close()


def _holds(database: sqlite3.Connection, place: Bookmark) -> bool:
    query = "SELECT 1 FROM steps WHERE (run, step, token) = (?, ?, ?)"
    return bool(database.execute(query, place).fetchall())

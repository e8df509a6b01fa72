"""Append to a run file, one transaction for each evaluated generation."""

from __future__ import annotations

import secrets
import sqlite3
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

from neat_k2.errors import RunFileError
from neat_k2.history import database as files
from neat_k2.history import liveness, wal
from neat_k2.history.blocks import pack_blocks
from neat_k2.history.columns import Scratch
from neat_k2.history.facts import KILLED, RUNNING, Bookmark, Setup
from neat_k2.history.values import from_json, to_json


class Births(NamedTuple):
    """The genomes that the run has not held before, and each one's parents."""

    genomes: Mapping[int, Any]
    shares: Sequence[Mapping[int, float]]
    main_parents: Sequence[int | None]


class Step(NamedTuple):
    """One evaluation of a population. A generation that is evaluated again has several."""

    generation: int
    measures: Mapping[str, Any]
    fitness: Mapping[int, float]  # of every member, best first
    species: Mapping[int, int]  # by member
    births: Births
    species_parents: Mapping[int, int | None]  # of the new species
    scores: Mapping[int, Mapping[str, Any]]


class Writer:
    """Adds one run to a file, or carries on from `resume` if the file holds that place.

    `genes` is about how many a generation has.
    """

    def __init__(self, path: Path, setup: Setup, resume: Bookmark | None, genes: int) -> None:
        self.path = path
        self._database: sqlite3.Connection | None = files.open_to_write(path, genes=genes)
        self._unsaved_setup: Setup | None = setup
        self._setup = setup
        self._attempt: Bookmark | None = None
        self._scratch = Scratch()
        self._claim: liveness.Claim | None = None
        self._log: int | None = None
        try:
            with self._transaction() as database:
                _note_kills(database, path)
                if resume is None or not (resume.step and _holds(database, resume)):
                    resume = Bookmark(_add_run(database, None), 0, "")
                    _add_setup(database, resume.run, 0, setup)
                    self._unsaved_setup = None
                    self._claim_run(database, resume.run)
        finally:
            self._release()
        self.place = resume

    def use(self, setup: Setup) -> None:
        """Note the setup of the steps to come, if it has changed."""
        if setup != self._setup:
            self._setup = self._unsaved_setup = setup

    def append(self, step: Step) -> None:
        """Write a step. If another writer has gone on from here, or will, this starts a branch."""
        with self._transaction() as database:
            run, number = self.place.run, self.place.step + 1
            (written,) = database.execute("SELECT steps FROM runs WHERE id = ?", (run,)).fetchone()
            if written != self.place.step or not self._claim_run(database, run):
                run = _add_run(database, self.place)
                self._claim_run(database, run)
            self._attempt = place = Bookmark(run, number, secrets.token_hex(8))
            if self._unsaved_setup:
                _add_setup(database, run, number, self._unsaved_setup)
            _add_step(database, place, step)
            _add_members(database, place, step, self._scratch)
            _add_scores(database, place, step.scores)
            database.execute(
                "UPDATE runs SET steps = ?, status = ?, updated = ? WHERE id = ?",
                (number, RUNNING, time.time(), run),
            )
        self.place, self._unsaved_setup, self._attempt = place, None, None
        self._recover_locks()

    def add_scores(self, key: int, scores: Mapping[str, Any]) -> None:
        """Write scores that a genome was given after the latest step was written."""
        at_rest = self._database is None
        try:
            with self._transaction() as database, files.decoding(self.path):
                query = "SELECT scores FROM scores WHERE (run, step, key) = (?, ?, ?)"
                for (earlier,) in database.execute(query, (*self.place[:2], key)).fetchall():
                    scores = from_json(earlier) | scores
                _add_scores(database, self.place, {key: scores})
        finally:
            if at_rest:
                self._release()

    def finish(self, status: str) -> None:
        """Note how the run stopped, and leave one self-contained file. Appending reopens it."""
        try:
            with self._transaction() as database:
                if self._claim_run(database, self.place.run):
                    database.execute(
                        "UPDATE runs SET status = ? WHERE id = ? AND steps = ?",
                        (status, self.place.run, self.place.step),
                    )
        finally:
            self._drop_claim()
            self._release()

    def close(self, status: str) -> None:
        """`finish`, unless that has been done or the run is an older one that was not added to."""
        if (self._database or self._claim) and (self.place.step or self.path.exists()):
            self.finish(status)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._recover_locks()
        if self._database is None:
            self._database = files.open_to_write(self.path, again=True)
            with files.explained(self.path):
                replaced = not _holds(self._database, self.place)
            if replaced:
                self._release()
                raise RunFileError(
                    f"{self.path} no longer holds the run being recorded; it has been replaced. "
                    "Put it back, or close() the recorder to go on."
                )
        with files.explained(self.path), files.transaction(self._database):
            self._log = self._log or wal.identity(self.path)
            # Ctrl-C during a commit is raised just after it, with the step safely written.
            if self._attempt and _holds(self._database, self._attempt):
                self.place = self._attempt
            yield self._database

    def _recover_locks(self) -> None:
        """Disconnect if other programs may take this one for gone; connecting again locks anew."""
        lapsed = self._claim is not None and self._claim.lapsed
        if self._database and (lapsed or (self._log and self._log != wal.identity(self.path))):
            database, self._database, self._log = self._database, None, None
            database.close()
        if lapsed:
            self._drop_claim()

    def _claim_run(self, database: sqlite3.Connection, run: int) -> bool:
        """Mark a run as ours and live, unless it is another writer's."""
        if self._claim is None or self._claim.run != run:
            (started,) = database.execute(
                "SELECT started FROM runs WHERE id = ?", (run,)
            ).fetchone()
            if liveness.is_claimed(lock := liveness.lock_file(self.path, run, started)):
                return False
            self._drop_claim()
            self._claim = liveness.Claim(run, lock)
        return True

    def _drop_claim(self) -> None:
        claim, self._claim = self._claim, None
        if claim is not None:
            claim.release()

    def _release(self) -> None:
        database, self._database, self._log = self._database, None, None
        if database is None:
            return
        if liveness.count_writers(self.path) > bool(self._claim):
            wal.leave(database, self.path)
        else:
            files.close_written(database)


def _holds(database: sqlite3.Connection, place: Bookmark) -> bool:
    if place.step == 0:
        found = database.execute("SELECT 1 FROM runs WHERE id = ? AND steps = ?", place[:2])
    else:
        found = database.execute("SELECT 1 FROM steps WHERE (run, step, token) = (?, ?, ?)", place)
    return bool(found.fetchall())


def _note_kills(database: sqlite3.Connection, path: Path) -> None:
    # Writers claim a run within a transaction, so none can do so meanwhile.
    running = database.execute("SELECT id, started FROM runs WHERE status = ?", (RUNNING,))
    for run, started in running.fetchall():
        if not liveness.is_claimed(liveness.lock_file(path, run, started)):
            database.execute("UPDATE runs SET status = ? WHERE id = ?", (KILLED, run))
    liveness.sweep(path)


def _add_run(database: sqlite3.Connection, parent: Bookmark | None) -> int:
    run, step = (parent.run, parent.step) if parent else (None, None)
    now = time.time()
    cursor = database.execute(
        "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        (run, step, step or 0, RUNNING, now, now),
    )
    assert cursor.lastrowid is not None
    return cursor.lastrowid


def _add_setup(database: sqlite3.Connection, run: int, step: int, setup: Setup) -> None:
    database.execute("INSERT INTO setups VALUES (?, ?, ?)", (run, step, to_json(vars(setup))))


def _add_step(database: sqlite3.Connection, place: Bookmark, step: Step) -> None:
    best = next(iter(step.fitness.items()))
    members, born = files.pack_keys(list(step.fitness)), len(step.births.genomes)
    row = (step.generation, place.token, *best, born, to_json(step.measures), members)
    database.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*place[:2], *row))
    database.executemany(
        "INSERT OR IGNORE INTO species VALUES (?, ?, ?, ?)",
        [(place.run, key, place.step, parent) for key, parent in step.species_parents.items()],
    )


def _add_members(
    database: sqlite3.Connection, place: Bookmark, step: Step, scratch: Scratch
) -> None:
    run, number, _ = place
    born, shares, main_parents = step.births

    def lives(keys: Collection[int]) -> list[Iterable[Any]]:
        """The columns that a genome's first evaluation has in common with its later ones."""
        when = repeat(run), keys, repeat(number), repeat(step.generation)
        return [*when, map(step.species.get, keys), map(step.fitness.get, keys)]

    nodes: list[int] = []
    weights: list[int] = []
    blocks: list[int | None] = []
    slots: list[int] = []
    for blob, sizes in pack_blocks(list(born.values()), scratch):
        block = database.execute("INSERT INTO blocks VALUES (NULL, ?)", (blob,)).lastrowid
        nodes += sizes.nodes
        weights += sizes.weights
        blocks += [block] * len(sizes.nodes)
        slots += range(len(sizes.nodes))
    # sqlite3 binds a bytearray directly, but searches for an adapter for bytes.
    parents = map(bytearray, map(files.pack_shares, shares))
    database.executemany(
        "INSERT INTO genomes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        zip(*lives(born), main_parents, parents, nodes, weights, blocks, slots, strict=False),
    )
    database.executemany(
        "INSERT INTO survivals VALUES (?, ?, ?, ?, ?, ?)",
        zip(*lives(step.fitness.keys() - born.keys()), strict=False),
    )
    broods: defaultdict[int, list[int]] = defaultdict(list)
    for key, parts in zip(born, shares, strict=True):
        for parent in parts:
            broods[parent].append(key)
    database.executemany(
        "INSERT INTO broods VALUES (?, ?, ?, ?)",
        [(run, key, number, files.pack_keys(children)) for key, children in broods.items()],
    )


def _add_scores(
    database: sqlite3.Connection, place: Bookmark, scores: Mapping[int, Mapping[str, Any]]
) -> None:
    database.executemany(
        "INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?)",
        [(place.run, key, place.step, to_json(named)) for key, named in scores.items()],
    )

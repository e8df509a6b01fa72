"""Append to a run file, one transaction for each evaluated generation."""

from __future__ import annotations

import secrets
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from neat_k2.errors import RunFileError
from neat_k2.history import database as files
from neat_k2.history.blocks import pack_blocks
from neat_k2.history.facts import Bookmark, Setup
from neat_k2.history.values import to_json

RUNNING = "running"


class Birth(NamedTuple):
    """A genome that the run has not held before."""

    genome: Any
    shares: Mapping[int, float]
    main_parent: int | None


class Step(NamedTuple):
    """One evaluation of a population. A generation that is evaluated again has several."""

    generation: int
    measures: Mapping[str, Any]
    fitness: Mapping[int, float]  # of every member, best first
    species: Mapping[int, int]  # by member
    births: Sequence[Birth]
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
        try:
            with self._transaction() as database:
                if resume is None or not (resume.step and _holds(database, resume)):
                    resume = Bookmark(_add_run(database, None), 0, "")
                    _add_setup(database, resume.run, 0, setup)
                    self._unsaved_setup = None
        finally:
            self._release()
        self.place = resume

    def use(self, setup: Setup) -> None:
        """Note the setup of the steps to come, if it has changed."""
        if setup != self._setup:
            self._setup = self._unsaved_setup = setup

    def append(self, step: Step) -> None:
        """Write a step. If the run has gone on from here before, this starts a branch."""
        with self._transaction() as database:
            run, number = self.place.run, self.place.step + 1
            (written,) = database.execute("SELECT steps FROM runs WHERE id = ?", (run,)).fetchone()
            if written != self.place.step:
                run = _add_run(database, self.place)
            self._attempt = place = Bookmark(run, number, secrets.token_hex(8))
            if self._unsaved_setup:
                _add_setup(database, run, number, self._unsaved_setup)
            _add_step(database, place, step)
            _add_members(database, place, step)
            _add_scores(database, place, step.scores)
            database.execute(
                "UPDATE runs SET steps = ?, status = ?, updated = ? WHERE id = ?",
                (number, RUNNING, time.time(), run),
            )
        self.place, self._unsaved_setup, self._attempt = place, None, None

    def add_scores(self, scores: Mapping[int, Mapping[str, Any]]) -> None:
        """Write scores that were attached after the latest step was."""
        at_rest = self._database is None
        try:
            with self._transaction() as database:
                _add_scores(database, self.place, scores)
        finally:
            if at_rest:
                self._release()

    def finish(self, status: str) -> None:
        """Note how the run stopped, and leave one self-contained file. Appending reopens it."""
        try:
            with self._transaction() as database:
                database.execute(
                    "UPDATE runs SET status = ? WHERE id = ? AND steps = ?",
                    (status, self.place.run, self.place.step),
                )
        finally:
            self._release()

    def close(self, status: str) -> None:
        """`finish`, unless that has been done or the run is an older one that was not added to."""
        if self._database is not None or (self.place.step == 0 and self.path.exists()):
            self.finish(status)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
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
            # Ctrl-C during a commit is raised just after it, with the step safely written.
            if self._attempt and _holds(self._database, self._attempt):
                self.place = self._attempt
            yield self._database

    def _release(self) -> None:
        database, self._database = self._database, None
        if database is not None:
            files.close_written(database)


def _holds(database: sqlite3.Connection, place: Bookmark) -> bool:
    if place.step == 0:
        found = database.execute("SELECT 1 FROM runs WHERE id = ? AND steps = ?", place[:2])
    else:
        found = database.execute("SELECT 1 FROM steps WHERE (run, step, token) = (?, ?, ?)", place)
    return bool(found.fetchall())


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
    members = files.pack_keys(list(step.fitness))
    row = (step.generation, place.token, *best, len(step.births), to_json(step.measures), members)
    database.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*place[:2], *row))
    database.executemany(
        "INSERT OR IGNORE INTO species VALUES (?, ?, ?, ?)",
        [(place.run, key, place.step, parent) for key, parent in step.species_parents.items()],
    )


def _add_members(database: sqlite3.Connection, place: Bookmark, step: Step) -> None:
    run, number, _ = place
    generation, species = step.generation, step.species
    slots: list[tuple[int | None, ...]] = []
    for blob, sizes in pack_blocks([birth.genome for birth in step.births]):
        block = database.execute("INSERT INTO blocks VALUES (NULL, ?)", (blob,)).lastrowid
        slots += [(*size, block, slot) for slot, size in enumerate(sizes)]
    survivors = dict(step.fitness)
    broods: defaultdict[int, list[int]] = defaultdict(list)
    rows = []
    for (genome, shares, main_parent), slot in zip(step.births, slots, strict=True):
        key = genome.key
        for parent in shares:
            broods[parent].append(key)
        life = (run, key, number, generation, species.get(key), survivors.pop(key))
        # sqlite3 binds a bytearray directly, but searches for an adapter for bytes.
        parents = bytearray(files.pack_shares(shares))
        rows.append((*life, main_parent, parents, *slot))
    database.executemany("INSERT INTO genomes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    database.executemany(
        "INSERT INTO survivals VALUES (?, ?, ?, ?, ?, ?)",
        [(run, key, number, generation, species.get(key), got) for key, got in survivors.items()],
    )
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

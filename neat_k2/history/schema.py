"""The tables of a run file, as each version of the format has them. See docs/run-file.md."""

from __future__ import annotations

import sqlite3
import struct
from collections.abc import Mapping, Sequence

APPLICATION_ID = int.from_bytes(b"NTK2", "big")

# What each version added. A new file gets all of them in turn, and an older file those it lacks.
_VERSIONS = (
    """
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY, parent INTEGER, parent_step INTEGER, steps INTEGER NOT NULL,
        status TEXT NOT NULL, started REAL NOT NULL, updated REAL NOT NULL);
    CREATE TABLE setups (
        run INTEGER, step INTEGER, setup TEXT NOT NULL, PRIMARY KEY (run, step)) WITHOUT ROWID;
    CREATE TABLE steps (
        run INTEGER, step INTEGER, generation INTEGER NOT NULL, token TEXT NOT NULL,
        best_key INTEGER NOT NULL, best_fitness REAL, births INTEGER NOT NULL,
        measures TEXT NOT NULL, members BLOB NOT NULL, PRIMARY KEY (run, step));
    CREATE TABLE genomes (
        run INTEGER, key INTEGER, step INTEGER NOT NULL, generation INTEGER NOT NULL,
        species INTEGER, fitness REAL, main_parent INTEGER, parents BLOB NOT NULL,
        nodes INTEGER NOT NULL, weights INTEGER NOT NULL, block INTEGER NOT NULL,
        slot INTEGER NOT NULL, PRIMARY KEY (run, key)) WITHOUT ROWID;
    CREATE TABLE survivals (
        run INTEGER, key INTEGER, step INTEGER, generation INTEGER NOT NULL, species INTEGER,
        fitness REAL, PRIMARY KEY (run, key, step)) WITHOUT ROWID;
    CREATE TABLE broods (
        run INTEGER, key INTEGER, step INTEGER, children BLOB NOT NULL,
        PRIMARY KEY (run, key, step)) WITHOUT ROWID;
    CREATE TABLE scores (
        run INTEGER, key INTEGER, step INTEGER, scores TEXT NOT NULL,
        PRIMARY KEY (run, key, step)) WITHOUT ROWID;
    CREATE TABLE species (
        run INTEGER, key INTEGER, step INTEGER NOT NULL, parent INTEGER,
        PRIMARY KEY (run, key)) WITHOUT ROWID;
    CREATE TABLE blocks (id INTEGER PRIMARY KEY, genes BLOB NOT NULL)
    """,
    """
    DROP INDEX IF EXISTS steps_by_generation;
    ALTER TABLE runs ADD COLUMN checksum INTEGER;
    CREATE TABLE retests (
        run INTEGER, key INTEGER, step INTEGER, generation INTEGER NOT NULL,
        fitnesses BLOB NOT NULL, PRIMARY KEY (run, key, step)) WITHOUT ROWID;
    CREATE TABLE champions (
        run INTEGER, step INTEGER, key INTEGER NOT NULL, fitness REAL, standard_error REAL,
        evaluations INTEGER NOT NULL, PRIMARY KEY (run, step)) WITHOUT ROWID;
    CREATE TABLE inputs (
        run INTEGER, step INTEGER, width INTEGER NOT NULL, numbers BLOB NOT NULL,
        PRIMARY KEY (run, step));
    CREATE TABLE checksums (
        run INTEGER, name TEXT, step INTEGER, checksum INTEGER NOT NULL,
        PRIMARY KEY (run, name, step)) WITHOUT ROWID
    """,
)
FORMAT_VERSION = len(_VERSIONS)

# The tables whose rows belong to one round of one run, with the version that added each.
ROUND_TABLES = {
    **dict.fromkeys(("setups", "steps", "genomes", "survivals", "broods", "scores", "species"), 1),
    **dict.fromkeys(("retests", "champions", "inputs"), 2),
}


def upgrade(database: sqlite3.Connection, version: int) -> None:
    """Bring a file of this version, or 0 for a blank one, to the latest, within a transaction."""
    for statements in _VERSIONS[version:]:
        for statement in statements.split(";"):
            database.execute(" ".join(statement.split()))
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def pack_keys(keys: Sequence[int]) -> bytes:
    """Genome keys as a blob."""
    return struct.pack(f"<{len(keys)}q", *keys)


def unpack_keys(blob: bytes) -> tuple[int, ...]:
    """The keys that `pack_keys` was given."""
    return struct.unpack(f"<{len(blob) // 8}q", blob)


def pack_numbers(numbers: Sequence[float]) -> bytes:
    """Floats as a blob."""
    return struct.pack(f"<{len(numbers)}d", *numbers)


def unpack_numbers(blob: bytes) -> tuple[float, ...]:
    """The floats that `pack_numbers` was given."""
    return struct.unpack(f"<{len(blob) // 8}d", blob)


def pack_shares(shares: Mapping[int, float]) -> bytes:
    """Parents' keys and then their shares, as a blob."""
    return struct.pack(f"<{len(shares)}q{len(shares)}d", *shares, *shares.values())


def unpack_shares(blob: bytes) -> dict[int, float]:
    """The shares that `pack_shares` was given."""
    count = len(blob) // 16
    values = struct.unpack(f"<{count}q{count}d", blob)
    return dict(zip(values[:count], values[count:], strict=True))

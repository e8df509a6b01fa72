"""The run file's schema, how it is opened, and what SQLite's errors mean for it."""

from __future__ import annotations

import functools
import sqlite3
import struct
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from neat_k2.errors import NeatK2Error, RunFileError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"NTK2", "big")
BUSY_SECONDS = 30
_SQLITE_MAGIC = b"SQLite format 3\0"
_LOG_BYTES = 2**24
_SMALLEST_DATABASE = 512  # SQLite would take a one-byte file for an empty database
# neat-python asserts that a config's values are among those that it knows.
_DECODING_ERRORS = ValueError, TypeError, LookupError, RecursionError, AssertionError, struct.error

SCHEMA = """
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, parent INTEGER, parent_step INTEGER, steps INTEGER NOT NULL,
    status TEXT NOT NULL, started REAL NOT NULL, updated REAL NOT NULL);
CREATE TABLE setups (
    run INTEGER, step INTEGER, setup TEXT NOT NULL, PRIMARY KEY (run, step)) WITHOUT ROWID;
CREATE TABLE steps (
    run INTEGER, step INTEGER, generation INTEGER NOT NULL, token TEXT NOT NULL,
    best_key INTEGER NOT NULL, best_fitness REAL, births INTEGER NOT NULL,
    measures TEXT NOT NULL, members BLOB NOT NULL, PRIMARY KEY (run, step));
CREATE INDEX steps_by_generation ON steps (run, generation, step);
CREATE TABLE genomes (
    run INTEGER, key INTEGER, step INTEGER NOT NULL, generation INTEGER NOT NULL, species INTEGER,
    fitness REAL, main_parent INTEGER, parents BLOB NOT NULL, nodes INTEGER NOT NULL,
    weights INTEGER NOT NULL, block INTEGER NOT NULL, slot INTEGER NOT NULL,
    PRIMARY KEY (run, key)) WITHOUT ROWID;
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
"""


def pack_keys(keys: list[int]) -> bytes:
    """Genome keys as a blob."""
    return struct.pack(f"<{len(keys)}q", *keys)


def unpack_keys(blob: bytes) -> tuple[int, ...]:
    """The keys that `pack_keys` was given."""
    return struct.unpack(f"<{len(blob) // 8}q", blob)


def pack_shares(shares: Mapping[int, float]) -> bytes:
    """Parents' keys and then their shares, as a blob."""
    return _shares_layout(len(shares)).pack(*shares, *shares.values())


def unpack_shares(blob: bytes) -> dict[int, float]:
    """The shares that `pack_shares` was given."""
    count = len(blob) // 16
    values = _shares_layout(count).unpack(blob)
    return dict(zip(values[:count], values[count:], strict=True))


@functools.lru_cache
def _shares_layout(count: int) -> struct.Struct:
    return struct.Struct(f"<{count}q{count}d")


def is_database(path: Path) -> bool:
    """Whether a run file, or any other SQLite file, is at this path."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC
    return False


def open_to_read(path: Path) -> sqlite3.Connection:
    """Connect to an existing run file; the connection refuses every write."""
    if not path.exists():
        raise RunFileError(f"{path} does not exist. record(population, path) makes a run file.")
    with _connection(path, "ro") as database:
        if _is_blank(database, path):
            raise RunFileError(f"{path} is empty: no run was recorded in it.")
    return database


def open_to_write(path: Path, *, again: bool = False, genes: int = 0) -> sqlite3.Connection:
    """Connect to a run file. The first time, make it or else read all of it for damage.

    A new file's page size is chosen to suit the number of `genes` in a generation.
    """
    if again and not path.exists():
        raise RunFileError(f"{path} has gone. Put it back, or close() the recorder to go on.")
    if not path.parent.is_dir():
        raise RunFileError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    with _connection(path, "rwc") as database:
        if _is_blank(database, path):
            # Each commit rewrites a page of every table, but large pages take bulk in fewer calls.
            database.execute(f"PRAGMA page_size = {1 << min(max(genes.bit_length(), 13), 16)}")
            with transaction(database):
                if _is_blank(database, path):  # another process may have got here first
                    for statement in SCHEMA.split(";"):
                        database.execute(statement)
                    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        elif not again and database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise _damaged(path, "it fails SQLite's check")
        _start_log(database)
        (page_size,) = database.execute("PRAGMA page_size").fetchone()
        database.execute(f"PRAGMA wal_autocheckpoint = {_LOG_BYTES // page_size}")
    return database


def close_written(database: sqlite3.Connection) -> None:
    """Fold the log into the file, and leave it in a mode that needs no other file to be read."""
    # Either can be refused while others have the file open; the last to close tidies up.
    with suppress(sqlite3.OperationalError):
        database.execute("PRAGMA busy_timeout = 200")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        database.execute("PRAGMA busy_timeout = 0")
        _switch_journal(database, "DELETE")
    database.close()


def _start_log(database: sqlite3.Connection) -> None:
    # SQLite does not wait for other connections here, as it does elsewhere.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            return _switch_journal(database, "WAL")
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
        time.sleep(0.01)


def _switch_journal(database: sqlite3.Connection, mode: str) -> None:
    # Only flags in the header change, so a loop of run(..., 1) need not wait for the disk.
    for setting in ("synchronous = OFF", f"journal_mode = {mode}", "synchronous = NORMAL"):
        database.execute(f"PRAGMA {setting}")


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    """Write all of what follows, or none of it."""
    database.rollback()  # whatever a Ctrl-C left half done
    with database:
        database.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into ones that name the file, the cause and the fix."""
    try:
        yield
    except sqlite3.Error as error:
        raise _explanation(path, error) from error
    except UnicodeDecodeError as error:  # SQLite's message quoted a damaged schema
        raise _damaged(path, "its schema is not text") from error


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Report stored values that cannot be decoded as the damage that they are."""
    try:
        yield
    except NeatK2Error:
        raise
    except _DECODING_ERRORS as error:
        raise _damaged(path, error) from error


def uri(path: Path, mode: str) -> str:
    """What makes SQLite open a file in this mode."""
    # An empty authority keeps a Windows network path, //server/share, in the URI's path.
    location = path.resolve().as_uri().removeprefix("file:").removeprefix("///")
    return f"file:///{location.replace('//', '/', 1)}?mode={mode}"


@contextmanager
def _connection(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    if path.is_dir():
        raise RunFileError(f"{path} is a folder. Name a run file, such as {path / 'xor.k2run'}.")
    if path.exists() and 0 < path.stat().st_size < _SMALLEST_DATABASE:
        raise _foreign(path)
    with explained(path):
        database = sqlite3.connect(
            uri(path, mode),
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            yield database
        except BaseException:
            database.close()
            raise


def _is_blank(database: sqlite3.Connection, path: Path) -> bool:
    """Whether the file holds nothing yet; if it does, it must be a run file that we can read."""
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not (application or version or tables):
        return True
    if application != APPLICATION_ID:
        raise _foreign(path)
    if version > FORMAT_VERSION:
        raise RunFileError(
            f"{path} has format version {version}, but this neat-k2 reads up to {FORMAT_VERSION}. "
            "Upgrade neat-k2; the file is unchanged."
        )
    if version < 1:
        raise _damaged(path, f"there is no format version {version}")
    return False


def _foreign(path: Path) -> RunFileError:
    return RunFileError(f"{path} is not a neat-k2 run file. It is unchanged; check the path.")


def _damaged(path: Path, cause: object) -> RunFileError:
    return RunFileError(
        f"{path} is damaged or cut short ({cause}). Use a backup, or record to a new file. "
        f"A copy made during a run needs {path.name}-wal beside it."
    )


def _explanation(path: Path, error: sqlite3.Error) -> RunFileError:
    text = str(error)  # error codes are not exposed before Python 3.11
    if "not a database" in text:
        return _foreign(path)
    if "closed" in text:
        return RunFileError(f"{path} has been closed. Open it again with open_run.")
    if "full" in text or "I/O" in text:
        return RunFileError(
            f"Cannot use {path}: the disk is full or failing ({text}). "
            "The generations recorded so far are safe. Free some space and run again."
        )
    if "locked" in text:
        return RunFileError(f"{path} is locked by another program. Close that and try again.")
    if "readonly" in text or "unable to open" in text:
        return RunFileError(f"Cannot use {path} ({text}). Check its and its folder's permissions.")
    return _damaged(path, text)

"""Keep the write-ahead log of a run in progress from being deleted under its writer.

SQLite's last connection to close folds the log into the file and deletes it, and knows that it is
the last by the others' locks. On POSIX a process loses those locks when it closes any handle on the
file, as `shutil.copy` does. So readers open the file read-only, and writers look for their log.
"""

from __future__ import annotations

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from neat_k2.errors import RunFileError
from neat_k2.history.database import open_to_read, uri
from neat_k2.history.liveness import count_writers


def identity(path: Path) -> int | None:
    """What tells a file's present log from an earlier one; None if it has none."""
    try:
        return _beside(path, "-wal").stat().st_ino
    except FileNotFoundError:
        return None


def connect_reader(path: Path) -> sqlite3.Connection:
    """A read-only connection, which sees all that a killed writer had committed."""
    _settle(path)
    try:
        return open_to_read(path)
    except RunFileError:
        _settle(path)  # looking at a database may have given it an empty log
        raise


def close_reader(database: sqlite3.Connection, path: Path) -> None:
    """Close a reader's connection, and leave one file if no writer is live."""
    database.close()
    _settle(path)


def leave(database: sqlite3.Connection, path: Path) -> None:
    """Close a writer's connection, and leave the log to the others that are using it."""
    with suppress(RunFileError), closing(open_to_read(path)):  # so that it is not the last
        database.close()
    database.close()  # if the file could not be read
    _settle(path)


def _settle(path: Path) -> None:
    """Fold in or roll back what a writer left, which a read-only connection cannot do."""
    left = any(_beside(path, suffix).exists() for suffix in ("-wal", "-journal"))
    if left and not count_writers(path):
        with (
            suppress(sqlite3.Error),  # whoever reads the file next reports what is wrong with it
            closing(sqlite3.connect(uri(path, "rw"), timeout=0, uri=True)) as database,
        ):
            database.execute("PRAGMA user_version")


def _beside(path: Path, suffix: str) -> Path:
    return Path(f"{path.resolve()}{suffix}")

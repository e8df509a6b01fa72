"""Connect to a run file's SQLite database, and make sure that it is one."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from neat_k2.errors import RunFileError
from neat_k2.history.file_errors import damaged, foreign
from neat_k2.history.file_system import abilities, beside
from neat_k2.history.liveness import count_writers
from neat_k2.history.schema import APPLICATION_ID, FORMAT_VERSION

BUSY_SECONDS = 30
# SQLite keeps changes in one of these files, until they are safely in the database itself.
LOG, JOURNAL = "-wal", "-journal"
_SQLITE_MAGIC = b"SQLite format 3\0"
_SMALLEST_DATABASE = 512  # SQLite would take a one-byte file for an empty database


def is_database(path: Path) -> bool:
    """Whether a run file, or any other SQLite file, is at this path."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC
    return False


def connect(path: Path, options: str, timeout: float = BUSY_SECONDS) -> sqlite3.Connection:
    """A connection with these options of SQLite's, such as "mode=ro"."""
    if path.is_dir():
        raise RunFileError(f"{path} is a folder. Name a run file, such as {path / 'xor.k2run'}.")
    if path.exists() and 0 < path.stat().st_size < _SMALLEST_DATABASE:
        raise foreign(path)
    # SQLite refuses a URI that names a host, so a Windows network path must go in the URI's path.
    location = path.resolve().as_uri().removeprefix("file:").removeprefix("///")
    uri = f"file:///{location.replace('//', '/', 1)}?{options}"
    if not abilities(path).locks:
        uri += "&vfs=unix-none"
    return sqlite3.connect(uri, timeout, isolation_level=None, check_same_thread=False, uri=True)


def version_of(database: sqlite3.Connection, path: Path) -> int:
    """The file's format version, or 0 if it holds nothing yet. Any other file is refused."""
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not (application or version or tables):
        return 0
    if application != APPLICATION_ID:
        raise foreign(path)
    if version > FORMAT_VERSION:
        raise RunFileError(
            f"{path} has format version {version}, but this neat-k2 reads up to {FORMAT_VERSION}. "
            "Upgrade neat-k2; the file is unchanged."
        )
    if version < 1:
        raise damaged(path, f"there is no format version {version}")
    return int(version)


@contextmanager
def transaction(database: sqlite3.Connection, kind: str = "IMMEDIATE") -> Iterator[None]:
    """Write all of what follows or none of it; or, as "DEFERRED", read it all at one moment."""
    database.rollback()  # whatever a Ctrl-C left half done
    with database:
        database.execute(f"BEGIN {kind}")
        yield


def settle(path: Path) -> None:
    """Leave one whole file, if writers that have ended left a log or a journal beside it."""
    left = any(beside(path, suffix).exists() for suffix in (LOG, JOURNAL))
    if left and abilities(path).locks and not count_writers(path):
        # Whoever reads the file next reports what is wrong with it.
        with (
            suppress(sqlite3.Error, RunFileError),
            closing(connect(path, "mode=rw", 0)) as database,
        ):
            database.execute("PRAGMA user_version")

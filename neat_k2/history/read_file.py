"""A run file that is open for reading, wherever it lies."""

from __future__ import annotations

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TypeVar

from neat_k2.errors import RunFileError
from neat_k2.history.database import BUSY_SECONDS, JOURNAL, LOG, connect, settle, version_of
from neat_k2.history.file_errors import explained
from neat_k2.history.file_system import abilities, beside

Result = TypeVar("Result")


class ReadFile:
    """Reads what has been committed, also by a writer that was then killed.

    To read beside a writer, SQLite needs locks, and helper files in the same folder. Where it
    cannot have those, the file is read as it stands, and opened again whenever it has changed.
    """

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise RunFileError(f"{path} does not exist. record(population, path) makes a run file.")
        self._name, self._path = path, path.absolute()
        self._resources = ExitStack()
        self._unshared_state: object = None
        self._closed = False
        try:
            with explained(path):
                self._connect()
            if not self.read(lambda database: version_of(database, path)):
                raise RunFileError(f"{path} is empty: no run was recorded in it.")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Let go of the file, and leave it in one piece if no writer is live."""
        self._closed = True
        self._resources.close()
        settle(self._path)

    def read(self, query: Callable[[sqlite3.Connection], Result]) -> Result:
        """What `query` makes of the database."""
        deadline, retried = time.monotonic() + BUSY_SECONDS, False
        with explained(self._name):
            while time.monotonic() < deadline:
                try:
                    result = query(self._database)
                    if not self._has_changed():
                        return result
                except (sqlite3.Error, ValueError) as error:
                    if not self._has_changed():
                        if retried or not _cannot_share(error):
                            raise
                        retried = True
                self._connect()
        raise RunFileError(
            f"{self._name} keeps changing, and its folder cannot be shared with the script that is "
            "writing it. Try again when that run has ended."
        )

    def _has_changed(self) -> bool:
        unshared = self._unshared_state is not None and not self._closed
        return unshared and self._unshared_state != _state_of(self._path)

    def _connect(self) -> None:
        self._resources.close()
        self._unshared_state = None
        if abilities(self._path).locks:
            settle(self._path)
            try:
                self._open(self._path, "mode=ro").execute("PRAGMA user_version")
                return
            except sqlite3.Error as error:
                self._resources.close()
                if not _cannot_share(error):
                    raise
        self._unshared_state = _state_of(self._path)
        left = [suffix for suffix in (LOG, JOURNAL) if _size_and_time(self._path, suffix)[0]]
        if not left:
            self._open(self._path, "mode=ro&immutable=1")
            return
        # SQLite has to write in order to apply a log or a journal, so it does that to a copy.
        copy = Path(self._resources.enter_context(tempfile.TemporaryDirectory()), "copy")
        for suffix in ("", *left):
            with suppress(FileNotFoundError):  # the state has changed then, and `read` tries again
                shutil.copyfile(beside(self._path, suffix), beside(copy, suffix))
        self._open(copy, "mode=rw")

    def _open(self, path: Path, options: str) -> sqlite3.Connection:
        self._database = self._resources.enter_context(closing(connect(path, options)))
        return self._database


def _cannot_share(error: Exception) -> bool:
    causes = "readonly", "unable to open", "I/O"
    return isinstance(error, sqlite3.Error) and any(cause in str(error) for cause in causes)


def _state_of(path: Path) -> object:
    return [_size_and_time(path, suffix) for suffix in ("", LOG, JOURNAL)]


def _size_and_time(path: Path, suffix: str) -> tuple[int, int]:
    with suppress(FileNotFoundError):
        status = beside(path, suffix).stat()
        return status.st_size, status.st_mtime_ns
    return 0, 0

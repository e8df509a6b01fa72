"""A run file that is open for writing, and stays whole whatever happens to it meanwhile.

SQLite first appends each transaction to a second file, its write-ahead *log*, which spares waiting
for the disk. But users copy, rename and delete only the run file. So every second the log is
*folded* into the run file, and if that has been moved or deleted, recording follows it.
"""

from __future__ import annotations

import os
import sqlite3
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from neat_k2.errors import RunFileError
from neat_k2.history import liveness, schema
from neat_k2.history.database import BUSY_SECONDS, LOG, connect, settle, transaction, version_of
from neat_k2.history.file_errors import damaged, explained
from neat_k2.history.file_system import abilities, beside
from neat_k2.history.read_file import ReadFile

FOLD_SECONDS = 1.0
_LOG_BYTES = 2**24


class WrittenFile:
    """`is_ours` tells whether a database is the one that was written to before."""

    def __init__(self, path: Path, is_ours: Callable[[sqlite3.Connection], bool]) -> None:
        self.path = path
        self.claim: liveness.Claim | None = None
        """The owner's claim on its run, which is not counted among other writers'."""
        self._is_ours = is_ours
        self._database: sqlite3.Connection | None = None
        self._log: int | None = None
        self._folded = 0.0
        # Open from the first transaction to `close`, so that a deleted file can still be copied.
        self._keeper: sqlite3.Connection | None = None
        self._identity: os.stat_result | None = None
        self._sole_claim: liveness.Claim | None = None

    @property
    def is_open(self) -> bool:
        """Whether there has been a transaction since the last `close`."""
        return self._keeper is not None

    def create(self, genes: int) -> None:
        """Make the file, or check an existing one. A generation has about this many `genes`."""
        if not self.path.parent.is_dir():
            raise RunFileError(
                f"Cannot write {self.path}: the folder {self.path.parent} does not exist."
            )
        with self._connecting("mode=rwc") as database:
            if not version_of(database, self.path):
                # Small pages make each commit cheaper, and large ones store many genes faster.
                database.execute(f"PRAGMA page_size = {1 << min(max(genes.bit_length(), 13), 16)}")
            elif database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise damaged(self.path, "it fails SQLite's check")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all of what follows, or none of it."""
        if self._identity and not _is_at(self._identity, self.path):
            self._follow()
        if self._log and self._log != _log_of(self.path):  # another program has folded it in
            self._disconnect()
        database = self._database or self._reconnect()
        with explained(self.path), transaction(database):
            self._log = self._log or _log_of(self.path)
            yield database
        if time.monotonic() - self._folded > FOLD_SECONDS:
            # This folds the log. Connecting again also renews SQLite's locks, which POSIX drops
            # whenever the script closes any handle on the file, as it does after copying it.
            self._disconnect()

    def close(self) -> None:
        """Leave one self-contained file. The next transaction opens it again."""
        try:
            self._disconnect(for_good=True)
        finally:
            self._let_go()

    def _reconnect(self) -> sqlite3.Connection:
        if not self.path.exists():
            raise RunFileError(
                f"{self.path} has gone. Put it back, or close() the recorder to go on."
            )
        with self._connecting("mode=rw") as database:
            if not (version_of(database, self.path) and self._is_ours(database)):
                raise RunFileError(
                    f"{self.path} no longer holds the run being recorded; it has been replaced. "
                    "Put it back, or close() the recorder to go on."
                )
        return database

    @contextmanager
    def _connecting(self, options: str) -> Iterator[sqlite3.Connection]:
        """Connect, let the caller look at the file, and only then change anything in it."""
        can = abilities(self.path)
        with explained(self.path), ExitStack() as undo:
            if not (can.locks or self._sole_claim):
                self._sole_claim = liveness.claim_alone(self.path)
                undo.callback(self._let_go)
            database = undo.enter_context(closing(connect(self.path, options)))
            if not all(can):  # without this, SQLite could not read a log that was copied here
                database.execute("PRAGMA locking_mode = EXCLUSIVE")
            yield database
            _upgrade(database, self.path)
            _set_journal(database, "WAL" if all(can) else "DELETE")
            database.execute("PRAGMA locking_mode = NORMAL")
            (page_size,) = database.execute("PRAGMA page_size").fetchone()
            database.execute(f"PRAGMA wal_autocheckpoint = {_LOG_BYTES // page_size}")
            if self._keeper is None:
                self._identity, self._folded = self.path.stat(), time.monotonic()
                self._keeper = connect(self.path, "mode=ro&immutable=1")
            self._database = database
            undo.pop_all()

    def _disconnect(self, *, for_good: bool = False) -> None:
        database, self._database, self._log = self._database, None, None
        if database is None and for_good and self.is_open:
            with suppress(sqlite3.Error, RunFileError):
                database = connect(self.path, "mode=rw")
        if database is None:
            return
        others = liveness.count_writers(self.path) > bool(self.claim)
        # Each of these is refused while others use the file, and the last to close then does it.
        with suppress(sqlite3.DatabaseError):
            database.execute(f"PRAGMA busy_timeout = {200 if for_good else 0}")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            if for_good and not others:
                _set_journal(database, "DELETE", patience=0)
        with ExitStack() as witness:
            # SQLite deletes the log when its last connection closes, and may overlook a writer that
            # has lost its locks. A read-only connection never deletes it, so that closes last.
            if others:
                with suppress(RunFileError):
                    witness.enter_context(closing(ReadFile(self.path)))
            database.close()
        self._folded = time.monotonic()

    def _let_go(self) -> None:
        keeper, self._keeper, self._identity = self._keeper, None, None
        if keeper is not None:
            keeper.close()
        claim, self._sole_claim = self._sole_claim, None
        if claim is not None:
            claim.release()

    def _follow(self) -> None:
        """Go on in the file under its new name, or else in a copy that is made of it now."""
        assert self._identity and self._keeper
        old = self.path
        with explained(old):
            if self._database:
                self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                database, self._database, self._log = self._database, None, None
                database.close()
            if not old.exists():
                _remove_log(old)
            folder = old.resolve().parent
            folder.mkdir(parents=True, exist_ok=True)
            if renamed := [each for each in folder.iterdir() if _is_at(self._identity, each)]:
                self.path, remark = renamed[0], "was renamed, and recording goes on in"
            elif self._holds_our_run(old):  # a program has put an exact copy in its place
                remark = ""
            else:
                others = (old.with_stem(f"{old.stem}-rescued-{number}") for number in count(1))
                free = next(each for each in chain([old], others) if not each.exists())
                with closing(connect(free, "mode=rwc")) as copy:
                    self._keeper.backup(copy)
                self.path, remark = free, "was removed during the run, which is now whole again in"
        self._let_go()
        if self.claim and self.path != old:
            self.claim.release()  # its owner claims the run again, under the new name
            settle(old)
        if remark:
            warnings.warn(f"{old} {remark} {self.path}.", stacklevel=1)

    def _holds_our_run(self, path: Path) -> bool:
        with suppress(RunFileError), closing(ReadFile(path)) as file:
            return file.read(self._is_ours)
        return False


def _upgrade(database: sqlite3.Connection, path: Path) -> None:
    if version_of(database, path) < schema.FORMAT_VERSION:
        with transaction(database):
            version = version_of(database, path)  # another process may have got here first
            if not version:
                _remove_log(path)
            schema.upgrade(database, version)


def _remove_log(path: Path) -> None:
    """A file that had this name may have left its log, and its writer may still be using that."""
    for suffix in (LOG, "-shm"):
        with suppress(OSError):
            beside(path, suffix).unlink()


def _set_journal(database: sqlite3.Connection, mode: str, patience: float = BUSY_SECONDS) -> None:
    # Only flags in the header change, so a loop of run(..., 1) need not wait for the disk.
    database.execute("PRAGMA synchronous = OFF")
    deadline = time.monotonic() + patience
    while True:  # SQLite does not wait for other connections here, as it does elsewhere
        try:
            database.execute(f"PRAGMA journal_mode = {mode}")
            break
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() >= deadline:
                raise
        time.sleep(0.01)
    database.execute("PRAGMA synchronous = NORMAL")


def _is_at(identity: os.stat_result, path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(identity, path.stat())
    return False


def _log_of(path: Path) -> int | None:
    """What tells a file's present log from an earlier one; None if it has none."""
    with suppress(FileNotFoundError):
        return beside(path, LOG).stat().st_ino
    return None

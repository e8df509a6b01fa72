"""Tell a run in progress from one whose process was killed.

A writer locks an empty file beside the run file, and the system frees that lock however the process
ends. Where the file system has no locks, the writer touches the file every few seconds instead.
"""

from __future__ import annotations

import os
import re
import sqlite3
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from neat_k2.errors import RunFileError
from neat_k2.history.file_system import abilities, beside

BEAT_SECONDS = 5.0
STALE_SECONDS = 30.0

if sys.platform == "win32":  # which lacks flock, so SQLite does the locking

    def _hold(lock: Path) -> Callable[[], None]:
        holder = sqlite3.connect(lock, isolation_level=None, check_same_thread=False)
        holder.execute("PRAGMA journal_mode = OFF")
        holder.execute("BEGIN EXCLUSIVE")
        return holder.close

    def _is_held(lock: Path) -> bool:
        try:
            with closing(sqlite3.connect(lock, timeout=0)) as probe:
                probe.execute("PRAGMA user_version")
        except sqlite3.Error as error:
            return "locked" in str(error)
        return False

else:  # here flock is used, since SQLite's kind of lock is lost if the script copies the folder
    import fcntl

    _holders: weakref.WeakSet[BinaryIO] = weakref.WeakSet()  # for a forked child to close

    def _hold(lock: Path) -> Callable[[], None]:
        holder = lock.open("wb", buffering=0)
        _holders.add(holder)
        fcntl.flock(holder, fcntl.LOCK_EX)
        return holder.close

    def _is_held(lock: Path) -> bool:
        with lock.open("rb") as probe:
            try:
                fcntl.flock(probe, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def _let_go_in_child() -> None:
        """A forked worker would otherwise keep its killed parent's runs looking alive."""
        for holder in list(_holders):
            holder.close()

    os.register_at_fork(after_in_child=_let_go_in_child)


def lock_file(path: Path, run: int, started: float) -> Path:
    """A run's lock. Its start tells it from a run of an earlier file that had the same name."""
    return beside(path, f"-lock{run:d}-{round(started * 1000):x}")


class Claim:
    """Marks a lock file's owner as alive, until `release` or the end of this object."""

    def __init__(self, lock: Path) -> None:
        self.lock = lock
        let_go = _hold(lock) if abilities(lock).locks else _keep_touching(lock)
        self.release = weakref.finalize(self, _release, let_go, lock, os.getpid())


def claim_alone(path: Path) -> Claim:
    """Be a file's only writer, as is needed where SQLite has no locks to keep writers apart."""
    lock, deadline = beside(path, "-writer"), time.monotonic() + STALE_SECONDS + BEAT_SECONDS
    while time.monotonic() < deadline:
        with suppress(FileExistsError):
            lock.touch(exist_ok=False)
            return Claim(lock)
        if _was_touched(lock):
            time.sleep(BEAT_SECONDS / 10)
        else:
            for stale in (*_locks(path), lock):
                stale.unlink(missing_ok=True)
    raise RunFileError(
        f"Another script is writing to {path}, and its file system has no locks, so that only one "
        "can. Give each script a run file of its own."
    )


def is_claimed(lock: Path) -> bool:
    """Whether a living writer has claimed this lock file."""
    with suppress(OSError):
        return _was_touched(lock) if lock.stat().st_size else _is_held(lock)
    return False


def count_writers(path: Path) -> int:
    """How many of a file's runs living writers have claimed."""
    return sum(map(is_claimed, _locks(path)))


def sweep(path: Path) -> None:
    """Remove the locks that killed writers left, also of runs that they never committed."""
    for lock in _locks(path):
        with suppress(OSError):  # its writer has just removed it
            if lock.stat().st_size <= 1 and not is_claimed(lock):
                lock.unlink()


def _locks(path: Path) -> list[Path]:
    path = path.resolve()
    name = re.compile(re.escape(path.name) + r"-lock\d+-[0-9a-f]+")
    with suppress(OSError):  # a folder may be written to and yet not listed
        return [lock for lock in path.parent.iterdir() if name.fullmatch(lock.name)]
    return []


def _keep_touching(lock: Path) -> Callable[[], None]:
    def beat() -> None:
        while not ended.wait(BEAT_SECONDS):
            with suppress(OSError):
                os.utime(lock)

    lock.write_bytes(b"\n")  # tells readers to go by the file's time
    ended = threading.Event()
    threading.Thread(target=beat, daemon=True).start()
    return ended.set


def _was_touched(lock: Path) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - lock.stat().st_mtime < STALE_SECONDS
    return False


def _release(let_go: Callable[[], None], lock: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked worker has a copy of the claim, but not the lock
        let_go()
        with suppress(OSError):  # it has gone, or on Windows a reader is looking at it
            lock.unlink()

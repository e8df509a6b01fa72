"""Tell a run in progress from one whose process was killed.

A writer locks an empty file beside the run file, and the system frees that lock however the process
ends. The lock is SQLite's, which works alike on every system and between threads.
"""

from __future__ import annotations

import os
import re
import sqlite3
import struct
import sys
import weakref
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from neat_k2.history.database import BUSY_SECONDS, uri


def lock_file(path: Path, run: int, started: float) -> Path:
    """A run's lock. Its start tells it from a run of an earlier file that had the same name."""
    return Path(f"{path.resolve()}-lock{run:d}-{round(started * 1000):x}")


class Claim:
    """Marks a run as being written, until `release` or the end of this object."""

    def __init__(self, run: int, lock: Path) -> None:
        self.run = run
        holder = sqlite3.connect(
            lock, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._probe = lock.open("rb")
        self.release = weakref.finalize(self, _release, holder, self._probe, lock, os.getpid())
        holder.execute("PRAGMA journal_mode = OFF")
        holder.execute("BEGIN EXCLUSIVE")

    @property
    def lapsed(self) -> bool:
        """Whether this process has freed the lock by mistake, as copying its folder does."""
        if sys.platform != "linux":  # only there can a process see its own locks
            return False
        import fcntl

        whole_file = struct.pack("h62x", fcntl.F_RDLCK)
        with suppress(OSError):
            found = fcntl.fcntl(self._probe, fcntl.F_OFD_GETLK, whole_file)
            return found.startswith(struct.pack("h", fcntl.F_UNLCK))
        return False


def is_claimed(lock: Path) -> bool:
    """Whether a living writer has claimed the run."""
    try:
        with closing(sqlite3.connect(uri(lock, "ro"), timeout=0, uri=True)) as probe:
            probe.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        return "locked" in str(error)
    return False


def count_writers(path: Path) -> int:
    """How many of a file's runs living writers have claimed."""
    return sum(map(is_claimed, _locks(path)))


def sweep(path: Path) -> None:
    """Remove the locks that killed writers left, also of runs that they never committed."""
    for lock in _locks(path):
        with suppress(OSError):  # its writer has just removed it
            if not lock.stat().st_size and not is_claimed(lock):
                lock.unlink()


def _locks(path: Path) -> list[Path]:
    path = path.resolve()
    name = re.compile(re.escape(path.name) + r"-lock\d+-[0-9a-f]+")
    with suppress(OSError):  # a folder may be written to and yet not listed
        return [lock for lock in path.parent.iterdir() if name.fullmatch(lock.name)]
    return []


def _release(holder: sqlite3.Connection, probe: BinaryIO, lock: Path, owner: int) -> None:
    probe.close()
    if os.getpid() == owner:  # a forked worker has a copy of the claim, but not the lock
        holder.close()
        with suppress(OSError):  # it has gone, or on Windows a reader is looking at it
            lock.unlink()

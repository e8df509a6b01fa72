"""What a folder's file system can do. Those of clusters and cloud drives often lack something."""

from __future__ import annotations

import functools
import mmap
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MOUNTS = Path("/proc/mounts")
# Several machines may use a folder of these kinds, and they do not see one another's memory.
_NETWORKED = ("nfs", "cifs", "smb", "lustre", "gpfs", "beegfs", "ceph", "panfs", "fuse.", "9p")


class Abilities(NamedTuple):
    """SQLite needs locks to share a file, and memory mapping too for its write-ahead log."""

    locks: bool
    mapping: bool


def beside(path: Path, suffix: str) -> Path:
    """One of the files that go with a run file while it is written, such as its "-wal"."""
    return Path(f"{path.resolve()}{suffix}")


def abilities(path: Path) -> Abilities:
    """What works in the folder of this file. A folder that cannot be tried is given the benefit."""
    with suppress(OSError):
        return _tried(path.resolve().parent)
    return Abilities(locks=True, mapping=True)


@functools.lru_cache
def _tried(folder: Path) -> Abilities:
    if sys.platform == "win32":
        return Abilities(locks=True, mapping=True)
    import fcntl

    locks = mapping = False
    with tempfile.TemporaryFile(dir=folder, buffering=0) as trial:
        trial.write(b"\0")
        with suppress(OSError):
            for lock in (fcntl.lockf, fcntl.flock):
                lock(trial, fcntl.LOCK_EX | fcntl.LOCK_NB)
                lock(trial, fcntl.LOCK_UN)
            locks = True
        with suppress(OSError), mmap.mmap(trial.fileno(), 1):
            mapping = not _kind_of(folder).startswith(_NETWORKED)
    return Abilities(locks, mapping)


def _kind_of(folder: Path) -> str:
    """The type of a folder's file system, on Linux."""
    kinds = {}
    with suppress(OSError):
        for line in MOUNTS.read_text("utf-8", "replace").splitlines():
            _, place, kind, *_ = line.split()
            kinds[Path(place.replace(r"\040", " "))] = kind
    return next((kinds[place] for place in (folder, *folder.parents) if place in kinds), "")

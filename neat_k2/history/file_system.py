"""What a folder's file system can do. Those of clusters and cloud drives often lack something."""

from __future__ import annotations

import functools
import mmap
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MOUNTS = Path("/proc/mounts")
_PATIENCE_SECONDS = 1.0
# Several machines may use a folder of these kinds, and they do not see one another's memory.
_NETWORKED = ("nfs", "cifs", "smb", "lustre", "gpfs", "beegfs", "ceph", "panfs", "fuse.", "9p")


class Abilities(NamedTuple):
    """For two programs to use one file SQLite needs locks, and for its quick log memory mapping."""

    locks: bool
    mapping: bool


def beside(path: Path, suffix: str) -> Path:
    """One of the files that go with a run file while it is written, such as its "-wal"."""
    return Path(f"{path.resolve()}{suffix}")


def write_whole(path: Path, content: bytes) -> None:
    """Write by way of a draft, so that a kill or a full disk leaves an earlier file as it was."""
    target = path.resolve()
    draft = beside(target, f".{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            # Windows refuses this while another program, such as a virus scanner, reads the target.
            with suppress(PermissionError):
                draft.replace(target)
                return
            time.sleep(_PATIENCE_SECONDS / 20)
        target.write_bytes(content)  # most such programs do allow this
    finally:
        draft.unlink(missing_ok=True)


def abilities(path: Path) -> Abilities:
    """What works in the folder of this file. If that cannot be tried, all is assumed to work."""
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

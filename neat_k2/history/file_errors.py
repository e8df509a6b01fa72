"""What SQLite's errors mean for a run file, in words that name the cause and the fix."""

from __future__ import annotations

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from neat_k2.errors import NeatK2Error, RunFileError

# neat-python asserts that a config's values are among those that it knows.
_DECODING_ERRORS = ValueError, TypeError, LookupError, RecursionError, AssertionError, struct.error


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into RunFileErrors."""
    try:
        yield
    except sqlite3.Error as error:
        raise _explanation(path, error) from error
    except UnicodeDecodeError as error:  # SQLite's message quoted a damaged schema
        raise damaged(path, "its schema is not text") from error


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Report stored values that cannot be decoded as the damage that they are."""
    try:
        yield
    except NeatK2Error:
        raise
    except _DECODING_ERRORS as error:
        raise damaged(path, error) from error


def foreign(path: Path) -> RunFileError:
    """The error for a file of another kind."""
    return RunFileError(f"{path} is not a neat-k2 run file. It is unchanged; check the path.")


def damaged(path: Path, cause: object) -> RunFileError:
    """The error for a run file that is not as it was written."""
    return RunFileError(
        f"{path} is damaged or cut short ({cause}). Use a backup, or record to a new file."
    )


def _explanation(path: Path, error: sqlite3.Error) -> RunFileError:
    text = str(error)  # error codes are not exposed before Python 3.11
    if "not a database" in text:
        return foreign(path)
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
    return damaged(path, text)

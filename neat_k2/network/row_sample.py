"""An even sample of a stream of rows, in memory that worker processes can write to."""

from __future__ import annotations

import contextlib
import mmap
import os
import tempfile
import weakref
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from neat_k2.encoding.genes import Floats, Ints

MAX_ROWS = 31
MAX_VALUES = 2**19
UNKNOWN = float(np.finfo(float).max)  # in a row, a value that could not be seen

State = tuple[int, int, int, int, bool, bytes]


class RowSample:
    """Keeps every row, then every second, every fourth and so on, as more rows come.

    Row i lies in slot i % capacity. The capacity is odd and the stride a power of two, so the rows
    that are still wanted never meet in a slot, and nothing has to be moved when the stride doubles.
    """

    def __init__(self, width: int, offset: int, capacity: int = 0, path: str | None = None) -> None:
        self._width, self._offset, self._path = width, offset, path
        self._capacity = capacity or min(MAX_ROWS, max(3, MAX_VALUES // width)) | 1
        if path is None:
            _ = self._memory  # now, so that processes forked from this one write to it too

    @cached_property
    def _memory(self) -> mmap.mmap:
        """The number of rows that have come, whether any came through a tap, and the slots."""
        if self._path is not None:
            # The file is missing on another machine, or once its generation is over.
            with contextlib.suppress(OSError), Path(self._path).open("r+b") as file:
                return mmap.mmap(file.fileno(), 0)
        return mmap.mmap(-1, 8 * (2 + self._capacity * self._width))

    @cached_property
    def _header(self) -> memoryview:
        return memoryview(self._memory).cast("q")

    @cached_property
    def _slots(self) -> Floats:
        return np.frombuffer(self._memory, offset=16).reshape(self._capacity, self._width)

    @property
    def count(self) -> int:
        """How many rows have come."""
        return self._header[0]

    @property
    def tapped(self) -> bool:
        """Whether the genome ran in `neat.nn`."""
        return bool(self._header[1])

    def note_tap(self) -> None:
        self._header[1] = 1

    def next_slot(self) -> Floats | None:
        """Count one more row, and give the slot to copy it to if it is wanted."""
        self._header[0] += 1
        return self.last_slot()

    def last_slot(self) -> Floats | None:
        """The slot of the latest row, if it is wanted."""
        index = self._header[0] - 1
        if (index - self._offset) % (1 << (index // self._capacity).bit_length()):
            return None
        slot: Floats = self._slots[index % self._capacity]
        return slot

    def add(self, row: Floats) -> None:
        if (slot := self.next_slot()) is not None:
            slot[:] = row[: self._width]

    def add_rows(self, rows: Floats) -> None:
        first = self.count
        self._header[0] += len(rows)
        wanted = self._wanted(first)
        self._slots[wanted % self._capacity] = rows[wanted - first]

    def rows(self) -> Floats:
        """The sample's finite rows in order, rounded to float32, with NaN for what is UNKNOWN."""
        rows: Floats = self._slots[self._wanted(0) % self._capacity]
        unknown = rows == UNKNOWN
        finite = (unknown | (np.abs(rows) <= np.finfo(np.float32).max)).all(axis=1)
        rows[unknown] = np.nan
        # Rounding hides the last digits, which depend on how a row was seen.
        return np.array(rows[finite].astype(np.float32), float)

    def _wanted(self, first: int) -> Ints:
        stride = 1 << (max(self.count - 1, 0) // self._capacity).bit_length()
        return np.arange(first + (self._offset - first) % stride, self.count, stride)

    def for_worker(self) -> _InFile:
        """Move to a temporary file, and give what another process unpickles as this same sample."""
        if self._path is None:
            with tempfile.NamedTemporaryFile(prefix="neat-k2-inputs-", delete=False) as file:
                weakref.finalize(self, _remove, file.name, os.getpid())
                file.write(self._memory)
            self._path = file.name
            for cached in ("_memory", "_header", "_slots"):
                vars(self).pop(cached, None)
        return _InFile((self._width, self._offset, self._capacity, self._path))

    def state(self) -> State:
        """The whole sample as plain Python values. Checkpoints hold these."""
        rows = self._slots[self._wanted(0) % self._capacity].astype("<f8").tobytes()
        return self._width, self._offset, self._capacity, self.count, self.tapped, rows

    @classmethod
    def from_state(cls, state: State) -> RowSample:
        width, offset, capacity, count, tapped, rows = state
        sample = cls(width, offset, capacity)
        sample._header[0], sample._header[1] = count, int(tapped)
        sample._slots[sample._wanted(0) % capacity] = np.frombuffer(rows, "<f8").reshape(-1, width)
        return sample

    def __reduce__(self) -> Any:
        return RowSample.from_state, (self.state(),)


class _InFile(tuple[int, int, int, str]):
    def __reduce__(self) -> Any:
        return RowSample, tuple(self)


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner:  # a forked worker inherits this clean-up, but not the file
        with contextlib.suppress(OSError):
            Path(path).unlink()

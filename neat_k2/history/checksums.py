"""Notice damage to a run file's rows, which SQLite itself does not check.

Each table has a checksum for each round, over the rows that the round gave it.
"""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

Row = tuple[Any, ...]


def checksum(rows: Iterable[Row]) -> int:
    """The CRC-32 of some rows, which is the same before and after SQLite has stored them."""
    total, numbers = 0, []
    for column in zip(*sorted(rows), strict=True):
        if isinstance(column[0], str):
            total = zlib.crc32(("\0".join(column) + "\0").encode(), total)
        elif isinstance(column[0], bytes | bytearray):
            total = zlib.crc32(b"".join(column), total)
        else:
            numbers.append(column)
    # SQLite turns NaN into NULL, and -0.0 into 0.
    values = np.array(numbers, float) + 0.0
    return zlib.crc32(np.where(np.isnan(values), np.nan, values).astype("<f8").tobytes(), total)


def insert(
    database: sqlite3.Connection, table: str, run: int, number: int, rows: Sequence[Row]
) -> None:
    """Write all the rows that the round with this number has in a table, and their checksum."""
    if rows:
        marks = ", ".join("?" * len(rows[0]))
        database.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", rows)
        seal = run, table, number, checksum(rows)
        database.execute("INSERT OR REPLACE INTO checksums VALUES (?, ?, ?, ?)", seal)


def verify(database: sqlite3.Connection, table: str, run: int, first: int, last: int) -> None:
    """Raise ValueError unless a table's rows are whole in these rounds of a run.

    Call it within a transaction. Rounds from format 1 have no checksums, and pass.
    """
    span = f"run = {run:d} AND step BETWEEN {first:d} AND {last:d}"
    query = f"SELECT step, checksum FROM checksums WHERE name = ? AND {span}"
    expected = dict(database.execute(query, (table,)))
    if not expected:
        return
    rows = database.execute(f"SELECT * FROM {table} WHERE {span} ORDER BY step")
    round_of = itemgetter([column[0] for column in rows.description].index("step"))
    found = {number: checksum(group) for number, group in groupby(rows, round_of)}
    for number, wanted in expected.items():
        if found.get(number) != wanted:
            raise ValueError(f"its {table} fail their checksum in round {number} of run {run}")

"""Numbers and tables in a form that JSON can hold. Nothing is rounded here: the page does that."""

from __future__ import annotations

import itertools
import json
import math
import numbers
from collections.abc import Iterable, Sequence
from typing import Any

from neat_k2.draw.style import shortened

Answer = dict[str, Any]

MAX_TABLE_ROWS = 100
MAX_TEXT = 200
_NOT_FINITE = {"nan": "NaN", "inf": "∞", "-inf": "−∞"}


def number(value: float | None) -> float | str | None:
    """A number; text for NaN and infinity, which JSON lacks."""
    return value if value is None or math.isfinite(value) else _NOT_FINITE[str(value)]


def cell(value: object) -> float | str | None:
    """Any attribute or score, for a table."""
    if value is None or isinstance(value, float):
        return number(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, numbers.Integral) and abs(int(value)) <= 2**53:  # JavaScript's limit
        return int(value)
    return shortened(value, MAX_TEXT)


def table(rows: Iterable[Sequence[object]], total: int) -> Answer:
    """The first rows of `total`, so that the page can count the rest."""
    kept = itertools.islice(rows, MAX_TABLE_ROWS)
    return {"rows": [[cell(value) for value in row] for row in kept], "total": total}


def to_json(answer: object) -> bytes:
    """Compact, strict JSON."""
    return json.dumps(answer, allow_nan=False, separators=(",", ":")).encode()

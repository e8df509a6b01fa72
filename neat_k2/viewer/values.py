"""Numbers and tables in a form that JSON can hold."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

from neat_k2.draw.style import shortened

Answer = dict[str, Any]

MAX_TABLE_ROWS = 100
_MAX_TEXT = 200
_NOT_FINITE = {"nan": "NaN", "inf": "∞", "-inf": "−∞"}


def number(value: float | None, digits: int = 5) -> float | str | None:
    """A number to so many significant digits; text for NaN and infinity, which JSON lacks."""
    if value is None:
        return None
    rounded = float(f"{value:.{digits}g}")
    if math.isfinite(rounded):
        return rounded
    return _NOT_FINITE.get(str(value), value)  # rounding up can overflow


def fitness(value: float | None) -> float | str | None:
    """A fitness, with enough digits to tell a converged population apart."""
    return number(value, 9)


def cell(value: object) -> float | str | None:
    """Any attribute or score, for a table."""
    if value is None or isinstance(value, float):
        return number(value)
    text = ("no", "yes")[value] if isinstance(value, bool) else str(value)
    return shortened(text, _MAX_TEXT)


def table(rows: Iterable[Sequence[object]], total: int) -> Answer:
    """The first rows of `total`, so that the page can count the rest."""
    kept = zip(range(MAX_TABLE_ROWS), rows, strict=False)
    return {"rows": [[cell(value) for value in row] for _, row in kept], "total": total}


def to_json(answer: object) -> bytes:
    """Compact, strict JSON."""
    return json.dumps(answer, allow_nan=False, separators=(",", ":")).encode()

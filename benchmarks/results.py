"""The one JSON file that holds the figures of every row outside the suite."""

from __future__ import annotations

import json
import os
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).with_name("results.json")
Results = dict[str, Any]


def load(path: Path) -> Results:
    """`{"search": {row: {contestant: entry}}, "measured": {row: entry}, "software": []}`."""
    if not path.exists():
        return {"search": {}, "measured": {}, "software": []}
    return json.loads(path.read_text(encoding="utf-8"))


def merge(path: Path, place: tuple[str, ...], entry: dict[str, Any]) -> None:
    """Replace one entry, and keep whatever this or another process has saved beside it."""
    results = load(path)
    parent: dict[str, Any] = results
    for key in place[:-1]:
        parent = parent.setdefault(key, {})
    parent[place[-1]] = entry
    results["software"] = sorted({*results["software"], _software()})
    draft = path.with_suffix(f".{os.getpid()}.tmp")
    draft.write_text(_as_json(results, levels=3) + "\n", encoding="utf-8")
    draft.replace(path)


def _as_json(value: Any, levels: int, indent: str = "") -> str:
    """JSON with a line for each entry, so that a change shows as one line."""
    if not (levels and value and isinstance(value, dict)):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    inner = indent + " "
    lines = [f"{inner}{json.dumps(k)}: {_as_json(v, levels - 1, inner)}" for k, v in value.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _software() -> str:
    packages = [f"{name} {version(name)}" for name in ("neat-python", "numpy", "numba")]
    return ", ".join([f"Python {platform.python_version()}", *packages])

"""The one JSON file that holds every published figure."""

from __future__ import annotations

import json
import os
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).with_name("results.json")
Results = dict[str, dict[str, Any]]


def load(path: Path) -> Results:
    """`{"search": {row: {contestant: entry}}, "measured": {row: entry}}`."""
    if not path.exists():
        return {"search": {}, "measured": {}}
    return json.loads(path.read_text(encoding="utf-8"))


def merge(path: Path, place: tuple[str, ...], entry: dict[str, Any]) -> None:
    """Replace one entry, and keep whatever this or another process has saved beside it."""
    results = load(path)
    parent: dict[str, Any] = results
    for key in place[:-1]:
        parent = parent.setdefault(key, {})
    parent[place[-1]] = {**entry, "software": _software()}
    draft = path.with_suffix(f".{os.getpid()}.tmp")
    draft.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    draft.replace(path)


def _software() -> str:
    packages = [f"{name} {version(name)}" for name in ("neat-python", "numpy", "numba")]
    return ", ".join([f"Python {platform.python_version()}", *packages])

"""Plain Python values as strict JSON, so that they come back exactly and without pickle."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np

_TAG = "$"
_CONTAINERS = {"tuple": tuple, "set": set, "frozenset": frozenset}
_READERS: dict[str, Callable[[Any], Any]] = {
    **_CONTAINERS,
    "dict": dict,
    "float": float,
    "bytes": bytes.fromhex,
    "array": lambda parts: np.array(parts[2], numeric_type(parts[0])).reshape(parts[1]),
}


def numeric_type(name: str) -> np.dtype[Any]:
    """The numpy type called `name`; a file may name only booleans, integers and floats."""
    dtype = np.dtype(name)
    if dtype.kind not in "biuf":
        raise TypeError(f"an array of {dtype} is not plain data")
    return dtype


def tagged(value: Any) -> Any:
    """`value` in JSON's own types, or TypeError. What JSON lacks becomes `{"$": [type, parts]}`."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else {_TAG: ["float", str(value)]}
    if value is None or isinstance(value, (int, str)):
        return value
    if isinstance(value, list):
        return [tagged(item) for item in value]
    if isinstance(value, dict):
        if not _has_tag(value) and all(isinstance(key, str) for key in value):
            return {key: tagged(item) for key, item in value.items()}
        return {_TAG: ["dict", [[tagged(key), tagged(item)] for key, item in value.items()]]}
    for name, container in _CONTAINERS.items():
        if isinstance(value, container):
            return {_TAG: [name, [tagged(item) for item in value]]}
    if isinstance(value, bytes):
        return {_TAG: ["bytes", value.hex()]}
    if isinstance(value, np.ndarray):
        dtype = numeric_type(value.dtype.str)
        return {_TAG: ["array", [dtype.str, list(value.shape), tagged(value.ravel().tolist())]]}
    if isinstance(value, np.floating):
        return tagged(float(value))
    if isinstance(value, (np.integer, np.bool_)):
        return value.item()
    raise TypeError(f"a {type(value).__name__} is not plain data")


def is_plain(value: Any) -> bool:
    """Whether `to_json` can hold `value`."""
    try:
        tagged(value)
    except (TypeError, RecursionError):
        return False
    return True


def to_json(value: Any) -> str:
    """The JSON text of a plain value."""
    return json.dumps(tagged(value), separators=(",", ":"))


def from_json(text: str | bytes) -> Any:
    """The value that `to_json` was given."""
    return json.loads(text, object_hook=_untagged)


def _has_tag(fields: dict[Any, Any]) -> bool:
    return isinstance(fields.get(_TAG), list)


def _untagged(fields: dict[str, Any]) -> Any:
    if not _has_tag(fields):
        return fields
    name, parts = fields[_TAG]
    return _READERS[name](parts)

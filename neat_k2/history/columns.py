"""Many columns of values in one blob: the bulk storage for genes.

Weights are random bits, which compress poorly and slowly. So the savings come from narrow integers
and repeated values, which numpy finds at the speed of memory.
"""

from __future__ import annotations

import io
import json
import struct
from collections.abc import Mapping
from contextlib import suppress
from operator import countOf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neat_k2.history.values import from_json, numeric_type, to_json

Column = NDArray[Any] | list[Any]

_PREFIX = struct.Struct("<QQ")  # the checksum, and the header's length
_WORD = 8
_INTEGER_TYPES = [(np.dtype(f"<i{size}"), 2 ** (8 * size - 1)) for size in (1, 2, 4, 8)]
_STRUCT_CODES: dict[type | None, str] = {float: "d", int: "q", bool: "?"}
_FEWEST_FOR_RUN_LENGTHS = 64


def pack(columns: Mapping[str, Column]) -> bytearray:
    """Join columns: flat arrays of numbers, or lists of plain values (else TypeError)."""
    arrays: list[NDArray[Any]] = []
    header = json.dumps({name: _lay_out(column, arrays) for name, column in columns.items()})
    parts: list[bytes | memoryview] = []
    for part in (memoryview(header.encode()), *(array.data for array in arrays if len(array))):
        parts += part.cast("B"), bytes(-part.nbytes % _WORD)
    blob = bytearray().join([bytes(_PREFIX.size), *parts])
    _PREFIX.pack_into(blob, 0, 0, len(header))
    _PREFIX.pack_into(blob, 0, _checksum(blob), len(header))
    return blob


def unpack(blob: bytes) -> dict[str, Any]:
    """The columns that `pack` was given; ValueError if the blob has changed since."""
    checksum, length = _PREFIX.unpack_from(blob)
    if checksum != _checksum(blob):
        raise ValueError("a block of genes fails its checksum")
    header = json.loads(blob[_PREFIX.size : _PREFIX.size + length])
    stream = io.BytesIO(blob)
    stream.seek(_PREFIX.size + length)
    return {name: _read(stream, *layout) for name, layout in header.items()}


def _checksum(blob: bytes | bytearray) -> int:
    return int(np.frombuffer(blob, "<u8", offset=_WORD).sum())


def _lay_out(column: Column, arrays: list[NDArray[Any]]) -> list[Any]:
    """Describe a column for the header, and add its numbers to `arrays`."""
    if isinstance(column, np.ndarray):
        return _shortest(column, arrays)
    kind = type(column[0]) if column else None
    if countOf(map(type, column), kind) < len(column):
        kind = None
    if kind in (str, int, bool) and column.count(column[0]) == len(column):
        return ["same", column[0], len(column)]
    if kind is str:
        words = {word: index for index, word in enumerate(dict.fromkeys(column))}
        return ["words", list(words), _lay_out(list(map(words.get, column)), arrays)]
    if kind is tuple:
        with suppress(ValueError):  # they are not all pairs
            firsts, seconds = [first for first, _ in column], [second for _, second in column]
            return ["pairs", _lay_out(firsts, arrays), _lay_out(seconds, arrays)]
    if code := _STRUCT_CODES.get(kind):
        with suppress(struct.error):  # whole numbers past 64 bits, which JSON holds
            packed = struct.Struct(f"{len(column)}{code}").pack(*column)  # quicker than numpy
            return ["list", _shortest(np.frombuffer(packed, code), arrays)]
    return ["json", to_json(column)]


def _shortest(values: NDArray[Any], arrays: list[NDArray[Any]]) -> list[Any]:
    """Store numbers as run lengths, or else in single precision, where either saves room."""
    if len(values) >= _FEWEST_FOR_RUN_LENGTHS:
        bits = values.view(f"i{values.itemsize}")  # so that -0.0 and NaN stay as they are
        starts = np.ones(len(bits) + 1, bool)
        np.not_equal(bits[1:], bits[:-1], out=starts[1:-1])
        if np.count_nonzero(starts) * 3 < len(values):
            edges = starts.nonzero()[0]
            return ["runs", _store(values[edges[:-1]], arrays), _store(np.diff(edges), arrays)]
    if values.dtype == float:
        with np.errstate(all="ignore"):
            if ((single := values.astype(np.float32)) == values).all():
                values = single
    return _store(values, arrays)


def _store(values: NDArray[Any], arrays: list[NDArray[Any]]) -> list[Any]:
    dtype = values.dtype.newbyteorder("<")
    if dtype.kind == "i":
        largest = max(int(values.max(initial=0)), -1 - int(values.min(initial=0)))
        dtype = next(narrow for narrow, limit in _INTEGER_TYPES if largest < limit)
    arrays.append(np.ascontiguousarray(values, dtype))
    return ["array", dtype.str, len(values)]


def _read(stream: io.BytesIO, layout: str, *parts: Any) -> Any:
    """The column that `_lay_out` described, whose numbers come next in the stream."""
    if layout == "array":
        dtype = numeric_type(parts[0])
        stream.read(-stream.tell() % _WORD)
        return np.frombuffer(stream.read(parts[1] * dtype.itemsize), dtype, parts[1])
    if layout == "json":
        return from_json(parts[0])
    if layout == "same":
        return [parts[0]] * parts[1]
    if layout == "words":
        return [parts[0][index] for index in _read(stream, *parts[1])]
    inner = [_read(stream, *part) for part in parts]
    if layout == "list":
        return inner[0].tolist()
    if layout == "pairs":
        return list(zip(*inner, strict=True))
    if layout == "runs":
        return np.repeat(inner[0], inner[1])
    raise ValueError(f"unknown column layout {layout!r}")

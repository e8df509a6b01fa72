"""Unpickle a file without importing or calling anything that it names.

An ordinary `pickle.load` runs whatever the file asks for. Here only the few plain types in
`_ALLOWED` are really made. Any other object becomes an `Inert`, which only holds its data, so the
classes of the script that saved the file are not needed either.
"""

from __future__ import annotations

import gzip
import pickle
import zlib
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from neat_k2.errors import RunFileError
from neat_k2.history.values import numeric_type

_GZIP_MAGIC = b"\x1f\x8b"
# A damaged pickle can fail in nearly any way.
UNREADABLE = (
    *(pickle.UnpicklingError, EOFError, gzip.BadGzipFile, zlib.error, RecursionError),
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError, MemoryError),
)


class Inert:
    """Takes the place of an object. Its class takes the place of a class or a function."""

    module: ClassVar[str]
    arguments: tuple[Any, ...]
    state: Any = None

    def __new__(cls, *arguments: Any, **keywords: Any) -> Inert:
        inert = super().__new__(cls)
        inert.arguments = arguments
        return inert

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def _ignore(self, *arguments: Any) -> None:
        """What a pickle does to fill a list, dict or set of a class of its own, or to a method."""

    append = extend = add = __setitem__ = __call__ = _ignore


def fields(value: Any) -> dict[str, Any]:
    """The attributes that an object had; none for anything that is not an `Inert`."""
    state = value.state if isinstance(value, Inert) else None
    return state if isinstance(state, dict) else {}


def is_pickle(path: Path) -> bool:
    """Whether a file starts as a pickle of Python 3 does, or is compressed as a checkpoint is."""
    with path.open("rb") as file:
        return file.read(2).startswith((_GZIP_MAGIC, pickle.PROTO))


def load_inert(path: Path) -> Any:
    """What a pickle, which may be compressed, holds."""
    with path.open("rb") as file:
        stream = gzip.open(file) if file.peek(2).startswith(_GZIP_MAGIC) else file  # noqa: SIM115
        try:
            loaded = _Unpickler(stream).load()
            stream.read()  # gzip's checksum is at the end
        except UNREADABLE as error:
            raise RunFileError(f"{path} is not a whole pickle or checkpoint ({error}).") from error
    return loaded


def _numpy_scalar(dtype: Inert, data: bytes) -> Any:
    """A fitness is often one of these."""
    try:
        kind = numeric_type(dtype.state[1] + dtype.arguments[0])
    except TypeError:
        return dtype
    return np.frombuffer(data, kind).item()


def _bytes(text: str, encoding: str) -> bytes:
    """How protocol 2 holds bytes."""
    return str.encode(text, "latin-1")


_ALLOWED: dict[tuple[str, str], Any] = {
    **{("builtins", kind.__name__): kind for kind in (dict, list, tuple, set, frozenset)},
    ("numpy.core.multiarray", "scalar"): _numpy_scalar,
    ("numpy._core.multiarray", "scalar"): _numpy_scalar,
    ("_codecs", "encode"): _bytes,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return _ALLOWED.get((module, name)) or type(name, (Inert,), {"module": module})

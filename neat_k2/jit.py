"""Compile kernels with numba, importing it only when the first one is called.

A *kernel* is a function that numba turns into machine code, for a loop that Python is too slow for.
"""

from __future__ import annotations

import ast
import functools
import importlib
import sys
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

# In a kernel, `int` is numpy's int64; unlike int(), this also makes an unsigned number signed.
signed = cast(Callable[[Any], int], np.int64)

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and cache the machine code on disk."""
    import numba

    # numba compiles again only when a kernel's own file changes, though the kernel also holds code
    # from the files that it imports. It names the cache after the function, so a digest of all
    # those files in that name makes it notice them too.
    function.__qualname__ += f"_{_source_digest(function.__module__)}"
    options: dict[str, Any] = {"no_cfunc_wrapper": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        _warn_of_no_cache()
        return cast(Function, numba.njit(**options)(function))


@functools.cache
def _source_digest(module: str) -> str:
    """A digest of a module's source, and of all that it imports from this package."""
    modules, digest = [module], 0
    for name in modules:
        source = Path(str(sys.modules[name].__file__)).read_bytes()
        digest = zlib.crc32(source, digest)
        modules += sorted(_own_imports(source).difference(modules))
    return f"{digest:08x}"


def _own_imports(source: bytes) -> set[str]:
    imported = set()
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                whole = f"{statement.module}.{alias.name}"
                imported.add(whole if whole in sys.modules else str(statement.module))
    return {name for name in imported if name.partition(".")[0] == __package__}


@functools.cache
def _warn_of_no_cache() -> None:
    warnings.warn(
        "neat-k2 can write neither to its own folder nor to your home, so it must compile again in "
        "every process. Set the environment variable NUMBA_CACHE_DIR to a folder of yours.",
        stacklevel=1,
    )


def helper(function: Function, **options: Any) -> Function:
    """Compile a function that only kernels call; without a Python wrapper it compiles sooner."""
    import numba

    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def inlined(function: Function) -> Function:
    """A helper whose code is copied into each caller, for the innermost loops."""
    return helper(function, forceinline=True)


class lazy_module:
    """Stands in for a module of kernels until one of them is used."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        value = getattr(importlib.import_module(self._name), attribute)
        if hasattr(value, "py_func") and value.py_func.__annotations__.get("return") != "None":
            value = _interruptible(value)
        setattr(self, attribute, value)  # later look-ups cost no more than a module's
        return value


def _interruptible(compiled: Callable[..., Any]) -> Callable[..., Any]:
    """Undo numba's turning a Ctrl-C into a SystemError, as it does while returning an array."""

    def call(*arguments: Any) -> Any:
        try:
            return compiled(*arguments)
        except SystemError as error:
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            raise (cause or error) from None

    return call

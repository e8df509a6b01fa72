"""Compile kernels with numba, importing it only when the first one is called."""

from __future__ import annotations

import functools
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np

# In a kernel, `int` is numpy's int64; unlike int(), this also makes an unsigned number signed.
signed = cast(Callable[[Any], int], np.int64)

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function that Python calls, and cache the machine code on disk."""
    import numba

    # numba notices changes only to a kernel's own file, but the code also holds helpers and
    # constants from other files. The cache is named after the function, so the name covers them.
    function.__qualname__ += f"_{_source_digest()}"
    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy", **options)(function))
    except RuntimeError:
        _warn_of_no_cache()
        return cast(Function, numba.njit(error_model="numpy", **options)(function))


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be taken in any order, which lets them use vector instructions."""
    return kernel(function, fastmath={"reassoc"})


@functools.cache
def _source_digest() -> str:
    """A digest of the source of every subpackage that has kernels."""
    folders = {path.parent for path in Path(__file__).parent.glob("*/*_kernel.py")}
    sources = sorted(path for folder in folders for path in folder.glob("*.py"))
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in sources)):08x}"


@functools.cache
def _warn_of_no_cache() -> None:
    warnings.warn(
        "neat-k2 can write neither to its own folder nor to your home, so it must compile again in "
        "every process. Set the environment variable NUMBA_CACHE_DIR to a folder of yours.",
        stacklevel=1,
    )


def helper(function: Function) -> Function:
    """Compile a function that only kernels call; without a Python wrapper it compiles sooner."""
    import numba

    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._name = name

    @functools.cached_property
    def _module(self) -> ModuleType:
        import importlib

        return importlib.import_module(self._name)

    def __getattr__(self, attribute: str) -> Any:
        value = getattr(self._module, attribute)
        setattr(self, attribute, value)  # later look-ups cost no more than a module's
        return value


def lazy_module(name: str) -> Any:
    """Stand in for a module of kernels until one of them is used."""
    return _LazyModule(name)

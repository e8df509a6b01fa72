"""What an Evaluator does differently when its executor is Dask's.

Dask's background threads draw from the global `random` whenever they size, compress, route or retry
a message, at moments that differ from run to run. neat-python breeds from that same generator, and
fitness functions draw from it, so a seeded run would not repeat. Neither library has a setting for
another generator. So this module, and no other, patches Dask: it points the name `random` in Dask's
modules at a generator of their own, in the client and in each worker that runs our chunks.
"""

from __future__ import annotations

import functools
import random
import sys
from concurrent.futures import Executor
from types import SimpleNamespace
from typing import Any

from neat_k2.plugin.evaluation.chunk import Chunk, Outcome


def client_of(executor: Executor | None) -> Any:
    """The `Client` behind `client.get_executor()`, or None for any other executor."""
    module = sys.modules.get("distributed.cfexecutor")
    if module is not None and isinstance(executor, module.ClientExecutor):
        return executor._client
    return None


def run_on_dask(chunk: Chunk) -> list[Outcome]:
    if chunk.seeds is not None:
        give_dask_its_own_generator()
    return chunk.run()


def give_dask_its_own_generator() -> None:
    for name in list(sys.modules):
        # The rest of `dask` draws on behalf of users, who may want their seed to apply.
        if name.startswith(("distributed.", "dask.sizeof")):
            _divert(name)


@functools.cache
def _divert(module: str) -> None:
    names = vars(sys.modules[module])
    for name, value in list(names.items()):
        if value is random:
            names[name] = _own_random()
        elif name in random.__all__ and value is getattr(random, name):
            names[name] = getattr(_own_random(), name)


@functools.cache
def _own_random() -> SimpleNamespace:
    """The names of the `random` module, over another generator."""
    generator = random.Random()
    return SimpleNamespace(
        **{name: getattr(generator, name, getattr(random, name)) for name in random.__all__}
    )

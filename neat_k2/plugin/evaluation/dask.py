"""Keep Dask's background threads away from the random stream that a run depends on.

Dask draws from `random` whenever it sizes, compresses, routes or retries a message, and so at
moments that differ from run to run. In the client that would change breeding, and in a worker the
evaluation under way. None of those draws needs the shared stream.
"""

from __future__ import annotations

import functools
import random
import sys
from types import SimpleNamespace


def give_dask_its_own_generator() -> None:
    """Affects this process only, and nothing where Dask is not in use."""
    if "distributed" not in sys.modules:
        return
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

"""Keep Dask's client away from the random stream that neat-python breeds with."""

from __future__ import annotations

import random
import sys

# These draw from `random` in a background thread, whenever a message is sized, compressed, routed
# or retried, and so at moments that differ from run to run. None of them needs that stream.
_DRAWING_MODULES = (
    "dask.sizeof",
    "distributed.comm.core",
    "distributed.protocol.compression",
    "distributed.utils_comm",
)


def give_dask_its_own_generator() -> None:
    """Affects only the Dask modules that are loaded, so nothing where Dask is not in use."""
    own = random.Random()
    for module in filter(None, map(sys.modules.get, _DRAWING_MODULES)):
        for name, replacement in (("random", own), ("randint", own.randint)):
            if name in vars(module):
                setattr(module, name, replacement)

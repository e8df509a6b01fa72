"""What a run has learnt besides its genomes, kept where a checkpoint will hold it.

A restore drops the reporters and the reproduction, but keeps the species set and its attributes.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable
from typing import Any, TypeVar, cast

# Raise this when a remembered class changes. An older checkpoint then still opens with all of its
# genomes, and what was remembered is learnt again from them.
VERSION = 3

Remembered = TypeVar("Remembered")


def remembered(species_set: Any, name: str, make: Callable[[], Remembered]) -> Remembered:
    """The object that this run keeps under `name`, made on first use."""
    attribute = f"neat_k2_{name}"
    holder = getattr(species_set, attribute, None)
    if not isinstance(holder, _Holder):
        version, pickled = holder or (None, b"")
        holder = _Holder(pickle.loads(pickled) if version == VERSION else make())
        setattr(species_set, attribute, holder)
    return cast(Remembered, holder.value)


class _Holder:
    """Pickles as plain bytes, so that opening a checkpoint never needs the remembered classes."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, ([VERSION, pickle.dumps(self.value)],)

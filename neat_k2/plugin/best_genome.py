"""Carry the best genome so far through a checkpoint, which neat-python does not do.

A restore drops the reporters and the reproduction, but keeps the species set and the config. So the
genome is kept as an attribute of the species set, or else on the config: that is its *holder*.
"""

from __future__ import annotations

import copy
import pickle
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from neat_k2 import host
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.measures.fitness import merit

_ATTRIBUTE = "neat_k2_best"
CONFIG_ATTRIBUTE = "neat_k2_this_run"


def keep_best(holder: Any, config: Config, genomes: Iterable[Genome]) -> None:
    """Call with the species set and each evaluated generation. Several parts of a run may do so."""
    setattr(holder, _ATTRIBUTE, _Kept([fittest([kept_best(holder), *genomes], config)]))


def kept_best(holder: Any) -> Genome | None:
    """The best of all that `keep_best` has seen in this run."""
    return next(iter(getattr(holder, _ATTRIBUTE, ())), None)


def holder_on(config: Config) -> Any:
    """A holder for code that sees only the config. Each run of that config gets a new one."""
    tracker = host.innovation_tracker(config)
    holder = getattr(config, CONFIG_ATTRIBUTE, None)
    if holder is None or holder.tracker is not tracker:
        setattr(config, CONFIG_ATTRIBUTE, holder := SimpleNamespace(tracker=tracker))
    return holder


def forget_best(holder: Any) -> None:
    vars(holder).pop(_ATTRIBUTE, None)


def fittest(genomes: Iterable[Genome | None], config: Config) -> Genome | None:
    """The first of the best, passing over None."""
    sign = host.direction(config)
    present = (genome for genome in genomes if genome is not None)
    return max(present, key=lambda genome: merit(genome.fitness, sign), default=None)


def picklable(genome: Any) -> Any:
    """The genome, or a copy without what cannot be pickled, such as a game hung on it."""
    if _can_pickle(genome):
        return genome
    genome = copy.copy(genome)
    for name, value in list(vars(genome).items()):
        if not _can_pickle(value):
            delattr(genome, name)
    return genome


def _can_pickle(value: object) -> bool:
    try:
        pickle.dumps(value)
    except Exception:  # each library raises its own kind
        return False
    return True


class _Kept(list[Any]):
    """Holds one genome, and pickles as a plain list, so that restoring it needs no neat-k2."""

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(map(picklable, self)),)

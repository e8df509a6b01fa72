"""Carry the best genome so far through a checkpoint, which neat-python does not do.

A restore drops the reporters and the reproduction but keeps the species set, so the genome is
kept as an attribute of that.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any

from neat_k2 import host
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.history.values import is_plain
from neat_k2.measures.fitness import merit

_ATTRIBUTE = "neat_k2_best"


def keep_best(species_set: Any, config: Config, genomes: Iterable[Genome]) -> None:
    """Call with each evaluated generation. Several parts of one run may all do so."""
    best = fittest([kept_best(species_set), *genomes], config)
    setattr(species_set, _ATTRIBUTE, _Kept(best, species_set))


def kept_best(species_set: Any) -> Genome | None:
    """The best of all that `keep_best` has seen in this run."""
    return next(iter(getattr(species_set, _ATTRIBUTE, ())), None)


def fittest(genomes: Iterable[Genome | None], config: Config) -> Genome | None:
    """The first of the best, passing over None."""
    sign = host.direction(config)
    present = (genome for genome in genomes if genome is not None)
    return max(present, key=lambda genome: merit(genome.fitness, sign), default=None)


class _Kept(list[Any]):
    """Holds one genome, and pickles as a plain list, so that restoring it needs no neat-k2."""

    def __init__(self, genome: Genome | None, species_set: Any) -> None:
        super().__init__([] if genome is None else [genome])
        self._species_set = species_set

    def __reduce__(self) -> tuple[Any, ...]:
        species = self._species_set.species.values()
        members = [genome for each in species for genome in each.members.values()]
        return list, ([_as_picklable_as(members, genome) for genome in self],)


def _as_picklable_as(members: list[Genome], genome: Genome) -> Genome:
    """A script may have hung anything on a past genome, such as a game that cannot be pickled."""
    if any(member is genome for member in members):
        return genome
    usual = {name for member in members for name in vars(member)}
    genome = copy.copy(genome)
    for name, value in list(vars(genome).items()):
        if name not in usual and not is_plain(value):
            delattr(genome, name)
    return genome

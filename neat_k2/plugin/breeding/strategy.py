"""What a breeding strategy is given, and what it gives back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from neat_k2.encoding.kinds import Config, Genome

LISTENERS = 8  # so many genomes of each generation note the inputs that they are run on


class Brood(NamedTuple):
    """One evaluated species, and how many children NEAT's fitness sharing allows it."""

    members: list[Any]
    """Its genomes, the fittest first. While breeding lasts, every fitness is finite."""
    parents: list[Any]
    """The first of them, as many as `survival_threshold` says."""
    children: int
    stagnant: bool = False
    """Whether it dies out now. It then has no children."""


class Birth(NamedTuple):
    """A finished child, and each parent's share in it by key. A founder has no parents."""

    child: Any
    shares: dict[int, float]


class Strategy(ABC):
    """A way to make children. One object serves a whole run, and checkpoints pickle it."""

    #: Whether the best species may stagnate without dying, as the strategy starts afresh itself.
    restarts: ClassVar[bool] = False
    #: The key of the child that it expects most of, which `Population` re-tests if there is luck.
    favorite: int | None = None
    #: Set before each `breed`: whether the genomes are random founders, with nothing yet to lose.
    from_founders = False
    #: The keys of the last generation that it heard of. A genome with another is a migrant.
    members: frozenset[int] = frozenset()

    @classmethod
    def suits(cls, genomes: Sequence[Genome], config: Config) -> bool:
        """Whether it can breed these genomes."""
        return True

    def prepare(self, genomes: Sequence[Genome], config: Config) -> None:
        """Hear of each whole generation before it is evaluated."""
        self.members = frozenset(genome.key for genome in genomes)

    @abstractmethod
    def breed(
        self, broods: Sequence[Brood], keys: Iterator[int], config: Config, rng: np.random.Generator
    ) -> Iterable[Birth]:
        """As many children as the broods allow together, each under the next of the `keys`."""

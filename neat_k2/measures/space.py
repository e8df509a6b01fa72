"""What the measures need to know about a kind of genome."""

from __future__ import annotations

from typing import Any, Protocol, TypeVar

from neat_k2.encoding.genes import Floats

CENTER_KEY = -1

Self = TypeVar("Self", bound="Points")


class Points(Protocol):
    """Some points in weight space."""

    def mean(self: Self) -> Self:
        """Their mean, as a set of one point."""

    def squared_distances(self: Self, point: Self) -> Floats:
        """From each of them to the only one of `point`."""

    def pairwise(self) -> Floats:
        """The squared distance between every two of them."""


class Sample(Protocol):
    """Some genomes of one kind, read once."""

    @property
    def points(self) -> Points:
        """Where they are in weight space."""

    @property
    def fixed_volatility(self) -> bool:
        """Whether their step sizes are constants of the config."""

    def mean_volatility(self) -> float:
        """The mean of each genome's sum of step sizes."""

    def mean_size(self) -> tuple[float, float]:
        """The mean of each genome's `size()`."""

    def count_dead(self) -> int:
        """How many have no path from an input to an output."""

    def center(self) -> Any:
        """Their mean, as a genome."""

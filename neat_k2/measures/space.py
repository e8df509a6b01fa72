"""What the measures need to know about a kind of genome."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from neat_k2.encoding.genes import Floats

CENTER_KEY = -1


class Survey(NamedTuple):
    """How some points lie around their center, and how far that is from earlier centers."""

    center: Any
    """Only for passing to a later survey."""
    squares: Floats
    """Each point's squared distance to the center."""
    moves: list[float]
    """The center's squared distance to each earlier center."""


class Points(Protocol):
    """Some points in weight space."""

    def survey(self, earlier: Sequence[Any] = ()) -> Survey:
        """Find their center, and measure them and the `earlier` centers from it."""

    def pairwise(self) -> Floats:
        """The squared distance between every two of them."""


class MeasuredGenomes(Protocol):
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

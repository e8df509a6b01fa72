"""What a mutation of a design is."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeVar

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.design.parts import Path
from neat_k2.encoding.design.sheets import grids
from neat_k2.encoding.layout import Substrate
from neat_k2.encoding.settings import Settings
from neat_k2.encoding.variation.directions import Whitener
from neat_k2.encoding.variation.tuning import Tuning

Item = TypeVar("Item")


class Context(NamedTuple):
    """What a mutation may draw on."""

    settings: Settings
    tuning: Tuning
    whitener: Whitener
    rng: np.random.Generator
    step: float  # the present size of mutations, in the outputs' sums

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.rng.integers(len(items)))]


class Change(ABC):
    """One drawn mutation. It applies to any model of the design that it was drawn for."""

    #: Whether it is worth having even if it gains nothing.
    simplifies: ClassVar[bool] = False

    @property
    def grown(self) -> Path | None:
        """The head that it adds or refines, if it changes no output until that head evolves."""
        return None

    def bar(self, tuning: Tuning) -> float:
        """What its trials must gain for it to be adopted, in units of an ordinary pair's gain."""
        return tuning.repeated_gain

    @classmethod
    @abstractmethod
    def chance(cls, model: Model, context: Context) -> float:
        """How likely a child of this model is to get one."""

    @classmethod
    @abstractmethod
    def draw(cls, model: Model, context: Context) -> Change | None:
        """One at random, or None if the draw led to nothing."""

    @abstractmethod
    def apply(self, model: Model) -> Model:
        """A changed copy."""


@dataclass(frozen=True, eq=False)
class Growth(Change):
    """A change that gives the model a new head, and changes no output."""

    head: Path

    @property
    def grown(self) -> Path:
        return self.head


def is_affordable(model: Model, settings: Settings, tuning: Tuning) -> bool:
    """Whether the design keeps within the limits on weights, running time and depth."""
    design = model.design
    return (
        design.size <= tuning.most_weights
        and design.connections <= most_connections(model, tuning)
        and design.fits(settings.max_depth)
    )


def most_connections(model: Model, tuning: Tuning) -> int:
    substrate = model.design.substrate
    pins = substrate.num_inputs + substrate.num_outputs
    usual = min(tuning.connections_a_pin * pins, tuning.most_connections)
    return max(usual, tuning.connections_an_output * substrate.num_outputs)


def kinship(substrate: Substrate) -> float:
    """How alike the inputs and outputs are in shape: from 0, to 1 for two images of one size."""
    inputs, outputs = (grid.positions for grid in grids(substrate))
    if len(inputs) != len(outputs):
        return 0.0
    smaller, larger = sorted(map(math.prod, (inputs, outputs)))
    return math.pow(smaller / larger, 1 / len(inputs)) if smaller > 1 else 0.0

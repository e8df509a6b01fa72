"""The same local filter at every place of an image."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.encoding.layout import spatial_axes
from neat_k2.encoding.variation.founders.blueprint import Blueprint, Draft
from neat_k2.encoding.variation.founders.product import ProductFounder
from neat_k2.encoding.variation.sites import SOURCE_LEVEL

MAX_AXES = 3


class FilterFounder(ProductFounder):
    def suits(self) -> bool:
        """Whether inputs and outputs are plain grids, laid out alike by default."""
        substrate = self.substrate
        for shape in (substrate.input_shape, substrate.output_shape):
            if shape is None or not 2 <= substrate.dimensions <= MAX_AXES:
                return False
            axes = spatial_axes(shape, substrate.dimensions)
            if len(axes) < 2 or math.prod(shape[axis] for axis in axes) < math.prod(shape):
                return False
        levels = {substrate.input_level, substrate.output_level}
        return (
            super().suits()
            and self.tuning.filter_founders
            and self.joins_every_input_directly()
            and levels == {int(self.sites.inputs[0, SOURCE_LEVEL])}
            and not substrate.has_explicit_locations
        )

    def join_directly(self, draft: Draft, inputs: Ints, level: int, scale: float) -> None:
        draft.convolve(1 / math.sqrt(3**self.substrate.dimensions))

    def fill_chains(self, blueprint: Blueprint, rng: np.random.Generator) -> tuple[Floats, float]:
        return rng.normal(size=len(blueprint.cells)), self.tuning.tied_step

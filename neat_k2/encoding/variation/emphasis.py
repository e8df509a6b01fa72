"""Rescale the values that weights read, so that the patterns likeliest to matter stand out.

Each value is divided by its *unit*, its usual size, so that none matters more just for being large.
Images are also blurred, since a smooth pattern is likelier to matter than a fine one.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.design.parts import Dense, Maps, Path, Shape
from neat_k2.encoding.design.sheets import sheet_at
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.variation.tuning import Tuning


class Emphasis(NamedTuple):
    """A symmetric linear map on one block's values: divide each by its unit, and then blur."""

    units: Floats
    positions: Shape  # the grid to blur on, if any
    smoothness: float

    def __call__(self, rows: Floats) -> Floats:
        values = (rows / self.units).reshape(len(rows), *self.positions, -1)
        for axis, length in enumerate(self.positions, 1):
            blurred = np.tensordot(values, _blur(length, self.smoothness), (axis, 0))
            values = np.moveaxis(blurred, -1, axis)
        return values.reshape(rows.shape)


def emphasis_for(
    model: Model, path: Path, features: Floats, least_unit: float, tuning: Tuning
) -> Emphasis:
    """For the weights at `path`, which read `features`. It gives a total variance of 1."""
    substrate = model.design.substrate
    source = sheet_at(substrate, path[:-1])
    # The range keeps a value that is rarely set from seeming to have a tiny unit.
    units = np.maximum(features.std(axis=0), np.ptp(features, axis=0) / tuning.range_in_units)
    # Flat inputs may be unrelated columns, each in a unit of its own.
    is_grid = bool(substrate.input_shape) or any(isinstance(part, Maps) for part in path[:-1])
    if is_grid:
        by_channel = units.reshape(-1, source.channels)
        by_channel[:] = np.sqrt(np.mean(by_channel**2, axis=0))
    blurs = is_grid and path[-1] == Dense() and tuning.smoothness > 0
    units = np.maximum(units, least_unit)
    plain = Emphasis(units, source.positions if blurs else (), tuning.smoothness)
    variance = max(float(plain(features).var(axis=0).sum()), tuning.least_block_variance)
    return plain._replace(units=units * variance**0.5)


@functools.lru_cache(maxsize=64)
def _blur(length: int, smoothness: float) -> Floats:
    """The matrix that scales the cosine of f half waves along an axis by (1 + f)^-smoothness."""
    waves = np.arange(length)[:, None]
    cosines = np.cos(np.pi * waves * (np.arange(length) + 0.5) / length)
    cosines /= np.linalg.norm(cosines, axis=1, keepdims=True)
    matrix: Floats = cosines.T @ (cosines * (1.0 + waves) ** -smoothness)
    return matrix

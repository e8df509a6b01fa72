"""Sheets: the inputs, the outputs and hidden neurons, each as positions with channels."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple, cast

import numpy as np

from neat_k2.encoding.design.parts import Dense, Maps, Part, Path, Relation, Shape
from neat_k2.encoding.genes import Ints
from neat_k2.encoding.layout import Substrate
from neat_k2.encoding.layout.defaults import spatial_axes


class Grid(NamedTuple):
    """The inputs or the outputs. `pins` has a row for each position, and a column a channel."""

    positions: Shape
    pins: Ints


class Sheet(NamedTuple):
    """What a path leads to. `fan_in` is the number of values that each of its neurons reads."""

    positions: Shape
    channels: int
    fan_in: int

    @property
    def size(self) -> int:
        return math.prod(self.positions) * self.channels


@functools.lru_cache(maxsize=16)
def grids(substrate: Substrate) -> tuple[Grid, Grid]:
    """The inputs and the outputs. Flat values are a sequence, unless they match the other side."""
    shapes = substrate.input_shape, substrate.output_shape
    inputs = _grid(shapes[0] or (substrate.num_inputs,), substrate.dimensions)
    outputs = _grid(shapes[1] or (substrate.num_outputs,), substrate.dimensions)
    if shapes[1] is None and len(inputs.pins) == len(outputs.pins):
        outputs = outputs._replace(positions=inputs.positions)
    return inputs, outputs


@functools.lru_cache(maxsize=1024)
def sheet_at(substrate: Substrate, path: Path) -> Sheet:
    """The sheet at the end of a path; the empty path gives the inputs."""
    inputs, outputs = grids(substrate)
    if not path:
        return Sheet(inputs.positions, inputs.pins.shape[1], 0)
    source, part = sheet_at(substrate, path[:-1]), cast(Part, path[-1])
    positions = part.positions(source.positions, outputs.positions)
    if isinstance(part, Dense):
        return Sheet(positions, substrate.num_outputs, source.size)
    if isinstance(part, Relation):
        return Sheet(positions, outputs.pins.shape[1], source.channels)
    if isinstance(part, Maps):
        window = math.prod(part.window_on(source.positions))
        return Sheet(positions, part.channels, window * source.channels)
    return Sheet(positions, source.channels, 0)


@functools.lru_cache(maxsize=64)
def reads_at(substrate: Substrate, path: Path) -> Ints:
    """For each position of a sheet, the positions that it reads in the sheet before."""
    source, target = sheet_at(substrate, path[:-1]), sheet_at(substrate, path)
    return cast(Part, path[-1]).reads(source.positions, target.positions)


def _grid(shape: Shape, dimensions: int) -> Grid:
    axes = spatial_axes(shape, max(dimensions, 2)) or [0]
    pins = np.moveaxis(np.arange(math.prod(shape)).reshape(shape), axes, range(len(axes)))
    positions = pins.shape[: len(axes)]
    return Grid(positions, pins.reshape(math.prod(positions), -1))

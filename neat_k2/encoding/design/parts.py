"""The parts of a design. Each says which positions of a grid every position of the next reads.

A *path* lists parts from the inputs on. One that ends in `Pool` or `Maps` names a sheet of hidden
neurons. One that ends in `Dense` or `Relation` is a *head*: it feeds the outputs.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from neat_k2.encoding.genes import Ints

Shape = tuple[int, ...]
OUTSIDE = -1  # a position past the edge of a grid


@dataclass(frozen=True)
class Pool:
    """The mean of each channel, over blocks of `size` positions a side."""

    size: int

    def positions(self, source: Shape, outputs: Shape) -> Shape:
        return tuple(math.ceil(length / self.size) for length in source)

    def reads(self, source: Shape, target: Shape) -> Ints:
        return _windows(source, target, [min(self.size, n) for n in source], self.size, 0)


@dataclass(frozen=True)
class Maps:
    """Feature maps: a neuron for each place of a window and each of `channels` filters.

    A window that covers the whole grid gives plain hidden neurons.
    """

    window: int
    stride: int
    channels: int
    padded: bool = False  # whether every position is the middle of a window, even at the edges
    name: int = 0  # tells apart sheets that are otherwise alike

    def window_on(self, source: Shape) -> Shape:
        return tuple(self.window if self.padded else min(self.window, n) for n in source)

    def positions(self, source: Shape, outputs: Shape) -> Shape:
        margin = 1 if self.padded else self.window
        return tuple(max(length - margin, 0) // self.stride + 1 for length in source)

    def reads(self, source: Shape, target: Shape) -> Ints:
        first = -(self.window // 2) if self.padded else 0
        return _windows(source, target, self.window_on(source), self.stride, first)


@dataclass(frozen=True)
class Dense:
    """A weight from every neuron to every output."""

    def positions(self, source: Shape, outputs: Shape) -> Shape:
        return ()

    def reads(self, source: Shape, target: Shape) -> Ints:
        return np.arange(math.prod(source))[None]


@dataclass(frozen=True)
class Relation:
    """One tied weight, for each pair of channels, between each output and a related position.

    Along axis a of the source, the output at t reads t[axes[a]] × stride + offset, rounded down. A
    negative stride counts from the far end, which is a reflection.
    """

    axes: tuple[int, ...]
    strides: tuple[float, ...]
    offsets: tuple[int, ...]
    wraps: bool = False  # whether what leaves one edge comes in at the other

    def positions(self, source: Shape, outputs: Shape) -> Shape:
        return outputs

    def reads(self, source: Shape, target: Shape) -> Ints:
        along = np.indices(target).reshape(len(target), -1)[list(self.axes)]
        coordinates = []
        for length, t, stride, offset in zip(
            source, along, self.strides, self.offsets, strict=True
        ):
            s = (t * abs(stride) + 1e-9).astype(np.int64) + offset
            s = length - 1 - s if stride < 0 else s
            coordinates.append(s[:, None] % length if self.wraps else s[:, None])
        return _ravel(source, coordinates)


@dataclass(frozen=True)
class Bias:
    """Ends the path that names a sheet's biases, or alone the outputs'."""


@dataclass(frozen=True)
class Loop:
    """Ends the path that names the weights of a recurrent sheet's neurons to themselves."""


Part = Pool | Maps | Dense | Relation
Path = tuple[Part | Bias | Loop, ...]
PARTS: dict[str, Callable[..., Part]] = {
    kind.__name__: kind for kind in (Pool, Maps, Dense, Relation)
}


def _windows(source: Shape, target: Shape, window: Sequence[int], stride: int, first: int) -> Ints:
    corners = np.indices(target).reshape(len(target), -1, 1) * stride + first
    return _ravel(source, list(corners + np.indices(window).reshape(len(target), 1, -1)))


def _ravel(source: Shape, coordinates: Sequence[Ints]) -> Ints:
    inside = np.all([(c >= 0) & (c < n) for c, n in zip(coordinates, source, strict=True)], axis=0)
    return np.where(inside, np.ravel_multi_index(tuple(coordinates), source, "clip"), OUTSIDE)

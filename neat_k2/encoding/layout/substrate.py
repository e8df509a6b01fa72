"""The substrate: the cube that the neurons fill, and where the *pins* sit in it.

The pins are the inputs, the outputs and the bias. Level 1 cuts the cube into k cells, and each
further level cuts every cell into k more. A point's *code* lists the cell that it lies in at each
level, as the digits of one whole number.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from neat_k2.encoding.genes import CODE_BITS, Floats, Ints
from neat_k2.encoding.layout import zorder
from neat_k2.errors import GenomeError, LimitError, SettingError

Shape = tuple[int, ...] | None  # None for flat values

MAX_LISTED_NEURONS = 2**24


@dataclass(eq=False, repr=False)
class Substrate:
    """Pins at fixed locations. A pin's level is the first at which it has a cell to itself."""

    k: int
    input_locations: Floats
    bias_location: Floats
    output_locations: Floats
    feed_forward: bool
    input_shape: Shape
    output_shape: Shape
    recipe: dict[str, Any]  # the arguments of `lay_out` that made it

    def __post_init__(self) -> None:
        self.bits = self.k.bit_length() - 1  # in one digit of a code
        self.deepest_level = CODE_BITS // self.bits
        self.num_inputs, self.dimensions = self.input_locations.shape
        self.num_outputs = len(self.output_locations)

        points = np.vstack([self.input_locations, self.bias_location, self.output_locations])
        codes = zorder.encode(points)
        levels = self._levels_alone(codes)
        bias = self.num_inputs
        self.input_codes: Ints = codes[:bias]
        self.bias_code = int(codes[bias])
        self.output_codes: Ints = codes[bias + 1 :]
        self.input_level = int(levels[:bias].max())
        self.bias_level = int(levels[bias])
        self.output_level = int(levels[bias + 1 :].max())
        self.pin_level = int(levels.max())

        # Inputs and the bias *drive* their cells: every neuron there holds their value. This has a
        # row (code, level, index) for each of them, sorted by code.
        order = np.argsort(codes[: bias + 1])
        driven_levels = np.where(order == bias, self.bias_level, self.input_level)
        self.driven: Ints = np.column_stack([codes[order], driven_levels, order]).astype(np.int64)

    @property
    def has_explicit_locations(self) -> bool:
        """Whether the user placed any of the pins."""
        return any("location" in key for key in self.recipe)

    def depth_for(self, genome_depth: int) -> int:
        """The depth of the network that a genome this deep makes here."""
        return max(genome_depth, self.input_level, self.bias_level)

    def shift(self, level: int) -> int:
        """How far to shift a code to the right to leave the index of its cell at `level`."""
        return CODE_BITS - level * self.bits

    def centres(self, level: int) -> Floats:
        """The location of every neuron at `level`, in index order."""
        if self.k**level > MAX_LISTED_NEURONS:
            raise LimitError(
                f"Level {level} has {self.k}^{level} neurons; at most {MAX_LISTED_NEURONS:,} "
                "can be listed. Ask for a shallower level."
            )
        codes = np.arange(self.k**level, dtype=np.int64) << self.shift(level)
        return zorder.centres(codes, level * self.bits, self.dimensions)

    def mismatch(self, k: int) -> GenomeError:
        """The error for genes that were made with another k."""
        return GenomeError(
            f"The genome has k = {k}, but the config lays out k = {self.k}. "
            "Use the config that evolved the genome."
        )

    def _levels_alone(self, codes: Ints) -> Ints:
        """The least level at which each pin's cell holds no other pin."""
        order = np.argsort(codes, kind="stable")
        differing = codes[order[1:]] ^ codes[order[:-1]]
        parting = np.ones(len(differing), np.int64)
        for level in range(1, self.deepest_level + 1):
            together = differing >> self.shift(level) == 0
            if not together.any():
                break
            parting += together
        else:
            pair = int(np.argmax(together))
            raise self._collision(int(order[pair]), int(order[pair + 1]))
        levels = np.empty(len(codes), np.int64)
        levels[order] = np.maximum(np.append(parting, 1), np.append(1, parting))
        return levels

    def _collision(self, first: int, second: int) -> SettingError:
        def describe(pin: int) -> tuple[str, str]:
            if pin < self.num_inputs:
                return "input_locations", f"input {pin + 1}"
            if pin == self.num_inputs:
                return "bias_location", "the bias"
            return "output_locations", f"output {pin - self.num_inputs}"

        (_, one), (key, other) = describe(min(first, second)), describe(max(first, second))
        points = np.vstack([self.input_locations, self.bias_location, self.output_locations])
        spot = ",".join(f"{coordinate:g}" for coordinate in points[first])
        return SettingError(key, f"{one} and {other} are on one spot, {spot}. Move one of them.")

"""A weight for each pair of pins, or of patches of pins when there are too many."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.variation.founders.base import Founder
from neat_k2.encoding.variation.founders.blueprint import Blueprint, Role, reachable


class FreeFounder(Founder):
    def suits(self) -> bool:
        return True

    def count_hidden(self, rng: np.random.Generator) -> int:
        affordable = self.tuning.spare_weights // (self.fan_in + self.substrate.num_outputs)
        spare = min(self.settings.spare_hidden, affordable)
        # A config that never adds a node has chosen its size.
        if spare and self.settings.node_add_prob and rng.random() >= self.tuning.bare_chance:
            return self.settings.num_hidden + int(rng.integers(1, spare + 1))
        return self.settings.num_hidden

    def level_and_scale(self) -> tuple[int, float]:
        return self.free_level, self.weight_scale

    def fill_chains(self, blueprint: Blueprint, rng: np.random.Generator) -> tuple[Floats, float]:
        noise = rng.normal(size=len(blueprint.cells))
        if self.substrate.input_shape or rng.random() < 0.5:  # about the mean of each patch
            noise = (1 + self.tuning.patch_noise * noise) * blueprint.scales
        return noise, self.tuning.tied_step

    def fill(self, blueprint: Blueprint, rng: np.random.Generator) -> Floats:
        table = super().fill(blueprint, rng)
        if not self.settings.initial_connection.startswith("partial"):
            return table
        dropped = rng.random(len(table)) >= self.settings.connection_fraction
        return reachable(table[~(dropped & (blueprint.roles == Role.WEIGHT))])

"""One reused node for each level: a Kronecker product."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.variation.founders.base import Founder
from neat_k2.encoding.variation.founders.blueprint import Blueprint


class ProductFounder(Founder):
    def suits(self) -> bool:
        many = self.substrate.num_outputs > self.tuning.few_outputs
        return many and self.substrate.pin_level > 1 and self.settings.link_sharing

    def fill_chains(self, blueprint: Blueprint, rng: np.random.Generator) -> tuple[Floats, float]:
        noise = self.tuning.level_noise * rng.normal(size=len(blueprint.cells))
        pattern = rng.normal(size=blueprint.ties.max() + 1)  # the same at every scale
        return pattern[blueprint.ties] + noise, self.tuning.product_step

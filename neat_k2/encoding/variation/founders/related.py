"""Every output reads one related input, through one tied weight."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.genes import Genes
from neat_k2.encoding.variation.changes.base import Context, is_affordable, kinship
from neat_k2.encoding.variation.changes.relations import random_relation
from neat_k2.encoding.variation.directions import Whitener
from neat_k2.encoding.variation.founders.base import DesignedFounder


class RelatedFounder(DesignedFounder):
    def likelihood(self) -> float:
        settings, substrate = self.settings, self.substrate
        if not self.allows_designs() or settings.num_hidden or not settings.conn_add_prob:
            return 0.0
        if not Model.empty(substrate).design.fits(settings.max_depth):
            return 0.0
        likely = kinship(substrate) ** 2
        return self.tuning.related_founders * likely * (likely > self.tuning.least_related)

    def found(self, rng: np.random.Generator) -> Genes:
        settings, tuning, empty = self.settings, self.tuning, Model.empty(self.substrate)
        context = Context(settings, tuning, Whitener(None, settings, tuning), rng, 0.0)
        heads = ((random_relation(empty, (), context),),)
        affordable = is_affordable(empty.with_heads(heads), settings, tuning)
        return self.fill(heads if affordable else (), rng)

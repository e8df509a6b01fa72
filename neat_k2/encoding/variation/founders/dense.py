"""Every output reads every input, pooled so that there are few weights to begin with."""

from __future__ import annotations

import functools

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.design.parts import Dense, Maps, Path
from neat_k2.encoding.design.sheets import sheet_at
from neat_k2.encoding.genes import Genes
from neat_k2.encoding.variation.changes.base import is_affordable
from neat_k2.encoding.variation.changes.refine import pool_sizes, pooled
from neat_k2.encoding.variation.founders.base import DesignedFounder


class DenseFounder(DesignedFounder):
    def likelihood(self) -> float:
        return float(self.allows_designs() and bool(self._heads))

    def found(self, rng: np.random.Generator) -> Genes:
        return self.fill(self._heads, rng)

    @functools.cached_property
    def _heads(self) -> tuple[Path, ...]:
        """The finest design with few enough weights, or else the coarsest, if it is affordable."""
        settings, tuning, substrate = self.settings, self.tuning, self.substrate
        sizes = pool_sizes(sheet_at(substrate, ())) if settings.node_add_prob else [1]
        for size in sizes:
            source = pooled((), size)
            sheet = sheet_at(substrate, source)
            heads: tuple[Path, ...] = ((*source, Dense()),)
            if settings.num_hidden:
                hidden = (*source, Maps(max(sheet.positions), 1, settings.num_hidden), Dense())
                is_direct = settings.initial_connection.endswith("_direct")
                heads = (*heads, hidden) if is_direct else (hidden,)
            model = Model.empty(substrate).with_heads(heads)
            # Neighbouring pixels are alike, but neighbouring flat inputs may be unrelated.
            few = model.design.size <= tuning.first_flat_weights
            if substrate.input_shape:
                few = sheet.size // sheet.channels <= tuning.first_patches
            can_refine = settings.conn_add_prob and not settings.num_hidden
            is_coarse_enough = few or not can_refine or size == sizes[-1]
            if is_coarse_enough and is_affordable(model, settings, tuning):
                return heads
        return ()

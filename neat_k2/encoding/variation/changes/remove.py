"""`conn_delete_prob`, and `node_delete_prob` for maps: remove a head that does little."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.design.parts import Maps, Path
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.variation.changes.base import Change, Context


@dataclass(frozen=True, eq=False)
class Remove(Change):
    """The sheets that only it read go too, and the biases take over its mean."""

    simplifies = True
    head: Path
    mean: Floats

    @classmethod
    def chance(cls, model: Model, context: Context) -> float:
        either = max(context.settings.conn_delete_prob, context.settings.node_delete_prob)
        return either * context.tuning.remove_rate * (len(model.design.heads) > 1)

    @classmethod
    def draw(cls, model: Model, context: Context) -> Change | None:
        head, settings = context.pick(model.design.heads), context.settings
        has_maps = any(isinstance(part, Maps) for part in head)
        if not (settings.node_delete_prob if has_maps else settings.conn_delete_prob):
            return None
        weights, sample = model[head], context.whitener.sample
        mean, variance = np.zeros(weights.shape[1]), (weights**2).sum(axis=0)
        if sample:
            sums = sample.features(model, head, context.tuning.whitening_cases) @ weights
            mean, variance = sums.mean(axis=0), sums.var(axis=0)
        is_weak = variance.mean() < (context.tuning.weak_head_steps * context.step) ** 2
        return cls(head, mean) if is_weak else None

    def apply(self, model: Model) -> Model:
        changed = model.with_weights(model.weights.copy())
        changed.add_to_bias(self.head, self.mean)
        return changed.with_heads(tuple(head for head in model.design.heads if head != self.head))

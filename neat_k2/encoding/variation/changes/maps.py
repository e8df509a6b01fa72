"""`node_add_prob`: a sheet of feature maps or of plain neurons, whose weights out start at 0."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.design.parts import Bias, Dense, Maps, Path, Relation
from neat_k2.encoding.design.sheets import sheet_at
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.variation.changes.base import (
    Change,
    Context,
    Growth,
    is_affordable,
    kinship,
    most_connections,
)
from neat_k2.encoding.variation.changes.refine import pool_sizes, pooled
from neat_k2.encoding.variation.changes.relations import random_relation
from neat_k2.encoding.variation.directions import shift


@dataclass(frozen=True, eq=False)
class AddMaps(Growth):
    """New maps read the inputs, pooled or not, or maps that the model has, which stacks them."""

    maps: Path
    filters: Floats
    biases: Floats
    activation: str | None

    @classmethod
    def chance(cls, model: Model, context: Context) -> float:
        return context.settings.node_add_prob * context.tuning.maps_rate

    @classmethod
    def draw(cls, model: Model, context: Context) -> Change | None:
        settings, tuning, rng = context.settings, context.tuning, context.rng
        for _ in range(tuning.attempts):
            in_place = rng.random() < kinship(model.design.substrate) ** 2
            maps, head = (_in_place if in_place else _pooled)(model, context)
            blank = model.with_heads((*model.design.heads, head))
            sheet = sheet_at(model.design.substrate, maps)
            leaves_room = 2 * sheet.size * sheet.fan_in <= most_connections(blank, tuning)
            if leaves_room and is_affordable(blank, settings, tuning):
                _draw_filters(blank, maps, context)
                varies = settings.activation_mutate_rate > 0
                activation = context.pick(settings.activation_options) if varies else None
                return cls(head, maps, blank[maps], blank[(*maps, Bias())], activation)
        return None

    def apply(self, model: Model) -> Model:
        grown = model.with_heads((*model.design.heads, self.head))
        grown[self.maps][:], grown[(*self.maps, Bias())][:] = self.filters, self.biases
        if self.activation:
            grown.activations = {**grown.activations, self.maps: self.activation}
        return grown


def _in_place(model: Model, context: Context) -> tuple[Path, Path]:
    """Maps that keep every position, for outputs that stand for positions."""
    tuning = context.tuning
    stacks = [path for path in model.design.maps if getattr(path[-1], "padded", False)]
    source = context.pick(stacks) if stacks and context.rng.random() < tuning.stack_chance else ()
    window, channels = context.pick(tuning.windows), context.pick(tuning.channels)
    maps = (*source, Maps(window | 1, 1, channels, padded=True, name=_name(context)))
    plain = context._replace(tuning=tuning._replace(shift_chance=0, stretch_chance=0))
    related = [head[-1] for head in model.design.heads if isinstance(head[-1], Relation)]
    relation = random_relation(model, maps, plain)
    return maps, (*maps, context.pick([relation, *related[:1]]))


def _pooled(model: Model, context: Context) -> tuple[Path, Path]:
    """Maps that are pooled and then read by every output; or plain neurons."""
    substrate, tuning, rng = model.design.substrate, context.tuning, context.rng
    source: Path = ()
    if model.design.maps and rng.random() < tuning.stack_chance:
        source = context.pick(model.design.maps)
    sheet = sheet_at(substrate, source)
    window, stride = context.pick(tuning.windows), context.pick(tuning.strides)
    # Mostly with little pooling, and never so much that the window has no room to move.
    sizes = [size for size in pool_sizes(sheet) if 2 * window * size <= max(sheet.positions)]
    plain_chance = tuning.plain_image_chance if substrate.input_shape else tuning.plain_chance
    is_plain = not sizes or rng.random() < plain_chance
    if sizes:
        source = pooled(source, sizes[min(rng.geometric(tuning.unpooled_chance), len(sizes)) - 1])
    if is_plain:
        window, stride = max(sheet_at(substrate, source).positions), 1
    maps = (*source, Maps(window, stride, context.pick(tuning.channels), name=_name(context)))
    sizes = pool_sizes(sheet_at(substrate, maps))
    coarse = [
        s for s in sizes if sheet_at(substrate, pooled(maps, s)).size <= tuning.first_features
    ]
    return maps, (*pooled(maps, context.pick([*coarse, *coarse[:1]] or sizes[-1:])), Dense())


def _name(context: Context) -> int:
    return int(context.rng.integers(1, 2**20))


def _draw_filters(model: Model, maps: Path, context: Context) -> None:
    """Make each filter respond to one window of the sample, and hardly to a typical one.

    Whitened patches make good filters (Coates and Ng). A window is drawn more often the more
    unusual it is, and the more it changes between rows of the sample, which skips fixed scenery.
    """
    rng, tuning = context.rng, context.tuning
    basis = context.whitener._replace(breadth=0).basis(model, [maps])
    channels = model[maps].shape[1]
    energy, sample = (basis.values**2).sum(axis=0), context.whitener.sample
    if sample and energy.any():
        cases = tuning.whitening_cases, context.whitener.seed
        moved = sample.features(model, maps, *cases) - sample.features(model, maps, *cases, lag=1)
        odds = energy * ((moved**2).sum(axis=1) if moved.any() else 1.0) + 1e-300 * (energy > 0)
        directions, chosen = basis.values / np.sqrt(energy + 1e-300), []
        for _ in range(channels):  # as in k-means++, windows like a chosen one become less likely
            chosen.append(rng.choice(len(odds), p=odds / odds.sum()))
            likeness = directions[:, chosen[-1]] @ directions
            odds = odds / odds.sum() * np.clip(1 - likeness, 1e-6, 1) ** 2
        amounts = basis.values[:, chosen] / energy[chosen]  # its own window then gives 1
    else:
        amounts = rng.normal(size=(len(basis.weights), channels))
        amounts /= 2 * math.sqrt(max(len(amounts), 1))
    shift(model, basis, tuning.filter_gain * amounts)
    thresholds = np.interp(rng.random(channels), (0, 1), tuning.thresholds)
    model.add_to_bias(maps, -tuning.filter_gain * np.asarray(thresholds))

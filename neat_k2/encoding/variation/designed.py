"""Vary one genome that has a design, for breeding by crossover and mutation."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.genes import Genes
from neat_k2.encoding.settings import Settings
from neat_k2.encoding.variation.changes import CHANGES, Context
from neat_k2.encoding.variation.changes.base import is_affordable
from neat_k2.encoding.variation.directions import Whitener
from neat_k2.encoding.variation.groups import groups_of
from neat_k2.encoding.variation.tuning import Tuning


def mutate_model(
    model: Model, step: float, settings: Settings, tuning: Tuning, rng: np.random.Generator
) -> Genes:
    """Perhaps change the design. Then move the weights, with Schwefel's self-adaptive step."""
    whitener = Whitener(None, settings, tuning)
    context = Context(settings, tuning, whitener, rng, step)
    chances = np.array([kind.chance(model, context) for kind in CHANGES])
    # Nothing tests these changes before they are made, so a larger design gets fewer.
    if rng.random() * len(model.design.shapes) < min(1.0, chances.sum()) * tuning.blind_change_rate:
        kind = CHANGES[rng.choice(len(CHANGES), p=chances / chances.sum())]
        change = kind.draw(model, context)
        if change and is_affordable(changed := change.apply(model), settings, tuning):
            model = changed
    step *= math.exp(settings.step_adaptation * tuning.genome_drift * rng.normal())
    greatest = tuning.greatest_step * settings.weight.mutate_power
    step = min(max(step, tuning.least_center_step), greatest)
    weights = model.weights.copy()
    for group in groups_of(model, whitener).values():
        weights += step * group.draw(model, rng)
    return model.with_weights(weights).within(settings, model).genes(step)


def fit_to_inputs(model: Model, whitener: Whitener, step: float) -> Model:
    """A founder, rescaled so that no sum starts far outside the range where activations respond."""
    assert whitener.sample is not None
    model = model.with_weights(model.weights.copy())
    for path in (*model.design.maps, *model.design.heads):
        features, [emphasis] = whitener.features(model, [path])
        weights = model[path]
        weights /= emphasis.units[:, None]
        spread = float((features @ weights).std(axis=0).mean())
        if spread > 0:
            wanted = step if path in model.design.heads else whitener.tuning.hidden_spread
            weights *= wanted / spread
        model.add_to_bias(path, -features.mean(axis=0) @ weights)
    return model

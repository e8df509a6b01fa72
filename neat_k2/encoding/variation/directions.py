"""Random changes to a model's weights that move its outputs by a known amount.

Weights are hard to evolve one by one if the values that they read are correlated or badly scaled.
So changes are drawn along the principal *components* of those values, each divided by its spread,
and the biases cancel the change in the mean. That has the effect of *whitening* the inputs.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.design.parts import Path
from neat_k2.encoding.design.sample import Sample
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.settings import Settings
from neat_k2.encoding.variation.emphasis import Emphasis, emphasis_for
from neat_k2.encoding.variation.tuning import Tuning


class Basis(NamedTuple):
    """Components of the values that some blocks of weights read. A row is a component."""

    paths: list[Path]
    weights: Floats  # the weights that read each component; their columns follow the paths
    means: Floats  # the mean of what those weights give,
    values: Floats  # and what they give on each case, less that mean
    variances: Floats  # nearly 1 for the strong components, and less for the weak
    floor: float = 0.0  # the variance, before whitening, of a component that counts half


class Whitener(NamedTuple):
    """Finds a `Basis` from a sample of the inputs, or guesses one if there is no sample."""

    sample: Sample | None
    settings: Settings
    tuning: Tuning
    seed: int = 0
    breadth: float = 0.0  # how many components, times targets, are searched at full size

    def basis(self, model: Model, paths: list[Path]) -> Basis:
        if self.sample is None or not paths:
            return _guess(paths, sum(len(model[path]) for path in paths))
        features, emphases = self.features(model, paths)
        return self._whiten(paths, features, emphases, model[paths[0]].shape[1])

    def novel_basis(self, model: Model, path: Path, known: Basis) -> tuple[Basis, Floats]:
        """A basis for only what a new head reads and `known` cannot give.

        Also returns how much of each known component must be added to cancel the rest.
        """
        if self.sample is None or not known.paths:
            basis = self.basis(model, [path])
            return basis, np.zeros((len(basis.weights), len(known.weights)))
        features, emphases = self.features(model, [path])
        strong = (known.variances > 0.5) / np.maximum(known.variances, 0.5)
        explained = strong[:, None] * known.values @ features / len(features)
        rest = features - known.values.T @ explained
        basis = self._whiten([path], rest, emphases, model[path].shape[1], known.floor)
        return basis, -basis.weights @ explained.T

    def features(self, model: Model, paths: list[Path]) -> tuple[Floats, list[Emphasis]]:
        """What these blocks of weights read in each case, and the emphasis for each block."""
        assert self.sample is not None
        weight, tuning = self.settings.weight, self.tuning
        blocks = [
            self.sample.features(model, path, tuning.whitening_cases, self.seed) for path in paths
        ]
        # Even the largest weights could not make up for a smaller unit than this.
        least_unit = tuning.weight_range_in_units / (weight.max_value - weight.min_value)
        return np.hstack(blocks), [
            emphasis_for(model, path, block, least_unit, tuning)
            for path, block in zip(paths, blocks, strict=True)
        ]

    def _whiten(
        self,
        paths: list[Path],
        features: Floats,
        emphases: list[Emphasis],
        targets: int,
        floor: float = 0.0,
    ) -> Basis:
        """Component i, of variance λ[i], is divided by √(λ[i] + λ[rank]).

        So about `rank` of them get a variance near 1, and the weaker ones fade out.
        """
        means, bias, tuning = features.mean(axis=0), self.settings.bias, self.tuning
        centred = features - means
        # Where a bias has too little room to cancel a mean, the mean counts as spread.
        span = bias.max_value - bias.min_value if bias.mutate_rate * bias.mutate_power else 0
        room = span / tuning.range_in_units
        cases = _emphasise(
            emphases, np.vstack([centred / math.sqrt(len(features)), means / max(room, 1)])
        )
        rank = max(tuning.least_rank, int(self.breadth / targets))
        spectrum, vectors = _components(cases, tuning.faded_components * rank, self.seed)
        least = tuning.least_variance / cases.shape[1]
        floor = max(floor, spectrum[rank] if rank < len(spectrum) else 0.0, least)
        weights = _emphasise(emphases, (vectors / np.sqrt(spectrum + floor)).T)
        variances = spectrum / (spectrum + floor)
        return Basis(paths, weights, weights @ means, weights @ centred.T, variances, floor)


def _emphasise(emphases: list[Emphasis], rows: Floats) -> Floats:
    blocks = np.split(rows, np.cumsum([len(each.units) for each in emphases])[:-1], axis=1)
    return np.hstack([emphasis(block) for emphasis, block in zip(emphases, blocks, strict=True)])


def _components(cases: Floats, count: int, seed: int) -> tuple[Floats, Floats]:
    """The largest variances and their directions, by randomised subspace iteration.

    See Halko, Martinsson and Tropp (2011), "Finding structure with randomness".
    """
    width = cases.shape[1]
    if width <= 2 * count:
        span = np.eye(width)
    else:
        span = np.random.default_rng(seed).normal(size=(width, count))
        for _ in range(2):
            span = np.linalg.qr(cases.T @ (cases @ span))[0]
    within = cases @ span
    spectrum, vectors = np.linalg.eigh(within.T @ within)
    return np.maximum(spectrum[::-1][:count], 0.0), span @ vectors[:, ::-1][:, :count]


def _guess(paths: list[Path], count: int) -> Basis:
    """With no sample, the values are taken to be independent, about one common mean."""
    return Basis(paths, np.empty((count, 0)), np.zeros(count), np.empty((count, 0)), np.ones(count))


def shift(model: Model, basis: Basis, amounts: Floats) -> None:
    """Add `amounts[component, target]` of each component to the model's weights."""
    if not basis.paths:
        return
    if basis.weights.shape[1]:
        change = basis.weights.T @ amounts
    else:  # a guessed basis: damp the change common to all weights, as it multiplies their mean
        change = amounts - (1 - 1 / math.sqrt(len(amounts))) * amounts.mean(axis=0)
    start = 0
    for path in basis.paths:
        block = model[path]
        block += change[start : start + len(block)]
        start += len(block)
    model.add_to_bias(basis.paths[0], -basis.means @ amounts)

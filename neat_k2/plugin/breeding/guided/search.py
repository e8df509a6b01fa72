"""One search: a center, a step, and the evaluations that move them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from neat_k2.encoding.genes import Floats
from neat_k2.plugin.breeding.guided.archive import Archive
from neat_k2.plugin.breeding.guided.ascent import ascend, even_moves
from neat_k2.plugin.breeding.guided.builder import Builder, Center
from neat_k2.plugin.breeding.guided.model import NOISES, FitnessModel
from neat_k2.plugin.breeding.guided.tuning import GuidedTuning
from neat_k2.plugin.breeding.guided.wiring import Wiring
from neat_k2.plugin.k2_genome import K2Genome

PLATEAU_FACTOR = 1.3  # on the step, when every child is equally fit


class Occasion(NamedTuple):
    """What one generation's breeding has to hand."""

    builder: Builder
    rows: Floats
    tuning: GuidedTuning
    rng: Generator


class Search:
    """An evolution strategy whose center also climbs a model of fitness."""

    def __init__(self, center: Center, size: float, tuning: GuidedTuning) -> None:
        self.center = center
        # A network that comes from elsewhere may have large sums, and then needs large steps.
        self._largest_sum = max(tuning.largest_sum, size)
        self.step = self._usual_step(tuning)
        self.archive = Archive()
        self._noise = NOISES[-3]
        self._differences = np.empty((0, 0, 0))  # the parents' from their mean, as matrices
        self._first_level = self._record = math.nan
        self.waited = 0  # generations since the last gain

    def is_sure(self, tuning: GuidedTuning) -> bool:
        """Whether behavior has lately explained nearly all of the differences in fitness."""
        return self._noise <= tuning.sure_noise

    def recombine(self, parents: Floats, shares: Floats) -> None:
        """Move the center to the weighted mean of the parents' weights."""
        wiring, mean = self.center.wiring, shares @ parents
        self.center = Center(wiring, mean)
        scaled = np.sqrt(shares)[:, None] * (parents - mean)
        self._differences = np.nan_to_num([wiring.matrix(each) for each in scaled])

    def learn(self, genomes: Sequence[K2Genome], merits: Floats, now: Occasion) -> float:
        """Fit the model with these evaluations too, and climb it. Returns the distance climbed."""
        (wiring, weights), tuning = self.center, now.tuning
        self.archive.add(genomes, merits, wiring, tuning.archive)
        if merits.min() == merits.max():
            self.step *= PLATEAU_FACTOR
            return math.nan
        # A soft limit makes a change of sign count for more than a large sum growing larger.
        softness = max(0.5, wiring.size(weights, now.rows))

        def behave(wiring: Wiring, weights: Floats) -> Floats:
            return np.tanh(wiring.sums(weights, now.rows) / softness)

        model = FitnessModel(*self.archive.points(behave), self._noise, tuning.reach)
        self._noise = model.noise
        moves = self._moves(now.builder.basis(wiring), now)
        amounts = ascend(weights, moves, lambda each: behave(wiring, each), model, tuning)
        self.center = Center(wiring, weights + amounts @ moves)
        return math.sqrt(np.mean(amounts**2))

    def adapt(self, distance: float, rate: float, now: Occasion) -> None:
        """Let the step follow the `distance` that a sure model went, and keep out of saturation."""
        (wiring, weights), tuning = self.center, now.tuning
        size = wiring.size(weights, now.rows)
        if self.is_sure(tuning) and not math.isnan(distance):
            self.step *= np.clip(distance, 0.3, 1.5) ** rate
            if not now.builder.saturates(wiring):  # the task may want outputs in the thousands
                self._largest_sum = max(self._largest_sum, size)
        self.step = min(max(self.step, tuning.least_step), self._largest_sum / 2)
        if size > self._largest_sum:
            shrink = np.where(now.builder.into_outputs(wiring), self._largest_sum / size, 1.0)
            self.center = Center(wiring, weights * shrink)

    def note_progress(self, merits: Floats, tuning: GuidedTuning) -> None:
        """Count the generations in which the best quarter has set no clear record."""
        level = float(merits[: len(merits) // 4 + 1].mean())
        if math.isnan(self._record):
            self._first_level = self._record = level
        spread = float(np.subtract(*np.quantile(merits, [0.84, 0.16]))) / 2
        margin = max(tuning.least_gain * spread, 1e-3 * (self._record - self._first_level))
        self.waited += 1
        if level > self._record + margin:
            self._record, self.waited = level, 0

    def shake(self, now: Occasion) -> None:
        """Try to leave a stall: swap idle neurons for new ones, and take larger steps."""
        builder, tuning = now.builder, now.tuning
        pruned = builder.prune(self.center, now.rows, self._usual_step(tuning) / 2)
        self.center = builder.grow(pruned, tuning.stall_hidden, tuning.size_out, now.rng)
        self.step = 2 * self._usual_step(tuning)

    def children(self, count: int, now: Occasion) -> tuple[Floats, Floats]:
        """The weights of the center itself and of mirrored pairs about it, and each one's step."""
        (wiring, center), (builder, _, tuning, rng) = self.center, now
        basis = builder.basis(wiring)
        moves, pairs = self._moves(basis, now), count // 2
        factors = rng.lognormal(0.0, tuning.step_spread, (pairs, 1))
        changes = factors * rng.normal(size=(pairs, len(moves))) @ moves
        variances = np.sum(moves**2, axis=0)
        if len(self._differences):
            # Good parents lie along the ridges of the fitness, so children spread along those.
            ridges = tuning.parent_spread * self._differences[:, wiring.sources, wiring.targets]
            changes += rng.normal(size=(pairs, len(ridges))) @ ridges
            variances += np.sum(ridges**2, axis=0)
        mirrored = np.stack([changes, -changes], axis=1).reshape(-1, len(center))
        weights = np.vstack([center, center + mirrored])[:count]
        # Single precision is far finer than the steps, and takes half the room in a run file.
        weights = builder.clip(wiring, weights.astype(np.float32).astype(float), basis)
        return weights, np.sqrt(variances).astype(np.float32).astype(float)

    def _usual_step(self, tuning: GuidedTuning) -> float:
        return tuning.step * self._largest_sum / tuning.largest_sum

    def _moves(self, basis: Floats, now: Occasion) -> Floats:
        # Hidden neurons have many weights, and luck leaves too little evidence to set them all.
        hidden_step = now.tuning.hidden_step if self._noise >= 1 else 1.0
        emphasis = np.where(now.builder.of_hidden(self.center.wiring), hidden_step, 1.0)
        return self.step * even_moves(self.center, basis, emphasis, now.rows, now.tuning.damping)

"""One search: a center, a step, and the evaluations that move them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from neat_k2.encoding.genes import Floats
from neat_k2.plugin.breeding.guided.archive import Archive
from neat_k2.plugin.breeding.guided.ascent import Limits, ascend, even_moves
from neat_k2.plugin.breeding.guided.builder import Builder, FlatNetwork
from neat_k2.plugin.breeding.guided.model import NOISES, FitnessModel
from neat_k2.plugin.breeding.guided.progress import Progress
from neat_k2.plugin.breeding.guided.tuning import GuidedTuning
from neat_k2.plugin.breeding.guided.wiring import Wiring
from neat_k2.plugin.k2_genome import K2Genome


class Occasion(NamedTuple):
    """What one generation's breeding has to hand."""

    builder: Builder
    rows: Floats
    lucky: bool
    tuning: GuidedTuning
    rng: Generator


class Search:
    """An evolution strategy whose center also climbs a model of fitness."""

    def __init__(self, center: FlatNetwork, now: Occasion) -> None:
        self.center = center
        self.progress = Progress()
        self.sure = False
        self.promise = 0.0  # what the model expects of the center
        # A network that comes from elsewhere may have large sums, and then needs large steps.
        self._largest_sum = max(now.tuning.largest_sum, self._size(now))
        self._step = self._usual_step(now)
        self._archive = Archive()
        self._noise, self._last_best = NOISES[-3], math.inf
        self._differences = np.empty((0, 0, 0))  # the parents' from their mean, as matrices

    def recombine(self, parents: Floats, shares: Floats, rate: float, push: Floats | float) -> None:
        """Move the center this part of the way to the parents' weighted mean, and by `push`."""
        (wiring, weights), mean = self.center, shares @ parents
        self.center = FlatNetwork(wiring, weights + rate * (mean - weights) + push)
        self._differences = np.zeros((len(parents), *wiring.matrix(mean).shape))
        scaled = np.sqrt(shares)[:, None] * (parents - mean)
        self._differences[:, wiring.sources, wiring.targets] = scaled

    def slope(self, weights: Floats, merits: Floats) -> Floats:
        """The way from the center in which merit rises, as in Salimans et al. (2017).

        Unlike ranks, the merits tell a crash from a near miss. The extremes are cut off, so that no
        one huge penalty decides.
        """
        ordered = np.sort(merits)
        low, high = ordered[len(merits) // 20], ordered[-2:][0]
        gains = np.clip(merits, low, high) / (high - low) if high > low else 0.0 * merits
        gains = (gains - gains.mean()) / max(gains.std(), 1e-9)
        slope: Floats = gains @ (weights - self.center.weights) / math.sqrt(len(merits))
        return slope

    def learn(
        self, genomes: Sequence[K2Genome], merits: Floats, center: float | None, now: Occasion
    ) -> None:
        """Climb a model of these and earlier evaluations, and adapt the step.

        `center` is the merit of the last center, if that is among the genomes.
        """
        self._archive.add(genomes, merits, self.center.wiring, now.tuning.archive)
        if merits.min() == merits.max():
            self.sure = False
            self._step *= now.tuning.plateau_factor
        else:
            # The fraction of the genomes that beat the center, with a tie as half.
            beaten = 0.0 if center is None else float(np.mean(np.sign(merits - center)) + 1) / 2
            did_well = center is None or center > self._last_best or beaten <= now.tuning.success
            distance = self._climb(len(genomes), did_well, now)
            if center is not None:
                self._adapt_step(distance, beaten, math.sqrt(len(genomes) / 100), now)
        self._last_best = merits.max()
        if self._noise <= now.tuning.sure_noise and not now.builder.saturates(self.center.wiring):
            self._largest_sum = max(self._largest_sum, self._size(now))  # outputs may be large
        self._step = min(self._step, self._largest_sum / 2)
        self._limit_sums(self._largest_sum, now)

    def add_first_hidden(self, now: Occasion) -> None:
        """Give a network that has hardly any hidden neurons a few, and room to use them."""
        self._limit_sums(self._largest_sum / now.tuning.largest_sum, now)
        self.center = now.builder.adopt(self.center, now.tuning.size_out, now.rng)
        self._step = self._usual_step(now)

    def add_neuron(self, now: Occasion) -> None:
        """Add one neuron, which changes the outputs by less than a step."""
        self.center = now.builder.grow(self.center, 1, self._step, now.rng)

    def shake(self, now: Occasion) -> None:
        """Try to leave a stall: swap idle neurons for new ones, and take larger steps."""
        builder, tuning = now.builder, now.tuning
        pruned = builder.prune(self.center, now.rows, self._usual_step(now) / 2)
        self.center = builder.grow(pruned, tuning.stall_hidden, tuning.size_out, now.rng)
        self._step = 2 * self._usual_step(now)

    def children(self, count: int, now: Occasion) -> tuple[Floats, Floats]:
        """The weights of the center itself and of mirrored pairs about it, and each one's step."""
        (wiring, center), tuning, rng = self.center, now.tuning, now.rng
        moves, pairs = self._moves(now), count // 2
        factors = rng.lognormal(0.0, tuning.step_spread, (pairs, 1))
        changes = factors * rng.normal(size=(pairs, len(moves))) @ moves
        variances = np.sum(moves**2, axis=0)
        if len(self._differences):
            # Good parents lie along the ridges of the fitness, so children spread along those.
            ridges = tuning.parent_spread * self._differences[:, wiring.sources, wiring.targets]
            changes += rng.normal(size=(pairs, len(ridges))) @ ridges
            variances += np.sum(ridges**2, axis=0)
        mirrored = np.stack([changes, -changes], axis=1).reshape(-1, len(center))
        # Single precision is far finer than the steps, and takes half the room in a run file.
        weights = np.vstack([center, center + mirrored], dtype=np.float32)[:count].astype(float)
        steps = np.sqrt(variances).astype(np.float32).astype(float)
        return now.builder.clip(wiring, weights), steps

    def _climb(self, count: int, did_well: bool, now: Occasion) -> float:
        """Move the center up the model, and return the distance."""
        (wiring, weights), tuning = self.center, now.tuning
        # A soft limit makes a change of sign count for more than a large sum growing larger.
        softness = max(0.5, self._size(now))

        def behave(wiring: Wiring, weights: Floats) -> Floats:
            sums = np.multiply(wiring.sums(weights, now.rows), 1 / softness, dtype=np.float32)
            return np.tanh(sums, out=sums).astype(float)  # single precision is much quicker

        reach = tuning.lucky_reach if now.lucky else tuning.reach
        model = FitnessModel(
            *self._archive.points(behave), self._noise, reach, tuning.level_variance
        )
        self._noise = model.noise
        self.sure = model.noise <= tuning.sure_noise and did_well
        caution = tuning.lucky_caution / count if now.lucky else tuning.caution
        limits = Limits(tuning.ascents, tuning.radius, caution, 0.0)
        if self.sure:
            limits = Limits(
                tuning.sure_ascents, tuning.sure_radius, tuning.caution, tuning.newton_damping
            )
        moves = self._moves(now)
        amounts = ascend(weights, moves, lambda each: behave(wiring, each), model, limits)
        self.center = FlatNetwork(wiring, weights + amounts @ moves)
        self.promise = float(model.predict(behave(wiring, self.center.weights))[0])
        return math.sqrt(np.mean(amounts**2))

    def _adapt_step(self, distance: float, beaten: float, pace: float, now: Occasion) -> None:
        """Follow how far a sure model goes; otherwise, with no luck, Rechenberg's success rule."""
        tuning, usual, step = now.tuning, self._usual_step(now), self._step
        if self.sure:
            step *= min(max(distance, 0.3), 1.5) ** tuning.distance_rate
        else:
            if not now.lucky:  # luck alone lets half of the children beat the center
                step *= math.exp(tuning.success_rate * pace * (min(beaten, 0.5) - tuning.success))
            step = min(step, max(usual, self._step * 0.9**pace))  # a shake wears off
            if now.lucky:
                step = max(step, tuning.least_lucky_step * usual)
        self._step = max(step, tuning.least_step * usual)

    def _limit_sums(self, limit: float, now: Occasion) -> None:
        if (size := self._size(now)) > limit:
            wiring, weights = self.center
            factors = np.where(now.builder.into_outputs(wiring), limit / size, 1.0)
            self.center = FlatNetwork(wiring, weights * factors)

    def _size(self, now: Occasion) -> float:
        """The root mean square of the center's output sums."""
        wiring, weights = self.center
        return math.sqrt(np.mean(wiring.sums(weights, now.rows) ** 2))

    def _usual_step(self, now: Occasion) -> float:
        return now.tuning.step * self._largest_sum / now.tuning.largest_sum

    def _moves(self, now: Occasion) -> Floats:
        basis = now.builder.directions(self.center.wiring)
        return self._step * even_moves(self.center, basis, now.rows, now.tuning.damping)

"""Remove the connections that a network's behaviour can do without.

The method is the Optimal Brain Surgeon (Hassibi and Stork, 1993): remove the weights whose work the
others can best take over, and refit the others to the original's outputs. Slopes are found by
running the network, so any activation, aggregation and recurrence will do.
"""

from __future__ import annotations

import numbers

import numpy as np
from numpy.typing import ArrayLike

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.encoding.kinds import Config, Genome, is_k2
from neat_k2.errors import InputError
from neat_k2.explain.likeness import Likeness
from neat_k2.explain.sample import at_most, blurred, close_calls, sample_for, work_of
from neat_k2.explain.weights import DirectWeights, K2Weights, Mask
from neat_k2.network.network import compile_network, outputs_of

MOST_ROWS, LEAST_ROWS = 2048, 128
MOST_WORK = 4e10  # in multiplications: about half a minute
COMPILING_WORK = 400  # compiling a network takes about as long as running it on this many rows
MOST_REFITTED = 500  # with more weights than this, they are removed without adjusting the others
REFITS, DAMPINGS, RESTRAINT = 4, (1e-6, 1e-4, 1e-2, 1.0), 1e-4
SPARE_TRIES = 4  # single weights that are tried after the best one has failed
MARGIN = 0.5  # only this fraction of the tolerance is used, since rows not in the sample fare worse
NUDGE = 1e-6

Effects = list[tuple[Ints, Floats]]  # some weights, and how the residuals change without them


def simplify(genome: Genome, config: Config, inputs: ArrayLike, tolerance: float = 0.01) -> Genome:
    """A genome of the same kind, with as few connections as keep its behaviour on these inputs.

        simple = neat_k2.simplify(winner, config, rows)

    At most the fraction `tolerance` of its decisions change, and no output moves by more than that
    fraction of its range, on average. For a recurrent network, give the rows in the order played.
    """
    if not isinstance(tolerance, numbers.Real) or not 0 <= float(tolerance) < 1:
        raise InputError(f"The tolerance is a fraction from 0 to below 1, not {tolerance!r}.")
    with np.errstate(all="ignore"):
        return _Surgeon(genome, config, inputs, tolerance).operate()


class _Surgeon:
    """Holds the smallest network so far that is within the tolerance."""

    def __init__(self, genome: Genome, config: Config, inputs: ArrayLike, tolerance: float) -> None:
        network = compile_network(genome, config)
        given = sample_for(network, inputs)
        self._config = config
        self._weights = (
            K2Weights(genome, config) if is_k2(genome) else DirectWeights(genome, config)
        )
        self._values = self._weights.values
        self._kept = np.ones(len(self._values), bool)
        self._work_left, self._last_work = MOST_WORK, 0.0

        affordable = MOST_WORK / 50 / work_of(network, genome) / max(len(self._values), 1)
        count = int(np.clip(affordable, LEAST_ROWS, MOST_ROWS))
        self._rows = blurred(at_most(count, given, network.feed_forward), count)
        if network.feed_forward:
            judge = Likeness(outputs_of(network, self._rows), 0).decisions
            near = close_calls(given, count // 4, lambda rows: judge(network.activate_batch(rows)))
            self._rows = np.vstack([self._rows, near])
        outputs = outputs_of(network, self._rows)
        if not np.isfinite(outputs).all():
            raise InputError("The network gives NaN or infinity on these inputs. Use other rows.")
        self._likeness = Likeness(outputs, tolerance * MARGIN)
        self._given, self._promise = given, Likeness(outputs_of(network, given), tolerance)

    def operate(self) -> Genome:
        count = len(self._values)
        while self._work_left > 0 and count:
            effects = self._remove_idle()
            exact = all(len(group) == 1 for group, _ in effects)
            if exact and self._can_refit():
                count = self._remove_with_refit(effects, count)
            else:
                count = self._remove_weakest(effects)
        self._remove_idle()
        return self._weights.build(self._values, self._kept)

    def _remove_idle(self) -> Effects:
        """Remove the weights that change nothing, and return the effects of the others."""
        usual, present = self._residuals(self._values, self._kept), np.flatnonzero(self._kept)
        # In a large network there is only time to try neighbouring weights together.
        groups = max(1, min(len(present), int(MOST_WORK / 4 / self._last_work)))
        effects, active = [], self._kept.copy()
        for group in np.array_split(present, groups) if len(present) else []:
            values, kept = self._values.copy(), self._kept.copy()
            values[group], kept[group] = 0.0, False
            effects.append((group, self._residuals(values, kept) - usual))
            active[group] = effects[-1][1].any()
        self._accept(self._values, active)
        return [(group, effect) for group, effect in effects if self._kept[group[0]]]

    def _remove_with_refit(self, effects: Effects, most: int) -> int:
        """Remove up to this many weights. Returns how many to try next, or 0 if none could go."""
        if not effects:
            return 0
        present = np.flatnonzero(self._kept)
        changes = np.column_stack([effect for _, effect in effects])
        slopes = self._slopes(self._values, self._kept)
        order = present[_surgeons_order(slopes, changes, ~self._weights.is_bias[present])]
        count = min(most, (len(order) + 2) // 3)
        while count > 1:
            if self._try_without(order[:count]):
                return 2 * count
            count //= 2
        tries = (order[place : place + 1] for place in range(min(len(order), 1 + SPARE_TRIES)))
        return 2 * any(map(self._try_without, tries))

    def _remove_weakest(self, effects: Effects) -> int:
        """Remove as many of the weakest weights as can go, and return their number."""
        costs = np.square(self._values)
        for group, effect in effects:
            costs[group] *= effect @ effect / (costs[group].sum() or 1.0)
        order = np.argsort(costs, kind="stable")
        order = order[(self._kept & ~self._weights.is_bias)[order]]
        removed, count = 0, (len(order) + 1) // 2
        while count:
            kept = self._kept.copy()
            kept[order[removed : removed + count]] = False
            removed += count * self._accept(self._values, kept)
            count //= 2
        return removed

    def _try_without(self, removed: Ints) -> bool:
        """Refit the others by Levenberg and Marquardt's method, and keep the result if it holds."""
        values, kept = self._values.copy(), self._kept.copy()
        kept[removed] = False
        residuals = self._residuals(values, kept)
        for _ in range(REFITS if self._can_refit() and kept.any() else 0):
            slopes, before, trials = self._slopes(values, kept), residuals @ residuals, []
            curvature, gradient = slopes.T @ slopes, slopes.T @ residuals
            # Without this, a weight that has next to no effect here would be sent far away.
            restraint = RESTRAINT * (before + 1e-6) / (values[kept] ** 2 + 1e-12)
            for damping in DAMPINGS:
                damped = curvature + np.diag(damping * np.diag(curvature) + restraint)
                moved = values.copy()
                moved[kept] -= np.linalg.solve(damped, gradient)
                trials.append((self._residuals(moved, kept), moved))
            residuals, values = min([(residuals, values), *trials], key=lambda t: t[0] @ t[0])
            if self._accept(values, kept):
                return True
            if residuals @ residuals > 0.9 * before:
                return False
        return self._accept(values, kept)

    def _slopes(self, values: Floats, kept: Mask) -> Floats:
        """How fast each residual changes with each weight that is kept."""
        usual, columns = self._residuals(values, kept), []
        for weight in np.flatnonzero(kept).tolist():
            nudged = values.copy()
            nudged[weight] += (nudge := NUDGE * max(abs(values[weight]), 1e-3))
            columns.append((self._residuals(nudged, kept) - usual) / nudge)
        return np.column_stack(columns)

    def _accept(self, values: Floats, kept: Mask) -> bool:
        holds = self._likeness.holds(self._run(values, kept, self._rows))
        if holds := holds and self._promise.holds(self._run(values, kept, self._given)):
            self._values, self._kept = values, kept
        return holds

    def _can_refit(self) -> bool:
        count = int(self._kept.sum())
        return count <= MOST_REFITTED and count * self._last_work < self._work_left / 20

    def _residuals(self, values: Floats, kept: Mask) -> Floats:
        before = self._work_left
        residuals = self._likeness.residuals(self._run(values, kept, self._rows))
        self._last_work = before - self._work_left
        return residuals

    def _run(self, values: Floats, kept: Mask, rows: Floats) -> Floats:
        genome = self._weights.build(values, kept)
        network = compile_network(genome, self._config)
        self._work_left -= (len(rows) + COMPILING_WORK) * work_of(network, genome)
        self._work_left -= kept.sum() * self._weights.building_work
        return outputs_of(network, rows)


def _surgeons_order(slopes: Floats, changes: Floats, removable: Mask) -> Ints:
    """The removable columns, each the cheapest to lose once those before it are gone.

    A column of `changes` is what losing a weight does. Part of that lies along the slopes, where
    the other weights can make up for it, and the rest is lost for good.
    """
    sizes = np.linalg.norm(slopes, axis=0) + 1e-12
    slopes = slopes / sizes
    inverse = np.linalg.inv(slopes.T @ slopes + 1e-5 * np.eye(len(removable)))
    along = inverse @ (slopes.T @ changes)
    lost = np.square(changes - slopes @ along).sum(axis=0)
    shifts, order, waiting = np.diag(along).copy(), [], removable.copy()
    while waiting.any():
        costs = lost + shifts**2 / np.diag(inverse).clip(1e-12)
        chosen = int(np.flatnonzero(waiting)[costs[waiting].argmin()])
        column = inverse[:, chosen] / max(inverse[chosen, chosen], 1e-12)
        shifts -= shifts[chosen] * column
        inverse -= np.outer(column, inverse[chosen])
        waiting[chosen] = False
        order.append(chosen)
    return np.array(order, np.int64)

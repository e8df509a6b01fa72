"""Trials: a few children in each generation that test changes to the center's design.

A new head starts at 0, so it changes no fitness. Its trial is a few mirrored pairs that vary only
what the head adds. If their fitnesses differ more than those of ordinary pairs, the head offers
more to learn than the weights that the center has, and it is adopted.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.variation.changes import CHANGES, Change, Context
from neat_k2.encoding.variation.changes.base import is_affordable
from neat_k2.encoding.variation.directions import shift
from neat_k2.encoding.variation.groups import DENSE, Group, Name, name_of, unit_draw
from neat_k2.encoding.variation.tuning import Tuning


class Usual(NamedTuple):
    """An ordinary pair: its *gain*, half the difference of its two merits, and their mean."""

    gain: float
    merit: float


class Trial(NamedTuple):
    change: Change
    children: slice
    is_repeat: bool
    bar: float  # what it must gain, in units of an ordinary pair's gain


class Trials:
    """Draws and judges each generation's trials. A promising one is repeated in the next."""

    def __init__(self) -> None:
        self._running: list[Trial] = []
        self._promising: Change | None = None
        self._idle = 0  # generations since a change was adopted
        self._spread = 0.0  # the greatest among a generation's merits, in which older ones fade

    def ask(
        self, center: Model, groups: Mapping[Name, Group], count: int, context: Context, first: int
    ) -> list[Model]:
        """The trials' children, for a generation of `count`. They take the places from `first`."""
        settings, tuning, rng = context.settings, context.tuning, context.rng
        chances = np.array([kind.chance(center, context) for kind in CHANGES])
        fraction = max(
            tuning.trial_fraction * tuning.trial_fading**self._idle, tuning.least_trial_fraction
        )
        room = int(fraction * min(1.0, chances.sum()) * count + rng.random())
        most = (count - 3) // 2  # even a small population has an ordinary pair
        children: list[Model] = []
        self._running = []
        for attempt in range(tuning.trial_attempts if chances.any() else 0):
            is_repeat = attempt == 0 and self._promising is not None
            if len(children) >= room and not is_repeat:
                break
            kind = CHANGES[rng.choice(len(CHANGES), p=chances / chances.sum())]
            change = self._promising if is_repeat else kind.draw(center, context)
            if change is None or change in [trial.change for trial in self._running]:
                continue
            if change.simplifies and self._idle < tuning.settling:
                continue
            if not is_affordable(changed := change.apply(center), settings, tuning):
                continue
            pairs = min(tuning.trial_pairs * (1 + is_repeat), most - (len(children) + 1) // 2)
            if pairs < 1:
                break
            new, bar = [changed], change.bar(tuning)
            if change.grown:
                new, novelty = _trial_pairs(center, changed, change, groups, pairs, context)
                bar *= max(1.0, tuning.fair_novelty / max(novelty, 1e-9)) ** 0.5
            if new:
                start = first + len(children)
                self._running.append(Trial(change, slice(start, start + len(new)), is_repeat, bar))
                children += new
        return children

    def tell(self, merits: Floats, usual: Usual, tuning: Tuning) -> Change | None:
        """The change to adopt, if any. The merits are differences from their median."""
        trials, adopted = self._running, None
        gains = np.array([_gain(trial, merits, usual) for trial in trials])
        self._promising = None
        self._spread = max(tuning.spread_fading * self._spread, float(np.median(np.abs(merits))))
        # Once a task is solved, the last digits of the fitness would justify any growth.
        if trials and gains.max() >= tuning.negligible_gain * self._spread:
            margins = gains / [trial.bar for trial in trials]
            best = int(gains.argmax())
            # Most changes are of no use, so the other trials show what chance alone gives.
            others = np.abs(np.delete(gains, best))
            chance = max(usual.gain, np.median(others)) if len(others) else np.inf
            if gains[best] > tuning.decisive_gain * chance:
                adopted = trials[best].change
            elif trials[0].is_repeat and margins[0] > usual.gain:
                adopted = trials[0].change
            elif margins.max() > usual.gain:
                self._promising = trials[margins.argmax()].change
        for trial, gain in zip(trials, gains, strict=True):
            is_harmless = trial.change.simplifies and gain >= -usual.gain * tuning.removal_loss
            if is_harmless and not (adopted or self._promising):
                adopted = trial.change
        self._idle = 0 if adopted else self._idle + 1
        return adopted


def _gain(trial: Trial, merits: Floats, usual: Usual) -> float:
    own = merits[trial.children]
    if not trial.change.grown:
        return float(own[0] - merits[0])
    # A pair also differs if one child is ruined. Its mean then falls, so subtract that fall.
    harm = max(0.0, usual.merit - own.mean())
    return float(np.sqrt(np.mean((own[::2] - own[1::2]) ** 2)) / 2 - harm)


def _trial_pairs(
    center: Model,
    changed: Model,
    change: Change,
    groups: Mapping[Name, Group],
    pairs: int,
    context: Context,
) -> tuple[list[Model], float]:
    """Mirrored pairs that vary only what the new head adds, and how much it adds."""
    assert change.grown is not None
    group = groups.get(name_of(change.grown))
    known = group.basis if group else context.whitener.basis(center, [])
    basis, cancelling = context.whitener.novel_basis(changed, change.grown, known)
    if basis.variances.sum() < context.tuning.least_novelty:
        return [], 0.0
    targets, children = changed[change.grown].shape[1], []
    for _ in range(min(pairs, 2 * len(basis.variances) * targets - 1)):
        amounts = context.step * unit_draw(basis.variances, targets, context.rng)
        for signed in (amounts, -amounts):
            parent = center.with_weights(center.weights.copy())
            shift(parent, known, cancelling.T @ signed)
            shift(child := change.apply(parent), basis, signed)
            children.append(child)
    is_dense = name_of(change.grown) == DENSE
    return children, basis.variances.sum() / max(known.variances.sum(), 1.0) if is_dense else 1.0

"""An evolution strategy for genomes with a design, which evolves their weights and the design.

Each generation is one network, the *center*, and its children. Most children come in mirrored
pairs, center ± step × direction (Brockhoff and others, 2010), and the center moves toward the
better child of each pair. A few children are *trials* of a change to the design.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.settings import Settings
from neat_k2.encoding.variation.changes import Change, Context
from neat_k2.encoding.variation.directions import Whitener
from neat_k2.encoding.variation.groups import DENSE, RELATIONS, Group, Name, groups_of
from neat_k2.encoding.variation.trials import Trials, Usual
from neat_k2.encoding.variation.tuning import Tuning

CENTER = 0  # its place among the children
OUTER = (DENSE, RELATIONS)  # the groups that feed the outputs


@dataclass
class Pace:
    """The step of one group of weights, and where that group has been heading."""

    step: float
    trail: Floats | None = None  # the sum of its moves, in which older ones fade


class Pairs(NamedTuple):
    """A group's children: plus and minus each direction in turn, from child number `first`."""

    name: Name
    first: int
    directions: Floats
    dimensions: float
    follows_trail: bool  # whether the first direction is the trail


class Climber:
    """Call `ask` for children, and `tell` with how fit they were."""

    def __init__(self, center: Model, step: float) -> None:
        self.center, self._first_step = center, step
        self._paces: dict[Name, Pace] = {}
        self._pairs: list[Pairs] = []
        self._asked = 0
        self._trials = Trials()
        self._greatest_step = step

    @property
    def step(self) -> float:
        """The step of the weights to the outputs."""
        steps = [self._paces[name].step for name in OUTER if name in self._paces]
        return max(steps, default=self._first_step)

    def ask(self, count: int, whitener: Whitener, rng: np.random.Generator) -> list[Model]:
        """So many children, the center first."""
        center, settings, tuning = self.center, whitener.settings, whitener.tuning
        # Search the inputs' strongest patterns first, and weaker ones as the evidence grows.
        whitener = whitener._replace(
            breadth=tuning.first_breadth + self._asked / 2 / tuning.pairs_a_weight
        )
        self._asked += count
        groups = groups_of(center, whitener)
        self._paces = {
            name: self._paces.get(name) or Pace(self.step if name in OUTER else tuning.inner_step)
            for name in groups
        }
        context = Context(settings, tuning, whitener, rng, self.step)
        children = [center, *self._trials.ask(center, groups, count, context, first=1)]

        sizes = self._allot((count - len(children)) // 2, groups, tuning, rng)
        self._pairs = []
        for group, size in zip(groups.values(), sizes, strict=True):
            if size:
                self._pairs.append(pairs := self._draw(group, size, len(children), context))
                moves = [sign * direction for direction in pairs.directions for sign in (1, -1)]
                children += [center.with_weights(center.weights + move) for move in moves]
        self._greatest_step = self._step_limit(whitener)
        children += [center] * (count - len(children))
        return [
            child.within(settings, center if child.design is center.design else None)
            for child in children
        ]

    def tell(self, merits: Floats, settings: Settings, tuning: Tuning) -> Floats:
        """Move the center. Returns each child's share in the new one."""
        center, shares = self.center, np.zeros(len(merits))
        # Only differences count, and a huge penalty must not overflow when it is squared.
        merits = np.clip(merits - np.median(merits), -1e100, 1e100)
        weights, step = center.weights.copy(), self.step
        usual = Usual(0.0, merits[CENTER])
        for name, first, directions, dimensions, follows_trail in self._pairs:
            pace = self._paces[name]
            plus = first + 2 * np.arange(len(directions))
            gains = (merits[plus] - merits[plus + 1]) / 2
            growth = 1.0
            if follows_trail:
                # Two-point adaptation (Hansen, 2008): grow while going on beats going back.
                growth = tuning.step_growth if gains[0] >= 0 else tuning.step_decay
                plus, gains, directions = plus[1:], gains[1:], directions[1:]
            if name in OUTER:
                gain = float(np.sqrt(np.mean(gains**2))) * step / pace.step
                if gain >= usual.gain:
                    usual = Usual(gain, float(np.mean(merits[plus] + merits[plus + 1])) / 2)
            if gains.any():
                # Each of n pairs pulls by its signed rank r, so that no outlier decides. Ours:
                # move = move_size × Σ r × direction / √(Σ r² × (1 + n / dimensions))
                ranks = np.sign(gains) * (1 + np.abs(gains).argsort().argsort())
                length = np.sqrt((ranks**2).sum() * (1 + len(gains) / dimensions))
                pulls = tuning.move_size * ranks / length
                move = pulls @ directions
                pace.trail = move if pace.trail is None else tuning.trail_memory * pace.trail + move
                weights += move
                moved = np.count_nonzero(move) / len(move)
                shares[plus + (pulls < 0)] = moved * np.abs(pulls) / max(1.0, np.abs(pulls).sum())
            else:
                growth = tuning.step_growth  # nothing changed, so look further
            greatest = self._greatest_step if name in OUTER else tuning.greatest_inner_step
            grown = pace.step * growth**settings.step_adaptation
            pace.step = min(max(grown, tuning.least_center_step), greatest)
        self.center = center.with_weights(weights).within(settings, center)
        shares[CENTER] = max(0.0, 1 - shares.sum())

        if change := self._trials.tell(merits, usual, tuning):
            self._adopt(change)
        total: Floats = shares / shares.sum()
        return total

    def _adopt(self, change: Change) -> None:
        self.center = change.apply(self.center)
        for name, pace in self._paces.items():
            pace.trail = None
            if change.grown and name in OUTER:  # there is something new to learn
                pace.step = max(pace.step, math.sqrt(pace.step * self._first_step))

    def _allot(
        self, pairs: int, groups: dict[Name, Group], tuning: Tuning, rng: np.random.Generator
    ) -> list[int]:
        """Each group's number of pairs. Inner groups take turns, so that one gets enough."""
        claims: dict[Name, float] = {n: groups[n].dimensions for n in OUTER if n in groups}
        if inner := [name for name in groups if name not in OUTER]:
            name = inner[int(rng.integers(len(inner)))]
            # A step that has collapsed shows that moving these weights does not pay.
            chance = self._paces[name].step / tuning.inner_step / tuning.collapsed_step
            if rng.random() < max(chance, tuning.least_claim):
                wanted = tuning.inner_claim * sum(groups[each].dimensions for each in inner)
                most = tuning.greatest_inner_claim * sum(claims.values()) + tuning.few_weights
                claims[name] = min(wanted, most)
        least = tuning.least_claim * sum(claims.values())
        totals = np.cumsum([max(claims[name], least) if name in claims else 0.0 for name in groups])
        ends = (totals / totals[-1] * pairs + rng.random()).astype(int)
        sizes: list[int] = np.diff(ends, prepend=0).tolist()
        return sizes

    def _draw(self, group: Group, size: int, first: int, context: Context) -> Pairs:
        pace, rng, reach = self._paces[group.name], context.rng, context.tuning.trail_reach
        trail = [reach * pace.trail] if pace.trail is not None and size > 1 else []
        drawn = [pace.step * group.draw(self.center, rng) for _ in range(size - len(trail))]
        return Pairs(group.name, first, np.array(trail + drawn), group.dimensions, bool(trail))

    def _step_limit(self, whitener: Whitener) -> float:
        """The greatest step. Where luck hides every gain, it would grow until outputs saturate."""
        center, tuning = self.center, whitener.tuning
        limit = tuning.greatest_center_step * whitener.settings.weight.mutate_power
        if whitener.sample:
            for head in center.design.heads:
                sums = whitener.sample.features(center, head, tuning.spread_cases) @ center[head]
                limit = max(limit, tuning.greatest_relative_step * float(sums.std(axis=0).mean()))
        return limit

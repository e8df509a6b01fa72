"""Blueprints: the cells that many founders have in common, before each draws its own weights.

With many pins, one weight covers a *patch* of neighbouring ones. It is then a link to a *chain* of
nodes, which tells the patch's pins apart and which all the patches reuse.
"""

from __future__ import annotations

import enum
import itertools
import math

import numpy as np

from neat_k2.encoding.genes import NO_CHILD, Ints
from neat_k2.encoding.layout import Substrate
from neat_k2.encoding.tree import Tree
from neat_k2.encoding.variation.sites import CODE, SOURCE_LEVEL, TARGET_LEVEL

_NAME_SPAN = 1000


class Role(enum.IntEnum):
    """How a founder fills a cell."""

    SCAFFOLD = 0  # a link that only leads to others: weight 1
    WEIGHT = 1
    BIAS = 2
    TAIL = 3  # a cell of a chain that many links reuse


class Draft(Tree):
    """A blueprint in the making. A cell holds its child, its role and a scale.

    The scale keeps a neuron's sum in its working range.
    """

    def __init__(self, substrate: Substrate) -> None:
        super().__init__(substrate, link=(Role.SCAFFOLD, 1.0))

    def join(
        self, sources: Ints, targets: Ints, level: int, role: Role, scale: float, name: int = 0
    ) -> None:
        """Give a weight to each pair of cells of `level` that hold these sources and targets.

        Chains of different `name` get different ids, so that crossover does not mix them.
        """
        if not len(sources) or not len(targets):
            return
        depth = max(int(sources[0, SOURCE_LEVEL]), int(targets[0, TARGET_LEVEL]))
        level = min(max(level, int(sources[0, SOURCE_LEVEL]) if role == Role.BIAS else 1), depth)
        tail = NO_CHILD
        if role != Role.BIAS:
            tail = self._chain(sources[:, CODE], targets[:, CODE], level + 1, depth, name)
        shift = self.substrate.shift(level)
        ends = [np.unique(sites[:, CODE] >> shift).tolist() for sites in (sources, targets)]
        for source, target in itertools.product(*ends):
            self.place(source, target, level, (tail, role, scale))

    def _chain(self, sources: Ints, targets: Ints, top: int, bottom: int, name: int) -> int:
        k, child = self.substrate.k, NO_CHILD
        for level in range(bottom, top - 1, -1):
            node = self.unused_id(_NAME_SPAN * (name + 1) + level)
            shift = self.substrate.shift(level)
            rows, columns = (np.unique(c >> shift & k - 1).tolist() for c in (sources, targets))
            role = Role.TAIL if len(rows) * len(columns) > 1 else Role.SCAFFOLD
            for row, column in itertools.product(rows, columns):
                element = row * k + column
                self.cells[node, element] = (child, role, 1 / math.sqrt(len(rows)))
            child = node
        return child

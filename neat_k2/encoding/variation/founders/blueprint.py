"""Blueprints: the fixed structure of a kind of founder, from which each draws its own weights."""

from __future__ import annotations

import enum
import itertools
import math
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.genes import CHILD, FIRST_ROOT, NO_CHILD, NODE, Floats, Ints, child_id
from neat_k2.encoding.layout import Substrate
from neat_k2.encoding.variation.sites import CODE, SOURCE_LEVEL, TARGET_LEVEL

_NAME_SPAN = 1000


class Role(enum.IntEnum):
    """How a founder fills a cell."""

    SCAFFOLD = 0  # a link that only leads to others: weight 1
    WEIGHT = 1
    BIAS = 2
    TAIL = 3  # a cell of a chain that many links reuse


class Blueprint(NamedTuple):
    """Sorted cells as (node, element, child), with how to fill each.

    A cell's scale keeps a neuron's sum in its working range.
    """

    cells: Ints
    roles: Ints
    scales: Floats


class Draft:
    """A blueprint in the making."""

    def __init__(self, substrate: Substrate) -> None:
        self._substrate = substrate
        self._cells: dict[tuple[int, int], tuple[int, Role, float]] = {}
        self._ids = {FIRST_ROOT}

    def join(
        self, sources: Ints, targets: Ints, level: int, role: Role, scale: float, name: int = 0
    ) -> None:
        """Give each pair of cells at `level` a weight; one reused chain tells sites apart below.

        Chains of different `name` get different ids, so that crossover does not mix them.
        """
        if not len(sources) or not len(targets):
            return
        depth = max(int(sources[0, SOURCE_LEVEL]), int(targets[0, TARGET_LEVEL]))
        level = min(max(level, int(sources[0, SOURCE_LEVEL]) if role == Role.BIAS else 1), depth)
        tail = NO_CHILD
        if role != Role.BIAS:
            tail = self._chain(sources[:, CODE], targets[:, CODE], level + 1, depth, name)
        shift = self._substrate.shift(level)
        ends = [np.unique(sites[:, CODE] >> shift).tolist() for sites in (sources, targets)]
        for source, target in itertools.product(*ends):
            self._place(source, target, level, (tail, role, scale))

    def finish(self) -> Blueprint:
        """The blueprint, without nodes that nothing came to link to."""
        rows = [(*cell, *self._cells[cell]) for cell in sorted(self._cells)]
        table = reachable(np.array(rows, float).reshape(-1, 5))
        whole = table.astype(np.int64)
        return Blueprint(whole[:, :3], whole[:, 3], table[:, 4])

    def _chain(self, sources: Ints, targets: Ints, top: int, bottom: int, name: int) -> int:
        k, child = self._substrate.k, NO_CHILD
        for level in range(bottom, top - 1, -1):
            node, shift = self._new_id(level, name), self._substrate.shift(level)
            rows, columns = (np.unique(c >> shift & k - 1).tolist() for c in (sources, targets))
            role = Role.TAIL if len(rows) * len(columns) > 1 else Role.SCAFFOLD
            for row, column in itertools.product(rows, columns):
                element = row * k + column
                self._cells[node, element] = (child, role, 1 / math.sqrt(len(rows)))
            child = node
        return child

    def _place(self, source: int, target: int, level: int, cell: tuple[int, Role, float]) -> None:
        k, bits, node = self._substrate.k, self._substrate.bits, FIRST_ROOT
        for shift in range((level - 1) * bits, 0, -bits):
            element = (source >> shift & k - 1) * k + (target >> shift & k - 1)
            if (node, element) not in self._cells:
                child = self._unused(child_id(FIRST_ROOT, node, element, k))
                self._cells[node, element] = (child, Role.SCAFFOLD, 1.0)
            node = self._cells[node, element][0]
            if node == NO_CHILD:
                return
        self._cells.setdefault((node, (source & k - 1) * k + (target & k - 1)), cell)

    def _new_id(self, number: int, name: int) -> int:
        return self._unused(_NAME_SPAN * (name + 1) + number)

    def _unused(self, node: int) -> int:
        while node in self._ids:
            node += 1
        self._ids.add(node)
        return node


def reachable(table: Floats) -> Floats:
    """A founder's rows, without the nodes that its root does not lead to."""
    while not (kept := np.isin(table[:, NODE], np.append(table[:, CHILD], FIRST_ROOT))).all():
        table = table[kept]
    return table

"""Build a gene table by putting weights between cells of the substrate."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import FIRST_ROOT, NO_CHILD, Floats, child_id
from neat_k2.encoding.layout import Substrate

Contents = tuple[int, float, float]  # a cell's child, and two numbers such as a weight and a step


class Tree:
    """Genes in the making. `link` has the two numbers for a link that only leads to other cells."""

    def __init__(self, substrate: Substrate, link: tuple[float, float]) -> None:
        self.substrate, self._link = substrate, link
        self.cells: dict[tuple[int, int], Contents] = {}  # by node and element
        self._ids = {FIRST_ROOT}

    def place(self, source: int, target: int, level: int, contents: Contents) -> None:
        """Fill the entry between two cells of `level`, and add the links that lead down to it."""
        k, bits, node = self.substrate.k, self.substrate.bits, FIRST_ROOT
        for shift in range((level - 1) * bits, 0, -bits):
            element = (source >> shift & k - 1) * k + (target >> shift & k - 1)
            if (node, element) not in self.cells:
                child = self.unused_id(child_id(FIRST_ROOT, node, element, k))
                self.cells[node, element] = (child, *self._link)
            node = self.cells[node, element][0]
            if node == NO_CHILD:  # a constant already covers this pair
                return
        self.cells.setdefault((node, (source & k - 1) * k + (target & k - 1)), contents)

    def unused_id(self, node: int) -> int:
        """Take the first free id from this one on."""
        while node in self._ids:
            node += 1
        self._ids.add(node)
        return node

    def rows(self) -> Floats:
        """A row for each cell, in order: its node, its element and its contents."""
        rows = [(*cell, *self.cells[cell]) for cell in sorted(self.cells)]
        return np.array(rows, float).reshape(-1, 5)

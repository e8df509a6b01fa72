"""Recombination as in evolution strategies, for many children at once.

A child has the genes of one parent, its *lead*. Other parents only offer values for those genes.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.genes import CHILD, ELEMENT, MAX_NODE_ID, NODE, STEP, WEIGHT, Floats, Ints

NOBODY = -1


class Mixture(NamedTuple):
    """What goes into each gene of some children, whose genes follow one another in the columns."""

    children: Ints
    """The child that each column belongs to."""
    sources: Ints
    """Genes of the pool. The first row is the lead's, and stands in for a parent that lacks one."""
    portions: Floats
    """How much each source counts; a column sums to 1."""

    def discrete(self, rng: np.random.Generator) -> Mixture:
        """Each gene whole from one of its sources, drawn evenly."""
        tickets = np.where(self.portions > 0, rng.random(self.portions.shape), -1.0)
        chosen = self.sources[tickets.argmax(axis=0), np.arange(len(self.children))]
        portions = np.zeros((2, len(chosen)))
        portions[1] = 1.0
        return Mixture(self.children, np.stack((self.sources[0], chosen)), portions)

    def explaining(self, values: Floats, found: Floats) -> Mixture:
        """The portions of two parents that give the values `found` in children already crossed."""
        own, other = values[self.sources]
        part = np.divide(found - own, other - own, out=self.portions[1].copy(), where=other != own)
        part = np.clip(np.nan_to_num(part), 0.0, 1.0)
        return self._replace(portions=np.stack((1 - part, part)))

    def heaviest(self) -> Ints:
        """The source that counts most in each gene; of equals, the lead."""
        sources: Ints = self.sources[self.portions.argmax(axis=0), np.arange(len(self.children))]
        return sources

    def mix(self, values: Floats) -> Floats:
        """The weighted mean of the sources' values, exact where they agree."""
        base = values[self.heaviest()]
        mixed: Floats = base + (self.portions * (values[self.sources] - base)).sum(axis=0)
        return mixed

    def mix_steps(self, steps: Floats) -> Floats:
        """The geometric mean, since an ordinary one would make log-normal step sizes creep up."""
        base, offered = steps[self.heaviest()], steps[self.sources]
        ratios = np.divide(offered, base, out=np.ones(offered.shape), where=base > 0)
        mixed: Floats = base * (ratios**self.portions).prod(axis=0)
        return mixed


class GenePool:
    """The genes of all parents in one row. Genes with the same name match."""

    def __init__(self, names: Ints, lengths: Sequence[int]) -> None:
        self.lengths = np.array(lengths, np.int64)
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._owners = np.repeat(np.arange(len(lengths)), self.lengths)
        distinct, self._names = np.unique(names, return_inverse=True)
        # The last row is NOBODY's.
        self._find = np.full((len(lengths) + 1, len(distinct)), NOBODY, np.int32)
        self._find[self._owners, self._names] = np.arange(len(names))

    def sexual(self, parents: Ints) -> Mixture:
        """Average each row of parents, which starts with the lead and may end in NOBODY."""
        children, own = self._genes_of(parents[:, 0])
        return self._even(children, own, parents[children, 1:].T)

    def panmictic(
        self, leads: Ints, firsts: Ints, sizes: Ints, rng: np.random.Generator
    ) -> Mixture:
        """Average each of a lead's genes with a mate of its own, drawn from the lead's group.

        That group is the `sizes` parents that start at `firsts`.
        """
        children, own = self._genes_of(leads)
        first, size = firsts[children], sizes[children]
        ahead = rng.integers(1, np.maximum(size, 2))
        mates: Ints = first + np.remainder(leads[children] - first + ahead, size, dtype=np.int64)
        return self._even(children, own, mates[None])

    def shares(self, mixture: Mixture, leads: Ints, keys: Ints) -> list[dict[int, float]]:
        """For each child, the part of its genes that each parent gave, by key and lead first."""
        size = len(self.lengths)
        places = mixture.children * size + self._owners[mixture.sources]
        sums = np.bincount(places.ravel(), mixture.portions.ravel(), len(leads) * size)
        given = sums.reshape(len(leads), size) / np.maximum(self.lengths[leads], 1)[:, None]
        own = given[np.arange(len(leads)), leads] + (self.lengths[leads] == 0)
        # The lead is a parent even if chance left it only the structure.
        shares = [{key: part} for key, part in zip(keys[leads].tolist(), own.tolist(), strict=True)]
        children, parents = np.nonzero(given)
        rows = children.tolist(), keys[parents].tolist(), given[children, parents].tolist()
        for child, key, part in zip(*rows, strict=True):
            shares[child][key] = part
        return shares

    def _genes_of(self, leads: Ints) -> tuple[Ints, Ints]:
        lengths = self.lengths[leads]
        children = np.repeat(np.arange(len(leads)), lengths)
        offsets = self._starts[leads] - np.cumsum(lengths) + lengths
        return children, np.arange(len(children)) + offsets[children]

    def _even(self, children: Ints, own: Ints, mates: Ints) -> Mixture:
        sources = np.vstack((own, self._find[mates, self._names[own]]))
        held = sources != NOBODY
        return Mixture(children, np.where(held, sources, own), held / held.sum(axis=0))


def cell_names(table: Floats, k: int) -> Ints:
    """Names for K2 rows: they match if they have the same node id, element and child."""
    cells = (table[:, NODE] * k * k + table[:, ELEMENT]).astype(np.int64)
    ranks: Ints = np.unique(cells, return_inverse=True)[1]
    return ranks * (MAX_NODE_ID + 2) + table[:, CHILD].astype(np.int64)


def mix_rows(table: Floats, mixture: Mixture) -> Floats:
    """The leads' K2 rows, with weights and step sizes mixed."""
    rows: Floats = table[mixture.sources[0]]
    rows[:, WEIGHT], rows[:, STEP] = (
        mixture.mix(table[:, WEIGHT]),
        mixture.mix_steps(table[:, STEP]),
    )
    return rows

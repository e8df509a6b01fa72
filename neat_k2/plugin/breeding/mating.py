"""Strategies that mix a few parents of one species, and then call the child's own `mutate`."""

from __future__ import annotations

import random
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from neat_k2.encoding.genes import Ints
from neat_k2.encoding.kinds import Config, is_k2_config
from neat_k2.plugin.breeding.mixing import NOBODY, Mixture
from neat_k2.plugin.breeding.parents import DirectParents, K2Parents, Parents
from neat_k2.plugin.breeding.strategy import Birth, Brood, Strategy

# Children are made in batches of about this many parents' genes, which stay in the cache.
BATCH_GENES = 50_000
Shares = list[dict[int, float]]


class Pools(NamedTuple):
    """For each child, where its species' parents start among all parents, and how many they are."""

    firsts: Ints
    sizes: Ints

    def draw(self, count: int, rng: Generator) -> Ints:
        """A row of parents for each child, fittest first. One may be drawn twice."""
        drawn = rng.integers(self.sizes[:, None], size=(len(self.sizes), count))
        return np.sort(self.firsts[:, None] + drawn)


class Mating(Strategy):
    """The child takes its structure from its first parent, the *lead*."""

    def breed(
        self, broods: Sequence[Brood], keys: Iterator[int], config: Config, rng: Generator
    ) -> Iterator[Birth]:
        broods = [brood for brood in broods if brood.children]
        if not broods:
            return
        genomes = [parent for brood in broods for parent in brood.parents]
        parents = (K2Parents if is_k2_config(config.genome_config) else DirectParents)(
            genomes, config
        )
        sizes = np.array([len(brood.parents) for brood in broods])
        counts = [brood.children for brood in broods]
        pools = Pools(np.repeat(sizes.cumsum() - sizes, counts), np.repeat(sizes, counts))
        chosen = self.choose(pools, config, rng)

        genes = fmean(parents.lengths) * chosen.shape[1]
        batch_size = max(1, int(BATCH_GENES / max(genes, len(genomes))))
        for start in range(0, len(chosen), batch_size):
            batch = slice(start, start + batch_size)
            children = [config.genome_type(next(keys)) for _ in chosen[batch]]
            own_pools = Pools(pools.firsts[batch], pools.sizes[batch])
            shares = self.combine(children, parents, chosen[batch], own_pools, rng)
            for child, parts in zip(children, shares, strict=True):
                child.mutate(config.genome_config)
                yield Birth(child, parts)

    @abstractmethod
    def choose(self, pools: Pools, config: Config, rng: Generator) -> Ints:
        """A row of parents for each child, the lead first."""

    @abstractmethod
    def combine(
        self, children: list[Any], parents: Parents, chosen: Ints, pools: Pools, rng: Generator
    ) -> Shares:
        """Give the children their genes, and return their parents' shares."""


class Crossover(Mating):
    """Two parents and the genome's own `configure_crossover`, as in NEAT."""

    def choose(self, pools: Pools, config: Config, rng: Generator) -> Ints:
        return pools.draw(2, rng)

    def combine(
        self, children: list[Any], parents: Parents, chosen: Ints, pools: Pools, rng: Generator
    ) -> Shares:
        return parents.cross(children, chosen)


class Sexual(Mating):
    """Each gene is mixed from all of `num_parents` parents that have it."""

    def choose(self, pools: Pools, config: Config, rng: Generator) -> Ints:
        wanted = config.reproduction_config.num_parents
        chosen = np.full((len(pools.sizes), min(wanted, pools.sizes.max())), NOBODY)
        for row, first, size in zip(chosen, *(each.tolist() for each in pools), strict=True):
            count = min(wanted, size)
            row[:count] = sorted(random.sample(range(first, first + size), count))
        return chosen

    def combine(
        self, children: list[Any], parents: Parents, chosen: Ints, pools: Pools, rng: Generator
    ) -> Shares:
        return _mix(children, parents, chosen[:, 0], parents.pool.sexual(chosen), rng)


class Panmictic(Mating):
    """Each of the lead's genes is mixed with a mate drawn for that gene alone."""

    def choose(self, pools: Pools, config: Config, rng: Generator) -> Ints:
        return pools.draw(1, rng)

    def combine(
        self, children: list[Any], parents: Parents, chosen: Ints, pools: Pools, rng: Generator
    ) -> Shares:
        leads = chosen[:, 0]
        return _mix(children, parents, leads, parents.pool.panmictic(leads, *pools, rng), rng)


def _mix(
    children: list[Any], parents: Parents, leads: Ints, mixture: Mixture, rng: Generator
) -> Shares:
    if parents.config.reproduction_config.mixing == "discrete":
        mixture = mixture.discrete(rng)
    parents.fill(children, [parents.genomes[lead] for lead in leads.tolist()], mixture)
    return parents.pool.shares(mixture, leads, np.array([each.key for each in parents.genomes]))

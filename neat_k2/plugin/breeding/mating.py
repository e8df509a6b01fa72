"""Choose parents and make their children, before mutation."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import neat
import numpy as np

from neat_k2.encoding.kinds import is_k2
from neat_k2.encoding.recombination import NOBODY
from neat_k2.plugin.breeding.parents import DirectParents, K2Parents

# Children are made in batches of about this many parents' genes, which stay in the cache.
BATCH_GENES = 50_000


class Brood(NamedTuple):
    """One species' breeding pool, best first, and its number of children."""

    parents: list[Any]
    children: int


def mate(
    broods: Sequence[Brood], keys: Iterator[int], config: neat.Config, settings: Any
) -> Iterator[tuple[Any, dict[int, float]]]:
    """Each brood's children, with the share that each parent has in them."""
    broods = [brood for brood in broods if brood.children]
    if not broods:
        return
    genomes = [parent for brood in broods for parent in brood.parents]
    parent_keys = np.array([genome.key for genome in genomes])
    parents = (K2Parents if is_k2(genomes[0]) else DirectParents)(genomes, config)
    # Checkpoints save the state of `random` only.
    rng = np.random.default_rng(random.getrandbits(63))

    pool_sizes = np.array([len(brood.parents) for brood in broods])
    counts = [brood.children for brood in broods]
    sizes, firsts = (np.repeat(x, counts) for x in (pool_sizes, pool_sizes.cumsum() - pool_sizes))
    chosen = _choose(firsts, sizes, settings, rng)

    genes = fmean(parents.lengths) * chosen.shape[1]
    batch_size = max(1, int(BATCH_GENES / max(genes, len(genomes))))
    for start in range(0, len(chosen), batch_size):
        batch = slice(start, start + batch_size)
        places = chosen[batch, 0]
        children = [config.genome_type(next(keys)) for _ in range(len(places))]
        if settings.recombination == "crossover":
            yield from zip(children, parents.cross(children, chosen[batch]), strict=True)
            continue
        pool = parents.pool
        if settings.recombination == "panmictic":
            recipe = pool.panmictic(places, firsts[batch], sizes[batch], rng)
        else:
            recipe = pool.sexual(chosen[batch])
        recipe = recipe.discrete(rng) if settings.mixing == "discrete" else recipe
        parents.fill(children, [genomes[place] for place in places.tolist()], recipe)
        yield from zip(children, pool.shares(recipe, places, parent_keys), strict=True)


def _choose(firsts: Any, sizes: Any, settings: Any, rng: np.random.Generator) -> Any:
    """A row of parents for each child, fittest first."""
    if settings.recombination != "sexual":
        count = 2 if settings.recombination == "crossover" else 1
        return np.sort(firsts[:, None] + rng.integers(sizes[:, None], size=(len(sizes), count)))
    chosen = np.full((len(sizes), min(settings.num_parents, sizes.max())), NOBODY)
    for row, first, size in zip(chosen, firsts.tolist(), sizes.tolist(), strict=True):
        count = min(settings.num_parents, size)
        row[:count] = sorted(random.sample(range(first, first + size), count))
    return chosen

"""A line of the founders' descendants, bred as in NEAT for as long as it keeps up.

A search about one center is slow where a few large weights are all that a task needs, or where the
first gains lead the wrong way. NEAT's bolder changes find such networks early. So both run at
first, and places go to whichever has more of the best genomes.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from neat_k2.encoding.kinds import Config
from neat_k2.plugin.breeding.guided.tuning import GuidedTuning
from neat_k2.plugin.breeding.guided.wiring import is_flat
from neat_k2.plugin.breeding.mating import Crossover
from neat_k2.plugin.breeding.strategy import Birth, Brood
from neat_k2.plugin.k2_genome import K2Genome


class Rivals:
    """The line's living genomes, and the fraction of the places that it gets."""

    def __init__(self, founders: Sequence[K2Genome], tuning: GuidedTuning) -> None:
        self._keys = {genome.key for genome in founders}
        self._tuning, self._fraction = tuning, tuning.first_rivals

    def breed(
        self,
        ranked: Sequence[K2Genome],
        places: int,
        keys: Iterator[int],
        config: Config,
        rng: Generator,
    ) -> list[Birth]:
        """The line's children, given the whole generation, best first. With none, it has ended."""
        members = [genome for genome in ranked if genome.key in self._keys]
        if 0 < len(members) < len(ranked):
            self._judge(ranked)
        count = round(self._fraction * places)
        if not members or count < 2 or self._fraction < self._tuning.least_rivals:
            self._keys = set()
            return []
        wanted = math.ceil(self._tuning.rival_parents * min(len(members), 2 * count))
        births = Crossover().breed(
            [Brood(members, members[: max(2, wanted)], count)], keys, config, rng
        )
        flat = [birth for birth in births if is_flat(birth.child)]
        self._keys = {genome.key for genome in [*members, *(birth.child for birth in flat)]}
        return flat

    def _judge(self, ranked: Sequence[K2Genome]) -> None:
        """Move the fraction towards what the line's ranks deserve, genome for genome."""
        tuning, size = self._tuning, len(ranked)
        is_rival = np.array([genome.key in self._keys for genome in ranked])
        top = max(2.0, tuning.judged_top * size)
        credit = np.maximum(np.log((top + 1) / np.arange(1, size + 1)), 0)
        theirs, ours = credit[is_rival].mean(), credit[~is_rival].mean()
        deserved = tuning.most_rivals * (theirs / (theirs + ours)) ** 2  # a draw earns a quarter
        pace = 1 - math.exp(-tuning.rival_rate * math.sqrt(size / 100))
        self._fraction += pace * (deserved - self._fraction)

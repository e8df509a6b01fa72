"""The latest evaluations, to which the model of fitness is fitted."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.plugin.breeding.guided.wiring import Wiring, name_of
from neat_k2.plugin.breeding.vectors import weights_of
from neat_k2.plugin.k2_genome import K2Genome

# The model's cost is cubic in its points, so a larger generation gives it a random few.
MOST_POINTS = 600


class _Batch(NamedTuple):
    wiring: Wiring
    weights: Floats
    merits: Floats


class Archive:
    """Weights and merits, a generation at a time. A *merit* is a fitness, with higher as better."""

    def __init__(self) -> None:
        self._generations: deque[list[_Batch]] = deque()

    def add(self, genomes: Sequence[K2Genome], merits: Floats, usual: Wiring, size: int) -> None:
        """Take in a generation, mostly of the `usual` wiring, and keep about `size` evaluations."""
        groups = defaultdict(list)
        for place in np.argsort([genome.key for genome in genomes])[:MOST_POINTS]:
            groups[name_of(genomes[place])].append(place)
        self._generations.append(
            [
                _Batch(
                    usual if name == name_of(usual.model) else Wiring(genomes[places[0]]),
                    np.array([weights_of(genomes[place]) for place in places]),
                    merits[places],
                )
                for name, places in groups.items()
            ]
        )
        while len(self._generations) > max(1, size // len(genomes)):
            self._generations.popleft()

    def points(self, behave: Callable[[Wiring, Floats], Floats]) -> tuple[Floats, Floats, Ints]:
        """Each evaluation's behavior, merit and age in generations."""
        by_wiring = defaultdict(list)
        for age, batches in enumerate(reversed(self._generations)):
            for batch in batches:
                by_wiring[batch.wiring].append((age, batch))
        behaviors = [
            behave(wiring, np.vstack([batch.weights for _, batch in aged]))
            for wiring, aged in by_wiring.items()
        ]
        ordered = [each for aged in by_wiring.values() for each in aged]
        ages = np.repeat([age for age, _ in ordered], [len(batch.merits) for _, batch in ordered])
        return np.vstack(behaviors), np.concatenate([batch.merits for _, batch in ordered]), ages

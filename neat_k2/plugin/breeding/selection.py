"""NEAT's selection: which species go on, how large each becomes, and who may breed in it."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from neat_k2 import host
from neat_k2.encoding.kinds import Config
from neat_k2.measures.fitness import merit
from neat_k2.plugin.breeding.strategy import Brood

# Sums and differences of fitnesses this large are still finite.
HUGE = 1e290


class Selection:
    """Ranks one evaluated generation."""

    def __init__(self, reproduction: Any, config: Config, species_set: Any) -> None:
        self._reproduction, self._config, self._species_set = reproduction, config, species_set
        self._settings, self._sign = reproduction.reproduction_config, host.direction(config)
        self.genomes = [g for each in species_set.species.values() for g in each.members.values()]
        self._standing = {g.key: (merit(g.fitness, self._sign), g.key) for g in self.genomes}

    def select(
        self, generation: int, pop_size: int, spare_best: bool
    ) -> tuple[list[Any], list[Any], list[Brood]]:
        """The species that go on, their elites, and a brood for every species."""
        survivors = self._survivors(generation, pop_size, spare_best)
        elites, broods = [], []
        for each, size in zip(survivors, self._sizes(survivors, pop_size), strict=True):
            members = self._ranked(each)
            kept = members[: min(self._settings.elitism, size)]
            fit = members[: max(2, math.ceil(self._settings.survival_threshold * len(members)))]
            # NaN breeds only where nothing else can.
            parents = [g for g in fit if self._standing[g.key][0] > -math.inf] or fit
            elites += kept
            broods.append(Brood(members, parents, size - len(kept)))
        dying = [each for each in self._species_set.species.values() if each not in survivors]
        return survivors, elites, broods + [Brood(self._ranked(d), [], 0, True) for d in dying]

    @contextlib.contextmanager
    def finite_fitness(self) -> Iterator[None]:
        """For a while, replace NaN by the worst fitness and each infinity by the nearest.

        One NaN would otherwise stay in a species' fitness history, and no later fitness beats it.
        """
        sign, fitnesses = self._sign, [genome.fitness for genome in self.genomes]
        wild = [
            (g, f)
            for g, f in zip(self.genomes, fitnesses, strict=True)
            if not abs(float(f)) <= HUGE
        ]
        if wild:
            finite = [float(f) for f in fitnesses if math.isfinite(f)] or [-sign * HUGE]
            bounds = np.clip([min(finite), max(finite)], -HUGE, HUGE)
            for genome, fitness in wild:
                genome.fitness = float(np.clip(sign * merit(fitness, sign), *bounds))
        try:
            yield
        finally:
            for genome, fitness in wild:
                genome.fitness = fitness

    def _ranked(self, species: Any) -> list[Any]:
        return sorted(species.members.values(), key=lambda g: self._standing[g.key], reverse=True)

    def _best(self, species: Any) -> tuple[float, int]:
        return max(self._standing[key] for key in species.members)

    def _survivors(self, generation: int, pop_size: int, spare_best: bool) -> list[Any]:
        """The species that are not stagnant, or the best of them if not all can have a child."""
        reporters, survivors = self._reproduction.reporters, []
        judged = host.update_stagnation(
            self._reproduction.stagnation, self._species_set, generation, self._config
        )
        spared = max((each for _, each, _ in judged), key=self._best) if spare_best else None
        for key, each, stagnant in judged:
            if stagnant and each is not spared:
                reporters.species_stagnant(key, each)
            else:
                survivors.append(each)
        room = max(1, pop_size // max(self._settings.min_species_size, self._settings.elitism + 1))
        if len(survivors) > room:
            reporters.info(
                f"A population of {pop_size} has room for {room} of its {len(survivors)} species, "
                "so the least fit die out. A higher compatibility_threshold makes fewer."
            )
            survivors.sort(key=self._best)
        return survivors[-room:]

    def _sizes(self, survivors: Sequence[Any], pop_size: int) -> list[int]:
        """Each species' next size, by NEAT's fitness sharing, adding up to `pop_size`."""
        if not survivors:
            return []
        merits = [[self._sign * g.fitness for g in each.members.values()] for each in survivors]
        worst, best = min(map(min, merits)), max(map(max, merits))
        adjusted = [max(0.0, fmean(each) - worst) / max(1.0, best - worst) for each in merits]
        for each, fitness in zip(survivors, adjusted, strict=True):
            each.adjusted_fitness = fitness
        self._reproduction.reporters.info(f"Average adjusted fitness: {fmean(adjusted):.3f}")

        least = min(max(self._settings.min_species_size, self._settings.elitism, 1), pop_size)
        wanted = self._reproduction.compute_spawn(adjusted, list(map(len, merits)), pop_size, least)
        extra = np.array(wanted) - least
        claims = np.cumsum(extra if extra.any() else extra + 1)
        # Rounding the running total hands out exactly the places that are left.
        places = claims * (pop_size - least * len(survivors)) // claims[-1]
        sizes: list[int] = (least + np.diff(places, prepend=0)).tolist()
        return sizes

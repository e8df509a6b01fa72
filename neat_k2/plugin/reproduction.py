"""NEAT's reproduction, with the recombination of evolution strategies."""

from __future__ import annotations

import contextlib
import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

import neat
import numpy as np
from neat.config import ConfigParameter, DefaultClassConfig

from neat_k2.errors import SettingError
from neat_k2.measures.fitness import HOST_MINIMISES, direction, merit
from neat_k2.plugin.breeding.mating import Brood, mate
from neat_k2.plugin.config.keys import K2_REPRODUCTION
from neat_k2.plugin.config.section import clean, defaults_of, refusal, texts_of
from neat_k2.plugin.config.values import as_text

REMEMBERED_GENERATIONS = 10
# Sums and differences of fitnesses this large are still finite.
HUGE = 1e290


class K2Reproduction(neat.DefaultReproduction):  # type: ignore[misc]
    """Breeds any kind of genome within species, with elitism and stagnation as in NEAT.

        [K2Reproduction]
        recombination = panmictic
        mixing        = average

    `ancestors` maps a genome's key to its parents' keys, and `shares` to `{parent: share}`. Both
    cover the genomes of the last ten generations; `neat_k2.record` keeps all of them.
    """

    @classmethod
    def parse_config(cls, param_dict: Mapping[str, str]) -> DefaultClassConfig:
        parameters = [
            ConfigParameter(name, type(key.default), key.default)
            for name, key in K2_REPRODUCTION.items()
        ]
        # Every key is given, since neat-python 1.1 refuses a missing one even if it has a default.
        texts = texts_of(defaults_of(K2_REPRODUCTION)) | dict(param_dict)
        for name, key in K2_REPRODUCTION.items():
            try:
                texts[name] = as_text(key.read(text := clean(texts[name])))
            except ValueError as error:
                raise SettingError(name, refusal(text, error)) from None
        return DefaultClassConfig(texts, parameters, cls.__name__)

    def __init__(self, config: DefaultClassConfig, reporters: Any, stagnation: Any) -> None:
        super().__init__(config, reporters, stagnation)
        self.shares: dict[int, dict[int, float]] = {}
        self._departed: deque[list[int]] = deque()

    def create_new(self, genome_type: Any, genome_config: Any, num_genomes: int) -> dict[int, Any]:
        founders: dict[int, Any] = super().create_new(genome_type, genome_config, num_genomes)
        self.shares.update({key: {} for key in founders})
        return founders

    def reproduce(
        self, config: neat.Config, species: Any, pop_size: int, generation: int
    ) -> dict[int, Any]:
        """The next generation, or nothing if every species has stagnated."""
        config.genome_config.innovation_tracker = self.innovation_tracker
        self.innovation_tracker.reset_generation()
        settings, sign = self.reproduction_config, direction(config)
        old = {key: g for each in species.species.values() for key, g in each.members.items()}
        standing = {key: (merit(genome.fitness, sign), key) for key, genome in old.items()}

        population: dict[int, Any] = {}
        with _finite_fitness(list(old.values()), sign):
            survivors = self._survivors(config, species, generation, standing, pop_size)
            broods = []
            for each, size in zip(survivors, self._sizes(survivors, pop_size, sign), strict=True):
                ranked = sorted(each.members, key=standing.__getitem__, reverse=True)
                elites = ranked[: min(settings.elitism, size)]
                population.update({key: old[key] for key in elites})
                fit = max(2, math.ceil(settings.survival_threshold * len(ranked)))
                # NaN breeds only where nothing else can.
                usable = [key for key in ranked[:fit] if standing[key][0] > -math.inf]
                broods.append(
                    Brood([old[key] for key in usable or ranked[:fit]], size - len(elites))
                )
            for child, shares in mate(broods, self.genome_indexer, config, settings):
                child.mutate(config.genome_config)
                population[child.key] = child
                self.ancestors[child.key], self.shares[child.key] = tuple(shares), shares
        species.species = {each.key: each for each in survivors}
        self._forget([key for key in old if key not in population])
        return population

    def _survivors(
        self,
        config: neat.Config,
        species: Any,
        generation: int,
        standing: Mapping[int, tuple[float, int]],
        pop_size: int,
    ) -> list[Any]:
        """The species that are not stagnant, or the best of them if not all can have a child."""
        survivors = []
        arguments = (species, generation, config) if HOST_MINIMISES else (species, generation)
        for key, each, stagnant in self.stagnation.update(*arguments):
            if stagnant:
                self.reporters.species_stagnant(key, each)
            else:
                survivors.append(each)
        settings = self.reproduction_config
        room = max(1, pop_size // max(settings.min_species_size, settings.elitism + 1))
        if len(survivors) > room:
            self.reporters.info(
                f"A population of {pop_size} has room for {room} of its {len(survivors)} species, "
                "so the least fit die out. A higher compatibility_threshold makes fewer."
            )
            survivors.sort(key=lambda each: max(standing[key] for key in each.members))
        return survivors[-room:]

    def _sizes(self, survivors: Sequence[Any], pop_size: int, sign: float) -> list[int]:
        """Each species' next size, by NEAT's fitness sharing, adding up to `pop_size`."""
        if not survivors:
            return []
        merits = [[sign * genome.fitness for genome in each.members.values()] for each in survivors]
        worst, best = min(map(min, merits)), max(map(max, merits))
        adjusted = [max(0.0, fmean(each) - worst) / max(1.0, best - worst) for each in merits]
        for each, fitness in zip(survivors, adjusted, strict=True):
            each.adjusted_fitness = fitness
        self.reporters.info(f"Average adjusted fitness: {fmean(adjusted):.3f}")

        settings = self.reproduction_config
        least = min(max(settings.min_species_size, settings.elitism, 1), pop_size)
        wanted = self.compute_spawn(adjusted, list(map(len, merits)), pop_size, least)
        extra = np.array(wanted) - least
        claims = np.cumsum(extra if extra.any() else extra + 1)
        # Rounding the running total shares out exactly the places that are left.
        places = claims * (pop_size - least * len(survivors)) // claims[-1]
        sizes: list[int] = (least + np.diff(places, prepend=0)).tolist()
        return sizes

    def _forget(self, departed: list[int]) -> None:
        self._departed.append(departed)
        if len(self._departed) >= REMEMBERED_GENERATIONS:
            for key in self._departed.popleft():
                self.ancestors.pop(key, None)
                self.shares.pop(key, None)


@contextlib.contextmanager
def _finite_fitness(genomes: Sequence[Any], sign: float) -> Iterator[None]:
    """For a while, replace NaN by the worst fitness and each infinity by the nearest.

    One NaN would otherwise stay in a species' fitness history, and no later fitness beats it.
    """
    wild = [(genome, genome.fitness) for genome in genomes if not abs(genome.fitness) <= HUGE]
    if wild:
        finite = [genome.fitness for genome in genomes if math.isfinite(genome.fitness)]
        bounds = np.clip([min(finite), max(finite)] if finite else [-sign * HUGE] * 2, -HUGE, HUGE)
        for genome, fitness in wild:
            genome.fitness = float(np.clip(sign * merit(fitness, sign), *bounds))
    try:
        yield
    finally:
        for genome, fitness in wild:
            genome.fitness = fitness

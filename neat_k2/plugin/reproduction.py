"""NEAT's reproduction, with the recombination of evolution strategies."""

from __future__ import annotations

import random
from collections import deque
from collections.abc import Mapping, Sequence
from types import MappingProxyType, SimpleNamespace
from typing import Any, cast

import neat
import numpy as np
from neat.config import ConfigParameter, DefaultClassConfig

from neat_k2 import host
from neat_k2.encoding.kinds import Config, is_k2_config
from neat_k2.errors import SettingError
from neat_k2.network.input_log import listen
from neat_k2.plugin.best_genome import keep_best
from neat_k2.plugin.breeding import STRATEGIES
from neat_k2.plugin.breeding.selection import Selection
from neat_k2.plugin.breeding.strategy import LISTENERS, Strategy
from neat_k2.plugin.config.keys import K2_REPRODUCTION
from neat_k2.plugin.config.section import clean, defaults_of, refusal, texts_of
from neat_k2.plugin.config.values import as_text
from neat_k2.plugin.memory import remembered

REMEMBERED_GENERATIONS = 10


class K2Reproduction(neat.DefaultReproduction):  # type: ignore[misc]
    """Breeds any kind of genome within species, with elitism and stagnation as in NEAT.

        [K2Reproduction]
        recombination = panmictic
        mixing        = average

    `ancestors` maps a genome's key to its parents' keys, and `shares` to `{parent: share}`. Both
    cover the genomes of the last ten generations; `neat_k2.record` keeps all of them.
    """

    #: False for a population that starts from evolved genomes.
    starts_at_random = True
    _latest: Mapping[int, Any] = MappingProxyType({})  # the generation that was made last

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
        if is_k2_config(genome_config):
            config = cast(Config, SimpleNamespace(genome_config=genome_config))
            listen(config, list(founders.values())[-LISTENERS:])
        self._latest = founders
        return founders

    def reproduce(
        self, config: Config, species: Any, pop_size: int, generation: int
    ) -> dict[int, Any]:
        """The next generation, or nothing if every species has stagnated."""
        if self._was_cut_short(species):
            host.repair_species(config, self._latest, species, generation)
        host.start_innovations(self, config.genome_config)
        selection = Selection(self, config, species)
        keep_best(species, config, selection.genomes)
        strategy = _strategy_for(selection.genomes, config, species)
        strategy.from_founders = generation == 0 and self.starts_at_random
        with selection.finite_fitness():
            survivors, elites, broods = selection.select(generation, pop_size, strategy.restarts)
            population = {genome.key: genome for genome in elites}
            if any(brood.children for brood in broods):
                # Checkpoints save the state of `random` only.
                rng = np.random.default_rng(random.getrandbits(63))
                for child, shares in strategy.breed(broods, self.genome_indexer, config, rng):
                    population[child.key] = child
                    self.ancestors[child.key], self.shares[child.key] = tuple(shares), shares
        favorites(species)[:] = [] if strategy.favorite is None else [strategy.favorite]
        strategy.prepare(list(population.values()), config)
        species.species = {each.key: each for each in survivors}
        self._forget([genome.key for genome in selection.genomes if genome.key not in population])
        self._latest = population
        return population

    def _was_cut_short(self, species_set: Any) -> bool:
        """Whether Ctrl-C came between breeding the genomes just evaluated and speciating them."""
        latest, groups = self._latest, [each.members for each in species_set.species.values()]
        evaluated = bool(latest) and all(each.fitness is not None for each in latest.values())
        placed = set().union(*groups)
        # Species are filled one by one, so some may hold the new genomes and others the old.
        stale = bool(self._departed) and not placed.isdisjoint(self._departed[-1])
        whole = all(groups) and max(latest, default=None) in placed
        return evaluated and (not whole or (stale and not latest.keys() <= placed))

    def _forget(self, departed: list[int]) -> None:
        self._departed.append(departed)
        if len(self._departed) >= REMEMBERED_GENERATIONS:
            for key in self._departed.popleft():
                self.ancestors.pop(key, None)
                self.shares.pop(key, None)


def favorites(species_set: Any) -> list[int]:
    """The key of the child that breeding expects most of, if it names one."""
    return remembered(species_set, "favorites", list)


def _strategy_for(genomes: Sequence[Any], config: Config, species_set: Any) -> Strategy:
    """The run's strategy for these genomes, with all that it has learnt."""
    kinds = STRATEGIES[config.reproduction_config.recombination]
    kind = next(each for each in kinds if each.suits(genomes, config))
    return remembered(species_set, kind.__name__.lower(), kind)

"""Guided breeding, the default for K2 networks of up to about 50 inputs and outputs.

Each generation, a model of fitness is fitted to the latest evaluations. The *center*, which is the
weighted mean of the best genomes, climbs that model, and the children are drawn around it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from neat_k2 import host
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, is_k2
from neat_k2.network.input_log import listen, seen_inputs
from neat_k2.network.k2_program import genes_connect
from neat_k2.plugin.breeding.guided.builder import Builder, Center
from neat_k2.plugin.breeding.guided.inputs import Inputs
from neat_k2.plugin.breeding.guided.search import Occasion, Search
from neat_k2.plugin.breeding.guided.tuning import GuidedTuning
from neat_k2.plugin.breeding.guided.wiring import Wiring, is_flat, name_of
from neat_k2.plugin.breeding.mating import Crossover
from neat_k2.plugin.breeding.strategy import LISTENERS, Birth, Brood, Strategy
from neat_k2.plugin.breeding.vectors import has_plain_genomes, weights_of, with_weights
from neat_k2.plugin.k2_genome import K2Genome

MOST_WEIGHTS = 1500  # the algebra is cubic in their number


class Guided(Strategy):
    """All species are bred as one, by one `Search` at a time."""

    restarts = True
    tuning = GuidedTuning()

    def __init__(self) -> None:
        self._inputs: Inputs | None = None
        self._search: Search | None = None
        self._members: set[int] = set()  # the keys of the last generation that was bred
        self._own: set[int] = set()  # of those that this search bred
        self._just_founded = False

    @classmethod
    def suits(cls, genomes: Sequence[Any], config: Config) -> bool:
        if not (has_plain_genomes(config) and all(map(is_k2, genomes))):
            return False
        settings: Any = config.genome_config
        substrate, families = settings.substrate, settings.variation.settings
        return (
            substrate.pin_level == 1
            and substrate.num_inputs * substrate.num_outputs <= MOST_WEIGHTS
            and all(
                each.mutate_rate and each.mutate_power and each.min_value < 0 < each.max_value
                for each in (families.weight, families.bias)
            )
            and all(
                genome.genes.k == substrate.k
                and len(genome.genes.table) <= 2 * MOST_WEIGHTS
                and is_flat(genome)
                for genome in genomes
            )
        )

    def prepare(self, genomes: Sequence[Any], config: Config) -> None:
        self._members = {genome.key for genome in genomes}
        self._own &= self._members
        listen(config, genomes[-LISTENERS:])

    def breed(
        self, broods: Sequence[Brood], keys: Iterator[int], config: Config, rng: Generator
    ) -> Iterable[Birth]:
        settings: Any = config.genome_config
        sign = host.direction(config)
        members = [genome for brood in broods for genome in brood.members]
        members.sort(key=lambda genome: (sign * genome.fitness, genome.key), reverse=True)
        inputs = self._inputs = self._inputs or Inputs(settings.num_inputs)
        known = inputs.known
        if seen := seen_inputs(config):
            inputs.add(seen.rows)
        if not inputs.known and genes_connect(members[0].genes, settings.substrate):
            # The networks run where their inputs cannot be seen, so there is no behavior to model.
            self._search = self.favorite = None
            return Crossover().breed(broods, keys, config, rng)

        tuning = self.tuning._replace(step=min(self.tuning.step, settings.weight_mutate_power))
        rows = inputs.sample(tuning.rows, not settings.feed_forward, rng)
        now = Occasion(Builder(settings, inputs, tuning), rows, tuning, rng)
        # Founders with no connections show no inputs, so what was founded on them had no scale.
        founding = self.from_founders or (self._just_founded and inputs.known > known)
        search, parents = self._advance(members, founding, config, now)
        self._search, self._just_founded = search, founding

        model = search.center.wiring.model
        model = config.genome_type.assemble(None, model.genes, model.activation, settings.substrate)
        weights, steps = search.children(sum(brood.children for brood in broods), now)
        children = [with_weights(model, next(keys), each, steps) for each in weights]
        self._own.update(child.key for child in children)
        self.favorite = children[0].key
        shares = dict(zip((p.key for p in parents), _shares(len(parents)).tolist(), strict=True))
        return [Birth(child, dict(shares)) for child in children]

    def _advance(
        self, members: list[K2Genome], founding: bool, config: Config, now: Occasion
    ) -> tuple[Search, list[K2Genome]]:
        """The search after this generation, given best first, and the parents of its center."""
        search, tuning, best = self._search, now.tuning, members[0]
        if founding:
            return self._found(members, config, now, learn=True)
        name = search and name_of(search.center.wiring.model)
        own = [genome for genome in members if genome.key in self._own and name_of(genome) == name]
        if not (search and own and best.key in self._members):  # a migrant, or a restored run
            center = Center(Wiring(best), weights_of(best))
            search = self._start(now.builder.adopt(center, 0.0, now.rng), now)
            return search, [best]

        merits, parents = _merits(own, config), _parents(own, config, tuning)
        search.recombine(np.array([weights_of(each) for each in parents]), _shares(len(parents)))
        distance = search.learn(own, merits, now)
        adaptation: float = config.genome_config.step_adaptation  # type: ignore[attr-defined]
        search.adapt(distance, tuning.step_rate * min(adaptation, 2), now)
        search.note_progress(merits, tuning)
        patience = max(
            math.ceil(tuning.patience / len(members)),
            getattr(config.stagnation_config, "max_stagnation", 0),
        )
        if search.waited == patience:
            search.shake(now)
        elif search.waited >= 3 * patience and search.is_sure(tuning):
            return self._found(members, config, now, learn=False)
        elif (
            not search.waited
            and search.is_sure(tuning)
            and now.rng.random() * tuning.growth_evaluations < len(members)
        ):
            search.center = now.builder.grow(search.center, 1, search.step, now.rng)
        return search, parents

    def _found(
        self, members: list[K2Genome], config: Config, now: Occasion, learn: bool
    ) -> tuple[Search, list[K2Genome]]:
        parents = _parents(members, config, now.tuning)
        search = self._start(now.builder.found(parents, _shares(len(parents)), now.rng), now)
        if learn:
            search.learn(members, _merits(members, config), now)
            search.adapt(math.nan, 0.0, now)
        return search, parents

    def _start(self, center: Center, now: Occasion) -> Search:
        self._own = set()
        return Search(center, center.wiring.size(center.weights, now.rows), now.tuning)


def _merits(genomes: Sequence[Any], config: Config) -> Floats:
    return np.array([host.direction(config) * genome.fitness for genome in genomes], float)


def _parents(ranked: list[K2Genome], config: Config, tuning: GuidedTuning) -> list[K2Genome]:
    wanted = math.ceil(config.reproduction_config.survival_threshold * len(ranked))
    return ranked[: min(max(wanted, 2), tuning.most_parents)]


def _shares(count: int) -> Floats:
    """Shares that fall with the log of the rank, as in CMA-ES (Hansen 2016)."""
    shares: Floats = np.log((count + 1) / np.arange(1, count + 1))
    shares /= shares.sum()
    return shares

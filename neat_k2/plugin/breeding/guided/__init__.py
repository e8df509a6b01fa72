"""Guided breeding, the default for K2 networks of up to about 50 inputs and outputs.

Each generation, a model of fitness is fitted to the latest evaluations. The *center*, which is the
weighted mean of the best genomes, climbs that model, and the children are drawn around it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.random import Generator

from neat_k2 import host
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome, is_k2
from neat_k2.network.input_log import listen, seen_inputs
from neat_k2.plugin.breeding.guided.builder import Builder, FlatNetwork
from neat_k2.plugin.breeding.guided.inputs import Inputs
from neat_k2.plugin.breeding.guided.progress import Repeats
from neat_k2.plugin.breeding.guided.rivals import Rivals
from neat_k2.plugin.breeding.guided.search import Occasion, Search
from neat_k2.plugin.breeding.guided.tuning import GuidedTuning
from neat_k2.plugin.breeding.guided.wiring import Wiring, is_flat, name_of
from neat_k2.plugin.breeding.strategy import LISTENERS, Birth, Brood, Strategy
from neat_k2.plugin.breeding.vectors import has_plain_genomes, weights_of, with_weights
from neat_k2.plugin.config.k2 import K2GenomeConfig
from neat_k2.plugin.k2_genome import K2Genome, settings_of

MOST_WEIGHTS = 1500  # the algebra is cubic in their number


class Guided(Strategy):
    """All species are bred as one, by one `Search` at a time and, at first, its `Rivals`."""

    restarts = True
    tuning = GuidedTuning()

    def __init__(self) -> None:
        self._inputs: Inputs | None = None
        self._search: Search | None = None
        self._rivals: Rivals | None = None
        self._own: set[int] = set()  # the keys of the members that this search bred
        self._just_founded = False
        self._luck = Repeats(self.tuning)

    @classmethod
    def suits(cls, genomes: Sequence[Genome], config: Config) -> bool:
        if not has_plain_genomes(config):
            return False
        settings = settings_of(config)
        substrate = settings.substrate
        return (
            substrate.pin_level == 1
            and substrate.num_inputs * substrate.num_outputs <= MOST_WEIGHTS
            and settings.variation.settings.has_free_weights
            and all(
                is_k2(genome)
                and genome.genes.k == substrate.k
                and len(genome.genes.table) <= 2 * MOST_WEIGHTS
                and is_flat(genome)
                for genome in genomes
            )
        )

    def prepare(self, genomes: Sequence[Genome], config: Config) -> None:
        super().prepare(genomes, config)
        self._own &= self.members
        listen(config, genomes[-LISTENERS:])

    def breed(
        self, broods: Sequence[Brood], keys: Iterator[int], config: Config, rng: Generator
    ) -> Iterable[Birth]:
        settings, sign = settings_of(config), host.direction(config)
        members = [genome for brood in broods for genome in brood.members]
        members.sort(key=lambda genome: (sign * genome.fitness, genome.key), reverse=True)
        inputs = self._inputs = self._inputs or Inputs(settings.num_inputs)
        known = inputs.known
        if seen := seen_inputs(config):
            inputs.add(seen.rows, self.tuning.fading)

        self._luck.note({genome.key: sign * genome.fitness for genome in members})
        tuning = _tuning_for(settings, self.tuning)
        rows = inputs.sample(tuning.rows, not settings.feed_forward, rng)
        now = Occasion(Builder(settings, inputs, tuning), rows, self._luck.matters, tuning, rng)
        # Founders with no connections show no inputs, so what was founded on them had no scale.
        founding = self.from_founders or (self._just_founded and inputs.known > known)
        search, shares = self._advance(members, founding, config, now)
        self._search, self._just_founded = search, founding

        model = search.center.wiring.model
        model = config.genome_type.assemble(None, model.genes, model.activation, settings.substrate)
        count = sum(brood.children for brood in broods)
        if self.from_founders:
            self._rivals = Rivals(members, tuning)
        mated = self._rivals.breed(members, count, keys, config, rng) if self._rivals else []
        has_room = count > 3 and count - len(mated) > 1  # the center itself needs a place
        tests_luck = has_room and self._luck.untested % tuning.luck_test_generations == 2
        weights, steps = search.children(count - tests_luck - len(mated), now)
        births = [Birth(with_weights(model, next(keys), w, steps), dict(shares)) for w in weights]
        self._own.update(birth.child.key for birth in births)
        self.favorite = births[0].child.key
        if tests_luck:
            best, key = members[0], next(keys)
            twin = type(best).assemble(key, best.genes, best.activation, settings.substrate)
            births.append(Birth(twin, {best.key: 1.0}))
            self._luck.last[key] = self._luck.last[best.key]
        return mated + births  # the last ones are listened to

    def _advance(
        self, members: list[K2Genome], founding: bool, config: Config, now: Occasion
    ) -> tuple[Search, dict[int, float]]:
        """The search after this generation, given best first, and its center's parents' shares."""
        search, best = self._search, members[0]
        if founding or (search and _is_spent(search, len(members), config, now)):
            self._own, parents = set(), _parents(members, config, now)
            search = Search(now.builder.found(parents, _shares(len(parents)), now.rng), now)
            if founding:
                search = _learn_from_founders(search, members, config, now)
            return search, _shares_by_key(parents, 1.0)
        name = search and name_of(search.center.wiring.model)
        own = [genome for genome in members if genome.key in self._own and name_of(genome) == name]
        if not (search and own and best.key in self.members):  # a migrant, or a restored run
            self._own, center = set(), FlatNetwork(Wiring(best), weights_of(best))
            return Search(now.builder.adopt(center, 0.0, now.rng), now), {best.key: 1.0}

        merits, parents = _merits(own, config), _parents(own, config, now)
        weights = np.array([weights_of(genome) for genome in own])
        centers = merits[[genome.key == self.favorite for genome in own]]
        rate = now.tuning.lucky_rate if now.lucky and len(centers) else 1.0
        push = now.tuning.lucky_slope * search.slope(weights, merits) if now.lucky else 0.0
        search.recombine(weights[: len(parents)], _shares(len(parents)), rate, push)
        search.learn(own, merits, centers[0] if len(centers) else None, now)
        search.progress.note(merits, now.tuning)
        _restructure(search, len(members), config, now)
        shares = _shares_by_key(parents, rate)
        if rate < 1 and self.favorite is not None:  # the last center gave the rest
            shares = {self.favorite: 1 - rate + shares.pop(self.favorite, 0.0), **shares}
        return search, shares


def _learn_from_founders(
    search: Search, founders: list[K2Genome], config: Config, now: Occasion
) -> Search:
    """This search, or one with hidden neurons if the founders show that they are needed."""
    larger = Search(now.builder.adopt(search.center, now.tuning.size_out, now.rng), now)
    for each in (search, larger):
        each.learn(founders, _merits(founders, config), None, now)
    return larger if larger.promise > search.promise + now.tuning.hidden_promise else search


def _restructure(search: Search, size: int, config: Config, now: Occasion) -> None:
    """Add neurons while that pays, and once more when the search stalls."""
    progress, tuning = search.progress, now.tuning
    is_late = now.lucky and progress.generations * size > tuning.hidden_latest
    wants_hidden = is_late or progress.waited * size >= tuning.hidden_wait
    if wants_hidden and now.builder.lacks_hidden(search.center.wiring):
        search.add_first_hidden(now)
    elif progress.waited == _patience(size, config, now):
        search.shake(now)
    elif progress.waited:
        if not now.lucky and progress.waited == math.ceil(tuning.growth_evaluations / size):
            search.add_neuron(now)
    elif search.sure and now.rng.random() * tuning.growth_evaluations < size:
        search.add_neuron(now)


def _is_spent(search: Search, size: int, config: Config, now: Occasion) -> bool:
    """Whether to start afresh. With luck, as in self-play, a search may gain without showing it."""
    return not now.lucky and search.progress.waited >= 2 * _patience(size, config, now)


def _patience(size: int, config: Config, now: Occasion) -> int:
    generations: int = getattr(config.stagnation_config, "max_stagnation", 0)
    return max(math.ceil(now.tuning.patience / size), generations)


def _tuning_for(settings: K2GenomeConfig, tuning: GuidedTuning) -> GuidedTuning:
    """The constants, with what the config says about steps and about recurrence."""
    if not settings.feed_forward:
        # The sampled rows are not one true sequence, so the model deserves less trust. And hidden
        # neurons wait longer, since each adds weights to and from every other.
        tuning = tuning._replace(
            sure_noise=0.0,
            hidden_promise=math.inf,
            hidden_wait=tuning.recurrent_wait,
            growth_evaluations=tuning.recurrent_wait,
        )
    rates = ("distance_rate", "success_rate")
    return tuning._replace(
        step=min(tuning.step, settings.weight_mutate_power),
        **{rate: getattr(tuning, rate) * settings.step_adaptation for rate in rates},
    )


def _merits(genomes: Sequence[K2Genome], config: Config) -> Floats:
    merits: Floats = host.direction(config) * np.array([each.fitness for each in genomes], float)
    return merits


def _parents(ranked: list[K2Genome], config: Config, now: Occasion) -> list[K2Genome]:
    wanted = math.ceil(config.reproduction_config.survival_threshold * len(ranked))
    return ranked[: min(max(wanted, 2), now.tuning.most_parents)]


def _shares_by_key(parents: Sequence[K2Genome], total: float) -> dict[int, float]:
    shares = (total * _shares(len(parents))).tolist()
    return {parent.key: share for parent, share in zip(parents, shares, strict=True)}


def _shares(count: int) -> Floats:
    """Shares that fall with the log of the rank, as in CMA-ES (Hansen 2016)."""
    shares: Floats = np.log((count + 1) / np.arange(1, count + 1))
    shares /= shares.sum()
    return shares

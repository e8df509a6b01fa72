"""Work out a generation's births and new species, remembering only the generation before."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

import neat

from neat_k2.history.shares import crossover_shares
from neat_k2.history.writer import Births
from neat_k2.measures.fitness import direction
from neat_k2.runs.run import Run


class Ancestry:
    """`recorded` tells which keys are in the file, for the rare genome from further back."""

    def __init__(
        self, population: neat.Population, recorded: Callable[[set[int]], set[int]]
    ) -> None:
        self._population = population
        self._recorded = recorded
        self._genomes: Mapping[int, Any] = {}
        self._merit: Mapping[int, float] = {}
        self._ranks: Mapping[int | None, int] = {}
        self._species: Mapping[int, int] = {}
        self._highest_key = -math.inf
        self._restored_parents: Mapping[int, Sequence[int]] = {}
        self._restored_shares: Mapping[int, Mapping[int, float]] = {}

    def births(self, population: Mapping[int, Any]) -> Births:
        """The members that are new. Parents from before recording began are left out."""
        parents, given = self._heredity([key for key in population if key not in self._genomes])
        named = set(chain(*parents.values(), *given.values()))
        strangers = named.union(parents) - self._genomes.keys()
        older = {key for key in strangers if key <= self._highest_key}
        returned = self._recorded(older) if older else set()
        unknown = strangers - returned
        # Noted before the step is written, in case a Ctrl-C comes between that and `remember`.
        self._highest_key = max(self._highest_key, *population)
        crossed = {k: each for k, each in parents.items() if k not in given} if given else parents
        found = crossover_shares(crossed, population, self._genomes, self._merit) | given
        born = {key: population[key] for key in parents if key not in returned}
        shares: list[Mapping[int, float]] = [found[key] for key in born]
        if not unknown.isdisjoint(named):
            shares = [_without(unknown, parts) for parts in shares]
        return Births(born, shares, list(map(self._main_parent, shares)))

    def species_parents(self, species: Mapping[int, Any], births: Births) -> dict[int, int | None]:
        """The species that each new one's founder, or else that founder's main parent, was in."""
        parents: dict[int, int | None] = {}
        if new := species.keys() - self._species.values():
            main_parents = dict(zip(births.genomes, births.main_parents, strict=True))
            for key in new:
                founder: Any = getattr(species[key].representative, "key", None)
                source = main_parents.get(founder, founder)
                parents[key] = None if source is None else self._species.get(source)
        return parents

    def remember(
        self, genomes: Mapping[int, Any], fitness: Mapping[int, float], species: Mapping[int, int]
    ) -> None:
        """Note the generation just recorded; `fitness` is best first."""
        self._genomes, self._species = dict(genomes), species
        sign = direction(self._population.config)
        self._merit = {key: sign * value for key, value in fitness.items()}
        self._ranks = dict(zip(fitness, range(len(fitness)), strict=True))

    def note_breeding(self) -> None:
        """Take the fitnesses that crossover saw, which a later reporter may have adjusted."""
        sign = direction(self._population.config)
        seen = {key: sign * g.fitness for key, g in self._genomes.items() if g.fitness is not None}
        self._merit = {**self._merit, **seen}

    def has_bred(self) -> bool:
        """Whether offspring have taken the place of the generation just recorded."""
        return bool(self._genomes and self._population.population.keys() - self._genomes.keys())

    def holds(self, genome: Any) -> bool:
        """Whether this very object is in the generation just recorded."""
        return self._genomes.get(genome.key) is genome

    def carry(self) -> dict[str, Any]:
        """What a checkpoint must hold: the parents of genomes bred but not yet recorded."""
        unrecorded = [key for key in self._population.population if key not in self._genomes]
        parents, shares = self._heredity(unrecorded)
        return {"parents": parents, "shares": shares, "highest_key": self._highest_key}

    def resume(self, carried: Mapping[str, Any], run: Run) -> None:
        """Take up from what `carry` gave, with `run` open at the same place."""
        self._restored_parents, self._restored_shares = carried["parents"], carried["shares"]
        self._highest_key = carried["highest_key"]
        infos = run.infos(run.members(run.generations[-1].generation))
        self.remember(
            run.genomes(infos),
            {key: info.fitness for key, info in infos.items()},
            {key: info.species for key, info in infos.items() if info.species is not None},
        )

    def _heredity(
        self, keys: Sequence[int]
    ) -> tuple[dict[int, Sequence[int]], dict[int, Mapping[int, float]]]:
        """The parents of each key, and the shares where the reproduction gives them."""
        reproduction = self._population.reproduction
        ancestors = getattr(reproduction, "ancestors", {})
        shares = getattr(reproduction, "shares", {})
        parents = {key: ancestors.get(key) or self._restored_parents.get(key, ()) for key in keys}
        if not shares and not self._restored_shares:
            return parents, {}
        given = {key: shares.get(key) or self._restored_shares.get(key) for key in keys}
        return parents, {key: parts for key, parts in given.items() if parts}

    def _main_parent(self, shares: Mapping[int, float]) -> int | None:
        """The parent with the greatest share; of equals, the fittest."""
        main, greatest, ranks = None, -math.inf, self._ranks
        for key, share in shares.items():
            if share > greatest or (
                share == greatest and ranks.get(key, math.inf) < ranks.get(main, math.inf)
            ):
                main, greatest = key, share
        return main


def _without(parents: set[int], shares: Mapping[int, float]) -> Mapping[int, float]:
    if parents.isdisjoint(shares):
        return shares
    kept = {key: share for key, share in shares.items() if key not in parents}
    total = sum(kept.values())
    return {key: share / total if total else 1 / len(kept) for key, share in kept.items()}

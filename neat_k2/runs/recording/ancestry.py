"""Work out a generation's births and new species, remembering only the generation before.

A key in the user's script usually names one genome, and the run file then uses it too. But a script
may bring in a genome from elsewhere (a migrant) under a key that has been used, or change an
elite's genes. Such a genome gets a *recorded key* of its own; `names` maps each key to that.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import chain
from typing import Any

import neat

from neat_k2.encoding.kinds import Genome
from neat_k2.history.rounds import Births
from neat_k2.history.shares import crossover_shares
from neat_k2.host import direction
from neat_k2.runs.run import Run
from neat_k2.runs.sameness import Imprint, imprint, same_genes

Shares = Mapping[int, float]


class Ancestry:
    """`open_run` opens what has been recorded, for the rare genome from further back."""

    def __init__(self, population: neat.Population, open_run: Callable[[], Run]) -> None:
        self._population = population
        self._open_run = open_run
        # The last generation, by the script's keys.
        self._genomes: Mapping[int, Genome] = {}
        self._objects: Mapping[int, Genome] = {}  # the script's own objects, even after a restore
        self._imprints: Mapping[int, Imprint] = {}
        self._merit: Mapping[int, float] = {}
        # The same, by recorded keys.
        self._ranks: Mapping[int, int] = {}
        self._species: Mapping[int, int] = {}
        self._bred: Mapping[int, Genome] = dict(population.population)  # before the script's edits
        self._renamed: dict[int, int] = {}  # the recorded keys that are not the script's
        self._highest_key = -math.inf
        # From a checkpoint, since neat-python forgets the parents when it restores one.
        self._restored_parents: Mapping[int, Sequence[int]] = {}
        self._restored_shares: Mapping[int, Shares] = {}

    def recorded_key(self, key: int) -> int:
        """The file's key for the latest genome that had this key in the script."""
        return self._renamed.get(key, key)

    def births(self, members: Mapping[int, Genome]) -> tuple[dict[int, int], Births]:
        """Each member's recorded key, and the new ones. Parents not on record are left out."""
        with ExitStack() as stack:
            run = cache(lambda: stack.enter_context(self._open_run()))
            names, born = self._identify(members, run)
            shares = self._shares(members, born, names)
            # `Population(start=)` puts parents in the same generation as their children.
            given = members.keys() & set(getattr(self._population, "started_from", ()))
            strangers = set(chain.from_iterable(shares)) - self._genomes.keys() - given
            older = {key for key in strangers if key <= self._highest_key}
            unknown = strangers - (run().known(older) if older else set())
        # Noted before the round is written, in case a Ctrl-C comes between that and `remember`.
        self._highest_key = max(self._highest_key, *members)
        if unknown:
            shares = [_without(unknown, parts) for parts in shares]
        if self._renamed:
            shares = [{self.recorded_key(k): part for k, part in each.items()} for each in shares]
        genomes = {names[key]: members[key] for key in born}
        return names, Births(genomes, shares, list(map(self._main_parent, shares)))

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
        self,
        members: Mapping[int, Genome],
        names: Mapping[int, int],
        fitness: Mapping[int, float],
        species: Mapping[int, int],
    ) -> None:
        """Note the generation just recorded. `fitness`, best first, and `species` go by `names`."""
        imprints = {key: imprint(genome) for key, genome in members.items()}
        sign = direction(self._population.config)
        self._merit = {key: sign * fitness[name] for key, name in names.items()}
        self._ranks, self._species = dict(zip(fitness, range(len(fitness)), strict=True)), species
        self._renamed |= {
            key: name for key, name in names.items() if name != self.recorded_key(key)
        }
        self._genomes = self._objects = dict(members)
        self._imprints = imprints

    def note_breeding(self) -> None:
        """Note the offspring, and the fitnesses that crossover saw: a reporter may adjust them."""
        sign = direction(self._population.config)
        seen = {key: sign * g.fitness for key, g in self._genomes.items() if g.fitness is not None}
        self._merit, self._bred = {**self._merit, **seen}, dict(self._population.population)

    def has_bred(self) -> bool:
        """Whether offspring have taken the place of the generation just recorded."""
        return bool(self._genomes and self._population.population.keys() - self._genomes.keys())

    def carry(self) -> dict[str, Any]:
        """What a checkpoint must hold: the parents of genomes bred but not yet recorded."""
        members = self._population.population
        unrecorded = [key for key in members if key not in self._genomes]
        parents, shares = self._heredity([key for key in unrecorded if not self._displaces(key)])
        return {
            "parents": parents,
            "shares": shares,
            "highest_key": self._highest_key,
            "renamed": dict(self._renamed),
        }

    def resume(self, carried: Mapping[str, Any], run: Run, converted: bool) -> None:
        """Take up from what `carry` gave, with `run` open at the same place."""
        self._restored_parents, self._restored_shares = carried["parents"], carried["shares"]
        self._highest_key, self._renamed = carried["highest_key"], dict(carried.get("renamed", {}))
        infos = run.infos(run.members(run.generations[-1].generation))
        own_keys = {name: key for key, name in self._renamed.items()}
        names = {own_keys.get(name, name): name for name in infos}
        stored, members = run.genomes(infos), self._population.population
        self.remember(
            {key: stored[name] for key, name in names.items()},
            names,
            {name: info.fitness for name, info in infos.items()},
            {name: info.species for name, info in infos.items() if info.species is not None},
        )
        self._objects = {key: members[key] for key in names if key in members}
        if converted:  # an elite then has new genes, but still counts as the same genome
            self._imprints = {key: imprint(genome) for key, genome in self._objects.items()}

    def _identify(
        self, members: Mapping[int, Genome], run: Callable[[], Run]
    ) -> tuple[dict[int, int], list[int]]:
        """Each member's recorded key, and the members that the file does not hold yet."""
        names, doubtful, born = dict(zip(members, members, strict=True)), {}, set()
        for key, genome in members.items():
            if key > self._highest_key:
                born.add(key)
            elif key not in self._imprints:
                doubtful[key] = key
            elif same_genes(self._imprints[key], imprint(genome)):
                names[key] = self.recorded_key(key)
            else:
                doubtful[key] = self.recorded_key(key)
        if doubtful:
            taken = run().known(doubtful.values())
            for key, first in doubtful.items():
                names[key], found = (
                    run().place_of(members[key], first) if first in taken else (first, False)
                )
                if not found:
                    born.add(key)
        return names, [key for key in members if key in born]

    def _shares(
        self, members: Mapping[int, Genome], born: Sequence[int], names: Mapping[int, int]
    ) -> list[Shares]:
        """The parents of each of `born`, by the script's keys."""
        parents, given = self._heredity(born)
        for key in born:
            if names[key] == key and not self._displaces(key):
                continue
            if self._objects.get(key) is members[key]:
                given[key] = {key: 1.0}  # an elite that the script changed
            elif self._displaces(key) or not self._genomes.keys() >= set(parents[key]):
                given[key] = {}  # a migrant; the parents listed under its key are another genome's
        crossed = {key: each for key, each in parents.items() if key not in given}
        found = crossover_shares(crossed, members, self._genomes, self._merit) | given
        return [found[key] for key in born]

    def _displaces(self, key: int) -> bool:
        """Whether the script has put another genome in the place of the one that was bred."""
        bred, present = self._bred.get(key), self._population.population[key]
        return not (bred is None or bred is present or same_genes(imprint(bred), imprint(present)))

    def _heredity(self, keys: Sequence[int]) -> tuple[dict[int, Sequence[int]], dict[int, Shares]]:
        """The parents of each key, and the shares where the reproduction gives them."""
        reproduction = self._population.reproduction
        ancestors = getattr(reproduction, "ancestors", {})
        shares = getattr(reproduction, "shares", {})
        parents = {key: ancestors.get(key) or self._restored_parents.get(key, ()) for key in keys}
        if not shares and not self._restored_shares:
            return parents, {}
        given = {key: shares.get(key) or self._restored_shares.get(key) for key in keys}
        return parents, {key: parts for key, parts in given.items() if parts}

    def _main_parent(self, shares: Shares) -> int | None:
        """The parent with the greatest share; of equals, the fittest."""
        ranks = self._ranks
        return min(shares, key=lambda key: (-shares[key], ranks.get(key, math.inf)), default=None)


def _without(parents: set[int], shares: Shares) -> Shares:
    if parents.isdisjoint(shares):
        return shares
    kept = {key: share for key, share in shares.items() if key not in parents}
    total = sum(kept.values())
    return {key: share / total if total else 1 / len(kept) for key, share in kept.items()}

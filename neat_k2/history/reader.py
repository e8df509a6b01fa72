"""Look up the stored facts of one run."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.errors import RunFileError
from neat_k2.history.blocks import Block, GenomeData
from neat_k2.history.facts import GenomeInfo, RunInfo, SpeciesInfo
from neat_k2.history.file_errors import decoding
from neat_k2.history.read_file import ReadFile
from neat_k2.history.rows import RunRows, whole_number
from neat_k2.history.schema import unpack_keys, unpack_shares
from neat_k2.history.values import from_json
from neat_k2.measures.record import GenerationRecord

_CACHED_BLOCKS = 16
_CATALOG_QUERY = """SELECT
    (SELECT generation FROM steps WHERE run = ?1 AND step = 1),
    (SELECT generation FROM steps WHERE run = ?1 AND step = ?2),
    (SELECT generation FROM steps WHERE run = ?3 AND step = ?4),
    (SELECT json_extract(setup, '$.classes.genome') FROM setups WHERE run = ?1 ORDER BY step DESC)
"""


class Reader(RunRows):
    """A run's generations, species and genomes."""

    def __contains__(self, key: int) -> bool:
        return bool(self.known([key]))

    @property
    def catalog(self) -> list[RunInfo]:
        """A summary of each run in the file."""
        infos: dict[int, RunInfo] = {}
        with decoding(self.path):
            for run in self._runs().values():
                ((first, last, branched, genome),) = self._query(
                    _CATALOG_QUERY, run.id, run.rounds, run.parent, run.parent_round
                )
                if run.parent is not None:  # a branch may have no rounds of its own yet
                    first, last = infos[run.parent].first_generation, last or branched
                    genome = genome or infos[run.parent].genome
                count = 0 if last is None else last + 1 - first
                when = run.started, run.updated, first or 0
                infos[run.id] = RunInfo(
                    run.id, run.status, count, run.parent, branched, *when, genome
                )
        return list(infos.values())

    @property
    def inputs(self) -> Floats | None:
        """A sample of the networks' inputs, a row for each; None if the run kept none."""
        rows = self._select("t.run, width, numbers", "inputs")
        if not rows:
            return None
        _, width, numbers = max(rows)  # a branch's own, or else its parent's
        with decoding(self.path):
            return np.frombuffer(numbers, "<f8").astype(float).reshape(-1, width)

    @property
    def node_names(self) -> dict[int, str]:
        """The names given to `record` for inputs and outputs."""
        return self.setup.node_names

    @property
    def generations(self) -> list[GenerationRecord]:
        """The measures of each generation, in order; the latest, if it was evaluated again."""

        def read() -> dict[int, GenerationRecord]:
            rows = sorted(self._select("step, measures", "steps"))
            records = (GenerationRecord(**from_json(measures)) for _, measures in rows)
            return {record.generation: record for record in records}

        with decoding(self.path):
            return list(self._once("records", read).values())

    @property
    def best_key(self) -> int:
        """The key of the first genome to get the run's best fitness."""
        return self._best()[0]

    @property
    def species(self) -> dict[int, SpeciesInfo]:
        """Every species that the run has had, by id."""
        parents = dict(self._select("key, parent", "species"))
        spans: dict[int, list[int]] = {}
        with decoding(self.path):
            for record in self.generations:
                for key in record.species_sizes:
                    spans.setdefault(key, [record.generation] * 2)[1] = record.generation
            return {key: SpeciesInfo(key, parents.get(key), *spans[key]) for key in sorted(spans)}

    @property
    def score_names(self) -> list[str]:
        """The names of all the scores that were attached to genomes, sorted."""
        names = self._select("DISTINCT j.key", "scores", join=", json_each(scores) j")
        return sorted(name for (name,) in names)

    def members(self, generation: int) -> list[int]:
        """The keys of a generation's genomes, best first."""
        rows = self._select("members", "steps", "step = ?", self._rounds_of(generation)[-1])
        with decoding(self.path):
            return list(unpack_keys(rows[0][0]))

    def species_of(self, generation: int) -> dict[int, int | None]:
        """The species that each of a generation's genomes was in then, by key."""
        return self._as_of(generation, "species")

    def fitnesses_in(self, generation: int) -> dict[int, float]:
        """The fitness that each of a generation's genomes got then, by key."""
        return {key: stored_fitness(f) for key, f in self._as_of(generation, "fitness").items()}

    def _as_of(self, generation: int, column: str) -> dict[int, Any]:
        keys, until = self.members(generation), f"AND generation <= {generation:d} ORDER BY step"
        born = self._by_key(f"t.key, {column}", "genomes", keys)
        return dict(born + self._by_key(f"t.key, {column}", "survivals", keys, until))

    def births(self) -> Iterator[list[GenomeInfo]]:
        """Every genome once, a generation at a time, so that parents come before children."""
        for number, blob in sorted(self._select("step, members", "steps")):
            with decoding(self.path):
                members = self._genomes("step", sorted(unpack_keys(blob)))
            yield list(
                self.infos(key for key, born in members.items() if born == (number,)).values()
            )

    def known(self, keys: Iterable[int]) -> set[int]:
        """Those of `keys` that name a genome of this run."""
        return {key for (key,) in self._by_key("t.key", "genomes", keys)}

    def info(self, key: int) -> GenomeInfo:
        """A genome's birth, species, fitness, parents and size."""
        return self.infos([key])[key]

    def infos(self, keys: Iterable[int]) -> dict[int, GenomeInfo]:
        """`info` for many genomes at once, by key, in the order given."""
        keys = list(keys)
        born = self._genomes(
            "generation, species, fitness, parents, nodes, weights, main_parent", keys
        )
        # SQLite takes the other columns from the row that has the maximum.
        latest = "t.key, generation, species, fitness, max(step)"
        rows = self._by_key(latest, "survivals", keys, "GROUP BY t.key")
        survived = {row[0]: row[1:4] for row in rows}
        infos = {}
        with decoding(self.path):
            for key, row in born.items():
                last, species, fitness = survived.get(key, row[:3])
                life, shares = (
                    (row[0], last, species, stored_fitness(fitness)),
                    unpack_shares(row[3]),
                )
                infos[key] = GenomeInfo(key, *life, tuple(shares), shares, *row[4:])
        return infos

    def fitnesses(self, key: int) -> dict[int, float]:
        """A genome's fitness in each generation that it lived."""
        columns = "step, generation, fitness"
        rows = [*self._genomes(columns, [key]).values(), *self._by_key(columns, "survivals", [key])]
        return {generation: stored_fitness(fitness) for _, generation, fitness in sorted(rows)}

    def scores(self, key: int) -> dict[str, Any]:
        """The latest value of each named score that was attached to a genome."""
        return self.scores_of(self._genomes("step", [key])).get(key, {})

    def scores_of(self, keys: Iterable[int]) -> dict[int, dict[str, Any]]:
        """`scores` for those of many genomes that have any, by key."""
        return self._scores(keys, "ORDER BY step, t.run")

    def scores_in(self, generation: int) -> dict[int, dict[str, Any]]:
        """The scores of a generation's members, by key: those given then, or else soonest after."""
        since = self._rounds_of(generation)[-1]
        return self._scores(self.members(generation), f"AND step >= {since:d} ORDER BY step DESC")

    def _scores(self, keys: Iterable[int], order: str) -> dict[int, dict[str, Any]]:
        """Of several values under one name, the last in this order counts."""
        scores: dict[int, dict[str, Any]] = {}
        with decoding(self.path):
            for key, text in self._by_key("t.key, scores", "scores", keys, order):
                scores.setdefault(key, {}).update(from_json(text))
        return scores

    def _rounds_of(self, generation: int) -> list[int]:
        """The rounds in which a generation was evaluated, in order."""

        def read() -> dict[int | None, list[int]]:
            rounds: dict[int | None, list[int]] = {}
            for number, its_generation in sorted(self._select("step, generation", "steps")):
                rounds.setdefault(its_generation, []).append(number)
            return rounds

        rounds = self._once("rounds", read)
        if whole_number(generation) not in rounds:
            span = f"{next(iter(rounds))} to {next(reversed(rounds))}" if rounds else "none yet"
            raise RunFileError(f"{self._name} has no generation {generation!r}; it has {span}.")
        return rounds[generation]

    @cached_property
    def _block(self) -> Callable[[int], Block]:
        # The cache must not refer to this run, or the file would stay open after its last use.
        return lru_cache(_CACHED_BLOCKS)(partial(_read_block, self._file))

    def _data(self, keys: Iterable[int]) -> dict[int, tuple[int, GenomeData]]:
        """Each genome's first round and its genes."""
        places = self._genomes("block, slot, step", keys)
        with self._lock, decoding(self.path):
            data = {
                key: (born, self._block(block).genome(slot))
                for key, (block, slot, born) in sorted(places.items(), key=operator.itemgetter(1))
            }
        return {key: data[key] for key in places}

    def _best(self) -> tuple[int, float]:
        order = "ASC" if self.setup.minimises else "DESC"
        ranking = f"1 ORDER BY best_fitness IS NULL, best_fitness {order}, step LIMIT 1"
        rows = self._select("best_key, best_fitness", "steps", ranking)
        if not rows:
            others = " `neat-k2 info` lists the file's other runs." if self.runs[1:] else ""
            raise RunFileError(
                f"{self._name} has no genomes: no generation has been evaluated.{others}"
            )
        return rows[0][0], stored_fitness(rows[0][1])


def _read_block(file: ReadFile, number: int) -> Block:
    query = "SELECT genes FROM blocks WHERE id = ?"
    return Block(file.read(lambda database: database.execute(query, (number,)).fetchall())[0][0])


def stored_fitness(fitness: float | None) -> float:
    """A fitness as SQLite gives it back, which stores NaN as NULL."""
    return math.nan if fitness is None else fitness

"""Look up the stored facts of one run."""

from __future__ import annotations

import math
import operator
import os
from collections.abc import Iterable, Iterator
from typing import Any

from neat_k2.errors import RunFileError
from neat_k2.history import database as files
from neat_k2.history.blocks import Block, GenomeData
from neat_k2.history.facts import GenomeInfo, RunInfo, SpeciesInfo
from neat_k2.history.snapshot import Snapshot, whole_number
from neat_k2.history.values import from_json
from neat_k2.measures.record import GenerationRecord

_CACHED_BLOCKS = 16


class Reader(Snapshot):
    """A run's generations, species and genomes."""

    def __init__(
        self, path: str | os.PathLike[str], run: int | None = None, *, last_step: int | None = None
    ) -> None:
        super().__init__(path, run, last_step=last_step)
        self._records: dict[int, GenerationRecord] = {}
        self._steps_read = 0
        self._blocks: dict[int, Block] = {}

    def __contains__(self, key: int) -> bool:
        return bool(self.known([key]))

    @property
    def catalog(self) -> list[RunInfo]:
        """A summary of each run in the file."""
        at = "(SELECT generation FROM steps s WHERE (s.run, s.step) = ({}))".format
        generations = ", ".join(map(at, ("r.id, 1", "r.id, r.steps", "r.parent, r.parent_step")))
        infos: dict[int, RunInfo] = {}
        with files.decoding(self.path):
            for row in self._runs(f"{generations}, parent, started, updated"):
                run, status, first, last, branched, parent, started, updated = row
                if first is None:
                    first = 0 if parent is None else infos[parent].first_generation
                count = 0 if last is None else last + 1 - first
                infos[run] = RunInfo(run, status, count, parent, branched, started, updated, first)
        return list(infos.values())

    @property
    def node_names(self) -> dict[int, str]:
        """The names given to `record` for inputs and outputs."""
        return self.setup.node_names

    @property
    def generations(self) -> list[GenerationRecord]:
        """The measures of each generation, in order; the latest, if it was evaluated again."""
        with self._lock, files.decoding(self.path):
            rows = self._select("step, measures", "steps", "step > ?", self._steps_read)
            for step, measures in sorted(rows):
                record = GenerationRecord(**from_json(measures))
                self._records[record.generation], self._steps_read = record, step
            return list(self._records.values())

    @property
    def genome_count(self) -> int:
        """The number of genomes ever born in the run."""
        return int(self._select("total(births)", "steps")[0][0])

    @property
    def best_key(self) -> int:
        """The key of the first genome to get the run's best fitness."""
        return self._best()[0]

    @property
    def species(self) -> dict[int, SpeciesInfo]:
        """Every species that the run has had, by id."""
        parents = dict(self._select("key, parent", "species"))
        spans: dict[int, list[int]] = {}
        with files.decoding(self.path):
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
        rows = self._select("step, members", "steps", "generation = ?", whole_number(generation))
        if not rows:
            first, last = self._select("min(generation), max(generation)", "steps")[0]
            span = "none yet" if first is None else f"{first} to {last}"
            raise RunFileError(f"{self._name} has no generation {generation!r}; it has {span}.")
        with files.decoding(self.path):
            return list(files.unpack_keys(max(rows)[1]))

    def species_of(self, generation: int) -> dict[int, int | None]:
        """The species that each of a generation's genomes was in then, by key."""
        keys = self.members(generation)
        born = self._by_key("t.key, species", "genomes", keys)
        until = f"AND generation <= {generation:d} ORDER BY step"
        return dict(born + self._by_key("t.key, species", "survivals", keys, until))

    def births(self) -> Iterator[list[GenomeInfo]]:
        """Every genome once, a generation at a time, so that parents come before children."""
        for step, blob in sorted(self._select("step, members", "steps")):
            with files.decoding(self.path):
                members = self._genomes("step", sorted(files.unpack_keys(blob)))
            yield list(self.infos(key for key, born in members.items() if born == (step,)).values())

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
        with files.decoding(self.path):
            for key, row in born.items():
                last, species, fitness = survived.get(key, row[:3])
                shares = files.unpack_shares(row[3])
                infos[key] = GenomeInfo(
                    key, row[0], last, species, _number(fitness), tuple(shares), shares, *row[4:]
                )
        return infos

    def evaluations(self, key: int) -> list[tuple[int, float]]:
        """Every (generation, fitness) that a genome got, in order."""
        columns = "step, generation, fitness"
        rows = [*self._genomes(columns, [key]).values(), *self._by_key(columns, "survivals", [key])]
        return [(generation, _number(fitness)) for _, generation, fitness in sorted(rows)]

    def fitnesses(self, key: int) -> dict[int, float]:
        """A genome's fitness in each generation that it lived."""
        return dict(self.evaluations(key))

    def scores(self, key: int) -> dict[str, Any]:
        """The latest value of each named score that was attached to a genome."""
        return self.scores_of(self._genomes("step", [key])).get(key, {})

    def scores_of(self, keys: Iterable[int]) -> dict[int, dict[str, Any]]:
        """`scores` for those of many genomes that have any, by key."""
        scores: dict[int, dict[str, Any]] = {}
        with files.decoding(self.path):
            for key, text in self._by_key("t.key, scores", "scores", keys, "ORDER BY step"):
                scores.setdefault(key, {}).update(from_json(text))
        return scores

    def _data(self, keys: Iterable[int]) -> dict[int, GenomeData]:
        places = self._genomes("block, slot", keys)
        with self._lock, files.decoding(self.path):
            in_file_order = sorted(places.items(), key=operator.itemgetter(1))
            data = {key: self._block(block).genome(slot) for key, (block, slot) in in_file_order}
        return {key: data[key] for key in places}

    def _block(self, number: int) -> Block:
        block = self._blocks.pop(number, None)
        if block is None:
            block = Block(self._query("SELECT genes FROM blocks WHERE id = ?", number)[0][0])
        self._blocks[number] = block
        if len(self._blocks) > _CACHED_BLOCKS:
            del self._blocks[next(iter(self._blocks))]
        return block

    def _best(self) -> tuple[int, float]:
        order = "ASC" if self.setup.minimises else "DESC"
        ranking = f"1 ORDER BY best_fitness IS NULL, best_fitness {order}, step LIMIT 1"
        rows = self._select("best_key, best_fitness", "steps", ranking)
        if not rows:
            others = " `neat-k2 info` lists the file's other runs." if self.runs[1:] else ""
            raise RunFileError(
                f"{self._name} has no genomes: no generation has been evaluated.{others}"
            )
        return rows[0][0], _number(rows[0][1])


def _number(fitness: float | None) -> float:
    return math.nan if fitness is None else fitness  # SQLite stores NaN as NULL

"""Keep a population's whole history in a run file."""

from __future__ import annotations

import dataclasses
import os
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import neat
from neat.reporting import BaseReporter
from numpy.typing import ArrayLike

from neat_k2 import host
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.errors import RunFileError
from neat_k2.history.blocks import gene_counts
from neat_k2.history.facts import Bookmark, Setup
from neat_k2.history.rounds import Round, Scores, ranked
from neat_k2.history.writer import Writer
from neat_k2.measures.estimate import Estimate
from neat_k2.measures.tracker import Tracker
from neat_k2.plugin.best_genome import keep_best
from neat_k2.plugin.checkpoint import BOOKMARK_ATTRIBUTE
from neat_k2.plugin.scores import collecting, scores_of
from neat_k2.runs.recording.ancestry import Ancestry
from neat_k2.runs.recording.input_sample import InputSample
from neat_k2.runs.recording.stand_ins import Bookmarker, WatchedRun
from neat_k2.runs.run import Run
from neat_k2.runs.score_keeper import keep_scores, recorded_key_of
from neat_k2.runs.setup import describe
from neat_k2.runs.suitability import needs_no_conversion


def record(
    population: neat.Population,
    path: str | os.PathLike[str],
    *,
    node_names: Mapping[int, str] | None = None,
    seed: int | None = None,
    inputs: ArrayLike | None = None,
) -> Recorder:
    """Write every genome, its parents and each generation's measures to the run file at `path`.

        population = neat.Population(config)
        neat_k2.record(population, "xor.k2run", node_names={-1: "a", -2: "b", 0: "a xor b"})
        winner = population.run(eval_genomes, 300)

    A new population adds a run to the file, and one restored from a checkpoint carries its own on.
    `seed` only notes a seed that is not in the config, since neat-python does not keep it. `inputs`
    are sample rows to try the networks on; without them, those that the networks ran on are kept.
    """
    if not hasattr(population, "reporters"):
        raise RunFileError(
            f"record takes a neat.Population and then a path, not a {type(population).__name__}."
        )
    path = Path(path).absolute()  # a fitness function may change the working folder
    for earlier in host.reporters_of(population.reporters):
        if isinstance(earlier, Recorder):
            if path not in (earlier.path, earlier.first_path):
                raise RunFileError(
                    f"This population is being recorded in {earlier.path}. "
                    "Call close() on what record returned before recording it elsewhere."
                )
            earlier.close()
    return Recorder(population, path, node_names, seed, inputs)


class Recorder(Tracker):
    """The reporter that `record` attaches. It needs no closing, unless to stop recording early."""

    def __init__(
        self,
        population: neat.Population,
        path: Path,
        node_names: Mapping[int, str] | None,
        seed: int | None,
        inputs: ArrayLike | None,
    ) -> None:
        super().__init__(inputs)
        self.first_path = path
        self._population = population
        self._ancestry = Ancestry(population, self._open)
        self._inputs = InputSample(self.given_rows(population.config))
        self._setup = self._described(node_names or {}, seed)
        self._outcome = "finished"
        self._closed = False
        self._recorded_generation: int | None = None
        # While a generation is being evaluated, these wait to be written with it.
        self._waiting_scores: dict[int, dict[str, Any]] | None = None

        carried = getattr(population.species, BOOKMARK_ATTRIBUTE, None)
        # The bookmark is of no use if the population has bred since: those parents are unknown.
        current = carried and carried["newest"] == max(population.population)
        place = Bookmark(*carried["place"]) if carried and current else None
        genes = sum(gene_counts(population.population.values()))
        self._writer = Writer(path, self._setup, place, genes)
        if carried and self._writer.place == place and self._writer.place.round:
            self._resume(carried, node_names, seed)
        elif carried and carried["place"][1]:
            warnings.warn(
                f"The generations just before {population.generation} are not in {path}, so this "
                "starts a new run there, with the present genomes as its founders.",
                stacklevel=3,
            )

        setattr(population.species, BOOKMARK_ATTRIBUTE, Bookmarker(self._bookmark))
        # First, so that a generation is on disk before a checkpoint can depend on it.
        host.set_reporters(population.reporters, [self, *host.reporters_of(population.reporters)])
        self._unwatched_run = population.run
        population.run = WatchedRun(self._run, population)

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return BaseReporter, ()  # checkpoints pickle every reporter, and then throw them away

    @property
    def path(self) -> Path:
        """Where the run file is now, which differs from `first_path` if it was renamed."""
        return self._writer.path

    def close(self) -> None:
        """Stop recording. The population can go on without it."""
        if not self._closed:
            self._closed, population = True, self._population
            others = [each for each in host.reporters_of(population.reporters) if each is not self]
            host.set_reporters(population.reporters, others)
            population.run = self._unwatched_run
            setattr(population.species, BOOKMARK_ATTRIBUTE, self._bookmark())
            self._finish()

    def start_generation(self, generation: int) -> None:
        self._writer.begin()
        super().start_generation(generation)
        self._waiting_scores = {}

    def post_evaluate(
        self, config: Config, population: Mapping[int, Genome], species: Any, best_genome: Genome
    ) -> None:
        generation, ancestry = self._population.generation, self._ancestry
        keep_best(species, config, population.values())
        measures = vars(self.measure(generation, population, species, config))
        self._inputs.look(config, population)
        names, births = ancestry.births(population)
        fitness = ranked({names[key]: g.fitness for key, g in population.items()}, self._setup)
        placed = {key: each.key for each in species.species.values() for key in each.members}
        species_of = {name: placed[key] for key, name in names.items() if key in placed}
        scores = {names[key]: named for key, g in population.items() if (named := scores_of(g))}
        facts = Round(
            generation,
            measures | {"best_key": names.get(measures["best_key"])},
            fitness,
            species_of,
            births,
            ancestry.species_parents(species.species, births),
            (self._waiting_scores or {}) | scores,
            {names.get(k, ancestry.recorded_key(k)): each for k, each in self.retests.items()},
            self._recorded_champion(population, names),
        )
        # The sample of inputs changes little, so it is written in rounds 1, 2, 4, 8... and last.
        due = (self._writer.place.round + 1).bit_count() == 1
        self._writer.append(facts, self._inputs.rows() if due else None)
        ancestry.remember(population, names, fitness, species_of)
        for key, genome in population.items():
            keep_scores(genome, names[key], self._add_scores)
        self._recorded_generation, self._waiting_scores = generation, None

    def end_generation(
        self, config: Config, population: Mapping[int, Genome], species_set: Any
    ) -> None:
        self._ancestry.note_breeding()
        super().end_generation(config, population, species_set)

    def found_solution(self, config: Config, generation: int, best: Genome) -> None:
        if not config.no_fitness_termination:  # neat-python calls this at the end of those runs too
            self._outcome = "solved"

    def _run(self, population: neat.Population, /, *arguments: Any, **keywords: Any) -> Any:
        """`Population.run`, and then a note of how it ended."""
        self._outcome, self._recorded_generation = "finished", None
        self._setup = self._described(self._setup.node_names, self._setup.seed, self._setup)
        self._writer.use(self._setup)
        try:
            host.prepare_to_run(population)
            with collecting():
                winner = self._unwatched_run(*arguments, **keywords)
        except BaseException as error:
            self._outcome = _outcome_of(error)
            # If it stopped just after breeding, the generation's number has yet to be raised.
            if self._recorded_generation == population.generation and self._ancestry.has_bred():
                population.generation += 1
            with suppress(RunFileError):  # the first error is the one to see
                self._finish()
            raise
        self._finish()
        self._link_to_file(winner)
        return winner

    def _finish(self) -> None:
        self._waiting_scores = None
        self._writer.finish(self._outcome, self._inputs.rows())

    def _described(
        self, node_names: Mapping[int, str], seed: int | None, earlier: Setup | None = None
    ) -> Setup:
        """The population's setup. How the run began stays as an `earlier` one has it."""
        started_from = tuple(getattr(self._population, "started_from", ()))
        return dataclasses.replace(
            describe(self._population.config, node_names, seed),
            started_from=earlier.started_from if earlier else started_from,
        )

    def _recorded_champion(
        self, members: Mapping[int, Genome], names: Mapping[int, int]
    ) -> tuple[int, Estimate] | None:
        if self.champion is None:
            return None
        genome, estimate = self.champion
        if members.get(genome.key) is genome:
            return names[genome.key], estimate
        key = self._recorded_key(genome)
        return None if key is None else (key, estimate)

    def _recorded_key(self, genome: Genome) -> int | None:
        """A genome's key in the file; None for one from before recording began."""
        if (key := recorded_key_of(genome, self._add_scores)) is not None:
            return key
        with self._open() as run:
            key, found = run.place_of(genome, genome.key)
        if found:
            keep_scores(genome, key, self._add_scores)
        return key if found else None

    def _link_to_file(self, genome: Genome | None) -> None:
        """Make its later scores reach the file, even if it has come through a checkpoint."""
        if genome is not None and self._writer.place.round:
            self._recorded_key(genome)

    def _add_scores(self, scores: Scores) -> None:
        if self._waiting_scores is not None:
            for key, named in scores.items():
                self._waiting_scores.setdefault(key, {}).update(named)
        elif not self._closed or self.path.exists():
            self._writer.add_scores(scores)

    def _open(self, checked: bool = False) -> Run:
        place = self._writer.place
        return Run(self.path, place.run, last_round=place.round, checked=checked)

    def _bookmark(self) -> dict[str, Any]:
        return {
            "place": tuple(self._writer.place),
            "newest": max(self._population.population, default=None),
            "tracker": self.carry(),
            **self._ancestry.carry(),
        }

    def _resume(
        self, carried: Mapping[str, Any], node_names: Mapping[int, str] | None, seed: int | None
    ) -> None:
        population = self._population
        with self._open(checked=True) as run:
            names = run.node_names if node_names is None else node_names
            self._setup = self._described(names, run.seed if seed is None else seed, run.setup)
            converted = not needs_no_conversion(run.config, population.config)
            self._ancestry.resume(carried, run, converted)
            records = run.generations
            # The next leap and its heading start from these.
            latest = [r.generation for r in records[-2:] if not converted]
            populations = {g: list(run.genomes(sorted(run.members(g))).values()) for g in latest}
            members = run.members(records[-1].generation)
        config, species = population.config, population.species
        self.resume(species, config, records, populations, carried.get("tracker"))
        for key, genome in population.population.items():
            if (name := self._ancestry.recorded_key(key)) in members:
                keep_scores(genome, name, self._add_scores)
        self._link_to_file(population.best_genome)


def _outcome_of(error: BaseException) -> str:
    if isinstance(error, neat.CompleteExtinctionException):
        return "extinct"
    return "failed" if isinstance(error, Exception) else "interrupted"

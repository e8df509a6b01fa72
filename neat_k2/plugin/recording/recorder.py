"""Keep a population's whole history in a run file."""

from __future__ import annotations

import functools
import math
import os
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import neat
from neat.reporting import BaseReporter

from neat_k2.errors import RunFileError
from neat_k2.history.blocks import gene_counts
from neat_k2.history.facts import Bookmark
from neat_k2.history.writer import Step, Writer
from neat_k2.measures.tracker import Tracker
from neat_k2.plugin import scores
from neat_k2.plugin.checkpoint import BOOKMARK_ATTRIBUTE, best_to_pickle, reported_champions
from neat_k2.plugin.recording.ancestry import Ancestry
from neat_k2.runs.run import Run
from neat_k2.runs.setup import describe


def record(
    population: neat.Population,
    path: str | os.PathLike[str],
    *,
    node_names: Mapping[int, str] | None = None,
    seed: int | None = None,
) -> Recorder:
    """Write every genome, its parents and each generation's measures to the run file at `path`.

        population = neat.Population(config)
        neat_k2.record(population, "xor.k2run", node_names={-1: "a", -2: "b", 0: "a xor b"})
        winner = population.run(eval_genomes, 300)

    A new population adds a run to the file, and one restored from a checkpoint carries its own on.
    `seed` only notes a seed that is not in the config, since neat-python does not keep it.
    """
    if not hasattr(population, "reporters"):
        raise RunFileError(
            f"record takes a neat.Population and then a path, not a {type(population).__name__}."
        )
    path = Path(path).absolute()  # a fitness function may change the working folder
    for earlier in population.reporters.reporters[:]:
        if isinstance(earlier, Recorder):
            if earlier.path != path:
                raise RunFileError(
                    f"This population is being recorded in {earlier.path}. "
                    "Call close() on what record returned before recording it elsewhere."
                )
            earlier.close()
    return Recorder(population, path, node_names, seed)


class Recorder(BaseReporter):  # type: ignore[misc]
    """The reporter that `record` attaches. It needs no closing, unless to stop recording early."""

    def __init__(
        self,
        population: neat.Population,
        path: Path,
        node_names: Mapping[int, str] | None,
        seed: int | None,
    ) -> None:
        self.path = path
        self._population = population
        self._tracker = Tracker()
        self._ancestry = Ancestry(population, self._recorded)
        self._cut_short = False
        self._evaluated: int | None = None
        self._evaluating = False
        self._outcome = "finished"
        self._setup = describe(population.config, node_names or {}, seed)

        carried = getattr(population.species, BOOKMARK_ATTRIBUTE, None)
        # A population that has bred since its bookmark was made has a gap in its ancestry.
        current = carried and carried["newest"] == max(population.population)
        place = Bookmark(*carried["place"]) if carried and current else None
        genes = sum(gene_counts(population.population.values()))
        self._writer = Writer(path, self._setup, place, genes)
        if carried and self._writer.place == place:
            self._resume(carried, node_names, seed)
        elif carried and carried["place"][1]:
            warnings.warn(
                f"The generations just before {population.generation} are not in {path}, so this "
                "starts a new run there, with the present genomes as its founders.",
                stacklevel=3,
            )

        setattr(population.species, BOOKMARK_ATTRIBUTE, _Bookmarker(self._bookmark))
        # First, so that a generation is on disk before a checkpoint can depend on it.
        population.reporters.reporters.insert(0, self)
        self._unwatched_run = population.run
        population.run = _WatchedRun(population, self._run)
        scores.listeners.add(self)

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return BaseReporter, ()  # checkpoints pickle every reporter, and then throw them away

    def close(self) -> None:
        """Stop recording. The population can go on without it."""
        population = self._population
        if self in population.reporters.reporters:
            # A new list, since this may be called from a reporter while the old one is walked.
            reporters = population.reporters
            reporters.reporters = [each for each in reporters.reporters if each is not self]
            population.run = self._unwatched_run
            setattr(population.species, BOOKMARK_ATTRIBUTE, self._bookmark())
            scores.listeners.discard(self)
            self._writer.close(self._outcome)

    def start_generation(self, generation: int) -> None:
        self._evaluated, self._evaluating = None, True

    def post_evaluate(
        self, config: neat.Config, population: Mapping[int, Any], species: Any, best_genome: Any
    ) -> None:
        generation = self._population.generation
        measures = self._tracker.measure(generation, population, species, config)
        fitness = _ranked(population, self._setup.minimises)
        species_of = {key: each.key for each in species.species.values() for key in each.members}
        births = self._ancestry.births(population)
        step = Step(
            generation,
            vars(measures),
            fitness,
            species_of,
            births,
            self._ancestry.species_parents(species.species, births),
            {key: named for key, g in population.items() if (named := scores.scores_of(g))},
        )
        self._writer.append(step)
        self._ancestry.remember(population, fitness, species_of)
        self._evaluated, self._evaluating = generation, False

    def end_generation(self, config: neat.Config, population: Any, species_set: Any) -> None:
        self._ancestry.note_breeding()

    def found_solution(self, config: neat.Config, generation: int, best: Any) -> None:
        if not config.no_fitness_termination:  # neat-python calls this at the end of those runs too
            self._outcome = "solved"

    def scored(self, genome: Any, named: Mapping[str, Any], /) -> None:
        """Keep the scores of a recorded genome that is not just now being evaluated."""
        population = self._population
        if self._evaluating and genome.key in population.population:
            return
        if (
            genome is population.best_genome
            or self._ancestry.holds(genome)
            or any(genome is each for each in reported_champions(population.reporters))
        ):
            self._writer.add_scores(genome.key, named)

    def _run(self, *arguments: Any, **keywords: Any) -> Any:
        """`Population.run`, which itself tells no reporter that it has ended."""
        self._outcome = "finished"
        self._setup = describe(self._population.config, self._setup.node_names, self._setup.seed)
        self._writer.use(self._setup)
        if self._cut_short:
            _finish_speciation(self._population)
            self._cut_short = False
        try:
            winner = self._unwatched_run(*arguments, **keywords)
        except BaseException as error:
            self._evaluating, self._outcome = False, _outcome_of(error)
            # Stopped after breeding, neat-python would give the offspring their parents' number.
            if self._evaluated == self._population.generation and self._ancestry.has_bred():
                self._population.generation += 1
                self._cut_short = True
            with suppress(RunFileError):  # the first error is the one to see
                self._writer.finish(self._outcome)
            raise
        self._writer.finish(self._outcome)
        return winner

    def _open(self) -> Run:
        place = self._writer.place
        return Run(self.path, place.run, last_step=place.step)

    def _recorded(self, keys: set[int]) -> set[int]:
        with self._open() as run:
            return run.known(keys)

    def _bookmark(self) -> dict[str, Any]:
        return {
            "place": tuple(self._writer.place),
            "newest": max(self._population.population, default=None),
            "best_genome": best_to_pickle(self._population),
            **self._ancestry.carry(),
        }

    def _resume(
        self, carried: Mapping[str, Any], node_names: Mapping[int, str] | None, seed: int | None
    ) -> None:
        population = self._population
        first_needed = population.generation - 2  # for the leap and its heading
        with self._open() as run:
            names = run.node_names if node_names is None else node_names
            self._setup = describe(population.config, names, run.seed if seed is None else seed)
            self._ancestry.resume(carried, run)
            records = run.generations
            latest = [each.generation for each in records if each.generation >= first_needed]
            populations = {g: list(run.genomes(sorted(run.members(g))).values()) for g in latest}
        self._tracker.resume(population.species, population.config, records, populations)


class _Bookmarker:
    """Turns into a plain bookmark when pickled, so a checkpoint holds one for that very moment."""

    def __init__(self, bookmark: Callable[[], dict[str, Any]]) -> None:
        self._bookmark = bookmark

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._bookmark(),)


class _WatchedRun:
    """Stands in for `population.run`; a pickled or copied population gets the plain method back."""

    def __init__(self, population: neat.Population, run: Callable[..., Any]) -> None:
        self._population = population
        self._run = run

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._run(*arguments, **keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial, (type(self._population).run, self._population)


def _finish_speciation(population: neat.Population) -> None:
    """Put the offspring into species, if the last generation was stopped before that was done."""
    species_set = population.species
    placed = {key for each in species_set.species.values() for key in each.members}
    if placed != population.population.keys():
        species_set.speciate(population.config, population.population, population.generation - 1)


def _ranked(population: Mapping[int, Any], minimises: bool) -> dict[int, float]:
    """Each member's fitness, best first and NaN last; equals keep the population's order."""
    fitness = {key: float(genome.fitness) for key, genome in population.items()}
    numbers = [key for key, value in fitness.items() if not math.isnan(value)]
    numbers.sort(key=fitness.__getitem__, reverse=not minimises)
    return dict.fromkeys(numbers, 0.0) | fitness


def _outcome_of(error: BaseException) -> str:
    if isinstance(error, neat.CompleteExtinctionException):
        return "extinct"
    return "failed" if isinstance(error, Exception) else "interrupted"

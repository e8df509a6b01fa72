"""The base of the reporters that measure a run."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from neat.reporting import BaseReporter
from numpy.typing import ArrayLike

from neat_k2 import host
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.measures.behavior import checked_rows, evenly_spaced
from neat_k2.measures.diagnosis import Verdict, verdict, verdict_of
from neat_k2.measures.estimate import Estimate
from neat_k2.measures.luck import Luck
from neat_k2.measures.population import Genomes, listed, sample
from neat_k2.measures.record import GenerationRecord
from neat_k2.measures.trail import Evaluation, Trail
from neat_k2.network import input_log

WATCHED_GENOMES = 4  # in each generation, the inputs that this many are run on are noted


class Tracker(BaseReporter):  # type: ignore[misc]
    """A reporter whose subclass calls `measure` for each evaluated generation.

    Several may watch one population. They then use one `Trail`, and only the first to be called
    measures the generation. `inputs` are sample rows to try the networks on.
    """

    def __init__(self, inputs: ArrayLike | None = None) -> None:
        self._given = inputs
        self._rows: Floats | None = None
        self._trail: Trail | None = None
        self._record: GenerationRecord | None = None
        self._measured: object = None
        self._leads = True  # whether it was this tracker that measured the last generation
        # What a `neat_k2.Population` found by testing genomes again in this generation.
        self.retests: Mapping[int, Sequence[float]] = {}
        self.champion: tuple[Genome, Estimate] | None = None
        self._started: float | None = None
        self._evaluated = self._breeding_seconds = 0.0

    @property
    def verdict(self) -> Verdict:
        """How the run stands, what holds it back, and what to change."""
        return verdict([]) if self._trail is None else verdict_of(self._trail.story)

    def given_rows(self, config: Config) -> Floats | None:
        """The sample of inputs as a table, if there is one. Raises InputError if it is unusable."""
        if self._rows is None and self._given is not None:
            self._rows = checked_rows(self._given, config).copy()
        return self._rows

    def start_generation(self, generation: int) -> None:
        self._started, self.retests, self.champion = time.perf_counter(), {}, None

    def post_retest(
        self,
        config: Config,
        retests: Mapping[int, Sequence[float]],
        champion: tuple[Genome, Estimate] | None,
    ) -> None:
        self.retests, self.champion = retests, champion

    def measure(
        self, generation: int, population: Mapping[int, Genome], species_set: Any, config: Config
    ) -> GenerationRecord:
        """Measure an evaluated generation. Measuring one again replaces it."""
        reporters = host.reporters_of(getattr(species_set, "reporters", None))
        team = [each for each in (*reporters, self) if isinstance(each, Tracker)]
        trails = (each._trail for each in team if each._trail is not None)
        trail = next((each for each in trails if each.species_set is species_set), None)
        self._trail = trail = trail or Trail(species_set, config)

        measured = generation, list(population), [genome.fitness for genome in population.values()]
        latest = trail.story.recent[-1] if trail.story.recent else None
        done = any(each._record is latest and each._measured == measured for each in team)
        self._leads = not done or latest is self._record
        if self._leads:
            given = (rows for each in team if (rows := each.given_rows(config)) is not None)
            seconds = self._started and time.perf_counter() - self._started + self._breeding_seconds
            champion = self.champion[1] if self.champion else None
            evaluation = Evaluation(next(given, None), self.retests, champion, seconds)
            trail.extend(generation, population, config, evaluation)
        self._record, self._measured, self._breeding_seconds = trail.story.now, measured, 0.0
        self._evaluated = time.perf_counter()
        return self._record

    def end_generation(
        self, config: Config, population: Mapping[int, Genome], species_set: Any
    ) -> None:
        self._breeding_seconds = time.perf_counter() - self._evaluated
        if self._leads:
            self._watch(config, population)

    def carry(self) -> dict[str, Any]:
        """Plain data for a checkpoint to hold, and for `resume` to take."""
        return dict(vars(self._trail.luck if self._trail else Luck()))

    def resume(
        self,
        species_set: Any,
        config: Config,
        records: Iterable[GenerationRecord],
        populations: Mapping[int, Genomes],
        carried: Mapping[str, Any] | None = None,
    ) -> None:
        """Recall a restored run's past, so that its records carry on unbroken.

        `records` are those of all earlier generations; `populations` holds the last two, by number.
        """
        trail = self._trail = Trail(species_set, config)
        for record in records:
            trail.story.add(record)
        trail.luck = Luck(**carried) if carried else Luck(best=trail.story.best)
        if not carried and populations:  # a checkpoint of format 1
            now, last = trail.story.now, listed(populations[max(populations)])
            trail.luck.add({g.key: g.fitness for g in last}, vars(now), host.direction(config))
        species = species_set.species.values()
        self._watch(config, {key: g for each in species for key, g in each.members.items()})
        for generation, genomes in populations.items():
            trail.centers[generation] = sample(genomes, config).points.survey().center

    def _watch(self, config: Config, genomes: Mapping[int, Genome]) -> None:
        """Start a log of the inputs that a few of these networks are about to be run on."""
        if self._given is None:
            keys = evenly_spaced(sorted(genomes), WATCHED_GENOMES)
            input_log.watch(config, [genomes[key] for key in keys])

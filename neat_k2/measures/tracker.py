"""Follow a population from one generation to the next."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from neat.math_util import stat_functions

from neat_k2.encoding.genes import Floats
from neat_k2.measures.fitness import direction
from neat_k2.measures.population import Genomes, cosine, sample
from neat_k2.measures.reading import Story
from neat_k2.measures.record import GenerationRecord
from neat_k2.measures.space import Points


class Tracker:
    """Measures the generations of a run in turn.

    Trackers that watch one population share their work. A tracker pickles as a new one.
    """

    def __init__(self) -> None:
        self._record: GenerationRecord | None = None
        self._measured: tuple[list[Any], Any] | None = None
        self._center: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    @property
    def center(self) -> Any:
        """The center of the last generation measured, or None. It is built on first use."""
        if self._center is None and self._measured is not None:
            self._center = sample(*self._measured).center()
        return self._center

    def measure(
        self, generation: int, population: Mapping[int, Any], species_set: Any, config: Any
    ) -> GenerationRecord:
        """Measure an evaluated generation. Measuring one again replaces it."""
        trail = _TRAILS.setdefault(species_set, _Trail())
        fitnesses = np.array([genome.fitness for genome in population.values()], float)
        state = (generation, list(population), fitnesses.tobytes())
        if trail.state != state or trail.story.recent[-1] is self._record:
            trail.extend(generation, population, fitnesses.tolist(), species_set, config)
            trail.state = state
        self._record, self._center = trail.story.recent[-1], None
        # Not the sample: its lists would free genes out of order, scattering the next ones.
        self._measured = list(population.values()), config
        return self._record

    def resume(
        self,
        species_set: Any,
        config: Any,
        records: Iterable[GenerationRecord],
        populations: Mapping[int, Genomes],
    ) -> None:
        """Recall a restored run's past, so that leap, heading and reading carry on unbroken.

        `records` are those of all earlier generations; `populations` holds the last two, by number.
        """
        trail = _TRAILS[species_set] = _Trail()
        for record in records:
            trail.story.add(record, config)
        for generation, genomes in populations.items():
            trail.centers[generation] = sample(genomes, config).points.survey().center


class _Trail:
    """As much of one population's past as its next record depends on."""

    def __init__(self) -> None:
        self.state: object = None
        self.story = Story()
        self.centers: dict[int, Any] = {}

    def extend(
        self,
        generation: int,
        population: Mapping[int, Any],
        fitnesses: list[float],
        species_set: Any,
        config: Any,
    ) -> None:
        members = sample(population, config)
        with np.errstate(all="ignore"):
            squares, leap, heading = self._survey(generation, members.points)
        diversity = float(np.sqrt(squares).sum())
        mean_nodes, mean_weights = members.mean_size()
        species = species_set.species
        record = GenerationRecord(
            generation=generation,
            population_size=len(population),
            **_fitness_figures(list(population), fitnesses, direction(config)),
            diversity=diversity,
            normalized_diversity=diversity / len(population),
            inertia=float(squares.sum()),
            leap=leap,
            heading=heading,
            volatility=members.mean_volatility(),
            fixed_volatility=members.fixed_volatility,
            mean_nodes=mean_nodes,
            mean_weights=mean_weights,
            dead_share=members.count_dead() / len(population),
            species_sizes={key: len(s.members) for key, s in species.items()},
            species_stagnation={key: _idle(s, generation, config) for key, s in species.items()},
        )
        self.story.add(record, config)
        self.story.recent[-1] = dataclasses.replace(record, reading=self.story.reading(config))

    def _survey(self, generation: int, points: Points) -> tuple[Floats, float | None, float | None]:
        """The squared distances to the center, and its leap and heading."""
        self.centers = {g: c for g, c in self.centers.items() if 0 < generation - g <= 2}
        survey = points.survey(list(self.centers.values()))
        moves = dict(zip(self.centers, survey.moves, strict=True))
        self.centers[generation] = survey.center
        step, both = moves.get(generation - 1), moves.get(generation - 2)
        if step is None:
            return survey.squares, None, None
        before = next((r.leap for r in self.story.recent if r.generation == generation - 1), None)
        heading = None if both is None or before is None else cosine(before * before, step, both)
        return survey.squares, math.sqrt(step), heading


# Kept beside the species set rather than on it, because checkpoints pickle the species set.
_TRAILS: WeakKeyDictionary[Any, _Trail] = WeakKeyDictionary()


def _fitness_figures(keys: list[int], fitnesses: list[float], sign: float) -> dict[str, Any]:
    finite = sorted(filter(math.isfinite, fitnesses))
    names = ("best_key", "best_fitness", "mean_fitness", "median_fitness", "stdev_fitness")
    values: list[Any] = [None] * len(names)
    if count := len(finite):
        best = finite[-1 if sign > 0 else 0]
        # Scaling by a power of two is exact, and keeps the sums of huge fitnesses finite.
        scale = math.ldexp(1.0, math.frexp(max(-finite[0], finite[-1]))[1] - 1)
        scaled = [fitness / scale for fitness in finite]
        median = (scaled[count // 2] + scaled[(count - 1) // 2]) / 2
        mean = min(max(math.fsum(scaled) / count, scaled[0]), scaled[-1])  # exact if all are equal
        figures = mean, median, math.dist(scaled, [mean] * count) / math.sqrt(count)
        values = [keys[fitnesses.index(best)], best, *(figure * scale for figure in figures)]
    return {"non_finite": len(keys) - len(finite), **dict(zip(names, values, strict=True))}


def _idle(species: Any, generation: int, config: Any) -> int:
    """Count this generation too, which neat-python only does after the reporters have run."""
    summarise = stat_functions.get(getattr(config.stagnation_config, "species_fitness_func", ""))
    fitnesses = [g.fitness for g in species.members.values() if g.fitness is not None]
    if summarise is not None and fitnesses:
        sign, history = direction(config), species.fitness_history
        # NaN compares false, so it neither counts as progress nor hides it.
        now = sign * summarise(fitnesses)
        if now == now and not any(sign * past >= now for past in reversed(history)):
            return 0
    return int(generation - species.last_improved)

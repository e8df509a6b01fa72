"""Measure a population's generations in turn, remembering what the next record depends on."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from neat.math_util import stat_functions

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome, is_k2_config
from neat_k2.host import direction
from neat_k2.measures.behavior import behavior_of, evenly_spaced, few_rows, seen_rows
from neat_k2.measures.diagnosis import reading_of
from neat_k2.measures.estimate import Estimate
from neat_k2.measures.fitness import fitness_figures, merit
from neat_k2.measures.luck import Luck
from neat_k2.measures.population import cosine, sample
from neat_k2.measures.record import GenerationRecord
from neat_k2.measures.story import Story

# Behavior is measured on a sixth of the networks, within these bounds.
FEWEST_TRIED, MOST_TRIED = 10, 50


class Evaluation(NamedTuple):
    """What is known of a generation's evaluation, apart from the fitnesses."""

    inputs: Floats | None
    """The sample that the user gave."""
    retests: Mapping[int, Sequence[float]]
    champion: Estimate | None
    seconds: float | None


class Trail:
    """The recent past of the population that has this species set."""

    def __init__(self, species_set: Any, config: Config) -> None:
        self.species_set = species_set
        self.story = Story(config)
        self.luck = Luck()
        self.centers: dict[int, Any] = {}
        """The centers of the last two generations, for the next leap and heading."""

    def extend(
        self, generation: int, genomes: Mapping[int, Genome], config: Config, evaluation: Evaluation
    ) -> None:
        """Add the generation's record to the story."""
        sign, species = direction(config), self.species_set.species
        values = np.array([genome.fitness for genome in genomes.values()], float).tolist()
        fitnesses = dict(zip(genomes, values, strict=True))
        figures = fitness_figures(fitnesses, sign)
        record = GenerationRecord(
            generation=generation,
            **figures,
            **_behavior_figures(genomes, config, evaluation.inputs),
            **self._weight_figures(generation, genomes, config),
            **self.luck.add(fitnesses, figures, sign, evaluation.retests, evaluation.champion),
            species_sizes={key: len(each.members) for key, each in species.items()},
            species_stagnation={key: _idle(s, generation, config) for key, s in species.items()},
            retests=sum(map(len, evaluation.retests.values())),
            seconds=evaluation.seconds,
        )
        self.story.config = config
        self.story.add(record)
        self.story.recent[-1] = dataclasses.replace(record, reading=reading_of(self.story))

    def _weight_figures(
        self, generation: int, genomes: Mapping[int, Genome], config: Config
    ) -> dict[str, Any]:
        members = sample(genomes, config)
        self.centers = {g: c for g, c in self.centers.items() if 0 < generation - g <= 2}
        with np.errstate(all="ignore"):
            survey = members.points.survey(list(self.centers.values()))
        moves = dict(zip(self.centers, survey.moves, strict=True))
        self.centers[generation] = survey.center
        last, both = moves.get(generation - 1), moves.get(generation - 2)
        before = next((r.leap for r in self.story.recent if r.generation == generation - 1), None)
        heading = None
        if last is not None and both is not None and before is not None:
            heading = cosine(before * before, last, both)
        diversity = float(np.sqrt(survey.squares).sum())
        mean_nodes, mean_weights = members.mean_size()
        direct = not is_k2_config(config.genome_config)
        return {
            "diversity": diversity,
            "normalized_diversity": diversity / len(genomes),
            "inertia": float(survey.squares.sum()),
            "leap": None if last is None else math.sqrt(last),
            "heading": heading,
            "volatility": members.mean_volatility(),
            "fixed_volatility": members.fixed_volatility,
            "mean_nodes": mean_nodes,
            "mean_weights": mean_weights,
            "mean_parameters": mean_weights + direct * mean_nodes,
            "dead_share": members.count_dead() / len(genomes),
        }


def _behavior_figures(
    genomes: Mapping[int, Genome], config: Config, given: Floats | None
) -> dict[str, Any]:
    rows = seen_rows(config) if given is None else few_rows(given)
    # Picked evenly from the worst to the best, so that a few networks stand for all.
    ranked = sorted(genomes.values(), key=lambda genome: merit(genome.fitness, 1.0))
    count = max(FEWEST_TRIED, min(MOST_TRIED, len(ranked) // 6))
    behavior = behavior_of(evenly_spaced(ranked, count), config, rows)
    if behavior is None:
        return {}
    if rows is None:
        return {**behavior._asdict(), "inputs_source": "probes"}
    with np.errstate(over="ignore"):
        size = math.sqrt(np.square(rows).mean(axis=0).max())
    source = "seen" if given is None else "given"
    return {**behavior._asdict(), "inputs_source": source, "input_size": size}


def _idle(species: Any, generation: int, config: Config) -> int:
    """The generations since a species improved, counting this one, as neat-python does later."""
    summarise = stat_functions.get(getattr(config.stagnation_config, "species_fitness_func", ""))
    fitnesses = [g.fitness for g in species.members.values() if g.fitness is not None]
    if summarise is not None and fitnesses:
        sign, history = direction(config), species.fitness_history
        # NaN compares false, so it neither counts as progress nor hides it.
        now = sign * summarise(fitnesses)
        if now == now and not any(sign * past >= now for past in reversed(history)):
            return 0
    return int(generation - species.last_improved)

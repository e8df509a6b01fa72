"""Records for a run that only a `neat.StatisticsReporter` watched."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from neat import StatisticsReporter

from neat_k2.measures.fitness import fitness_figures
from neat_k2.measures.luck import Luck
from neat_k2.measures.record import GenerationRecord

SpeciesFitness = dict[int, dict[int, float]]  # one generation's, by species and then by member


def records_of(reporter: StatisticsReporter) -> list[GenerationRecord]:
    """A record for each generation that the reporter saw."""
    # The reporter has no config, but its best genomes show whether less was better.
    pairs = zip(reporter.most_fit_genomes, reporter.generation_statistics, strict=False)
    minimises = any(best.fitness < max(fitness_by_key(each).values()) for best, each in pairs)
    statistics = dict(enumerate(reporter.generation_statistics))
    return list(records_by_generation(statistics, -1.0 if minimises else 1.0))


def records_by_generation(
    statistics: Mapping[int, SpeciesFitness], sign: float
) -> Iterator[GenerationRecord]:
    """Records that know only fitnesses and species. Their other measures are NaN or None."""
    luck = Luck()
    for generation, species in statistics.items():
        fitnesses = fitness_by_key(species)
        figures = fitness_figures(fitnesses, sign)
        yield GenerationRecord(
            generation=generation,
            species_sizes={key: len(members) for key, members in species.items()},
            **figures,
            **luck.add(fitnesses, figures, sign),
        )


def fitness_by_key(species: SpeciesFitness) -> dict[int, float]:
    """The fitnesses of all the species' members."""
    return {key: float(fitness) for members in species.values() for key, fitness in members.items()}

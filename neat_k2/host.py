"""All that uses neat-python's private parts, or that differs between its versions.

neat-python is the *host* of this plugin. Versions 1.1 and 2.0 behave alike in all that follows.
Version 2.1 can minimise, and saves a checkpoint after a generation's evaluation, not before it.
This module imports nothing from neat-k2, so every layer but the encoding may use it.
"""

from __future__ import annotations

import copy
import itertools
import random
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import neat

# Before 2.1, `fitness_criterion = min` only decides when to stop, and higher is still better.
CAN_MINIMISE = hasattr(neat.Config, "is_better_fitness")
# Whether checkpoint N holds generation N with its fitnesses, or before its evaluation.
SAVES_EVALUATED = "post_evaluate" in vars(neat.Checkpointer)


def direction(config: Any) -> float:
    """1 if a higher fitness is better under this config, else -1."""
    return -1.0 if CAN_MINIMISE and config.fitness_criterion == "min" else 1.0


def meets_threshold(config: Any, fitness: float) -> bool:
    """Whether this fitness is good enough to end the run."""
    sign = direction(config)
    return bool(sign * fitness >= sign * config.fitness_threshold)


def neat_parameters() -> list[Any]:
    """The `ConfigParameter`s of the [NEAT] section."""
    return list(neat.Config._Config__params)


def gene_attributes(gene: Any) -> list[Any]:
    """The attributes that a gene, or a class of genes, mutates: weight, bias and so on."""
    return list(gene._gene_attributes)


def cross(child: Any, first: Any, second: Any, config: Any) -> None:
    """Fill `child` by its own class's crossover of two parents."""
    criterion = {"fitness_criterion": config.fitness_criterion} if CAN_MINIMISE else {}
    child.configure_crossover(first, second, config.genome_config, **criterion)


def update_stagnation(
    stagnation: Any, species_set: Any, generation: int, config: Any
) -> list[tuple[int, Any, bool]]:
    """Each species as (key, species, whether it is stagnant), the least fit first."""
    return list(stagnation.update(species_set, generation, *([config] if CAN_MINIMISE else [])))


def start_innovations(reproduction: Any, genome_config: Any) -> None:
    """Call before breeding, so that equal new connections in one generation get one number."""
    genome_config.innovation_tracker = reproduction.innovation_tracker
    reproduction.innovation_tracker.reset_generation()


def reporters_of(reporter_set: Any) -> list[Any]:
    """The reporters in `population.reporters`, in the order in which they are called."""
    return list(getattr(reporter_set, "reporters", ()))


def set_reporters(reporter_set: Any, reporters: list[Any]) -> None:
    """Replace the reporters. Unlike `remove_reporter`, this is safe while they are being called."""
    reporter_set.reporters = reporters


def repair_species(
    config: Any, genomes: Mapping[int, Any], species_set: Any, generation: int
) -> None:
    """Put `genomes` into species, unless they are in them already.

    A Ctrl-C while neat-python breeds leaves species that are empty or hold the last generation,
    and the next `run` then fails or breeds from the wrong genomes.
    """
    members = [each.members for each in species_set.species.values()]
    if all(members) and set().union(*members) == genomes.keys():
        return
    # A species that was stopped in the making has no representative to compare genomes with.
    founded = [each for each in species_set.species.values() if each.representative is not None]
    species_set.species = {each.key: each for each in founded[: len(genomes)]}
    species_set.speciate(config, genomes, generation)


def breed(population: Any, size: int | None = None) -> None:
    """The second half of neat-python's loop: replace an evaluated generation by the next one."""
    config, species_set = population.config, population.species
    population.population = population.reproduction.reproduce(
        config, species_set, size or config.pop_size, population.generation
    )
    if not species_set.species:
        population.reporters.complete_extinction()
        if not config.reset_on_extinction:
            raise neat.CompleteExtinctionException
        population.population = population.reproduction.create_new(
            config.genome_type, config.genome_config, config.pop_size
        )
    species_set.speciate(config, population.population, population.generation)
    population.reporters.end_generation(config, population.population, species_set)
    population.generation += 1


def is_evaluated(population: Any) -> bool:
    """Whether the population is fresh from a checkpoint that was saved after its evaluation."""
    return bool(getattr(population, "_skip_first_evaluation", False))


def set_evaluated(population: Any, evaluated: bool) -> None:
    """Set what `is_evaluated` tells."""
    population._skip_first_evaluation = evaluated


def prepare_to_run(population: Any) -> None:
    """Call at the start of `run`, so that its first generation is whole and yet to be evaluated."""
    repair_species(
        population.config, population.population, population.species, population.generation
    )
    if is_evaluated(population):
        population.reporters.start_generation(population.generation)
        set_evaluated(population, False)
        breed(population, getattr(population, "next_size", None))  # as neat_k2.Population has


def innovation_tracker(config: Any) -> Any:
    """The one thing on a config that belongs to a single run. None before there is a run."""
    return getattr(config.genome_config, "innovation_tracker", None)


def without_counters(config: Any) -> Any:
    """A copy of the config to send to a worker, without the counters that only breeding needs.

    Pickling a stock genome config advances its node counter, which would change the run. So does
    `copy.copy`, which goes through the same hook.
    """
    original = config.genome_config
    genome_config = object.__new__(type(original))
    vars(genome_config).update(vars(original), node_indexer=None, innovation_tracker=None)
    config = copy.copy(config)
    config.genome_config = genome_config
    return config


def resume(cls: Any, saved: Checkpoint, config: Any) -> Any:
    """A population of class `cls` that goes on from a checkpoint of any version, under `config`."""
    population = cls(config, (saved.genomes, saved.species_set, saved.generation))
    set_evaluated(population, saved.is_evaluated)
    settings = config.genome_config
    if tracker := innovation_tracker(saved.config):
        population.reproduction.innovation_tracker = settings.innovation_tracker = tracker
    counter = getattr(saved.config.genome_config, "node_indexer", None)
    if counter and hasattr(settings, "node_indexer"):
        # Only converted genomes can have node keys that the saved counter has yet to reach.
        used = max(key for genome in saved.genomes.values() for key in genome.nodes)
        settings.node_indexer = itertools.count(max(next(counter), used + 1))
    # Saving took a number from these objects' counters in the run that went on; do the same.
    for counting in (population.species, settings):
        if hasattr(counting, "__getstate__"):
            counting.__getstate__()
    random.setstate(saved.random_state)  # last, since a seed in the config restarts `random`
    return population


def as_checkpoint(loaded: object) -> Checkpoint | None:
    """The parts of an unpickled checkpoint, or None if it is not shaped like one."""
    return Checkpoint(*loaded[:6]) if isinstance(loaded, tuple) and len(loaded) >= 5 else None


class Checkpoint(NamedTuple):
    """What `neat.Checkpointer` pickles, from 0.92 on."""

    generation: int
    config: Any
    genomes: dict[int, Any]
    species_set: Any
    random_state: Any
    # From 2.1 on. Despite neat-python's docs, it is the best of this generation only.
    best_genome: Any = None

    @property
    def is_evaluated(self) -> bool:
        """Whether it was saved after its generation's evaluation, as 2.1 does."""
        return self.best_genome is not None

    def generation_of_genomes(self, reporters: Iterable[Mapping[str, Any]]) -> int:
        """Versions number a checkpoint differently, but its Checkpointer's attributes tell."""
        own = {"last_generation_checkpoint", "current_generation"}
        finished = next((r["current_generation"] for r in reporters if own <= r.keys()), None)
        return self.generation if finished is None or self.is_evaluated else int(finished) + 1

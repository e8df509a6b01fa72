"""All that uses neat-python's private parts, or that differs between its versions.

neat-python is the *host* of this plugin. Versions 1.1 and 2.0 behave alike in all that follows.
Version 2.1 can minimise, and saves a checkpoint after a generation's evaluation, not before it.
This module imports nothing from neat-k2, so every layer but the encoding may use it.
"""

from __future__ import annotations

import contextlib
import copy
import hashlib
import itertools
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TextIO

import neat
import numpy as np
from neat.activations import ActivationFunctionSet
from neat.aggregations import AggregationFunctionSet
from neat.attributes import FloatAttribute
from neat.genes import BaseGene
from neat.genome import DefaultGenomeConfig

# Before 2.1, `fitness_criterion = min` only decides when to stop, and higher is still better.
CAN_MINIMISE = hasattr(neat.Config, "is_better_fitness")
# Whether checkpoint N holds generation N with its fitnesses, or before its evaluation.
SAVES_EVALUATED = "post_evaluate" in vars(neat.Checkpointer)
# The config keys that 2.1 added. neat-k2 reads them on every version.
KEYS_SINCE_2_1 = (
    *("target_num_species", "threshold_adjust_rate", "threshold_min", "threshold_max"),
    *("fitness_sharing", "spawn_method", "interspecies_crossover_prob"),
    "compatibility_excess_coefficient",
    "compatibility_include_node_genes",
    "compatibility_enable_penalty",
)

STOCK_FUNCTIONS = {**ActivationFunctionSet().functions, **AggregationFunctionSet().functions}


def direction(config: neat.Config) -> float:
    """1 if a higher fitness is better under this config, else -1."""
    return -1.0 if CAN_MINIMISE and config.fitness_criterion == "min" else 1.0


def meets_threshold(config: neat.Config, fitness: float) -> bool:
    """Whether this fitness is good enough to end the run."""
    sign = direction(config)
    return bool(sign * fitness >= sign * config.fitness_threshold)


@contextlib.contextmanager
def generators_restored() -> Iterator[None]:
    """Leave `random` and `numpy.random` as they were found, since a seeded run draws from them."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def write_neat_section(file: TextIO, config: neat.Config) -> None:
    """Write the [NEAT] section. A config that an older version pickled lacks the newer keys."""
    file.write("[NEAT]\n")
    known = [each for each in neat.Config._Config__params if hasattr(config, each.name)]
    neat.config.write_pretty_params(file, config, known)


def gene_attributes(gene: BaseGene) -> list[Any]:
    """The attributes that a gene, or a class of genes, mutates: weight, bias and so on."""
    return list(gene._gene_attributes)


def attribute_names(gene: BaseGene) -> list[str]:
    """What this gene mutates. One that an older version pickled lacks the newer attributes."""
    return [each.name for each in gene_attributes(gene) if hasattr(gene, each.name)]


def restored_genes(
    gene_type: type[BaseGene], rows: Iterable[Mapping[str, Any]], settings: DefaultGenomeConfig
) -> dict[Any, BaseGene]:
    """Node or connection genes by key, from the attributes that they had in any version."""
    # A number that a later version added, such as 2.0's time_constant, takes its initial mean.
    means = {
        each.name: getattr(settings, each.init_mean_name)
        for each in gene_attributes(gene_type)
        if isinstance(each, FloatAttribute)
    }
    genes = {}
    for row in rows:
        gene = genes[row["key"]] = object.__new__(gene_type)
        vars(gene).update(means, **row)
        if gene_type is settings.connection_gene_type and "innovation" not in row:
            gene.innovation = innovation_of(*gene.key)
    return genes


def functions_of(settings: DefaultGenomeConfig, kind: str) -> dict[str, Callable[..., float]]:
    """A genome config's functions by name. `kind` is "activation" or "aggregation"."""
    defs = settings.activation_defs if kind == "activation" else settings.aggregation_function_defs
    functions: dict[str, Callable[..., float]] = defs.functions
    return functions


def is_built_in(settings: DefaultGenomeConfig, kind: str, name: str) -> bool:
    """Whether this name means neat-python's function. Users may register a "tanh" of theirs."""
    return functions_of(settings, kind).get(name, False) is STOCK_FUNCTIONS.get(name)


def own_functions(settings: DefaultGenomeConfig, kind: str) -> list[str]:
    """The names of the functions that the user added, or put in the place of a built-in one."""
    return [name for name in functions_of(settings, kind) if not is_built_in(settings, kind, name)]


def default_function(settings: DefaultGenomeConfig, kind: str) -> str:
    """The function that a new node gets, or the first option if it would get a random one."""
    name: str = getattr(settings, f"{kind}_default")
    return getattr(settings, f"{kind}_options")[0] if name.lower() in ("none", "random") else name


def innovation_of(source: int, target: int) -> int:
    """An innovation number for a connection that has none, since it was converted or is from 0.92.

    It is the same in every genome, so crossover lines such connections up. It is negative, so it
    differs from all the numbers that neat-python gives out.
    """
    digest = hashlib.blake2b(repr((source, target)).encode(), digest_size=6).digest()
    return -1 - int.from_bytes(digest, "big")


def number_new_nodes_from(settings: DefaultGenomeConfig, key: int) -> None:
    """Keep a stock genome config from giving a new node any key below this one."""
    counted = next(settings.node_indexer) if settings.node_indexer else key
    settings.node_indexer = itertools.count(max(key, counted))


def cross(child: neat.DefaultGenome, first: object, second: object, config: neat.Config) -> None:
    """Fill `child` by its own class's crossover of two parents."""
    criterion = {"fitness_criterion": config.fitness_criterion} if CAN_MINIMISE else {}
    child.configure_crossover(first, second, config.genome_config, **criterion)


def update_stagnation(
    stagnation: Any, species_set: neat.DefaultSpeciesSet, generation: int, config: neat.Config
) -> list[tuple[int, Any, bool]]:
    """Each species as (key, species, whether it is stagnant), the least fit first."""
    return list(stagnation.update(species_set, generation, *([config] if CAN_MINIMISE else [])))


def start_innovations(
    reproduction: neat.DefaultReproduction, genome_config: DefaultGenomeConfig
) -> None:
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
    config: neat.Config,
    genomes: Mapping[int, Any],
    species_set: neat.DefaultSpeciesSet,
    generation: int,
) -> None:
    """Put `genomes` into species, unless they are in them already.

    A Ctrl-C while neat-python breeds leaves species that are empty or hold the last generation,
    and the next `run` then fails or breeds from the wrong genomes.
    """
    members = [each.members for each in species_set.species.values()]
    if all(members) and set().union(*members) == genomes.keys():
        return
    # A new species that was interrupted has no representative yet to compare genomes with.
    founded = [each for each in species_set.species.values() if each.representative is not None]
    species_set.species = {each.key: each for each in founded[: len(genomes)]}
    species_set.speciate(config, genomes, generation)


def breed(population: neat.Population, size: int | None = None) -> None:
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


def is_evaluated(population: neat.Population) -> bool:
    """Whether the population is fresh from a checkpoint that was saved after its evaluation."""
    return bool(getattr(population, "_skip_first_evaluation", False))


def prepare_to_run(population: neat.Population) -> None:
    """Call at the start of `run`, so that its first generation is whole and yet to be evaluated."""
    repair_species(
        population.config, population.population, population.species, population.generation
    )
    if is_evaluated(population):
        population.reporters.start_generation(population.generation)
        population._skip_first_evaluation = False
        breed(population, getattr(population, "next_size", None))  # as neat_k2.Population has


class ResumedPopulation(neat.Population):  # type: ignore[misc]
    """From a checkpoint of neat-python 2.1, whose own `run(f, 1)` would evaluate nothing."""

    def run(self, fitness_function: Callable[..., None], n: int | None = None) -> Any:
        prepare_to_run(self)
        return super().run(fitness_function, n)


def innovation_tracker(config: neat.Config) -> Any:
    """The one thing on a config that belongs to a single run. None before there is a run."""
    return getattr(config.genome_config, "innovation_tracker", None)


def without_counters(config: neat.Config) -> neat.Config:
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


def resume(cls: type[neat.Population], saved: Checkpoint, config: neat.Config) -> neat.Population:
    """A population of class `cls` that goes on from a checkpoint of any version, under `config`."""
    if cls is neat.Population and saved.is_evaluated:
        cls = ResumedPopulation
    population = cls(config, (saved.genomes, saved.species_set, saved.generation))
    population._skip_first_evaluation = saved.is_evaluated
    settings = config.genome_config
    if tracker := innovation_tracker(saved.config):
        population.reproduction.innovation_tracker = settings.innovation_tracker = tracker
    counter = getattr(saved.config.genome_config, "node_indexer", None)
    if counter and hasattr(settings, "node_indexer"):
        # Only converted genomes can have node keys that the saved counter has yet to reach.
        used = max(key for genome in saved.genomes.values() for key in genome.nodes)
        settings.node_indexer = counter
        number_new_nodes_from(settings, used + 1)
    # Pickling each of these skips a number of its counter. That happened to the original run when
    # it saved the checkpoint, so it must happen here too, or the keys would differ from then on.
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
    config: neat.Config
    genomes: dict[int, Any]
    species_set: neat.DefaultSpeciesSet
    random_state: Any
    # From 2.1 on. Despite neat-python's docs, it is the best of this generation only.
    best_genome: Any = None

    @property
    def is_evaluated(self) -> bool:
        """Whether it was saved after its generation's evaluation, as 2.1 does."""
        return self.best_genome is not None

    def species_under(self, config: neat.Config) -> neat.DefaultSpeciesSet:
        """The saved species set, with the class and the settings of another config."""
        old, settings = self.species_set, config.species_set_config
        sections = (settings, self.config.species_set_config)
        if all(getattr(each, "target_num_species", "none") != "none" for each in sections):
            # With a target, the file's threshold is only where 2.1 starts to adjust it.
            settings.compatibility_threshold = sections[1].compatibility_threshold
        if type(old) is config.species_set_type:
            old.species_set_config = settings
            return old
        new = config.species_set_type(settings, old.reporters)
        for name, value in vars(old).items():
            if name in ("species", "genome_to_species", "indexer") or name.startswith("neat_k2_"):
                setattr(new, name, value)
        return new

    def minimises(self, fitness_criterion: str) -> bool:
        """Whether a lower fitness was better, which only 2.1 and later allow."""
        return self.is_evaluated and fitness_criterion == "min"

    def numbered(self, statistics: Sequence[Any], generation: int) -> dict[int, Any]:
        """A StatisticsReporter's `generation_statistics` by generation, given that of `genomes`."""
        # In 2.1 the reporter has seen these genomes too, if it was added before the Checkpointer.
        last = {key for each in statistics[-1:] for members in each.values() for key in members}
        has_these = self.is_evaluated and last == self.genomes.keys()
        return dict(enumerate(statistics, generation + has_these - len(statistics)))

    def generation_of_genomes(self, reporters: Iterable[Mapping[str, Any]]) -> int:
        """The generation of `genomes`. Versions differ in which number they save beside them."""
        own = {"last_generation_checkpoint", "current_generation"}
        finished = next((r["current_generation"] for r in reporters if own <= r.keys()), None)
        return self.generation if finished is None or self.is_evaluated else int(finished) + 1

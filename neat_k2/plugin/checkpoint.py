"""Resume from a neat-python checkpoint exactly where it was saved."""

from __future__ import annotations

import copy
import gzip
import os
import pickle
import random
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import Any

import neat

from neat_k2.encoding.transfer import check_transfer
from neat_k2.errors import ConfigError, RunFileError
from neat_k2.history.values import is_plain
from neat_k2.measures.fitness import direction, merit
from neat_k2.plugin.best_genome import kept_best
from neat_k2.plugin.k2_genome import K2Genome
from neat_k2.runs.genomes import KINDS

# A restore drops the reporters and the reproduction, but keeps the species set and what is on it.
BOOKMARK_ATTRIBUTE = "neat_k2_bookmark"


def restore_checkpoint(
    path: str | os.PathLike[str], config: neat.Config | None = None
) -> neat.Population:
    """Load what `neat.Checkpointer` saved, so that the run goes on as if it had never stopped.

        population = neat_k2.restore_checkpoint("neat-checkpoint-40")
        neat_k2.record(population, "xor.k2run")  # reporters are not restored

    Unlike neat-python's own restore, a `seed` in the config does not restart the random numbers,
    and a new `config` does not restart the node keys. A checkpoint is a pickle, and loading one
    can run any code: restore only your own.
    """
    _, saved_config, _, saved_species, random_state = _load(path)
    if config is not None:
        _check_suits(config, saved_config, path)
    population = neat.Checkpointer.restore_checkpoint(path, config)
    settings = population.config.genome_config
    if config is not None and hasattr(saved_config.genome_config, "node_indexer"):
        settings.node_indexer = saved_config.genome_config.node_indexer
    # Saving took a number from these objects' counters in the run that went on; do the same.
    for counting in (population.species, settings):
        if hasattr(counting, "__getstate__"):
            counting.__getstate__()
    if issubclass(population.config.genome_type, K2Genome):
        for genome in population.population.values():
            genome.substrate = settings.substrate  # a new config may have a larger image
    population.best_genome = kept_best(saved_species) or population.best_genome
    if bookmark := getattr(population.species, BOOKMARK_ATTRIBUTE, None):
        population.best_genome = population.best_genome or bookmark["best_genome"]
    population.best_genome = population.best_genome or _best_reported(saved_species, saved_config)
    random.setstate(random_state)
    return population


def best_to_pickle(population: neat.Population) -> Any:
    """The best genome, less any object that a checkpoint would otherwise not have to pickle."""
    best, members = population.best_genome, population.population
    if best is None or members.get(best.key) is best:
        return best
    usual = {name for genome in members.values() for name in vars(genome)}
    best = copy.copy(best)
    for name, value in list(vars(best).items()):
        if name not in usual and not is_plain(value):
            delattr(best, name)
    return best


def reported_champions(reporter_set: Any) -> Iterator[Any]:
    """The copies of each generation's best genome that a `StatisticsReporter` keeps."""
    reporters = getattr(reporter_set, "reporters", ())
    return chain.from_iterable(getattr(each, "most_fit_genomes", ()) for each in reporters)


def _best_reported(species_set: Any, config: neat.Config) -> Any:
    """The best genome known to a `StatisticsReporter`, which a checkpoint holds but never uses."""
    champions = reported_champions(species_set.reporters)
    sign = direction(config)
    return max(champions, key=lambda genome: merit(genome.fitness, sign), default=None)


def _check_suits(config: neat.Config, saved: neat.Config, path: str | os.PathLike[str]) -> None:
    if not isinstance(config, neat.Config):
        raise ConfigError(f"Pass a loaded config, as from neat_k2.load_config, not {config!r}.")
    old, new = saved.genome_type, config.genome_type
    if any(issubclass(old, kind) != issubclass(new, kind) for kind in KINDS.values()):
        raise ConfigError(
            f"{path} holds {old.__name__}s, which cannot breed {new.__name__}s. "
            f"Use load_config(file, {old.__name__}), or start a new population."
        )
    if issubclass(new, K2Genome):
        check_transfer(saved.genome_config.substrate, config.genome_config.substrate)


def _load(path: str | os.PathLike[str]) -> tuple[Any, ...]:
    try:
        with gzip.open(path) as file:
            saved = pickle.load(file)
            file.read()  # the checksum is at the end
    except (gzip.BadGzipFile, EOFError, zlib.error, pickle.UnpicklingError) as error:
        raise RunFileError(
            f"{path} is not a whole neat-python checkpoint ({error}). "
            "If the run was stopped while saving it, restore the one before."
        ) from error
    except (ImportError, AttributeError) as error:
        raise RunFileError(
            f"{path} needs a class or function of the script that saved it ({error}). "
            "Define or import that before restoring."
        ) from error
    if not (isinstance(saved, tuple) and len(saved) >= 5):
        raise RunFileError(f"{path} holds a {type(saved).__name__}, not a neat-python checkpoint.")
    return saved[:5]

"""Resume from a neat-python checkpoint exactly where it was saved."""

from __future__ import annotations

import gzip
import os
import pickle
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import Any

import neat

from neat_k2 import host
from neat_k2.encoding.kinds import Genome, is_k2, is_k2_config
from neat_k2.encoding.transfer import check_transfer
from neat_k2.errors import ConfigError, RunFileError
from neat_k2.plugin.adaptive_genome import AdaptiveGenome
from neat_k2.plugin.best_genome import (
    fittest,
    forget_best,
    holder_on,
    keep_best,
    kept_best,
    picklable,
)
from neat_k2.plugin.config import keys
from neat_k2.plugin.config.loading import STOCK_PARTS, table_of
from neat_k2.plugin.config.section import defaults_of
from neat_k2.plugin.k2_genome import K2Genome
from neat_k2.plugin.population import Population

# A restore drops the reporters and the reproduction, but keeps the species set and what is on it.
BOOKMARK_ATTRIBUTE = "neat_k2_bookmark"


def restore_checkpoint(
    path: str | os.PathLike[str], config: neat.Config | None = None
) -> neat.Population:
    """Load what `neat.Checkpointer` saved, so that the run goes on as if it had never stopped.

        population = neat_k2.restore_checkpoint("neat-checkpoint-40")
        neat_k2.record(population, "xor.k2run")  # reporters are not restored

    Unlike neat-python's own restore, it brings back the best genome so far, a `seed` in the config
    does not restart the random numbers, and all of a new `config` takes effect. A checkpoint is a
    pickle, and loading one can run any code: restore only your own.
    """
    saved = _load(path)
    _add_newer_keys(saved.config)
    best = _best_so_far(saved)
    if config is None:
        config = saved.config
    else:
        _check_suits(config, saved.config, path)
        saved = saved._replace(species_set=_species_set_for(config, saved))
        representatives = [each.representative for each in saved.species_set.species.values()]
        for genome in (*saved.genomes.values(), *representatives, best):
            if is_k2(genome) and is_k2_config(config.genome_config):
                genome.substrate = config.genome_config.substrate  # it may have a larger image
        if host.direction(config) != host.direction(saved.config):
            best = None
            for each in saved.species_set.species.values():
                each.fitness_history = []
    cls = _Evaluated if saved.is_evaluated else neat.Population
    if hasattr(saved.species_set, "neat_k2_contest"):
        cls = Population
    population = host.resume(cls, saved, config)
    population.best_genome = best
    forget_best(population.species)
    keep_best(population.species, config, [best] if best else [])
    return population


class _Evaluated(neat.Population):  # type: ignore[misc]
    """From a checkpoint of neat-python 2.1, whose own `run(f, 1)` would evaluate nothing."""

    def run(self, fitness_function: Any, n: int | None = None) -> Any:
        host.prepare_to_run(self)
        return super().run(fitness_function, n)


def best_to_pickle(population: neat.Population) -> Any:
    return picklable(population.best_genome)


def reported_champions(reporter_set: Any) -> Iterator[Any]:
    """The copies of each generation's best genome that a `StatisticsReporter` keeps."""
    reporters = host.reporters_of(reporter_set)
    return chain.from_iterable(getattr(each, "most_fit_genomes", ()) for each in reporters)


def _best_so_far(saved: host.Checkpoint) -> Genome | None:
    bookmark = getattr(saved.species_set, BOOKMARK_ATTRIBUTE, None) or {}
    best = (
        kept_best(saved.species_set)
        or bookmark.get("best_genome")  # format 1 kept it here
        or fittest(reported_champions(saved.species_set.reporters), saved.config)
    )
    return fittest([best, kept_best(holder_on(saved.config)), saved.best_genome], saved.config)


def _add_newer_keys(config: neat.Config) -> None:
    """A later neat-python or neat-k2 reads settings that the saved config does not have."""
    tables = {role: table_of(role, getattr(config, f"{role}_type")) for role in STOCK_PARTS}
    for role, table in (tables | {"genome": keys.GENOME_2_1}).items():
        settings = getattr(config, f"{role}_config")
        for name, default in defaults_of(table).items():
            if hasattr(settings, "__dict__") and not hasattr(settings, name):
                setattr(settings, name, default)


def _species_set_for(config: neat.Config, saved: host.Checkpoint) -> Any:
    """The saved species under the new config. A species set holds on to its own section."""
    old, settings = saved.species_set, config.species_set_config
    sections = (settings, saved.config.species_set_config)
    if all(getattr(each, "target_num_species", "none") != "none" for each in sections):
        # With a target, the file's threshold is only where neat-python 2.1 starts to adjust it.
        settings.compatibility_threshold = sections[1].compatibility_threshold
    if type(old) is config.species_set_type:
        old.species_set_config = settings
        return old
    new = config.species_set_type(settings, old.reporters)
    for name, value in vars(old).items():
        if name in ("species", "genome_to_species", "indexer") or name.startswith("neat_k2_"):
            setattr(new, name, value)
    return new


def _check_suits(config: neat.Config, saved: neat.Config, path: str | os.PathLike[str]) -> None:
    if not isinstance(config, neat.Config):
        raise ConfigError(f"Pass a loaded config, as from neat_k2.load_config, not {config!r}.")
    old, new = saved.genome_type, config.genome_type
    if any(issubclass(old, kind) != issubclass(new, kind) for kind in (K2Genome, AdaptiveGenome)):
        raise ConfigError(
            f"{path} holds {old.__name__}s, which cannot breed {new.__name__}s. "
            f"Use load_config(file, {old.__name__}), or start a new population."
        )
    if issubclass(new, K2Genome):
        check_transfer(saved.genome_config.substrate, config.genome_config.substrate)


def _load(path: str | os.PathLike[str]) -> host.Checkpoint:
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
    return host.Checkpoint(*saved[:6])

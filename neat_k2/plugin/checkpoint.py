"""Resume from a neat-python checkpoint exactly where it was saved."""

from __future__ import annotations

import gzip
import os
import pickle
import zlib

import neat

from neat_k2 import host
from neat_k2.encoding.kinds import Genome, is_k2_config
from neat_k2.errors import ConfigError, GenomeError, RunFileError
from neat_k2.plugin.best_genome import fittest, forget_best, holder_on, keep_best, kept_best
from neat_k2.plugin.config import keys
from neat_k2.plugin.config.loading import STOCK_PARTS, table_of
from neat_k2.plugin.config.section import defaults_of
from neat_k2.plugin.new_config import move_to_config
from neat_k2.plugin.population import Population

# Where the run file stood at the checkpoint. It is kept on the species set, which is restored.
BOOKMARK_ATTRIBUTE = "neat_k2_bookmark"


def restore_checkpoint(
    path: str | os.PathLike[str], config: neat.Config | None = None
) -> neat.Population:
    """Load what `neat.Checkpointer` saved, so that the run goes on as if it had never stopped.

        population = neat_k2.restore_checkpoint("neat-checkpoint-40")
        neat_k2.record(population, "xor.k2run")  # reporters are not restored

    Unlike neat-python's own restore, it brings back the best genome so far, a `seed` in the config
    does not restart the random numbers, and all of a new `config` takes effect. If that is for
    another kind of genome, or has more inputs or outputs, every genome is converted to one that
    computes the same. The result is a `neat_k2.Population` if the run was one, or if its genomes
    become K2 genomes here.

    A checkpoint is a pickle, and loading one can run any code: restore only your own.
    """
    if not (config is None or isinstance(config, neat.Config)):
        raise ConfigError(f"Pass a loaded config, as from neat_k2.load_config, not {config!r}.")
    saved = _load(path)
    _add_newer_keys(saved.config)
    best = _best_so_far(saved)
    cls = Population if hasattr(saved.species_set, "neat_k2_contest") else neat.Population
    if config is None:
        config = saved.config
    else:
        if is_k2_config(config.genome_config) and not is_k2_config(saved.config.genome_config):
            cls = Population
        try:
            saved, best = move_to_config(saved, best, config)
        except GenomeError as error:
            raise GenomeError(f"{path} cannot go on under this config. {error}") from None
    population = host.resume(cls, saved, config)
    population.best_genome = best
    forget_best(population.species)
    keep_best(population.species, config, [best] if best else [])
    if cls is Population and best:
        population.crown()  # the genome that re-tests show best, and not the luckiest
    return population


def _best_so_far(saved: host.Checkpoint) -> Genome | None:
    bookmark = getattr(saved.species_set, BOOKMARK_ATTRIBUTE, None) or {}
    reporters = host.reporters_of(saved.species_set.reporters)
    statistics = [genome for each in reporters for genome in getattr(each, "most_fit_genomes", ())]
    best = (
        kept_best(saved.species_set)
        or bookmark.get("best_genome")  # format 1 kept it here
        or fittest(statistics, saved.config)
    )
    return fittest([best, kept_best(holder_on(saved.config)), saved.best_genome], saved.config)


def _add_newer_keys(config: neat.Config) -> None:
    """A later neat-python or neat-k2 reads settings that the saved config does not have."""
    tables = {role: table_of(role, getattr(config, f"{role}_type")) for role in STOCK_PARTS}
    for role, table in (tables | {"genome": keys.DISTANCE_TERMS}).items():
        settings = getattr(config, f"{role}_config")
        for name, default in defaults_of(table).items():
            if hasattr(settings, "__dict__") and not hasattr(settings, name):
                setattr(settings, name, default)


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
    if (checkpoint := host.as_checkpoint(saved)) is None:
        raise RunFileError(f"{path} holds a {type(saved).__name__}, not a neat-python checkpoint.")
    return checkpoint

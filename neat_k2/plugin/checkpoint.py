"""Resume from a neat-python checkpoint exactly where it was saved."""

from __future__ import annotations

import gzip
import os
import pickle
import random
import zlib
from typing import Any

import neat

from neat_k2.errors import ConfigError, RunFileError
from neat_k2.plugin.k2_genome import K2Genome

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
    _, saved_config, _, _, random_state = _load(path)
    if config is not None:
        _check_suits(config, saved_config.genome_type, path)
    population = neat.Checkpointer.restore_checkpoint(path, config)
    settings = population.config.genome_config
    if config is not None and hasattr(saved_config.genome_config, "node_indexer"):
        settings.node_indexer = saved_config.genome_config.node_indexer
    # Saving took a number from these objects' counters in the run that went on; do the same.
    for counting in (population.species, settings):
        if hasattr(counting, "__getstate__"):
            counting.__getstate__()
    if bookmark := getattr(population.species, BOOKMARK_ATTRIBUTE, None):
        population.best_genome = population.best_genome or bookmark["best_genome"]
    random.setstate(random_state)
    return population


def _check_suits(config: neat.Config, saved: type, path: str | os.PathLike[str]) -> None:
    if not isinstance(config, neat.Config):
        raise ConfigError(f"Pass a loaded config, as from neat_k2.load_config, not {config!r}.")
    if issubclass(config.genome_type, K2Genome) != issubclass(saved, K2Genome):
        raise ConfigError(
            f"{path} holds {saved.__name__}s, which cannot breed {config.genome_type.__name__}s. "
            f"Use load_config(file, {saved.__name__}), or start a new population."
        )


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

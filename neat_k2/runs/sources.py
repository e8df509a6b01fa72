"""Get a genome out of whichever kind of file a user names."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import neat

from neat_k2 import host
from neat_k2.encoding.kinds import Genome
from neat_k2.errors import ConfigError, GenomeError
from neat_k2.history.facts import Setup
from neat_k2.measures.fitness import merit
from neat_k2.plugin.config.loading import load_config
from neat_k2.runs.genomes import KINDS
from neat_k2.runs.pickles import contents
from neat_k2.runs.pickles.checkpoint import saved_run
from neat_k2.runs.pickles.inert import fields, is_pickle, load_inert
from neat_k2.runs.run import Run, open_run
from neat_k2.runs.saved_genome import is_saved_genome, read_saved_genome
from neat_k2.runs.setup import build_config, describe
from neat_k2.runs.suitability import check_fits


class Source(NamedTuple):
    """A genome and what its file says about it. `run` is None unless that is a run file."""

    genome: Genome
    config: neat.Config
    setup: Setup
    run: Run | None = None


def with_estimate(run: Run, key: int) -> Genome:
    """A recorded genome whose fitness is its estimate, and not one lucky evaluation."""
    genome = run.genome(key)
    genome.fitness = run.estimate(key).fitness
    return genome


def holds_a_run(path: Path) -> bool:
    """False for a saved genome, pickle or checkpoint. Anything else is left to `open_run`."""
    return not (path.is_file() and (is_pickle(path) or is_saved_genome(path)))


@contextmanager
def open_genome(
    path: Path, run_id: int | None = None, key: int | None = None, config: Path | None = None
) -> Iterator[Source]:
    """The champion, or the genome with this `key`, of a run file, JSON file, pickle or checkpoint.

    A recorded genome has its estimate as its fitness. `config` is the path of a config file, which
    a pickle needs unless it holds a config too. No code in any of these files is run.
    """
    if config is not None and not (path.is_file() and is_pickle(path)) and path.exists():
        raise ConfigError(f"{path} is not a pickle, and holds its own config. Leave out --config.")
    if holds_a_run(path):
        with open_run(path, run_id) as run:
            genome = with_estimate(run, run.champion_key if key is None else key)
            yield Source(genome, run.config, run.setup, run)
        return
    if run_id is not None:
        raise GenomeError(f"{path} is not a run file, so it has no run {run_id}.")
    if is_pickle(path):
        with contents.interpreting(path):
            source = _unpickled(path, key, config)
    else:
        source = Source(*read_saved_genome(path))
    if key not in (None, source.genome.key):
        raise GenomeError(f"{path} has no genome {key}; it holds genome {source.genome.key}.")
    yield source


def _unpickled(path: Path, key: int | None, config_file: Path | None) -> Source:
    loaded, setup = load_inert(path), None
    if (checkpoint := host.as_checkpoint(loaded)) and contents.is_config(checkpoint.config):
        saved = saved_run(loaded, path)
        genomes, setup = [*saved.leaders, *saved.members.values()], saved.setup
    else:
        # Scripts also pickle a (genome, config) pair, a list of genomes, or a whole population.
        parts = [loaded, *_parts_of(loaded)]
        genomes = [part for part in parts if contents.kind_of_genome(part)]
        if not genomes:
            raise GenomeError(
                f"{path} is a pickle of a {type(loaded).__name__}, and holds no genome. "
                "Pickle the genome that population.run returns."
            )
        for pickled in filter(contents.is_config, parts):
            setup = contents.setup_of(pickled, contents.kind_of_genome(genomes[0]) or "", False)
    if config_file is not None:
        # The file's section is named after the genome's class, which may be the user's own.
        base, name = KINDS[contents.kind_of_genome(genomes[0]) or ""], type(genomes[0]).__name__
        config = load_config(
            config_file, base if name == base.__name__ else type(name, (base,), {})
        )
        setup = describe(config, {}, None)
    elif setup is None:
        raise ConfigError(
            f"{path} is a pickled genome, which does not say how many inputs it has. "
            "Add --config and the config file that it evolved with."
        )
    else:
        config = build_config(setup, f"the config in {path}")

    def standing(inert: Any) -> tuple[bool, float]:
        attributes = contents.attributes_of(inert)
        sign = -1.0 if setup.minimises else host.direction(config)
        return attributes["key"] == key, merit(attributes["fitness"], sign)

    genome = contents.revive(max(genomes, key=standing), config)
    check_fits(genome, config)
    return Source(genome, config, setup)


def _parts_of(loaded: Any) -> list[Any]:
    if isinstance(loaded, list | tuple):
        return list(loaded)
    return list((loaded if isinstance(loaded, dict) else fields(loaded)).values())

"""Begin a population from genomes that have already evolved."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any

from neat_k2 import host
from neat_k2.encoding.kinds import Config, is_k2, is_k2_config
from neat_k2.errors import GenomeError
from neat_k2.network.input_log import listen
from neat_k2.plugin.breeding.strategy import LISTENERS
from neat_k2.plugin.conversion import convert
from neat_k2.plugin.reproduction import K2Reproduction


def start_from(population: Any, start: Any) -> frozenset[int]:
    """Replace the founders by copies of these genomes and by their mutated offspring.

    Each is a genome for the population's config, or a `(genome, its config)` pair as `load_genome`
    returns. Returns the keys of the copies.
    """
    config, reproduction = population.config, population.reproduction
    originals = [_converted(each, config) for each in _listed(start)]
    if not 0 < len(originals) <= config.pop_size:
        raise GenomeError(
            f"start holds {len(originals)} genomes. Pass from 1 to pop_size, {config.pop_size}."
        )
    keys, genomes = list(population.population), {}
    for key, genome in zip(keys, originals, strict=False):
        genome.key, genome.fitness, genomes[key] = key, 0.0, genome  # crossover compares fitnesses
        vars(genome).pop("scores", None)
    for key, parent in zip(keys[len(originals) :], itertools.cycle(originals), strict=False):
        child = genomes[key] = config.genome_type(key)
        host.cross(child, parent, parent, config)
        child.mutate(config.genome_config)
        reproduction.ancestors[key] = (parent.key,)
        if isinstance(reproduction, K2Reproduction):
            reproduction.shares[key] = {parent.key: 1.0}
    for genome in originals:
        genome.fitness = None

    population.population.update(genomes)
    if isinstance(reproduction, K2Reproduction):
        reproduction.starts_at_random = False
        if is_k2_config(config.genome_config):
            listen(config, list(genomes.values())[:LISTENERS])
    population.species = config.species_set_type(config.species_set_config, population.reporters)
    population.species.speciate(config, population.population, 0)
    return frozenset(genome.key for genome in originals)


def _listed(start: Any) -> Iterable[Any]:
    if _is_pair(start) or hasattr(start, "fitness"):
        return [start]
    listed: Iterable[Any] = start.values() if isinstance(start, dict) else start
    return listed


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and hasattr(item[1], "genome_config")


def _converted(item: Any, config: Config) -> Any:
    genome, own_config = item if _is_pair(item) else (item, config)
    if not hasattr(genome, "fitness"):
        raise GenomeError(
            f"start holds a {type(genome).__name__}. Pass genomes, or (genome, config) pairs such "
            "as neat_k2.load_genome returns."
        )
    if is_k2(genome) != is_k2_config(own_config.genome_config):
        raise GenomeError(
            f"start holds a {type(genome).__name__}, and the config is for "
            f"{config.genome_type.__name__}. Pass it as (genome, its own config) to convert it."
        )
    return convert(genome, own_config, config)

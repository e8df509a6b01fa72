"""The measures of genomes, written once over weight space."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np

from neat_k2.encoding.kinds import Config, Genome, is_genome, is_k2, is_k2_config
from neat_k2.errors import GenomeError
from neat_k2.measures.direct import DirectSample
from neat_k2.measures.k2 import K2Sample
from neat_k2.measures.points import Survey

Genomes = Iterable[Any] | Mapping[Any, Any]
"""Genomes, a `{key: genome}` dict, or the `(key, genome)` pairs that a fitness function gets."""
Align = Literal["key", "rank"]


def difference(
    a: Genome, b: Genome, config: Config, *, squared: bool = False, align: Align = "key"
) -> float:
    """The Euclidean distance between two networks' weights.

    The hidden nodes of direct genomes line up by key, or by order of key with `align="rank"`.
    """
    square = _surveys([[a], [b]], config, align)[1].moves[0]
    return square if squared else math.sqrt(square)


def center(genomes: Genomes, config: Config, *, align: Align = "key") -> Genome:
    """The mean of the networks, as a genome of their kind that can be run, drawn and compared."""
    return sample(genomes, config, align).center()


def diversity(
    genomes: Genomes, config: Config, normalized: bool = False, *, align: Align = "key"
) -> float:
    """The sum of the networks' distances to their center; `normalized` gives the mean."""
    distances = np.sqrt(_surveys([genomes], config, align)[0].squares)
    return float(distances.mean() if normalized else distances.sum())


def inertia(genomes: Genomes, config: Config, *, align: Align = "key") -> float:
    """The sum of the networks' squared distances to their center."""
    return float(_surveys([genomes], config, align)[0].squares.sum())


def leap(before: Genomes, after: Genomes, config: Config, *, align: Align = "key") -> float:
    """The distance between the centers of two generations."""
    return math.sqrt(_surveys([before, after], config, align)[1].moves[0])


def heading(
    first: Genomes, second: Genomes, third: Genomes, config: Config, *, align: Align = "key"
) -> float | None:
    """The cosine between the two leaps of three generations; None if either leap is 0."""
    _, middle, last = _surveys([first, second, third], config, align)
    return cosine(middle.moves[0], last.moves[1], last.moves[0])


def volatility(genome: Genome, config: Config) -> float:
    """The sum of a genome's mutation standard deviations, one for each mutable weight."""
    return sample([genome], config).mean_volatility()


def cosine(first: float, second: float, both: float) -> float | None:
    """The cosine between two moves, from the squared length of each and of the two together."""
    lengths = math.sqrt(first) * math.sqrt(second)
    if not 0 < lengths < math.inf:
        return None
    return max(-1.0, min(1.0, (both - first - second) / (2 * lengths)))


def listed(genomes: Genomes) -> list[Any]:
    """The genomes as a list that is not empty."""
    if not isinstance(genomes, Iterable):
        raise GenomeError(
            f"Expected several genomes, not a {type(genomes).__name__}. "
            "Pass a list of genomes, or a population's `.population`."
        )
    members = list(genomes.values() if isinstance(genomes, Mapping) else genomes)
    if not members:
        raise GenomeError("There are no genomes to measure; pass at least one.")
    return [genome for _, genome in members] if isinstance(members[0], tuple) else members


def sample(genomes: Genomes, config: Config, align: Align = "key") -> DirectSample | K2Sample:
    """Read genomes of the config's kind. Both kinds of sample have the same methods."""
    if align not in ("key", "rank"):
        raise ValueError(f'align must be "key" or "rank", not {align!r}.')
    members = listed(genomes)
    genome_config: Any = getattr(config, "genome_config", config)
    if not hasattr(genome_config, "output_keys"):
        raise GenomeError(f"The config must be a neat.Config, not a {type(config).__name__}.")
    k2 = is_k2_config(genome_config)
    for genome in {type(genome): genome for genome in members}.values():
        if is_k2(genome) != k2 or not is_genome(genome):
            raise GenomeError(
                f"A {type(genome).__name__} cannot be measured with a config for "
                f"{'K2' if k2 else 'direct'} genomes. Pass one kind of genome, and its config."
            )
    if k2:
        return K2Sample(members, genome_config.substrate)
    return DirectSample(members, genome_config, align == "rank")


def _surveys(generations: list[Genomes], config: Config, align: Align) -> list[Survey]:
    """A survey of each generation, with its center's distance from each one before."""
    surveys: list[Survey] = []
    with np.errstate(all="ignore"):  # weights that overflow measure as NaN or infinity
        for genomes in generations:
            surveys.append(
                sample(genomes, config, align).points.survey([s.center for s in surveys])
            )
    return surveys

"""Project a run's genomes onto the plane in weight space along which they vary most."""

from __future__ import annotations

import bisect
from dataclasses import dataclass
from typing import Any

import numpy as np

from neat_k2.draw.progress import progress
from neat_k2.draw.timelines import evenly
from neat_k2.encoding.genes import Floats
from neat_k2.errors import LimitError
from neat_k2.measures import center, inertia, weight_map
from neat_k2.runs.run import Run

MAX_GENOMES = 4000
MAX_GENERATIONS = 200
_MAX_AVERAGED = 300
_READ_WEIGHTS = 1e6
_COMPARED_WEIGHTS = 2e8  # pairs of genomes, times the weights of one


@dataclass(frozen=True)
class MapGeneration:
    """A sample of one generation on the map."""

    generation: int
    keys: list[int]
    points: Floats
    fitness: Floats
    species: list[int | None]
    center: Floats
    ancestor: Floats | None
    """The place of the champion's ancestor of that time, or once it is born, of the champion."""
    ancestor_key: int | None


@dataclass(frozen=True)
class Projection:
    """Generations in order, and the fraction of the variance along each axis of the map."""

    generations: list[MapGeneration]
    explained: Floats
    champion_key: int
    champion_birth: int


def project(run: Run, generations: int | None, genomes: int | None) -> Projection:
    """Map about `genomes` genomes, from at most `generations` evenly spaced generations.

    Larger genomes get smaller defaults, so that any map takes seconds.
    """
    weights = max(1.0, *(record.mean_weights for record in run.generations))
    if genomes is None:
        affordable = min((_COMPARED_WEIGHTS / weights) ** 0.5, _READ_WEIGHTS / weights)
        genomes = int(np.clip(affordable, 24, 2000))
    if generations is None:
        generations = int(np.clip(genomes // 12, 4, 40))
    if not (1 <= generations <= MAX_GENERATIONS and 1 <= genomes <= MAX_GENOMES):
        raise LimitError(
            f"A map shows 1 to {MAX_GENERATIONS} generations and 1 to {MAX_GENOMES:,} genomes, "
            f"not {generations:,} and {genomes:,}."
        )
    chosen = evenly([record.generation for record in run.generations], generations)
    line = list(run.infos(run.main_line(run.champion_key)).values())
    births = [info.birth for info in line]
    each = max(genomes // len(chosen), 1)
    most_averaged = max(each, min(_MAX_AVERAGED, int(_READ_WEIGHTS / weights / len(chosen))))
    everyone: list[Any] = []
    samples = []
    for generation in progress(chosen, "Reading generations"):
        # Members come best first, so an even sample spans the fitnesses.
        members = run.members(generation)[::-1]
        keys = evenly(members, each)
        ancestor = line[max(bisect.bisect_right(births, generation) - 1, 0)].key
        averaged = evenly(members, most_averaged)
        read = run.genomes(sorted({*keys, *averaged, ancestor}))
        middle = center([read[key] for key in averaged], run.config)
        everyone += [*(read[key] for key in keys), middle, read[ancestor]]
        samples.append((keys, ancestor if generation >= births[0] else None))
    places = weight_map(everyone, run.config)
    explained = (places**2).sum(axis=0) / (inertia(everyone, run.config) or 1.0)
    parts = np.split(places, np.cumsum([len(keys) + 2 for keys, _ in samples])[:-1])
    mapped = []
    for generation, (keys, forebear), part in zip(chosen, samples, parts, strict=True):
        species, fitness = run.species_of(generation), run.fitnesses_in(generation)
        mapped.append(
            MapGeneration(
                generation,
                keys=keys,
                points=part[:-2],
                fitness=np.array([fitness[key] for key in keys]),
                species=[species[key] for key in keys],
                center=part[-2],
                ancestor=None if forebear is None else part[-1],
                ancestor_key=forebear,
            )
        )
    return Projection(mapped, explained, line[-1].key, births[-1])

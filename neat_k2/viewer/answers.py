"""What the page asks about a run and its pedigree, as plain data."""

from __future__ import annotations

import statistics
import sys
import time
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from neat_k2.draw.timelines import evenly
from neat_k2.history.facts import GenomeInfo, RunInfo
from neat_k2.measures import GenerationRecord
from neat_k2.measures.labels import LABELS
from neat_k2.runs.run import Run
from neat_k2.viewer.values import Answer, number

MAX_DEPTH = 30
MAX_RELATIVES = 4000
_MAX_SCORES_READ = 200_000
_WORDS_AND_SIZES = ("generation", "reading", "species_sizes")


def identity(run: Run) -> Answer:
    """What tells this file from another of its name, and this state of it from any other."""
    catalog, written = run.catalog, None
    with suppress(OSError):  # the file has just gone
        written = run.path.stat().st_mtime_ns  # scores added to a finished run change only this
    revision = zlib.crc32(repr((catalog, written)).encode())
    return {"file": repr(catalog[0].started), "run": run.id, "revision": f"{revision:x}"}


def summary(run: Run, records: Sequence[GenerationRecord]) -> Answer:
    """The run as a whole, with the measures in `records` as columns."""
    series = {name: [getattr(each, name) for each in records] for name in _WORDS_AND_SIZES}
    series |= {name: [number(getattr(each, name)) for each in records] for name in LABELS}
    answer: Answer = {
        "generations": len(run.generations),
        "runs": list(map(_describe, run.catalog)),
        "status": run.status,
        "imported": run.setup.imported,
        "minimises": run.setup.minimises,
        "genome_count": run.genome_count,
        "labels": LABELS,
        "series": series,
        "champion": None,
    }
    if not run.generations:
        return answer
    verdict, latest = run.verdict, run.generations[-1]
    return answer | {
        "champion": run.champion_key,
        "best": run.best_key,
        "best_fitness": number(run.best.fitness),
        "fixed_volatility": latest.fixed_volatility,
        "inputs_source": latest.inputs_source,
        "verdict": {"headline": verdict.headline, "findings": list(map(str, verdict.findings))},
    }


def kin(run: Run, key: int, view: str, depth: int) -> Answer:
    """A genome and its relatives within `depth`; `partial` if there were too many."""
    depth = min(depth, MAX_DEPTH)
    older = set() if view == "descendants" else run.ancestors(key, depth, most=MAX_RELATIVES)
    younger = beyond = set[int]()
    if view != "ancestors":
        # One more level shows where the lines go on.
        beyond = run.descendants(key, depth + 1, most=MAX_RELATIVES)
        if len(beyond) == MAX_RELATIVES:
            younger = run.descendants(key, depth, most=MAX_RELATIVES)
    return {
        "genomes": rows(run, sorted({key, *older, *beyond})),
        "partial": len(younger) == MAX_RELATIVES,
    }


def members(run: Run, generation: int) -> Answer:
    """A generation's genomes, best first."""
    infos = run.infos(run.members(generation))
    then = as_they_were(run, infos, generation)
    return {"genomes": rows(run, infos), "total": len(infos), "then": then}


def as_they_were(run: Run, infos: dict[int, GenomeInfo], generation: int) -> dict[int, Answer]:
    """The fitness and species in `generation` of those genomes whose rows say otherwise."""
    fitness, species = run.fitnesses_in(generation), run.species_of(generation)
    return {
        key: {"fitness": number(fitness[key]), "species": species[key]}
        for key, estimate in run.estimates(infos).items()
        if (fitness[key], species[key]) != (estimate.fitness, infos[key].species)
    }


def rows(run: Run, keys: Iterable[int]) -> list[list[Any]]:
    """Genomes as pedigree.js reads them.

    Many genomes may have the same long list of parents and shares. To save room, only the first
    lists them, and the others give that genome's key instead.
    """
    infos = run.infos(keys)
    estimates = run.estimates(infos)
    table = []
    eldest: dict[object, int] = {}
    for key, info in infos.items():
        life = key, info.birth, info.last_generation, info.species
        estimate = number(estimates[key].fitness), number(estimates[key].standard_error)
        sibling = eldest.setdefault((info.main_parent, info.parents, *info.shares.values()), key)
        parents = ranked_parents(info) if sibling == key else None
        descent = sibling if parents is None else [parents, [info.shares[p] for p in parents]]
        table.append([*life, *estimate, info.nodes, info.weights, descent])
    return table


def ranked_parents(info: GenomeInfo) -> list[int]:
    """The main parent, then the others by share."""
    return sorted(info.parents, key=lambda key: (key != info.main_parent, -info.shares[key]))


def score_series(run: Run) -> Answer:
    """For each named score that is a number, its extremes and median in each generation."""
    records = run.generations
    most = max(2, _MAX_SCORES_READ // records[-1].population_size)
    series: dict[str, dict[str, list[float]]] = {}
    for generation in evenly([record.generation for record in records], most):
        given: dict[str, list[float]] = {}
        for scores in run.scores_in(generation).values():
            for name, value in scores.items():
                if isinstance(value, int | float) and abs(value) <= sys.float_info.max:
                    given.setdefault(name, []).append(float(value))
        for name, values in given.items():
            middle = 2 * statistics.median(value / 2 for value in values)  # cannot overflow
            point = {"highest": max(values), "median": middle, "lowest": min(values)}
            for line, value in {"generations": generation, **point}.items():
                series.setdefault(name, {}).setdefault(line, []).append(value)
    return {"scores": sorted(series.items())}


def _describe(info: RunInfo) -> Answer:
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(info.started))
    return info._asdict() | {"started": started}

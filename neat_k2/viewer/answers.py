"""What the page asks about a run and its pedigree, as plain data."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from neat_k2.draw.fitness_history import best_and_last
from neat_k2.draw.heredity.family import Family
from neat_k2.draw.style import typeset
from neat_k2.history.facts import GenomeInfo, RunInfo
from neat_k2.measures import GenerationRecord
from neat_k2.runs.run import Run
from neat_k2.viewer.values import Answer, fitness, number

MAX_DEPTH = 30
MAX_RELATIVES = 4000
STORY_STEPS = 10

_SERIES: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("generation", "population_size", "non_finite"), int),
    **dict.fromkeys(("best_fitness", "median_fitness"), fitness),
    **dict.fromkeys(("normalized_diversity", "volatility", "mean_weights", "dead_share"), number),
    "fixed_volatility": bool,
    "species_sizes": dict,
    "reading": str,
}


def summary(run: Run, records: Sequence[GenerationRecord]) -> Answer:
    """The run as a whole, with the measures in `records` as columns."""
    catalog, generations = run.catalog, len(run.generations)
    (own,) = (info for info in catalog if info.id == run.id)
    best = run.info(run.best_key) if generations else None
    return {
        "run": run.id,
        "runs": [[info.id, _run_label(info)] for info in catalog],
        "revision": f"{len(catalog)} {run.status} {generations} {own.updated}",
        "status": run.status,
        "kind": run.setup.classes["genome"],
        "minimises": run.setup.minimises,
        "generations": generations,
        "genome_count": run.genome_count,
        "best": best and best.key,
        "best_fitness": best and fitness(best_and_last(run, best).best),
        "series": {
            name: [convert(getattr(record, name)) for record in records]
            for name, convert in _SERIES.items()
        },
    }


def kin(run: Run, key: int, view: str, depth: int) -> Answer:
    """A genome and its relatives within `depth` steps; `partial` if there were too many."""
    searches = {"ancestors": [run.ancestors], "descendants": [run.descendants]}
    sides = [
        search(key, min(depth, MAX_DEPTH), most=MAX_RELATIVES)
        for search in searches.get(view, [run.ancestors, run.descendants])
    ]
    return {
        "genomes": rows(run.infos({key}.union(*sides)).values()),
        "partial": any(len(side) == MAX_RELATIVES for side in sides),
    }


def story(run: Run, key: int, describe: Callable[[int], str] | None = None) -> Answer:
    """The milestones of a genome's main line. `describe` says what changed to make a genome."""
    describe = describe or (lambda step: typeset(run.changes(step).summary(4)))
    family = main_line(run, key)
    line = family.line
    kept, gains = set(family.milestones()[:STORY_STEPS]), family.gains()
    places = [place for place, step in enumerate(line) if step in kept]
    sign = -1 if family.minimises else 1
    steps = [
        {
            "key": line[place],
            "folded": place - before - 1,
            "gain": number(sign * gains[line[place]]) if line[place] in gains else None,
            "summary": describe(line[place]) if place else "",
        }
        for before, place in zip([-1, *places], places, strict=False)
    ]
    genomes = rows(family.infos[step] for step in kept)
    return {"steps": steps, "length": len(line), "genomes": genomes}


def main_line(run: Run, key: int) -> Family:
    """A genome's main line, without the cost of reading its other ancestors."""
    line = run.main_line(key)
    return Family(key, "ancestors", None, run.infos(line), line, run.setup.minimises)


def members(run: Run, generation: int) -> Answer:
    """A generation's genomes, best first."""
    infos = run.infos(run.members(generation)).values()
    then = fitnesses_then(infos, generation, run.fitnesses)
    return {"genomes": rows(infos), "total": len(infos), "then": then}


def fitnesses_then(
    infos: Iterable[GenomeInfo], generation: int, history: Callable[[int], dict[int, float]]
) -> dict[int, object]:
    """The fitness in `generation` of those genomes that lived on and got another."""
    survivors = (info for info in infos if info.last_generation > generation)
    earlier = ((info, history(info.key)[generation]) for info in survivors)
    return {info.key: fitness(value) for info, value in earlier if value != info.fitness}


def rows(infos: Iterable[GenomeInfo]) -> list[list[Any]]:
    """Genomes as source.js reads them."""
    table = []
    for info in infos:
        parents = ranked_parents(info)
        shares = [round(info.shares[parent], 4) for parent in parents]
        life = info.key, info.birth, info.last_generation, info.species, fitness(info.fitness)
        table.append([*life, parents, shares, info.nodes, info.weights])
    return table


def ranked_parents(info: GenomeInfo) -> list[int]:
    """The main parent, then the others by share."""
    return sorted(info.parents, key=lambda key: (key != info.main_parent, -info.shares[key]))


def _run_label(info: RunInfo) -> str:
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(info.started))
    branch = "" if info.parent is None else f", from run {info.parent}"
    return f"Run {info.id}{branch} ({started})"

"""Run one contestant on one search row with one seed."""

from __future__ import annotations

import time
from collections import Counter
from typing import Any

from benchmarks.contestants import CONTESTANTS, Contestant, Settings
from benchmarks.search_rows import SEARCH_ROWS
from examples.tasks.task import Genomes, Task

Run = dict[str, Any]


def search(row: str, name: str, generations: int, overrides: Settings, seed: int) -> Run:
    """Evolve until solved or out of budget. Re-tests count as evaluations too."""
    task = SEARCH_ROWS[row].task(seed)
    started = time.process_time()
    if name == "hyperneat":
        from benchmarks import hyperneat  # only this contestant needs MultiNEAT installed

        run = hyperneat.evolve(task, generations, seed)
    else:
        with CONTESTANTS[name].tuned(overrides):
            run = _evolve(CONTESTANTS[name], task, generations, overrides, seed)
    return {"seed": seed, **run, "seconds": round(time.process_time() - started, 3)}


def _evolve(
    contestant: Contestant, task: Task, generations: int, overrides: Settings, seed: int
) -> Run:
    settings = {**task.settings, **overrides}
    population = contestant.population(settings, seed)
    # Network runs 0.92's genomes too, given the installed version's form of the same config.
    config = CONTESTANTS["neat"].config(settings) if contestant.old else population.config
    sizes: Counter[int] = Counter()  # by generation

    def evaluate(genomes: Genomes, _: Any) -> None:
        sizes[population.generation] += len(genomes)
        task.evaluate(genomes, config)

    winner = None
    try:
        winner = population.run(evaluate, generations)
    except contestant.host.CompleteExtinctionException:
        pass
    except RuntimeError as error:
        # neat-python gives up when species outnumber the places. That run ends unsolved.
        if contestant.genome != "DefaultGenome" or "min_species_size" not in str(error):
            raise

    best = winner or population.best_genome
    scores = task.report(best, config)
    if contestant.genome == "K2Genome":
        for size, larger in task.enlargements().items():
            report = larger.report(best, contestant.config({**larger.settings, **overrides}))
            scores |= {f"{key} at {size}": value for key, value in report.items()}
    return {
        "solved": bool(best.fitness >= config.fitness_threshold),
        "generations": len(sizes),
        "evaluations": sizes.total(),
        "fitness": best.fitness,
        "scores": scores,
        "weights": best.size()[1],
        "species": len(population.species.species),
    }

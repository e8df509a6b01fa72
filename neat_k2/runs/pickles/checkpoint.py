"""What a checkpoint of neat-python 0.92 to 2.1 tells about its run."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from neat_k2 import host
from neat_k2.errors import RunFileError
from neat_k2.history.facts import Setup
from neat_k2.measures.statistics_records import SpeciesFitness
from neat_k2.runs.pickles.contents import is_config, kind_of_genome, setup_of
from neat_k2.runs.pickles.inert import fields


class SavedRun(NamedTuple):
    """A checkpoint's contents. Its genomes are still `Inert` objects, which only hold data."""

    path: Path
    setup: Setup
    generation: int
    """That of `members`. Before 2.1, they have been bred but not evaluated."""
    evaluated: bool
    members: dict[int, Any]
    species: dict[int, int]  # by member
    statistics: dict[int, SpeciesFitness]
    """By generation, if a `neat.StatisticsReporter` was in the run."""
    leaders: list[Any]
    """The best genomes of earlier generations, as far as anything kept them."""


def saved_run(loaded: Any, path: Path) -> SavedRun:
    """Make sense of what `load_inert` gave."""
    if (saved := host.as_checkpoint(loaded)) is None or not is_config(saved.config):
        raise RunFileError(f"{path} is a pickle, but not a checkpoint from neat.Checkpointer.")
    kind = kind_of_genome(next(iter(saved.genomes.values()), None))
    if kind is None:
        raise RunFileError(f"{path} holds no genomes of a kind that neat-k2 knows.")
    species_set = fields(saved.species_set)
    reporters = [fields(each) for each in fields(species_set["reporters"]).get("reporters", ())]

    generation = saved.generation_of_genomes(reporters)
    kept = next((each for each in reporters if "generation_statistics" in each), {})
    species = species_set["species"]
    minimises = saved.minimises(fields(saved.config)["fitness_criterion"])
    return SavedRun(
        path,
        setup_of(saved.config, kind, minimises),
        generation,
        saved.is_evaluated,
        saved.genomes,
        {key: number for number, each in species.items() for key in fields(each)["members"]},
        saved.numbered(kept.get("generation_statistics", []), generation),
        [*kept.get("most_fit_genomes", ()), *species_set.get("neat_k2_best", ())],
    )

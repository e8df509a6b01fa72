"""What a checkpoint of neat-python 0.92 to 2.1 tells about its run."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from neat_k2 import host
from neat_k2.errors import RunFileError
from neat_k2.history.facts import Setup
from neat_k2.runs.pickles.contents import is_config, kind_of_genome, setup_of
from neat_k2.runs.pickles.inert import fields

SpeciesFitness = dict[int, dict[int, float]]  # by species, and then by member


class SavedRun(NamedTuple):
    """A checkpoint's contents. Its genomes are still inert."""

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


def is_checkpoint(loaded: Any) -> bool:
    """Whether this is what `neat.Checkpointer` pickles."""
    return isinstance(loaded, tuple) and len(loaded) >= 5 and is_config(loaded[1])


def saved_run(loaded: Any, path: Path) -> SavedRun:
    """Make sense of what `load_inert` gave."""
    if not is_checkpoint(loaded):
        raise RunFileError(f"{path} is a pickle, but not a checkpoint from neat.Checkpointer.")
    saved = host.Checkpoint(*loaded[:6])
    kind = kind_of_genome(next(iter(saved.genomes.values()), None))
    if kind is None:
        raise RunFileError(f"{path} holds no genomes of a kind that neat-k2 knows.")
    species_set = fields(saved.species_set)
    reporters = [fields(each) for each in fields(species_set["reporters"]).get("reporters", ())]

    # The versions number a checkpoint differently, but its Checkpointer knows the generation.
    finished = next((r["current_generation"] for r in reporters if _is_saver(r)), None)
    generation = saved.generation if finished is None or saved.is_evaluated else finished + 1
    kept = next((each for each in reporters if "generation_statistics" in each), {})
    history = kept.get("generation_statistics", [])
    # In 2.1 the reporter has this generation too, if it was added before the Checkpointer.
    up_to_date = saved.is_evaluated and history and keys_in(history[-1]) == saved.genomes.keys()
    first = generation + bool(up_to_date) - len(history)

    minimises = saved.is_evaluated and fields(saved.config)["fitness_criterion"] == "min"
    return SavedRun(
        path,
        setup_of(saved.config, kind, minimises),
        generation,
        saved.is_evaluated,
        saved.genomes,
        {key: number for number, each in species_set["species"].items() for key in _members(each)},
        dict(enumerate(history, first)),
        [*kept.get("most_fit_genomes", ()), *species_set.get("neat_k2_best", ())],
    )


def keys_in(generation: SpeciesFitness) -> set[int]:
    """The members of one generation of a `StatisticsReporter`."""
    return {key for members in generation.values() for key in members}


def _is_saver(reporter: dict[str, Any]) -> bool:
    return "last_generation_checkpoint" in reporter and "current_generation" in reporter


def _members(species: Any) -> Any:
    return fields(species)["members"]

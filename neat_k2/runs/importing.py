"""Make a run file from the checkpoints of a run that was not recorded.

A checkpoint holds one generation's genomes. If a `neat.StatisticsReporter` was in the run, it also
holds each earlier generation's best genome and all of its fitnesses. It never holds parents.
"""

from __future__ import annotations

import dataclasses
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import neat

from neat_k2.encoding.kinds import Config, Genome
from neat_k2.errors import RunFileError
from neat_k2.history.blocks import gene_counts
from neat_k2.history.facts import IMPORTED, Setup
from neat_k2.history.rounds import Births, Round, ranked
from neat_k2.history.writer import Writer
from neat_k2.measures.record import GenerationRecord
from neat_k2.measures.statistics_records import (
    SpeciesFitness,
    fitness_by_key,
    records_by_generation,
)
from neat_k2.measures.tracker import Tracker
from neat_k2.plugin.scores import scores_of
from neat_k2.runs.pickles.checkpoint import SavedRun, saved_run
from neat_k2.runs.pickles.contents import attributes_of, interpreting, revive
from neat_k2.runs.pickles.inert import load_inert
from neat_k2.runs.sameness import KEY_SPACING, Imprint, imprint, same_genes
from neat_k2.runs.setup import build_config

# The fitnesses of a generation's elites alone say nothing about these.
_OF_ALL_MEMBERS = ("mean_fitness", "median_fitness", "stdev_fitness", "worst_fitness", "tied_share")


@dataclasses.dataclass
class _Generation:
    statistics: SpeciesFitness | None = None
    # The best genomes that its StatisticsReporter kept, by key, of any generation.
    leaders: Mapping[int, Genome] = dataclasses.field(default_factory=dict)
    members: dict[int, Genome] | None = None
    species: Mapping[int, int] = dataclasses.field(default_factory=dict)
    evaluated: bool = False


def import_checkpoints(checkpoints: Iterable[Path], path: Path) -> tuple[int, int]:
    """Add a run to the run file at `path`. Nothing is written until all have been read.

    Returns how many generations have all of their genomes, and how many all of their fitnesses.
    """
    generations, setup, config = _gather(checkpoints)
    sizes = (
        sum(gene_counts(each.members.values())) for each in generations.values() if each.members
    )
    writer = Writer(path.absolute(), dataclasses.replace(setup, imported=True), None, max(sizes))
    status = "interrupted"
    try:
        for facts in _rounds(generations, setup, config):
            writer.append(facts)
        status = IMPORTED
    finally:
        writer.finish(status)
    whole = sum(each.members is not None for each in generations.values())
    scored = sum(each.evaluated or each.statistics is not None for each in generations.values())
    return whole, scored


def _gather(checkpoints: Iterable[Path]) -> tuple[dict[int, _Generation], Setup, neat.Config]:
    """All that is known of each generation, in order, and the last checkpoint's settings."""
    generations: defaultdict[int, _Generation] = defaultdict(_Generation)
    # A restore starts a new StatisticsReporter, so they are told apart by their first generation.
    leaders: defaultdict[int, dict[int, Genome]] = defaultdict(dict)
    latest: tuple[SavedRun, neat.Config] | None = None
    for path in checkpoints:
        with interpreting(path):
            saved = saved_run(load_inert(path), path)
            config = build_config(saved.setup, f"the config in {path}")
            if latest:
                _check_same_run(saved, config, *latest, generations)
            known = leaders[min(saved.statistics, default=saved.generation)]
            for inert in saved.leaders:
                if (key := attributes_of(inert)["key"]) not in known:
                    known[key] = revive(inert, config)
            for number, statistics in saved.statistics.items():
                generations[number].statistics, generations[number].leaders = statistics, known
            generation = generations[saved.generation]
            generation.members = {k: revive(inert, config) for k, inert in saved.members.items()}
            generation.species, generation.evaluated = saved.species, saved.evaluated
        if latest is None or saved.generation > latest[0].generation:
            latest = saved, config
    assert latest is not None
    return dict(sorted(generations.items())), latest[0].setup, latest[1]


def _check_same_run(
    saved: SavedRun,
    config: neat.Config,
    other: SavedRun,
    other_config: neat.Config,
    generations: Mapping[int, _Generation],
) -> None:
    def shape(run: SavedRun, its_config: Config) -> tuple[object, ...]:
        settings = its_config.genome_config
        return run.setup.kind, settings.num_inputs, settings.num_outputs, settings.feed_forward

    known = {n: generations[n].statistics for n in saved.statistics.keys() & generations.keys()}
    pairs = ((before, saved.statistics[number]) for number, before in known.items() if before)
    clashes = sum(a != b and repr(a) != repr(b) for a, b in pairs)  # by text too, for NaN
    # After a restore, neat-python 0.92 uses one generation's number again.
    if clashes > 1 or shape(saved, config) != shape(other, other_config):
        raise RunFileError(
            f"{saved.path} and {other.path} are from different runs. A script that is run again "
            "leaves its earlier checkpoints in the folder: go by the files' dates."
        )


def _rounds(
    generations: Mapping[int, _Generation], setup: Setup, config: neat.Config
) -> Iterator[Round]:
    scored = {number: each.statistics for number, each in generations.items() if each.statistics}
    from_statistics = {r.generation: r for r in records_by_generation(scored, setup.sign)}
    tracker, species_set, seen = Tracker(), SimpleNamespace(), _Seen()
    for number, generation in generations.items():
        members, species, fitness = _members_of(generation)
        measures: dict[str, Any] = {}
        if generation.members is not None and len(members) == len(generation.members):
            for key, genome in members.items():
                genome.fitness = fitness[key]
            species_set.species = _species(members, species, number)
            measures = _measured(tracker.measure(number, members, species_set, config), generation)
        if number in from_statistics:
            measures = _merged(from_statistics[number], measures)
        elif not generation.evaluated and number - 1 in generations:
            # An elite's fitness is from the generation before, and is on record there.
            members = {k: g for k, g in members.items() if k not in seen.last} or members
        if not members:
            continue
        names, born = seen.add(members)
        yield Round(
            number,
            measures | {"best_key": names.get(measures["best_key"], measures["best_key"])},
            ranked({name: fitness[key] for key, name in names.items()}, setup),
            {name: species[key] for key, name in names.items() if key in species},
            Births(born, [{}] * len(born), [None] * len(born)),
            dict.fromkeys(measures["species_sizes"]),
            {name: named for name, genome in born.items() if (named := scores_of(genome))},
        )


def _members_of(
    generation: _Generation,
) -> tuple[dict[int, Genome], Mapping[int, int], dict[int, float]]:
    """The members whose genes are known, each one's species, and its fitness or NaN."""
    members, statistics = generation.members, generation.statistics
    if statistics is None:
        assert members is not None
        fitness = {k: math.nan if g.fitness is None else g.fitness for k, g in members.items()}
        return members, generation.species, fitness
    fitness = fitness_by_key(statistics)
    if members is not None and members.keys() != fitness.keys():
        members = generation.members = None  # the generation was bred again after a restore
    species = {key: number for number, each in statistics.items() for key in each}
    known = members or {key: g for key, g in generation.leaders.items() if key in species}
    return known, species, fitness


def _species(
    members: Mapping[int, Genome], species: Mapping[int, int], generation: int
) -> dict[int, Any]:
    """As much of neat-python's species as the measures look at."""
    grouped: defaultdict[int, dict[int, Genome]] = defaultdict(dict)
    for key in members.keys() & species.keys():
        grouped[species[key]][key] = members[key]
    return {
        number: SimpleNamespace(members=group, fitness_history=[], last_improved=generation)
        for number, group in sorted(grouped.items())
    }


def _measured(record: GenerationRecord, generation: _Generation) -> dict[str, Any]:
    measures = vars(record) | {"species_stagnation": {}, "reading": ""}
    if generation.evaluated or generation.statistics:
        return measures
    return measures | dict.fromkeys(_OF_ALL_MEMBERS) | {"non_finite": 0}


def _merged(from_statistics: GenerationRecord, measured: dict[str, Any]) -> dict[str, Any]:
    """The statistics know every generation's fitnesses, so they judge luck better."""
    known = {k: v for k, v in vars(from_statistics).items() if v is not None and v == v and v != ""}
    del known["fixed_volatility"]
    return vars(from_statistics) | measured | known


class _Seen:
    """The genomes so far. After a restore, neat-python 0.92 gives out its keys again from 1."""

    def __init__(self) -> None:
        self.last: set[int] = set()
        self._imprints: dict[int, Imprint] = {}

    def add(self, members: Mapping[int, Genome]) -> tuple[dict[int, int], dict[int, Genome]]:
        """Each member's key in the run file, and the new genomes by those keys."""
        names, born = {}, {}
        for key, genome in members.items():
            name, genes = key, imprint(genome)
            while name in self._imprints and not same_genes(self._imprints[name], genes):
                name += KEY_SPACING
            if name not in self._imprints:
                self._imprints[name], born[name] = genes, genome
            names[key] = name
        self.last = set(members)
        return names, born

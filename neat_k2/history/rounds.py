"""The rows that one round adds to a run file. A round is one evaluation of a population."""

from __future__ import annotations

import math
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Genome
from neat_k2.history import schema
from neat_k2.history.blocks import pack_blocks, sizes_of
from neat_k2.history.checksums import Row, insert, verify
from neat_k2.history.facts import Bookmark, Setup
from neat_k2.history.values import from_json, to_json
from neat_k2.measures.estimate import Estimate

Scores = Mapping[int, Mapping[str, Any]]


class Births(NamedTuple):
    """The genomes that the run has not held before, and each one's parents."""

    genomes: Mapping[int, Genome]
    shares: Sequence[Mapping[int, float]]
    main_parents: Sequence[int | None]


class Round(NamedTuple):
    """What is stored of one evaluation. A generation that is evaluated again has several."""

    generation: int
    measures: Mapping[str, Any]
    fitness: Mapping[int, float]  # of every member, best first
    species: Mapping[int, int]  # by member
    births: Births
    species_parents: Mapping[int, int | None]  # of the new species
    scores: Scores
    retests: Mapping[int, Sequence[float]] = {}
    champion: tuple[int, Estimate] | None = None


def ranked(fitnesses: Mapping[int, Any], setup: Setup) -> dict[int, float]:
    """The same fitnesses, best first and NaN last; equals keep their order."""
    fitness = {key: float(value) for key, value in fitnesses.items()}
    numbers = [key for key, value in fitness.items() if not math.isnan(value)]
    numbers.sort(key=fitness.__getitem__, reverse=not setup.minimises)
    return dict.fromkeys(numbers, 0.0) | fitness


def add_round(database: sqlite3.Connection, place: Bookmark, facts: Round) -> None:
    """Write a round at this place."""
    run, number, token = place
    best = next(iter(facts.fitness.items()))
    summary = len(facts.births.genomes), to_json(facts.measures), schema.pack_keys([*facts.fitness])
    known = "SELECT 1 FROM species WHERE (run, key) = (?, ?)"
    tables: dict[str, Sequence[Row]] = {
        "steps": [(run, number, facts.generation, token, *best, *summary)],
        "species": [
            (run, key, number, parent)
            for key, parent in facts.species_parents.items()
            if not database.execute(known, (run, key)).fetchall()
        ],
        "scores": [(run, key, number, to_json(named)) for key, named in facts.scores.items()],
        "retests": [
            (run, key, number, facts.generation, schema.pack_numbers(fitnesses))
            for key, fitnesses in facts.retests.items()
        ],
        "champions": [(run, number, facts.champion[0], *facts.champion[1])]
        if facts.champion
        else [],
        **_member_rows(database, place, facts),
    }
    for table, rows in tables.items():
        insert(database, table, run, number, rows)


def add_setup(database: sqlite3.Connection, run: int, number: int, setup: Setup) -> None:
    """Write the setup that holds from this round on."""
    insert(database, "setups", run, number, [(run, number, to_json(vars(setup)))])


def set_inputs(database: sqlite3.Connection, run: int, inputs: Floats) -> None:
    """Replace a run's one sample of inputs, which is filed under round 0."""
    insert(database, "inputs", run, 0, [(run, 0, inputs.shape[1], inputs.astype("<f8").tobytes())])


def add_late_scores(database: sqlite3.Connection, run: int, number: int, scores: Scores) -> None:
    """Add scores to a round that has been written."""
    verify(database, "scores", run, number, number)  # or a new checksum would hide any damage
    query = "SELECT key, scores FROM scores WHERE run = ? AND step = ?"
    texts = dict(database.execute(query, (run, number)))
    for key, named in scores.items():
        texts[key] = to_json(from_json(texts.get(key, "{}")) | dict(named))
    rows = [(run, key, number, text) for key, text in texts.items()]
    insert(database, "scores", run, number, rows)


def _member_rows(
    database: sqlite3.Connection, place: Bookmark, facts: Round
) -> dict[str, Sequence[Row]]:
    """Write the genes of the newborn, and return the rows that tell of every member."""
    run, number, _ = place
    born, shares, main_parents = facts.births

    def lives(keys: Collection[int]) -> list[Iterable[Any]]:
        """The columns that a genome's first evaluation has in common with its later ones."""
        when = repeat(run), keys, repeat(number), repeat(facts.generation)
        return [*when, map(facts.species.get, keys), map(facts.fitness.get, keys)]

    genomes, places = list(born.values()), []
    for blob, count in pack_blocks(genomes):
        block = database.execute("INSERT INTO blocks VALUES (NULL, ?)", (blob,)).lastrowid
        places += [(block, slot) for slot in range(count)]
    # sqlite3 stores a bytearray more quickly than bytes.
    parents = map(bytearray, map(schema.pack_shares, shares))
    stored = *zip(*sizes_of(genomes), strict=True), *zip(*places, strict=True)
    births = zip(*lives(born), main_parents, parents, *stored, strict=False)
    broods: defaultdict[int, list[int]] = defaultdict(list)
    for key, parts in zip(born, shares, strict=True):
        for parent in parts:
            broods[parent].append(key)
    return {
        "genomes": list(births),
        "survivals": list(zip(*lives(facts.fitness.keys() - born.keys()), strict=False)),
        "broods": [(run, key, number, schema.pack_keys(young)) for key, young in broods.items()],
    }

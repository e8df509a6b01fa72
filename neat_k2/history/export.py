"""A run's measures and pedigree as CSV."""

from __future__ import annotations

import csv
import dataclasses
import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from neat_k2.history.facts import GenomeInfo
from neat_k2.history.reader import Reader
from neat_k2.measures.record import GenerationRecord

PEDIGREE_COLUMNS = (
    *("id", "ancestor_list", "origin_time", "destruction_time"),
    *("species", "fitness", "nodes", "weights", "main_parent", "shares"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_measures(run: Reader, file: TextIO) -> None:
    """A row for each generation, with a column for each measure; an undefined one is empty."""
    names = [field.name for field in dataclasses.fields(GenerationRecord)]
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(names)
    writer.writerows(
        [csv_cell(getattr(record, name)) for name in names] for record in run.generations
    )


def write_pedigree(
    run: Reader,
    file: TextIO,
    generations: Iterable[list[GenomeInfo]],
    *,
    main_parents: bool = False,
) -> None:
    """A row for each genome of `run.births()`, in the ALife standard phylogeny format.

    With `main_parents`, a genome lists only that ancestor, and a first row that is no genome is the
    founders' ancestor. The pedigree is then one tree, as many tools need.
    """
    scored = run.score_names
    last = max((record.generation for record in run.generations), default=0)
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow([*PEDIGREE_COLUMNS, *(f"score_{name}" for name in scored)])
    root = None
    if main_parents:
        root = next(key for key in itertools.count() if key not in run)
        first = run.generations[0].generation
        blanks = [None] * (len(PEDIGREE_COLUMNS) - 4 + len(scored))
        writer.writerow([root, "[none]", first - 1, first, *blanks])
    for born in generations:
        scores = run.scores_of(info.key for info in born) if scored else {}
        for info in born:
            named = scores.get(info.key, {})
            row = _pedigree_row(info, last, root)
            writer.writerow([*row, *(csv_cell(named.get(name)) for name in scored)])


def _pedigree_row(info: GenomeInfo, last: int, root: int | None) -> Iterator[Any]:
    main_parent = root if info.main_parent is None else info.main_parent
    parents = info.parents if root is None else [main_parent]
    yield info.key
    yield f"[{','.join(map(str, parents)) or 'none'}]"
    yield info.birth
    yield info.last_generation + 1 if info.last_generation < last else None
    yield from (info.species, info.fitness, info.nodes, info.weights, info.main_parent)
    yield csv_cell(info.shares)


def csv_cell(value: Any) -> Any:
    """A value as it should stand in a CSV file."""
    if isinstance(value, dict):
        return json.dumps(value, separators=(",", ":"))
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return "'" + value  # or a spreadsheet would run it
    return value

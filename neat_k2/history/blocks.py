"""Genomes as plain data, and blocks that hold the genes of many of them."""

from __future__ import annotations

import gc
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, chain
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from neat_k2.encoding.genes import CHILD, COLUMNS, DORMANT, NODE, STEP, WEIGHT, Genes
from neat_k2.encoding.kinds import is_k2
from neat_k2.history.columns import Column, Runs, Scratch, pack, shortest, unpack
from neat_k2.history.values import is_plain
from neat_k2.jit import lazy_module

_kernel = lazy_module("neat_k2.history.cells_kernel")

Fields = dict[str, Any]

# Enough to spread numpy's cost per call, and few enough that reading one genome stays quick.
GENES_PER_BLOCK = 32768
CELL_COLUMNS = ("node", "element", "child", "weight", "step", "dormant")
GENE_SETS = ("nodes", "connections")
_STORED_ELSEWHERE = frozenset({"key", "fitness", "genes", "substrate", *GENE_SETS})


class GenomeData(NamedTuple):
    """A genome without its class: K2 `genes`, or else the attributes of each direct gene."""

    attributes: Fields
    genes: Genes | None = None
    nodes: Sequence[Fields] = ()
    connections: Sequence[Fields] = ()
    mate_share: float = 0.0


class Sizes(NamedTuple):
    """The two parts of some genomes' `size()`."""

    nodes: Sequence[int]
    weights: Sequence[int]


def genome_data(genome: Any) -> GenomeData:
    """The plain data of one genome, exactly as a run file would give it back."""
    return Block(bytes(_pack_block([genome], Scratch())[0])).genome(0)


def gene_counts(genomes: Collection[Any]) -> list[int]:
    """Each one's number of cells or connections, which is what its cost to store follows."""
    k2 = is_k2(next(iter(genomes), None))
    return list(map(len, map(attrgetter("genes.table" if k2 else "connections"), genomes)))


def pack_blocks(genomes: Sequence[Any], scratch: Scratch) -> Iterator[tuple[memoryview, Sizes]]:
    """Split genomes of one kind into blocks, in order: a blob, and the `size()` of each in it.

    Each blob takes the place of the last.
    """
    first = genes = 0
    for last, count in enumerate(gene_counts(genomes), 1):
        genes += count
        if genes >= GENES_PER_BLOCK or last == len(genomes):
            yield _pack_block(genomes[first:last], scratch)
            first, genes = last, 0


def _pack_block(genomes: Sequence[Any], scratch: Scratch) -> tuple[memoryview, Sizes]:
    attributes = [vars(genome) for genome in genomes]
    # Named scores have a table of their own; anything else called `scores` is the user's.
    named = all(isinstance(each["scores"], dict) for each in attributes if "scores" in each)
    without = _STORED_ELSEWHERE | ({"scores"} if named else set())
    if is_k2(genomes[0]):
        columns, sizes = _cell_columns([genome.genes for genome in genomes], scratch)
        columns["mate_share"] = np.array([genome.mate_share for genome in genomes], float)
        columns |= _columns("genome", attributes, without | {"mate_share"})
        return pack(columns, scratch), sizes
    columns = _columns("genome", attributes, without)
    genes = {}
    for name in GENE_SETS:
        sets = [getattr(genome, name).values() for genome in genomes]
        columns[name] = list(map(len, sets))
        genes[name] = list(chain.from_iterable(sets))
    nodes, weights = zip(*[genome.size() for genome in genomes], strict=True)
    return _pack_genes(columns, genes, scratch), Sizes(nodes, weights)


def _pack_genes(
    columns: dict[str, Column], genes: Mapping[str, list[Any]], scratch: Scratch
) -> memoryview:
    columns |= _columns("nodes", list(map(vars, genes["nodes"])))
    # From Python 3.11, `vars` builds each gene a dict, which is slow for so many. A gene without
    # one refers to its class and its values, so a count shows if any has more than the first.
    connections = genes["connections"]
    names = sorted(vars(connections[0])) if connections else []
    if len(gc.get_referents(*connections[1:])) == (len(connections) - 1) * (len(names) + 1):
        with suppress(AttributeError, TypeError, RecursionError):  # a value is missing or not plain
            values = {f"connections.{n}": list(map(attrgetter(n), connections)) for n in names}
            return pack(columns | values, scratch)
    return pack(columns | _columns("connections", list(map(vars, connections))), scratch)


def _cell_columns(genes: Sequence[Genes], scratch: Scratch) -> tuple[dict[str, Column], Sizes]:
    """The columns, and each genome's size, which would take longer to ask it for than to store."""
    tables = [each.table for each in genes]
    lengths = list(map(len, tables))
    total = sum(lengths)
    words = scratch.take("cells", 2 * COLUMNS * (total + 1) * 8).reshape(2, COLUMNS, -1)
    values, starts = words[0].view(float), words[1].view(np.int64)
    counts, seen = np.zeros(COLUMNS, np.int64), np.zeros(2 << max(lengths).bit_length(), np.int64)
    append = _kernel.append
    nodes = [1 + append(table, values, starts, counts, seen) for table in tables]
    columns: dict[str, Column] = {
        "k": [each.k for each in genes],
        "root": [each.root for each in genes],
        "cells": lengths,
    }
    for index, count in enumerate(counts.tolist()):
        found = values[index, :count].astype(np.int32 if index < WEIGHT else float, copy=False)
        column = shortest(found) if index in (WEIGHT, STEP) else found
        if index in (NODE, CHILD, DORMANT):
            starts[index, count] = total
            column = Runs(found, starts[index, 1 : count + 1] - starts[index, :count])
        columns[f"cells.{CELL_COLUMNS[index]}"] = column
    return columns, Sizes(nodes, lengths)


def _columns(
    table: str, rows: Sequence[Fields], without: frozenset[str] = frozenset()
) -> dict[str, Column]:
    """A column for each attribute; one that some rows lack also gets a list of those that don't."""
    columns: dict[str, Column] = {}
    for name in sorted(set().union(*rows) - without):
        try:
            values = list(map(itemgetter(name), rows))
            if _all_plain(name, values):
                columns[f"{table}.{name}"] = values
                continue
        except KeyError:
            pass
        holders = [index for index, row in enumerate(rows) if name in row]
        kept = [index for index in holders if is_plain(rows[index][name])]
        if len(kept) < len(holders) and not name.startswith("_"):
            warnings.warn(
                f"The attribute {name!r} is not plain data (numbers, text, containers and arrays "
                "of them), so it is not saved. Start its name with _ to silence this.",
                stacklevel=1,
            )
        columns[f"{table}.{name}"] = [rows[index][name] for index in kept]
        columns[f"{table}?{name}"] = kept
    return columns


def _all_plain(name: str, values: list[Any]) -> bool:
    # Keys are numbers or pairs of them, and too many to look into.
    return name == "key" or set(map(type, values)) <= {float, int, bool, str} or is_plain(values)


class Block:
    """The genomes in one blob."""

    def __init__(self, blob: bytes) -> None:
        self._columns = columns = unpack(blob)
        self._starts = {
            name: [0, *accumulate(map(int, columns[name]))]
            for name in ("cells", *GENE_SETS)
            if name in columns
        }
        self._holders: Mapping[str, dict[int, int]] = {
            name.replace("?", ".", 1): {row: place for place, row in enumerate(rows)}
            for name, rows in columns.items()
            if "?" in name.partition(".")[0]
        }

    def genome(self, slot: int) -> GenomeData:
        """The data of the genome at this place in the block."""
        (attributes,) = self._rows("genome", slot, slot + 1)
        if "cells" not in self._starts:
            nodes, connections = (
                self._rows(name, *self._starts[name][slot : slot + 2]) for name in GENE_SETS
            )
            return GenomeData(attributes, None, nodes, connections)
        first, last = self._starts["cells"][slot : slot + 2]
        table = np.empty((last - first, COLUMNS))
        for index, name in enumerate(CELL_COLUMNS):
            table[:, index] = self._columns[f"cells.{name}"][first:last]
        k, root = (int(self._columns[name][slot]) for name in ("k", "root"))
        mate_share = float(self._columns["mate_share"][slot])
        return GenomeData(attributes, Genes(k, table, root), mate_share=mate_share)

    def _rows(self, table: str, first: int, last: int) -> list[Fields]:
        rows: list[Fields] = [{} for _ in range(first, last)]
        for column, values in self._columns.items():
            if not column.startswith(table + "."):
                continue
            name = column[len(table) + 1 :]
            if (places := self._holders.get(column)) is None:
                for row, value in zip(rows, values[first:last], strict=True):
                    row[name] = value
            else:
                for index, row in enumerate(rows, first):
                    if index in places:
                        row[name] = values[places[index]]
        return rows

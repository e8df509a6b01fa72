"""Genomes as plain data, and blocks that hold the genes of many of them."""

from __future__ import annotations

import gc
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, chain
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neat_k2.encoding.genes import COLUMNS, NO_CHILD, WEIGHT, Genes
from neat_k2.history.columns import Column, pack, unpack
from neat_k2.history.values import is_plain

Fields = dict[str, Any]
Sizes = list[tuple[int, int]]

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


def genome_data(genome: Any) -> GenomeData:
    """The plain data of one genome, exactly as a run file would give it back."""
    return Block(bytes(_pack_block([genome])[0])).genome(0)


def gene_count(genome: Any) -> int:
    """The number of cells or connections, which is what a genome's cost to store follows."""
    return len(genome.genes.table if hasattr(genome, "genes") else genome.connections)


def pack_blocks(genomes: Sequence[Any]) -> Iterator[tuple[bytearray, Sizes]]:
    """Split genomes of one kind into blocks, in order: a blob, and the `size()` of each in it."""
    first = genes = 0
    for last, genome in enumerate(genomes, 1):
        genes += gene_count(genome)
        if genes >= GENES_PER_BLOCK or last == len(genomes):
            yield _pack_block(genomes[first:last])
            first, genes = last, 0


def _pack_block(genomes: Sequence[Any]) -> tuple[bytearray, Sizes]:
    attributes = [vars(genome) for genome in genomes]
    # Named scores have a table of their own; anything else called `scores` is the user's.
    named = all(isinstance(each["scores"], dict) for each in attributes if "scores" in each)
    columns = _columns("genome", attributes, _STORED_ELSEWHERE | ({"scores"} if named else set()))
    if hasattr(genomes[0], "genes"):
        cells = _cell_columns([genome.genes for genome in genomes])
        return pack({**columns, **cells}), _k2_sizes(cells["cells"], cells["cells.child"])
    genes = {}
    for name in GENE_SETS:
        sets = [getattr(genome, name).values() for genome in genomes]
        columns[name] = np.array(list(map(len, sets)))
        genes[name] = list(chain.from_iterable(sets))
    return _pack_genes(columns, genes), [genome.size() for genome in genomes]


def _pack_genes(columns: dict[str, Column], genes: Mapping[str, list[Any]]) -> bytearray:
    columns |= _columns("nodes", list(map(vars, genes["nodes"])))
    # From Python 3.11, `vars` builds each gene a dict, which is slow for so many. A gene without
    # one refers to its class and its values, so a count shows if any has more than the first.
    connections = genes["connections"]
    names = sorted(vars(connections[0])) if connections else []
    if len(gc.get_referents(*connections[1:])) == (len(connections) - 1) * (len(names) + 1):
        with suppress(AttributeError, TypeError, RecursionError):  # a value is missing or not plain
            values = {f"connections.{n}": list(map(attrgetter(n), connections)) for n in names}
            return pack(columns | values)
    return pack(columns | _columns("connections", list(map(vars, connections))))


def _cell_columns(genes: Sequence[Genes]) -> dict[str, NDArray[Any]]:
    tables = [each.table for each in genes]
    cells = np.concatenate(tables)
    return {
        "k": np.array([each.k for each in genes]),
        "root": np.array([each.root for each in genes]),
        "cells": np.array(list(map(len, tables))),
        **{
            f"cells.{name}": cells[:, index].astype(np.int32 if index < WEIGHT else float)
            for index, name in enumerate(CELL_COLUMNS)
        },
    }


def _k2_sizes(counts: NDArray[Any], children: NDArray[Any]) -> Sizes:
    """Asking each genome for its size would take longer than storing it."""
    (links,) = (children != NO_CHILD).nonzero()
    owners = counts.cumsum().searchsorted(links, side="right")
    names = np.sort(owners << 32 | children[links])
    distinct = names[np.diff(names, prepend=-1) != 0]
    nodes = 1 + np.bincount(distinct >> 32, minlength=len(counts))
    return list(zip(nodes.tolist(), counts.tolist(), strict=True))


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
            name: [0, *accumulate(columns[name].tolist())]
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
        return GenomeData(attributes, Genes(k, table, root))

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

"""Genomes as plain data, and blocks that hold the genes of many of them."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, chain
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from neat_k2.encoding.genes import COLUMNS, WEIGHT, Genes, node_counts
from neat_k2.encoding.kinds import Genome, is_k2
from neat_k2.history.columns import Column, pack, unpack
from neat_k2.history.values import is_plain

Fields = dict[str, Any]

# Large blocks are quicker to write, but reading one genome means decoding its whole block.
GENES_PER_BLOCK = 32768
CELL_COLUMNS = ("node", "element", "child", "weight", "step", "dormant")
_ACTIVATION_COLUMNS = ("level", "cell", "name")
GENE_SETS = ("nodes", "connections")
SCORE_KEEPER = "_keep_scores"  # the attribute by which a genome's later scores reach its file
_STORED_ELSEWHERE = frozenset({"key", "fitness", SCORE_KEEPER})


class GenomeData(NamedTuple):
    """A genome without its class: K2 `genes`, or else the attributes of each direct gene."""

    attributes: Fields
    genes: Genes | None = None
    nodes: Sequence[Fields] = ()
    connections: Sequence[Fields] = ()
    mate_share: float = 0.0


def genome_data(genome: Genome) -> GenomeData:
    """The plain data of one genome, exactly as a run file would give it back."""
    return Block(bytes(_pack_block([genome]))).genome(0)


def gene_counts(genomes: Collection[Genome]) -> list[int]:
    """Each one's number of cells or connections, which is what its cost to store follows."""
    k2 = is_k2(next(iter(genomes), None))
    return list(map(len, map(attrgetter("genes.table" if k2 else "connections"), genomes)))


def sizes_of(genomes: Sequence[Genome]) -> list[tuple[int, int]]:
    """Each one's `size()`."""
    if genes := [genome.genes for genome in genomes if is_k2(genome)]:
        return list(zip(node_counts(genes), gene_counts(genomes), strict=True))
    return [genome.size() for genome in genomes]


def pack_blocks(genomes: Sequence[Genome]) -> Iterator[tuple[bytearray, int]]:
    """Split genomes of one kind into blocks, in order: a blob, and how many are in it."""
    first = genes = 0
    for last, count in enumerate(gene_counts(genomes), 1):
        genes += count
        if genes >= GENES_PER_BLOCK or last == len(genomes):
            yield _pack_block(genomes[first:last]), last - first
            first, genes = last, 0


def _pack_block(genomes: Sequence[Genome]) -> bytearray:
    attributes = [vars(genome) for genome in genomes]
    # Named scores have a table of their own; anything else called `scores` is the user's.
    named = all(isinstance(each["scores"], dict) for each in attributes if "scores" in each)
    without = _STORED_ELSEWHERE | ({"scores"} if named else set())
    if k2_genomes := [genome for genome in genomes if is_k2(genome)]:
        columns = _cell_columns([genome.genes for genome in k2_genomes])
        columns["mate_share"] = np.array([each.get("mate_share", 0) for each in attributes], float)
        columns |= _columns("genome", attributes, without | {"genes", "substrate", "mate_share"})
        return pack(columns)
    columns = _columns("genome", attributes, without | set(GENE_SETS))
    for name in GENE_SETS:
        sets = [getattr(genome, name).values() for genome in genomes]
        columns[name] = list(map(len, sets))
        columns |= _columns(name, list(map(vars, chain.from_iterable(sets))))
    return pack(columns)


def _cell_columns(genes: Sequence[Genes]) -> dict[str, Column]:
    cells = np.concatenate([each.table for each in genes])
    columns: dict[str, Column] = {
        "k": [each.k for each in genes],
        "root": [each.root for each in genes],
        "cells": [len(each.table) for each in genes],
    }
    if any(each.design for each in genes):
        columns["design"] = [each.design for each in genes]
    if activations := [row for each in genes for row in each.activations]:
        columns["activations"] = [len(each.activations) for each in genes]
        for name, column in zip(_ACTIVATION_COLUMNS, zip(*activations, strict=True), strict=True):
            columns[f"activations.{name}"] = list(column)
    names = cells[:, :WEIGHT].T.astype(np.int32, order="C")
    for name, values in zip(CELL_COLUMNS, (*names, *cells[:, WEIGHT:].T), strict=True):
        columns[f"cells.{name}"] = values
    return columns


def _columns(
    table: str, rows: Sequence[Fields], without: frozenset[str] = frozenset()
) -> dict[str, Column]:
    """A column for each attribute. If some rows lack it, a second lists the rows that have it."""
    columns: dict[str, Column] = {}
    for name in sorted(set().union(*rows) - without):
        values = [row[name] for row in rows if name in row]
        if len(values) == len(rows) and _all_plain(name, values):
            columns[f"{table}.{name}"] = values
            continue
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
    # Genes' keys are always numbers or pairs of them, and checking each would be slow.
    return name == "key" or set(map(type, values)) <= {float, int, bool, str} or is_plain(values)


class Block:
    """The genomes in one blob."""

    def __init__(self, blob: bytes) -> None:
        self._columns = columns = unpack(blob)
        self._starts = {
            name: [0, *accumulate(map(int, columns[name]))]
            for name in ("cells", "activations", *GENE_SETS)
            if name in columns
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
        design = self._columns["design"][slot] if "design" in self._columns else ""
        genes = Genes(k, table, root, design=design)
        if "activations" in self._starts:
            rows = self._rows("activations", *self._starts["activations"][slot : slot + 2])
            genes = genes.with_activations(map(itemgetter(*_ACTIVATION_COLUMNS), rows))
        return GenomeData(attributes, genes, mate_share=mate_share)

    def _rows(self, table: str, first: int, last: int) -> list[Fields]:
        rows: list[Fields] = [{} for _ in range(first, last)]
        for column, values in self._columns.items():
            if column.startswith(table + "."):
                name = column[len(table) + 1 :]
                holders = self._columns.get(f"{table}?{name}")
                if holders is None:
                    holders, values = range(first, last), values[first:last]
                for row, value in zip(holders, values, strict=True):
                    if first <= row < last:
                        rows[row - first][name] = value
        return rows

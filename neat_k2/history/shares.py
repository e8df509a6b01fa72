"""Each parent's part in a child, where the reproduction does not say."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from neat_k2.encoding.genes import ELEMENT, NODE


def crossover_shares(
    parents: Mapping[int, Sequence[int]], genomes: Mapping[int, Any], fitness: Mapping[int, float]
) -> dict[int, dict[int, float]]:
    """The shares that NEAT's crossover gives on average, for each child in `parents`.

    A child has its fitter parent's genes, and takes half of those that match from the other.
    Any other number of parents, or parents missing from `genomes`, share equally.
    """
    couples = {
        (each[0], each[1])
        for each in parents.values()
        if len(each) == 2 and each[0] != each[1] and each[0] in genomes and each[1] in genomes
    }
    genes = _gene_masks({key: genomes[key] for couple in couples for key in couple})
    crossed = {}
    for a, b in couples:
        fitter = a if fitness[a] > fitness[b] else b  # a tie goes to the second, as in neat-python
        other = (genes[a] & genes[b]).bit_count() / (2 * genes[fitter].bit_count() or 1)
        crossed[a, b] = {a: 1 - other, b: other} if fitter == a else {a: other, b: 1 - other}
    return {
        child: crossed.get(tuple(each)) or _equal(each)  # type: ignore[arg-type]
        for child, each in parents.items()
    }


def _equal(parents: Sequence[int]) -> dict[int, float]:
    return {parent: parents.count(parent) / len(parents) for parent in parents}


def _gene_masks(genomes: Mapping[int, Any]) -> dict[int, int]:
    """Each genome's set of genes as the bits of an integer, which intersect at little cost."""
    if not genomes:
        return {}
    sizes, names = _gene_names(list(genomes.values()))
    order = names.argsort(kind="stable")  # quick on lists that are each sorted already
    ranked = names[order]
    bits = np.concatenate(([0], np.cumsum(ranked[1:] != ranked[:-1])))[: len(names)]
    present = np.zeros((len(sizes), bits.max(initial=0) + 1), bool)
    present[np.repeat(np.arange(len(sizes)), sizes)[order], bits] = True
    masks = (int.from_bytes(row.tobytes(), "big") for row in np.packbits(present, axis=1))
    return dict(zip(genomes, masks, strict=True))


def _gene_names(genomes: Sequence[Any]) -> tuple[list[int], Any]:
    """How many genes each genome has, and a number for each of them that matching genes share."""
    if hasattr(genomes[0], "genes"):
        tables = [genome.genes.table for genome in genomes]
        cells = np.concatenate(tables)
        return list(map(len, tables)), cells[:, NODE] * genomes[0].genes.k ** 2 + cells[:, ELEMENT]
    names: list[int] = []
    for genome in genomes:
        names += [~key for key in genome.nodes]
        names += [gene.innovation for gene in genome.connections.values()]
    return [len(genome.nodes) + len(genome.connections) for genome in genomes], np.array(names)

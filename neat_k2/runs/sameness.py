"""Tell whether two genomes have the same genes. A key does not say so, since keys get reused."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from neat_k2 import host
from neat_k2.encoding.kinds import Genome, is_k2

# A second genome under one key is recorded under that key plus this, a third plus twice this.
KEY_SPACING = 10**9

Imprint = Mapping[str, Any]


def imprint(genome: Genome) -> Imprint:
    """A record of a genome's genes as they are now, which stays so if the genome is changed."""
    if is_k2(genome):
        genes = genome.genes  # their table is read-only, so it needs no copy
        functions = genome.activation, genes.activations
        return {"kind": "k2", "root": genes.root, "table": genes.table, "functions": functions}
    columns: dict[str, Any] = {"kind": "direct"}
    for group in ("nodes", "connections"):
        genes_by_key = getattr(genome, group)
        columns[group], all_genes = list(genes_by_key), list(genes_by_key.values())
        for name in host.attribute_names(all_genes[0]) if all_genes else ():
            columns[f"{group}.{name}"] = [getattr(gene, name, None) for gene in all_genes]
    return columns


def same_genes(first: Imprint, second: Imprint) -> bool:
    """Whether two imprints agree in what both have. A user's class may add attributes."""
    return all(_equal(first[name], second[name]) for name in first if name in second)


def _equal(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray):
        return first is second or np.array_equal(first, second)
    try:
        return bool(first == second)
    except ValueError:  # genes of the user's own may hold arrays
        return all(map(np.array_equal, first, second))

"""`activation_*` for genes with no design: each hidden neuron and output has its own function."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from neat_k2.encoding.genes import Genes, Ints
from neat_k2.encoding.variation.sites import CODE, TARGET_LEVEL, Sites


def redraw(
    genes: Genes, sites: Sites, chosen: Ints, options: Sequence[str], rng: np.random.Generator
) -> Genes:
    """The genes with a random one of the options at each chosen row of the sites' table."""
    drawn = [
        (level, code >> sites.substrate.shift(level), options[int(rng.integers(len(options)))])
        for code, level in sites.table[chosen][:, (CODE, TARGET_LEVEL)].tolist()
    ]
    return genes.with_activations([*genes.activations, *drawn])


def difference(first: Genes, second: Genes) -> float:
    """The fraction of their listed activations that two genomes do not have in common."""
    if first.activations == second.activations:
        return 0.0
    ours, theirs = set(first.activations), set(second.activations)
    return len(ours ^ theirs) / len(ours | theirs)

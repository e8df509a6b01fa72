"""A K2 genome's weights as one vector, for strategies that do arithmetic on them."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import STEP, WEIGHT, Floats
from neat_k2.encoding.kinds import Config
from neat_k2.plugin.k2_genome import K2Genome


def has_plain_genomes(config: Config) -> bool:
    """Whether the genomes are K2's, with no `mutate` or crossover of the user's to be called."""
    return all(
        getattr(config.genome_type, name, None) is getattr(K2Genome, name)
        for name in ("mutate", "configure_crossover")
    )


def distinct_rows(rows: Floats) -> list[int]:
    """Where each different row first stands."""
    as_bytes = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel().tolist()
    return sorted(dict(zip(as_bytes[::-1], range(len(rows))[::-1], strict=True)).values())


def weights_of(genome: K2Genome) -> Floats:
    """The weights, in an order that is the same for all genomes of one structure."""
    return genome.genes.table[:, WEIGHT]


def with_weights(model: K2Genome, key: int, weights: Floats, steps: Floats) -> K2Genome:
    """A new genome with the structure of `model`, and these weights and mutation steps."""
    table = model.genes.table.copy()
    table[:, WEIGHT], table[:, STEP] = weights, steps
    genes = model.genes.with_table(table)
    return type(model).assemble(key, genes, model.activation, model.substrate)

"""Each parent's part in a child, where the reproduction does not say."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from neat_k2.encoding.kinds import Genome, is_k2


def crossover_shares(
    parents: Mapping[int, Sequence[int]],
    children: Mapping[int, Genome],
    genomes: Mapping[int, Genome],
    merits: Mapping[int, float],
) -> dict[int, dict[int, float]]:
    """The shares in each child of `parents`, from the earlier `genomes` and their `merits`.

    A K2 child knows the less fit parent's part. For a direct one this gives the average: NEAT's
    crossover takes half of the matching genes from that parent. Any other number of parents, or
    parents missing from `genomes`, share equally.
    """
    shares, couples = {}, {}
    for child, keys in parents.items():
        if len(keys) == 2 and keys[0] != keys[1] and keys[0] in genomes and keys[1] in genomes:
            couples[child] = keys
        else:
            shares[child] = {key: keys.count(key) / len(keys) for key in keys}
    k2 = is_k2(next(iter(genomes.values()), None))
    masks = {} if k2 else _gene_masks({k: genomes[k] for c in couples.values() for k in c})
    for child, (a, b) in couples.items():
        # As in each kind's crossover, a tie goes to the second, and only K2's looks out for NaN.
        first_leads = merits[a] > merits[b] or (k2 and merits[b] != merits[b])
        if k2:
            part = getattr(children[child], "mate_share", 0.0)
        else:
            own = masks[a if first_leads else b].bit_count()
            part = (masks[a] & masks[b]).bit_count() / (2 * own or 1)
        shares[child] = {a: 1 - part, b: part} if first_leads else {a: part, b: 1 - part}
    return shares


def _gene_masks(genomes: Mapping[int, Any]) -> dict[int, int]:
    """Each direct genome's genes as the bits of an integer, which intersect at little cost."""
    names: list[int] = []
    for genome in genomes.values():
        names += [~key for key in genome.nodes]
        names += [gene.innovation for gene in genome.connections.values()]
    sizes = [len(genome.nodes) + len(genome.connections) for genome in genomes.values()]
    distinct, bits = np.unique(np.array(names), return_inverse=True)
    present = np.zeros((len(sizes), len(distinct)), bool)
    present[np.repeat(np.arange(len(sizes)), np.array(sizes, int)), bits] = True
    masks = (int.from_bytes(row.tobytes(), "big") for row in np.packbits(present, axis=1))
    return dict(zip(genomes, masks, strict=True))

"""Trace genes back to the ancestors in which they first appeared."""

from __future__ import annotations

import functools
import heapq
from collections.abc import Callable

from neat_k2.encoding.kinds import Genome
from neat_k2.history.facts import Origin
from neat_k2.history.pedigree import Pedigree
from neat_k2.measures.changes import Gene, gene_values

# A connection that is deleted and made again has a new innovation number, and is a new gene.
Identity = tuple[Gene, int | None]


def origins(pedigree: Pedigree, key: int, load: Callable[[int], Genome]) -> dict[Gene, Origin]:
    """Follow each gene through the parent with the greatest share that has it, until none does."""

    @functools.lru_cache(maxsize=256)
    def genes_of(key: int) -> dict[Identity, None]:
        genes = gene_values(load(key)).items()
        return dict.fromkeys((gene, values.get("innovation")) for gene, values in genes)

    found: dict[Gene, Origin] = {}
    order = list(genes_of(key))
    carried = {key: set(order)}
    # Youngest first, so that each ancestor is read once, with all the genes that lead to it.
    waiting = [(0, key)]
    while waiting:
        info = pedigree.info(heapq.heappop(waiting)[1])
        genes = carried.pop(info.key)
        givers = [parent for parent, share in info.shares.items() if share > 0]
        for parent in sorted(givers, key=lambda p: (p != info.main_parent, -info.shares[p])):
            if genes and (inherited := genes & genes_of(parent).keys()):
                if parent not in carried:
                    heapq.heappush(waiting, (-pedigree.info(parent).birth, parent))
                carried.setdefault(parent, set()).update(inherited)
                genes -= inherited
        found |= {gene: Origin(info.key, info.birth) for gene, _ in genes}
    return {gene: found[gene] for gene, _ in order}

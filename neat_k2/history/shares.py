"""Each parent's part in a child, where the reproduction does not say."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from neat_k2.encoding.kinds import DirectGenome, Genome, is_k2


def crossover_shares(
    parents: Mapping[int, Sequence[int]],
    children: Mapping[int, Genome],
    genomes: Mapping[int, Genome],
    merits: Mapping[int, float],
) -> dict[int, dict[int, float]]:
    """Each child's shares by parent, given its `parents` among the earlier `genomes`.

    A K2 child notes how much the less fit parent gave. A direct one does not, so this gives what
    NEAT's crossover takes from that parent on average: half of the genes that both have. Parents
    have equal shares if there are not two of them, or if one is missing from `genomes`.
    """
    shares, couples = {}, {}
    for child, keys in parents.items():
        if len(keys) == 2 and keys[0] != keys[1] and keys[0] in genomes and keys[1] in genomes:
            couples[child] = keys
        else:
            shares[child] = {key: keys.count(key) / len(keys) for key in keys}
    k2 = is_k2(next(iter(genomes.values()), None))
    mates = {key: genomes[key] for couple in couples.values() for key in couple}
    genes = {key: _gene_names(mate) for key, mate in mates.items() if not is_k2(mate)}
    for child, (a, b) in couples.items():
        # As in each kind's crossover, a tie goes to the second, and only K2's looks out for NaN.
        first_leads = merits[a] > merits[b] or (k2 and merits[b] != merits[b])
        if k2:
            part = getattr(children[child], "mate_share", 0.0)
        else:
            part = len(genes[a] & genes[b]) / (2 * len(genes[a if first_leads else b]) or 1)
        shares[child] = {a: 1 - part, b: part} if first_leads else {a: part, b: 1 - part}
    return shares


def _gene_names(genome: DirectGenome) -> set[int]:
    """What NEAT's crossover lines a direct genome's genes up by. Nodes get negative numbers."""
    return {~key for key in genome.nodes} | {c.innovation for c in genome.connections.values()}

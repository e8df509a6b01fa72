"""The layout of a population in weight space: its clusters and its map."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.errors import GenomeError, LimitError
from neat_k2.measures.population import Align, Genomes, center, listed, sample

MAX_COMPARED = 5000
MAX_AUTOMATIC_CLUSTERS = 8
# Clusters are distinct if joining them would cost this many times as much as any join within them.
DISTINCT = 1.5


def clusters(
    genomes: Genomes,
    config: Config,
    count: int | None = None,
    *,
    species: Any = None,
    align: Align = "key",
) -> dict[int, list[Genome]]:
    """Group similar networks, largest group first.

    With `species`, a species set or `{genome key: species id}`, the groups are the species, by id.
    Otherwise Ward's method finds at most `count` groups in weight space, numbered from 0; with no
    `count` it cuts where the groups are most distinct.
    """
    members = listed(genomes)
    if species is None:
        labels = _ward_labels(members, config, count, align)
    elif count is not None:
        raise ValueError("Pass either a count of clusters or species, not both.")
    else:
        labels = _species_labels(members, species)
    groups = defaultdict(list)
    for label, genome in zip(labels, members, strict=True):
        groups[label].append(genome)
    by_size = sorted(groups.items(), key=lambda item: -len(item[1]))
    return dict(enumerate(group for _, group in by_size) if species is None else by_size)


def cluster_centers(
    genomes: Genomes,
    config: Config,
    count: int | None = None,
    *,
    species: Any = None,
    align: Align = "key",
) -> dict[int, Genome]:
    """The center of each group that `clusters` finds, under the same number."""
    groups = clusters(genomes, config, count, species=species, align=align)
    return {label: center(group, config, align=align) for label, group in groups.items()}


def weight_map(
    genomes: Genomes, config: Config, dimensions: int = 2, *, align: Align = "key"
) -> Floats:
    """A row of coordinates for each genome, along the principal axes of weight space."""
    from scipy.linalg import eigh

    if dimensions < 1:
        raise ValueError(f"A map needs at least 1 dimension, not {dimensions}.")
    squares = _pairwise(listed(genomes), config, align)
    count = len(squares)
    # Classical scaling (Torgerson), which for Euclidean distances is exactly PCA.
    means = squares.mean(axis=0)
    products = (means[:, None] + means - means.mean() - squares) / 2
    variances, axes = eigh(products, subset_by_index=(max(count - dimensions, 0), count - 1))
    variances[variances < 1e-12 * variances[-1]] = 0.0
    found = (axes * np.sqrt(np.maximum(variances, 0.0)))[:, ::-1]
    coordinates = np.zeros((count, dimensions))
    # An axis could point either way. To make the map repeatable, its farthest genome is positive.
    farthest = found[np.abs(found).argmax(axis=0), np.arange(found.shape[1])]
    coordinates[:, : found.shape[1]] = found * np.sign(farthest)
    return coordinates


def _pairwise(members: list[Genome], config: Config, align: Align) -> Floats:
    if len(members) > MAX_COMPARED:
        raise LimitError(
            f"Comparing every pair of {len(members):,} genomes is past the limit of "
            f"{MAX_COMPARED:,}. Pass a sample of them."
        )
    with np.errstate(all="ignore"):
        squares = sample(members, config, align).points.pairwise()
    if not np.isfinite(squares).all():
        raise GenomeError("Some weights are NaN or too large to compare; leave those genomes out.")
    return squares


def _species_labels(members: list[Genome], species: Any) -> list[int]:
    species_of = getattr(species, "genome_to_species", species)
    try:
        return [species_of[genome.key] for genome in members]
    except KeyError as error:
        raise GenomeError(
            f"Genome {error} is in none of these species. Pass the species of its own generation."
        ) from None


def _ward_labels(
    members: list[Genome], config: Config, count: int | None, align: Align
) -> list[int]:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if count is not None and count < 1:
        raise ValueError(f"The count of clusters must be at least 1, not {count}.")
    if len(members) == 1:
        return [0]
    joins = linkage(squareform(np.sqrt(_pairwise(members, config, align)), checks=False), "ward")
    costs = joins[::-1, 2]
    if count is None:
        top = costs[: min(MAX_AUTOMATIC_CLUSTERS, len(members) // 2 + 1)]
        gaps = top[:-1] - DISTINCT * top[1:]
        count = int(gaps.argmax()) + 2 if gaps.max(initial=0.0) > 0 else 1
    labels: list[int] = fcluster(joins, costs[count - 1 :].max(initial=0.0), "distance").tolist()
    return labels

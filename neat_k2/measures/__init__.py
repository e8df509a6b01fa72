"""Weight space and the measures of a population, for every kind of genome."""

from neat_k2.measures.clustering import cluster_centers, clusters, weight_map
from neat_k2.measures.population import (
    center,
    difference,
    diversity,
    heading,
    inertia,
    leap,
    volatility,
)
from neat_k2.measures.record import GenerationRecord

__all__ = [
    "GenerationRecord",
    "center",
    "cluster_centers",
    "clusters",
    "difference",
    "diversity",
    "heading",
    "inertia",
    "leap",
    "volatility",
    "weight_map",
]

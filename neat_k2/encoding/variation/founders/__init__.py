"""Founders, the genomes of generation 0. Each is of one kind, drawn by the kinds' likelihoods."""

from neat_k2.encoding.variation.founders.base import Founder
from neat_k2.encoding.variation.founders.dense import DenseFounder
from neat_k2.encoding.variation.founders.free import FreeFounder
from neat_k2.encoding.variation.founders.related import RelatedFounder

__all__ = ["FOUNDERS", "Founder", "FreeFounder"]

# Where none of these suits the config, every founder is a `FreeFounder`.
FOUNDERS: tuple[type[Founder], ...] = (DenseFounder, RelatedFounder)

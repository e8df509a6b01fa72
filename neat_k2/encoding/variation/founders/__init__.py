"""Founders, the genomes of generation 0. Each kind that suits the config is equally likely."""

from neat_k2.encoding.variation.founders.base import Founder
from neat_k2.encoding.variation.founders.filter import FilterFounder
from neat_k2.encoding.variation.founders.free import FreeFounder
from neat_k2.encoding.variation.founders.product import ProductFounder

__all__ = ["FOUNDERS", "Founder"]

FOUNDERS: tuple[type[Founder], ...] = (FreeFounder, ProductFounder, FilterFounder)

"""Designs: K2 genes seen as feature maps, pooling and relations between positions.

A design only says how to read a gene table. The genes are ordinary ones, and run without it.
"""

from neat_k2.encoding.design.model import FeatureMaps, Model, feature_maps

__all__ = ["FeatureMaps", "Model", "feature_maps"]

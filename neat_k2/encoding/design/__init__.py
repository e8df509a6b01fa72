"""Designs: the genes of a genome with many inputs, described as layers.

A *sheet* is a layer of hidden neurons on a grid: feature maps, or pooling. A *head* is one way from
the inputs, through any sheets, to the outputs. A *design* is a list of heads, from which a whole
gene table follows. Those genes are ordinary ones, and run without their design.
"""

from neat_k2.encoding.design.model import Model

__all__ = ["Model"]

"""K2 Graph genomes, measures and pictures for neat-python."""

from neat_k2 import draw as draw

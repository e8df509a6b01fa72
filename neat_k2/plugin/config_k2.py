"""Format-1 checkpoints and pickled configs look for `K2GenomeConfig` in this module."""

from neat_k2.plugin.config.k2 import K2GenomeConfig as K2GenomeConfig

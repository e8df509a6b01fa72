"""Genomes of any kind with some history behind them."""

import copy

import neat


def varied_genome(config, mutations=25):
    """A founder after this many mutations."""
    small = copy.copy(config)
    small.pop_size = 4
    genome = max(neat.Population(small).population.values(), key=lambda founder: founder.size())
    for _ in range(mutations):
        genome.mutate(config.genome_config)
    return genome

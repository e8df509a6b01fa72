import copy

import neat
import numpy as np
import pytest

from neat_k2 import K2Genome, center, cluster_centers, difference
from neat_k2.errors import GenomeError, LimitError
from neat_k2.measures import clusters, weight_map
from neat_k2.measures.clustering import MAX_COMPARED
from tests.measures.test_direct import dense, mutants
from tests.support import make_config


def families(*sizes):
    """Tight families that lie far apart."""
    config = make_config(neat.DefaultGenome, pop_size=sum(sizes))
    genomes = list(neat.Population(config).population.values())
    for genome, family in zip(genomes, np.repeat(range(len(sizes)), sizes), strict=True):
        genome.connections[-1, 0].weight += 100 * (family % 2)
        genome.connections[-2, 0].weight += 100 * (family // 2)
    return genomes, config


@pytest.mark.parametrize("sizes", [(9, 5), (8, 6, 4), (7, 6, 5, 4)])
def test_distinct_families_are_found_largest_first(sizes):
    genomes, config = families(*sizes)
    groups = clusters(genomes[::-1], config)
    assert [len(group) for group in groups.values()] == list(sizes)
    assert groups[0] == genomes[: sizes[0]][::-1]
    middle = cluster_centers(genomes, config)[0]
    assert difference(middle, center(genomes[: sizes[0]], config), config) == 0


def test_a_count_is_an_upper_bound():
    genomes, config = families(5, 5)
    assert [len(clusters(genomes, config, count)) for count in (1, 3, 10, 99)] == [1, 3, 10, 10]
    assert len(clusters([copy.deepcopy(genomes[0]) for _ in range(6)], config, 3)) == 1
    assert len(clusters(genomes[:1], config)) == len(clusters(genomes[:2], config)) == 1


@pytest.mark.parametrize("kind", [neat.DefaultGenome, K2Genome])
def test_centers_by_species(kind):
    config = make_config(kind, pop_size=30, compatibility_threshold=1)
    population = neat.Population(config)
    centers = cluster_centers(population.population, config, species=population.species)
    assert len(centers) == len(population.species.species) > 1
    for key, species in population.species.species.items():
        expected = center(species.members, config)
        assert difference(centers[key], expected, config) == pytest.approx(0, abs=1e-12)
    with pytest.raises(GenomeError, match="in none of these species"):
        clusters(population.population, config, species={})


def test_the_map_is_principal_component_analysis():
    genomes, config = mutants(pop_size=25)
    rows = dense(genomes)
    axes, sizes, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    assert np.abs(weight_map(genomes, config, 3)) == pytest.approx(np.abs(axes * sizes)[:, :3])


def test_a_map_with_more_dimensions_than_genomes_is_padded():
    (a, b, *_), config = mutants()
    places = weight_map([a, b], config, 3)
    assert np.ptp(places, axis=0) == pytest.approx([difference(a, b, config), 0, 0])


def test_refusals():
    genomes, config = families(3)
    with pytest.raises(LimitError, match="Pass a sample"):
        weight_map(genomes * MAX_COMPARED, config)
    with pytest.raises(ValueError, match="at least 1"):
        clusters(genomes, config, 0)
    genomes[0].nodes[0].bias = np.nan
    with pytest.raises(GenomeError, match="NaN"):
        weight_map(genomes, config)

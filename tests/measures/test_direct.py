import copy
import math

import neat
import numpy as np
import pytest
from neat.graphs import creates_cycle
from neat.iznn import IZGenome

import neat_k2
from neat_k2 import center, difference, diversity, heading, inertia, leap, volatility
from neat_k2.errors import GenomeError, LimitError
from neat_k2.measures.population import sample
from neat_k2.network.direct_program import feeding_outputs
from tests.support import make_config


def mutants(kind=neat.DefaultGenome, rounds=12, **keys):
    """A population after some rounds of mutation, with few hidden keys so that they overlap."""
    config = make_config(kind, **{"pop_size": 12, "num_hidden": 3, "num_outputs": 2} | keys)
    founders = list(neat.Population(config).population.values())
    genomes = [copy.deepcopy(founders[0]) for _ in founders]
    for key, genome in enumerate(genomes):
        genome.key = key
        for _ in range(rounds):
            genome.mutate(config.genome_config)
    return genomes, config


def dense(genomes, by_rank=False):
    """A row of weights for each genome, padded with zeros."""
    rows = []
    for genome in genomes:
        names = {key: rank if by_rank else key for rank, key in enumerate(sorted(genome.nodes))}
        row = {names[key]: node.bias for key, node in genome.nodes.items()}
        for (source, target), gene in genome.connections.items():
            row[names.get(source, source), names[target]] = gene.weight * gene.enabled
        rows.append(row)
    axes = list({axis for row in rows for axis in row})
    return np.array([[row.get(axis, 0.0) for axis in axes] for row in rows])


def wired(config, key, edges):
    genome, settings = neat.DefaultGenome(key), config.genome_config
    for node in {0, *(end for edge in edges for end in edge if end > 0)}:
        genome.nodes[node] = genome.create_node(settings, node)
    for number, (source, target) in enumerate(edges):
        genome.add_connection(settings, source, target, 1.0, True, number)
    return genome


@pytest.mark.parametrize("align", ["key", "rank"])
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", [neat.DefaultGenome, neat_k2.AdaptiveGenome])
def test_measures_match_padded_vectors(kind, seed, align):
    genomes, config = mutants(kind, seed=seed, feed_forward=seed % 2 == 0)
    rows, options = dense(genomes, align == "rank"), {"align": align}
    square = ((rows[0] - rows[1]) ** 2).sum()
    assert difference(*genomes[:2], config, squared=True, **options) == pytest.approx(square)
    assert difference(*genomes[:2], config, **options) == pytest.approx(math.sqrt(square))

    distances = np.linalg.norm(rows - rows.mean(axis=0), axis=1)
    assert diversity(genomes, config, **options) == pytest.approx(distances.sum())
    assert diversity(genomes, config, True, **options) == pytest.approx(distances.mean())
    assert inertia(genomes, config, **options) == pytest.approx((distances**2).sum())
    middle = center(genomes, config, **options)
    assert type(middle) is kind
    assert [difference(g, middle, config, **options) for g in genomes] == pytest.approx(distances)

    thirds = [genomes[i::3] for i in range(3)]
    first, second = np.diff([rows[i::3].mean(axis=0) for i in range(3)], axis=0)
    assert leap(*thirds[:2], config, **options) == pytest.approx(np.linalg.norm(first))
    cosine = first @ second / np.linalg.norm(first) / np.linalg.norm(second)
    assert heading(*thirds, config, **options) == pytest.approx(cosine)


@pytest.mark.parametrize("size", [1, 3, 49])
def test_clones_measure_exactly_zero(size):
    (genome, *_), config = mutants()
    clones = [copy.deepcopy(genome) for _ in range(size)]
    assert diversity(clones, config) == 0
    assert difference(genome, center(clones, config), config) == 0
    assert heading(clones, clones, clones, config) is None


def test_a_center_runs_without_the_rarest_edge_of_a_cycle_and_still_measures_exactly():
    config = make_config(neat.DefaultGenome)
    forward = [(-1, 1), (1, 2), (2, 0)]
    genomes = [wired(config, 1, forward), wired(config, 2, forward)]
    genomes.append(wired(config, 3, [(-1, 2), (2, 1), (1, 0)]))
    middle = center(genomes, config)
    assert middle.left_out == {(2, 1)}
    assert middle.prevalence[1, 2] == pytest.approx(2 / 3)
    assert middle.connections[2, 1].weight == pytest.approx(1 / 3)
    total = sum(difference(genome, middle, config) for genome in genomes)
    assert total == pytest.approx(diversity(genomes, config))

    stock = neat.nn.FeedForwardNetwork.create(middle, config)
    assert stock.activate([0, 0]) != stock.activate([1, 0])
    fast = neat_k2.Network.create(middle, config)
    assert fast.activate([1, 0]) == pytest.approx(stock.activate([1, 0]))
    assert not center(genomes, make_config(neat.DefaultGenome, feed_forward=False)).left_out


def test_only_edges_that_close_cycles_are_left_out():
    growing = {"conn_add_prob": 1, "conn_delete_prob": 0, "node_delete_prob": 0}
    genomes, config = mutants(rounds=25, pop_size=30, single_structural_mutation=False, **growing)
    middle = center(genomes, config)
    kept = [edge for edge, gene in middle.connections.items() if gene.enabled]
    assert middle.left_out
    assert all(creates_cycle(kept, edge) for edge in middle.left_out)
    assert not any(creates_cycle(kept, edge) for edge in kept)


def test_a_center_takes_other_attributes_from_their_holders_and_changes_no_member():
    config = make_config(neat.DefaultGenome)
    genomes = [wired(config, key, [(-1, 0)]) for key in range(3)]
    for genome, response, name in zip(genomes, (1, 2, 6), ("relu", "tanh", "tanh"), strict=True):
        genome.nodes[0].response, genome.nodes[0].activation = float(response), name
    before = list(map(str, genomes))
    node = center(genomes, config).nodes[0]
    assert (node.response, node.activation) == (3.0, "tanh")
    assert list(map(str, genomes)) == before


def test_spiking_genomes_have_a_center():
    families = {
        f"{name}_{key}": value
        for name in "abcd"
        for key, value in [
            *[("init_mean", 0.1), ("init_stdev", 0.01), ("min_value", -1), ("max_value", 1)],
            *[("mutate_power", 0.01), ("mutate_rate", 0.5), ("replace_rate", 0)],
            ("init_type", "gaussian"),
        ]
    }
    genomes, config = mutants(IZGenome, rounds=2, **families)
    middle = center(genomes, config)
    assert middle.nodes[0].a == pytest.approx(np.mean([genome.nodes[0].a for genome in genomes]))
    network = neat.iznn.IZNN.create(middle, config)
    network.set_inputs([1.0, 0.0])
    assert len(network.advance(0.05)) == 2


def test_stock_volatility_counts_enabled_connections_and_nodes():
    config = make_config(neat.DefaultGenome, weight_mutate_power=0.25, bias_mutate_power=2)
    genome = wired(config, 1, [(-1, 1), (1, 0), (-2, 0)])
    genome.connections[-2, 0].enabled = False
    assert volatility(genome, config) == 2 * 0.25 + 2 * 2


def test_dead_networks_and_sizes():
    genomes, config = mutants(rounds=30, pop_size=40, feed_forward=False, conn_delete_prob=0.8)
    feeding = [feeding_outputs(genome, config.genome_config).values() for genome in genomes]
    dead = sum(all(source >= 0 for edges in each for source, _ in edges) for each in feeding)
    assert 0 < dead < len(genomes)
    assert sample(genomes, config).count_dead() == dead
    sizes = np.mean([genome.size() for genome in genomes], axis=0)
    assert sample(genomes, config).mean_size() == pytest.approx(sizes)


def test_genomes_without_genes():
    config, empty = make_config(neat.DefaultGenome), [neat.DefaultGenome(key) for key in (1, 2)]
    assert diversity(empty, config) == volatility(empty[0], config) == 0
    assert center(empty, config).size() == (0, 0)
    assert not neat_k2.measures.weight_map(empty, config).any()


def test_genomes_come_as_a_list_a_dict_or_pairs():
    genomes, config = mutants()
    by_key, expected = {genome.key: genome for genome in genomes}, diversity(genomes, config)
    for form in (by_key, by_key.values(), list(by_key.items()), iter(genomes)):
        assert diversity(form, config.genome_config) == expected


def test_bad_arguments_are_named():
    genomes, config = mutants(rounds=0)
    with pytest.raises(GenomeError, match="no genomes"):
        center([], config)
    with pytest.raises(GenomeError, match="Expected several genomes"):
        diversity(genomes[0], config)
    with pytest.raises(GenomeError, match="DefaultGenome cannot be measured with a config for K2"):
        diversity(genomes, make_config())
    with pytest.raises(GenomeError, match="config must be a neat"):
        diversity(genomes, "config-xor")
    with pytest.raises(ValueError, match='"key" or "rank"'):
        diversity(genomes, config, align="order")
    with pytest.raises(LimitError, match="Node keys past"):
        diversity([wired(config, 1, [(-1, 2**40)])], config)


def test_genes_pickled_by_an_older_neat_python_have_a_center():
    config = make_config(neat.DefaultGenome)
    genomes = [wired(config, key, [(-1, 0)]) for key in range(3)]
    for genome in genomes:
        for gene in (*genome.nodes.values(), *genome.connections.values()):
            for added_since in ("time_constant", "innovation"):
                vars(gene).pop(added_since, None)
    middle = center(genomes, config)
    assert middle.connections[-1, 0].weight == 1
    assert neat_k2.Network.create(middle, config).activate([1, 0])

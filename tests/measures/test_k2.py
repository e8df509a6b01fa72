import json
import pickle

import numpy as np
import pytest

from neat_k2 import Network, center, difference, diversity, heading, inertia, leap, volatility
from neat_k2.encoding.design import Model
from neat_k2.encoding.design.parts import Dense, Maps, Pool
from neat_k2.encoding.expansion import adjacency
from neat_k2.encoding.genes import CHILD, ELEMENT, NODE, WEIGHT, Genes
from neat_k2.encoding.kinds import K2ConfigBase
from neat_k2.encoding.layout import lay_out
from neat_k2.errors import GenomeError
from neat_k2.measures import weight_map
from neat_k2.measures.population import sample
from neat_k2.plugin.k2_genome import K2Genome
from tests import reference
from tests.support import FIXTURES, make_config

CASES = json.loads((FIXTURES / "k2-cases.json").read_text(encoding="utf-8"))["networks"]


class LaidOut(K2ConfigBase):
    """As much of a genome config as measuring needs."""

    substrate = None

    def __init__(self, substrate):
        self.substrate = substrate
        self.output_keys = list(range(substrate.num_outputs))


def genome_of(genes, substrate):
    return K2Genome.assemble(1, genes, "tanh", substrate)


def random_population(seed, size):
    """Genomes, their config, and each one's expressed matrix as a row."""
    rng = np.random.default_rng(seed)
    k, depth = [(2, 3), (2, 5), (4, 2), (4, 3), (8, 2)][seed % 5]
    substrate = reference.random_substrate(rng, k, depth)
    genes = [reference.random_genes(rng, k, int(rng.integers(1, depth + 1))) for _ in range(size)]
    rows = np.array([reference.expressed(each, substrate, depth).ravel() for each in genes])
    return [genome_of(each, substrate) for each in genes], LaidOut(substrate), rows


def chain(rng, depth, substrate):
    """A Kronecker product from the inputs' root cell to the outputs', and its factors."""
    factors = rng.normal(size=(depth - 1, 4, 4)) / 4
    links = [(1, 2, 3, 1.0)]
    for node, factor in enumerate(factors[:-1], 2):
        links += [(node, node + 1, element, w) for element, w in enumerate(factor.ravel())]
    nodes = {node: np.zeros((4, 4)) for node in range(1, depth)} | {depth: factors[-1]}
    return genome_of(Genes.from_matrices(4, nodes, links, 0.2), substrate), factors


@pytest.mark.parametrize("case", CASES)
def test_worked_examples(case):
    inputs, outputs = (tuple(map(tuple, case[f"{side}_locations"])) for side in ("input", "output"))
    substrate = lay_out(
        len(inputs),
        len(outputs),
        case["feed_forward"],
        k=case["k"],
        input_locations=inputs,
        output_locations=outputs,
        bias_location=tuple(case["bias_location"]),
    )
    a, b = (
        genome_of(Genes.from_matrices(case["k"], each["nodes"], each["links"], 0.5), substrate)
        for each in (case, case["other"])
    )
    expected = case["other"]["difference"]
    assert difference(a, b, LaidOut(substrate)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_difference_is_the_frobenius_distance_at_every_common_depth(seed):
    (a, b), config, _ = random_population(seed, 2)
    least = config.substrate.depth_for(max(a.depth, b.depth))
    for depth in (least, least + 1):
        first, second = (reference.expressed(g.genes, config.substrate, depth) for g in (a, b))
        assert difference(a, b, config) == pytest.approx(np.linalg.norm(first - second), abs=1e-9)


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("size", [3, 75])
def test_population_measures_match_dense_matrices(seed, size):
    genomes, config, rows = random_population(seed, size)
    distances = np.linalg.norm(rows - rows.mean(axis=0), axis=1)
    assert diversity(genomes, config) == pytest.approx(distances.sum(), rel=1e-9)
    assert inertia(genomes, config) == pytest.approx((distances**2).sum(), rel=1e-9)

    thirds = [genomes[i::3] for i in range(3)]
    first, second = np.diff([rows[i::3].mean(axis=0) for i in range(3)], axis=0)
    assert leap(*thirds[:2], config) == pytest.approx(np.linalg.norm(first), abs=1e-9)
    if lengths := np.linalg.norm(first) * np.linalg.norm(second):
        assert heading(*thirds, config) == pytest.approx(first @ second / lengths, abs=1e-9)

    pairs = ((rows[:, None] - rows) ** 2).sum(axis=2)
    assert sample(genomes, config).points.pairwise() == pytest.approx(pairs, abs=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_center_is_the_mean_matrix(seed):
    genomes, config, rows = random_population(seed, 2 + seed % 6)
    middle = center(genomes + genomes[:1], config)
    middle.genes.check()
    distances = np.linalg.norm(rows - np.vstack([rows, rows[:1]]).mean(axis=0), axis=1)
    assert [difference(g, middle, config) for g in genomes] == pytest.approx(distances, abs=1e-7)
    again = center([middle, center(genomes + genomes[:1], config)], config)
    assert difference(again, middle, config) == 0
    line = weight_map([middle, genomes[0]], config, 1)
    assert np.ptp(line) == pytest.approx(distances[0], abs=1e-7)


def test_a_small_center_is_ordinary_genes():
    rng = np.random.default_rng(0)
    substrate = reference.random_substrate(rng, 4, 3, feed_forward=False)
    genes = [reference.random_genes(rng, 4, depth) for depth in (1, 2, 3, 3)]
    middle = center([genome_of(each, substrate) for each in genes], LaidOut(substrate)).genes
    assert len(np.unique(middle.table[:, (NODE, ELEMENT)], axis=0)) == len(middle.table)
    assert adjacency(middle, 3) == pytest.approx(np.mean([adjacency(g, 3) for g in genes], axis=0))


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("size", [1, 3, 40])
def test_clones_measure_exactly_zero(seed, size):
    (genome,), config, _ = random_population(seed, 1)
    clones = [pickle.loads(pickle.dumps(genome)) for _ in range(size)]
    assert difference(genome, clones[0], config) == 0
    assert diversity(clones, config) == 0
    assert leap(clones, clones + clones[:1], config) == 0
    assert difference(genome, center(clones, config), config) == 0
    assert not weight_map(clones, config).any()


def test_a_tiny_change_deep_in_the_genes_is_not_lost():
    config = make_config(num_inputs=64, num_outputs=64)
    genome, factors = chain(np.random.default_rng(0), 5, config.genome_config.substrate)
    table = genome.genes.table.copy()
    table[-1, WEIGHT] += 1e-10
    nudged = genome_of(Genes(4, table), genome.substrate)
    expected = 1e-10 * np.prod(np.linalg.norm(factors[:-1], axis=(1, 2)))
    assert difference(genome, nudged, config) == pytest.approx(expected, rel=1e-4, abs=0)


@pytest.mark.parametrize("seed", range(10))
def test_splitting_a_cell_makes_no_difference(seed):
    rng, config = np.random.default_rng(seed), make_config(k=4, num_inputs=1)
    root = rng.normal(size=(4, 4))
    whole = K2Genome.from_genes({1: root}, [], config)
    split = K2Genome.from_genes(
        {1: root, 2: np.full((4, 4), root[0, 3] / 4)}, [(1, 2, 3, 1)], config
    )
    assert difference(whole, split, config) == 0


def test_a_population_of_trees_and_deep_chains():
    config = make_config(num_inputs=64, num_outputs=64)
    rng, substrate = np.random.default_rng(0), config.genome_config.substrate
    genomes = [chain(rng, depth, substrate)[0] for depth in (2, 3, 5, 3, 2, 5, 3)]
    rows = np.array([genome.adjacency(5).ravel() for genome in genomes])
    distances = np.linalg.norm(rows - rows.mean(axis=0), axis=1)
    assert diversity(genomes, config) == pytest.approx(distances.sum(), rel=1e-9)
    step = np.linalg.norm(rows[:3].mean(axis=0) - rows[3:].mean(axis=0))
    assert leap(genomes[:3], genomes[3:], config) == pytest.approx(step, rel=1e-9)

    middle = center(genomes, config)
    assert middle.size()[1] < 1000
    for key in (middle.key, 7):  # a copy under another key measures the same
        middle.key = key
        assert [difference(g, middle, config) for g in genomes] == pytest.approx(distances)


def test_matrices_too_large_to_expand():
    side = (256, 256)
    config = make_config(
        num_inputs=256**2,
        num_outputs=256**2,
        input_shape=side,
        output_shape=side,
        activation_default="identity",
    )
    rng, substrate = np.random.default_rng(0), config.genome_config.substrate
    genomes, factors = zip(*(chain(rng, 9, substrate) for _ in range(3)), strict=True)
    products = np.einsum("alij,blij->abl", factors, factors).prod(axis=2)
    expected = np.sqrt(products.diagonal() - 2 * products.mean(axis=1) + products.mean())
    assert diversity(genomes, config) == pytest.approx(expected.sum(), rel=1e-9)

    for genome in genomes:
        genome.activation = "identity"
    middle, image = center(genomes, config), rng.normal(size=256**2)
    assert [difference(g, middle, config) for g in genomes] == pytest.approx(expected, rel=1e-9)
    outputs = [Network.create(genome, config).activate(image) for genome in genomes]
    found = Network.create(middle, config).activate(image)
    assert np.allclose(found, np.mean(outputs, axis=0), rtol=0, atol=1e-12)


def test_leaps_between_flat_generations_and_ones_with_links():
    config, rng = make_config(k=4, num_inputs=1), np.random.default_rng(0)
    substrate = config.genome_config.substrate
    for depths in ((1, 2, 1), (2, 1, 2), (2, 1, 1)):
        genes = [[reference.random_genes(rng, 4, depth) for _ in range(6)] for depth in depths]
        means = [
            np.mean([reference.expressed(g, substrate, 2) for g in gs], axis=0) for gs in genes
        ]
        first, second = np.diff(means, axis=0).reshape(2, -1)
        generations = [[genome_of(each, substrate) for each in members] for members in genes]
        assert leap(*generations[:2], config) == pytest.approx(np.linalg.norm(first))
        cosine = first @ second / np.linalg.norm(first) / np.linalg.norm(second)
        assert heading(*generations, config) == pytest.approx(cosine)


def test_genomes_that_do_not_fit_in_the_merged_tree_still_count(monkeypatch):
    genomes, config, rows = random_population(3, 75)
    monkeypatch.setattr("neat_k2.measures.matrices.MAX_TREE_CELLS", 200)
    assert inertia(genomes, config) == pytest.approx(((rows - rows.mean(axis=0)) ** 2).sum())


@pytest.mark.parametrize("seed", range(5))
def test_relatives_that_differ_only_in_their_constants(seed):
    founders, config, _ = random_population(seed, 2)
    genomes, depth = [], max(config.substrate.depth_for(each.depth) for each in founders)
    for founder in founders * 4:
        table = founder.genes.table.copy()
        table[table[:, CHILD] < 0, WEIGHT] += np.random.normal()
        genomes.append(genome_of(founder.genes.with_table(table), config.substrate))
    rows = np.array([reference.expressed(g.genes, config.substrate, depth) for g in genomes])
    assert inertia(genomes, config) == pytest.approx(((rows - rows.mean(axis=0)) ** 2).sum())


def test_empty_genomes():
    config = make_config()
    substrate = config.genome_config.substrate
    empty = [genome_of(Genes(substrate.k, np.empty((0, 6))), substrate) for _ in range(3)]
    assert diversity(empty, config) == volatility(empty[0], config) == 0
    assert center(empty, config).size() == (1, 0)
    assert sample(empty, config).count_dead() == 3
    assert sample(empty, config).mean_size() == (1, 0)
    assert not weight_map(empty, config).any()


def test_sizes_and_volatility():
    genomes, config, _ = random_population(3, 20)
    sizes = np.mean([genome.size() for genome in genomes], axis=0)
    assert sample(genomes, config).mean_size() == pytest.approx(sizes)
    assert volatility(genomes[0], config) == 0.5 * genomes[0].size()[1]


def test_another_k_is_refused():
    genomes, _, _ = random_population(0, 2)
    with pytest.raises(GenomeError, match="k = 2, but the config lays out k = 16"):
        diversity(genomes, make_config())


@pytest.mark.parametrize("feed_forward", [True, False])
def test_flat_genomes_are_measured_without_kernels(feed_forward, monkeypatch):
    config, rng = make_config(feed_forward=feed_forward), np.random.default_rng(0)
    substrate = config.genome_config.substrate
    genes = [reference.random_genes(rng, substrate.k, 1) for _ in range(9)]
    rows = np.array([reference.expressed(each, substrate, 1).ravel() for each in genes])
    monkeypatch.setattr("neat_k2.measures.matrices._kernel", None)
    genomes = [genome_of(each, substrate) for each in genes]
    assert inertia(genomes, config) == pytest.approx(((rows - rows.mean(axis=0)) ** 2).sum())
    assert difference(*genomes[:2], config) == pytest.approx(np.linalg.norm(rows[0] - rows[1]))


def test_the_center_of_genomes_with_the_same_links_keeps_their_form():
    (genome,), config, _ = random_population(3, 1)
    table = genome.genes.table.copy()
    table[table[:, CHILD] < 0, WEIGHT] += 1
    pair = [genome, genome_of(genome.genes.with_table(table), config.substrate)]
    middle, depth = center(pair, config), genome.depth
    assert middle.size() == genome.size()
    mean = np.mean([adjacency(each.genes, depth) for each in pair], axis=0)
    assert adjacency(middle.genes, depth) == pytest.approx(mean)


def test_genomes_with_feature_maps():
    config, rng = make_config(num_inputs=25, input_shape=(5, 5)), np.random.default_rng(0)
    substrate = config.genome_config.substrate
    genomes = []
    for channels in (2, 2, 1):
        model = Model.empty(substrate).with_heads(((Maps(3, 1, channels), Pool(2), Dense()),))
        genes = model.with_weights(rng.normal(size=model.design.size)).genes(0.1)
        genomes.append(genome_of(genes, substrate))
    middle = center(genomes, config)
    distances = [difference(genome, middle, config) for genome in genomes]
    assert diversity(genomes, config) == pytest.approx(sum(distances))
    pair = center(genomes[:2], config)
    assert pair.genes.design == genomes[0].genes.design
    apart = difference(*genomes[:2], config)
    assert difference(genomes[0], pair, config) == pytest.approx(apart / 2)

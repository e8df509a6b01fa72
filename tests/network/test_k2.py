"""K2 networks against the dense reference, and the encoding's invariants."""

import copy
import pickle

import neat
import numpy as np
import pytest

from neat_k2 import K2Genome, Network, NetworkGroup, convert
from neat_k2.encoding.genes import CHILD, WEIGHT, Genes
from neat_k2.errors import GenomeError, LimitError
from neat_k2.network.batch import run_variants
from neat_k2.network.compiling import compile_genome
from neat_k2.network.k2_program import flat_program, genes_connect
from neat_k2.network.wiring import wiring
from tests import reference
from tests.support import make_config


def random_case(seed, feed_forward=None):
    rng = np.random.default_rng(seed)
    genes, substrate = reference.random_genome(rng, feed_forward, activations=seed % 3)
    config = make_config(**substrate.recipe)
    rows = rng.normal(size=(9, substrate.num_inputs))
    return K2Genome.assemble(1, genes, "tanh", substrate), config, rows


@pytest.mark.parametrize("seed", range(80))
def test_every_way_to_run_a_genome_matches_the_dense_reference(seed):
    genome, config, rows = random_case(seed)
    expected = reference.run(genome.genes, genome.substrate, "tanh", rows)
    feed_forward = genome.substrate.feed_forward
    stock = neat.nn.FeedForwardNetwork if feed_forward else neat.nn.RecurrentNetwork
    network, theirs = Network.create(genome, config), stock.create(genome, config)
    group, graph = NetworkGroup.create([genome], config), wiring(genome, config)
    one_by_one = [network.activate(row.tolist()) for row in rows]
    network.reset()
    assert network.activate_batch(rows).tolist() == one_by_one
    for outputs in (
        one_by_one,
        [theirs.activate(row) for row in rows],
        [group.activate([row])[0] for row in rows],
        [[values[key] for key in graph.output_keys] for values in graph.trace(rows)],
    ):
        np.testing.assert_allclose(outputs, expected, atol=1e-9)
    assert genes_connect(genome.genes, genome.substrate) == (graph.sources < 0).any()
    keys = compile_genome(genome, config)[1]
    neurons = set(keys[keys >= 0].tolist()) | set(graph.output_keys)
    if not feed_forward and neurons.difference(graph.targets.tolist()):
        neurons.add(max(neurons) + 1)  # the node that feeds those which nothing else does
    assert set(genome.nodes) == neurons


def test_a_recurrent_genome_without_loops_runs_in_a_feed_forward_network_as_a_stock_one_does():
    config, root = make_config(feed_forward=False, k=16), np.zeros((16, 16))
    root[0, 15], root[2, 5], root[5, 15] = 0.3, 0.2, -0.4  # only the bias feeds the hidden cell 5
    genome = K2Genome.from_genes({1: root}, [], config)
    settled = Network.create(genome, config).activate_batch([[1.0, 0.0]] * 2)[-1]
    outputs = neat.nn.FeedForwardNetwork.create(genome, config).activate([1.0, 0.0])
    assert outputs == pytest.approx(settled.tolist())


def test_a_feed_forward_network_skips_a_loop_as_it_does_a_stock_genome_s():
    config, root = make_config(feed_forward=False, k=16), np.zeros((16, 16))
    root[0, 15], root[15, 15] = 0.3, 0.2
    genome = K2Genome.from_genes({1: root}, [], config)
    stock_config = make_config(neat.DefaultGenome, feed_forward=False)
    pairs = (genome, config), (convert(genome, config, stock_config), stock_config)
    ours, stock = (neat.nn.FeedForwardNetwork.create(*pair).activate([1, 0]) for pair in pairs)
    assert ours == stock


@pytest.mark.parametrize("seed", range(15))
def test_outputs_are_the_same_at_every_depth(seed):
    genome, config, rows = random_case(seed)
    depth = reference.least_depth(genome.genes, genome.substrate)
    deeper = reference.run(genome.genes, genome.substrate, "tanh", rows[:3], depth + 1)
    np.testing.assert_allclose(
        Network.create(genome, config).activate_batch(rows[:3]), deeper, atol=1e-9
    )


@pytest.mark.parametrize("seed", range(40))
def test_splitting_a_cell_changes_no_output(seed):
    genome, config, rows = random_case(seed)
    k, nodes, links = genome.genes.k, genome.node_genes, genome.link_genes
    linked = {(link.parent, link.element) for link in links}
    for node, matrix in list(nodes.items()):
        for element, constant in enumerate(matrix.flat):
            on_diagonal = element // k == element % k and genome.substrate.feed_forward
            if (node, element) not in linked and not on_diagonal and np.random.random() < 0.5:
                links.append((node, max(nodes) + 1, element, 1.0))
                nodes[max(nodes) + 1] = np.full((k, k), constant / k)
    genes = Genes.from_matrices(k, nodes, links, 0.5).with_activations(genome.genes.activations)
    split = K2Genome.assemble(2, genes, "tanh", genome.substrate)
    before, after = (Network.create(g, config).activate_batch(rows) for g in (genome, split))
    np.testing.assert_allclose(after, before, atol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_a_relative_that_differs_in_any_way_gets_its_own_network(seed):
    genome, config, rows = random_case(seed)
    genes = genome.genes
    relatives = [genes, genes.with_activations([(1, genes.k - 1, "hat")])]
    for changed in (genes.table[:, CHILD] < 0, genes.table[:, CHILD] >= 0):
        table = genes.table.copy()
        table[changed, WEIGHT] *= -0.7
        relatives.append(genes.with_table(table))
    for relative in relatives:
        for name in ("tanh", "sigmoid"):
            genome = pickle.loads(
                pickle.dumps(K2Genome.assemble(1, relative, name, genome.substrate))
            )
            expected = reference.run(relative, genome.substrate, name, rows[:2])
            outputs = Network.create(genome, config).activate_batch(rows[:2])
            np.testing.assert_allclose(outputs, expected, atol=1e-9)


@pytest.mark.parametrize("feed_forward", [True, False])
@pytest.mark.parametrize("count", [1, 70])
def test_variants_of_flat_genes_run_as_their_own_genomes_would(feed_forward, count):
    rng = np.random.default_rng(count)
    config = make_config(num_outputs=2, k=16, feed_forward=feed_forward)
    root, own = rng.normal(size=(16, 16)) * (rng.random((16, 16)) < 0.3), [(1, 15, "relu")]
    root[:, 4:7] = 0  # neurons that nothing feeds
    genome = K2Genome.from_genes({1: root}, [], config, activations=own)
    program, table_rows = flat_program(genome.genes, genome.substrate, genome.activation)
    constants, rows = rng.normal(size=(count, len(genome.genes.table))), rng.normal(size=(6, 2))
    weights = np.where(table_rows < 0, program.weights, constants[:, table_rows])
    for outputs, variant in zip(run_variants(program, weights, rows, 2), constants, strict=True):
        table = genome.genes.table.copy()
        table[:, WEIGHT] = variant
        genome.genes = genome.genes.with_table(table)
        assert Network.create(genome, config).activate_batch(rows).tolist() == outputs.tolist()


@pytest.mark.parametrize("name", ["sigmoid", "tanh"])
def test_our_own_exponential_is_as_exact_as_pythons(name):
    config = make_config(num_inputs=1, activation_default=name, activation_options=name)
    root = np.zeros((16, 16))
    root[0, -1] = 1.0
    sizes = np.concatenate([np.geomspace(1e-300, 1e300, 500), np.linspace(0, 30, 5000), [np.inf]])
    values = np.concatenate([sizes, -sizes, [np.nan]])
    outputs = Network.create(K2Genome.from_genes({1: root}, [], config), config).activate_batch(
        values
    )
    expected = [config.genome_config.activation_defs.get(name)(z) for z in values.tolist()]
    np.testing.assert_allclose(outputs[:, 0], expected, rtol=1e-15)
    assert ((abs(outputs[:, 0]) == 1) == (np.abs(expected) == 1)).all()


@pytest.mark.parametrize("seed", range(40))
def test_flat_genes_of_any_density_match_the_dense_reference(seed):
    rng = np.random.default_rng(seed)
    config = make_config(num_outputs=3, k=8, feed_forward=bool(seed % 2))
    root = rng.normal(size=(8, 8)) * (rng.random((8, 8)) < seed / 40)
    own = [(1, cell, "hat") for cell in rng.integers(8, size=seed % 3)]
    flat = K2Genome.from_genes({1: root}, [], config, activations=own)
    rows = rng.normal(size=(6, 2))
    expected = reference.run(flat.genes, flat.substrate, flat.activation, rows)
    np.testing.assert_allclose(Network.create(flat, config).activate_batch(rows), expected)


def test_cost_follows_the_genes_and_not_the_depth():
    config = make_config(k=2, activation_default="identity", activation_options="identity")
    # One path, 50 levels deep, from the inputs' corner to the output's neuron.
    code = int(config.genome_config.substrate.output_codes[0])
    nodes = {level: np.zeros((2, 2)) for level in range(50)}
    links = [(level, level + 1, code >> 59 - level & 1, 1.0) for level in range(49)]
    nodes[49][0, :] = 3.0
    network = Network.create(K2Genome.from_genes(nodes, links, config), config)
    assert network.activate([2, 5]) == [6.0]
    assert len(network.program.operations) < 5


def test_countless_paths_from_one_input_are_listed_as_one_connection():
    config = make_config(k=4)
    substrate = config.genome_config.substrate
    (source, _), (target,) = substrate.input_codes, substrate.output_codes
    nodes, links = {level: np.zeros((4, 4)) for level in range(26)}, []
    for level in range(25):
        row, column = (int(code) >> 58 - 2 * level & 3 for code in (source, target))
        rows = [row] if level < substrate.input_level else range(4)
        links += [(level, level + 1, 4 * row + column, 1 / len(rows)) for row in rows]
    nodes[25][0, :] = 3.0
    assert K2Genome.from_genes(nodes, links, config).connections[-1, 0].weight == 3.0


def test_a_tiny_genome_with_an_astronomical_network_is_refused():
    config = make_config(k=2, feed_forward=False)
    nodes = {level: np.random.normal(size=(2, 2)) for level in range(50)}
    links = [(level, level + 1, cell, 1.0) for level in range(49) for cell in range(4)]
    with pytest.raises(LimitError, match="distinct neurons"):
        Network.create(K2Genome.from_genes(nodes, links, config), config)


def test_a_network_too_dense_to_list_still_runs():
    config = make_config(
        num_inputs=4096,
        num_outputs=4096,
        activation_default="identity",
        activation_options="identity",
    )
    nodes = {0: np.zeros((4, 4))} | {level: np.ones((4, 4)) for level in range(1, 7)}
    links = [(0, 1, 3, 1.0), *((n, n + 1, cell, 1.0) for n in range(1, 6) for cell in range(16))]
    genome = K2Genome.from_genes(nodes, links, config)
    assert Network.create(genome, config).activate(np.ones(4096)) == [4096.0] * 4096
    with pytest.raises(LimitError, match=r"Network\.create"):
        neat.nn.FeedForwardNetwork.create(genome, config)


def test_a_genome_evolved_on_a_small_image_pools_a_larger_one():
    small, large = (make_config(num_inputs=n * n, input_shape=(n, n)) for n in (5, 10))
    genome = K2Genome(1)
    genome.configure_new(small.genome_config)
    image = np.random.normal(size=(10, 10))
    pooled = image.reshape(5, 2, 5, 2).mean(axis=(1, 3))
    expected = Network.create(genome, small).activate(pooled)
    assert Network.create(genome, large).activate(image) == pytest.approx(expected)


@pytest.mark.parametrize("feed_forward", [True, False])
def test_a_users_own_activation_runs_even_under_a_stock_name(feed_forward):
    genome, config, rows = random_case(3, feed_forward)
    expected = reference.run(genome.genes, genome.substrate, "clamped", rows)
    config.genome_config.add_activation("tanh", lambda z: max(-1.0, min(1.0, z)))
    np.testing.assert_allclose(Network.create(genome, config).activate_batch(rows), expected)


def test_what_k2_lacks_is_said_plainly():
    config = make_config(feed_forward=False)
    genome = next(iter(neat.Population(config).population.values()))
    with pytest.raises(GenomeError, match="no time constants"):
        _ = genome.nodes[0].time_constant
    with pytest.raises(TypeError, match="read-only"):
        genome.connections[-1, 0] = None
    assert copy.deepcopy(genome.connections) == genome.connections
    with pytest.raises(GenomeError, match="not a K2 config"):
        Network.create(genome, make_config(neat.DefaultGenome))
    with pytest.raises(GenomeError, match="set k = 16"):
        Network.create(genome, make_config(k=4, feed_forward=False))

"""What is read straight from the genes must match the dense matrix and the listed network."""

import numpy as np
import pytest

from neat_k2 import K2Genome, center, draw
from neat_k2.draw.networks.diagram import diagram_of
from neat_k2.draw.networks.images import shrink
from neat_k2.draw.networks.layers import layers_of, receptive_field
from neat_k2.encoding.expansion import expand, forward_only
from tests.draw.picture_support import chain
from tests.support import make_config


@pytest.fixture(scope="module")
def config():
    return make_config(K2Genome, num_inputs=9, num_outputs=3, input_shape=(3, 3))


def random_genome(seed, config):
    rng = np.random.default_rng(seed)
    nodes = {n: rng.normal(size=(4, 4)) * (rng.random((4, 4)) < 0.7) for n in range(1, 5)}
    links = [
        (parent, parent + 1 if n == 0 else int(rng.integers(parent + 1, 5)), int(e), rng.normal())
        for parent in range(1, 4)
        for n, e in enumerate(rng.permutation(16)[:9])
    ]
    return K2Genome.from_genes(nodes, links, config, key=seed)


def above_diagonal(genome, node, depth):
    """The naive feed-forward matrix: an unlinked cell counts only if wholly above the diagonal."""
    links = {(link.parent, link.element): link for link in genome.link_genes}
    constants, matrix = genome.node_genes, np.zeros((4**depth, 4**depth))

    def fill(node, top, left, side, scale):
        for element in range(16):
            row, column = top + element // 4 * side, left + element % 4 * side
            if link := links.get((node, element)):
                fill(link.child, row, column, side // 4, scale * link.weight)
            elif row < column:
                value = scale * constants[node].flat[element] / side
                matrix[row : row + side, column : column + side] = value

    fill(node, 0, 0, 4 ** (depth - 1), 1.0)
    return matrix


@pytest.mark.parametrize("seed", range(5))
def test_pooling_matches_the_dense_matrix(seed, config):
    genome = random_genome(seed, config)
    mean = center([genome, random_genome(seed + 9, config)], config)
    for genes, dense in [
        (genome.genes, genome.adjacency(4)),
        (mean.genes, mean.adjacency(4)),
        (forward_only(genome.genes), above_diagonal(genome, 1, 4)),
    ]:
        for level in range(1, 5):
            blocks = dense.reshape(4**level, -1, 4**level, 4 ** (4 - level))
            assert np.allclose(expand(genes, level), blocks.sum(axis=1).mean(axis=2))
            column = dense[:, 0b11_01_10_00].reshape(4**level, -1).sum(axis=1)
            assert np.allclose(expand(genes, level, [3, 1, 2, 0])[:, 0], column)


@pytest.mark.parametrize("seed", range(5))
def test_receptive_fields_from_genes_match_the_listed_network(seed, config):
    genome = random_genome(seed, config)
    for output in range(3):
        listed = receptive_field(genome, config, diagram_of(genome, config), output)
        assert np.allclose(receptive_field(genome, config, None, output), listed)


def test_pooled_layers_match_the_listed_network():
    genome, config = chain(16)
    listed, coarse = (
        layers.between(*layers.groups)
        for layers in (layers_of(genome, config, d) for d in (diagram_of(genome, config), None))
    )
    assert coarse.shape == (64, 64)
    assert np.allclose(shrink(listed, 64, 64), coarse.toarray())


def test_shrinking_keeps_the_strongest_of_uneven_blocks():
    assert shrink(np.array([[1, -1.5, 0, 3, -4]]), 9, 3).tolist() == [[-1.5, 3, -4]]


@pytest.mark.parametrize("seed", range(3))
def test_the_strongest_weights_from_genes_match_the_dense_matrix(seed, config):
    genome = random_genome(seed, config)
    for level in range(1, 5):
        strongest = expand(genome.genes, level, strongest=True) / 4 ** (4 - level)
        assert np.allclose(strongest, shrink(genome.adjacency(4), 4**level, 4**level))


def test_pooled_layers_know_the_greatest_step_size():
    genome, config = chain(16)
    listed, coarse = (layers_of(genome, config, d) for d in (diagram_of(genome, config), None))
    greatest = listed.steps_between(*listed.groups).max()
    assert coarse.steps_between(*coarse.groups).max() == pytest.approx(greatest)


def test_the_adjacency_picture_holds_the_matrix_or_one_block(config):
    genome = random_genome(0, config)
    dense = genome.adjacency()
    assert np.allclose(draw.adjacency(genome).images[0].get_array(), dense)
    row, column = divmod(genome.link_genes[0].element, 4)
    block = dense.reshape(4, 64, 4, 64)[row, :, column]
    assert np.allclose(draw.adjacency(genome, block=(row, column)).images[0].get_array(), block)

import numpy as np
import pytest

from neat_k2 import K2Genome
from neat_k2.encoding.expansion import adjacency
from neat_k2.errors import GenomeError, LimitError
from tests import reference
from tests.support import make_config

ONES = np.ones((2, 2))


@pytest.mark.parametrize("seed", range(20))
def test_adjacency_matches_the_naive_expansion(seed):
    genes, _ = reference.random_genome(np.random.default_rng(seed))
    for depth in (genes.depth, genes.depth + 1):
        np.testing.assert_allclose(adjacency(genes, depth), reference.expand(genes, depth)[0])


def test_genes_come_back_as_given_with_their_dormant_constants():
    nodes = {3: [[9, 4], [0, -2]], 7: [[0, 0], [0, 0]]}
    genome = K2Genome.from_genes(nodes, [(3, 7, 0, 0.5), (3, 7, 2, -1)], make_config(k=2))
    assert {node: cells.tolist() for node, cells in genome.node_genes.items()} == nodes
    assert [link[:4] for link in genome.link_genes] == [(3, 7, 0, 0.5), (3, 7, 2, -1)]
    assert len({link.innovation for link in genome.link_genes}) == 2
    assert genome.size() == (2, 4)
    assert "0.500>7" in str(genome)


def test_printing_names_the_pins():
    root = np.zeros((16, 16))
    root[1, 5], root[2, 15], root[5, 15] = 0.25, -1, 2
    lines = str(K2Genome.from_genes({1: root}, [], make_config())).splitlines()
    assert [line.split() for line in lines[-4:]] == [
        ["from\\to", "h21", "out0"],
        ["in1", "0.250", "."],
        ["bias", ".", "-1.000"],
        ["h21", ".", "2.000"],
    ]


@pytest.mark.parametrize(
    ("nodes", "links", "message"),
    [
        ({}, [], "at least one node"),
        ({1: np.ones((3, 3))}, [], "config's k is 2"),
        ({1: [[1, 2], [3]]}, [], "matrix of numbers"),
        ({1: [[1, np.nan], [0, 0]]}, [], "finite"),
        ({"root": ONES}, [], "whole number"),
        ({1: ONES, 2: ONES}, [], "Node 2 cannot be reached"),
        ({1: ONES}, [(1, 2, 0, 1)], "not in the genes"),
        ({1: ONES}, [(1, 1, 0, 1)], "cycle, 1 -> 1"),
        ({1: ONES, 2: ONES, 3: ONES}, [(1, 2, 0, 1), (2, 3, 0, 1), (3, 2, 0, 1)], "cycle"),
        ({1: ONES, 2: ONES}, [(1, 2, 4, 1)], "element from 0 to 3"),
        ({1: ONES, 2: ONES}, [(1, 2, 0, np.inf)], "finite weight"),
        ({1: ONES, 2: ONES}, [(1, 2, 0)], "parent, child, element, weight"),
        ({1: ONES, 2: ONES}, [(1, 2, 0, 1), (1, 2, 0, 2)], "two links"),
    ],
)
def test_malformed_genes_are_named(nodes, links, message):
    with pytest.raises(GenomeError, match=message):
        K2Genome.from_genes(nodes, links, make_config(k=2))


def chain(depth):
    nodes = dict.fromkeys(range(depth), ONES)
    return nodes, [(node, node + 1, cell, 1.0) for node in range(depth - 1) for cell in range(4)]


def test_limits():
    config = make_config(k=2)
    with pytest.raises(LimitError, match="the limit is 60"):
        K2Genome.from_genes(*chain(61), config)
    genome = K2Genome.from_genes(*chain(40), config)
    with pytest.raises(LimitError, match=r"2\^40 rows"):
        genome.adjacency()
    with pytest.raises(GenomeError, match="40 or more"):
        genome.adjacency(3)

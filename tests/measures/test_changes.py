import copy

import neat
import pytest

from neat_k2 import K2Genome
from neat_k2.errors import GenomeError
from neat_k2.measures.changes import Alteration, Gene, changes
from tests.support import make_config


def direct_genome():
    config = make_config(neat.DefaultGenome, pop_size=2, initial_connection="full_direct")
    return neat.Population(config).population[1], config


def test_direct_genomes():
    parent, config = direct_genome()
    child = copy.deepcopy(parent)
    assert not changes(parent, child, config)
    del child.connections[-1, 0]
    child.connections[-2, 0].enabled = False
    child.nodes[7] = child.create_node(config.genome_config, 7)
    child.nodes[0].bias += 1
    child.nodes[0].activation = "relu"
    found = changes(parent, child, config)
    assert (found.added, found.removed) == ((Gene("node", 7),), (Gene("connection", (-1, 0)),))
    assert Alteration(Gene("connection", (-2, 0)), "enabled", True, False) in found.altered
    assert found.summary() == "+1 node, -1 connection, sigmoid -> relu, 1 disabled, 1 bias"
    assert found.summary(2) == "+1 node, -1 connection"
    assert str(found.removed[0]) == "connection -1 -> 0"


def test_k2_genomes():
    config = make_config(k=2)
    parent = K2Genome.from_genes({1: [[0, 1], [0, 2]]}, [], config)
    child = K2Genome.from_genes({1: [[0, 1], [0, 3]], 5: [[1, 0], [0, 1]]}, [(1, 5, 1, 1)], config)
    found = changes(parent, child, config)
    assert set(map(str, found.added)) == {"node 5", "link 1[1] -> 5", "cell 5[0]", "cell 5[3]"}
    assert found.removed == (Gene("cell", (1, 1)),)
    assert found.summary() == "+1 node, +1 link, +2 cells, -1 cell, depth 1 -> 2, 1 weight"
    with pytest.raises(GenomeError, match="no genes in common"):
        changes(parent, direct_genome()[0], config)

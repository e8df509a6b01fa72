import numpy as np
import pytest

from neat_k2 import K2Genome, draw
from neat_k2.draw import style
from neat_k2.errors import DrawError
from tests.draw.picture_support import chain, stock, svg_of, texts, words
from tests.support import make_config


def test_each_link_leaves_its_own_cell():
    config = make_config(K2Genome, k=2)
    nodes = {1: np.zeros((2, 2)), 2_000_000_000: [[1, 0.5], [-3, 0]]}
    links = [(1, 2_000_000_000, 0, 0.5), (1, 2_000_000_000, 3, 0.6)]
    graph = draw.genes(K2Genome.from_genes(nodes, links, config))
    svg = svg_of(graph)
    frames = [
        np.array([point.split(",") for point in polygon.get("points").split()], float)
        for polygon in svg.iterfind(".//{*}g[@class='node']//{*}polygon")
        if polygon.get("stroke") == style.INK
    ]
    dots = [[float(e.get("cx")), float(e.get("cy"))] for e in svg.iterfind(".//{*}ellipse")]
    inside = [[((f.min(0) < dot) & (dot < f.max(0))).all() for f in frames] for dot in dots]
    assert inside == [[True, False], [False, True]]
    assert {"node 2000000000", "−3.00", "0.60"} <= set(texts(graph))


def test_a_sparse_root_shows_only_its_rows_and_columns_in_use():
    config = make_config(K2Genome, k=64)
    matrix = np.zeros((64, 64))
    matrix[1, 63] = 1.5
    graph = draw.genes(K2Genome.from_genes({1: matrix}, [], config), node_names={-2: "<y>"})
    assert [text.strip() for text in texts(graph)[-4:]] == ["root 1", "out 0", "<y>", "1.50"]


def test_a_large_tree_is_folded_and_can_be_entered():
    config = make_config(K2Genome, k=4)
    nodes = {n: np.ones((4, 4)) for n in range(1, 342)}
    links = [((n - 2) // 4 + 1, n, (n - 2) % 4, 1.0) for n in range(2, 342)]
    genome = K2Genome.from_genes(nodes, links, config)
    assert {"Left out: 321 node genes.", "node 86"} <= set(texts(draw.genes(genome)))
    assert "node 341" in texts(draw.genes(genome, node=85))
    with pytest.raises(DrawError, match="no node gene 999"):
        draw.genes(genome, node=999)


def test_a_huge_adjacency_matrix_is_pooled():
    genome, _ = chain(256)
    ax = draw.adjacency(genome)
    assert ax.images[0].get_array().shape == (256, 256)
    assert "strongest weight of 1,024 × 1,024" in texts(ax)
    with pytest.raises(DrawError, match="Linked cells: 0,3"):
        draw.adjacency(genome, block=(1, 1))


@pytest.mark.parametrize("dimensions", [1, 2, 3, 5])
def test_the_substrate_shows_the_curve_pins_and_weights(dimensions):
    config = make_config(K2Genome, dimensions=dimensions, k=16)
    matrix = np.zeros((16, 16))
    matrix[0, 15] = 1
    ax = draw.substrate(K2Genome.from_genes({1: matrix}, [], config), node_names={-1: "$x$"})
    assert (ax.name == "3d") == (dimensions > 2)
    curve = ax.lines[0].get_data_3d() if dimensions > 2 else ax.lines[0].get_data()
    assert np.array_equal(curve[0], config.genome_config.substrate.centres(1)[:, 0])
    assert {"$x$", "out 0", "bias", "positive weight"} <= set(texts(ax))


def test_a_substrate_can_be_drawn_before_any_genome_exists():
    _, config = chain(8)
    assert "level 2 of 4: 16 neurons" in words(draw.substrate(config, level=2))
    with pytest.raises(DrawError, match="from 1 to 7"):
        draw.substrate(config, level=30)


@pytest.mark.parametrize("picture", ["genes", "adjacency", "substrate"])
def test_a_stock_genome_is_pointed_to_other_pictures(picture):
    with pytest.raises(DrawError, match="Only a K2 genome"):
        getattr(draw, picture)(*stock({}))


@pytest.mark.parametrize("outputs", [1, 3])
def test_a_hidden_neuron_has_one_name_in_print_the_pictures_and_the_nodes(outputs):
    config = make_config(K2Genome, k=16, num_outputs=outputs)
    root, child = np.zeros((2, 16, 16))
    root[0, 5] = root[5, 15] = root[6, 15] = root[7, 15] = child[0, 0] = child[0, 15] = 1
    root[0, 13:] = 1
    genome = K2Genome.from_genes({1: root, 2: child}, [(1, 2, 6, 1.0)], config)
    unfed, whole, first, *_, last = (f"h{key}" for key in sorted(genome.nodes)[outputs:])
    assert {unfed, whole, first, last} <= set(texts(draw.network(genome, config)))
    assert whole in map(str.strip, texts(draw.genes(genome)))
    printed = " ".join(str(genome).split())
    for words_in_print in (f"from\\to {whole} ", f"into {first} to {last}.", f"cells, {unfed}."):
        assert words_in_print in printed


def test_print_gives_the_names_at_the_deepest_level():
    nodes = {1: np.zeros((16, 16)), 2: np.zeros((16, 16)), 3: np.ones((16, 16))}
    nodes[1][6, 15] = 1
    links = [(1, 2, 6, 1.0), (2, 3, 0, 1.0), (2, 3, 15, 1.0)]
    genome = K2Genome.from_genes(nodes, links, make_config(K2Genome, k=16))
    deepest = sorted(key for key in genome.nodes if key > 16**3)
    assert f"as finely as h{deepest[0]} to h{deepest[-1]}." in str(genome)

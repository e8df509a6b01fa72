import copy
import math

import neat
import numpy as np
import pytest

import neat_k2
from neat_k2 import draw
from neat_k2.draw import style
from neat_k2.errors import DrawError, InputError
from tests.draw.picture_support import chain, dense_stock, edges, stock, svg_of, texts, words
from tests.support import make_config

WEIGHTS = {(-1, 5): 2.0, (-2, 5): -0.5, (5, 0): 1.25}


def test_sign_strength_bias_and_activation_are_shown():
    genome, config = stock(WEIGHTS | {(-1, 0): 9.0}, {5: -0.75})
    genome.connections[-1, 0].enabled = False
    genome.nodes[5].activation = "relu"
    graph = draw.network(genome, config)
    lines = edges(graph)
    assert set(lines) == {"-1->5", "-2->5", "5->0"}
    assert (lines["-1->5"]["stroke"], lines["-2->5"]["stroke"]) == (style.POSITIVE, style.NEGATIVE)
    widths = [float(lines[name]["stroke-width"]) for name in ("-2->5", "5->0", "-1->5")]
    assert widths[0] < widths[1] < widths[2]
    assert {"bias −0.75", "relu", "sigmoid", "−0.5"} <= set(texts(graph))
    assert "same mutation step size" in words(graph)


def test_a_volatile_weight_is_pale_and_labelled():
    genome, config = stock(WEIGHTS)
    for gene, step in zip(genome.connections.values(), (0.1, 0.9, 0.1), strict=True):
        gene.step = step
    graph = draw.network(genome, config)
    assert {"2 ±0.1", "−0.5 ±0.9"} <= set(texts(graph))
    assert [name for name, line in edges(graph).items() if "stroke-opacity" in line] == ["-2->5"]


@pytest.mark.parametrize("feed_forward", [True, False])
def test_values_are_neat_pythons(feed_forward):
    genome, config = stock(WEIGHTS, {0: -0.9}, feed_forward=feed_forward)
    kind = neat.nn.FeedForwardNetwork if feed_forward else neat.nn.RecurrentNetwork
    net, rows = kind.create(genome, config), [[0.1, 0.3], [0.2, 0.4]]
    last = [net.activate(row) for row in rows][-1][0]
    assert f"= {last:.3g}" in texts(draw.network(genome, config, inputs=rows))


def test_a_neuron_that_reaches_no_output_is_marked():
    assert "no path" not in words(draw.network(*stock(WEIGHTS)))
    assert "no path" in words(draw.network(*stock(WEIGHTS | {(-1, 6): 1.0})))


def test_a_center_is_cut_and_says_so():
    common, config = stock(WEIGHTS)
    rare, _ = stock(WEIGHTS | {(-1, 0): 1.0})
    center = neat_k2.center([rare] + [common] * 29, config)
    assert "Left out: 1 weaker connection." in texts(draw.network(center, config))
    assert "-1->0" in edges(draw.network(center, config, cut=0))


def test_a_large_network_fits_a_page_as_layers_or_as_its_strongest_weights():
    genome, config = dense_stock(1120, 12)
    graph = draw.network(genome, config, node_names={3: "jump"}, inputs=np.ones(1120))
    assert {"1,120 inputs", "13,440 weights", "jump"} <= set(texts(graph))
    assert float(svg_of(graph).get("width").removesuffix("pt")) < 900
    strongest = max(genome.connections.values(), key=lambda gene: abs(gene.weight))
    lines = edges(draw.network(genome, config, view="graph"))
    assert "{}->{}".format(*strongest.key) in lines
    assert len(lines) <= 150


def test_a_sparse_network_of_many_inputs_stays_a_graph():
    graph = draw.network(*stock({(-700, 0): 1.0}, num_inputs=1120))
    assert {"in 699", "Left out, as unconnected: 1,119 inputs."} <= set(texts(graph))


def test_a_network_too_large_to_list_is_drawn_from_its_genes():
    genome, config = chain(64)
    assert "up to 16,777,216 weights" in texts(
        draw.network(genome, config, inputs=np.ones((64, 64)))
    )
    assert "weight changes" in words(draw.changes(chain(64, seed=1)[0], genome, config))
    assert "No weight changes." in texts(draw.changes(genome, genome, config))
    with pytest.raises(DrawError, match="layers"):
        draw.network(genome, config, view="graph")


@pytest.mark.parametrize("view", ["graph", "layers"])
@pytest.mark.parametrize("kind", [neat.DefaultGenome, neat_k2.K2Genome, neat_k2.AdaptiveGenome])
def test_mutated_recurrent_networks_of_every_kind_render(kind, view):
    config = make_config(kind, num_inputs=3, num_outputs=3, feed_forward=False, pop_size=4)
    genome = neat.Population(config).population[1]
    for _ in range(25):
        genome.mutate(config.genome_config)
    assert "out 2" in texts(draw.network(genome, config, inputs=[1, 2, 3], view=view))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weights", [{}, {(-1, 0): math.inf, (-2, 0): math.nan, (0, 0): 1e308}])
def test_empty_and_overflowing_networks_render(weights):
    genome, config = stock(weights, feed_forward=False, activation_default="identity")
    genome.fitness = math.nan
    for view in ("graph", "layers"):
        assert "fitness nan" in words(draw.network(genome, config, inputs=[[1, 1]] * 3, view=view))
    assert "fitness nan" in words(draw.weights(genome, config))


def test_bad_arguments_are_named():
    genome, config = stock(WEIGHTS)
    with pytest.raises(InputError, match="rows of 2 inputs, but got 3"):
        draw.network(genome, config, inputs=[1, 2, 3])
    with pytest.raises(DrawError, match="a genome and then"):
        draw.network(config, genome)
    with pytest.raises(DrawError, match="from 0 to 1"):
        draw.network(genome, config, cut=5)
    with pytest.raises(DrawError, match="does not fit"):
        draw.weights(genome, config, input_shape=(3, 3))


def test_changes_show_what_was_added_removed_and_altered():
    before, config = stock({(-1, 0): 1.0, (-2, 0): 2.0, (-2, 4): 1.0, (4, 0): 1.0})
    after, _ = stock({(-1, 0): 0.5, (-2, 0): 2.0, (-1, 5): 3.0, (5, 0): 1.0}, {0: 0.25})
    graph = draw.changes(before, after, config)
    assert {name: line["stroke"] for name, line in edges(graph).items()} == {
        "-1->0": style.NEGATIVE,
        "-2->0": style.FAINT,
        "-2->4": style.LOST,
        "4->0": style.LOST,
        "-1->5": style.GAINED,
        "5->0": style.GAINED,
    }
    assert {"1 → 0.5", "new 3", "bias 0 → 0.25"} <= set(texts(graph))


def test_one_change_in_a_large_network_is_drawn_alone():
    before, config = dense_stock(100, 5)
    after = copy.deepcopy(before)
    after.connections[-40, 2].weight += 1
    graph = draw.changes(before, after, config)
    assert set(edges(graph)) == {"-40->2"}
    assert "Left out: 499 unchanged connections." in texts(graph)


@pytest.mark.parametrize("inputs", [2, 8])
def test_hidden_neurons_stand_between_the_pins_in_a_picture_no_taller_than_wide(inputs):
    direct = {(-i - 1, o): 1.0 for i in range(inputs) for o in range(inputs)}
    loose = {(20, 0): 1.0, (-1, 21): 1.0, (21, 22): 1.0}
    svg = svg_of(draw.network(*stock(direct | loose, num_inputs=inputs, num_outputs=inputs)))
    x = {
        node.find("{*}title").text: float(node.find(".//{*}text").get("x"))
        for node in svg.iterfind(".//{*}g[@class='node']")
    }
    assert all(x["-1"] + 30 < x[key] < x["0"] - 30 for key in ("20", "21", "22"))
    _, _, width, height = map(float, svg.get("viewBox").split())
    assert height < 1.3 * width


def test_layers_of_image_inputs_fit_a_page_s_width_with_named_tiles_in_the_image_s_shape():
    rng = np.random.default_rng(0)
    weights = {(-i - 1, key): rng.normal() for i in range(1120) for key in (0, 1, 2, 7, 8)}
    genome, config = stock(weights | {(7, 0): 1.0, (8, 1): 1.0}, num_inputs=1120, num_outputs=3)
    graph = draw.network(genome, config, input_shape=(28, 40))
    assert float(svg_of(graph).get("width").removesuffix("pt")) < 8.5 * 72
    assert {"h7", "h8", "out 2", "each square: strongest of 4"} <= set(texts(graph))
    assert "strongest of 2" not in words(draw.network(*dense_stock(1120, 5), input_shape=(28, 40)))


def test_a_column_of_23_inputs_fits_a_page_s_height():
    graph = draw.network(*stock({(-9 * i - 1, 0): 1.0 for i in range(23)}, num_inputs=1120))
    assert float(svg_of(graph).get("height").removesuffix("pt")) < 11 * 72

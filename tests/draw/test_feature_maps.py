"""Genomes with feature maps: their networks, and their pictures as filters and responses."""

import neat
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.signal import correlate

from neat_k2 import K2Genome, Network, draw
from neat_k2.draw.networks.network_panels import draw_panels
from neat_k2.draw.networks.sheets import responses, sheets_of
from neat_k2.encoding.design import Model
from neat_k2.encoding.design.design import design_of
from neat_k2.encoding.design.parts import Bias, Dense, Maps, Pool, Relation
from tests.support import make_config

FIRST, SECOND = Maps(3, 1, 3), Maps(2, 2, 2)
IMAGE = {"num_inputs": 7 * 9 * 2, "input_shape": (7, 9, 2), "num_outputs": 2}
STACK = ((FIRST, SECOND, Dense()), (Pool(3), Dense()))


def designed(heads, **keys):
    config = make_config(**keys)
    design = design_of(config.genome_config.substrate, heads)
    model = Model(design, np.random.default_rng(0).normal(0, 0.3, design.size), {})
    return K2Genome.assemble(1, model.genes(0.1), "relu", design.substrate), config, model


@pytest.mark.parametrize("own_function", [False, True])
def test_a_response_is_the_drawn_filter_slid_over_the_sheet_before(own_function):
    genome, config, model = designed(STACK, **IMAGE)
    if own_function:
        config.genome_config.add_activation("relu", lambda z: max(z, 0.0))
    image, sheets = np.random.default_rng(1).normal(size=(7, 9, 2)), sheets_of(genome, config)
    *found, outputs = responses(sheets, config, image.reshape(1, -1))
    seen = {sheet.title: values[0] for sheet, values in zip(sheets.hidden, found, strict=True)}
    values = np.moveaxis(image, -1, 0)
    np.testing.assert_allclose(
        seen["2 pooled maps of 3 × 3"][:, 0, 1], values[:, :3, 3:6].mean(axis=(1, 2))
    )
    for sheet, path in zip(sheets.maps, [(FIRST,), (FIRST, SECOND)], strict=True):
        sums = [correlate(values, each, "valid")[0] for each in sheet.filters.swapaxes(0, 1)]
        stride, biases = path[-1].stride, model[(*path, Bias())][0, :, None, None]
        values = np.maximum(np.array(sums)[:, ::stride, ::stride] + biases, 0)
        np.testing.assert_allclose(seen[sheet.title], values, atol=1e-12)
    for network in (Network, neat.nn.FeedForwardNetwork):
        assert network.create(genome, config).activate(image.ravel()) == pytest.approx(outputs[0])


def test_each_picture_draws_maps_and_not_their_connections():
    genome, config, _ = designed(STACK, **IMAGE)
    images = np.random.default_rng(1).random((2, 7, 9, 2))
    graph = draw.network(genome, config, inputs=images, node_names={1: "<b>"})
    assert graph.source.count("->") == 7
    for words in ("3 feature maps of 5 × 7", "filters of 2 × 2, stride 2", "response", "&lt;b&gt;"):
        assert words in graph.pipe("svg").decode()
    titles = [ax.get_title("left") for ax in draw.weights(genome, config).axes]
    assert "3 feature maps of 5 × 7: filters of 3 × 3, relu" in titles
    frames = draw.activity(genome, config, images)
    assert "2 feature maps of 2 × 3" in [ax.get_title("left") for ax in frames._fig.axes]
    axes = Figure().subplots(1, 2)
    plain = designed(((Dense(),),), **IMAGE)[0]
    assert "filters" in draw_panels([genome, plain], config, axes)
    assert [len(ax.images) for ax in axes] == [1, 0]


@pytest.mark.parametrize(
    ("relation", "words", "source_of_output_7"),
    [
        (Relation((0,), (-1,), (2,)), "[i] reads [last − i − 2]", 199 - 7 - 2),
        (Relation((0,), (2,), (-20,), True), "[i] reads [2i − 20], wrapping round", 194),
    ],
)
def test_a_tied_weight_is_written_out_truly(relation, words, source_of_output_7):
    genome, config, _ = designed(((relation,),), num_inputs=200, num_outputs=200)
    assert words in draw.network(genome, config).source.replace("&#93;", "]")
    assert [key for key in genome.connections if key[1] == 7] == [(-1 - source_of_output_7, 7)]

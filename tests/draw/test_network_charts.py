import math

import numpy as np
import pytest
from matplotlib.colors import to_hex
from PIL import Image

import neat_k2
from neat_k2 import AdaptiveGenome, draw
from neat_k2.draw import style
from neat_k2.draw.figure import new_figure
from neat_k2.draw.networks.network_panels import draw_panels
from neat_k2.draw.saving import render
from neat_k2.errors import DrawError, LimitError
from tests.draw.picture_support import chain, dense_stock, stock, texts


def panels(genomes, config):
    axes = list(new_figure(6, 2).subplots(1, len(genomes)))
    return axes, draw_panels(genomes, config, axes)


def test_panels_share_one_layout_and_cut_weak_weights():
    first, config = stock({(-1, 5): 1.0, (5, 0): 1.0, (-2, 0): 0.001})
    second, _ = stock({(-1, 3): 1.0, (3, 5): 1.0, (5, 0): 1.0, (-2, 9): 1.0, (9, 0): 1.0})
    axes, caption = panels([first, second], config)
    hidden = [ax.collections[2].get_offsets().tolist() for ax in axes]
    assert hidden[0] == [hidden[1][1]]
    assert len({tuple(place) for place in hidden[1]}) == 3
    assert [len(ax.collections[0].get_segments()) for ax in axes] == [2, 5]
    assert "1 weak or rare connection" in caption


def test_large_panels_are_weight_maps():
    genome, config = dense_stock(100, 3)
    axes, _ = panels([genome, genome], config)
    assert axes[1].images[0].get_array()[2, 40] == genome.connections[-41, 2].weight
    genome, config = chain(64)
    axes, caption = panels([genome, chain(64, seed=1)[0]], config)
    assert not np.allclose(*(ax.images[0].get_array() for ax in axes))
    assert "inputs (columns)" in caption


def test_weight_maps_put_each_weight_at_its_pixel():
    figure = draw.weights(*stock({(-6, 0): 2.0}, num_inputs=12), input_shape=(3, 4))
    field, matrix = (ax.images[0].get_array() for ax in figure.axes if ax.images)
    assert np.argwhere(field).tolist() == [[1, 1]]
    assert np.argwhere(matrix).tolist() == [[0, 5]]


def test_weight_maps_of_a_network_too_large_to_list():
    assert {"weight, greatest in each pixel", "out 4095"} <= set(texts(draw.weights(*chain(64))))


def test_activity_follows_a_signal_through_a_recurrent_network(tmp_path):
    weights = {(-1, 5): 1.0, (5, 0): -1.0}
    genome, config = stock(weights, feed_forward=False, activation_default="identity")
    animation = draw.activity(genome, config, [[1, 0], [0, 0]])
    draw.save(animation, tmp_path / "a.gif")
    ax = animation._fig.axes[0]
    assert [text.get_text() for text in ax.texts[-4:]] == ["0", "0", "0", "−1"]
    assert to_hex(ax.collections[0].get_colors()[1]) == style.NEGATIVE
    with pytest.raises(LimitError, match="500 rows"):
        draw.activity(genome, config, np.zeros((501, 2)))


def test_activity_of_a_large_network_is_maps(tmp_path):
    rows = np.random.rand(2, 300)
    animation = draw.activity(*dense_stock(300, 2), rows, input_shape=(15, 20))
    assert Image.open(draw.save(animation, tmp_path / "a.gif")).n_frames == 2
    assert np.array_equal(animation._fig.axes[0].images[0].get_array(), rows[1].reshape(15, 20))


def test_a_report_card_has_a_bar_for_each_score():
    genome, _ = stock({})
    with pytest.raises(DrawError, match=r"neat_k2\.score"):
        draw.report_card(genome)
    neat_k2.score(genome, **{"$peed$": 3, "balance": -1.5, "broken": math.nan})
    ax = draw.report_card(genome, peers=[{"balance": 1}, {"balance": 2}, {"balance": 6}])
    assert [bar.get_width() for bar in ax.patches] == [3, -1.5, 0]
    assert ax.lines[0].get_xdata() == [2]
    assert {"$peed$", "−1.5", "nan", "3 peers"} <= set(texts(ax))


def test_scores_in_unlike_units_get_their_own_scales():
    ax = draw.report_card(stock({})[0], scores={"steps": 9000, "error": 0.02})
    assert [bar.get_width() for bar in ax.patches] == [1, 1]
    assert {"9,000", "0.02", "each test on its own scale"} <= set(texts(ax))


def test_pictures_of_several_panels_take_the_place_of_the_callers_axes():
    genome, config = stock({(-1, 0): 2.0, (-2, 0): -1.0})
    figure = new_figure(12, 4)
    left, middle, right = figure.subplots(1, 3)
    left.set_title("mine")
    draw.weights(genome, config, middle)
    animation = draw.activity(genome, config, [[0, 1], [1, 1]], right)
    assert {"mine", "weight", "Genome 7: tick 1 of 2"} <= set(texts(figure))
    assert render(animation, "gif").startswith(b"GIF")
    with pytest.raises(DrawError, match="needs axes from"):
        draw.weights(genome, config, figure.add_axes((0, 0, 0.1, 0.1)))


def test_large_networks_show_their_volatility():
    genome, config = dense_stock(50, 4, genome_type=AdaptiveGenome)
    for gene in genome.connections.values():
        gene.step = 0.25
    genome.connections[-3, 1].step = 0.75
    assert "volatility ±0.25 to ±0.75, median ±0.25" in texts(draw.network(genome, config))
    steps = draw.weights(genome, config, volatility=True).axes[0].images[0].get_array()
    assert steps[1, 2] == 0.75 and steps.min() == 0.25

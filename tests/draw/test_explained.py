import numpy as np
import pytest
from matplotlib.figure import Figure

from neat_k2 import K2Genome, Network, draw, importance
from neat_k2.draw.saving import render
from neat_k2.errors import DrawError
from tests.support import make_config
from tests.varied import varied_genome

NAMES = {-1: "idle", -2: "$x_{", -3: "y", 0: "_left", 1: "right"}
ROWS = np.random.default_rng(0).uniform(0, 1, (50, 3)) * [1, 1, 2]


def chooser(**keys):
    """Output 0 is input 1, and output 1 is input 2, in the first and the last cells."""
    identity = {"activation_default": "identity", "activation_options": "identity"}
    config = make_config(num_inputs=3, num_outputs=2, k=8, **identity, **keys)
    matrix = np.zeros((8, 8))
    matrix[[1, 2], [6, 7]] = 1
    return K2Genome.from_genes({1: matrix}, [], config), config


def test_bars_are_sorted_and_named():
    ax = draw.importance(*chooser(), ROWS, node_names=NAMES)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["y", r"\$x_{", "idle"]
    assert [bar.get_width() for bar in ax.patches] == sorted(importance(*chooser(), ROWS))[::-1]
    assert render(ax, "svg")


def test_a_shaped_input_is_an_image_and_a_long_one_a_profile():
    config = make_config(num_inputs=60)
    genome, rows = varied_genome(config), np.random.default_rng(0).random((8, 60))
    moves = importance(genome, config, rows)
    ax = draw.importance(genome, config, rows, input_shape=(2, 6, 5))
    np.testing.assert_allclose(ax.images[0].get_array(), moves.reshape(2, 6, 5).mean(axis=0))
    np.testing.assert_allclose(
        draw.importance(genome, config, rows).patches[0].get_data()[0], moves
    )


@pytest.mark.parametrize("feed_forward", [True, False])
def test_the_action_map_shows_the_largest_output(feed_forward):
    ax = draw.response(*chooser(feed_forward=feed_forward), ROWS, node_names=NAMES)
    assert (ax.get_xlabel(), ax.get_ylabel()) == (r"\$x_{", "y")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_left", "right"]
    chosen, (left, right, bottom, top) = ax.images[0].get_array(), ax.images[0].get_extent()
    x, y = np.meshgrid(np.linspace(left, right, len(chosen)), np.linspace(bottom, top, len(chosen)))
    assert (chosen == (y > x)).all()
    assert render(ax, "svg")


def test_curves_hold_the_other_inputs_where_asked():
    genome, config = chooser()
    ax = draw.response(
        genome, config, ROWS, over="y", at=[0, 7, 0], show="action", node_names=NAMES
    )
    x = ax.lines[0].get_xdata()
    expected = Network.create(genome, config).activate_batch([[0, 7, value] for value in x])
    np.testing.assert_allclose([line.get_ydata() for line in ax.lines], expected.T)


def test_a_panel_for_each_output_in_the_callers_figure():
    figure = Figure()
    room = draw.response(*chooser(), ROWS, figure.add_subplot(), over=(-1, -3), show="outputs")
    assert room.figure is figure
    assert [ax.get_title("left") for ax in room.axes if ax.images] == ["out 0", "out 1"]


@pytest.mark.parametrize("over", ["z", 0, (-1, -1), (-1, -2, -3), ()])
def test_unknown_inputs_are_refused(over):
    with pytest.raises(DrawError, match="by key from -1 to -3, or by name: idle"):
        draw.response(*chooser(), ROWS, over=over, node_names=NAMES)

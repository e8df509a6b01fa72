import re

import pytest

import neat_k2
from neat_k2 import draw
from neat_k2.draw.saving import render
from neat_k2.errors import DrawError, LimitError
from tests.draw.picture_support import texts
from tests.draw.recorded_runs import KINDS, record_run, run_file


def titles(figure):
    """The numbers in each panel's title."""
    texts = [ax.get_title() for ax in figure.axes if ax.get_title()]
    return [[int(word) for word in re.findall(r"\d+", text)] for text in texts]


@pytest.mark.parametrize("kind", KINDS)
def test_tree_centers_has_a_panel_for_each_generation_of_the_tree(kind):
    with neat_k2.open_run(run_file(kind)) as run:
        figure = draw.tree_centers(run, generations=2, panels=60)
        tree = run.infos({run.best_key, *run.ancestors(run.best_key, 2)}).values()
    births = [info.birth for info in tree]
    assert [title[:2] for title in titles(figure)] == [
        [birth, births.count(birth)] for birth in sorted(set(births))
    ]


def test_a_long_tree_says_how_many_generations_it_shows():
    figure = draw.tree_centers(run_file(), panels=7)
    assert len(figure.axes) == 7
    assert re.search(r"in 7 of \d\d generations", figure.get_suptitle())


@pytest.mark.parametrize("kind", KINDS)
def test_the_strip_follows_the_winner_s_line_and_species(kind):
    with neat_k2.open_run(run_file(kind)) as run:
        stages = titles(draw.strip(run, panels=3, by="species"))
        line = {info.birth: info.key for info in run.infos(run.main_line(run.best_key)).values()}
        assert [stages[0][1], stages[-1][1]] == [0, max(line)]
        for _, generation, size in stages:
            species = run.species_of(generation)[line[generation]]
            assert size == run.generations[generation].species_sizes[species]


def test_the_strip_clusters_by_weights_and_keeps_the_run_s_names(tmp_path):
    figure = draw.strip(record_run(tmp_path / "run.k2run", 5, names={-1: '$x$ <"'}), panels=2)
    assert all(1 <= size < 30 for _, _, size in titles(figure))
    assert b"$x$ &lt;" in render(figure, "svg")


def test_bad_requests():
    with pytest.raises(LimitError, match="1 to 60 networks"):
        draw.tree_centers(run_file(), panels=61)
    with pytest.raises(DrawError, match="'weights' or by 'species'"):
        draw.strip(run_file(), by="colour")


def test_a_genome_stands_for_its_key():
    with neat_k2.open_run(run_file()) as run:
        genome = run.genome(run.main_line(run.best_key)[2])
        assert draw.lineage(run, genome).source == draw.lineage(run, genome.key).source
        for picture in (draw.strip, draw.tree_centers):
            assert f"genome {genome.key}" in picture(run, genome, panels=1).get_suptitle()


def test_image_inputs_get_a_framed_and_named_tile_for_each_output(tmp_path):
    keys = {"num_inputs": 1120, "num_outputs": 3, "pop_size": 4}
    path = record_run(tmp_path / "run.k2run", 1, names={1: "$stay$"}, **keys)
    ax = draw.strip(path, input_shape=(28, 40)).axes[-1]
    assert [image.get_array().shape for image in ax.images] == [(28, 40)] * 3
    assert len(ax.patches) == 3
    for figure in (ax, draw.tree_centers(path)):
        assert {"out 0", "$stay$", "out 2"} <= set(texts(figure))

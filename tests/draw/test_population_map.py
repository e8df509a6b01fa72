import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import neat_k2
from neat_k2 import draw
from neat_k2.draw.evolution.population_projection import project
from neat_k2.draw.saving import render
from neat_k2.errors import DrawError, LimitError
from tests.draw.recorded_runs import KINDS, record_run, run_file, unruly


@pytest.mark.parametrize("kind", KINDS)
def test_a_center_lies_at_the_mean_of_its_generation(kind):
    with neat_k2.open_run(run_file(kind)) as run:
        projection = project(run, 4, 400)
        last = run.generations[-1]
    snapshots = projection.generations
    assert (snapshots[0].generation, snapshots[-1].generation) == (0, last.generation)
    for snapshot in snapshots:
        np.testing.assert_allclose(snapshot.center, snapshot.points.mean(axis=0), atol=1e-6)
    assert {
        key: snapshots[-1].species.count(key) for key in last.species_sizes
    } == last.species_sizes
    assert 0 < projection.explained[1] <= projection.explained[0]
    assert projection.explained.sum() <= 1


def test_a_population_in_a_plane_is_mapped_without_distortion(tmp_path):
    fixed = dict.fromkeys(("conn_add_prob", "node_add_prob", "conn_delete_prob"), 0.0)
    path = record_run(tmp_path / "plane.k2run", 5, num_inputs=1, **fixed)
    with neat_k2.open_run(path) as run:
        projection = project(run, 5, 500)
        leaps = [record.leap for record in run.generations[1:]]
    path = np.array([snapshot.center for snapshot in projection.generations])
    np.testing.assert_allclose(np.linalg.norm(np.diff(path, axis=0), axis=1), leaps, atol=1e-9)
    assert projection.explained.sum() == pytest.approx(1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("color", ["fitness", "generation", "species"])
def test_the_map_goes_on_the_caller_s_axes_whatever_the_fitness(tmp_path, color):
    path = record_run(tmp_path / "run.k2run", 3, fitness=unruly)
    ax = Figure().add_subplot()
    assert draw.population_map(path, ax, color=color, sample=60) is ax
    assert len(ax.collections[0].get_offsets()) == len(ax.collections[0].get_facecolor()) == 60
    assert b"gen 2" in render(ax, "svg")


def test_one_generation_makes_a_map(tmp_path):
    ax = draw.population_map(record_run(tmp_path / "run.k2run", 1))
    assert b"30 genomes" in render(ax, "svg")


def test_the_animation_has_a_different_frame_for_each_snapshot():
    animation = draw.population_animation(run_file(), snapshots=3, sample=60)
    assert Image.open(io.BytesIO(render(animation, "gif"))).n_frames == 3  # GIF merges repeats
    assert animation._repr_html_().count("data:image/png") == 3


def test_bad_requests():
    with pytest.raises(LimitError, match="4,000 genomes"):
        draw.population_map(run_file(), sample=10**6)
    with pytest.raises(DrawError, match="'fitness', 'generation' or 'species'"):
        draw.population_map(run_file(), color="red")

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from neat_k2 import draw
from neat_k2.draw import style
from neat_k2.draw.graph import new_graph
from neat_k2.draw.progress import progress
from neat_k2.errors import DrawError
from tests.draw.picture_support import AWKWARD_NAMES, stock, svg_of, texts
from tests.support import ROOT

STARTS = {"svg": b"<?xml", "png": b"\x89PNG", "pdf": b"%PDF", "dot": b"digraph"}


@pytest.fixture
def small():
    return stock({(-1, 0): 1.0, (-2, 0): -2.0})


@pytest.fixture(params=["dot", "no dot"])
def graphviz_or_not(request, monkeypatch, tmp_path):
    if request.param == "no dot":
        monkeypatch.setenv("PATH", str(tmp_path))


def test_graphs_save_render_and_display(graphviz_or_not, small, tmp_path):
    graph = draw.network(*small, node_names=AWKWARD_NAMES)
    for ending, start in STARTS.items():
        assert draw.save(graph, tmp_path / f"net.{ending.upper()}").read_bytes().startswith(start)
    assert set(AWKWARD_NAMES.values()) <= set(texts(graph))
    assert "速度" in graph._repr_mimebundle_()["image/svg+xml"]
    assert Image.open(graph.render(tmp_path / "rendered", format="png", cleanup=True)).width > 100
    assert Image.open(graph.render(outfile=tmp_path / "named.png")).width > 100


@pytest.mark.parametrize("name", [*AWKWARD_NAMES.values(), 'a\\"b', "<i>"])
def test_plain_labels_and_tooltips_stay_text(graphviz_or_not, name):
    graph = new_graph("names")
    graph.node("a", style.dot_text(name), tooltip=style.dot_tooltip(name))
    assert texts(graph) == [name]
    assert svg_of(graph).find(".//{*}a").get("{http://www.w3.org/1999/xlink}title") == name


def test_control_characters_and_empty_names_do_not_break_a_graph(small):
    assert "a b c" in texts(draw.network(*small, node_names={-1: "a\0b\nc", -2: ""}))


def test_charts_save_and_display(small, tmp_path):
    figure = draw.weights(*small, node_names={-1: "$a$ \\$", -2: "<b>"})
    for ending in ("png", "pdf"):
        assert draw.save(figure, tmp_path / f"w.{ending}").read_bytes().startswith(STARTS[ending])
    assert {"$a$ \\$", "<b>"} <= set(texts(figure))
    assert figure.axes[0]._repr_png_().startswith(STARTS["png"])


def test_animations_save_and_play_offline(small, tmp_path):
    animation = draw.activity(*small, np.eye(2))
    assert Image.open(draw.save(animation, tmp_path / "a.gif")).n_frames == 2
    page = draw.save(animation, tmp_path / "a.html").read_text(encoding="utf-8")
    assert page.count("data:image/png") == 2
    assert "<link" not in page
    assert animation._repr_html_() in page


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.gif", r"Use \.svg"),
        ("a", "ending"),
        ("no/a.svg", "no folder"),
        ("dir.svg", "is a folder"),
    ],
)
def test_a_bad_path_gets_one_line(small, tmp_path, name, message):
    (tmp_path / "dir.svg").mkdir()
    with pytest.raises(DrawError, match=message) as error:
        draw.save(draw.network(*small), tmp_path / name)
    assert "\n" not in str(error.value)


def test_a_failed_save_keeps_the_old_file(small, tmp_path):
    (tmp_path / "w.dot").write_text("old")
    with pytest.raises(DrawError, match="a chart"):
        draw.save(draw.weights(*small), tmp_path / "w.dot")
    assert (tmp_path / "w.dot").read_text() == "old"


def test_pictures_load_only_on_use():
    script = (
        "import sys, neat_k2; neat_k2.draw; assert 'matplotlib' not in sys.modules; "
        "assert all(callable(getattr(neat_k2.draw, n)) for n in neat_k2.draw.__all__ * 2); "
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


def test_graphviz_warnings_stay_off_the_terminal(graphviz_or_not, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pygraphviz.py").write_text("raise SystemExit('a file of the working folder ran')")
    graph = new_graph("cramped")
    graph.node("a", "far too long a label", fixedsize="true", width="0.1")
    assert b"too long" in draw.save(graph, "cramped.svg").read_bytes()
    assert capfd.readouterr().err == ""
    graph.body.append("-> ->")
    with pytest.raises(DrawError, match="Graphviz could not draw"):
        draw.save(graph, "broken.svg")


def test_progress_stays_out_of_logs():
    assert progress([1], "Drawing").disable


def test_swapped_arguments_are_named(small, tmp_path):
    with pytest.raises(DrawError, match="the picture and then the path"):
        draw.save(tmp_path / "net.svg", draw.network(*small))

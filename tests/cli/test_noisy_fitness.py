"""Where fitness has luck in it, every output goes by the champion and its estimate."""

import json

import pytest
from click.testing import CliRunner

from neat_k2 import draw
from neat_k2.cli import main
from tests.draw.recorded_runs import noisy_run

ESTIMATE = "898 ± 71"  # genome 1 scored 998, which got it chosen, and then 898


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return noisy_run(tmp_path_factory.mktemp("noisy") / "run.k2run")


@pytest.fixture
def command(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name, options="": CliRunner().invoke(main, [name, str(path), *options.split()])


def test_info_gives_the_estimate_and_what_it_rests_on(command):
    for options in ("", "--genome 1"):
        assert f"{ESTIMATE} (2 evaluations, 898 to 998)" in command("info", options).output
    assert "969 ± 71 (evaluated once)" in command("info", "--genome 30").output


@pytest.mark.parametrize(("name", "text"), [("network", "fitness 898"), ("lineage", ESTIMATE)])
def test_pictures_give_the_estimate(command, tmp_path, name, text):
    command(name, "-o out.svg")
    assert text in (tmp_path / "out.svg").read_text("utf-8")


def test_an_exported_genome_has_its_estimate(command, tmp_path):
    assert ESTIMATE in command("export", "-o best.json").output
    assert json.loads((tmp_path / "best.json").read_text("utf-8"))["fitness"] == 898


def test_pictures_of_a_generation_give_the_fitness_that_it_had_then(path):
    assert draw.tree_centers(path).axes[0].get_title().endswith("best 998")
    assert list(draw.strip(path).axes[0].lines[-1].get_ydata()) == [998]

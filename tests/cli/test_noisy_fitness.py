"""A genome that was evaluated twice has two fitnesses, and each output says which it gives."""

import pytest
from click.testing import CliRunner

from neat_k2 import draw
from neat_k2.cli import main
from tests.draw.recorded_runs import noisy_run

BOTH = "best 998, last 898"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return noisy_run(tmp_path_factory.mktemp("noisy") / "run.k2run")


@pytest.fixture
def command(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name, options="": CliRunner().invoke(main, [name, str(path), *options.split()])


def test_info_gives_both(command):
    assert BOTH in command("info").output
    assert BOTH in command("info", "--genome 1").output
    assert "Fitness      969\n" in command("info", "--genome 30").output


@pytest.mark.parametrize(("name", "key"), [("network", ""), ("network", "1"), ("lineage", "")])
def test_pictures_give_both(command, tmp_path, name, key):
    command(name, f"{key} -o out.svg")
    assert BOTH in (tmp_path / "out.svg").read_text("utf-8")


def test_exports_say_which_they_hold(command):
    assert f"{BOTH}. The file has the best." in command("export", "-o best.json").output
    assert f"{BOTH}. The file has the last." in command("export", "-o pedigree.csv").output
    assert "varied" not in command("export", "-o measures.csv").output


def test_pictures_of_a_generation_give_the_fitness_that_it_had_then(path):
    assert draw.tree_centers(path).axes[0].get_title().endswith("best 998")
    assert list(draw.strip(path).axes[0].lines[-1].get_ydata()) == [998]

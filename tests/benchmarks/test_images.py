import runpy

import numpy as np
import pytest
from click.testing import CliRunner

import neat_k2
from benchmarks import image_tasks, images
from examples.tasks import catch
from tests.support import ROOT


@pytest.mark.parametrize("name", [n for n, row in images.ROWS.items() if row.section == "held-out"])
def test_held_out_tasks_have_no_size_that_is_a_power_of_two(name):
    for seed in range(3):
        task = images.ROWS[name].task(np.random.default_rng(seed))
        sides = str(task.settings.get("input_shape", task.settings["num_inputs"])).split()
        assert all(int(side) & int(side) - 1 for side in sides)
        assert task.inputs.shape[1] == task.fresh.shape[1] == task.settings["num_inputs"]


def test_each_image_holds_the_pattern_of_its_label():
    task = image_tasks.plus_or_cross(np.random.default_rng(0))
    for image, label in zip(task.fresh.reshape(-1, 12, 12), task.fresh_labels, strict=True):
        top, left = np.argwhere(image).min(axis=0)
        pattern = (image_tasks.PLUS, image_tasks.CROSS)[label]
        assert np.array_equal(image[top : top + 3, left : left + 3], pattern)


def test_a_player_that_reads_the_screen_can_catch_every_ball():
    class Player:
        def activate_batch(self, rows):
            lit = rows.reshape(-1, 84, 84) == 255
            ball, paddle = (part.any(axis=1) for part in np.split(lit, [-3], axis=1))
            gap = ball @ np.arange(84) / catch.BALL - paddle @ np.arange(84) / catch.PADDLE
            return np.column_stack([-gap, np.full(len(gap), catch.SPEED / 2), gap])

    task = catch.Catch()
    assert not task.play(Player(), *task.deal(100, np.random.default_rng(0))).any()


def test_the_command_runs_a_row_and_the_page_holds_the_results():
    assert "Mirror 50 bits" in CliRunner().invoke(images.main, ["mirror-50", "--quick"]).output
    page = images.PAGE.read_text(encoding="utf-8")
    assert images.with_tables(page, images.load()) == page


def test_the_catch_example_runs(monkeypatch, capsys):
    load = neat_k2.load_config
    monkeypatch.setattr(neat_k2, "load_config", lambda path: load(path, pop_size=12))
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr("sys.argv", ["catch", "2"])
    runpy.run_path(str(ROOT / "examples" / "catch.py"), run_name="__main__")
    assert "of 400 fresh balls" in capsys.readouterr().out

import re
import runpy
import subprocess
import sys

import numpy as np
import pytest

import neat_k2
from benchmarks.contestants import CONTESTANTS
from benchmarks.search_rows import SEARCH_ROWS
from tests.support import ROOT

EXAMPLES = ROOT / "examples"


@pytest.fixture
def run_example(tmp_path, monkeypatch, capsys):
    def run(name, generations):
        monkeypatch.chdir(tmp_path)
        monkeypatch.syspath_prepend(EXAMPLES)
        monkeypatch.setattr(sys, "argv", [name, str(generations)])
        runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_xor_is_solved(run_example):
    answers = re.findall(r"gives (\S+), and should give (\d)", run_example("xor", 100))
    assert [round(float(given)) for given, _ in answers] == [0, 1, 1, 0]


def test_cartpole_runs_as_a_script_with_worker_processes(tmp_path):
    command = [sys.executable, EXAMPLES / "cartpole.py", "1"]
    printed = subprocess.check_output(command, cwd=tmp_path)
    assert 8 <= int(re.search(rb"(\d+) out of 500", printed)[1]) <= 500


def test_double_pole_leaves_a_run_file(run_example, tmp_path):
    printed = run_example("double_pole", 2)
    with neat_k2.open_run(tmp_path / "double_pole.k2run") as run:
        assert f"balanced for {run.best.fitness:,.0f} steps" in printed
        assert run.node_names[0] == "force"


def test_boxes_runs_the_winner_at_three_sizes(run_example):
    sizes = re.findall(r"(\S+) pixels: [\d.]+ cells off", run_example("boxes", 1))
    assert sizes == ["121", "484", "1,936"]


def test_digits_reports_the_test_rows(run_example):
    assert "% of 1,197 unseen digits" in run_example("digits", 1)


@pytest.mark.parametrize("row", ["xor", "double-pole", "boxes", "digits"])
def test_an_example_evolves_with_the_benchmarks_settings(row):
    example = neat_k2.load_config(EXAMPLES / f"{row.replace('-', '_')}.ini")
    benchmark = CONTESTANTS["k2"].config(SEARCH_ROWS[row].task(0).settings)
    assert example.fitness_threshold == benchmark.fitness_threshold
    np.testing.assert_equal(
        *(vars(c.genome_config.variation.settings) for c in (example, benchmark))
    )
    for key in ("num_inputs", "num_outputs", "input_shape", "output_shape", "activation_default"):
        assert getattr(example.genome_config, key) == getattr(benchmark.genome_config, key)

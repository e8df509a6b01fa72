import os
import re
import shlex
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import neat_k2
from neat_k2.cli import COMMANDS, main
from tests.support import ROOT, XOR_CASES


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "new folder"
    result = CliRunner().invoke(
        main, ["demo", "-o", str(folder)], catch_exceptions=False, prog_name="python -m neat_k2"
    )
    assert result.exit_code == 0, result.output
    return folder, result.output


def test_the_demo_records_a_solution_and_shows_each_generation(demo):
    folder, output = demo
    with neat_k2.open_run(folder / "xor.k2run") as run:
        assert isinstance(run.best, neat_k2.K2Genome)
        network = neat_k2.Network.create(run.best, run.config)
        assert len(re.findall(r"(?m)^gen \d+", output)) == len(run.generations)
    for inputs, wanted in XOR_CASES:
        assert network.activate(inputs)[0] == pytest.approx(wanted, abs=0.1)
    assert "Solved" in output


def test_the_demo_leaves_a_run_file_a_chart_and_a_report(demo):
    folder, _ = demo
    assert {file.name for file in folder.iterdir()} == {"xor.k2run", "lineage.svg", "report.html"}
    assert ElementTree.parse(folder / "lineage.svg").getroot().tag.endswith("svg")
    assert "</html>" in (folder / "report.html").read_text(encoding="utf-8")


def test_the_files_that_it_suggests_can_be_made(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in re.findall(r"(?m)^  python -m neat_k2 (.* -o .*)", demo[1]):
        assert CliRunner().invoke(main, shlex.split(line)).exit_code == 0
    assert len(list(tmp_path.iterdir())) == 3


def test_compiling_is_announced_once(capsys):
    import numba

    from neat_k2.cli.demo import _announce_compiling

    first, second = numba.njit(lambda: 1), numba.njit(lambda: 2)
    with _announce_compiling():
        first(), second()
    with _announce_compiling():
        first()
    assert capsys.readouterr().out.count("Compiling") == 1


def test_a_folder_that_cannot_be_made_gets_one_line(tmp_path):
    (tmp_path / "file").touch()
    result = CliRunner().invoke(main, ["demo", "-o", str(tmp_path / "file" / "folder")])
    assert result.exit_code == 1
    assert re.fullmatch(r"Error: .*folder.*\n", result.output)


def test_a_misspelt_command_gets_a_suggestion():
    result = CliRunner().invoke(main, ["linage"])
    assert result.exit_code == 2
    assert "Did you mean lineage?" in result.output


def test_python_m_lists_every_command():
    command = [sys.executable, "-m", "neat_k2", "--help"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    output = subprocess.check_output(command, cwd=ROOT, env=environment, text=True)
    assert output.startswith("Usage: python -m neat_k2 ")
    assert re.findall(r"(?m)^  (\w+) ", output.partition("Commands:")[2]) == list(COMMANDS)


def test_the_version_is_the_package_s():
    assert CliRunner().invoke(main, ["--version"]).output.split()[-1] == neat_k2.__version__

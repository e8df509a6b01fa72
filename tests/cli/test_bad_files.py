"""Every command, given what is not a whole run file, says so in a line and changes nothing."""

import re

import neat
import pytest
from click.testing import CliRunner

import neat_k2
from neat_k2.cli import COMMANDS, main
from tests.support import FIXTURES, XOR_CONFIG, make_config

SAVED = FIXTURES / "format-1"
RUN = (SAVED / "xor.k2run").read_bytes()
CONTENTS = {
    "empty": b"",
    "header": RUN[:600],
    "half": RUN[: len(RUN) // 2],
    "garbled": RUN.replace(b"(run, generation, step)", b"(run, gen\xe5ration, step)"),
    "config": XOR_CONFIG.read_bytes(),
    "checkpoint": (SAVED / "k2-checkpoint-3").read_bytes(),
    "genome": (SAVED / "k2-winner.json").read_bytes(),
}
READERS = [command for command in COMMANDS if command not in ("demo", "import")]
GENOME_READERS = ("info", "network", "export")


def refusal(command, name):
    result = CliRunner().invoke(main, [command, name], catch_exceptions=False)
    assert result.exit_code == 1
    (line,) = result.output.splitlines()
    return line


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", READERS)
@pytest.mark.parametrize("name", CONTENTS)
def test_a_wrong_or_cut_file(command, name, tmp_path):
    content = CONTENTS[name]
    if command in GENOME_READERS and name in ("checkpoint", "genome"):
        content = content[: len(content) // 2]
    (tmp_path / name).write_bytes(content)
    assert re.match(rf"Error: (.*/)?{name} is ", refusal(command, name))
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {name: content}


@pytest.mark.parametrize("command", READERS)
def test_a_missing_file_or_a_folder(command, tmp_path):
    assert "does not exist" in refusal(command, "absent")
    assert "is a folder" in refusal(command, ".")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["lineage", "network", "plot", "compare", "export"])
def test_a_run_that_stopped_in_its_first_generation(command):
    neat_k2.record(neat.Population(make_config(pop_size=4)), "early.k2run").close()
    assert "generation" in refusal(command, "early.k2run")

import neat
import pytest
from click.testing import CliRunner
from PIL import Image

import neat_k2
from neat_k2.cli import main
from tests.support import eval_xor, make_config


@pytest.fixture(scope="module")
def run_file(tmp_path_factory):
    def evaluate(genomes, config):
        eval_xor(genomes, config)
        for _, genome in genomes:
            neat_k2.score(genome, closeness=genome.fitness / 4)

    path = tmp_path_factory.mktemp("network") / "xor.k2run"
    config = make_config(neat_k2.K2Genome, pop_size=20, seed=1, no_fitness_termination=True)
    population = neat.Population(config)
    neat_k2.record(population, path, node_names={-1: "left"})
    population.run(evaluate, 3)
    return path


@pytest.fixture
def network(run_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, ["network", str(run_file), *line.split()])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", "left"),
        ("3 --name -1=port", "port"),
        ("--inputs 0.25,1", "= 0.25"),
        ("--view layers", "2 inputs"),
        ("--center 2", "Center"),
        ("--kind weights", "from"),
        ("--kind report-card", "closeness"),
        ("25 --kind changes", "Genome 25"),
        ("4 --against 3", "Genome 3"),
        ("--kind genes", "node gene"),
        ("--kind adjacency", "source"),
        ("--level 2", "level 2"),
    ],
)
def test_every_kind_of_picture(network, tmp_path, line, expected):
    assert network(f"{line} -o out.svg").output == "Wrote out.svg\n"
    assert expected in (tmp_path / "out.svg").read_text(encoding="utf-8")


def test_an_animation_from_a_csv_file(network, tmp_path):
    (tmp_path / "rows.csv").write_text("x,y\n0,1\n1,1\n\n", encoding="utf-8-sig")
    assert network("--inputs rows.csv -o out.gif").exit_code == 0
    assert Image.open(tmp_path / "out.gif").n_frames == 2


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("99999", "99999"),
        ("-o missing/a.svg", "no folder"),
        ("-o a.txt", "Use .svg"),
        ("--inputs 1,2,3", "rows of 2"),
        ("--inputs 1,2;3", "rows of 2"),
        ("--inputs absent.csv", "absent.csv"),
        ("--inputs [0,1]", "neither a file nor numbers"),
        ("--inputs 0,1 --fps 1e-30 -o a.gif", "fps must"),
        ("--level -1", "from 1 to"),
        ("1 --kind changes", "no parent"),
        ("--center 1 --kind report-card", "never tested"),
    ],
)
def test_errors_are_one_line(network, line, expected):
    result = network(line)
    assert result.exit_code == 1
    assert len(result.output.splitlines()) == 1
    assert expected in result.output


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--kind genes --cut 0.5", "does not apply"),
        ("-o a.gif", "needs --inputs"),
        ("--block 1", "ROW"),
    ],
)
def test_options_that_do_not_fit_are_refused(network, line, expected):
    result = network(line)
    assert result.exit_code == 2
    assert expected in result.output
